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
    name: str | None = None
    forward: Axis | None = None
    up: Axis | None = None
    feet: tuple[str, str, str, str] | None = None
    foot_radius: float | None = None
    foot_offset: PerLeg | None = None
    knees: Knees | None = None
    height: float | None = None
    standing: PerLeg | None = None
    trunk: tuple[Triple, Triple] | None = None
    imu_position: Triple = (0.0, 0.0, 0.0)
    mass: float | None = None
    limits: Limits = Limits()
    drives: DriveFigures = DriveFigures()  # noqa: RUF009 (it is frozen)
    motors: Motors = Motors()  # noqa: RUF009
    sensors: SensorErrors = SensorErrors()  # noqa: RUF009
    tuning: dict[str, float] = field(default_factory=dict)
    held: dict[str, float] = field(default_factory=dict)
    xacro_args: dict[str, str] = field(default_factory=dict)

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
