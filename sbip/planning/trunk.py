"""The trunk's height and attitude, which follow the feet's plane and the asked pose."""

import cmath
import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.estimation.terrain import plane_height
from sbip.planning.gait import is_airborne
from sbip.planning.records import Caution, Goal, Orders, Schedule, Stride, Swing, Trunk
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, direction, flat, inner, norm, place_of_largest, row, triple
from wbc.records import Dynamics

_MOST_TILT = 0.35  # rad, of an asked pose's three angles together
_LOWEST_POSE, _HIGHEST_POSE = -0.4, 0.2  # of the height
_SLANT = 0.1  # of a leg's reach, lost to each radian of asked pose
_HEADING_LEASH = 0.2  # rad
_EASING, _ALERT_EASING = 1.5, 4.0  # per time scale
_LOW_RISER, _TALL_RISER = 0.3, 0.5  # of the height
_REARING_HEIGHT, _REARING_PITCH = 0.11, 0.16  # of the height; rad
_BANK = 0.5  # rad, against a sideways push of one pace: the legs can then reach further out
_DUNE_PITCH = 0.15  # the share more of the slope: hind feet sink deeper than they seem to
_STEEPEST_FOLLOWED = 0.58  # rad: feet two stairs apart make a steeper plane than the flight
_COUNTER_PITCH_LEAK = 2.0  # time scales


@kernel
def aim_trunk(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    trunk: Trunk,
) -> None:
    dt, pose = ahead.dt, orders.pose
    if trunk.heading == 0:  # take up the robot as it stands
        up = row(dynamics.rotation, 2)
        trunk.heading, trunk.height = ahead.heading, ahead.position[2]
        trunk.tilt[0], trunk.tilt[1] = math.atan2(up[1], up[2]), -math.asin(clip(up[0], -1.0, 1.0))
    _steer(body, ahead, goal, schedule, trunk)
    _counter_pitch(body, ahead, stride, schedule, swing, trunk)

    slope = terrain.slope * ahead.heading.conjugate()
    scale = _MOST_TILT / max(norm((pose[1], pose[2], pose[3])), _MOST_TILT)
    roll, pitch, yaw = scale * pose[1], scale * pose[2], scale * pose[3]
    rearing, nose_up = _rear(body, goal, caution)
    drift = flat(triple(ahead.velocity)) * ahead.heading.conjugate() - goal.limited_velocity
    bank = _BANK * caution.hurry * clip(drift.imag / body.pace, -1.0, 1.0)
    following = tuning.pitch_with_slope * (1 + _DUNE_PITCH * caution.dune)
    incline = clip(math.atan(slope.real), -_STEEPEST_FOLLOWED, _STEEPEST_FOLLOWED)
    wanted = (
        tuning.roll_with_slope * math.atan(slope.imag) + roll + bank,
        -following * incline + pitch - _REARING_PITCH * nose_up,
        0.0 if schedule.clock.walking else yaw,
    )
    rate = (
        _EASING + max(caution.alert, caution.hurry) * (_ALERT_EASING - _EASING)
    ) / body.time_scale
    for axis in range(3):
        pull = rate * rate * (wanted[axis] - trunk.tilt[axis])
        trunk.tilt_rate[axis] = (trunk.tilt_rate[axis] + dt * pull) / (1 + 2 * rate * dt)
        trunk.tilt[axis] += dt * trunk.tilt_rate[axis]

    height = plane_height(terrain, flat(triple(ahead.position))) + stride.height
    height += clip(pose[0], _LOWEST_POSE * stride.height, _HIGHEST_POSE * body.height)
    height += _REARING_HEIGHT * rearing * body.height
    drop = stride.longest_drop * (1 - _SLANT * (abs(yaw) + math.hypot(pitch, roll)))
    for leg in range(4):
        if not is_airborne(schedule.state[leg]):
            hip_rise = inner(complex(-wanted[1], wanted[0]), body.stance[leg])
            height = min(height, ahead.foot[leg, 2] - hip_rise + drop)
    uphill = inner(terrain.slope, flat(triple(ahead.velocity)))
    pull = rate * rate * (height - trunk.height) + 2 * rate * uphill
    trunk.climb = (trunk.climb + dt * pull) / (1 + 2 * rate * dt)
    trunk.height += dt * trunk.climb


@kernel
def _rear(body: Body, goal: Goal, caution: Caution) -> tuple[float, float]:
    """A folded leg lifts its foot no higher, so before a tall riser the hip must rise too.

    How far to stand tall, from 0 to 1; and to lift the leading end, positive for the nose.
    """
    leg = place_of_largest(caution.riser)
    tall = (caution.riser[leg] / body.height - _LOW_RISER) / (_TALL_RISER - _LOW_RISER)
    rearing, end = clip(tall, 0.0, 1.0), math.copysign(1.0, body.stance[leg].real)
    return rearing, end * rearing * (end * goal.limited_velocity.real > 0)


@kernel
def _steer(body: Body, ahead: Ahead, goal: Goal, schedule: Schedule, trunk: Trunk) -> None:
    """A standing robot faces as its feet do, whatever the IMU's heading drifts to."""
    planted, feet = not schedule.clock.walking, 0j
    for leg in range(4):
        planted &= not is_airborne(schedule.state[leg])
        feet += flat(row(ahead.foot, leg)) * body.stance[leg].conjugate()
    if planted:
        if trunk.twist == 0:
            trunk.twist = trunk.heading * direction(feet).conjugate()
        trunk.heading = trunk.twist * direction(feet)
        return
    lead = cmath.phase(trunk.heading * ahead.heading.conjugate()) + goal.yaw_rate * ahead.dt
    lead = clip(lead + trunk.tilt[2], -_HEADING_LEASH, _HEADING_LEASH) - trunk.tilt[2]
    trunk.heading, trunk.twist = ahead.heading * cmath.rect(1.0, lead), 0j


@kernel
def _counter_pitch(
    body: Body,
    ahead: Ahead,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    trunk: Trunk,
) -> None:
    speed, acceleration, pitch = (
        -4 * inner(flat(triple(ahead.velocity)), ahead.heading),
        0.0,
        trunk.counter_pitch,
    )
    for leg in range(4):
        if is_airborne(schedule.state[leg]):
            speed += inner(flat(row(swing.velocity, leg)), ahead.heading)
            acceleration += inner(flat(row(swing.acceleration, leg)), ahead.heading)
    pitch[1] = stride.counter_pitch * speed - pitch[0] / (_COUNTER_PITCH_LEAK * body.time_scale)
    pitch[2] = stride.counter_pitch * acceleration
    pitch[0] += ahead.dt * pitch[1]
