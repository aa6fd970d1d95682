"""A Unitree Go2 as a `Backend`: `rt/lowstate` in, `rt/lowcmd` out."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from sbip.bridge.dds.network import Network
from sbip.bridge.go2 import idl
from sbip.bridge.go2.clock import RobotClock, counts_milliseconds
from sbip.bridge.go2.remote import Remote
from sbip.bridge.go2.sender import RepeatingSender
from sbip.bridge.go2.services import FactoryController
from sbip.bridge.go2.translate import (
    MOTORS,
    RATE,
    SERVO_MODE,
    CommandEncoder,
    read_state,
)
from sbip.bridge.go2.wire import LOW_STATE, Record
from sbip.bridge.hardware import Sender
from sbip.core.errors import RunError
from sbip.core.signals import Array, JointCommand, Measurement
from sbip.rising.felt import feel
from sbip.robot import Robot
from sbip.robot.envelope import TIPPED_DEG
from sbip.robot.posture import Postures
from sbip.robot.sensors import ImuLever

_WAIT = 2 / RATE
_SURVEY = 0.3  # s of states from which to learn whether their tick and CRC mean anything
_QUIET = 1.0  # s without another program's command before ours may start
_STILL, _STILL_FOR = 0.02, 0.3  # rad, s
_REMOTE_TIMEOUT = 3.0  # s of nothing but zeros, as in Unitree's SDK
_RATE_SAMPLE = 100  # states
_RIVAL = "another program is publishing on rt/lowcmd"


class Go2:
    """Publishes nothing until `engage`. `released` is for simulators with no factory controller."""

    def __init__(
        self, network: Network, robot: Robot, *, released: bool = False, patience: float = 20.0
    ) -> None:
        self.network, self._patience = network, patience
        self._names = list(robot.model.names)[2:]
        self._postures, self._imu = Postures(robot), robot.imu_position
        self._states = network.reader(idl.STATES, depth=16)
        self._rivals = network.reader(idl.COMMANDS)
        self._commands = network.writer(idl.COMMANDS)
        self._factory = None if released else FactoryController(network)
        self._encode = CommandEncoder()
        self._engaged = False
        self._was_on = np.zeros(12, bool)
        self._pressed: set[str] = set()
        self.fault: str | None = None
        self.remote = Remote()
        self._remote_heard: float | None = None
        self.battery: float | None = None
        """Its charge in %; None while it has only ever said 0, as simulators do."""
        self.state_rate: float | None = None
        self._stamps: list[float] = []
        self.bad_states = 0
        self.message: Record = LOW_STATE.blank()
        """The latest `LowState_`, with the fields that a `Measurement` has no place for."""

    @property
    def temperatures(self) -> Array:
        return self.message["motor_state"]["temperature"][MOTORS].astype(np.float64)

    @property
    def has_remote(self) -> bool:
        heard = self._remote_heard
        return heard is not None and self._measurement.time < heard + _REMOTE_TIMEOUT

    @property
    def trouble(self) -> str | None:
        if self._remote_heard is None or self.has_remote:
            return None
        return f"the remote is lost: nothing has come from it for {_REMOTE_TIMEOUT:g} s"

    @property
    def warning(self) -> str | None:
        return None if self.has_remote else "no remote is heard, so its stop button will not work"

    def take_presses(self) -> set[str]:
        """The remote's keys that have gone down since the last call."""
        pressed, self._pressed = self._pressed, set()
        return pressed

    def reset(self) -> Measurement:
        now = self.network.now
        deadline = now() + self._patience
        while not (heard := self._states.take(0.1)):
            if now() > deadline:
                raise RunError(
                    f"no robot on {self.network.address}: nothing came on rt/lowstate in "
                    f"{self._patience:g} s. Check --interface, --domain and the firewall"
                )
        heard, start = heard[-1:], now()
        while now() < start + _SURVEY or (len(heard) < 20 and now() < start + 10 * _SURVEY):
            heard += self._states.take(_WAIT)
        intact = [data for data in heard if LOW_STATE.intact(data)]
        self.checks_crc = len(intact) > len(heard) / 2
        messages = [LOW_STATE.decode(data) for data in (intact if self.checks_crc else heard)]
        ticks = [int(message["tick"]) for message in messages]
        self.clock = RobotClock(counts_milliseconds(ticks, now() - start), ticks[-1], now())
        self._lever, self._stamps, self._remote_heard = ImuLever(self._imu), [], None
        spacing = np.median(np.diff(ticks)) / 1000 if self.clock.uses_tick else 0
        self.state_rate = float(1 / spacing if spacing > 0 else len(heard) / (now() - start))
        self._accept(messages[-1], 0.0)
        self._pressed.clear()
        return self._measurement

    def engage(self) -> None:
        """Release the factory controller, and make sure that nothing else commands the motors."""
        if self._factory is not None:
            self._factory.release(self._comes_to_lie, self._has_fallen)
        now = self.network.now
        self._rivals.take()
        start = last_heard = now()
        while now() < last_heard + _QUIET:
            self._listen(_WAIT)
            if self._rivals.take():
                last_heard = now()
                if last_heard > start + _QUIET:
                    raise RunError(f"{_RIVAL}: stop it first")
        self._engaged, self.fault = True, None

    def step(self, command: JointCommand) -> Measurement:
        if self._engaged:
            self._commands.write(self._encode(command))
        self._listen(_WAIT)
        if self._engaged:
            self.fault = _RIVAL if self._rivals.take() else self._tripped_drive()
        return self._measurement

    def close(self) -> None:
        self._engaged = False

    def second_sender(self, command: JointCommand) -> Callable[[], Sender]:
        return partial(RepeatingSender, self.network.address, self._encode(command))

    def _listen(self, timeout: float) -> None:
        newest = None
        for data in self._states.take(timeout):
            if self.checks_crc and not LOW_STATE.intact(data):
                self.bad_states += 1
                continue
            message = LOW_STATE.decode(data)
            time = self.clock.stamp(int(message["tick"]), self.network.now())
            if time is not None:
                newest = message, time
                self._stamps.append(time)
        if len(self._stamps) > _RATE_SAMPLE:
            # The median, because a lost packet or a pause of ours is not the robot's rate.
            self.state_rate = 1 / max(float(np.median(np.diff(self._stamps))), 1e-4)
            self._stamps = []
        if newest is not None:
            self._accept(*newest)

    def _accept(self, message: Record, time: float) -> None:
        self.message = message
        self._measurement = read_state(message, time, self._lever)
        if any(data := message["wireless_remote"].tobytes()):
            self._remote_heard = time
        if (charge := float(message["bms_state"]["soc"])) or self.battery is not None:
            self.battery = charge
        remote = Remote.decode(data)
        self._pressed |= remote.keys - self.remote.keys
        self.remote = remote

    def _tripped_drive(self) -> str | None:
        """Only a drive that has reported servo mode can leave it: simulators report none."""
        modes = self.message["motor_state"]["mode"][MOTORS]
        on = modes == SERVO_MODE
        self._was_on |= on
        if on.tobytes() == self._was_on.tobytes():
            return None
        joint = int((on != self._was_on).argmax())
        return f"the drive of {self._names[joint]} tripped: it reports mode {modes[joint]}"

    @property
    def _has_fallen(self) -> bool:
        """Then it has nowhere to drop, whatever its legs do."""
        return feel(self._measurement).tilt > math.radians(TIPPED_DEG)

    def _comes_to_lie(self, timeout: float) -> bool:
        """Whether the legs fold and then stay put: a robot on its way down is not lying yet."""
        deadline = self.network.now() + timeout
        self._listen(0.0)
        settled = self._measurement
        while self.network.now() < deadline:
            self._listen(_WAIT)
            latest = self._measurement
            if not np.abs(latest.joint_positions - settled.joint_positions).max() < _STILL:
                settled = latest
            elif latest.time > settled.time + _STILL_FOR:
                if self._has_fallen or self._postures.is_lying(latest.joint_positions):
                    return True
                settled = latest
        return False
