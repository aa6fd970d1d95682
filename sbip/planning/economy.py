"""The swing time, duty, clearance and height of least energy, on the believed ground and drives.

The model counts a foot's positive work over a stride. What saves work costs sureness, which has a
price as well: long steps let the speed ripple and answer a push late, flight is less sure than
stance, a low foot scuffs, and a tall stance has no stroke left to reach down with.
"""

import math

from sbip.core.signals import GRAVITY
from sbip.estimation.records import DriveModel, Terrain
from sbip.planning.records import Stride
from sbip.planning.speed import ARRIVAL, PEAK_TO_MEAN, felt_mass, swing_range
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, total

_RISING_SPEED = 3.0  # a foot's peak vertical speed × the swing's time, per unit of rise
_SWING_WASTE = 3.5  # times the foot's own energy: joints brake each other. Fitted to Go2's CoT
# Prices, as powers in units of weight × pace:
_READINESS = 0.2  # for the square of a time scale more, or less, than the natural swing
_WARY_READINESS = 8.0  # times that, when wary
_RIPPLE = 2.0  # for the square of the speed's ripple, in paces
_SOFT_RIPPLE = 13.0  # more per unit of sinkage ratio: load cannot be shifted quickly on springs
_FLIGHT, _WARY_FLIGHT = 0.02, 1.0  # for the share of a stride in flight; and more when wary
_TIGHTNESS = 3.0  # for the square of the share by which the swings possible lack room
_ROOM = 1.2  # the longest swing over the shortest, that leaves enough
_SCUFFING = 3e-5  # for the inverse square of a foot's margin over the ground, in heights
# Times more where the surface is in doubt: per unit of sinkage ratio, and per height of a print.
_SPRING_SCUFFING, _SOIL_SCUFFING = 12.0, 140.0
_STILTED = 0.3  # for the square of the height above the usual, in heights
_PROBE = 0.02  # of the swing, and of a stride: the step of the finite differences
_LARGEST_MOVE = 10.0  # probes


@kernel
def _knee_lever(body: Body, leg: float) -> float:
    """Of two equal links whose ends are `leg` apart: the metres that a radian draws them in."""
    straight = body.straight_leg
    return math.sqrt(max(straight**2 - leg**2, (straight / 5) ** 2)) / 2


@kernel
def step_work(
    body: Body,
    drives: DriveModel,
    terrain: Terrain,
    stride: Stride,
    speed: float,
    swing: float,
    landing: float,
    higher: float = 0.0,
    taller: float = 0.0,
) -> float:
    """Of one leg over one stride, in joules, were the step `higher` and the stance `taller`."""
    period = (stride.transfer + swing) / landing
    forward, upward = felt_mass(body, drives, 0), felt_mass(body, drives, 1)
    # A straighter knee must turn further to lift a foot, and the hip less far to sweep it.
    leg = stride.height + body.hip_height - body.foot_radius
    upward *= (_knee_lever(body, leg) / _knee_lever(body, leg + taller)) ** 2
    forward -= (forward - body.foot_mass[0]) * (1 - (leg / (leg + taller)) ** 2)
    crossing = max(ARRIVAL * swing - stride.extraction, swing / 4)
    peak = speed * (PEAK_TO_MEAN * period / crossing - 1)
    rise = stride.clearance + higher + stride.extraction * stride.sinking_speed
    swinging = forward * (peak**2 + speed**2) / 2 + upward * (_RISING_SPEED * rise / swing) ** 2

    swinging *= _SWING_WASTE

    load, stance = body.weight / (4 * (1 - landing)), period * (1 - landing)
    # The hip and the knee oppose each other.
    vaulting = (speed * stance) ** 2 / (8 * (stride.height + taller))
    bounce = GRAVITY * stance * period * max(landing - 0.5, 0.0) / 8
    # A trunk that bounces in time with a spring spares the legs that much of their stroke.
    springy = total(terrain.elastic) / 4 * load
    yielding = total(terrain.compliance) / 4 * load - springy
    return swinging + load * (vaulting + abs(bounce - springy / 2) + yielding / 2)


@kernel
def step_cost(
    body: Body,
    drives: DriveModel,
    terrain: Terrain,
    stride: Stride,
    speed: float,
    swing: float,
    landing: float,
) -> float:
    period = (stride.transfer + swing) / landing
    work = step_work(body, drives, terrain, stride, speed, swing, landing)
    contact = (period * (1 - landing) + stride.transfer) / body.time_scale
    ripple = speed / body.pace * contact**2 / 8 * (1 + _SOFT_RIPPLE * stride.give)
    readiness = _READINESS * (1 + _WARY_READINESS * stride.wariness)
    return (
        4 * work / (period * body.weight * body.pace)
        + readiness * ((swing - stride.natural_swing) / body.time_scale) ** 2
        + _RIPPLE * ripple**2
        + (_FLIGHT + _WARY_FLIGHT * stride.wariness) * (landing - 0.5)
    )


@kernel
def _downhill(before: float, here: float, after: float) -> float:
    """Newton's step from three costs a probe apart, in probes."""
    curvature = max(before - 2 * here + after, 1e-9)
    return clip((before - after) / (2 * curvature), -_LARGEST_MOVE, _LARGEST_MOVE)


@kernel
def frugal_swing(
    body: Body, drives: DriveModel, terrain: Terrain, stride: Stride, speed: float, landing: float
) -> tuple[float, float]:
    """One step from the present swing towards the best that the legs allow; and its cost."""
    swing = stride.swing if stride.swing > 0 else stride.natural_swing
    probe = _PROBE * swing
    swing += probe * _downhill(
        step_cost(body, drives, terrain, stride, speed, swing - probe, landing),
        step_cost(body, drives, terrain, stride, speed, swing, landing),
        step_cost(body, drives, terrain, stride, speed, swing + probe, landing),
    )
    shortest, longest = swing_range(body, stride, landing, speed)
    swing = clip(swing, shortest, max(shortest, longest))
    swing = min(swing, stride.natural_swing + body.time_scale)
    tight = max(_ROOM - longest / shortest, 0.0)
    return swing, step_cost(
        body, drives, terrain, stride, speed, swing, landing
    ) + _TIGHTNESS * tight**2


@kernel
def frugal_landing(
    body: Body, drives: DriveModel, terrain: Terrain, stride: Stride, speed: float, landing: float
) -> float:
    """Likewise, the share of a trot's stride that a foot spends in the air."""
    landing = max(landing, 0.5) + _PROBE  # so that the probes keep to gaits with flight
    landing += _PROBE * _downhill(
        frugal_swing(body, drives, terrain, stride, speed, landing - _PROBE)[1],
        frugal_swing(body, drives, terrain, stride, speed, landing)[1],
        frugal_swing(body, drives, terrain, stride, speed, landing + _PROBE)[1],
    )
    return clip(landing, 0.5, 0.5 + stride.most_flight)


@kernel
def posture_cost(
    body: Body,
    drives: DriveModel,
    terrain: Terrain,
    stride: Stride,
    speed: float,
    landing: float,
    higher: float,
    taller: float,
) -> float:
    period = (stride.transfer + stride.swing) / landing
    work = step_work(body, drives, terrain, stride, speed, stride.swing, landing, higher, taller)
    cover = total(terrain.cover) / (4 * body.height)
    scuffing = _SCUFFING * (1 + _SPRING_SCUFFING * stride.give + _SOIL_SCUFFING * cover)
    risk = scuffing * (body.height / (stride.margin + higher)) ** 2
    risk += _STILTED * ((stride.tallness + taller) / body.height) ** 2
    power = 4 * work / (period * body.weight * body.pace)
    return power + (1 + _WARY_READINESS * stride.wariness) * risk


@kernel
def frugal_posture(
    body: Body, drives: DriveModel, terrain: Terrain, stride: Stride, speed: float, landing: float
) -> tuple[float, float]:
    """One step towards the best margin and tallness. It never crouches to save work.

    The work leaves out the heat of a bent knee's motor, so it would flatter a crouch.
    """
    probe = _PROBE * stride.margin
    here = posture_cost(body, drives, terrain, stride, speed, landing, 0.0, 0.0)
    higher = probe * _downhill(
        posture_cost(body, drives, terrain, stride, speed, landing, -probe, 0.0),
        here,
        posture_cost(body, drives, terrain, stride, speed, landing, probe, 0.0),
    )
    taller = probe * _downhill(
        posture_cost(body, drives, terrain, stride, speed, landing, 0.0, -probe),
        here,
        posture_cost(body, drives, terrain, stride, speed, landing, 0.0, probe),
    )
    return stride.margin + higher, max(stride.tallness + taller, 0.0)
