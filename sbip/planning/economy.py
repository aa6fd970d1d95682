"""What a stride costs the battery, and how near it comes to the robot's limits.

The leg is two equal links under a hip. It swings along cubics, and in stance pushes along itself.
"""

import math

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.planning.records import Stride
from sbip.robot.body import Body
from sbip.robot.envelope import CORNER
from sbip_kernels.compiled import kernel

Shape = tuple[float, float, float, float]
"""A stride's period; the share of it at which a foot lands; its transfer time; its tallness."""

CARRIED = 0.25  # of the trunk's velocity, that a foot lands with: to stop it would take more reach
STRONGEST = 0.8  # of a limit, that a plan may use: the rest corrects its errors
STEADY_LOAD = 0.6  # of a knee's torque, for a whole stance
FURTHEST = 0.7  # of a leg's length, from under its hip to a foothold: 45°
_SHORTEST_SWING, _LONGEST_SWING = 0.55, 1.9  # time scales, as is the next
_LONGEST_FLIGHT = 0.5
_USUAL_DELAY = 0.035  # time scales: that of the drives on which these margins were set


@kernel
def knee_lever(body: Body, leg: float) -> float:
    """The metres that a radian of the knee shortens a leg of this length by."""
    straight = body.straight_leg
    return math.sqrt(max(straight**2 - leg**2, (straight / 5) ** 2)) / 2


@kernel
def loaded_leg(
    body: Body, tuning: Tuning, stride: Stride, speed: float, shape: Shape
) -> tuple[float, float, float]:
    """The hip's height over a loaded foot's centre; that foot's sinkage, and its elastic part."""
    period, landing, transfer, tallness = shape
    load, bearing = stride.weight / (4 * (1 - landing)), period * (1 - landing)
    load *= bearing / (bearing + stride.lag / 2)  # a damper bears the rest
    longest, travel = body.longest_leg - stride.stroke, speed * (bearing + transfer) / 2
    travel += stride.leap / 2
    leg = math.sqrt(max(longest**2 - travel**2, (longest / 2) ** 2))
    leg = (
        leg * tallness
        if tuning.walking_height == 0
        else min(leg, tuning.walking_height + body.hip_height - body.foot_radius)
    )
    return leg, (stride.elastic + stride.plastic) * load, stride.elastic * load


@kernel
def _strain(use: float, limit: float) -> float:
    """The eighth power of their ratio: a sum of these is nearly that of the largest."""
    ratio = (use / limit) * (use / limit)
    return (ratio * ratio) * (ratio * ratio)


@kernel
def weigh_stride(
    body: Body, tuning: Tuning, stride: Stride, speed: float, shape: Shape
) -> tuple[float, float, float]:
    """The power, with the price of the velocity's error; a strain that is one at the limits; and
    the part of that which is the speed's."""
    period, landing, transfer, _ = shape
    swing, bearing = max(period * landing - transfer, 1e-3), period * (1 - landing)
    load, flight = stride.weight / (4 * (1 - landing)), period * max(landing - 0.5, 0.0)
    leg, sinkage, springy = loaded_leg(body, tuning, stride, speed, shape)
    lever, knee, time = knee_lever(body, leg), body.leg_joints[0, 2], body.time_scale
    travel = speed * (bearing + transfer) / 2
    trailing = math.sqrt(leg * leg + (travel + stride.behind) ** 2)

    # A damper keeps a foot down after its load has gone, and soil keeps its print.
    rise = stride.clearance + stride.cover + springy * stride.lag / (stride.lag + transfer)
    rise += 2 / 3 * (trailing - leg)  # it must also shorten, to pass under its hip
    rise += stride.step / 2  # the trunk climbs the rest
    middle = leg - sinkage - stride.clearance + rise / 2
    rise *= knee_lever(body, body.standing_leg) / knee_lever(body, middle)
    way = speed * (period - CARRIED * swing / 2) + stride.behind + stride.leap
    sweep, lift = 1.5 * way / swing - speed * (1 - CARRIED / 2), 3 * rise / swing
    heat = (12 * stride.swing_heat[0] * way**2 + 192 * stride.swing_heat[1] * rise**2) / swing**3
    heat += body.copper[knee] * (load * lever) ** 2 * (bearing - transfer / 3)
    work = stride.foot_mass[0] * (sweep**2 + speed**2) / 2 + stride.foot_mass[1] * lift**2
    vault, bounce = (speed * bearing) ** 2 / (8 * leg), GRAVITY * bearing * flight / 8
    work += load * (vault + bounce + sinkage * (0.5 + stride.lag / (transfer + stride.lag)))

    # A pendulum's speed dips along a parabola, whose deviation is 2/√45 of its depth. On two feet
    # any other error grows as the pendulum falls, until the next step catches it.
    ripple = 2 / math.sqrt(45) * speed * (bearing + transfer / 2) ** 2 * GRAVITY / (8 * leg)
    error = ripple**2 + stride.error**2 * math.exp(2 * (swing + 1.5 * transfer + flight) / time)
    power = 4 * (heat + work) / period + body.power * error / (tuning.energy_weight * body.pace**2)

    sinking = sinkage / transfer * (1 - math.exp(-transfer / (stride.lag + 1e-9)))
    effort, knee_speed = load * lever / body.torque_limit[knee], body.speed_limit[knee]
    swing_speed = body.swing_speed * max(middle / body.standing_leg, 0.5)
    haste = _strain(sweep, tuning.speed_share * swing_speed)
    haste += _strain(6 * way / swing**2, STRONGEST * stride.swing_acceleration)
    # A landing is answered late, and so is the error of that answer. The trunk goes on meanwhile.
    unanswered = 2 * speed * max(stride.delay - _USUAL_DELAY * time, 0.0)
    haste += _strain(travel + unanswered, FURTHEST * body.longest_leg)
    haste += _strain(speed * bearing / (2 * leg), math.sqrt(2) * stride.friction)
    strain = _strain(lift, body.lift_speed) + _strain(effort, STEADY_LOAD)
    sinking = sinking / (lever * knee_speed) + (1 - CORNER) * effort / 2
    strain += _strain(sinking, tuning.speed_share)
    strain += _strain(tuning.landing_speed / knee_lever(body, trailing), CORNER * knee_speed)
    lowest = max(body.folded_leg + stride.clearance, 2 * (body.trunk_depth + body.hip_height))
    strain += _strain(lowest, STRONGEST * max(leg - sinkage, 1e-3))
    grip = math.sqrt(min(stride.friction / tuning.friction, 1.0))  # with none, the trunk just tips
    strain += _strain(swing, _LONGEST_SWING * grip * time) + _strain(_SHORTEST_SWING * time, swing)
    strain += _strain(flight, _LONGEST_FLIGHT * time)
    return power, strain + haste, haste
