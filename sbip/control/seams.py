"""Where a user's own Python takes the place of a stage, or joins the whole-body controller."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbip.control.records import Records
from sbip.control.senses import odometry_state
from sbip.control.tracking import spring_and_damper
from sbip.core.signals import Array, Ground, Measurement, State, Velocity
from sbip.core.tuning import checked_value
from sbip.planning.balance import balance
from sbip.planning.records import FootState
from sbip.planning.terms import grip
from wbc.records import Dynamics


@dataclass(frozen=True, eq=False)
class Situation:
    """What your own ground estimator or planner is told. Vectors are in world axes."""

    state: State
    """As now believed. Its `foot_forces` are the normal forces, from the joint torques."""
    feet: Array
    """The lowest point of each foot."""
    foot_velocities: Array
    contacts: NDArray[np.bool_]
    """As sensed."""
    command: Velocity
    """The user's, limited to what the robot can do."""
    until_landing: Array
    """Seconds until each foot is next due to land."""
    stance_time: float
    """How long a foot then stays down."""
    grounds: tuple[Ground, ...] = ()
    """Under each foot, as are the next two."""
    rebound: Array = field(default_factory=partial(np.ones, 4))
    """One for a spring, and zero for soil that stays down."""
    surface: Array = field(default_factory=partial(np.zeros, 4))
    """The height of the undeformed ground."""
    slope: Array = field(default_factory=partial(np.zeros, 2))
    """Its gradient along x and y."""
    doubt: float = 0.0
    """The standard deviation of its height where no foot has been."""


@dataclass(frozen=True, eq=False)
class Steps:
    """What your own planner answers, in world axes."""

    footholds: ArrayLike
    """x and y of each foot's next landing."""
    acceleration: ArrayLike
    """x and y, of the base. Two feet can give only the part along their line."""
    forces: ArrayLike | None = None
    """x, y and z of the ground's force on each foot, in place of a split of that acceleration."""
    period: float | None = None
    """Of a stride. Like the next, it is ours to choose unless given."""
    clearance: float | None = None


StateEstimator = Callable[[Measurement], State]
GroundEstimator = Callable[[Situation], Ground | Sequence[Ground]]
Planner = Callable[[Situation], Steps]


def situation(r: Records) -> Situation:
    clock, goal, terrain = r.planning.schedule.clock, r.planning.goal, r.terrain
    laws = zip(terrain.compliance.tolist(), terrain.lag.tolist(), strict=True)
    return Situation(
        state=odometry_state(r),
        feet=r.estimate.foot.copy(),
        foot_velocities=r.estimate.foot_velocity.copy(),
        contacts=r.contacts.touching != 0,
        command=Velocity(goal.limited_velocity.real, goal.limited_velocity.imag, goal.yaw_rate),
        until_landing=(clock.landing - clock.phase) % 1 * clock.period + r.drives.delay,
        stance_time=clock.period * (1 - clock.landing + clock.transfer),
        grounds=tuple(Ground(*spring_and_damper(r.body, *law), terrain.friction) for law in laws),
        rebound=r.ground.rebound.copy(),
        surface=terrain.surface + terrain.cover,
        slope=np.array([terrain.slope.real, terrain.slope.imag]),
        doubt=r.relief.doubt,
    )


def take_base(estimator: StateEstimator, seen: Measurement, r: Records) -> bool:
    """Put the user's base state in the reading, beside the measured torques. False if unusable."""
    state, reading = estimator(seen), r.observation
    if not isinstance(state, State) or state.q.shape != (19,) or state.v.shape != (18,):
        raise TypeError(
            f"state_estimator must return a sbip.State of this robot, not {state!r:.60}"
        )
    size = np.linalg.norm(state.q[3:7])
    if not (np.isfinite([*state.q[:3], *state.v[:6]]).all() and 0.5 < size < 2):
        return False
    reading.q[:3], reading.q[3:7], reading.v[:6] = state.q[:3], state.q[3:7] / size, state.v[:6]
    reading.has_base = True
    return True


def ground_stage(
    estimator: GroundEstimator, ours: Callable[[Records], None]
) -> Callable[[Records], None]:
    """Ours still runs first, for the filtered loads that the terrain's map needs."""

    def stage(r: Records) -> None:
        ours(r)
        answer = estimator(situation(r))
        grounds = [answer] * 4 if isinstance(answer, Ground) else answer
        if not isinstance(grounds, Sequence) or [type(each) for each in grounds] != [Ground] * 4:
            raise TypeError(
                f"ground_estimator must return one sbip.Ground or four, not {answer!r:.60}"
            )
        r.ground.compliance[:] = [1 / ground.stiffness for ground in grounds]
        r.ground.lag[:] = [ground.damping / ground.stiffness for ground in grounds]
        r.ground.friction = min(ground.friction for ground in grounds)

    return stage


def planner_stage(planner: Planner, r: Records) -> Callable[..., bool]:
    """In place of `adopt_solution`."""

    usual = r.tuning.copy()

    def stage(*_: Any) -> bool:
        steps = planner(situation(r))
        if not isinstance(steps, Steps):
            raise TypeError(f"planner must return sbip.Steps, not {steps!r:.60}")
        footholds, acceleration, forces = (
            np.array(each, float)
            for each in (
                steps.footholds,
                steps.acceleration,
                np.zeros((4, 3)) if steps.forces is None else steps.forces,
            )
        )
        if (footholds.shape, acceleration.shape, forces.shape) != ((4, 2), (2,), (4, 3)):
            raise TypeError(
                "Steps takes four footholds and one acceleration, each as x and y, "
                "and four forces as x, y and z"
            )
        timing = {"stride_period": steps.period, "step_height": steps.clearance}
        numbers = footholds.sum(), acceleration.sum(), forces.sum(), *filter(None, timing.values())
        if not np.isfinite(numbers).all():
            return False
        for key, value in timing.items():
            size = r.body.mass, r.body.height
            setattr(
                r.tuning, key, usual[key] if value is None else checked_value(key, value, *size)
            )
        given, friction = None if steps.forces is None else forces, grip(r.terrain, r.relief)
        records = r.body, r.tuning, r.dynamics, r.ahead, r.planning
        return balance(footholds, acceleration, given, friction, *records)

    return stage


class TaskInputs(Dynamics):
    """The dynamics that a whole-body task is given, with the gait beside them."""

    def follow(self, r: Records) -> None:
        schedule = r.planning.schedule
        self.time = r.reading.time
        self.contacts = schedule.state < FootState.SWING
        self.phase = schedule.clock.phase * schedule.clock.stepping
