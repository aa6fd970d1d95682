"""The SBIP MPC: one QP over each foot's forces and next footholds, and the plan that it gives."""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.planning import terms
from sbip.planning.gait import is_airborne
from sbip.planning.model import (
    add_moment,
    find_arm,
    has_descended,
    has_just_landed,
    push,
    rotate_trunk,
    sink,
    spin_from,
)
from sbip.planning.program import sum_squares, take
from sbip.planning.records import (
    ATTITUDE,
    COM,
    LANDINGS,
    LEG_LENGTH,
    MOMENTUM,
    NODE_ROWS,
    VELOCITY,
    FootState,
    Horizon,
    Model,
    Orders,
    Plan,
    Planning,
    Program,
    Schedule,
    Setpoint,
    Solution,
    Weights,
)
from sbip.robot.body import Body
from sbip.robot.kinematics import joints_for, of_leg, place_leg, step_towards
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line, dot_lines, set_line
from sbip_kernels.structs import Array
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
    rotate,
    row,
    set_row,
    store,
    times,
    triple,
    turn,
    unrotate,
)
from wbc.records import Dynamics


@kernel
def is_due(tuning: Tuning, ahead: Ahead, schedule: Schedule, plan: Plan) -> bool:
    """Also at once, if a foot has landed early or missed the ground."""
    due = plan.made_at == 0 or ahead.time - plan.made_at > tuning.replan_period
    for leg in range(4):
        now, then = schedule.state[leg], plan.state[leg]
        due |= is_airborne(then) and not is_airborne(now) and schedule.progress[leg] < 1
        due |= now > FootState.SWING and now != then
    return due


@kernel
def pose_program(
    body: Body,
    tuning: Tuning,
    weights: Weights,
    orders: Orders,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    planning: Planning,
    model: Model,
    program: Program,
) -> None:
    horizon, last = planning.horizon, planning.horizon.nodes - 1
    program.variables = program.costs = program.bounds = 0
    model.foothold_variable.fill(-1)
    for k in range(horizon.nodes):
        span = (horizon.time[min(k + 1, last)] - horizon.time[max(k - 1, 0)]) / (
            2 * body.time_scale
        )
        push(k, body, ahead, horizon, model, program)
        for leg in range(4):
            if horizon.down[4 * k + leg]:
                sink(k, leg, orders.soft_pendulum, body, ahead, terrain, horizon, model)
                _stand(
                    k,
                    leg,
                    span,
                    body,
                    tuning,
                    weights,
                    orders,
                    dynamics,
                    ahead,
                    terrain,
                    relief,
                    planning,
                    model,
                    program,
                )
        rotate_trunk(k, body, dynamics, ahead, horizon, model)
        for leg in range(4):
            if horizon.down[4 * k + leg]:
                _stretch(k, leg, body, weights, dynamics, ahead, horizon, model, program)
        if k > 0:
            span += weights.capture * (k == last)
            terms.track_trunk(k, span, body, weights, dynamics, ahead, horizon, model, program)
    sum_squares(program)


@kernel
def _stand(
    k: int,
    leg: int,
    span: float,
    body: Body,
    tuning: Tuning,
    weights: Weights,
    orders: Orders,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    planning: Planning,
    model: Model,
    program: Program,
) -> None:
    """The terms of a foot that is down."""
    horizon, at, state = planning.horizon, 4 * k + leg, planning.schedule.state[leg]
    arm, landing = find_arm(k, leg, body, horizon, model), horizon.landing[at]
    friction = terms.grip(terrain, relief)
    if has_just_landed(k, leg, horizon):
        swinging = landing == 0 and is_airborne(state)
        terms.foothold(
            k,
            leg,
            swinging,
            friction,
            body,
            weights,
            ahead,
            relief,
            planning.stride,
            planning.swing,
            horizon,
            model,
            program,
        )
        terms.seen_foothold(k, leg, body, weights, ahead, horizon, model, program)
        set_row(model.angles, leg, of_leg(body.standing, 0, leg, body))
    elif k == 0:
        set_row(model.angles, leg, of_leg(dynamics.q, 7, leg, body))
    rotation, back = dynamics.rotation, horizon.turn[k].conjugate()
    centre = turn((arm[0], arm[1], arm[2] + body.foot_radius), back)
    centre = unrotate(rotation, add(centre, minus(triple(ahead.com), triple(ahead.position))))
    lower, upper = of_leg(body.lower, 0, leg, body), of_leg(body.upper, 0, leg, body)
    if k > 0:
        set_row(
            model.angles, leg, step_towards(leg, centre, row(model.angles, leg), lower, upper, body)
        )
    foot, own, axes = place_leg(body.links, leg, row(model.angles, leg))
    ahead_by = horizon.turn[k]
    jacobian = (
        turn(rotate(rotation, own[0]), ahead_by),
        turn(rotate(rotation, own[1]), ahead_by),
        turn(rotate(rotation, own[2]), ahead_by),
    )
    if horizon.room[at] == 0:  # the ends of a stance are its extremes
        if k > 0:
            miss = turn(rotate(rotation, minus(centre, foot)), ahead_by)
            terms.joint_range(leg, miss, jacobian, body, weights, model, program)
        return
    add_moment(k, leg, arm, body, model)
    speeds = joints_for(
        own, unrotate(rotation, turn(times(-1.0, row(horizon.velocity, k)), back)), body
    )
    axes = (
        turn(rotate(rotation, axes[0]), ahead_by),
        turn(rotate(rotation, axes[1]), ahead_by),
        axes[2],
    )
    terms.drives(at, span, jacobian, axes, speeds, body, tuning, weights, orders, model, program)

    if landing < 0 and state != FootState.STANCE and state != FootState.UNLOADING:
        friction *= terms.SLIDING_GRIP
    cone = terms.cone_axes(triple(relief.normal), ahead.heading * ahead_by)
    terms.friction_cone(at, cone, friction, body, ahead, horizon, model, program)

    before, departure, dt = -1, (0.0, 0.0, 0.0), tuning.replan_period
    if k > 0:
        before, dt = model.force_variable[at - 4], horizon.time[k] - horizon.time[k - 1]
    elif planning.plan.made_at > 0:
        departure = times(
            1 / body.weight, minus(row(planning.setpoint.force, leg), row(model.force, at))
        )
    terms.smooth_force(at, before, departure, span, dt / body.time_scale, weights, model, program)


@kernel
def _stretch(
    k: int,
    leg: int,
    body: Body,
    weights: Weights,
    dynamics: Dynamics,
    ahead: Ahead,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """A leg's length, once the trunk's attitude is known."""
    arm, here = find_arm(k, leg, body, horizon, model), NODE_ROWS * k
    hip = turn(minus(row(ahead.hip, leg), triple(ahead.com)), horizon.turn[k])
    way = minus((arm[0], arm[1], arm[2] + body.foot_radius), hip)
    size = max(norm(way), body.foot_radius)
    way, model.knee[4 * k + leg] = times(1 / size, way), size
    if size > body.longest_leg and has_descended(k, leg, horizon):
        # Linearised, a lurch towards the foot would seem to make up any length.
        left = -ahead.heading.imag, ahead.heading.real, 0.0
        way = moved(way, left, -dot(way, left))
    lever = cross(way, hip)
    take(lever, model.rows, here + ATTITUDE, size - dot(lever, triple(horizon.attitude)), program)
    for axis in range(3):
        add_line(program.row, 0, way[axis], model.arm, axis)
    set_line(model.rows, here + LEG_LENGTH + leg, 1.0, program.row, 0)
    if k > 0:
        continued = horizon.down[4 * k - 4 + leg] and not has_just_landed(k, leg, horizon)
        terms.leg_length(k, leg, continued, body, weights, horizon, model, program)


@kernel
def _value(model: Model, first: int, solution: Solution) -> Triple:
    return (
        dot_lines(model.rows, first, solution.x, 0),
        dot_lines(model.rows, first + 1, solution.x, 0),
        dot_lines(model.rows, first + 2, solution.x, 0),
    )


@kernel
def adopt_solution(
    body: Body,
    dynamics: Dynamics,
    ahead: Ahead,
    model: Model,
    solution: Solution,
    schedule: Schedule,
    horizon: Horizon,
    plan: Plan,
) -> bool:
    """False if it is not a number: the last plan then stands."""
    x, com = solution.x, triple(ahead.com)
    if not math.isfinite(dot_lines(x, 0, x, 0)):
        return False
    plan.made_at, plan.nodes = ahead.time, horizon.nodes
    for k in range(horizon.nodes):
        here, legs, plan.time[k] = NODE_ROWS * k, horizon.leg_velocity[k], horizon.time[k]
        set_row(plan.com, k, add(com, _value(model, here + COM, solution)))
        velocity = _value(model, here + VELOCITY, solution)
        set_row(plan.velocity, k, minus(velocity, (legs.real, legs.imag, 0.0)))
        momentum = minus(_value(model, here + MOMENTUM, solution), row(horizon.leg_momentum, k))
        set_row(plan.spin, k, spin_from(momentum, k, body, dynamics, horizon))
        for leg in range(4):
            at = 4 * k + leg
            force, first = row(model.force, at), model.force_variable[at]
            if first >= 0:
                force = moved(force, (x[first], x[first + 1], x[first + 2]), body.weight)
            set_row(plan.force, at, force)
    centre, load = 0j, 0.0
    for leg in range(4):
        first, plan.state[leg] = (
            model.foothold_variable[LANDINGS * leg],
            schedule.state[leg],
        )
        plan.foothold[leg] = flat(com) + flat(row(horizon.site, LANDINGS * leg))
        if first >= 0:
            plan.foothold[leg] += body.height * complex(x[first], x[first + 1])
        centre += plan.force[leg, 2] * flat(row(ahead.foot, leg))
        load += plan.force[leg, 2]
    plan.zmp = centre * (1 / load) if load > 0 else flat(com)
    return True


@kernel
def _between(values: Array, first: int, second: int, share: float) -> Triple:
    return moved(row(values, first), minus(row(values, second), row(values, first)), share)


@kernel
def follow_plan(body: Body, ahead: Ahead, plan: Plan, setpoint: Setpoint) -> None:
    time, k = ahead.time - plan.made_at, 0
    while k < plan.nodes - 2 and plan.time[k + 1] < time:
        k += 1
    rate = 1 / (plan.time[k + 1] - plan.time[k])
    share = clip((time - plan.time[k]) * rate, 0.0, 1.0)
    store(setpoint.com, _between(plan.com, k, k + 1, share))
    store(setpoint.velocity, _between(plan.velocity, k, k + 1, share))
    store(setpoint.spin, _between(plan.spin, k, k + 1, share))
    store(
        setpoint.acceleration, times(rate, minus(row(plan.velocity, k + 1), row(plan.velocity, k)))
    )
    store(setpoint.turning, times(rate, minus(row(plan.spin, k + 1), row(plan.spin, k))))
    for leg in range(4):
        at = 4 * k + leg
        set_row(setpoint.force, leg, _between(plan.force, at, at + 4, share))
        setpoint.force_rate[leg] = rate * (plan.force[at + 4, 2] - plan.force[at, 2])
