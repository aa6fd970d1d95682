"""Move each joint of a hanging robot in turn, and see that the right one answers."""

from collections.abc import Callable

import numpy as np

from sbip.core.signals import LEGS, JointCommand, Measurement
from sbip.robot import Robot
from sbip.robot.posture import Postures

SWING = 0.2  # rad
_SETTLE = 0.5  # s
_STROKE = 0.6  # s each way
_PAUSE = 0.2
_GENTLE = 0.5  # of the stiffness for standing up
_DIRECTIONS = (("back", "forward"), ("right", "left"), ("down", "up"))


class JointExercise:
    """Call `step` until `done`, then read `problems`.

    Encoders cannot show a leg that is mislabelled or mirrored in both commands and readings, so
    `say` tells the person watching which foot should move, and which way.
    """

    def __init__(self, robot: Robot, first: Measurement, say: Callable[[str], None]) -> None:
        self.done = False
        self.problems: list[str] = []
        self._robot, self._say, self._postures = robot, say, Postures(robot)
        self._names = list(robot.model.names)[2:]
        self._order = robot.leg_joints.ravel().tolist()
        self._home = first.joint_positions.clip(robot.lower_limits, robot.upper_limits)
        middle = (robot.lower_limits + robot.upper_limits) / 2
        self._swings = np.where(self._home > middle, -SWING, SWING)
        self._start = first.time + _SETTLE
        self._turn = -1
        self._judged = True
        self._before = self._last = first
        self._travel = 0.0

    def step(self, measurement: Measurement) -> JointCommand:
        elapsed = max(0.0, measurement.time - self._start)
        turn, phase = divmod(elapsed, 2 * (_STROKE + _PAUSE))
        self.done = turn >= len(self._order)
        target = self._home.copy()
        if elapsed and not self.done:
            joint = self._order[int(turn)]
            target[joint] += self._swings[joint]
            self._watch(int(turn), joint, phase >= _STROKE + _PAUSE, measurement)
        self._last = measurement
        if phase < _STROKE + _PAUSE:
            command = self._postures.glide(self._home, target, phase, _STROKE)
        else:
            command = self._postures.glide(target, self._home, phase - _STROKE - _PAUSE, _STROKE)
        command.kp = _GENTLE * command.kp
        return command

    def _watch(self, turn: int, joint: int, returning: bool, measurement: Measurement) -> None:
        if turn != self._turn:
            self._turn, self._before, self._travel, self._judged = turn, measurement, 0.0, False
            self._say(f"{self._names[joint]}: {self._expectation(turn // 3, joint)}")
        elif not self._judged:
            interval = measurement.time - self._last.time
            self._travel += measurement.joint_velocities[joint] * interval
            if returning:
                self._judged = True
                if problem := self._judge(joint, measurement):
                    self.problems.append(f"{self._names[joint]} {problem}")
                    self._say(self.problems[-1])

    def _expectation(self, leg: int, joint: int) -> str:
        moved = self._home.copy()
        moved[joint] += self._swings[joint]
        shift = (self._postures.feet(moved) - self._postures.feet(self._home))[leg]
        plain = np.flatnonzero(np.abs(shift) > 0.5 * np.abs(shift).max())
        ways = " and ".join(_DIRECTIONS[axis][int(shift[axis] > 0)] for axis in plain)
        return f"the {LEGS[leg]} foot should move {ways}"

    def _judge(self, joint: int, measurement: Measurement) -> str | None:
        moved = measurement.joint_positions - self._before.joint_positions
        own, swing = moved[joint], self._swings[joint]
        moved[joint] = 0
        other = int(np.abs(moved).argmax())
        if abs(moved[other]) > SWING / 2:
            return f"was commanded, but {self._names[other]} moved {moved[other]:+.2f} rad"
        if not 0.5 < own / swing < 1.5:
            return f"moved {own:+.2f} rad when asked for {swing:+.2f}"
        if abs(self._travel - own) > 0.3 * abs(own):
            return f"moved {own:+.2f} rad, but its velocity adds up to {self._travel:+.2f}"
        return None
