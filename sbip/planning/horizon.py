"""The motion about which the MPC is linearised: the command kept, on Raibert's footholds.

Its nodes lie where a foot lands, bears fully, starts to unload or lifts, and between those.
"""

import cmath
import math

from sbip.core.signals import GRAVITY
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.estimation.relief import height_at
from sbip.estimation.support import LEVEL, level_of
from sbip.estimation.view import seen_at
from sbip.planning.clock import due_load, is_standing, steps_in, strides_in, support, time_for
from sbip.planning.flights import tallest_stride
from sbip.planning.footholds import choose_foothold, leave_free
from sbip.planning.gait import is_airborne
from sbip.planning.goal import GRIP_SHARE, RIPPLE
from sbip.planning.records import (
    LANDINGS,
    NODES,
    ONE,
    Clock,
    Floor,
    FootState,
    Goal,
    Horizon,
    Outlook,
    Schedule,
    Stride,
    Swing,
    Trunk,
)
from sbip.planning.trunk import attitude_error
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    Triple,
    add,
    clip,
    flat,
    inner,
    length,
    minus,
    moved,
    rotate,
    row,
    set_row,
    shorten,
    store,
    times,
    triple,
    turn,
    unrotate,
)
from wbc.records import Dynamics

_STEPS_AHEAD = 2.6  # so that the step after next can mend the next
_FIRST_INTERVAL, _COARSENING = 0.3, 0.25  # time scales; and more per unit of time ahead
_SAME_EVENT = 0.03  # time scales
_HOPELESS = 0.1  # the trust in a map, below which footholds are not chosen by it
_LEAST_LOAD = 0.02  # of a foot's full load: less needs no variables


@kernel
def look_ahead(
    body: Body,
    dynamics: Dynamics,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    outlook: Outlook,
    floor: Floor,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    trunk: Trunk,
    horizon: Horizon,
) -> None:
    _place_nodes(body, schedule, horizon)
    _keep_command(body, ahead, terrain, goal, trunk, horizon)
    _place_feet(
        body, ahead, terrain, relief, outlook, goal, stride, schedule, swing, trunk, horizon
    )
    _swing_legs(body, dynamics, ahead, schedule, swing, horizon)
    horizon.standing, horizon.rest = is_standing(schedule.clock), goal.lag
    horizon.sight, horizon.confined = floor.sight, floor.confined
    sag = trunk.sag * ahead.heading
    error = add(attitude_error(dynamics.rotation, trunk), (sag.real, sag.imag, 0.0))
    store(horizon.attitude, times(-1.0, error))
    tipping = flat(triple(trunk.tilt_rate)) * trunk.heading
    store(horizon.spin, (tipping.real, tipping.imag, goal.yaw_rate + trunk.tilt_rate[2]))


@kernel
def _next_event(clock: Clock, after: float) -> float:
    """The time of the first corner in any foot's load that comes later than this."""
    strides, soonest = strides_in(clock, after), math.inf
    for leg in range(4):
        phase = clock.phase[leg] + strides
        within = phase - math.floor(phase)
        for corner in (clock.transfer, clock.landing, clock.landing + clock.transfer):
            if corner > within and steps_in(clock, leg, phase):
                soonest = min(soonest, corner - within)
        if clock.walking:
            soonest = min(soonest, 1 - within)
    return time_for(clock, strides + soonest) if soonest < math.inf else soonest


@kernel
def _lands_this_stride(schedule: Schedule, leg: int) -> bool:
    state = schedule.state[leg]
    return state == FootState.UNLOADING.value or is_airborne(state)


@kernel
def _place_nodes(body: Body, schedule: Schedule, horizon: Horizon) -> None:
    """As far as the QP has variables for."""
    clock, scale = schedule.clock, body.time_scale
    end = _STEPS_AHEAD * clock.period * min(clock.landing, 0.5)
    for leg in range(4):
        first = 0 if _lands_this_stride(schedule, leg) else 1
        for landing in range(LANDINGS):
            time = time_for(clock, max(first + landing + clock.landing - clock.phase[leg], 0.0))
            if schedule.state[leg] == FootState.REACHING and landing == 0:
                time = _FIRST_INTERVAL * scale
                first = -1 if clock.phase[leg] < clock.landing else 0
            happens = clock.walking or first + landing == 0
            happens &= schedule.state[leg] != FootState.SOUNDING
            horizon.landing_time[LANDINGS * leg + landing] = time if happens else -1.0
    time, variables, horizon.nodes = 0.0, 0, 0
    while horizon.nodes < NODES:
        variables += _share_load(horizon.nodes, time, body, schedule, horizon)
        if variables > ONE:
            break
        horizon.time[horizon.nodes] = time
        horizon.nodes += 1
        if time > end:
            break
        longest = _FIRST_INTERVAL * scale + _COARSENING * time
        gap = _next_event(clock, time + (_SAME_EVENT if time > 0 else 1e-3) * scale) - time
        time += (
            longest if gap == math.inf else gap / math.ceil(gap / (longest + _COARSENING * gap / 2))
        )


@kernel
def _share_load(k: int, time: float, body: Body, schedule: Schedule, horizon: Horizon) -> int:
    """Which feet are down at a node, and what they bear. Returns the variables that this takes."""
    clock, strides = schedule.clock, strides_in(schedule.clock, time)
    total, variables, slack = 0.0, 0, _SAME_EVENT * body.time_scale
    for leg in range(4):
        at, phase, landing = 4 * k + leg, clock.phase[leg] + strides, -1
        for n in range(LANDINGS):
            if 0 <= horizon.landing_time[LANDINGS * leg + n] <= time + slack * (k > 0):
                landing = n
        load = room = due_load(clock, leg, phase)
        down = load > 0 or due_load(clock, leg, phase - slack / clock.period) > 0
        down |= landing >= 0 and (k == 0 or landing != horizon.landing[at - 4])
        if phase < 1 and not _lands_this_stride(schedule, leg):  # it may have landed early
            room, down = 1.0, True
        total += load * (schedule.state[leg] != FootState.SOUNDING)
        if is_airborne(schedule.state[leg]) and landing < 0:
            load = room = 0.0
            down = False
        horizon.landing[at], horizon.down[at] = landing, down
        horizon.load[at], horizon.room[at] = load, room * (room > _LEAST_LOAD)
        variables += 3 * (room > _LEAST_LOAD)
        variables += 2 * (landing >= 0 and (k == 0 or landing != horizon.landing[at - 4]))
    for leg in range(4):
        horizon.load[4 * k + leg] *= support(clock, total) / max(total, 1e-9)
    return variables


@kernel
def _keep_command(
    body: Body, ahead: Ahead, terrain: Terrain, goal: Goal, trunk: Trunk, horizon: Horizon
) -> None:
    """A large error of velocity is made up no faster than the ground allows."""
    error = flat(triple(ahead.com_velocity)) - goal.velocity * ahead.heading
    error -= shorten(error, RIPPLE * body.pace)
    change, place, last = goal.final_velocity - goal.limited_velocity, 0j, 0j
    pull = flat(triple(ahead.outside_force)) * (1 / (ahead.mass * GRAVITY))
    for k in range(horizon.nodes):
        time = horizon.time[k]
        horizon.turn[k] = cmath.rect(1.0, goal.yaw_rate * time)
        kept = goal.velocity + shorten(change, goal.acceleration * time)
        velocity = kept * ahead.heading * horizon.turn[k]
        velocity += error - shorten(error, GRIP_SHARE * terrain.friction * GRAVITY * time)
        if k > 0:
            dt = time - horizon.time[k - 1]
            place += dt / 2 * (last + velocity)
            horizon.lean[k] = horizon.lean[k - 1] = (velocity - last) * (1 / (dt * GRAVITY)) - pull
        height = trunk.height - ahead.position[2] + inner(trunk.slope, place)
        set_row(horizon.com, k, (place.real, place.imag, height))
        set_row(horizon.velocity, k, (velocity.real, velocity.imag, inner(trunk.slope, velocity)))
        last = velocity


@kernel
def _place_feet(
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    outlook: Outlook,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    trunk: Trunk,
    horizon: Horizon,
) -> None:
    """Each lands where, in mid-stance, the ground's force will point at its hip, or on the best
    seen ground near that."""
    clock, com, step = schedule.clock, triple(ahead.com), horizon.footholds.step
    error = flat(triple(ahead.velocity)) - flat(row(horizon.velocity, 0))
    half_contact = clock.period * (1 - clock.landing + clock.transfer) / 2
    for leg in range(4):
        foot = minus(row(ahead.foot, leg), com)
        set_row(horizon.present, leg, foot)
        stance = body.stance[leg]
        stance = complex(stance.real * math.cos(trunk.tilt[1]), stance.imag * stride.track)
        step.leg, step.level, step.gropes = leg, level_of(leg, relief), outlook.gropes[leg] != 0
        step.tallest, step.speed = tallest_stride(leg, body, outlook), length(goal.limited_velocity)
        for landing in range(LANDINGS):
            at = LANDINGS * leg + landing
            middle, k = horizon.landing_time[at] + half_contact, 0
            while k < horizon.nodes - 1 and horizon.time[k] < middle:
                k += 1
            place = flat(row(horizon.com, k))
            place += (middle - horizon.time[k]) * flat(row(horizon.velocity, k))
            turned = cmath.rect(1.0, goal.yaw_rate * middle)
            step.hip = flat(com) + place + (flat(row(ahead.hip, leg)) - flat(com)) * turned
            step.travel = half_contact * flat(row(horizon.velocity, k))
            step.heading = ahead.heading * cmath.rect(1.0, goal.yaw_rate * horizon.landing_time[at])
            place += stance * ahead.heading * turned
            place += half_contact * error - stride.height * horizon.lean[k]
            swinging = landing == 0 and is_airborne(schedule.state[leg])
            leave_free(at, horizon.footholds)
            if swinging and swing.committed[leg]:
                place = swing.target[leg] - flat(com)
            elif relief.trust > _HOPELESS and (landing == 0 or _happens(at, horizon)):
                usual = flat(com) + place
                place = _on_seen_ground(at, usual, body, relief, schedule, swing, horizon) - flat(
                    com
                )
            if landing == 0:
                horizon.footholds.next_site[leg] = flat(com) + place
            height = height_at(body, terrain, relief, leg, flat(com) + place) + terrain.cover[leg]
            settled = swing.committed[leg] or not swing.sighted[leg]
            if swinging and swing.state[leg] == schedule.state[leg] and settled:
                height = swing.landing_height[leg]
            set_row(horizon.site, at, (place.real, place.imag, height - com[2]))
            horizon.descends[at] = height < terrain.surface[leg] - LEVEL * body.height


@kernel
def _happens(at: int, horizon: Horizon) -> bool:
    return 0 <= horizon.landing_time[at] <= horizon.time[horizon.nodes - 1]


@kernel
def _on_seen_ground(
    at: int,
    usual: complex,
    body: Body,
    relief: Relief,
    schedule: Schedule,
    swing: Swing,
    horizon: Horizon,
) -> complex:
    """The trunk is made ready for a foothold, so the sooner that is, the more a change costs."""
    step, leg, inertia = horizon.footholds.step, at // LANDINGS, 0.0
    step.aimed = horizon.footholds.next_site[leg]
    if at % LANDINGS == 0 and length(step.aimed - usual) < body.height:
        inertia = 2 * max(schedule.clock.period / (horizon.landing_time[at] + 1e-3) - 1, 0.0) ** 2
    if at % LANDINGS == 0 and is_airborne(swing.state[leg]):
        step.aimed, inertia = swing.target[leg], math.inf
    site = choose_foothold(at, usual, inertia, body, relief, horizon.footholds)
    height = seen_at(relief.seen, site)
    step.level = height if math.isfinite(height) else step.level
    return site


@kernel
def _legs_momentum(body: Body, leg: int, motion: complex) -> tuple[complex, Triple]:
    """Linear and angular, of a foot that moves so from the base. All are in the base's axes."""
    way, rows = (motion.real, motion.imag, 0.0), body.leg_momentum
    first = 6 * leg
    linear = complex(
        rows[first, 0] * way[0] + rows[first, 1] * way[1],
        rows[first + 1, 0] * way[0] + rows[first + 1, 1] * way[1],
    )
    return linear, (
        rows[first + 3, 0] * way[0] + rows[first + 3, 1] * way[1],
        rows[first + 4, 0] * way[0] + rows[first + 4, 1] * way[1],
        rows[first + 5, 0] * way[0] + rows[first + 5, 1] * way[1],
    )


@kernel
def _foot_motion(
    k: int, leg: int, ahead: Ahead, schedule: Schedule, swing: Swing, horizon: Horizon
) -> tuple[complex, complex]:
    """A foot's place and velocity at a node, if it swings along a cubic."""
    clock, landing = schedule.clock, horizon.landing[4 * k + leg]
    place = flat(row(horizon.present, leg))
    if landing >= 0:
        place = flat(row(horizon.site, LANDINGS * leg + landing))
    elif is_airborne(schedule.state[leg]):
        place = swing.start[leg] - flat(triple(ahead.com))
    is_last = landing == LANDINGS - 1 or horizon.landing_time[LANDINGS * leg + landing + 1] < 0
    if horizon.down[4 * k + leg] or is_last:
        return place, 0j
    phase = (clock.phase[leg] + strides_in(clock, horizon.time[k])) % 1.0
    span = clock.landing - clock.transfer
    s = clip((phase - clock.transfer) / span, 0.0, 1.0)
    step = flat(row(horizon.site, LANDINGS * leg + landing + 1)) - place
    return place + s * s * (3 - 2 * s) * step, 6 * s * (1 - s) / (span * clock.period) * step


@kernel
def _swing_legs(
    body: Body, dynamics: Dynamics, ahead: Ahead, schedule: Schedule, swing: Swing, horizon: Horizon
) -> None:
    """The legs' momentum, which the trunk gives up. What is measured now fades into the model's."""
    rotation, fading_time = dynamics.rotation, _FIRST_INTERVAL * body.time_scale
    trunk = rotate(rotation, rotate(body.inertia, unrotate(rotation, triple(ahead.spin))))
    velocity_miss = flat(triple(ahead.com_velocity)) - flat(triple(ahead.velocity))
    momentum_miss = minus(triple(ahead.angular_momentum), trunk)
    first = (0.0, 0.0, 0.0)
    for k in range(horizon.nodes):
        heading = ahead.heading * horizon.turn[k]
        velocity, momentum, turning = 0j, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        for leg in range(4):
            place, motion = _foot_motion(k, leg, ahead, schedule, swing, horizon)
            motion = (motion - flat(row(horizon.velocity, k))) * heading.conjugate()
            linear, angular = _legs_momentum(body, leg, motion)
            velocity += linear * heading * (1 / ahead.mass)
            momentum = add(momentum, turn(angular, heading))
            place = (place - flat(row(horizon.com, k))) * ahead.heading.conjugate()
            turning = add(turning, turn(_legs_momentum(body, leg, place)[1], ahead.heading))
        if k == 0:
            velocity_miss, first = velocity_miss - velocity, turning
            momentum_miss = minus(momentum_miss, momentum)
        fading = math.exp(-horizon.time[k] / fading_time)
        horizon.leg_velocity[k] = velocity + fading * velocity_miss
        set_row(horizon.leg_momentum, k, moved(momentum, momentum_miss, fading))
        turning = moved(minus(turning, first), momentum_miss, fading_time * (1 - fading))
        set_row(horizon.leg_turning, k, turning)
