"""The MPC's window: all that can be predicted before a ZMP or a foothold is chosen."""

import cmath
import math

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.planning.clock import mean_load, strides_in, support, time_for
from sbip.planning.gait import is_airborne
from sbip.planning.pendulum import rise, sink
from sbip.planning.records import (
    INTERVALS,
    LANDINGS,
    Caution,
    FootState,
    Goal,
    Orders,
    Preview,
    Schedule,
    Stride,
    Swing,
    Trunk,
)
from sbip.planning.speed import ARRIVAL, trapezoid
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import direction, flat, inner, length, row, shorten, triple

SHORTEST_ARM = 0.3  # of the longest drop
_STEPS_AHEAD = 2.7
_FIRST_INTERVAL = 0.55  # of the mean interval: they are finest nearest
# Of the pace: a larger velocity error is caught a part at a time.
_LARGEST_CORRECTION, _HURRIED_CORRECTION = 0.2, 0.2  # and so much more after a push
_THRUST_TIME = 1.0  # time scales for which soil's spare shear strength is used on such an error
_LEAST_SPARE = 0.1  # of the weight
_AS_IT_GOES = 0.7  # a wary stance is centred for this share of the present speed, not the wanted
_LEAN = 0.15  # of the height, per unit of gradient: feet downhill of their hips thrust with no sway
_ALERT_UPRIGHT = 0.6  # the share less on stairs; in soil, feet slide downhill by themselves
_DUNE_LEAN = 0.4  # so up a dune they land uphill, by this share of the lean
_LEAST_PUSH = 0.2  # of the weight
_FORGETTING = 0.3  # time scales for the legs' measured momentum to become the predicted


@kernel
def look_ahead(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    trunk: Trunk,
    preview: Preview,
) -> None:
    clock, to_heading = schedule.clock, ahead.heading.conjugate()
    window = _STEPS_AHEAD * clock.period * min(clock.landing, 0.5)
    for node in range(INTERVALS + 1):
        fraction = node / INTERVALS
        preview.time[node] = (
            window * fraction * (_FIRST_INTERVAL + (1 - _FIRST_INTERVAL) * fraction)
        )
        preview.turn[node] = cmath.rect(1.0, goal.yaw_rate * preview.time[node])
    preview.velocity = flat(triple(ahead.com_velocity)) * to_heading
    now = flat(triple(ahead.velocity)) * to_heading
    correction = (_LARGEST_CORRECTION + _HURRIED_CORRECTION * caution.hurry) * body.pace
    change = shorten(goal.velocity - now, correction)
    borne = within_shear_strength(change, terrain.slope * to_heading, terrain.friction, body)
    preview.wanted = now + change + caution.soil * (borne - change)
    _place_landings(body, ahead, terrain, caution, goal, stride, schedule, swing, preview)
    _share_load(tuning, orders, ahead, terrain, goal, stride, schedule, trunk, preview)
    _swing_legs(body, ahead, goal, stride, schedule, swing, preview)


@kernel
def within_shear_strength(change: complex, slope: complex, strength: float, body: Body) -> complex:
    """As much of a change of velocity as soil will bear, beside holding the robot on its slope.

    Shear and `strength` are shares of the load. More thrust would only dig.
    """
    strength = max(strength, length(slope) + _LEAST_SPARE)
    uphill = inner(slope, direction(change))
    spare = math.sqrt(uphill * uphill + strength * strength - inner(slope, slope)) - uphill
    return shorten(change, spare * GRAVITY * _THRUST_TIME * body.time_scale)


@kernel
def _place_landings(
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    preview: Preview,
) -> None:
    clock, to_heading = schedule.clock, ahead.heading.conjugate()
    half_contact = clock.period * (1 - clock.landing + clock.transfer) / 2
    error = flat(triple(ahead.velocity)) * to_heading - preview.wanted
    lead = (
        preview.wanted + _AS_IT_GOES * max(stride.wariness, caution.slick) * error
    ) * half_contact
    lead *= cmath.rect(1.0, -goal.yaw_rate * half_contact / 2)
    sure = (1 - _ALERT_UPRIGHT * caution.alert) * (1 - caution.soil) - _DUNE_LEAN * caution.dune
    lean = sure * _LEAN * body.height * terrain.slope * to_heading
    for leg in range(4):
        state, settled = schedule.state[leg], swing.committed[leg]
        place = swing.target[leg] if settled else flat(row(ahead.foot, leg))
        preview.present[leg] = (place - flat(triple(ahead.com))) * to_heading
        this_stride = (is_airborne(state) or state == FootState.UNLOADING) and not settled
        stance = complex(
            body.stance[leg].real * stride.length, body.stance[leg].imag * stride.width
        )
        for landing in range(LANDINGS):
            strides = landing if this_stride else landing + 1
            time = max(time_for(clock, strides + clock.landing - clock.phase[leg]), 0.0)
            happens = (clock.walking or strides == 0) and time < preview.time[INTERVALS]
            preview.landing_time[leg, landing] = time if happens else -1.0
            turn = cmath.rect(1.0, goal.yaw_rate * (time + half_contact))
            preview.landing_place[leg, landing] = (stance + lead) * turn - lean


@kernel
def _share_load(
    tuning: Tuning,
    orders: Orders,
    ahead: Ahead,
    terrain: Terrain,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    trunk: Trunk,
    preview: Preview,
) -> None:
    """The vertical half of the pendulum: loads, then sinkage, then the CoM's height."""
    clock, to_heading, soft = schedule.clock, ahead.heading.conjugate(), orders.soft_pendulum
    slope, rate = terrain.slope * to_heading, tuning.height_bandwidth
    climb = inner(slope, preview.wanted)
    height, speed = ahead.com[2], ahead.com_velocity[2]
    wanted = trunk.height + ahead.com[2] - ahead.position[2]
    preview.com_height[0] = height
    for leg in range(4):
        depth = max(terrain.surface[leg] - ahead.foot[leg, 2], 0.0)
        preview.sinkage[0, leg] = depth if soft and not is_airborne(schedule.state[leg]) else 0.0

    for k in range(INTERVALS):
        start, end = preview.time[k], preview.time[k + 1]
        dt, total = end - start, 0.0
        for leg in range(4):
            preview.share[k, leg] = mean_load(clock, leg, start, end)
            total += preview.share[k, leg]
        # The height loop, taken implicitly so that a long interval cannot unsettle it.
        error = wanted + climb * start - height + dt * (climb - speed)
        feedback = (rate * rate * error + 2 * rate * (climb - speed)) / (1 + rate * dt) ** 2
        push = support(clock, total) * max(GRAVITY + feedback, _LEAST_PUSH * GRAVITY)
        height, speed, mean_height = rise(height, speed, push - GRAVITY, dt)

        floor = 0.0
        for leg in range(4):
            share = preview.share[k, leg] = preview.share[k, leg] / total if total > 1e-9 else 0.25
            _find_site(k, leg, goal, preview)
            force, compliance = ahead.mass * push * share, terrain.elastic[leg] * soft
            preview.sinkage[k + 1, leg], mean_sinkage = sink(
                preview.sinkage[k, leg], force, compliance, terrain.lag[leg], dt
            )
            last_site = (terrain.site[leg] - flat(triple(ahead.com))) * to_heading
            surface = terrain.surface[leg] + inner(slope, preview.site[k, leg] - last_site)
            floor += share * (surface - mean_sinkage)
        preview.com_height[k + 1] = height
        preview.arm[k] = max(mean_height - floor, SHORTEST_ARM * stride.longest_drop)
        preview.gain[k] = push / preview.arm[k]


@kernel
def _find_site(k: int, leg: int, goal: Goal, preview: Preview) -> None:
    preview.foothold[k, leg], preview.site[k, leg] = -1, preview.present[leg]
    for landing in range(LANDINGS):
        time = preview.landing_time[leg, landing]
        if 0 <= time < preview.time[k + 1]:
            travel = preview.wanted * time * complex(1.0, goal.yaw_rate * time / 2)
            preview.foothold[k, leg] = landing
            preview.site[k, leg] = travel + preview.landing_place[leg, landing]


@kernel
def _swing_legs(
    body: Body,
    ahead: Ahead,
    goal: Goal,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    preview: Preview,
) -> None:
    """The legs' momentum, which the base gives up, and its moment, which tips the pendulum."""
    clock, to_heading = schedule.clock, ahead.heading.conjugate()
    moment = -1j * flat(triple(ahead.angular_momentum)) * to_heading / ahead.mass
    along = body.leg_moment[0] + stride.counter_pitch * body.pitch_inertia
    crossing = ARRIVAL * stride.swing - stride.extraction
    velocity_miss = moment_miss = 0j
    for node in range(INTERVALS + 1):
        feet = 0j  # the sum of their velocities from the base
        for leg in range(4):
            hip = preview.wanted + 1j * goal.yaw_rate * body.stance[leg]
            phase = clock.phase[leg] + strides_in(clock, preview.time[node])
            feet -= hip
            if clock.stepping[leg] if phase < 1 else clock.walking:
                step = hip * clock.period
                if phase < 1 and is_airborne(schedule.state[leg]):
                    step = (swing.target[leg] - swing.start[leg]) * to_heading
                since = (
                    phase - math.floor(phase) - clock.transfer
                ) * clock.period - stride.extraction
                feet += trapezoid(since / crossing)[1] / crossing * step
        feet *= 1 / ahead.mass
        turn = preview.turn[node]
        velocity = complex(body.leg_mass[0] * feet.real, body.leg_mass[1] * feet.imag) * turn
        later = complex(along * feet.real, body.leg_moment[1] * feet.imag) * turn
        if node == 0:
            measured = preview.velocity - flat(triple(ahead.velocity)) * to_heading
            velocity_miss, moment_miss = measured - velocity, moment - later
        fading = math.exp(-preview.time[node] / (_FORGETTING * body.time_scale))
        preview.leg_velocity[node] = velocity + fading * velocity_miss
        later += fading * moment_miss
        if node > 0:
            k = node - 1
            held = min(preview.gain[k] * preview.arm[k] / GRAVITY, 1.0)  # 0 in flight
            dt = preview.time[node] - preview.time[k]
            preview.reaction[k] = held / (preview.arm[k] * dt) * (moment - later)
            preview.reaction[k] += flat(triple(ahead.outside_force)) * to_heading / ahead.mass
        moment = later
