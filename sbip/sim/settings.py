"""What can be set about the simulated world. Field names are the keys of a scenario file."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sbip.core.errors import require_between, unknown_choice
from sbip.robot.drives import DriveFigures
from sbip.soil.shape import (
    Blocks,
    Stairs,
    Step,
)
from sbip.soil.surface import Surface
from sbip.soil.terrain import Patch, Start, Terrain

if TYPE_CHECKING:
    pass

__all__ = [
    "Blocks",
    "Drives",
    "Patch",
    "Payload",
    "Push",
    "Sensors",
    "Setup",
    "Stairs",
    "Start",
    "Step",
    "Surface",
    "Terrain",
]

FOOT_SENSORS = ("absent", "working", "zero", "stuck", "drifting")
SIMULATORS = ("sbip", "mujoco")


@dataclass(frozen=True, kw_only=True)
class Push:
    """A steady force through the trunk's centre of mass.

    Its impulse per kilogram of robot, in m/s, is given in the heading frame at `time`.
    """

    time: float
    forward: float = 0.0
    lateral: float = 0.0
    upward: float = 0.0
    duration: float = 0.1

    def __post_init__(self) -> None:
        require_between(self, 0, 1e6, "time")
        require_between(self, -20, 20, "forward", "lateral", "upward")
        require_between(self, 1e-3, 1e6, "duration")


@dataclass(frozen=True, kw_only=True)
class Payload:
    """A point mass on the trunk, in the base frame, of which the controller is not told."""

    mass: float = 0.0
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        require_between(self, 0, 1e4, "mass")
        require_between(self, -5, 5, "position")


@dataclass(frozen=True, kw_only=True)
class Sensors:
    """Errors of the measurements. Noise is a standard deviation per sample.

    A bias, offset or tilt has exactly the size given, on every axis or joint; the seed picks its
    sign or direction.
    """

    gyro_noise: float = 0.0
    gyro_bias: float = 0.0
    accelerometer_noise: float = 0.0
    accelerometer_bias: float = 0.0
    orientation_noise: float = 0.0
    imu_tilt_deg: float = 0.0
    joint_position_noise: float = 0.0
    joint_velocity_noise: float = 0.0
    torque_noise: float = 0.0
    """As a share of each joint's torque limit."""
    encoder_step: float = 0.0
    encoder_offset: float = 0.0
    foot_forces: str = "absent"
    foot_force_noise: float = 0.0

    def __post_init__(self) -> None:
        if self.foot_forces not in FOOT_SENSORS:
            raise unknown_choice("foot_forces", self.foot_forces, FOOT_SENSORS)
        require_between(self, 0, 1, "gyro_noise", "gyro_bias", "orientation_noise", "torque_noise")
        require_between(self, 0, 1, "joint_position_noise", "encoder_step", "encoder_offset")
        require_between(
            self, 0, 10, "accelerometer_noise", "accelerometer_bias", "joint_velocity_noise"
        )
        require_between(self, 0, 45, "imu_tilt_deg")
        require_between(self, 0, 1e3, "foot_force_noise")


@dataclass(frozen=True, kw_only=True)
class Drives(DriveFigures):
    """How the simulated drives differ from the robot file's. The controller is not told."""

    gain_error: float = 0.0
    """Each drive gives this share more or less torque than it reports; the seed picks which."""
    corner_speed: float | None = None
    """The share of the speed limit past which the motoring torque falls, to zero at the limit."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self, 0, 0.9, "gain_error")
        require_between(self, 0, 0.99, "corner_speed")


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Everything about a simulation but the robot, the control rate and the seed."""

    ground: Terrain = field(default_factory=Terrain)
    start: Start = field(default_factory=Start)
    pushes: tuple[Push, ...] = ()
    payload: Payload = Payload()
    sensors: Sensors = Sensors()
    drives: Drives = Drives()
    simulator = "sbip"  # a scenario may choose another
    source = "scenario"  # the file that it came from, for messages
