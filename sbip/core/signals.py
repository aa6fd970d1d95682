"""The values that pass between a controller and a robot. SI units; legs are FL, FR, RL, RR."""

import math
from dataclasses import dataclass, fields
from numbers import Real
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError, require_between

Array = NDArray[np.float64]

GRAVITY = 9.81
LEGS = ("FL", "FR", "RL", "RR")
MEASURED_SIZES = {
    "joint_positions": 12,
    "joint_velocities": 12,
    "joint_torques": 12,
    "orientation": 4,
    "angular_velocity": 3,
    "linear_acceleration": 3,
}
"""Of the arrays that every `Measurement` has."""


@dataclass(frozen=True, slots=True)
class Ground:
    """The spring and damper under each foot, and its Coulomb friction."""

    stiffness: float
    damping: float
    friction: float = 0.8

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not (isinstance(value, Real) and 0 < float(value) < math.inf):
                raise InputError(f"ground {field.name} must be a positive number, not {value!r}")


@dataclass(frozen=True, slots=True)
class Velocity:
    """A command in the heading frame: m/s forward and to the left, and rad/s about the vertical."""

    forward: float = 0.0
    lateral: float = 0.0
    yaw: float = 0.0


@dataclass(frozen=True, slots=True)
class Pose:
    """Offsets of the base from its usual pose, in m and rad. Yaw applies only while standing."""

    height: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0


def _store_as_arrays(signal: object, *names: str) -> None:
    for name in names:
        value = getattr(signal, name)
        if value is not None:
            object.__setattr__(signal, name, np.array(value, dtype=np.float64))


@dataclass(frozen=True, slots=True, eq=False)
class State:
    """The true state in Pinocchio's layout. The world's origin and heading are arbitrary."""

    time: float
    q: Array
    v: Array
    foot_forces: Array | None = None

    def __post_init__(self) -> None:
        _store_as_arrays(self, "q", "v", "foot_forces")


@dataclass(frozen=True, slots=True, eq=False)
class Measurement:
    """On-board sensors. The IMU is at the base frame's origin; `orientation` is xyzw."""

    time: float
    joint_positions: Array
    joint_velocities: Array
    joint_torques: Array
    orientation: Array
    angular_velocity: Array
    linear_acceleration: Array
    foot_forces: Array | None = None

    def __post_init__(self) -> None:
        _store_as_arrays(self, *self.__slots__[1:])


@dataclass(frozen=True, slots=True, eq=False)
class Fix:
    """Where an outside system, such as GNSS, motion capture or SLAM, had the base at `time`.

    Its frame has z up. The position is x and y, or x, y and z; the heading is anticlockwise from x.
    The accuracies are standard deviations.
    """

    time: float
    position: Array | None = None
    heading: float | None = None
    accuracy: float = 0.1
    heading_accuracy: float = 0.05

    def __post_init__(self) -> None:
        try:
            _store_as_arrays(self, "position")
            place = np.zeros(2) if self.position is None else self.position
            numbers = np.array([self.time, self.heading or 0, *place], np.float64)
            sound = place.shape in ((2,), (3,)) and np.isfinite(numbers).all()
        except (TypeError, ValueError):
            sound = False
        if not sound or (self.position is None and self.heading is None):
            raise InputError(f"a fix needs a time, and 2 or 3 coordinates or a heading: {self!r}")
        require_between(self, 1e-6, 1e3, "accuracy", "heading_accuracy")


@dataclass(frozen=True, slots=True, eq=False)
class HeightMap:
    """The surface that was seen at `time`, which may not be the one that bears.

    `heights` has rows along y and columns along x, and is NaN where unknown. Its values are `cell`
    apart, and the first is at `origin`. The base's pose at that time is in the map's own frame,
    which has z up; `base_orientation` is xyzw.
    """

    time: float
    heights: Array
    cell: float
    origin: Array
    base_position: Array
    base_orientation: Array

    def __post_init__(self) -> None:
        shapes = {"time": (), "cell": (), "origin": (2,), "base_position": (3,)}
        for name, shape in (shapes | {"base_orientation": (4,), "heights": None}).items():
            given = getattr(self, name)
            try:
                value = np.array(given, np.float64)
            except (TypeError, ValueError):
                value = np.array(np.nan)
            if shape is None and (value.ndim != 2 or value.size == 0):
                raise InputError(f"a height map's heights are rows of numbers, not {given!r:.60}")
            if shape is not None and (value.shape != shape or not np.isfinite(value).all()):
                wanted = f"{shape[0]} finite numbers" if shape else "a finite number"
                raise InputError(f"a height map's {name} is {wanted}, not {given!r:.60}")
            object.__setattr__(self, name, value if value.ndim else float(value))
        require_between(self, 1e-3, 1.0, "cell")
        if abs(np.linalg.norm(self.base_orientation) - 1) > 0.01:
            raise InputError(
                f"a height map's base_orientation is a unit quaternion, not {self.base_orientation}"
            )


@dataclass(slots=True, eq=False)
class JointCommand:
    """The drives apply torque + kp·(position − q) + kd·(velocity − q̇)."""

    position: Array
    velocity: Array
    kp: Array
    kd: Array
    torque: Array

    def __post_init__(self) -> None:
        self.position = np.asarray(self.position, np.float64)
        self.velocity = np.asarray(self.velocity, np.float64)
        self.kp = np.asarray(self.kp, np.float64)
        self.kd = np.asarray(self.kd, np.float64)
        self.torque = np.asarray(self.torque, np.float64)


class Controller(Protocol):
    """Anything that can walk a robot in `sbip.run`."""

    def step(self, observation: State | Measurement, velocity: Velocity, /) -> JointCommand: ...
