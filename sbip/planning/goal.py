"""The user's command, made into a motion of the base that the robot can follow."""

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.records import Estimate, Reading, Terrain
from sbip.planning.records import Caution, Goal, Headway, Orders, Schedule, Stride
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, flat, inner, length, shorten, triple

_SIDEWAYS_COST = 2.5  # legs have less room sideways
_GRIP_SHARE = 0.3  # of the friction, that a change of command may use
_GENTLE_START = 0.75  # of the acceleration, withheld until the feet have felt the ground
_SMOOTHING = 0.4  # time scales
_LEAST_COMMAND = 1e-3  # of the pace
# Of the height: how far a hip may pass its blocked foot. Held back at once, it would put that foot
# down on the edge.
_FIRST_OVERHANG, _OVERHANG = 0.72, 0.22
_SLID_OVERHANG = 0.0  # and one that has slid back
_DUNE_OVERHANG = 0.4  # more where what blocks a foot is a slope that gives way
_BACKING = 0.1  # of the pace
_LEASH = 0.33  # of the height: the most lag that is made up, so that a push or a snag is forgiven
_SOIL_LEASH = 0.1  # more against the steady drag of soil
_DUNE_LEASH = -0.19  # and less up a dune, where more thrust only digs
_RUNNING_LEASH = 0.15  # and at the pace: a fast foot lands a little short, which speeds the trunk


@kernel
def _hip_speed(body: Body, velocity: complex, yaw_rate: float) -> float:
    fastest = 0.0
    for leg in range(4):
        hip = velocity + 1j * yaw_rate * body.stance[leg]
        fastest = max(fastest, length(complex(hip.real, _SIDEWAYS_COST * hip.imag)))
    return fastest


@kernel
def govern(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    reading: Reading,
    estimate: Estimate,
    terrain: Terrain,
    caution: Caution,
    headway: Headway,
    stride: Stride,
    schedule: Schedule,
    goal: Goal,
) -> None:
    """Scale the command down to the top speed, keeping its curve, and bound its acceleration."""
    dt, velocity, yaw_rate = reading.dt, flat(triple(headway.asked)), headway.asked[2]
    goal.asked_speed = speed = _hip_speed(body, velocity, yaw_rate)
    goal.moves = headway.effort * speed > _LEAST_COMMAND * body.pace
    briskness = min(
        body.time_scale / (stride.transfer + stride.swing), 1.0
    )  # slow steps act slowly
    acceleration = tuning.acceleration * briskness * (1 - _GENTLE_START * terrain.unknown)
    acceleration = min(acceleration, _GRIP_SHARE * terrain.friction * GRAVITY)
    scale = 0.0
    if goal.moves and orders.may_step and schedule.clock.walking:
        centripetal = length(velocity) * abs(yaw_rate)
        scale = min(stride.top_speed / speed, (acceleration / (centripetal + 1e-9)) ** 0.5)
        scale = min(scale, headway.effort)

    change = (scale * velocity - goal.limited_velocity) * blend(dt, _SMOOTHING * body.time_scale)
    goal.limited_velocity += shorten(change, acceleration * dt)
    most = acceleration / length(body.stance[0])
    turning = (scale * yaw_rate - goal.yaw_rate) / (dt + _SMOOTHING * body.time_scale)
    goal.yaw_acceleration = clip(turning, -most, most)
    goal.yaw_rate += goal.yaw_acceleration * dt
    goal.hip_speed = _hip_speed(body, goal.limited_velocity, goal.yaw_rate)

    if length(change) < acceleration * dt / 2:  # ground lost while speeding up is not worth a surge
        goal.lag += dt * (
            goal.limited_velocity * estimate.heading - flat(triple(estimate.velocity))
        )
    if not schedule.clock.walking:  # it stands over its feet, wherever odometry drifts to
        goal.lag *= 1 - blend(dt, body.time_scale)
    drag = _SOIL_LEASH * caution.soil + _DUNE_LEASH * caution.dune
    running = _RUNNING_LEASH * (goal.hip_speed / body.pace) ** 2
    goal.lag = shorten(goal.lag, (_LEASH + drag + running) * body.height)
    goal.velocity = (
        goal.limited_velocity
        + tuning.catch_up * briskness * goal.lag * estimate.heading.conjugate()
    )
    for leg in range(4):  # the trunk does not go on over a blocked foot
        if caution.blocks[leg] == 0:
            continue
        overhang = _FIRST_OVERHANG if caution.blocks[leg] == 1 else _OVERHANG
        overhang = _SLID_OVERHANG if caution.backsliding else overhang
        overhang += _DUNE_OVERHANG * caution.dune
        way = caution.barrier_way[leg] * estimate.heading.conjugate()
        # Trailing further, the foot could not be raised: the knee would only wedge it at the riser.
        overhang = min(overhang * body.height, body.raised_reach[leg, int(way.real < 0)])
        place = (
            caution.barrier[leg] - flat(triple(estimate.position))
        ) * estimate.heading.conjugate()
        room = inner(place - body.stance[leg], way) + overhang
        excess = inner(goal.velocity, way) - max(room / body.time_scale, -_BACKING * body.pace)
        goal.velocity -= max(excess, 0.0) * way
