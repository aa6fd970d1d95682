"""Mistakes in a user's driver, named while the robot still stands. It steps once none is found."""

from itertools import combinations

import numpy as np
import pinocchio as pin

from sbip.control.records import Records
from sbip.core.signals import GRAVITY, Array
from sbip.robot import Robot

_WINDOW = 0.0797  # s judged together: no multiple of a usual tick, so that rounding cannot matter
_LONGEST = 0.6  # s: nothing falls freely for this long, and no robot takes longer to settle
_ASTRAY = 0.9  # rad from the standing pose, and the share of that left once the mistake is undone:
_EXPLAINED = 0.35
_BEARING = 0.6  # of the weight
_SETTLED = 0.1  # of the pace
_TELLING_TORQUE = 0.03  # of weight × height
_OBEYING = 0.35  # of the torque asked for
_TELLING_TURN, _TIMES_TOO_FAST = 0.05, 6.0  # rad; degrees would be 57 times


def posture_mistake(robot: Robot, angles: Array) -> str | None:
    """What would explain joint positions that are far from a standing robot's."""
    standing, names = robot.standing[7:], list(robot.model.names)[2:]
    errors = np.abs(angles - standing)
    if errors.max() < _ASTRAY:
        return None
    if np.abs(np.radians(angles) - standing).max() < min(_ASTRAY, errors.max() / 10):
        return "the joint positions seem to be in degrees: give radians"
    astray = np.flatnonzero(errors >= _ASTRAY).tolist()
    for i, j in combinations(astray, 2):
        if np.abs(angles[[j, i]] - standing[[i, j]]).max() < _EXPLAINED * errors[[i, j]].min():
            return f"the joints {names[i]} and {names[j]} seem swapped: use robot.model's order"
    for i in astray:
        if abs(angles[i] + standing[i]) < _EXPLAINED * errors[i]:
            return f"the joint {names[i]} seems reversed: its position has the wrong sign"
    return None


class DriverCheck:
    """Call `watch` after each observation is sensed, until `passed`."""

    def __init__(self) -> None:
        self.passed = False
        self._elapsed, self._first_felt = 0.0, np.zeros(3)
        self._rows: list[dict[str, Array]] = []

    def watch(self, robot: Robot, r: Records) -> str | None:
        reading = r.observation
        felt = reading.rotation @ reading.accelerometer
        if reading.ticks == 1:
            self._first_felt = felt
            return posture_mistake(robot, reading.q[7:])
        position, velocity, kp, kd, torque = r.commands.now
        row = {
            "dt": reading.dt,
            "q": reading.q,
            "v": reading.v,
            "felt": felt,
            "load": r.contacts.raw_force[:, 2].sum() / r.body.weight,
            "measured": reading.torque,
            "asked": torque + kp * (position - reading.q[7:]) + kd * (velocity - reading.v[6:]),
        }
        self._rows.append({name: np.array(value) for name, value in row.items()})
        self._elapsed += reading.dt
        window = {name: np.array([each[name] for each in self._rows]) for name in row}
        if mistake := _speed_mistake(robot, window):
            return mistake
        if window["dt"].sum() < _WINDOW:
            return None
        self._rows.clear()
        bearing, overdue = window["load"].mean() > _BEARING, self._elapsed > _LONGEST
        if reading.has_torque:
            mistake = _torque_mistake(robot, window)
            if mistake is None and (bearing or overdue):
                mistake = _accelerometer_mistake(window["felt"].mean(axis=0))
                # The first reading names it best: a robot that is misled soon heaves.
                mistake = mistake and (_accelerometer_mistake(self._first_felt) or mistake)
        settled = abs(r.estimate.velocity[2]) < _SETTLED * r.body.pace
        self.passed = mistake is None and bool(overdue or (bearing and settled))
        return mistake


def _speed_mistake(robot: Robot, window: dict[str, Array]) -> str | None:
    q, travel = window["q"], window["dt"][1:] @ window["v"][1:]
    moved = pin.difference(robot.model, q[0], q[-1])
    for name, part in (("angular velocity", slice(3, 6)), ("joint velocities", slice(6, 18))):
        said, seen = np.abs(travel[part]).max(), np.abs(moved[part]).max()
        if said > max(_TELLING_TURN, _TIMES_TOO_FAST * seen):
            return f"the {name} read far more than the robot moves: give rad/s, not degrees"
    return None


def _torque_mistake(robot: Robot, window: dict[str, Array]) -> str | None:
    late = slice(len(window["dt"]) // 2, None)  # by then a delayed command has arrived
    measured, asked = window["measured"][late].mean(axis=0), window["asked"][late].mean(axis=0)
    telling = np.abs(asked) > _TELLING_TORQUE * robot.mass * GRAVITY * robot.standing_height
    shares = measured[telling] / asked[telling]
    names = np.array(list(robot.model.names)[2:])[telling]
    if telling.any() and np.abs(shares).max() < 0.2:
        return "the joint torques read zero though the drives push: give the measured torques"
    # While a robot still sinks, or its drives do not obey, the two differ in size too.
    if telling.any() and shares.min() < 0 and np.abs(np.abs(shares) - 1).max() < _OBEYING:
        return f"the torque of the joint {names[shares.argmin()]} reads with the wrong sign"
    return None


def _accelerometer_mistake(felt: Array) -> str | None:
    """`felt` is in world axes."""
    size, due = np.linalg.norm(felt), f"at rest it must read {GRAVITY} m/s² upward"
    if 0.6 < size < 1.6 and felt[2] > 0.8 * size:
        return f"the accelerometer seems to read in g: {due}"
    if size < 0.3 * GRAVITY:
        return f"the accelerometer reads no gravity: {due}"
    if felt[2] < 0.7 * size:
        return f"the accelerometer disagrees with the orientation, which is xyzw: {due}"
    return None
