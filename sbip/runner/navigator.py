"""A route followed on what the robot itself knows of its position, in a run or on the bridge."""

import math
from typing import Any

from sbip.control.adapter import state_of
from sbip.control.estimator import Estimator
from sbip.core.signals import Measurement, State, Velocity
from sbip.field.route import Follower
from sbip.robot import Robot

_PERIOD = 0.02


class Navigator:
    """A controller that offers no `state` has sbip's estimators run beside it."""

    def __init__(self, follower: Follower, controller: Any, robot: Robot, rate: float) -> None:
        self._follower, self._controller = follower, controller
        self._estimator = None if hasattr(controller, "state") else Estimator(robot, rate)
        self._due = -math.inf
        self.velocity = Velocity()
        self.finished_at: float | None = None

    def observe(self, seen: State | Measurement) -> None:
        """Call it after the controller's step, at every tick in which the robot is on its feet."""
        if self._estimator is not None and isinstance(seen, Measurement):
            self._estimator.update(seen)
        if seen.time < self._due:
            return
        self._due = seen.time + _PERIOD - 1e-6
        state = seen if isinstance(seen, State) else state_of(self._estimator or self._controller)
        self.velocity = Velocity() if state is None else self._follower.steer(state.q)
        if self._follower.finished and self.finished_at is None:
            self.finished_at = seen.time
