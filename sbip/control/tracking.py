"""The plan at this tick, as the whole-body controller's request."""

import math

from sbip.control.joint_paths import JointPaths, braking_time, speed_range
from sbip.core.tuning import Tuning
from sbip.estimation.prediction import LEAST_LAG
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.planning.clock import is_standing
from sbip.planning.economy import STRONGEST
from sbip.planning.gait import is_airborne
from sbip.planning.records import FootState, Orders, Schedule, Setpoint
from sbip.planning.terms import SLIDING_GRIP, cone_axes, grip
from sbip.robot.body import Body
from sbip.robot.envelope import EMERGENCY_SPEED, available_torque
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, Struct
from sbip_kernels.vectors import add, clip, cross, dot, moved, row, set_row, triple, unrotate
from wbc.records import Dynamics, Limits, Request

_FIRMEST = 1e-4  # the sinkage ratio from which ground counts as rigid
_TORQUE_WEIGHT = 0.01
_BASE_WEIGHT = 0.2  # of its acceleration against the plan's forces, which already give it
_WEAKEST = 0.3  # of a motor's torque: the bound is the same both ways, and it must be able to brake


class Demand(Struct):
    request: Request
    limits: Limits


@kernel
def track(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    schedule: Schedule,
    paths: JointPaths,
    setpoint: Setpoint,
    last_torque: Array,
    demand: Demand,
) -> None:
    request, limits, rotation = demand.request, demand.limits, dynamics.rotation
    force = unrotate(rotation, triple(ahead.outside_force))
    moment = unrotate(rotation, triple(ahead.outside_moment))
    for axis in range(3):
        request.base_wrench[axis], request.base_wrench[3 + axis] = force[axis], moment[axis]
    request.law_horizon = max(tuning.law_horizon, 2 * body.period)
    request.swing_weight = 1.0
    request.torque_weight = _TORQUE_WEIGHT / (body.mass * body.height)
    limits.horizon = braking_time(body)

    _ask_of_base(body, tuning, dynamics, ahead, schedule, setpoint, request)
    for leg in range(4):
        request.stance[leg] = stance = not is_airborne(schedule.state[leg])
        for n in range(3):
            joint = limits.leg_joints[leg, n] = body.leg_joints[leg, n]
            onward = dynamics.v[6 + joint] * math.copysign(1.0, last_torque[joint])
            left = max(available_torque(onward / body.speed_limit[joint]), _WEAKEST)
            limits.torque[joint] = left * tuning.torque_share * body.torque_limit[joint]
            limits.speed[joint] = EMERGENCY_SPEED * body.speed_limit[joint]
            limits.lower[joint], limits.upper[joint] = (
                body.lower_stop[joint],
                body.upper_stop[joint],
            )
        if stance:
            _ask_of_stance_foot(
                leg, body, ahead, terrain, relief, schedule, setpoint, tuning.touch_force, request
            )
        planted = _is_planted(schedule.state[leg])
        still = _ask_of_foot(leg, planted, body, dynamics, paths, setpoint, demand)
        request.soft[leg] = orders.soft_contact and still


@kernel
def _is_planted(state: int) -> bool:
    return state == FootState.STANCE.value or state == FootState.UNLOADING.value


@kernel
def _ask_of_base(
    body: Body,
    tuning: Tuning,
    dynamics: Dynamics,
    ahead: Ahead,
    schedule: Schedule,
    setpoint: Setpoint,
    request: Request,
) -> None:
    """Two feet cannot govern all of the base's motion, so its rows are strict only on four."""
    rotation, rows, target, feet = dynamics.rotation, request.base_rows, request.base_target, 0
    for leg in range(4):
        feet += not is_airborne(schedule.state[leg])
    request.strict_rows = 6 * (feet == 4 and is_standing(schedule.clock))
    rate = 1 / tuning.velocity_lead
    turning, moving = _BASE_WEIGHT * body.height, _BASE_WEIGHT
    for axis in range(3):
        target[axis] = turning * (
            setpoint.turning[axis] + rate * (setpoint.spin[axis] - ahead.spin[axis])
        )
        target[3 + axis] = moving * setpoint.acceleration[axis]
        for i in range(3):
            rows[axis, 3 + i] = turning * rotation[axis, i]
            rows[3 + axis, i] = moving * rotation[axis, i]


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
    relief: Relief,
    schedule: Schedule,
    setpoint: Setpoint,
    touch_force: float,
    request: Request,
) -> None:
    for i, axis in enumerate(cone_axes(triple(relief.normal), ahead.heading)):
        for j in range(3):
            request.contact_frame[leg, i, j] = axis[j]
        request.force_weight[leg, i] = 1 / ahead.mass
    force = row(setpoint.force, leg)
    set_row(request.force_target, leg, force)
    request.friction[leg] = grip(terrain, relief)
    if not _is_planted(schedule.state[leg]):
        request.friction[leg] *= SLIDING_GRIP
    request.min_force[leg], request.max_force[leg] = 0.0, 2 * max(force[2], 0.0) + touch_force
    request.force_rate[leg] = setpoint.force_rate[leg] * (not is_standing(schedule.clock))

    yields = force[2] >= ahead.peak_load[leg]
    compliance = terrain.compliance[leg] if yields else terrain.elastic[leg]
    stiffness, damping = spring_and_damper(body, compliance, terrain.lag[leg])
    request.stiffness[leg] = stiffness
    request.damping[leg] = max(damping, stiffness * LEAST_LAG * body.time_scale)
    # What soil has already yielded bears nothing.
    yielded = (terrain.compliance[leg] - compliance) * ahead.peak_load[leg]
    request.sinkage[leg] = ahead.sinkage[leg] - yielded
    request.sinkage_rate[leg] = ahead.sinkage_rate[leg]


@kernel
def _ask_of_foot(
    leg: int,
    planted: bool,
    body: Body,
    dynamics: Dynamics,
    paths: JointPaths,
    setpoint: Setpoint,
    demand: Demand,
) -> bool:
    """Ask for no more than the joints can give. False if they cannot keep a planted foot still.

    Asked for more, level 4 would press the stance feet against each other to gain a little.
    """
    inverse, jacobian, horizon = dynamics.leg_inverse, dynamics.foot_jacobian, demand.limits.horizon
    carried = add(
        triple(setpoint.acceleration),
        cross(triple(setpoint.turning), row(dynamics.foot_position, leg)),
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
        effort = STRONGEST * demand.limits.torque[joint]
        if demand.request.stance[leg]:
            effort = body.torque_limit[joint] / 2  # the rest bears the load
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
