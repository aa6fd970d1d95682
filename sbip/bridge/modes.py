"""Passive, stand up, stand, walk, lie down; and damping, which only re-arming leaves."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from sbip.bridge.exercise import JointExercise
from sbip.control.adapter import fault_of
from sbip.core.signals import Controller, JointCommand, Measurement, Velocity
from sbip.robot import Robot
from sbip.robot.posture import Postures

_FOLD, _RISE, _SETTLE, _LOWER, _REST = 0.7, 1.3, 0.3, 1.5, 0.3  # s
_SHORTEST_STOP, _LONGEST_STOP = 0.3, 4.0
_STILL = 1.0  # rad/s
_STOOD = 0.4  # rad from the standing pose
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

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


RESTING = (Mode.PASSIVE, Mode.DAMPING)
CONTROLLED = (Mode.STAND, Mode.WALK, Mode.STOP)


class Pilot:
    """Chooses who commands the joints. Its time is the robot's."""

    def __init__(
        self, robot: Robot, controller: Controller | None, say: Callable[[str], None]
    ) -> None:
        self._robot, self._controller, self._say = robot, controller, say
        self._postures = Postures(robot)
        self.damping = self._postures.damping
        self.mode = Mode.PASSIVE
        self.fault: str | None = None
        self.velocity: Velocity | None = None
        """What the last step asked of the controller; None if it did not call it."""
        self._command = self.damping
        self._entered: Measurement | None = None
        self._exercise: JointExercise | None = None
        self._last_motion = 0.0

    def arm(self) -> None:
        """Stand up, or check the joints if there is no controller. It clears a fault."""
        if self.mode in RESTING:
            self.fault, self._exercise, self._command = None, None, self.damping
            self._enter(Mode.JOINT_CHECK if self._controller is None else Mode.STAND_UP)

    def walk(self) -> None:
        if self.mode is Mode.STAND:
            self._enter(Mode.WALK)

    def stand(self) -> None:
        if self.mode is Mode.WALK:
            self._enter(Mode.STAND)

    def lie_down(self) -> None:
        if self.mode in (Mode.STAND, Mode.WALK):
            self._enter(Mode.STOP)
        elif self.mode is Mode.STAND_UP:
            self._enter(Mode.LIE_DOWN)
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
        if self._entered is None:
            self._entered, self._last_motion = measurement, measurement.time
        elapsed = measurement.time - self._entered.time
        if self.mode is Mode.STAND_UP:
            self._command = self._stand_up(self._entered, measurement, elapsed)
        elif self.mode is Mode.LIE_DOWN:
            return self._lie_down(self._entered, elapsed)
        elif self.mode is Mode.JOINT_CHECK:
            return self._check_joints(measurement)
        else:
            self._command = self._control(measurement, velocity, elapsed)
        return self._command

    def _enter(self, mode: Mode) -> None:
        self.mode, self._entered = mode, None
        self._say(mode.label)

    def _stand_up(self, first: Measurement, latest: Measurement, elapsed: float) -> JointCommand:
        postures, start = self._postures, first.joint_positions
        if not elapsed:
            self._folds = postures.is_lying(start)
        if self._folds:
            if elapsed < _FOLD:
                return postures.glide(start, postures.folded, elapsed, _FOLD)
            start, elapsed = postures.folded, elapsed - _FOLD
        if elapsed >= _RISE + _SETTLE:
            error = np.abs(latest.joint_positions - postures.standing)
            if error.max() > _STOOD:
                name = self._robot.model.names[int(error.argmax()) + 2]
                self.halt(f"the robot did not stand up: {name} is {error.max():.2f} rad short")
            else:
                self._enter(Mode.STAND)
        return postures.glide(start, postures.standing, elapsed, _RISE)

    def _control(self, latest: Measurement, velocity: Velocity, elapsed: float) -> JointCommand:
        assert self._controller is not None
        self.velocity = velocity if self.mode is Mode.WALK else _NO_VELOCITY
        command = self._controller.step(latest, self.velocity)
        if fault := fault_of(self._controller):
            self.halt(f"controller fault: {fault}")
        elif self.mode is Mode.STOP:
            if np.abs(latest.joint_velocities).max() > _STILL:
                self._last_motion = latest.time
            if latest.time - self._last_motion > _SHORTEST_STOP or elapsed > _LONGEST_STOP:
                self._enter(Mode.LIE_DOWN)
        return command

    def _lie_down(self, first: Measurement, elapsed: float) -> JointCommand:
        if elapsed >= _LOWER + _REST:
            self._enter(Mode.PASSIVE)
            return self.damping
        last, start = self._command, first.joint_positions
        command = self._postures.glide(start, self._postures.folded, elapsed, _LOWER)
        # The torque that held the robot up fades out, so that the change of mode is no jolt.
        carried = last.torque + last.kp * (last.position - start)
        command.torque = max(0.0, 1 - elapsed / _LOWER) * np.nan_to_num(carried)
        return command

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
