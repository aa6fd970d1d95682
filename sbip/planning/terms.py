"""The MPC's costs and constraints, one function for each.

A cost is a rate, summed over time in time scales. Its unit is `body.power`.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.estimation.relief import beyond
from sbip.planning.economy import STEADY_LOAD, STRONGEST, knee_lever
from sbip.planning.model import AXES, has_descended, spin_from
from sbip.planning.program import bound, cost, take, take_variables
from sbip.planning.records import (
    ATTITUDE,
    COM,
    LANDINGS,
    LEG_LENGTH,
    MOMENTUM,
    NODE_ROWS,
    ONE,
    VELOCITY,
    Horizon,
    Model,
    Orders,
    Program,
    Stride,
    Swing,
    Weights,
)
from sbip.robot.body import Body
from sbip.robot.envelope import CORNER, available_torque
from sbip.robot.kinematics import Frame, joints_for
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line, set_line
from sbip_kernels.vectors import (
    Triple,
    cross,
    direction,
    dot,
    flat,
    inner,
    length,
    moved,
    norm,
    row,
    times,
    triple,
)
from wbc.records import Dynamics

SLIDING_GRIP = 0.6  # of the friction, for a foot that slides or is not yet felt
_INSIDE = 0.9 * math.sqrt(0.5)  # a pyramid whose edges keep a tenth from the cone
_MOST_LOAD = 2.5  # times the gait's share: more would throw the robot off its feet
_SWEEP = 2 / 3  # a cubic's mean speed over its peak
_ONTO = 0.25  # of the height: how far beyond a riser a foot gets, once it has climbed it
_FIXED = 1e4  # the weight that pins a foothold


def weigh(body: Body, tuning: Tuning, weights: Weights) -> None:
    """A double integrator whose effort costs r has the bandwidth ω if its error costs r·ω⁴."""
    effort, thrift = tuning.zmp_weight, tuning.energy_weight
    tilt = effort / 5 * (tuning.attitude_bandwidth * body.time_scale) ** 4
    weights.forward, weights.sideways = 1.5, 1.5 * (1 + tuning.sway_weight)
    weights.height = effort / 2 * (tuning.height_bandwidth * body.time_scale) ** 4
    weights.roll, weights.pitch, weights.yaw = tilt, tilt * (2.3 - tuning.counter_pitch), tilt / 2
    weights.vertical = weights.pitch_rate = effort / 2
    weights.roll_rate, weights.yaw_rate, weights.capture = effort / 10, effort / 3, 0.5
    weights.heat, weights.work, weights.swing = thrift, thrift / 2, 1.0
    weights.load, weights.shear, weights.force_rate = effort, effort / 5, effort / 20
    weights.foothold = tuning.foothold_weight / 4
    weights.torque, weights.joint_range, weights.knee_speed, weights.reach = 10, 10, 1 / 3, 100
    weights.descent, weights.edge = 10, 1000


@kernel
def cone_axes(normal: Triple, heading: complex) -> Frame:
    """Two tangents and the normal. The pyramid's edges then point ahead and aside."""
    diagonal = heading * complex(1.0, 1.0)
    across = cross(normal, (diagonal.real, diagonal.imag, 0.0))
    across = times(1 / norm(across), across)
    return cross(across, normal), across, normal


@kernel
def grip(terrain: Terrain, relief: Relief) -> float:
    """Of the pyramid within the friction cone. Ground that the robot stands on holds that much."""
    tilt = math.sqrt(1 / relief.normal[2] ** 2 - 1)
    return max(terrain.friction, tilt / STRONGEST) * _INSIDE


@kernel
def _dearer(horizon: Horizon) -> float:
    """Where edges hold the footholds, no step will catch an error of balance."""
    return 1 + 2 * horizon.confined


@kernel
def track_trunk(
    k: int,
    span: float,
    body: Body,
    weights: Weights,
    dynamics: Dynamics,
    ahead: Ahead,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """The base's velocity, height and attitude, and the whole robot's angular momentum."""
    rows, here, heading = model.rows, NODE_ROWS * k, ahead.heading * horizon.turn[k]
    ways = (heading.real, heading.imag, 0.0), (-heading.imag, heading.real, 0.0), AXES[2]
    legs = horizon.leg_velocity[k]
    wanted = moved(row(horizon.velocity, k), (legs.real, legs.imag, 0.0), 1.0)
    dearer = _dearer(horizon)
    moving = dearer * weights.forward, dearer * weights.sideways, weights.vertical
    tilting = weights.roll, weights.pitch, weights.yaw
    turning = weights.roll_rate, weights.pitch_rate, weights.yaw_rate
    for axis in range(3):
        way = ways[axis]
        take(way, rows, here + VELOCITY, -dot(way, wanted), program)
        cost(span * moving[axis] / body.pace**2, program)
        take(way, rows, here + ATTITUDE, 0.0, program)
        cost(span * dearer * tilting[axis], program)
        spin = spin_from(way, k, body, dynamics, horizon)
        take(spin, rows, here + MOMENTUM, -dot(way, triple(horizon.spin)), program)
        cost(span * turning[axis] * body.time_scale**2, program)
    take(AXES[2], rows, here + COM, -horizon.com[k, 2], program)
    cost(span * weights.height / body.height**2, program)
    for axis, place in enumerate((horizon.rest.real, horizon.rest.imag)):
        if horizon.standing:
            take(AXES[axis], rows, here + COM, -place, program)
            cost(span * weights.height / body.height**2, program)


@kernel
def friction_cone(
    at: int,
    axes: Frame,
    friction: float,
    body: Body,
    ahead: Ahead,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """And the normal force. The limits of seen ground are not to be met by a hop."""
    first, force = model.force_variable[at], times(1 / body.weight, row(model.force, at))
    most = (_MOST_LOAD - horizon.sight / 2) * max(horizon.load[at], horizon.room[at] / 2)
    most *= ahead.mass / body.mass
    for face in range(4):
        way = moved(times(friction, axes[2]), axes[face // 2], 1.0 if face % 2 else -1.0)
        take_variables(way, first, dot(way, force), program)
        bound(0.0, math.inf, math.inf, program)
    take_variables(axes[2], first, dot(axes[2], force), program)
    bound(-math.inf, most, math.inf, program)


@kernel
def drives(
    at: int,
    span: float,
    jacobian: Frame,
    joint_axes: Frame,
    speeds: Triple,
    body: Body,
    tuning: Tuning,
    weights: Weights,
    orders: Orders,
    model: Model,
    program: Program,
) -> None:
    """Each joint's copper loss, and its torque–speed curve. `model.arm` must be this foot's."""
    first, force = model.force_variable[at], row(model.force, at)
    for n in range(3):
        joint = body.leg_joints[at % 4, n]
        limit = tuning.torque_share * body.torque_limit[joint]
        # A foot that moves turns the hip's two joints, but leaves the knee's lever much as it is.
        moving = times(-(n < 2) / limit, cross(force, joint_axes[n]))
        take(moving, model.arm, 0, (body.holding[joint] - dot(jacobian[n], force)) / limit, program)
        for axis in range(3):
            program.row[first + axis] -= body.weight * jacobian[n][axis] / limit
        heat = (1 + orders.scarcity[joint]) * body.copper[joint] * limit**2 / body.power
        cost(span * weights.heat * heat, program)
        speed = speeds[n] / body.speed_limit[joint]
        bound(-available_torque(-speed), available_torque(speed), weights.torque, program)


@kernel
def joint_range(
    leg: int,
    miss: Triple,
    jacobian: Frame,
    body: Body,
    weights: Weights,
    model: Model,
    program: Program,
) -> None:
    """Of the hip's two joints. `miss` leads from the foot at `model.angles` to the horizon's."""
    turns = (
        joints_for(jacobian, AXES[0], body),
        joints_for(jacobian, AXES[1], body),
        joints_for(jacobian, AXES[2], body),
    )
    for n in range(2):
        way, joint = (turns[0][n], turns[1][n], turns[2][n]), body.leg_joints[leg, n]
        take(way, model.arm, 0, model.angles[leg, n] + dot(way, miss), program)
        bound(body.lower[joint], body.upper[joint], weights.joint_range, program)


@kernel
def smooth_force(
    at: int,
    before: int,
    last: Triple,
    span: float,
    dt: float,
    weights: Weights,
    model: Model,
    program: Program,
) -> None:
    """The load's departure from the gait's, and how fast any departure changes.

    `before` is the first variable of the force `dt` earlier, or else `last` is its departure.
    """
    first = model.force_variable[at]
    for axis in range(3):
        i, weight = first + axis, weights.force_rate / dt
        program.hessian[i, i] += weight + span * (weights.shear if axis < 2 else weights.load)
        if before < 0:
            program.hessian[i, ONE] -= weight * last[axis]
        else:
            j = before + axis
            program.hessian[j, j] += weight
            program.hessian[j, i] -= weight


@kernel
def leg_length(
    k: int,
    leg: int,
    continued: bool,
    body: Body,
    weights: Weights,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """A leg's range, its knee's speed, and the work of its stroke into the ground."""
    rows, here = model.rows, NODE_ROWS * k + LEG_LENGTH + leg
    set_line(program.row, 0, 1 / body.height, rows, here)
    longest = max(
        body.longest_leg, rows[LEG_LENGTH + leg, ONE] * (horizon.landing[4 * k + leg] < 0)
    )
    # From a deeper crouch the knee could not raise its load again.
    knee = body.leg_joints[leg, 2]
    lever = STEADY_LOAD * body.torque_limit[knee] / (model.force[4 * k + leg, 2] + 1e-9)
    strong = math.sqrt(max(body.straight_leg**2 - 4 * lever * lever, 0.0))
    shortest = max(body.shortest_leg, min(strong, STRONGEST * body.standing_leg))
    weight = weights.descent if has_descended(k, leg, horizon) else weights.reach
    bound(shortest / body.height, longest / body.height, weight, program)
    if continued:
        dt = (horizon.time[k] - horizon.time[k - 1]) / body.time_scale
        add_line(program.row, 0, -1 / body.height, rows, here - NODE_ROWS)
        load = (horizon.load[4 * k + leg] + horizon.load[4 * k - 4 + leg]) / 2
        cost(weights.work * load * body.weight * body.pace / (body.power * dt), program)
        at = 4 * k + leg
        lever = knee_lever(body, min((model.knee[at] + model.knee[at - 4]) / 2, body.longest_leg))
        set_line(program.row, 0, body.pace / (dt * lever * body.speed_limit[knee]), program.row, 0)
        for end in (at - 4, at):
            if model.force_variable[end] >= 0:
                effort = (1 - CORNER) * lever / (2 * body.torque_limit[knee])
                program.row[model.force_variable[end] + 2] += effort * body.weight
                program.row[ONE] += effort * model.force[end, 2]
        bound(-1.0, 1.0, weights.knee_speed * dt, program)


@kernel
def foothold(
    k: int,
    leg: int,
    swinging: bool,
    friction: float,
    body: Body,
    weights: Weights,
    ahead: Ahead,
    relief: Relief,
    stride: Stride,
    swing: Swing,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """Near Raibert's, and where the swing can still get to. `model.arm` must be this foot's."""
    at = LANDINGS * leg + horizon.landing[4 * k + leg]
    first, left = model.foothold_variable[at], max(horizon.landing_time[at], 1e-4)
    site = flat(row(horizon.site, at)) + flat(triple(ahead.com))
    aim = (swing.target[leg] - site) * (1 / body.height)
    heading = ahead.heading * horizon.turn[k]
    coasting = flat(row(ahead.foot, leg)) + left * flat(triple(ahead.velocity))
    for way in (heading, 1j * heading):
        take(times(1 / body.height, (way.real, way.imag, 0.0)), model.arm, 0, 0.0, program)
        cost(weights.foothold * _dearer(horizon) / friction**2, program)
        bound(-friction, friction, weights.reach, program)  # further, the leg leans out of the cone
        if swinging and not swing.committed[leg]:
            most = _SWEEP * body.swing_speed * left / body.height
            _take_foothold(way, first, inner(site - coasting, way) / body.height, program)
            bound(-most, most, weights.reach, program)
    if relief.blocks[leg] > 0 and horizon.landing[4 * k + leg] == 0:
        mark = relief.barrier[leg]
        _take_foothold(relief.way[mark], first, beyond(relief, mark, site) / body.height, program)
        bound(-math.inf, _ONTO, weights.reach, program)
    if swinging:
        heat = 12 * stride.swing_heat[0] * body.height**2 / left**3  # of a cubic's new end
        weight = min(weights.swing * heat / (body.power * body.time_scale), _FIXED)
        for axis, aimed in enumerate((aim.real, aim.imag)):
            held = _FIXED if swing.committed[leg] else weight
            program.hessian[first + axis, first + axis] += held
            program.hessian[first + axis, ONE] -= held * aimed


@kernel
def seen_foothold(
    k: int,
    leg: int,
    body: Body,
    weights: Weights,
    ahead: Ahead,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """Within the quadrilateral whose corners are as far as the good ground goes along each axis."""
    at, room = LANDINGS * leg + horizon.landing[4 * k + leg], horizon.footholds.room
    first, way = model.foothold_variable[at], ahead.heading * horizon.turn[k]
    for side in range(4):
        normal = complex(1 / room[at, side], 1 / room[at, (side + 1) % 4])
        if normal != 0:
            _take_foothold(direction(normal) * way, first, 0.0, program)
            bound(-math.inf, 1 / (length(normal) * body.height), weights.edge, program)
        way *= 1j


@kernel
def _take_foothold(way: complex, first: int, constant: float, program: Program) -> None:
    take_variables((way.real, way.imag, 0.0), first, constant, program)
