"""Getting up and lying down for a controller that can only walk, and asking for it after falls."""

from typing import Any

import numpy as np

from sbip.control import adapter
from sbip.control.estimator import Estimator
from sbip.core.signals import Fix, JointCommand, Measurement, State, Velocity
from sbip.rising.machine import Rising
from sbip.rising.modes import Mode
from sbip.robot import Robot
from sbip.robot.envelope import TIPPED_DEG
from sbip.robot.posture import Postures


def mode_of(controller: object) -> Mode | None:
    """As with `adapter.fault_of`, its own `mode` is read if it has one."""
    holder = controller if hasattr(controller, "mode") else getattr(controller, "status", None)
    mode = getattr(holder, "mode", None)
    return mode if isinstance(mode, Mode) else None


def able_to_rise(
    controller: Any,
    robot: Robot,
    rate: float,
    navigates: bool = False,
    tilt_deg: float = TIPPED_DEG,
) -> Any:
    """The controller itself if it has our modes, or else the same with them added."""
    if mode_of(controller) is not None and hasattr(controller, "stand_up"):
        return controller
    return WithRising(controller, robot, rate, navigates, tilt_deg)


class WithRising:
    """The walker is reset, and then stepped, only while the robot stands.

    If it `navigates` and the walker offers no `state`, sbip's estimators run beside it.
    """

    def __init__(
        self,
        walker: Any,
        robot: Robot,
        rate: float,
        navigates: bool = False,
        tilt_deg: float = TIPPED_DEG,
    ) -> None:
        self._walker, self.rising = walker, Rising(robot, rate, Postures(robot).kd, tilt_deg)
        needs_state = navigates and not hasattr(walker, "state")
        self._estimator = Estimator(robot, rate) if needs_state else None
        self._last = np.zeros((5, 12))
        self.telemetry = getattr(walker, "telemetry", None)
        self.stand_up, self.lie_down = self.rising.stand_up, self.rising.lie_down
        if hasattr(walker, "see"):
            self.see = walker.see

    def reset(self) -> None:
        self.rising.reset()
        self.restart()

    def restart(self) -> None:
        adapter.reset(self._walker)
        adapter.reset(self._estimator)

    @property
    def fault(self) -> str | None:
        return self.rising.fault or adapter.fault_of(self._walker)

    @property
    def mode(self) -> Mode:
        return Mode.FAULT if self.fault else self.rising.mode

    @property
    def state(self) -> State | None:
        believed, reckoning = (
            adapter.state_of(self._estimator or self._walker),
            self.rising.reckoning,
        )
        return reckoning.state if reckoning and believed else believed

    def locate(self, fix: Fix) -> bool:
        locator = self._estimator or self._walker
        return hasattr(locator, "locate") and locator.locate(fix)

    def step(self, seen: State | Measurement, velocity: Velocity) -> JointCommand:
        if (rows := self.rising.step(seen, self._last, self)) is not None:
            self._last = rows
            return JointCommand(*rows.copy())
        if self._estimator is not None and isinstance(seen, Measurement):
            self._estimator.update(seen)
        is_stopping = self.rising.mode is Mode.LOWERING
        command = self._walker.step(seen, Velocity() if is_stopping else velocity)
        if is_stopping and (rows := adapter.as_rows(command)) is not None:
            self._last = rows
        return command
