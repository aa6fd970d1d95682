"""An ONNX network as a controller."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from sbip.core.errors import InputError, import_extra
from sbip.core.files import Location, build, locate, read_toml, without_version
from sbip.core.signals import JointCommand, Measurement, State, Velocity
from sbip.policy.description import VERSION, Description
from sbip.policy.wiring import Wiring
from sbip.robot import Robot

MAX_NETWORK_BYTES = 500_000_000
_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64}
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
    description = build(Description, without_version(read_toml(file), VERSION, file), file)
    try:
        wiring = Wiring(description, robot)
        return Policy(
            wiring, _Network(locate("network", description.network, {}, file.parent), wiring)
        )
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


class _Network:
    def __init__(self, path: Path, wiring: Wiring) -> None:
        runtime = import_extra("onnxruntime", "policy")
        if path.stat().st_size > MAX_NETWORK_BYTES:
            raise InputError(f"{path.name} is over the limit of {MAX_NETWORK_BYTES / 1e6:g} MB")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # repeatable, and sweeps fill the cores themselves
        options.log_severity_level = 4
        try:
            self._session = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
            self._fit_input(wiring)
            shape = self(np.zeros(wiring.size)).shape
        except InputError as error:
            raise InputError(f"the network {path.name} {error}") from None
        except Exception as error:  # onnxruntime's errors share no other base
            cause = " ".join(str(error).split())[-200:]
            raise InputError(f"{path.name} is not an ONNX network that runs: {cause}") from None
        if shape != (12,):
            raise InputError(f"the network {path.name} gives {shape[0]} actions, not 12")

    def _fit_input(self, wiring: Wiring) -> None:
        inputs, frames = self._session.get_inputs(), wiring.description.frames
        if len(inputs) != 1:
            names = ", ".join(each.name for each in inputs)
            raise InputError(f"has {len(inputs)} inputs ({names}); it must have one, and no state")
        (first,) = inputs
        if first.type not in _TYPES:
            raise InputError(f"takes {first.type}; choose from: {', '.join(_TYPES)}")
        # A size that is a name, such as "batch", is free.
        shape = [size if isinstance(size, int) else 1 for size in first.shape or [1, None]]
        if not isinstance((first.shape or [None])[-1], int):
            shape[-1] = wiring.size // math.prod(shape)
        if math.prod(shape) != wiring.size:
            raise InputError(
                f"takes {math.prod(shape)} numbers, but observation and frames give "
                f"{wiring.size // frames} × {frames} = {wiring.size}"
            )
        self._name, self._type, self._shape = first.name, _TYPES[first.type], shape
        self._outputs = [self._session.get_outputs()[0].name]

    def __call__(self, row: Any) -> Any:
        given = {self._name: row.astype(self._type).reshape(self._shape)}
        return np.ravel(self._session.run(self._outputs, given)[0])


class Policy:
    """Runs the network `rate` times a second, by the observations' clock, and holds its targets.

    A bad observation is ridden through. Lasting ones, or an action that is not finite, give pure
    damping, and `fault` says why, until `reset()`.
    """

    def __init__(self, wiring: Wiring, network: _Network) -> None:
        self.description = wiring.description
        self._wiring, self._network = wiring, network
        self.reset()

    def reset(self) -> None:
        self._wiring.reset()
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
