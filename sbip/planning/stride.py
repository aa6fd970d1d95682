"""Step timing, clearance and body height, derived from the robot and the ground.

Constants are in the robot's own units: its height, its time scale √(height/g), and its pace
√(g·height). They were fitted on the mixed trials of `benchmarks/hazards.py`, seeds below 10 000.
"""

import math

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, DriveModel, Terrain
from sbip.planning.economy import frugal_landing, frugal_posture, frugal_swing
from sbip.planning.records import Caution, Goal, Orders, Schedule, Stride
from sbip.planning.speed import LOW_STEP, choose_top_speed, swing_acceleration
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    blend,
    clip,
    direction,
    inner,
    length,
    place_of_largest,
    total,
)

_AIR_TIME, _HURRIED_AIR, _ALERT_AIR = 0.8, -0.15, -0.08  # the usual, and what each adds
_GROUNDED_AIR, _SOME_FLIGHT = 0.4, 0.03  # at speed with less flight than this, to get across
# Up a dune every sway and every long stance digs, and a foot that brushes the slope stops the
# trunk. So it goes low, in quick, narrow and high steps.
_DUNE_AIR, _DUNE_CROUCH, _DUNE_NARROWING, _DUNE_ALERT = -0.22, 0.14, 0.42, 0.6
_FIRM, _BRISK, _FAST = (
    0.05,
    0.28,
    0.5,
)  # a sinkage ratio, and the speeds over which it starts to run
_THRIFTY_LANDING = 1.3  # the share more: a firm landing stays down
_SETTLING = 2.0  # time scales in which the margin and the tallness follow the energy model
_LABOURED_AIR = 0.28  # what hard going adds for slow knees
# They are then planned to lift a foot this share faster than they can when standing. A knee gains
# leverage as it folds, and a low step loses less than a long wait on two feet does.
_LABOURED_LIFT = 0.5
_LABOURED_SPLAY, _LABOURED_WIDTH = 0.05, 0.2  # of the standing stance's length and width
_LABOURED_PITCH = 0.8  # the share less: pitching takes knee speed from the feet
# Of a stride, at most. Heavy rotors roll a trunk that flies for longer, so only a sprint risks it.
_RUNNING_FLIGHT, _SPRINTING_FLIGHT = 0.11, 0.04
_SPRINT = 0.3  # of the pace, beyond the pace
_FLIGHT_CLEARANCE = 0.05  # per share of a stride in flight, where the trunk tilts unchecked
_WADING = 0.2  # of a print's depth: it stands that much taller, to keep its knees out of the soil
_WARY_SOIL = 0.5  # the wariness on it
_LONGEST_TRANSFER = 1.5
_STEADY, _URGENT = 0.5, 0.1  # the time in which the swing's length follows
_FIRMING = 1.0  # and the transfer's, on ground that firms; ground that softens is urgent
_SINKING_SPEED, _SINKING_LIFT = 1.05, 0.86  # of the pace, and of the speed at which a foot can rise
_QUICK_TRANSFER = 0.3  # of the usual, after a push, on soil, at speed, or to leave time for flight
_ALERT_QUICKNESS = 0.7  # how far towards that after a stumble
_LANDING_SHARE = 0.7  # of the speed at which the foot will sink
_FIRST_MARGIN, _HURRIED_CLEARANCE, _MOST_ROUGH_CLEARANCE = 0.09, 0.05, 0.15
_PER_ROUGHNESS, _PER_COVER = 1.3, 0.9  # clearance for each unit of these
# Of the high step. A foot that must catch a push has no time for more, the kick of lifting it digs
# its partner into soil, and downhill there is nothing to clear.
_HURRIED_ALERT, _SOIL_ALERT, _DOWNHILL_ALERT = 0.4, 0.3, 0.33
_WIDENING, _ALERT_WIDTH = 0.3, 0.85  # of the standing track, and of that wider one
# Of the standing stance, added among obstacles, where a foot may bear late or not at all. After a
# push the legs need most of that room to step sideways.
_BRACED_WIDTH, _BRACED_LENGTH, _HURRIED_BRACING = 0.39, 0.1, 0.7
_REACH, _EASY_LEG, _ALERT_LEG, _LONGEST_LEG = 0.62, 0.96, 0.86, 0.99  # of the longest leg,
_FOLDED_LEG, _LEAST_EASY_DROP = 0.3, 0.55  # as are these
_FURTHEST_LOAD = 0.8  # of a foot's full load, under which its leg is longest
_UNFOLDED, _BELLY_ROOM = 1.1, 0.1  # of the shortest leg; of the height
_CROUCHING_STRENGTH = 1.7  # weaker knees cannot afford to crouch
_MOST_COUNTER_PITCH = 0.22  # rad, per stride of the feet's summed travel
_THRIFTY_PITCH = 0.16  # less, at speed on firm ground, where the feet would slip to give it
# On springs the load cannot be shifted quickly, so the pitch must also take up the pendulum's
# ripple: as much as for legs of this share of the mass, per unit of sinkage ratio.
_SPRINGY_PITCH = 0.009
_STEEP = 0.3  # the gradient at which there is no grip to spare for a smooth ride


@kernel
def choose_stride(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    drives: DriveModel,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    goal: Goal,
    schedule: Schedule,
    stride: Stride,
) -> None:
    """Fit the stride to the softest ground under any foot."""
    clock, speed, first = schedule.clock, goal.hip_speed, stride.swing == 0
    landing = min(orders.landing, 0.5) if first else clock.landing
    elapsed = 1e9 if first else ahead.time - stride.chosen_at
    stride.chosen_at = ahead.time
    if first:
        stride.height, stride.margin = tuning.walking_height, _FIRST_MARGIN * body.height
    foot_load = ahead.mass * GRAVITY / (4 * (1 - landing))
    stride.wariness = max(caution.alert, caution.hurry, caution.labour, _WARY_SOIL * caution.soil)
    ease = (1 - max(stride.wariness, caution.soil)) / (1 + (stride.give / _FIRM) ** 2)
    stride.thrift = ease * _briskness(body, speed)
    _fit_to_ground(
        body, tuning, orders, terrain, caution, schedule.buried, foot_load, elapsed, stride
    )
    climb = inner(terrain.slope, direction(goal.limited_velocity) * ahead.heading)
    stride.descent = max(-climb, 0.0)
    asked = max(speed, goal.asked_speed)
    flight = _RUNNING_FLIGHT * _briskness(body, asked)
    flight += _SPRINTING_FLIGHT * clip((asked / body.pace - 1) / _SPRINT, 0.0, 1.0)
    most = (_RUNNING_FLIGHT + _SPRINTING_FLIGHT) * (1 - caution.labour)
    stride.swing_acceleration = swing_acceleration(body, drives)
    choose_top_speed(body, tuning, orders, drives, terrain, most, ahead.mass, stride)
    stride.most_flight = min(stride.most_flight, flight * (1 - caution.labour))
    limited = min(speed, stride.top_speed)
    _choose_swing(body, tuning, drives, terrain, caution, landing, limited, elapsed, stride)
    if clock.walking:
        margin, tallness = frugal_posture(body, drives, terrain, stride, limited, landing)
        gain = blend(elapsed, _SETTLING * body.time_scale)
        stride.margin += gain * (margin - stride.margin)
        stride.tallness += gain * (tallness - stride.tallness)
    stride.landing = orders.landing
    if stride.most_flight > 0:
        stride.landing = frugal_landing(body, drives, terrain, stride, limited, landing)
    wary = max(_ALERT_WIDTH * max(caution.alert, caution.labour), caution.hurry)
    stride.width = max(clock.width, min(clock.width + _WIDENING, 1.0) * wary)
    braced = caution.alert * (1 - caution.soil)
    stride.width += _BRACED_WIDTH * braced * (1 - _HURRIED_BRACING * caution.hurry)
    stride.width += _LABOURED_WIDTH * caution.labour
    stride.width *= 1 - _DUNE_NARROWING * caution.dune
    stride.length = 1 + _LABOURED_SPLAY * caution.labour + _BRACED_LENGTH * braced

    # The trunk can take up the swing legs' moment by pitching against it, within reason.
    level = (1 - max(caution.alert, caution.hurry)) / (1 + (length(terrain.slope) / _STEEP) ** 4)
    moment = body.leg_mass[0] * body.height + body.leg_moment[0]
    period = (stride.transfer + stride.swing) / landing
    most = (_MOST_COUNTER_PITCH - _THRIFTY_PITCH * stride.thrift) / max(speed * period, 1e-3)
    moment += _SPRINGY_PITCH * stride.give * body.mass * body.height
    pitch = clip(tuning.counter_pitch * moment / body.pitch_inertia, 0.0, most)
    pitch *= 1 - _LABOURED_PITCH * caution.labour
    stride.counter_pitch, stride.smoothness = -level * pitch, level * min(2 * landing, 1.0)

    # A foot is never at its deepest and its furthest at once: it is furthest while the load passes.
    travel = speed * period * (1 - landing) / 2
    load = _FURTHEST_LOAD * foot_load if clock.walking else 0.0
    _choose_height(body, tuning, terrain, caution, ahead.mass, load, travel, stride)


@kernel
def _briskness(body: Body, speed: float) -> float:
    return clip((speed / body.pace - _BRISK) / (_FAST - _BRISK), 0.0, 1.0)


@kernel
def _fit_to_ground(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    terrain: Terrain,
    caution: Caution,
    lately_buried: float,
    foot_load: float,
    elapsed: float,
    stride: Stride,
) -> None:
    """The load passes as fast as a foot may sink, and the swing starts from the footprint."""
    softest = place_of_largest(terrain.elastic)
    sinkage = min(terrain.elastic[softest] * foot_load, body.height)
    stride.lift_speed = body.lift_speed * (1 + _LABOURED_LIFT * caution.labour)
    stride.sinking_speed = min(_SINKING_LIFT * stride.lift_speed, _SINKING_SPEED * body.pace)
    quick = 1.0 if orders.landing > 0.5 else max(caution.hurry, caution.soil, stride.thrift)
    quick = max(quick, _ALERT_QUICKNESS * caution.alert)
    usual = tuning.transfer_time * (1 - (1 - _QUICK_TRANSFER) * quick)
    stride.give = sinkage / body.height
    transfer = max(min(sinkage / stride.sinking_speed, _LONGEST_TRANSFER * body.time_scale), usual)
    urgency = 1.0 if transfer > stride.transfer else caution.hurry
    patience = (_FIRMING + urgency * (_URGENT - _FIRMING)) * body.time_scale
    stride.transfer += blend(elapsed, patience) * (transfer - stride.transfer)
    sinking = _LANDING_SHARE * sinkage / stride.transfer
    firmly = 1 + caution.soil + _THRIFTY_LANDING * stride.thrift
    stride.landing_speed = max(tuning.landing_speed * firmly, sinking)
    # The damper keeps a foot down after its load has gone.
    buried = sinkage * min(terrain.lag[softest] / stride.transfer, 1.0)
    stride.extraction = max(buried, lately_buried) / stride.sinking_speed

    rough = min(_PER_ROUGHNESS * terrain.roughness, _MOST_ROUGH_CLEARANCE * body.height)
    clearance = stride.margin + rough
    clearance += _PER_COVER * total(terrain.cover) / 4 + caution.wading * body.height
    flight = max(stride.landing - 0.5, 0.0)
    clearance += (caution.hurry * _HURRIED_CLEARANCE + flight * _FLIGHT_CLEARANCE) * body.height
    if tuning.step_height > 0:
        clearance = tuning.step_height
    alert = caution.alert * (1 - (1 - _HURRIED_ALERT) * caution.hurry)
    lower = (1 - _SOIL_ALERT) * caution.soil - (_DUNE_ALERT - _SOIL_ALERT) * caution.dune
    alert *= 1 - max(lower, 0.0) * (total(caution.blocks) == 0)
    alert *= 1 - (1 - _DOWNHILL_ALERT) * min(stride.descent / _STEEP, 1.0)
    stride.clearance = clearance + alert * max(caution.high_step - sinkage - clearance, 0.0)
    stride.reach = _REACH * body.longest_leg


@kernel
def _choose_swing(
    body: Body,
    tuning: Tuning,
    drives: DriveModel,
    terrain: Terrain,
    caution: Caution,
    landing: float,
    speed: float,
    elapsed: float,
    stride: Stride,
) -> None:
    extra = caution.hurry * _HURRIED_AIR + (1 - caution.hurry) * caution.alert * _ALERT_AIR
    extra += _LABOURED_AIR * caution.labour + _DUNE_AIR * caution.dune
    extra += _GROUNDED_AIR * stride.thrift * max(1 - stride.most_flight / _SOME_FLIGHT, 0.0)
    stride.natural_swing = stride.extraction + (_AIR_TIME + extra) * body.time_scale
    swing, _ = frugal_swing(body, drives, terrain, stride, speed, landing)
    urgency = max(caution.alert, caution.hurry)
    if tuning.stride_period > 0:
        stride.transfer = min(stride.transfer, tuning.stride_period * landing / 2)
        asked = tuning.stride_period * landing - stride.transfer
        swing = asked + urgency * (swing - asked)
    patience = (_STEADY + urgency * (_URGENT - _STEADY)) * body.time_scale
    stride.swing += blend(elapsed, patience) * (swing - stride.swing)


@kernel
def _choose_height(
    body: Body,
    tuning: Tuning,
    terrain: Terrain,
    caution: Caution,
    mass: float,
    foot_load: float,
    travel: float,
    stride: Stride,
) -> None:
    """Sink with the feet, and further if a loaded leg would straighten, but keep room to swing."""
    standing_load = mass * GRAVITY / 4
    softest = terrain.elastic[place_of_largest(terrain.elastic)]
    deepest = softest * max(foot_load, standing_load)
    foot_drop, leg = body.foot_radius - body.hip_height, body.longest_leg
    stride.longest_drop = foot_drop + _LONGEST_LEG * leg
    easy_leg = (_EASY_LEG + stride.thrift * (_LONGEST_LEG - _EASY_LEG)) * leg
    easy_leg = max(easy_leg, 0.0 if foot_load > 0 else body.height - foot_drop)
    easy_drop = foot_drop + math.sqrt(max(easy_leg**2 - travel**2, (_LEAST_EASY_DROP * leg) ** 2))
    standing = tuning.walking_height - total(terrain.elastic) / 4 * standing_load
    standing += _WADING * total(terrain.cover) / 4 + stride.tallness
    wanted = min(standing, easy_drop - deepest)
    wanted -= _DUNE_CROUCH * caution.dune * body.height
    crouch = caution.alert * clip(body.strength - _CROUCHING_STRENGTH, 0.0, 1.0)
    wanted -= crouch * max(wanted + deepest - foot_drop - _ALERT_LEG * leg, 0.0)
    folded = foot_drop + max(_UNFOLDED * body.shortest_leg, _FOLDED_LEG * leg)
    folded += min(stride.clearance, LOW_STEP * body.height)
    lowest = max(folded, body.trunk_depth + _BELLY_ROOM * body.height)
    stride.height = max(wanted, min(lowest, stride.longest_drop - deepest))
