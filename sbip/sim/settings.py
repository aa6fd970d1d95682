"""What can be set about the simulated world. Field names are the keys of a scenario file."""

from dataclasses import dataclass, field

from sbip.core.errors import InputError, require_between, unknown_choice
from sbip.robot.drives import DriveFigures
from sbip.robot.sensors import SensorErrors
from sbip.soil import terrain
from sbip.soil.shape import Blocks, Stairs, Step
from sbip.soil.surface import Surface
from sbip.soil.terrain import Patch, Terrain

__all__ = [
    "Blocks",
    "Build",
    "Drives",
    "Fixes",
    "Patch",
    "Payload",
    "Push",
    "Sensors",
    "Setup",
    "Sight",
    "Stairs",
    "Start",
    "Step",
    "Surface",
    "Terrain",
]

FOOT_SENSORS = ("absent", "working", "zero", "stuck", "drifting")
SIMULATORS = ("sbip", "mujoco")
POSES = ("standing", "lying", "side", "back")


@dataclass(frozen=True, kw_only=True)
class Start(terrain.Start):
    """The `[start]` table."""

    pose: str | None = None
    """`standing`, at rest with each foot sunk by its share of the weight; or `lying`, `side` or
    `back`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pose not in (None, *POSES):
            raise unknown_choice("pose", self.pose, POSES)
        if self.lying and self.pose not in (None, "lying"):
            raise InputError(f"lying = true contradicts pose = {self.pose!r}: leave it out")

    @property
    def posture(self) -> str:
        return self.pose or ("lying" if self.lying else "standing")


@dataclass(frozen=True, kw_only=True)
class Push:
    """A steady force through the trunk's centre of mass.

    Its impulse per kilogram of robot, in m/s, is given in the heading frame at `time`.
    """

    time: float
    forward: float = 0.0
    """This and the next two are its impulse per kilogram of robot, m/s, in the heading frame."""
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
    """A point mass, of which the controller is not told."""
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """In the base frame."""

    def __post_init__(self) -> None:
        require_between(self, 0, 1e4, "mass")
        require_between(self, -5, 5, "position")


@dataclass(frozen=True, kw_only=True)
class Sensors(SensorErrors):
    """A bias, offset or tilt is on every axis or joint; the seed picks its sign or direction."""

    foot_forces: str = "absent"
    """`absent`, `working` or `zero`; `stuck` at their first reading; or `drifting` by 5 % of the
    robot's weight each second."""
    foot_force_noise: float = 0.0
    """N."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.foot_forces not in FOOT_SENSORS:
            raise unknown_choice("foot_forces", self.foot_forces, FOOT_SENSORS)
        require_between(self, 0, 1e3, "foot_force_noise")


@dataclass(frozen=True, kw_only=True)
class Fixes:
    """An outside system that tells the controller its position and heading."""

    rate: float = 1.0
    """A second."""
    accuracy: float = 0.1
    """The standard deviation along each level axis."""
    heading_accuracy: float | None = None
    """Left out, a fix has no heading."""

    def __post_init__(self) -> None:
        require_between(self, 0.01, 20, "rate")
        require_between(self, 1e-4, 100, "accuracy", "heading_accuracy")


@dataclass(frozen=True, kw_only=True)
class Sight:
    """A lidar and its mapper, which hand the controller height maps."""

    rate: float = 10.0
    """Maps a second."""
    delay: float = 0.1
    """The age of a map when it arrives."""
    size: int = 128
    """Cells along each side, around the base."""
    cell: float | None = None
    """Else 9 % of the standing height, which is 0.03 m for a Go2."""
    noise: float | None = None
    """The standard deviation of a height; else 3 % of the standing height, 0.01 m for a Go2."""
    missing: float = 0.05
    """The share of known cells that each map lacks, at random."""
    drift: float = 0.01
    """Of the map's frame, in m and in rad for each metre walked. The seed picks the direction."""
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """An error: the ground is shown this far from where it is, along the world's axes."""
    until: float | None = None
    """The time at which maps stop; with 0 none come."""
    dark: tuple[float, float] | None = None
    """Ground between these two x returns no ray, as water or a deep drop does."""
    position: tuple[float, float, float] | None = None
    """Of the lidar, in the base frame; else under the nose, as on a Go2."""
    pitch_deg: float = 75.0
    """It sees the hemisphere around a line this far below the base's x axis."""

    def __post_init__(self) -> None:
        require_between(self, 0.01, 50, "rate")
        require_between(self, 0, 5, "delay")
        require_between(self, 16, 512, "size")
        require_between(self, 0.005, 1, "cell")
        require_between(self, 0, 1, "noise", "missing", "drift")
        require_between(self, -5, 5, "offset", "position")
        require_between(self, 0, 1e6, "until")
        require_between(self, 0, 180, "pitch_deg")
        require_between(self, -1e6, 1e6, "dark")
        if self.dark and self.dark[0] >= self.dark[1]:
            raise InputError(f"dark must be a lower x and then a higher, not {list(self.dark)}")


@dataclass(frozen=True, kw_only=True)
class Build:
    """How the simulated links differ from the model's. The controller is not told."""

    mass_error: float | None = None
    """The trunk, and each kind of link, is this share heavier or lighter; the seed picks which."""
    foot_compliance: float | None = None
    """Of a rubber foot, in m/N. It shows on rigid ground: soft ground gives far more."""
    legs_collide: bool | None = None
    """By default they do only if the robot starts on the ground, or gets up."""

    def __post_init__(self) -> None:
        require_between(self, 0, 0.9, "mass_error")
        require_between(self, 0, 0.01, "foot_compliance")


@dataclass(frozen=True, kw_only=True)
class Drives(DriveFigures):
    """How the simulated drives differ from the robot file's. The controller is not told."""

    gain_error: float = 0.0
    """Each drive gives this share more or less torque than it reports; the seed picks which."""
    corner_speed: float | None = None
    """The share of the speed limit past which the motoring torque falls, to zero at the limit."""
    backlash: float | None = None
    """The whole free play between a rotor and its link."""
    torque_shortfall: float | None = None
    """Each drive reports up to this share more torque than it gives; the seed picks how much."""
    gear_loss: float | None = None
    """Friction in the gear, as a share of the motor's torque."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self, 0, 0.9, "gain_error", "torque_shortfall", "gear_loss")
        require_between(self, 0, 0.5, "backlash")
        require_between(self, 0, 0.99, "corner_speed")


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Everything about a simulation but the robot, the control rate and the seed."""

    ground: Terrain = field(default_factory=Terrain)
    """Give one of `material`, `stiffness`, `hardness` and `curve`; with none the ground is rigid.
    The parts of its shape add up."""
    start: Start = field(default_factory=Start)
    pushes: tuple[Push, ...] = ()
    payload: Payload = Payload()
    sensors: Sensors = Sensors()
    drives: Drives = Drives()
    """These replace the robot's figures in the simulation alone. The controller is told nothing of
    them, nor of `sensors` or `build`."""
    build: Build = Build()
    realistic: bool = False
    """Whatever `sensors`, `drives` and `build` leave out is as on a real robot."""
    flaw_scale: float = 1.0
    """Times the size of each flaw that `realistic` brings."""
    simulator = "sbip"  # a scenario may choose another
    source = "scenario"  # the file that it came from, for messages

    @property
    def gets_up(self) -> bool:
        return self.start.posture != "standing"
