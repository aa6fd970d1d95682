"""A route followed on what the robot itself knows of its position, in a run or on the bridge."""

import cmath
import math
from dataclasses import replace
from typing import Any

import numpy as np

from sbip.control.adapter import state_of
from sbip.control.estimator import Estimator
from sbip.control.rising import mode_of
from sbip.core.signals import Fix, Measurement, State, Velocity
from sbip.field.route import Follower
from sbip.rising.felt import feel
from sbip.rising.limbs import Limbs
from sbip.rising.modes import Mode
from sbip.rising.reckoning import Reckoning
from sbip.robot import Robot
from sbip.runner.calls import Calls

_PERIOD = 0.02

Place = tuple[complex, float]
"""A position and a heading."""


class Navigator:
    """A controller that offers no `state` has sbip's estimators run beside it.

    `start` is where the route begins in the frame of any fixes. Without it, the first fix that has
    a heading ties their frame to the robot's own.
    """

    def __init__(
        self,
        follower: Follower,
        controller: Any,
        robot: Robot,
        rate: float,
        start: Place | None = None,
        calls: Calls | None = None,
    ) -> None:
        self._follower, self._controller, self._start = follower, controller, start
        self._estimator = None if hasattr(controller, "state") else Estimator(robot, rate)
        self._calls, self._limbs = calls or Calls(controller), Limbs(robot)
        self._reckoning: Reckoning | None = None
        self._due = self._followed = -math.inf
        self._first: Place | None = None
        self._tie: tuple[Place, Place] | None = None
        self._is_upright = False
        self.velocity = Velocity()
        self.finished_at: float | None = None

    def observe(self, seen: State | Measurement) -> None:
        """Call it after each step of the controller."""
        if self._estimator is not None and isinstance(seen, Measurement):
            self._estimator.update(seen)
        if self._reckoning is not None:
            self.reckon(seen)
            self._give(self._reckoning.fix())
            self._reckoning = None
        if seen.time < self._due:
            return
        self._due = seen.time + _PERIOD - 1e-6
        self._is_upright = mode_of(self._controller) in (None, Mode.UPRIGHT)
        state = seen if isinstance(seen, State) else state_of(self._estimator or self._controller)
        if state is None or not self._is_upright:
            self.velocity = Velocity()
            return
        self._first = self._first or _place(state)
        self.velocity = self._follower.steer(state.q)
        if self._follower.finished and self.finished_at is None:
            self.finished_at = seen.time

    def reckon(self, seen: State | Measurement) -> None:
        """Call it instead of `observe` from a fall on, if the controller is to be reset."""
        if self._reckoning is None and self._first is not None:
            believed = state_of(self._estimator or self._controller)
            self._reckoning, self._followed = Reckoning(self._limbs, believed, seen), seen.time
        if self._reckoning is not None:
            self._reckoning.follow(seen, feel(seen), min(seen.time - self._followed, _PERIOD))
            self._followed, self.velocity = seen.time, Velocity()

    def locate(self, fix: Fix) -> str | None:
        """Hand a level position on, in the frame that the route is followed in, or say why not."""
        locator = self._estimator or self._controller
        state = state_of(locator) if self._is_upright and hasattr(locator, "locate") else None
        if state is None or self._first is None or fix.position is None:
            return None
        place = complex(*fix.position[:2])
        if self._tie is None:
            here, heading = _place(state)
            if self._start is not None:
                self._tie = self._start, self._first
            elif fix.heading is not None:
                self._tie = (place, fix.heading), (here, heading)
            else:
                return "the fixes have no heading: the scenario needs [fixes], and their frame"
            # The frames are now one: the estimator must not work out another.
            self._give(Fix(state.time, state.q[:2], heading, fix.accuracy))
        (there, outside), (here, own) = self._tie
        place = here + (place - there) * cmath.rect(1, own - outside)
        turned = None if fix.heading is None else fix.heading + own - outside
        position = np.array([place.real, place.imag])
        is_taken = self._give(replace(fix, position=position, heading=turned))
        return (
            None if is_taken else "a fix is left out: it is too old, or far from what is believed"
        )

    def _give(self, fix: Fix) -> bool:
        return bool(self._estimator.locate(fix) if self._estimator else self._calls("locate", fix))


def _place(state: State) -> Place:
    return complex(*state.q[:2]), cmath.phase(complex(*feel(state).rotation[:2, 0]))
