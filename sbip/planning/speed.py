"""How quickly a foot can cross, and so how fast the robot can go on this ground.

Constants are in the robot's own units. The sinkage ratio is m·g/(2·stiffness·height).
"""

import math

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.records import DriveModel, Terrain
from sbip.planning.records import Orders, Stride
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, place_of_largest, total

ARRIVAL = 0.92  # a foot is over its foothold by this fraction of the swing
RAMP = 0.27  # of the crossing, spent speeding up; the same is spent slowing down
LOW_STEP = 0.2  # of the height: a higher step is a reflex, and may be rough
PEAK_TO_MEAN = 1 / (1 - RAMP)
_CORNER = 0.1  # of the crossing, over which a ramp ends, so that the torque has no step

_SHORTEST_AIR_TIME, _LONGEST_SWING = 0.6, 1.7
_SPEED_SHARE, _ACCELERATION_SHARE = 0.82, 0.75  # of what the joints can give a foot
_HEAVY_LEG = 0.066  # of the mass: a leg that moves this much with its foot gets half that share
_LEAST_LEVER = 0.7  # of a standing leg's
_LOW_TRAVEL, _HIGH_TRAVEL = 3.0, 1.9  # peak speed × time, per unit of a low and a high step
_DROP_TRAVEL = 1.6  # likewise, of the drop from one foothold to the next
_SPARE_TIME = 1.2  # times what the rise and fall need
_CRAWL = 0.06  # of the pace: always feasible

_STRETCH_TRAVEL = 1.0  # and of what a trailing leg must shorten by to pass under its hip
_SHARED_HIP = 0.1  # of the crossing's time: the hip both lifts a foot and sweeps it
_SPARE_STRENGTH = 1.9  # times a foot's load, to steer with
_DEEPEST_RUN = 0.32  # of the height: flight must not sink a foot further
# Times the top speed, for a foot that must catch up; and more per share of a stride in flight.
_SPARE_SPEED, _FLYING_SPARE = 1.05, 1.6
_BLIND_STANCE = 2.5  # delays of a stance, spent before it is felt and its load is answered
_PLOUGHING = 1.5  # print depths at the pace, likewise: a fast foot ploughs in before it bears
_LATEST_RUN = 0.17  # time scales of delay, at which a stance is too brief to aim a flight
_ROUGH_SLOWING = 5.0  # per unit of roughness over the height
_SMOOTH = 0.035  # of the height: roughness that does not slow it
# A static gait shifts its weight about. These lines and their bounds, in paces, are fitted to the
# speeds at which the bundled robots began to slip or fall in `sbip envelope --find speed`.
_STATIC_BY_SINKAGE = 0.25, -0.55, 0.0, 0.25
_STATIC_BY_LIFT = 0.0, 0.14, 0.08, 0.15


@kernel
def trapezoid(time: float) -> tuple[float, float, float]:
    """Distance, speed and acceleration of a crossing of unit length and unit duration."""
    edge, slope = min(time, 1 - time), PEAK_TO_MEAN / RAMP
    if edge <= 0:
        return (0.0 if time <= 0 else 1.0), 0.0, 0.0
    ramp = min(edge, RAMP)
    distance = slope * ramp * (edge - ramp / 2)
    acceleration = slope * clip((RAMP - edge) / _CORNER + 0.5, 0.0, 1.0)
    if time < 0.5:
        return distance, slope * ramp, acceleration
    return 1 - distance, slope * ramp, -acceleration


@kernel
def felt_mass(body: Body, drives: DriveModel, axis: int) -> float:
    """A leg's inertia at its foot, forward or upward, with the rotors as they have been learned."""
    mass = body.foot_mass[axis]
    for n in range(3):
        mass += drives.armature[body.leg_joints[0, n]] * body.gearing[axis, n] ** 2
    return mass


@kernel
def swing_acceleration(body: Body, drives: DriveModel) -> float:
    """Of a foot, forward, with the rotors as they have been learned."""
    stated = body.foot_mass[0]
    for n in range(3):
        stated += body.drives[body.leg_joints[0, n], 0] * body.gearing[0, n] ** 2
    return body.swing_acceleration * min(stated / felt_mass(body, drives, 0), 1.0)


@kernel
def swing_range(body: Body, stride: Stride, landing: float, speed: float) -> tuple[float, float]:
    """The shortest swing that the joints allow, and the longest that the legs' reach does."""
    low = min(stride.clearance, LOW_STEP * body.height)
    lever = (stride.height - low - body.foot_radius) / (body.height - body.foot_radius)
    foot_speed = _SPEED_SHARE * body.swing_speed * max(lever, _LEAST_LEVER)
    strain = PEAK_TO_MEAN * speed / (landing * (foot_speed + speed))
    by_speed = (strain * stride.transfer + stride.extraction) / max(ARRIVAL - strain, 1e-3)
    # The crossing time c, within the legs' acceleration, has c² = need·(c + the rest of the step).
    share = _ACCELERATION_SHARE / (1 + (body.leg_mass[0] / (_HEAVY_LEG * body.mass)) ** 4)
    need = PEAK_TO_MEAN / RAMP * speed / (landing * share * stride.swing_acceleration)
    crossing = need / 2 + math.sqrt(need * (need / 4 + stride.transfer + stride.extraction))
    up_and_down = (_LOW_TRAVEL * low + _HIGH_TRAVEL * (stride.clearance - low)) / stride.lift_speed
    drop = (
        stride.descent * (1 - stride.wariness) * speed * (stride.transfer + stride.swing) / landing
    )
    travel = speed * (stride.transfer + up_and_down) * (1 - landing) / (2 * landing)
    stretch = math.sqrt(stride.height**2 + travel**2) - stride.height
    up_and_down += (_DROP_TRAVEL * drop + _STRETCH_TRAVEL * stretch) / stride.lift_speed
    airborne = max(
        _SHORTEST_AIR_TIME * body.time_scale,
        up_and_down + _SHARED_HIP * by_speed,
        crossing / ARRIVAL,
    )

    reach = stride.reach * min(2 * landing, 1.0)  # a static gait must stay over its feet
    bearing = 2 * reach / max(speed, 1e-3) - stride.transfer
    by_reach = bearing * landing / (1 - landing) - stride.transfer
    by_balance = max(
        _LONGEST_SWING * body.time_scale, stride.extraction + _SPARE_TIME * up_and_down
    )
    return max(by_speed, stride.extraction + airborne), min(by_reach, by_balance)


@kernel
def _on(line: tuple[float, float, float, float], x: float) -> float:
    return clip(line[0] + line[1] * x, line[2], line[3])


@kernel
def choose_top_speed(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    drives: DriveModel,
    terrain: Terrain,
    flight: float,
    mass: float,
    stride: Stride,
) -> None:
    """The speed at which the shortest swing meets the longest, with the flight affordable.

    That is at most `flight`, a share of the stride.
    """
    ratio = terrain.elastic[place_of_largest(terrain.elastic)] * mass * GRAVITY / (2 * body.height)
    load = min(body.strength * body.mass / (mass * _SPARE_STRENGTH), _DEEPEST_RUN / (ratio + 1e-9))
    flight = clip((1 - 1 / load) / 2, 0.0, flight)
    flight *= max(1 - (drives.delay / (_LATEST_RUN * body.time_scale)) ** 2, 0.0)
    flight *= math.sqrt(stride.swing_acceleration / body.swing_acceleration)  # rotors roll a trunk
    stride.most_flight = flight * (orders.landing == 0.5)
    feasible, beyond = _CRAWL * body.pace, body.swing_speed
    spare = _SPARE_SPEED + _FLYING_SPARE * stride.most_flight
    ploughing = _PLOUGHING * total(terrain.cover) / 4 / body.pace**2
    for _ in range(12):
        speed = (feasible + beyond) / 2
        shortest, longest = swing_range(
            body, stride, orders.landing + stride.most_flight, spare * speed
        )
        longest -= _BLIND_STANCE * drives.delay + ploughing * speed
        feasible, beyond = (speed, beyond) if shortest <= longest else (feasible, speed)
    if orders.landing < 0.5:
        least = _on(_STATIC_BY_LIFT, body.lift_speed / body.pace)
        feasible = min(feasible, body.pace * max(_on(_STATIC_BY_SINKAGE, ratio), least))
    feasible /= 1 + _ROUGH_SLOWING * max(terrain.roughness / body.height - _SMOOTH, 0.0)
    stride.top_speed = tuning.top_speed if tuning.top_speed > 0 else feasible
