"""What the runner and the bridge expect of any controller. Only `step` is required of it."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError, one_line
from sbip.core.signals import Array, JointCommand, Pose, State
from sbip.robot import Robot

RIDE_THROUGH = 0.01
"""Seconds for which a bad reading or command must last before it is a fault."""
INSIDE = 1 - 1e-5
"""The share of a limit that is used: it must still hold after rounding to float32."""
_MAX_KP, _MAX_KD = 20.0, 0.5  # in torque limits per rad, and per rad/s


class Scheduled(Protocol):
    """What a schedule asks for besides a velocity."""

    @property
    def gait(self) -> Any: ...
    @property
    def pose(self) -> Pose | None: ...


_Orders = TypeVar("_Orders", bound=Scheduled)


@dataclass(frozen=True)
class Factory:
    """A user's function from a robot to a controller, and the name that logs give it."""

    name: str
    make: Callable[[Any], Any]

    def __call__(self, robot: Any) -> Any:
        try:
            controller = self.make(robot)
        except Exception as error:
            raise InputError(f"{self.name} made no controller: {describe(error)}") from error
        require_step(controller, f"what {self.name} returns")
        return controller


def require_step(controller: object, what: str = "a controller") -> None:
    if isinstance(controller, type) or not callable(getattr(controller, "step", None)):
        raise InputError(f"{what} must be an object with a step method, not {controller!r:.60}")


def name_of(controller: object) -> str:
    return controller.name if isinstance(controller, Factory) else type(controller).__qualname__


def not_in_log(name: object) -> InputError:
    return InputError(
        f"the log was made by {name!r:.100}, and a log holds no code: name it with "
        "--controller MODULE:FACTORY, or choose --controller sbip"
    )


def describe(error: BaseException) -> str:
    """One line, with the place where it was raised."""
    places = [
        f" ({Path(f.filename).name}:{f.lineno})" for f in traceback.extract_tb(error.__traceback__)
    ]
    return one_line(error) + "".join(places[-1:])


def reset(controller: Any) -> None:
    """Have it forget its past, but not the gait and the pose that it was set to."""
    if hasattr(controller, "reset"):
        orders = getattr(controller, "gait", None), getattr(controller, "pose", None)
        controller.reset()
        if isinstance(orders[1], Pose):
            _order(controller, *orders)


def pass_on(controller: Any, before: Any, now: _Orders) -> _Orders:
    """Hand over a gait or a pose only when the schedule changes it: until then its own stand."""
    if now is not before:
        gait, pose = now.gait != before.gait, now.pose != before.pose
        _order(controller, now.gait if gait else None, now.pose if pose else None)
    return now


def _order(controller: Any, gait: Any, pose: Pose | None) -> None:
    for name, order in (("gait", gait), ("pose", pose)):
        if order is not None and getattr(controller, name, order) != order:
            setattr(controller, name, order)


def fault_of(controller: object) -> str | None:
    """A whole status is slow to make, so a controller's own `fault` is read if it has one."""
    holder = controller if hasattr(controller, "fault") else getattr(controller, "status", None)
    fault = getattr(holder, "fault", None)
    return str(fault) if fault else None


def state_of(controller: object) -> State | None:
    state = getattr(controller, "state", None)
    return state if isinstance(state, State) else None


def telemetry_of(controller: object, taken: Iterable[str]) -> NDArray[Any] | None:
    """The live record whose fields become channels of the log, beside those `taken`."""
    record = getattr(controller, "telemetry", None)
    if not isinstance(record, np.ndarray):
        return None
    names = record.dtype.names if record.shape == (1,) else None
    if not names or any(record.dtype[name].base.kind not in "biuf" for name in names):
        raise InputError("telemetry must be a NumPy structured array of numbers, of length 1")
    if clashes := sorted(set(names) & set(taken)):
        raise InputError(f"the log has a channel {clashes[0]!r} already: rename it in telemetry")
    return record


def command_bounds(robot: Robot) -> tuple[Array, Array]:
    """The lowest and the highest command, as rows."""
    torque, speed, zero = robot.torque_limits * INSIDE, robot.speed_limits * INSIDE, np.zeros(12)
    inset = (1 - INSIDE) * (robot.upper_limits - robot.lower_limits).clip(max=10)
    return (
        np.array([robot.lower_limits + inset, -speed, zero, zero, -torque]),
        np.array([robot.upper_limits - inset, speed, _MAX_KP * torque, _MAX_KD * torque, torque]),
    )


def as_rows(command: JointCommand) -> Array | None:
    """A command as five rows, or None unless it is five finite vectors of 12."""
    try:
        vectors = (command.position, command.velocity, command.kp, command.kd, command.torque)
        rows = np.array(vectors, np.float64)
    except (AttributeError, TypeError, ValueError):
        return None
    return rows if rows.shape == (5, 12) and np.isfinite(rows).all() else None
