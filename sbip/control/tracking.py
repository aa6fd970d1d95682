"""Feedback: the plan and the predicted state become the whole-body controller's request."""

import cmath
import math

from sbip.control.joint_paths import JointPaths, braking_time, speed_range
from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.prediction import LEAST_LAG
from sbip.estimation.records import Ahead, Terrain
from sbip.planning.clock import is_standing
from sbip.planning.gait import is_airborne
from sbip.planning.mpc import support_axis
from sbip.planning.records import (
    INTERVALS,
    Caution,
    FootState,
    Goal,
    Orders,
    Plan,
    Schedule,
    Trunk,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, FootPoints, Struct, Vector
from sbip_kernels.vectors import (
    Triple,
    add,
    clip,
    cross,
    dot,
    flat,
    minus,
    moved,
    norm,
    row,
    set_row,
    shorten,
    store,
    times,
    triple,
    unrotate,
)
from wbc.records import Dynamics, Limits, Request

_FIRMEST = 1e-4  # the sinkage ratio from which ground counts as rigid
_DAMPING_RATIO = 0.9
_STANDING_LEAD = 0.6  # of the usual: with no step to come, the feet must catch a drift at once
_LEAST_LIFT, _MOST_LIFT = -0.8, 1.0  # of g
_ATTITUDE_WEIGHT = 1.5  # of an angular acceleration times the height, against the vertical's
_ALONG_WEIGHT = 0.5  # of the acceleration along the support, likewise
_SWING_WEIGHT = 1.0  # any less, and the legs would be thrown about to turn the trunk
_LABOURED_SWING_WEIGHT = 0.35  # less: slow knees cannot follow, and the trunk would pay for it
_ACROSS_WEIGHT = 2.0  # of the acceleration across the support, against the forces'
_SHEAR_WEIGHT = 1.5  # of a tangential force, against a normal one's
_TORQUE_WEIGHT = 0.01
_LEAST_LOAD, _MOST_LOAD, _SPARE_LOAD = 0.05, 2.5, 0.06  # times a foot's share; of the weight
_MOST_SOFT_LOAD, _SOFT = 1.3, 0.05  # the same well beyond this sinkage ratio, where more only digs
_STRETCHED_LOAD, _STRETCHING = 0.3, 0.1  # times its share; of the height
# Where the plan is in doubt, the stance dampers pull by this share of the velocity's error.
_HURRY_PULL, _SOIL_PULL, _ALERT_PULL = 1.0, 0.6, 0.6
_MOST_PULL = 0.33  # of the pace
# Times more of a swing leg's gains: it falls behind a high step or a quick one, and lands short.
_LABOURED_SWING, _HURRIED_SWING, _DUNE_SWING = 2.1, 1.4, 0.9
_CATCHING_UP = 1.0  # per weight of extra push: a stance must also turn the trunk for the flight
# An upset robot's feet slip, dig or are not where they seem. Stiff loops then drive the forces to
# their bounds and shake those feet loose, so it lets the trunk give, and keeps the forces even.
_UPSET = 0.5  # from here on, no motion of the base is strict
_UPSET_EASING, _UPSET_GRIP = 0.36, 0.2  # the shares less: of the loops' bandwidth, of the friction
_UPSET_HEIGHT_WEIGHT, _UPSET_FORCE_WEIGHT = 0.2, 0.4  # the share less, and the share more
_UPSET_LOAD, _UPSET_EFFORT, _UPSET_TILT_ERROR = 0.45, 0.6, 1.0  # added to the usual bounds
_UPSET_PLUMB = 0.7  # of the way that a knee which gives would sweep its foot, that the hip undoes
_LARGEST_TILT_ERROR = 0.25  # rad
_USUAL_GRIP = 0.42  # up to here the pyramid's faces, not its edges, lie within the cone
_SLIPPING_GRIP, _SEARCHING_GRIP = 0.6, 0.33  # of the usual
_STANCE_EFFORT = 0.2  # of a joint's torque, for the leg's own acceleration
_UNLIMITED = 1e3  # rad and rad/s


class Demand(Struct):
    request: Request
    limits: Limits
    acceleration: Vector  # of the base, as wanted
    turning: Vector  # its angular acceleration
    spin: Vector
    climb: float
    upset: float  # as in `Caution`, as is the next
    labour: float
    swing_firmness: float  # times the swing's usual gains
    plumb: float  # how far a stance hip goes with a knee that gives, from 0 to 1
    pull: complex  # added to the velocity that the stance dampers expect of the base
    feet: FootPoints  # scratch


@kernel
def track(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    goal: Goal,
    schedule: Schedule,
    paths: JointPaths,
    trunk: Trunk,
    plan: Plan,
    caution: Caution,
    demand: Demand,
) -> None:
    request, limits, rotation = demand.request, demand.limits, dynamics.rotation
    force = unrotate(rotation, triple(ahead.outside_force))
    moment = unrotate(rotation, triple(ahead.outside_moment))
    for axis in range(3):
        request.base_wrench[axis], request.base_wrench[3 + axis] = force[axis], moment[axis]
    request.law_horizon = max(tuning.law_horizon, 2 * body.period)
    request.swing_weight = _SWING_WEIGHT - _LABOURED_SWING_WEIGHT * caution.labour
    request.torque_weight = _TORQUE_WEIGHT / (body.mass * body.height)
    limits.horizon = braking_time(body)

    demand.upset, demand.labour = caution.upset, caution.labour
    # A slow knee that merely wades does better with the hip's damping left to it.
    unsure = max(caution.upset * (1 - caution.slow * caution.soil), caution.alert, caution.hurry)
    demand.plumb = max(_UPSET_PLUMB * unsure, caution.dune)
    firmer = max(_LABOURED_SWING * caution.labour, _HURRIED_SWING * caution.hurry)
    demand.swing_firmness = 1 + max(firmer, _DUNE_SWING * caution.dune)
    _want_motion(body, tuning, dynamics, ahead, goal, schedule, trunk, plan, caution, demand)
    _ask_of_base(body, dynamics, schedule, demand)
    for leg in range(4):
        request.stance[leg] = stance = not is_airborne(schedule.state[leg])
        for n in range(3):
            joint = limits.leg_joints[leg, n] = body.leg_joints[leg, n]
            limits.torque[joint] = tuning.torque_share * body.torque_limit[joint]
            # A stance leg's joints go where the trunk takes them, and its foot gives way first.
            limits.speed[joint] = _UNLIMITED
            limits.lower[joint] = -_UNLIMITED
            limits.upper[joint] = _UNLIMITED
        if stance:
            _ask_of_stance_foot(leg, body, ahead, terrain, schedule, plan, demand)
        still = _ask_of_foot(leg, _is_planted(schedule.state[leg]), body, dynamics, paths, demand)
        request.soft[leg] = orders.soft_contact and still


@kernel
def _is_planted(state: int) -> bool:
    return state == FootState.STANCE.value or state == FootState.UNLOADING.value


@kernel
def _planned_velocity(plan: Plan, time: float) -> complex:
    node = 0
    while node < INTERVALS - 1 and plan.time[node + 1] < time:
        node += 1
    fraction = clip((time - plan.time[node]) / (plan.time[node + 1] - plan.time[node]), 0.0, 1.0)
    return plan.base_velocity[node] * (1 - fraction) + plan.base_velocity[node + 1] * fraction


@kernel
def _want_motion(
    body: Body,
    tuning: Tuning,
    dynamics: Dynamics,
    ahead: Ahead,
    goal: Goal,
    schedule: Schedule,
    trunk: Trunk,
    plan: Plan,
    caution: Caution,
    demand: Demand,
) -> None:
    lead = tuning.velocity_lead * (1.0 if schedule.clock.walking else _STANDING_LEAD)
    level = _planned_velocity(plan, ahead.time - plan.made_at + lead) - flat(triple(ahead.velocity))
    level *= 1 / lead
    pull = max(_HURRY_PULL * caution.hurry, _SOIL_PULL * caution.soil, _ALERT_PULL * caution.alert)
    miss = goal.velocity * ahead.heading - flat(triple(ahead.velocity))
    demand.pull = pull * shorten(miss, _MOST_PULL * body.pace)
    level = shorten(level, GRAVITY)
    gentle = 1 - _UPSET_EASING * caution.upset
    rate, demand.climb = gentle * tuning.height_bandwidth, trunk.climb + schedule.bounce[1]
    up = rate * rate * (trunk.height + schedule.bounce[0] - ahead.position[2])
    up += 2 * _DAMPING_RATIO * rate * (demand.climb - ahead.velocity[2])
    up = schedule.push * (GRAVITY + clip(up, _LEAST_LIFT * GRAVITY, _MOST_LIFT * GRAVITY)) - GRAVITY
    store(demand.acceleration, (level.real, level.imag, plan.lift if plan.sets_lift else up))

    pitch, rate = trunk.counter_pitch, gentle * tuning.attitude_bandwidth
    tilt = trunk.tilt[0], trunk.tilt[1] + pitch[0], trunk.tilt[2]
    error = _attitude_error(dynamics.rotation, trunk.heading, tilt)
    largest = _LARGEST_TILT_ERROR + _UPSET_TILT_ERROR * caution.upset
    error = times(min(largest / (norm(error) + 1e-9), 1.0), error)
    tipping = (flat(triple(trunk.tilt_rate)) + 1j * pitch[1]) * trunk.heading
    pitching = 1j * pitch[2] * trunk.heading
    store(demand.spin, (tipping.real, tipping.imag, goal.yaw_rate + trunk.tilt_rate[2]))
    turning = moved((pitching.real, pitching.imag, goal.yaw_acceleration), error, rate * rate)
    lagging = minus(triple(demand.spin), triple(ahead.spin))
    brief = 1 + _CATCHING_UP * max(schedule.push - 1, 0.0)
    store(demand.turning, times(brief, moved(turning, lagging, 2 * _DAMPING_RATIO * rate)))


@kernel
def _attitude_error(rotation: Array, heading: complex, tilt: Triple) -> Triple:
    """The rotation vector, in world axes, from the base's attitude to the wanted one."""
    yaw = heading * cmath.rect(1.0, tilt[2])
    level = math.cos(tilt[1])
    forward = (yaw.real * level, yaw.imag * level, -math.sin(tilt[1]))
    side, up = math.cos(tilt[0]), math.sin(tilt[0])
    lean = -forward[2] * up
    left = (lean * yaw.real - side * yaw.imag, lean * yaw.imag + side * yaw.real, level * up)
    error = (0.0, 0.0, 0.0)
    for i, wanted in enumerate((forward, left, cross(forward, left))):
        error = moved(error, cross((rotation[0, i], rotation[1, i], rotation[2, i]), wanted), 0.5)
    return error


@kernel
def _ask_of_base(body: Body, dynamics: Dynamics, schedule: Schedule, demand: Demand) -> None:
    """Two feet cannot govern the motion across their line, so that row is strict only at rest."""
    request, rotation, feet = demand.request, dynamics.rotation, 0
    rows, target = request.base_rows, request.base_target
    for leg in range(4):
        demand.feet[leg] = flat(row(dynamics.foot_position, leg))
        feet += not is_airborne(schedule.state[leg])
    _, line = support_axis(schedule.share, demand.feet)
    sure = feet >= 2 and schedule.push > 0.5 and demand.upset <= _UPSET
    request.strict_rows = sure * (6 if feet == 4 and is_standing(schedule.clock) else 5)
    held = min(schedule.push, 1.0)
    weight = held * _ATTITUDE_WEIGHT * body.height
    along, across = _ALONG_WEIGHT * held * line, _ACROSS_WEIGHT * held * 1j * line
    up = held * (1 - _UPSET_HEIGHT_WEIGHT * demand.upset)
    directions = (0.0, 0.0, up), (along.real, along.imag, 0.0), (across.real, across.imag, 0.0)
    for axis in range(3):
        target[axis] = weight * demand.turning[axis]
        target[3 + axis] = dot(directions[axis], triple(demand.acceleration))
        set_row(rows, 3 + axis, unrotate(rotation, directions[axis]))
        for i in range(3):
            rows[axis, 3 + i] = weight * rotation[axis, i]


@kernel
def spring_and_damper(body: Body, compliance: float, lag: float) -> tuple[float, float]:
    """The believed ground under a foot, kept finite and positive however rigid it is."""
    stiffness = 1 / max(compliance, _FIRMEST * body.height / (body.weight / 2))
    return stiffness, stiffness * max(lag, 1e-3)


@kernel
def _ask_of_stance_foot(
    leg: int,
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    schedule: Schedule,
    plan: Plan,
    demand: Demand,
) -> None:
    """The pyramid stands upright, as on a stair's tread: it then holds the weight on any slope."""
    request, heading, frame = demand.request, ahead.heading, demand.request.contact_frame
    frame[leg, 0, 0] = frame[leg, 1, 1] = heading.real
    frame[leg, 0, 1], frame[leg, 1, 0], frame[leg, 2, 2] = heading.imag, -heading.imag, 1.0

    total = 0.0
    for other in range(4):
        total += schedule.share[other] * plan.load_factor[other]
    share, weight = schedule.share[leg], ahead.mass * GRAVITY
    mass = ahead.mass * share * plan.load_factor[leg] / max(total, 1e-9)
    sideways = flat(triple(demand.acceleration)) * min(schedule.push, 1.0)
    sideways -= flat(triple(ahead.outside_force)) * (1 / ahead.mass)
    set_row(
        request.force_target,
        leg,
        times(mass, (sideways.real, sideways.imag, demand.acceleration[2] + GRAVITY)),
    )
    firmness = (1 + _UPSET_FORCE_WEIGHT * demand.upset) / (ahead.mass * math.sqrt(max(share, 0.01)))
    set_row(request.force_weight, leg, times(firmness, (_SHEAR_WEIGHT, _SHEAR_WEIGHT, 1.0)))
    within_cone = terrain.friction / math.sqrt(2) * (1 - _UPSET_GRIP * demand.upset)
    grip = max(within_cone, min(terrain.friction, _USUAL_GRIP))
    state = schedule.state[leg]
    request.friction[leg] = grip if _is_planted(state) else _SLIPPING_GRIP * grip
    request.min_force[leg] = _LEAST_LOAD * share * schedule.push * weight
    ratio = terrain.elastic[leg] * body.weight / (2 * body.height)
    most = _MOST_SOFT_LOAD + (_MOST_LOAD - _MOST_SOFT_LOAD) / (1 + ratio / _SOFT)
    spare_load = _SPARE_LOAD + _UPSET_LOAD * demand.upset
    request.max_force[leg] = (most * share * schedule.push + spare_load) * weight
    if state == FootState.SEARCHING:  # less, as the leg nears its full length
        request.friction[leg] = _SEARCHING_GRIP * grip
        centre = add(row(ahead.foot, leg), (0.0, 0.0, body.foot_radius))
        spare = (body.longest_leg - norm(minus(centre, row(ahead.hip, leg)))) / body.height
        most = clip(_STRETCHED_LOAD + spare / _STRETCHING, _STRETCHED_LOAD, 1.0)
        request.max_force[leg] = most * (share * schedule.push + spare_load) * weight
    request.force_rate[leg] = schedule.share_rate[leg] * weight

    stiffness, damping = spring_and_damper(body, terrain.elastic[leg], terrain.lag[leg])
    request.stiffness[leg] = stiffness
    request.damping[leg] = max(damping, stiffness * LEAST_LAG * body.time_scale)
    request.sinkage[leg], request.sinkage_rate[leg] = ahead.sinkage[leg], ahead.sinkage_rate[leg]


@kernel
def _ask_of_foot(
    leg: int, planted: bool, body: Body, dynamics: Dynamics, paths: JointPaths, demand: Demand
) -> bool:
    """Ask for no more than the joints can give. False if they cannot keep a planted foot still.

    Asked for more, level 4 would press the stance feet against each other to gain a little.
    """
    inverse, jacobian, horizon = dynamics.leg_inverse, dynamics.foot_jacobian, demand.limits.horizon
    carried = add(
        triple(demand.acceleration), cross(triple(demand.turning), row(dynamics.foot_position, leg))
    )
    acceleration = carried = add(carried, row(dynamics.foot_drift, leg))
    still = planted
    for n in range(3):
        joint = body.leg_joints[leg, n]
        needed = 0.0 if demand.request.stance[leg] else paths.accelerations[leg, n]
        if planted:
            needed = -dot((inverse[leg, n, 0], inverse[leg, n, 1], inverse[leg, n, 2]), carried)
        slowest, fastest = speed_range(joint, dynamics.q[7 + joint], body, paths)
        speed = dynamics.v[6 + joint]
        given = clip(needed, (slowest - speed) / horizon, (fastest - speed) / horizon)
        if demand.request.stance[leg]:
            effort = (_STANCE_EFFORT + _UPSET_EFFORT * demand.upset) * body.torque_limit[joint]
            most = effort / dynamics.mass_matrix[6 + joint, 6 + joint]
            given = clip(given, -most, most)
        lever = (
            jacobian[leg, 0, 6 + joint],
            jacobian[leg, 1, 6 + joint],
            jacobian[leg, 2, 6 + joint],
        )
        acceleration, still = moved(acceleration, lever, given), still and given == needed
    set_row(demand.request.foot_acceleration, leg, acceleration)
    return still
