"""The MPC's model: a rigid body, with its legs' momentum, on ground that gives way.

    m·c̈ = Σ f − m·g·ẑ + outside force
    L̇ = Σ (foothold − δ·ẑ − c) × f
    I·θ̇ = L − the legs' own momentum
    lag·δ̇ + δ = elastic·f + plastic·(the largest f since the foot landed)

The second line is bilinear, and is linearised about the horizon. With θ and the legs held it is the
Soft Bilinear Inverted Pendulum. Forces are linear between nodes. The variables are their departures
from the horizon's, in weights, and the footholds', in heights.
"""

import math

from sbip.core.signals import GRAVITY
from sbip.estimation.records import Ahead, Terrain
from sbip.planning.program import add_variables, clear
from sbip.planning.records import (
    ATTITUDE,
    COM,
    FORCE,
    LANDINGS,
    MOMENT,
    MOMENTUM,
    NODE_ROWS,
    ONE,
    SINKAGE,
    VELOCITY,
    Horizon,
    Model,
    Program,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line, set_line
from sbip_kernels.vectors import (
    Triple,
    cross,
    dot,
    minus,
    rotate,
    row,
    set_row,
    times,
    turn,
    unrotate,
)
from wbc.records import Dynamics

AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


@kernel
def has_just_landed(k: int, leg: int, horizon: Horizon) -> bool:
    landing = horizon.landing[4 * k + leg]
    return landing >= 0 and (k == 0 or landing != horizon.landing[4 * k - 4 + leg])


@kernel
def has_descended(k: int, leg: int, horizon: Horizon) -> bool:
    landing = horizon.landing[4 * k + leg]
    return landing >= 0 and horizon.descends[LANDINGS * leg + landing] != 0


@kernel
def push(
    k: int, body: Body, ahead: Ahead, horizon: Horizon, model: Model, program: Program
) -> None:
    """Add a node's variables, and find its centre of mass."""
    rows, here, weight = model.rows, NODE_ROWS * k, ahead.mass * GRAVITY
    for i in range(FORCE if k else 0, NODE_ROWS):
        clear(rows, here + i)
    for leg in range(4):
        at, lean = 4 * k + leg, horizon.lean[k]
        if has_just_landed(k, leg, horizon):
            model.foothold_variable[LANDINGS * leg + horizon.landing[at]] = add_variables(
                2, program
            )
        bears = horizon.room[at] > 0
        model.force_variable[at] = first = add_variables(3, program) if bears else -1
        force = times(bears * weight * horizon.load[at], (lean.real, lean.imag, 1.0))
        set_row(model.force, at, force)
        for axis in range(3 * bears):
            rows[here + FORCE + axis, first + axis] = body.weight
            rows[here + FORCE + axis, ONE] += force[axis]
    for axis in range(3):
        rows[here + FORCE + axis, ONE] += -weight if axis == 2 else ahead.outside_force[axis]
        if k == 0:
            rows[VELOCITY + axis, ONE] = ahead.com_velocity[axis]
            continue
        last, dt = here - NODE_ROWS + axis, horizon.time[k] - horizon.time[k - 1]
        now, impulse = here + axis, dt / ahead.mass
        set_line(rows, now + COM, 1.0, rows, last + COM)
        add_line(rows, now + COM, dt, rows, last + VELOCITY)
        add_line(rows, now + COM, impulse * dt / 3, rows, last + FORCE)
        add_line(rows, now + COM, impulse * dt / 6, rows, now + FORCE)
        set_line(rows, now + VELOCITY, 1.0, rows, last + VELOCITY)
        add_line(rows, now + VELOCITY, impulse / 2, rows, last + FORCE)
        add_line(rows, now + VELOCITY, impulse / 2, rows, now + FORCE)


@kernel
def sink(
    k: int,
    leg: int,
    soft: bool,
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    horizon: Horizon,
    model: Model,
) -> None:
    """A foot's sinkage. Soil yields at the nodes where the horizon has its load at a new peak."""
    rows, at, here = model.rows, 4 * k + leg, NODE_ROWS * k + SINKAGE + leg
    elastic, plastic = soft * terrain.elastic[leg], soft * terrain.compliance[leg]
    plastic -= elastic
    fresh = k == 0 or has_just_landed(k, leg, horizon)
    if fresh:
        standing = horizon.landing[at] < 0
        clear(model.yielded, leg)
        model.peak_load[leg] = standing * ahead.peak_load[leg]
        model.yielded[leg, ONE] = plastic * model.peak_load[leg]
        rows[here, ONE] = soft * standing * ahead.sinkage[leg]
    lags = 0.0 if fresh else (horizon.time[k] - horizon.time[k - 1]) / max(terrain.lag[leg], 1e-6)
    decay = math.exp(-lags)
    mean = 1.0 if fresh else (1 - decay) / lags
    if not fresh:
        set_line(rows, here, decay, rows, here - NODE_ROWS)
        add_line(rows, here, mean - decay, model.settled, leg)
    load, variable = model.force[at, 2], model.force_variable[at] + 2
    if horizon.room[at] > 0 and load > model.peak_load[leg] + 1e-9 * body.weight:
        clear(model.yielded, leg)
        model.yielded[leg, variable], model.yielded[leg, ONE] = (
            plastic * body.weight,
            plastic * load,
        )
        model.peak_load[leg] = load
    set_line(model.settled, leg, 1.0, model.yielded, leg)
    if horizon.room[at] > 0:
        model.settled[leg, variable] += elastic * body.weight
        model.settled[leg, ONE] += elastic * load
    add_line(rows, here, 1 - mean, model.settled, leg)


@kernel
def find_arm(k: int, leg: int, body: Body, horizon: Horizon, model: Model) -> Triple:
    """Fill `model.arm` with how far a foot is from the horizon's arm, and return that arm."""
    rows, here, landing = model.rows, NODE_ROWS * k, horizon.landing[4 * k + leg]
    site = row(horizon.present, leg)
    site = site[0], site[1], site[2] + rows[SINKAGE + leg, ONE]
    if landing >= 0:
        site = row(horizon.site, LANDINGS * leg + landing)
    # The trunk does not leap to its wanted height.
    com = row(horizon.com, k)
    com = com[0], com[1], com[2] - horizon.com[0, 2] * math.exp(-horizon.time[k] / body.time_scale)
    for axis in range(3):
        set_line(model.arm, axis, -1.0, rows, here + COM + axis)
        model.arm[axis, ONE] += com[axis]
    sinkage = rows[here + SINKAGE + leg, ONE]
    add_line(model.arm, 2, -1.0, rows, here + SINKAGE + leg)
    model.arm[2, ONE] += sinkage
    if landing >= 0:
        first = model.foothold_variable[LANDINGS * leg + landing]
        model.arm[0, first] += body.height
        model.arm[1, first + 1] += body.height
    return minus((site[0], site[1], site[2] - sinkage), com)


@kernel
def add_moment(k: int, leg: int, arm: Triple, body: Body, model: Model) -> None:
    """Of a foot's force about the CoM. `model.arm` must be that foot's."""
    rows, here, first = model.rows, NODE_ROWS * k + MOMENT, model.force_variable[4 * k + leg]
    force = row(model.force, 4 * k + leg)
    moment = cross(arm, force)
    for axis in range(3):
        after, before = (axis + 1) % 3, (axis + 2) % 3
        add_line(rows, here + axis, force[before], model.arm, after)
        add_line(rows, here + axis, -force[after], model.arm, before)
        rows[here + axis, first + before] += body.weight * arm[after]
        rows[here + axis, first + after] -= body.weight * arm[before]
        rows[here + axis, ONE] += moment[axis]


@kernel
def spin_from(momentum: Triple, k: int, body: Body, dynamics: Dynamics, horizon: Horizon) -> Triple:
    """The trunk's angular velocity that has this momentum, at a node's attitude."""
    own = unrotate(dynamics.rotation, turn(momentum, horizon.turn[k].conjugate()))
    return turn(rotate(dynamics.rotation, rotate(body.inverse_inertia, own)), horizon.turn[k])


@kernel
def rotate_trunk(
    k: int, body: Body, dynamics: Dynamics, ahead: Ahead, horizon: Horizon, model: Model
) -> None:
    """A node's angular momentum and attitude, once all of its moments are in."""
    rows, here = model.rows, NODE_ROWS * k
    for axis in range(3):  # a load's tipping moment is in where the CoM is believed to be
        outside = ahead.outside_moment[axis] * (axis == 2)
        rows[here + MOMENT + axis, ONE] += outside + horizon.remainder[k, axis]
    if k == 0:
        for axis in range(3):
            rows[ATTITUDE + axis, ONE] = horizon.attitude[axis]
            rows[MOMENTUM + axis, ONE] = ahead.angular_momentum[axis]
        return
    last, dt = here - NODE_ROWS, horizon.time[k] - horizon.time[k - 1]
    # A tilt that follows seen ground goes on changing for a while.
    foreseen = horizon.sight * math.exp(-horizon.time[k] / (2 * body.time_scale))
    for axis in range(3):
        now, then = here + axis, last + axis
        set_line(rows, now + MOMENTUM, 1.0, rows, then + MOMENTUM)
        add_line(rows, now + MOMENTUM, dt / 2, rows, then + MOMENT)
        add_line(rows, now + MOMENTUM, dt / 2, rows, now + MOMENT)
        set_line(model.arm, axis, dt, rows, then + MOMENTUM)
        add_line(model.arm, axis, dt * dt / 3, rows, then + MOMENT)
        add_line(model.arm, axis, dt * dt / 6, rows, now + MOMENT)
        model.arm[axis, ONE] -= horizon.leg_turning[k, axis] - horizon.leg_turning[k - 1, axis]
        set_line(rows, now + ATTITUDE, 1.0, rows, then + ATTITUDE)
        rows[now + ATTITUDE, ONE] -= dt * horizon.spin[axis] * (1.0 if axis == 2 else foreseen)
    for j in range(3):
        spin = spin_from(AXES[j], k, body, dynamics, horizon)
        for axis in range(3):
            add_line(rows, here + ATTITUDE + axis, dot(spin, AXES[axis]), model.arm, j)
