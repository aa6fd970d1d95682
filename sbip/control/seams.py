"""Where a user's own Python takes the place of a stage, or joins the whole-body controller."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbip.control.records import Records
from sbip.control.senses import odometry_state
from sbip.core.signals import Array, Ground, Measurement, State, Velocity
from sbip.planning.records import INTERVALS, FootState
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


@dataclass(frozen=True, eq=False)
class Steps:
    """What your own planner answers, horizontally and in world axes."""

    footholds: ArrayLike
    """x and y of each foot's next landing."""
    acceleration: ArrayLike
    """Of the base. Two feet can give only the part along their line."""


StateEstimator = Callable[[Measurement], State]
GroundEstimator = Callable[[Situation], Ground | Sequence[Ground]]
Planner = Callable[[Situation], Steps]


def situation(r: Records) -> Situation:
    clock, goal = r.planning.schedule.clock, r.planning.goal
    return Situation(
        state=odometry_state(r),
        feet=r.estimate.foot.copy(),
        foot_velocities=r.estimate.foot_velocity.copy(),
        contacts=r.contacts.touching != 0,
        command=Velocity(goal.limited_velocity.real, goal.limited_velocity.imag, goal.yaw_rate),
        until_landing=(clock.landing - clock.phase) % 1 * clock.period + r.drives.delay,
        stance_time=clock.period * (1 - clock.landing + clock.transfer),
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

    def stage(*_: Any) -> bool:
        steps, plan = planner(situation(r)), r.planning.plan
        if not isinstance(steps, Steps):
            raise TypeError(f"planner must return sbip.Steps, not {steps!r:.60}")
        footholds, acceleration = (
            np.array(steps.footholds, float),
            np.array(steps.acceleration, float),
        )
        if (footholds.shape, acceleration.shape) != ((4, 2), (2,)):
            raise TypeError("Steps takes four footholds and one acceleration, each as x and y")
        if not np.isfinite(footholds.sum() + acceleration.sum()):
            return False
        plan.made_at, plan.time[:] = r.ahead.time, np.linspace(0, 1, INTERVALS + 1)
        plan.base_velocity[:] = complex(*r.ahead.velocity[:2]) + plan.time * complex(*acceleration)
        plan.foothold[:], plan.load_factor[:] = footholds @ [1, 1j], 1
        return True

    return stage


class TaskInputs(Dynamics):
    """The dynamics that a whole-body task is given, with the gait beside them."""

    def follow(self, r: Records) -> None:
        schedule = r.planning.schedule
        self.time = r.reading.time
        self.contacts = schedule.state < FootState.SWING
        self.phase = schedule.clock.phase * schedule.clock.stepping
