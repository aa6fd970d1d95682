"""The user's command, made into a motion of the base that the robot can follow."""

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.records import Estimate, Reading, Relief, Terrain
from sbip.estimation.relief import beyond
from sbip.planning.clock import is_standing
from sbip.planning.records import Floor, Goal, Headway, Orders, Outlook, Schedule, Sounding, Stride
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, direction, flat, inner, length, shorten, total, triple

GRIP_SHARE = 0.6  # of the friction, for a change of velocity: the rest keeps the balance
RIPPLE = 0.12  # of the pace: as much as a sound gait's velocity varies by
STILL = 0.03  # of the pace: the error that real sensors leave in a velocity
SIDEWAYS_COST = 2.0  # legs have less room sideways
_LEASH = 0.33  # of the height: the most lag that is made up, so that a push or a snag is forgiven
_EXCUSED = 0.7  # of a shortfall in speed: being slow fells no robot


@kernel
def _hip_speed(body: Body, velocity: complex, yaw_rate: float) -> float:
    fastest = 0.0
    for leg in range(4):
        hip = velocity + 1j * yaw_rate * body.stance[leg]
        fastest = max(fastest, length(complex(hip.real, SIDEWAYS_COST * hip.imag)))
    return fastest


@kernel
def govern(
    body: Body,
    tuning: Tuning,
    orders: Orders,
    reading: Reading,
    estimate: Estimate,
    terrain: Terrain,
    relief: Relief,
    headway: Headway,
    outlook: Outlook,
    sounding: Sounding,
    floor: Floor,
    stride: Stride,
    schedule: Schedule,
    goal: Goal,
) -> None:
    """Scale the command down to the top speed, keeping its curve, and bound its acceleration."""
    dt, velocity, yaw_rate = reading.dt, flat(triple(headway.asked)), headway.asked[2]
    velocity = shorten(velocity, outlook.speed)
    speed = _hip_speed(body, velocity, yaw_rate)
    goal.moves = headway.effort * speed > 1e-3 * body.pace
    # Gaining speed takes some of the legs' reach, of which the top speed leaves none.
    most = min(tuning.acceleration, GRIP_SHARE * terrain.friction * GRAVITY)
    goal.acceleration = most * max(1 - goal.hip_speed / stride.top_speed, 0.25)
    scale = 0.0
    if goal.moves and orders.may_step and schedule.clock.walking:
        centripetal = length(velocity) * abs(yaw_rate)
        scale = min(stride.top_speed / speed, (most / (centripetal + 1e-9)) ** 0.5, headway.effort)
    goal.final_velocity = scale * velocity
    change = goal.final_velocity - goal.limited_velocity
    braking = inner(change, goal.limited_velocity) < 0
    goal.acceleration = most if braking else goal.acceleration
    goal.limited_velocity += shorten(change, goal.acceleration * dt)
    most = goal.acceleration * dt / length(body.stance[0])
    goal.yaw_rate += clip(scale * yaw_rate - goal.yaw_rate, -most, most)
    goal.hip_speed = _hip_speed(body, goal.limited_velocity, goal.yaw_rate)

    error = goal.limited_velocity * estimate.heading - flat(triple(estimate.velocity))
    way = direction(goal.limited_velocity) * estimate.heading
    slow = _EXCUSED * clip(inner(error, way), 0.0, length(goal.limited_velocity)) * way
    goal.error = max(
        length(error - slow) - RIPPLE * body.pace, goal.error * (1 - blend(dt, 2 * body.time_scale))
    )
    if braking or length(change) < RIPPLE / 2 * body.pace:  # ground lost in a start stays lost
        goal.lag += dt * error
    if sounding.under_way:
        lean = sounding.base - flat(triple(estimate.position))
        goal.lag += blend(dt, body.time_scale / 2) * (lean - goal.lag)
    elif not schedule.clock.walking:  # it stands over its feet, wherever odometry drifts to
        feet = -flat(triple(estimate.position))
        for leg in range(4):
            feet += complex(estimate.foot[leg, 0], estimate.foot[leg, 1]) / 4
        if goal.footing == 0 or not is_standing(schedule.clock):
            goal.footing = shorten(feet * estimate.heading.conjugate(), _LEASH / 4 * body.height)
        goal.lag += blend(dt, body.time_scale) * (feet - goal.footing * estimate.heading - goal.lag)
    goal.lag = shorten(goal.lag, _LEASH * body.height)
    wanted = goal.limited_velocity * estimate.heading + tuning.catch_up * goal.lag
    if goal.moves:  # over the good ground, within a step
        wanted += 1j * estimate.heading * floor.aside / (0.75 * body.time_scale)
    for leg in range(4):
        hip = flat(triple(estimate.position)) + body.stance[leg] * estimate.heading
        if relief.blocks[leg] > 0:
            # Trailing further, the foot could not be raised: the knee would only wedge it.
            mark = relief.barrier[leg]
            backward = inner(relief.way[mark], estimate.heading) < 0
            room = body.raised_reach[leg, int(backward)] - beyond(relief, mark, hip)
            wanted = _held_back(wanted, relief.way[mark], room, body)
        if is_sliding_back(body, terrain):
            uphill = direction(terrain.slope)
            room = inner(terrain.site[leg] - hip, uphill) + _LEASH * body.height
            wanted = _held_back(wanted, uphill, room, body)
    goal.velocity = wanted * estimate.heading.conjugate()


@kernel
def is_sliding_back(body: Body, terrain: Terrain) -> bool:
    """Whether the feet lose much height to a slope, beyond what soil takes of any step."""
    return total(terrain.slid) > _LEASH / 3 * body.height + total(terrain.cover)


@kernel
def _held_back(velocity: complex, way: complex, room: float, body: Body) -> complex:
    """So that the trunk does not go on over a foot that cannot follow."""
    excess = inner(velocity, way) - max(room / body.time_scale, -RIPPLE * body.pace)
    return velocity - max(excess, 0.0) * way
