"""Step timing, clearance, stance and top speed: those that `economy` finds cheapest or possible."""

import math

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, DriveModel, Relief, Terrain
from sbip.estimation.relief import DEVIATIONS, PLAY
from sbip.estimation.support import LEVEL
from sbip.planning.economy import CARRIED, Shape, loaded_leg, weigh_stride
from sbip.planning.flights import longest_period
from sbip.planning.goal import STILL
from sbip.planning.records import FootState, Goal, Orders, Outlook, Schedule, Stride
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array
from sbip_kernels.vectors import (
    blend,
    clip,
    direction,
    flat,
    inner,
    length,
    norm,
    row,
    total,
    triple,
)

_PROBE = 0.01  # the step of the finite differences, in logarithms
_ADAPTING = 1.5  # the most that a logarithm changes by in a time scale
_CRAWL = 0.24  # of the pace: going slower eases nothing
_GROPING = 0.35  # of the pace: where any step may meet a riser, a retry must end before the next
_LOWEST = 0.9  # of the tallest stance
_MOST_FLIGHT = 0.7  # the latest landing of a trot, as a share of the stride
_STEP_BEARING = 0.14  # and how much sooner it is, on steps as tall as the robot
_WIDEST = 1.25  # of the standing track
_STEP_MISS = 0.1  # of a seen step: how far from its plan the trunk may be while it takes that


@kernel
def choose_stride(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    drives: DriveModel,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    outlook: Outlook,
    goal: Goal,
    schedule: Schedule,
    stride: Stride,
) -> None:
    first, clock = stride.swing == 0, schedule.clock
    elapsed = 1e9 if first else ahead.time - stride.chosen_at
    stride.chosen_at = ahead.time
    easing = 1 - blend(elapsed, 4 * body.time_scale)
    stride.step, stride.leap = easing * stride.step, easing * stride.leap
    for leg in range(4):
        stride.step = max(stride.step, relief.trust * outlook.step[leg])
        stride.leap = max(stride.leap, outlook.leap[leg])
    usual = CARRIED * goal.hip_speed * body.time_scale
    stride.behind = max(easing * stride.behind, _trailing(body, ahead, schedule) - usual)
    _take_stock(elapsed, body, tuning, drives, ahead, terrain, relief, goal, stride)
    speed = max(goal.hip_speed, length(flat(triple(ahead.velocity))) * clock.walking)
    if first:
        for i, value in enumerate((2 * body.time_scale, 0.5, tuning.transfer_time, 1.0)):
            stride.shape[i] = stride.fastest[i] = math.log(value)
        stride.feasible_speed = body.pace
    most = _ADAPTING * min(elapsed / body.time_scale, 0.1)
    slowest = max(math.log(longest_period(goal.hip_speed, body, outlook)), stride.shape[0] - most)
    for _ in range(40 if first else 1):
        _descend(1.0, most, speed, slowest, body, tuning, orders, stride, stride.shape)
        _find_top_speed(most, body, tuning, orders, stride)
    riser = max(DEVIATIONS * relief.doubt - LEVEL * body.height, 1e-9)
    blind = _GROPING * body.pace * math.sqrt((tuning.high_step - LEVEL * body.height / 2) / riser)
    # A foot does not sweep while it is in the ground: in its print, or on a spring's first third.
    period, landing, transfer, _ = fastest = _shape(stride.fastest, -1, 0.0)
    wading = max(relief.wading[0], relief.wading[1], relief.wading[2], relief.wading[3])
    buried = 1.5 * (stride.cover + wading + loaded_leg(body, tuning, stride, 0.0, fastest)[1] / 3)
    free = max(1 - buried / (body.lift_speed * (period * landing - transfer)), 1 / 2)
    top = max(tuning.speed_share * free * stride.feasible_speed, _CRAWL * body.pace)
    stride.top_speed = tuning.top_speed if tuning.top_speed > 0 else min(top, blind)

    shape = _shape(stride.shape, -1, 0.0)
    stride.period, stride.landing, stride.transfer, _ = shape
    stride.swing = stride.period * stride.landing - stride.transfer
    sideways = abs((flat(triple(ahead.velocity)) * ahead.heading.conjugate()).imag)
    wider = relief.doubt + stride.step / 2
    wider += outlook.waits * body.height  # to stand on three feet
    wider += max(sideways, goal.error) * body.time_scale / 2
    stride.track = min(clock.width + wider / abs(body.stance[0].imag), max(clock.width, _WIDEST))
    standing, sinkage, springy = loaded_leg(body, tuning, stride, speed, shape)
    splay = abs(body.stance[0].imag) * stride.track - abs(body.hip[0, 1])
    upright = math.sqrt(max(standing**2 - splay**2 * (tuning.walking_height == 0), standing**2 / 4))
    stride.height = upright - springy + body.foot_radius - body.hip_height
    stride.height += 1.5 * _STEP_MISS * stride.step  # a foot passes between its hip and the edge
    if not clock.walking:
        firm = body.height if tuning.walking_height == 0 else tuning.walking_height
        stride.height = firm - stride.elastic * stride.weight / 4
    yielding = 2 / 3 * (sinkage - springy) / (stride.transfer + stride.lag)
    stride.landing_speed = max(tuning.landing_speed, yielding)


@kernel
def _trailing(body: Body, ahead: Ahead, schedule: Schedule) -> float:
    """How far a foot that is about to lift is behind the end of an even stance."""
    clock, velocity, most = schedule.clock, flat(triple(ahead.velocity)), 0.0
    travel = length(velocity) * clock.period * (1 - clock.landing + clock.transfer) / 2
    for leg in range(4):
        if schedule.state[leg] == FootState.UNLOADING:
            usual = flat(triple(ahead.position)) + body.stance[leg] * ahead.heading
            behind = inner(usual - flat(row(ahead.foot, leg)), direction(velocity))
            most = max(most, behind - travel)
    return most


@kernel
def _find_top_speed(
    most: float, body: Body, tuning: Tuning, orders: Orders, stride: Stride
) -> None:
    """One step towards the speed that strains the easiest stride to the limit."""
    speed = stride.feasible_speed
    _descend(0.0, most, speed, math.inf, body, tuning, orders, stride, stride.fastest)
    haste = weigh_stride(body, tuning, stride, speed, _shape(stride.fastest, -1, 0.0))[2]
    change = clip(-math.log(max(haste, 1e-9)) / 8, -most, most)
    stride.feasible_speed = max(speed * math.exp(change), _CRAWL * body.pace)


@kernel
def _take_stock(
    elapsed: float,
    body: Body,
    tuning: Tuning,
    drives: DriveModel,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    goal: Goal,
    stride: Stride,
) -> None:
    gain = blend(elapsed, body.time_scale)
    stride.elastic += gain * (total(terrain.elastic) / 4 - stride.elastic)
    stride.plastic += gain * (
        (total(terrain.compliance) - total(terrain.elastic)) / 4 - stride.plastic
    )
    stride.lag += gain * (total(terrain.lag) / 4 - stride.lag)
    stride.cover += gain * ((total(terrain.cover) + total(relief.wading)) / 4 - stride.cover)
    stride.friction, stride.weight = terrain.friction, ahead.mass * GRAVITY
    stride.delay = drives.delay
    for axis in range(2):
        stated = stride.foot_mass[axis] = body.foot_mass[axis]
        for n in range(3):
            joint, gearing = body.leg_joints[0, n], body.gearing[axis, n] ** 2
            stated += body.drives[joint, 0] * gearing
            stride.foot_mass[axis] += drives.armature[joint] * gearing
        heavier = stride.foot_mass[axis] / stated
        stride.swing_heat[axis] = body.swing_heat[axis] * heavier**2
        if axis == 0:
            stride.swing_acceleration = body.swing_acceleration / max(heavier, 1.0)

    # A foot has about half a time scale to rise in, and must first get out of the ground.
    least, highest = (
        LEVEL * body.height,
        min(tuning.high_step, body.lift_speed * body.time_scale / 2),
    )
    # Soil's surface is known only as well as its prints, and its drag grows with the speed squared.
    least += min(stride.cover, least / 2) * (1 + 2 / 3 * (goal.hip_speed / body.pace) ** 2)
    highest -= stride.cover + stride.elastic * stride.weight / 3
    rise = relief.rise / (1 + (2 * goal.error / body.pace) ** 2)  # a fall is caught first
    stride.clearance = clip(least + rise, least, max(highest, least))
    if tuning.step_height > 0:
        startled = relief.startle > tuning.step_height / 8
        stride.clearance = max(tuning.step_height, stride.clearance * startled)
    stride.clearance += _STEP_MISS * stride.step
    play = PLAY * body.height  # to find known ground with, and as much again for a drop
    # On a spring, a leg that is a little short loses only a little of its load.
    stroke = play * play / math.hypot(play, stride.elastic * stride.weight / 2)
    stroke += min(max(relief.falling, relief.doubt / DEVIATIONS), play)
    stroke /= 1 + total(relief.blocks)  # at a riser it is height that is needed
    # On a slope, the foot is lower at one end of its stance than under the hip.
    travel = goal.hip_speed * stride.period * (1 - stride.landing) / 2
    stroke += travel * length(flat(triple(relief.normal)))
    stride.stroke = max(stroke, terrain.unfelt * (body.longest_leg - body.standing_leg))
    stumble = (relief.doubt / DEVIATIONS + 2 * _STEP_MISS * stride.step) / body.time_scale
    stride.error = norm((STILL * body.pace, goal.error / 2, stumble))


@kernel
def _shape(logs: Array, which: int, change: float) -> Shape:
    return (
        math.exp(logs[0] + change * (which == 0)),
        math.exp(logs[1] + change * (which == 1)),
        math.exp(logs[2] + change * (which == 2)),
        math.exp(logs[3] + change * (which == 3)),
    )


@kernel
def _descend(
    thrift: float,
    most: float,
    speed: float,
    slowest: float,
    body: Body,
    tuning: Tuning,
    orders: Orders,
    stride: Stride,
    logs: Array,
) -> None:
    """One Newton step in each of a shape's logarithms. With no `thrift`, only the strain counts.

    `slowest` bounds the period's.
    """
    # On steps, the feet must also lift the trunk, and so stay down for longer.
    latest = max(_MOST_FLIGHT - _STEP_BEARING * stride.step / body.height, 0.5)
    latest = latest if orders.landing == 0.5 else orders.landing
    for which in range(4):
        slope = curvature = 0.0
        for probe in (-1, 0, 1):
            power, strain, _ = weigh_stride(
                body, tuning, stride, speed, _shape(logs, which, probe * _PROBE)
            )
            cost = thrift * power + strain * body.weight * body.pace
            slope, curvature = slope + probe * cost / 2, curvature + (3 * abs(probe) - 2) * cost
        logs[which] -= clip(_PROBE * slope / max(curvature, 1e-12), -most, most)
        logs[0] = min(logs[0], slowest)
        if tuning.stride_period > 0:
            logs[0] = math.log(tuning.stride_period)
        logs[1] = clip(logs[1], math.log(orders.landing), math.log(latest))
        landing = math.exp(logs[1])
        longest = logs[0] + math.log(min(landing, 1 - landing) / 2)
        logs[2] = min(max(logs[2], math.log(tuning.transfer_time)), longest)
        logs[3] = clip(logs[3], math.log(_LOWEST), 0.0)
