"""The trunk's height and attitude, which follow the ground and the asked pose."""

import cmath
import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.estimation.terrain import believed_slope, plane_height
from sbip.planning.gait import is_airborne
from sbip.planning.records import Floor, Goal, Orders, Schedule, Sounding, Stride, Trunk
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array
from sbip_kernels.vectors import (
    Triple,
    clip,
    cross,
    direction,
    flat,
    inner,
    moved,
    norm,
    row,
    shorten,
    triple,
)
from wbc.records import Dynamics

_MOST_TILT = 0.35  # rad, of an asked pose's three angles together
_LOWEST_POSE, _HIGHEST_POSE = -0.4, 0.2  # of the height
_SLANT = 0.1  # of a leg's reach, lost to each radian of asked pose
_LEASH = 0.2  # rad, that the aim may lead the heading by
_NOSE_DOWN = 0.8  # of a slope: all of it would take the CoM out over the front feet
_STEEPEST_FOLLOWED = 0.58  # rad: feet two stairs apart make a steeper plane than the flight


@kernel
def aim_trunk(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    sounding: Sounding,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    floor: Floor,
    trunk: Trunk,
) -> None:
    dt, pose = ahead.dt, orders.pose
    if trunk.heading == 0:  # take up the robot as it stands
        up = row(dynamics.rotation, 2)
        trunk.heading, trunk.height = ahead.heading, ahead.position[2]
        trunk.tilt[0], trunk.tilt[1] = math.atan2(up[1], up[2]), -math.asin(clip(up[0], -1.0, 1.0))
    _steer(body, ahead, goal, schedule, trunk)

    here, seen = flat(triple(ahead.position)), believed_slope(floor.slope, body, terrain)
    ground = plane_height(terrain, here)
    ground += floor.sight * (floor.level + inner(seen, here - floor.centre) - ground)
    trunk.slope = terrain.slope + floor.sight * (seen - terrain.slope)
    # On seen steps the legs need all their range, and the MPC keeps them within it.
    stepped = floor.sight * min(3 * stride.step / body.height, 1.0)
    slope = trunk.slope * ahead.heading.conjugate()
    scale = _MOST_TILT / max(norm((pose[1], pose[2], pose[3])), _MOST_TILT)
    roll, pitch, yaw = scale * pose[1], scale * pose[2], scale * pose[3]
    incline = math.atan(slope.real)
    incline += (1 - stepped) * (clip(incline, -_STEEPEST_FOLLOWED, _STEEPEST_FOLLOWED) - incline)
    incline *= tuning.pitch_with_slope * (1.0 if incline > 0 else _NOSE_DOWN)
    wanted = (
        tuning.roll_with_slope * math.atan(slope.imag) + roll,
        -incline + pitch,
        0.0 if schedule.clock.walking else yaw,
    )
    rate = tuning.attitude_bandwidth
    for axis in range(3):
        pull = rate * rate * (wanted[axis] - trunk.tilt[axis])
        trunk.tilt_rate[axis] = (trunk.tilt_rate[axis] + dt * pull) / (1 + 2 * rate * dt)
        trunk.tilt[axis] += dt * trunk.tilt_rate[axis]

    error = flat(attitude_error(dynamics.rotation, trunk)) * ahead.heading.conjugate()
    trunk.sag = shorten(trunk.sag + dt * tuning.catch_up * error, _LEASH / 2)

    height = ground + stride.height
    height += clip(pose[0], _LOWEST_POSE * stride.height, _HIGHEST_POSE * body.height)
    drop = body.longest_leg + body.foot_radius - body.hip_height
    drop *= 1 - _SLANT * (abs(yaw) + math.hypot(pitch, roll))
    for leg in range(4):
        if not is_airborne(schedule.state[leg]):
            hip_rise = inner(complex(-wanted[1], wanted[0]), body.stance[leg])
            height = min(height, ahead.foot[leg, 2] - hip_rise + drop * (1 + stepped))
    height = min(height, sounding.base_height) if sounding.under_way else height
    uphill = inner(trunk.slope, flat(triple(ahead.velocity)))
    pull = rate * rate * (height - trunk.height) + 2 * rate * uphill
    trunk.climb = (trunk.climb + dt * pull) / (1 + 2 * rate * dt)
    trunk.height += dt * trunk.climb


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
    lead = clip(lead + trunk.tilt[2], -_LEASH, _LEASH) - trunk.tilt[2]
    trunk.heading, trunk.twist = ahead.heading * cmath.rect(1.0, lead), 0j


@kernel
def attitude_error(rotation: Array, trunk: Trunk) -> Triple:
    """The rotation vector, in world axes, from the base's attitude to the wanted one."""
    tilt = trunk.tilt
    yaw = trunk.heading * cmath.rect(1.0, tilt[2])
    level = math.cos(tilt[1])
    forward = (yaw.real * level, yaw.imag * level, -math.sin(tilt[1]))
    side, up = math.cos(tilt[0]), math.sin(tilt[0])
    lean = -forward[2] * up
    left = (lean * yaw.real - side * yaw.imag, lean * yaw.imag + side * yaw.real, level * up)
    error = (0.0, 0.0, 0.0)
    for i, wanted in enumerate((forward, left, cross(forward, left))):
        error = moved(error, cross((rotation[0, i], rotation[1, i], rotation[2, i]), wanted), 0.5)
    return error
