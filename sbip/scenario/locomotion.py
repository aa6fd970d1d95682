"""One experiment with a quadruped. Field names are the keys of a scenario file."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, fields
from functools import cached_property
from typing import ClassVar, NamedTuple

from sbip.core.editable import Editable, check_duration_and_seed
from sbip.core.errors import InputError, require_between, unknown_choice
from sbip.core.signals import Pose, Velocity
from sbip.core.tuning import check_keys
from sbip.field.route import Route
from sbip.planning.choices import CONTACTS, GAITS, PLANNERS, SOLVERS, Gait
from sbip.robot.sensors import SensorErrors
from sbip.sim.settings import SIMULATORS, Fixes, Setup, Sight
from sbip.soil.heightmap import notes_on

_RATES = (50.0, 2000.0)


def _require_choice(key: str, given: str, choices: Iterable[str]) -> None:
    if given not in choices:
        raise unknown_choice(key, given, choices)


def _require_gait(gait: str | Gait) -> None:
    if not isinstance(gait, Gait):
        _require_choice("gait", gait, GAITS)


@dataclass(frozen=True, kw_only=True)
class ControllerSettings:
    """The `[controller]` table."""

    gait: str | Gait = "trot"
    """A name, or a table."""
    planner: str = "soft"
    """`soft` (SBIP), a baseline, or `nonlinear`, which needs its extra."""
    contact: str = "soft"
    """The whole-body controller's contact model."""
    state: str | None = None
    """`true`, or `estimated` from on-board sensors, which is the default for a realistic robot."""
    ground: str = "known"
    """`known`: it is told the spring that sinks as deep as the ground at the start. Or `estimated`
    while walking."""
    stiffness_factor: float = 1.0
    """A controller that is told the ground is told this many times its true stiffness."""
    damping_factor: float = 1.0
    """Likewise."""
    rate: float = 400.0
    """Calls a second, from 50 to 2000."""
    solver: str = "compiled"
    """`compiled`; or the plain cascade on `daqp` or `osqp`, which is too slow for a robot."""
    policy: str | None = None
    """The path of a policy file, which then walks the robot instead of sbip's controller."""
    get_up: bool = False
    """Ask the robot to stand up at the start and after every fall, which then ends no run."""

    def __post_init__(self) -> None:
        _require_gait(self.gait)
        _require_choice("planner", self.planner, PLANNERS)
        _require_choice("contact", self.contact, CONTACTS)
        _require_choice("state", self.state or "true", ("true", "estimated"))
        _require_choice("ground", self.ground, ("known", "estimated"))
        _require_choice("solver", self.solver, SOLVERS)
        if not _RATES[0] <= self.rate <= _RATES[1]:
            raise InputError(
                f"rate must be between {_RATES[0]:g} and {_RATES[1]:g}, not {self.rate}"
            )
        for name in ("stiffness_factor", "damping_factor"):
            if not 0.01 <= getattr(self, name) <= 100:
                raise InputError(f"{name} must be between 0.01 and 100, not {getattr(self, name)}")


@dataclass(frozen=True, kw_only=True)
class Change:
    """A `[[schedule]]` entry. What it leaves out stays as it was."""

    time: float
    velocity: Velocity | None = None
    """It replaces the one before it whole, as does a `pose`."""
    gait: str | Gait | None = None
    pose: Pose | None = None
    """Offsets of the base. Yaw applies only while standing."""

    def __post_init__(self) -> None:
        if not self.time >= 0:
            raise InputError(f"time must be zero or more, not {self.time}")
        if self.gait is not None:
            _require_gait(self.gait)


class Orders(NamedTuple):
    """What the controller is asked for at one moment."""

    velocity: Velocity
    gait: str | Gait
    pose: Pose


@dataclass(frozen=True, kw_only=True)
class Scenario(Setup, Editable):
    """A robot, its world, its controller and what it is asked to do."""

    kind: ClassVar[str] = "locomotion"

    robot: str
    """A bundled robot's name, or the path of a robot file or a URDF."""
    name: str = "scenario"
    """Of the folder of results. A file's scenario has the file's name."""
    description: str = ""
    """Shown by `sbip list`."""
    duration: float = 10.0
    """Simulated seconds, up to 3600."""
    seed: int = 0
    """Draws the bumps, blocks and stones, and the errors of sensors, drives and build."""
    command: Velocity = Velocity()  # noqa: RUF009 (it is frozen)
    """The velocity asked for, in the heading frame; lateral is to the left."""
    controller: ControllerSettings = ControllerSettings()
    schedule: tuple[Change, ...] = ()
    """An entry lasts until another changes the same thing."""
    route: Route | None = None
    """It replaces the command."""
    simulator: str = "sbip"
    """Or `mujoco`, for MuJoCo's own contacts."""
    tuning: dict[str, float] = field(default_factory=dict, hash=False)
    """Tuning keys, over those of the robot file."""
    fixes: Fixes | None = None
    """A route is given an outside position."""
    sight: Sight | None = None
    """The controller is given height maps. Without it, it walks blind."""

    def __post_init__(self) -> None:
        check_duration_and_seed(self.duration, self.seed, self.controller.rate)
        check_keys(self.tuning)
        require_between(self, 0.01, 4, "flaw_scale")
        if self.flaw_scale != 1 and not self.realistic:
            raise InputError("flaw_scale sizes the flaws of realistic = true, which is not set")
        velocities = [self.command, *(change.velocity for change in self.schedule)]
        if self.route and any(each not in (None, Velocity()) for each in velocities):
            raise InputError(
                "a [route] sets the velocity: give route.speed, and leave the velocities of "
                "[command] and [[schedule]] out, or at zero"
            )
        _require_choice("simulator", self.simulator, SIMULATORS)
        if self.simulator == "mujoco":
            self.ground.require_hard()

    @property
    def on_sensors(self) -> bool:
        """Whether the controller is given measurements, and not the true state."""
        state = self.controller.state
        return self.realistic if state is None else state == "estimated"

    @property
    def gets_up(self) -> bool:
        return super().gets_up or self.controller.get_up

    def orders(self, time: float) -> Orders:
        """The command, gait and pose in force `time` seconds into the run."""
        times, orders = self._timeline
        return orders[bisect_right(times, time)]

    @property
    def first_orders(self) -> Orders:
        """Those before any entry of the schedule, even one at time zero."""
        return self._timeline[1][0]

    @cached_property
    def _timeline(self) -> tuple[list[float], list[Orders]]:
        changes = sorted(self.schedule, key=lambda change: change.time)
        orders = [Orders(self.command, self.controller.gait, Pose())]
        for change in changes:
            velocity, gait, pose = orders[-1]
            orders.append(
                Orders(change.velocity or velocity, change.gait or gait, change.pose or pose)
            )
        return [change.time for change in changes], orders

    def warnings(self) -> list[str]:
        control, found = self.controller, []
        if control.ground == "estimated" and (control.stiffness_factor, control.damping_factor) != (
            1,
            1,
        ):
            found.append('stiffness_factor and damping_factor act only with ground = "known"')
        if any(each.gait == "stand" and any(astuple(each.velocity)) for each in self._timeline[1]):
            found.append('the gait "stand" does not follow a velocity command')
        if self.route and self.route.length(self.start.position) > self.route.speed * self.duration:
            found.append("the duration is too short for the route at its speed")
        if self.route and self.first_orders.gait == "stand" and not self.schedule:
            found.append('the gait "stand" does not follow a route')
        errors = any(getattr(self.sensors, each.name) for each in fields(SensorErrors))
        if (errors or self.realistic) and not self.on_sensors:
            found.append('the errors in [sensors] act only with controller.state = "estimated"')
        if self.fixes and not (self.route and self.on_sensors):
            found.append('[fixes] act only on a [route], with controller.state = "estimated"')
        if self.sight and control.policy:
            found.append("a policy cannot see, so it walks blind in spite of [sight]")
        if self.start.posture != "standing" and not (control.get_up or control.policy):
            found.append("a robot that starts on the ground stays there without controller.get_up")
        if self.ground.heightmap:
            found += notes_on(self.ground.heightmap)
        if control.policy and (unused := self.own_settings()):
            found.append(f"a policy takes no notice of {', '.join(unused)}")
        return found

    def own_settings(self) -> list[str]:
        """The keys that are set, and that only sbip's own controller reads."""
        keys = [
            f"controller.{name}"
            for name in (each.name for each in fields(ControllerSettings))
            if name not in ("state", "rate", "policy", "get_up")
            and getattr(self.controller, name) != getattr(ControllerSettings(), name)
        ]
        keys += [f"tuning.{name}" for name in self.tuning]
        changes = any(change.gait or change.pose for change in self.schedule)
        return keys + ["the schedule's gaits and poses"] * changes
