"""The robot's end of the protocol, around any `Backend`."""

import json
from collections import deque
from dataclasses import dataclass

import numpy as np

from sbip.bridge.dds.network import Network
from sbip.bridge.go2 import idl, services
from sbip.bridge.go2.translate import (
    MOTORS,
    RATE,
    SERVO_MODE,
    read_command,
    write_state,
)
from sbip.bridge.go2.vitals import Condition, Vitals
from sbip.bridge.go2.wire import LOW_COMMAND, LOW_STATE, Record
from sbip.core.backend import Backend
from sbip.core.errors import InputError
from sbip.core.signals import Array, JointCommand
from sbip.robot import Robot
from sbip.robot.posture import Postures
from sbip.robot.sensors import ImuLever

# Unitree's status codes.
_DONE, _NO_SERVER, _UNKNOWN_CALL, _BAD_PARAMETER, _BAD_NAME = 0, 3104, 3203, 7001, 7004
_MODES = ("normal", "ai")
_GLIDE = 1.5
_TICKS_PER_SERVICE = 5


@dataclass(frozen=True)
class Link:
    """A poor network. The share `loss` is lost each way; `delay` is added to the round trip."""

    loss: float = 0.0
    delay: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.loss <= 1:
            raise InputError(f"loss must be a share from 0 to 1, not {self.loss:g}")
        if not 0 <= self.delay <= 1:
            raise InputError(f"delay must be from 0 to 1 s, not {self.delay:g}")


@dataclass
class Tally:
    states: int = 0
    commands: int = 0
    bad_commands: int = 0
    """Dropped for a wrong CRC or a value that is not finite."""
    unreleased_commands: int = 0
    """Ignored because the factory controller was running."""
    driven_ticks: int = 0
    """From the first command to the latest."""
    missed_ticks: int = 0
    """Those of them before which no new command had come."""


class StandIn:
    """Call `tick` 500 times a second. `message` is the next state: set its remote or its faults."""

    def __init__(
        self,
        network: Network,
        plant: Backend,
        robot: Robot,
        link: Link | None = None,
        first: Condition | None = None,
    ) -> None:
        self._plant, self._postures = plant, Postures(robot)
        self._link = link = link or Link()
        self._random = np.random.default_rng(link.seed)
        lag = round(link.delay * RATE)
        self._outgoing: deque[bytes | None] = deque([None] * (lag // 2))
        self._incoming: deque[list[bytes]] = deque([[]] * (lag - lag // 2))
        self._lever = ImuLever(robot.imu_position)
        self._unanswered = 0
        self.tally = Tally()
        self.measurement = plant.reset()
        self.mode = _MODES[0]
        """The factory controller's, or empty once it is released."""
        self._glide_to(self.measurement.joint_positions)
        self.command = self._postures.damping
        self.message, self.vitals = _healthy_state(), Vitals(robot, first or Condition())
        self.vitals.write(self.message)
        write_state(self.message, self.measurement, self._lever)
        self._states = network.writer(idl.STATES)
        self._commands = network.reader(idl.COMMANDS, depth=16)
        self._services = [
            (network.reader(idl.requests(name), 16), network.writer(idl.responses(name), 16), serve)
            for name, serve in ((services.SWITCHER, self._switch), (services.SPORT, self._sport))
        ]

    def tick(self) -> None:
        """The state goes out before the next is worked out, so a controller has a whole period
        to answer, and its answer acts one period late, as on a robot."""
        self._receive()
        self._publish()
        self._advance()

    def _receive(self) -> None:
        if self.tally.states % _TICKS_PER_SERVICE == 0:
            self._answer_requests()
        self._incoming.append([data for data in self._commands.take() if not self._lost()])
        self._unanswered += 1
        for data in self._incoming.popleft():
            self._obey(data)

    def _advance(self) -> None:
        if self.mode and self._target is not None:
            elapsed = self.measurement.time - self._since
            self.command = self._postures.glide(self._origin, self._target, elapsed, _GLIDE)
        self.measurement = self._plant.step(self.command)
        if self.tally.states % _TICKS_PER_SERVICE == 0:
            self.vitals.advance(self.measurement, _TICKS_PER_SERVICE / RATE)
            self.vitals.write(self.message)
        write_state(self.message, self.measurement, self._lever)

    def _publish(self) -> None:
        self.tally.states += 1
        self._outgoing.append(None if self._lost() else LOW_STATE.encode(self.message))
        if (data := self._outgoing.popleft()) is not None:
            self._states.write(data)

    def _lost(self) -> bool:
        return bool(self._link.loss and self._random.random() < self._link.loss)

    def _obey(self, data: bytes) -> None:
        tally = self.tally
        command = read_command(LOW_COMMAND.decode(data))
        numbers = np.concatenate([getattr(command, name) for name in command.__slots__])
        if not (LOW_COMMAND.intact(data) and np.isfinite(numbers).all()):
            tally.bad_commands += 1
        elif self.mode:
            tally.unreleased_commands += 1
        else:
            if tally.commands and self._unanswered:
                tally.driven_ticks += self._unanswered
                tally.missed_ticks += self._unanswered - 1
            tally.commands += 1
            self.command, self._unanswered = command, 0

    def _glide_to(self, target: Array | None) -> None:
        self._origin, self._since = self.measurement.joint_positions, self.measurement.time
        self._target = target

    def _answer_requests(self) -> None:
        for requests, responses, serve in self._services:
            for request in requests.take():
                code, data = serve(request.header.identity.api_id, request.parameter)
                if not request.header.policy.noreply:
                    header = idl.ResponseHeader(request.header.identity, idl.Status(code))
                    responses.write(idl.Response(header, data, []))

    def _switch(self, api: int, parameter: str) -> tuple[int, str]:
        if api == services.CHECK_MODE:
            return _DONE, json.dumps({"form": "0", "name": self.mode})
        if api == services.RELEASE_MODE:
            if self.mode:
                self.mode, self.command = "", JointCommand(*np.zeros((5, 12)))
            return _DONE, ""
        if api != services.SELECT_MODE:
            return _UNKNOWN_CALL, ""
        try:
            name = json.loads(parameter)["name"]
        except (ValueError, KeyError, TypeError, RecursionError):
            return _BAD_PARAMETER, ""
        if name not in _MODES:
            return _BAD_NAME, ""
        if name != self.mode:
            self.mode = name
            self._glide_to(self.measurement.joint_positions)
        return _DONE, ""

    def _sport(self, api: int, _parameter: str) -> tuple[int, str]:
        postures = self._postures
        if not self.mode:
            return _NO_SERVER, ""
        if api == services.DAMP:
            self._glide_to(None)
            self.command = postures.damping
        elif api == services.STAND_UP:
            self._glide_to(postures.standing)
        elif api != services.LIE_DOWN:
            return _UNKNOWN_CALL, ""
        elif not postures.is_lying(self.measurement.joint_positions):
            self._glide_to(postures.folded)
        return _DONE, ""


def _healthy_state() -> Record:
    message = LOW_STATE.blank()
    message["head"] = (0xFE, 0xEF)
    message["motor_state"]["mode"][MOTORS] = SERVO_MODE
    return message
