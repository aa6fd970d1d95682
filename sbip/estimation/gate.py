"""The gate for observations: nothing that fails here reaches an estimator."""

import math
from enum import IntEnum

from sbip.core.signals import GRAVITY
from sbip.estimation.records import Observation
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.quaternions import quaternion, set_rotation
from sbip_kernels.structs import Array
from sbip_kernels.vectors import add, copy, minus, rotate, store, times, triple, unrotate


class Verdict(IntEnum):
    ACCEPTED = 0
    NOT_FINITE = 1
    IMPOSSIBLE = 2
    OUT_OF_RANGE = 3
    TIME_STOPPED = 4
    TIME_JUMPED = 5
    FROZEN = 6
    MISSHAPEN = 7


COMPLAINTS: dict[int, str] = {
    Verdict.NOT_FINITE: "the observation holds a NaN or an infinity",
    Verdict.IMPOSSIBLE: "the observation holds a value, or a jump, that no robot could make",
    Verdict.OUT_OF_RANGE: "the joint positions are far outside their limits: are they in radians?",
    Verdict.TIME_STOPPED: "the observation is stale: its time does not advance",
    Verdict.TIME_JUMPED: "the observation's time jumps about",
    Verdict.FROZEN: "the sensors are stale: the joints are said to move, but their readings do not",
    Verdict.MISSHAPEN: "the observation is not a State or a Measurement of this robot's size",
}

LONGEST_GAP = 0.25  # s between observations; a longer one is taken for a jump of the clock
_SHORTEST_GAP = 1e-6
_LONGEST_TICK = 0.03  # s: the most that one observation moves the controller on
_LONGEST_FREEZE = 0.05  # s
_MOVING = 0.02  # rad/s
# No quadruped goes past these, by a wide margin.
_MOST_SPEED = 30.0  # m/s and rad/s, of the base
_MOST_JOINT_SPEED = 60.0
_MOST_KICK = 3.0  # m/s, from one observation to the next
_MOST_JUMP = 0.2  # rad, or standing heights, likewise
_MOST_OVERRUN = 1.0  # rad past a joint's stop
_MOST_OVERLOAD = 5.0  # times a limit
_MOST_ACCELERATION = 2000.0


@kernel
def _largest(values: Array) -> float:
    """The largest magnitude, or infinity if any is not finite."""
    largest = 0.0
    for i in range(len(values)):
        largest = max(largest, abs(values[i])) if math.isfinite(values[i]) else math.inf
    return largest


@kernel
def _check_time(time: float, body: Body, seen: Observation) -> tuple[int, float]:
    """A clock may jump once, and is believed when the next observation follows on from it."""
    refused, seen.refused_time = seen.refused_time, time
    if not math.isfinite(time):
        return Verdict.NOT_FINITE.value, 0.0
    if seen.ticks == 0:
        return Verdict.ACCEPTED.value, body.period
    if _SHORTEST_GAP < time - seen.time <= LONGEST_GAP:
        return Verdict.ACCEPTED.value, time - seen.time
    if abs(time - seen.time) <= _SHORTEST_GAP:
        return Verdict.TIME_STOPPED.value, 0.0
    if _SHORTEST_GAP < time - refused <= LONGEST_GAP:
        return Verdict.ACCEPTED.value, 2 * (time - refused)
    return Verdict.TIME_JUMPED.value, 0.0


@kernel
def _admit(
    time: float,
    dt: float,
    attitude: Array,
    spin: Array,
    angles: Array,
    speeds: Array,
    body: Body,
    seen: Observation,
) -> int:
    """Check and take what both kinds of observation hold."""
    size = alike = 0.0
    for i in range(4):
        size += attitude[i] ** 2
        alike += attitude[i] * seen.q[3 + i]
    first = seen.ticks == 0
    turn = min(_MOST_JUMP + _MOST_SPEED * dt / 2, 3.0)
    possible = 0.25 < size < 4 and _largest(spin) <= _MOST_SPEED
    possible &= first or alike * alike >= size * math.cos(turn / 2) ** 2
    # Joints that are said to move, yet read the same to the last bit, are not being read.
    frozen = _largest(speeds) > _MOVING
    for joint in range(12):
        angle, speed = angles[joint], speeds[joint]
        if max(body.lower_stop[joint] - angle, angle - body.upper_stop[joint]) > _MOST_OVERRUN:
            return Verdict.OUT_OF_RANGE.value
        fastest = max(_MOST_OVERLOAD * body.speed_limit[joint], _MOST_JOINT_SPEED)
        jump = 0.0 if first else abs(angle - seen.q[7 + joint])
        possible &= abs(speed) <= fastest and jump <= _MOST_JUMP + fastest * dt
        frozen &= angle == seen.q[7 + joint] and speed == seen.v[6 + joint]
    if not possible:
        return Verdict.IMPOSSIBLE.value
    # If the gyro does too, the whole sample is the last one again.
    repeated = frozen and triple(spin) == (seen.v[3], seen.v[4], seen.v[5])
    if repeated or (frozen and seen.frozen_for + dt > _LONGEST_FREEZE):
        return Verdict.FROZEN.value
    seen.frozen_for = seen.frozen_for + dt if frozen else 0.0

    seen.time, seen.dt, seen.refused_time = time, min(dt, _LONGEST_TICK), math.nan
    seen.ticks += 1
    for i in range(4):
        seen.q[3 + i] = attitude[i] / math.sqrt(size)
    for i in range(3):
        seen.v[3 + i] = spin[i]
    for joint in range(12):
        seen.q[7 + joint], seen.v[6 + joint] = angles[joint], speeds[joint]
    set_rotation(seen.rotation, quaternion(seen.q, 3))
    return Verdict.ACCEPTED.value


@kernel
def take_state(
    time: float, q: Array, v: Array, foot_forces: Array, body: Body, seen: Observation
) -> int:
    verdict, dt = _check_time(time, body, seen)
    if not math.isfinite(_largest(q) + _largest(v)):
        return Verdict.NOT_FINITE.value
    if verdict != Verdict.ACCEPTED:
        return verdict
    follows_on = seen.ticks > 0 and seen.has_base
    possible = _largest(v[:3]) <= _MOST_SPEED
    for axis in range(3 if follows_on else 0):
        possible &= abs(q[axis] - seen.q[axis]) <= _MOST_JUMP * body.height + _MOST_SPEED * dt / 4
        possible &= abs(v[axis] - seen.v[axis]) <= _MOST_KICK + 10 * GRAVITY * dt
    if not possible:
        return Verdict.IMPOSSIBLE.value
    before = rotate(seen.rotation, triple(seen.v))
    verdict = _admit(time, dt, q[3:7], v[3:6], q[7:], v[6:], body, seen)
    if verdict == Verdict.ACCEPTED:
        change = times(follows_on / dt, minus(rotate(seen.rotation, triple(v)), before))
        store(seen.accelerometer, unrotate(seen.rotation, add(change, (0.0, 0.0, GRAVITY))))
        store(seen.q, triple(q))
        store(seen.v, triple(v))
        copy(seen.foot_forces, foot_forces)
        seen.has_base, seen.has_torque = True, False
    return verdict


@kernel
def take_measurement(
    time: float,
    angles: Array,
    speeds: Array,
    torques: Array,
    attitude: Array,
    spin: Array,
    acceleration: Array,
    foot_forces: Array,
    body: Body,
    seen: Observation,
) -> int:
    verdict, dt = _check_time(time, body, seen)
    torque, felt = _largest(torques), _largest(acceleration)
    rest = _largest(angles) + _largest(speeds) + _largest(attitude) + _largest(spin)
    if not math.isfinite(torque + felt + rest):
        return Verdict.NOT_FINITE.value
    if verdict != Verdict.ACCEPTED:
        return verdict
    if felt > _MOST_ACCELERATION or torque > _MOST_OVERLOAD * _largest(body.torque_limit):
        return Verdict.IMPOSSIBLE.value
    verdict = _admit(time, dt, attitude, spin, angles, speeds, body, seen)
    if verdict == Verdict.ACCEPTED:
        store(seen.accelerometer, triple(acceleration))
        copy(seen.torque, torques)
        copy(seen.foot_forces, foot_forces)
        seen.has_base, seen.has_torque = False, True
    return verdict
