"""Passive, righting, stand up, stand, walk, lie down; and damping, which only re-arming leaves."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from sbip.bridge.exercise import JointExercise
from sbip.control.adapter import fault_of
from sbip.control.rising import mode_of
from sbip.core.signals import JointCommand, Measurement, Velocity
from sbip.rising import modes
from sbip.rising.machine import COLLAPSED, TIPPED
from sbip.robot import Robot
from sbip.robot.posture import Postures
from sbip.runner.calls import Calls

_NO_VELOCITY = Velocity()


class Mode(IntEnum):
    PASSIVE = 0
    STAND_UP = 1
    STAND = 2
    WALK = 3
    STOP = 4
    LIE_DOWN = 5
    DAMPING = 6
    JOINT_CHECK = 7
    RIGHTING = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


RESTING = (Mode.PASSIVE, Mode.DAMPING)
GETTING_UP = (Mode.RIGHTING, Mode.STAND_UP)
CONTROLLED = (Mode.STAND, Mode.WALK, Mode.STOP)
_FOLLOWING = {
    modes.Mode.RESTING: Mode.PASSIVE,
    modes.Mode.RIGHTING: Mode.RIGHTING,
    modes.Mode.RISING: Mode.STAND_UP,
    modes.Mode.UPRIGHT: Mode.STAND,
    modes.Mode.LOWERING: Mode.LIE_DOWN,
}


def is_fall(fault: str | None) -> bool:
    return fault is not None and (fault.startswith("tilt") or fault.endswith((TIPPED, COLLAPSED)))


class Pilot:
    """Passes the operator's wishes to a controller that can rise, and follows its mode."""

    def __init__(
        self, robot: Robot, controller: Any, calls: Calls, say: Callable[[str], None]
    ) -> None:
        self._robot, self._controller, self._calls, self._say = robot, controller, calls, say
        self.damping = Postures(robot).damping
        self.mode = Mode.PASSIVE
        self.fault: str | None = None
        self.velocity: Velocity | None = None
        """What the last step asked of the controller; None unless that had the robot upright."""
        self._exercise: JointExercise | None = None

    def arm(self) -> None:
        """Stand up, or check the joints if there is no controller. It clears a fault."""
        if self.mode in RESTING:
            self.fault, self._exercise = None, None
            if self._controller is not None:
                self._calls("stand_up")
            self._enter(Mode.JOINT_CHECK if self._controller is None else Mode.STAND_UP)

    def walk(self) -> None:
        if self.mode is Mode.STAND:
            self._enter(Mode.WALK)

    def stand(self) -> None:
        if self.mode is Mode.WALK:
            self._enter(Mode.STAND)

    def lie_down(self) -> None:
        if self.mode in (Mode.STAND, Mode.WALK, *GETTING_UP):
            self._calls("lie_down")
            self._enter(Mode.STOP if self.mode in CONTROLLED else Mode.LIE_DOWN)
        elif self.mode is Mode.JOINT_CHECK:
            self.halt("the joint check was cut short")

    def halt(self, reason: str) -> None:
        """Go to damping. The first reason is kept. A passive robot has nothing to stop."""
        if self.mode not in RESTING:
            self.mode, self.fault = Mode.DAMPING, reason
            self._say(f"damping: {reason}")

    def step(self, measurement: Measurement, velocity: Velocity) -> JointCommand:
        self.velocity = None
        if self.mode in RESTING:
            return self.damping
        if self.mode is Mode.JOINT_CHECK:
            return self._check_joints(measurement)
        asked = velocity if self.mode is Mode.WALK else _NO_VELOCITY
        self._calls.steps += 1
        self.velocity = asked if self.mode in CONTROLLED else None
        command: JointCommand = self._controller.step(measurement, asked)
        if fault := fault_of(self._controller):
            self.halt(f"controller fault: {fault}")
        elif (mode := self._followed()) is not self.mode:
            self._enter(mode)
        return command

    def _followed(self) -> Mode:
        mode = _FOLLOWING[mode_of(self._controller) or modes.Mode.UPRIGHT]
        if mode is Mode.STAND and self.mode is Mode.WALK:
            return Mode.WALK
        is_stopping = getattr(getattr(self._controller, "rising", None), "walks", False)
        return Mode.STOP if mode is Mode.LIE_DOWN and is_stopping else mode

    def _enter(self, mode: Mode) -> None:
        self.mode = mode
        self._say(mode.label)

    def _check_joints(self, measurement: Measurement) -> JointCommand:
        if self._exercise is None:
            self._exercise = JointExercise(self._robot, measurement, self._say)
        command = self._exercise.step(measurement)
        if self._exercise.problems:
            self.halt(f"joint check: {self._exercise.problems[0]}")
        elif self._exercise.done:
            self._say("all 12 joints followed their commands")
            self._enter(Mode.PASSIVE)
        return command
