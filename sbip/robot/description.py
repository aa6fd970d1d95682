"""The robot file: whatever a user wants to say about a robot that its URDF does not."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sbip.core.errors import InputError, require_between
from sbip.robot.drives import DriveFigures
from sbip.robot.figures import Motors, PerLeg, Triple
from sbip.robot.sensors import SensorErrors

VERSION = 1

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
Knees = Literal["backward", "forward", "inward", "outward"]


@dataclass(frozen=True)
class Limits:
    """Replacements for the URDF's limits, hip to knee."""

    torque: float | PerLeg | None = None
    speed: float | PerLeg | None = None
    lower: float | PerLeg | None = None
    upper: float | PerLeg | None = None

    def __post_init__(self) -> None:
        for name, value in (("torque", self.torque), ("speed", self.speed)):
            if value is not None and np.min(value) <= 0:
                raise InputError(f"{name} must be positive, not {value}")


@dataclass(frozen=True)
class Description:
    """The keys of a robot file. Whatever is left out is derived from the URDF."""

    urdf: str
    """The path of the URDF, xacro or MJCF, from the robot file's folder."""
    name: str | None = None
    """Shown in logs and reports."""
    forward: Axis | None = None
    """The axis of the model's base frame that points forward."""
    up: Axis | None = None
    """And the one that points up."""
    feet: tuple[str, str, str, str] | None = None
    """Links: FL, FR, RL, RR."""
    foot_radius: float | None = None
    """Of each foot's sphere. Given for a wheeled robot, it locks the wheels as such balls."""
    foot_offset: PerLeg | None = None
    """The sphere's centre in its link's frame. It needs `feet`."""
    knees: Knees | None = None
    """Where they point."""
    height: float | None = None
    """Of the base frame above rigid ground, standing."""
    standing: PerLeg | None = None
    """Joint angles, in place of `knees` and `height`."""
    trunk: tuple[Triple, Triple] | None = None
    """The lowest and highest corners of a box in the base frame. Its touching is a fall."""
    imu_position: Triple = (0.0, 0.0, 0.0)
    """In the base frame. The bridge and recordings move the accelerometer from there to the
    origin."""
    mass: float | None = None
    """Of the whole robot. The trunk makes up the difference."""
    limits: Limits = Limits()
    """In place of the model's."""
    drives: DriveFigures = DriveFigures()  # noqa: RUF009 (it is frozen)
    motors: Motors = Motors()  # noqa: RUF009
    sensors: SensorErrors = SensorErrors()  # noqa: RUF009
    """The errors of a `realistic` simulation. Noise is a standard deviation per sample. A bias,
    offset or tilt is a size, on every axis or joint; the seed picks its sign."""
    tuning: dict[str, float] = field(default_factory=dict)
    """Tuning keys."""
    held: dict[str, float] = field(default_factory=dict)
    """The angles at which joints outside the legs are held; else zero, within limits."""
    xacro_args: dict[str, str] = field(default_factory=dict)
    """A xacro's arguments, as text: `payload = "true"`."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in ("foot_radius", "height", "mass") and value is not None and value <= 0:
                raise InputError(f"{name} must be positive, not {value}")
        require_between(self, -5, 5, "imu_position")
        if self.standing is not None and (self.knees or self.height):
            raise InputError("give either standing, or knees and height, which derive it")
        if self.trunk is not None and not np.less(*self.trunk).all():
            raise InputError("trunk must be the box's lowest corner, then its highest")
        if self.feet is not None and len(set(self.feet)) < 4:
            raise InputError("feet must name four different links: FL, FR, RL, RR")
