"""A policy file as a controller."""

import math

import numpy as np

from sbip.core.errors import InputError
from sbip.core.files import Location, build, locate, read_toml, without_version
from sbip.core.signals import JointCommand, Measurement, State, Velocity
from sbip.policy.description import VERSION, Description
from sbip.policy.metadata import completed
from sbip.policy.network import Network, open_session
from sbip.policy.wiring import Wiring
from sbip.robot import Robot

_STILL = Velocity()
_PATIENCE = 8  # bad observations in a row that are ridden through
_EARLY = 1e-6  # s by which a call may come before its time


def load_policy(path: Location, robot: Robot) -> "Policy":
    """The policy that a TOML file describes, as a controller of this robot."""
    if not isinstance(robot, Robot):
        raise InputError(f"robot must come from sbip.load_robot, not be {robot!r}")
    file = locate("policy", path, {})
    if file.suffix.lower() == ".onnx":
        raise InputError(f"{file}: is a network; give the TOML file that describes it")
    table = without_version(read_toml(file), VERSION, file)
    try:
        if not isinstance(table.get("network"), str):
            build(Description, table, file)  # says what is wrong with that key
        onnx = locate("network", table["network"], {}, file.parent)
        session = open_session(onnx)
        table, notes = completed(table, session.get_modelmeta().custom_metadata_map)
        wiring = Wiring(build(Description, table, file), robot)
        network = Network(session, wiring, onnx.name)
    except InputError as error:
        raise InputError(f"{file}: {str(error).removeprefix(f'{file}: ')}") from None
    return Policy(wiring, network, [f"{file.name}: {note}" for note in notes])


class Policy:
    """Runs the network `rate` times a second, by the observations' clock, and holds its targets.

    A bad observation is ridden through. Lasting ones, or an action that is not finite, give pure
    damping, and `fault` says why, until `reset()`.
    """

    def __init__(self, wiring: Wiring, network: Network, notes: list[str]) -> None:
        self.description, self.notes = wiring.description, tuple(notes)
        self._wiring, self._network = wiring, network
        self.reset()

    def reset(self) -> None:
        self._wiring.reset()
        self._network.reset()
        self.fault: str | None = None
        self._command = self._damping = self._wiring.command(np.zeros(12))
        self._damping[2] = 0
        self._due = self._latest = -math.inf
        self._misses = 0

    def step(self, observation: State | Measurement, velocity: Velocity = _STILL) -> JointCommand:
        if self.fault is None:
            trouble = self._tick(observation, velocity)
            self._misses = 0 if trouble is None else self._misses + 1
            if self._misses > _PATIENCE:
                self.fault = f"bad observations: {trouble}"
        return JointCommand(*(self._command if self.fault is None else self._damping).copy())

    def _tick(self, observation: State | Measurement, velocity: Velocity) -> str | None:
        time, period = observation.time, 1 / self.description.rate
        # Compared with the last alone, so that one wild time does not shut out those after it.
        previous, self._latest = self._latest, time
        if not math.isfinite(time) or time <= previous:
            return "their time does not advance"
        if 0 < self._due - _EARLY - time <= period:
            return None
        try:
            row = self._wiring.observe(observation, velocity)
        except ValueError as error:
            return str(error)
        self._due = (self._due if abs(time - self._due) < period else time) + period
        try:
            self._command = self._wiring.command(self._network(row))
        except ValueError:
            self.fault = "the network's action is not finite"
        return None
