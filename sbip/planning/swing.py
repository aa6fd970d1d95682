"""A swing foot's path: straight up out of the ground, across above it, and down with speed.

Up and down it follows cubics, refitted every tick. Across, its speed is a trapezoid, which asks
less speed and torque than a cubic. Foothold and timing may change on the way.
"""

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.estimation.terrain import expected_surface, found_near
from sbip.planning.gait import is_airborne
from sbip.planning.records import Caution, FootState, Plan, Schedule, Stride, Swing
from sbip.planning.reflexes import climb_riser, meet_riser, reach_down
from sbip.planning.speed import ARRIVAL, RAMP
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    clip,
    direction,
    flat,
    inner,
    length,
    row,
    set_level,
    set_row,
    shorten,
    triple,
)

_SOONEST = 0.12  # of the swing: a nearer goal would ask for any acceleration
_OVER_LANDING = 0.3  # of a high step's clearance: a foot that also climbs cannot fold far enough
_SAME_PLACE = 0.15  # of the height: a footprint this near tells the ground's height
_RISE_FIRST = 0.3  # of a high step's clearance, gained before the foot sets off
_RISER_RISE_FIRST = 0.7  # just before a known riser
_BEFORE_RISER, _AT_RISER = 0.3, 0.05  # of the height: how near that is, either way
_OVER_RISER = 0.24  # of the height, above a known riser's top
_ABOVE_EDGE, _BELOW_EDGE = 0.18, 0.1  # of the height: the top and the landing, from a felt edge
_FOLDED, _ALERT_FOLDED = 1.15, 0.58  # of the shortest leg: aimed beyond its stop, a knee gets there
_SLOW_FOLDED = 0.22  # of the height: a slow knee that folds further is not open again in time
# Of the trunk's velocity, which a wary foot keeps as it lands. To stop over the ground it must
# swing out beyond its foothold and back, for which the leg has neither the reach nor the speed.
_ALERT_CARRY, _HURRIED_CARRY, _LABOURED_CARRY = 0.6, 0.6, 0.35
_SOIL_CARRY, _RUNNING = 0.35, 0.6  # and in soil, which stops it softly: per pace beyond so many
_FARTHEST = 1.05  # of the reach: a foot goes no further ahead of its hip, and trails no further
_ANTICIPATION = 0.17  # of the swing, before a rising foot clears its hurdle
_HIP_LEAD = 0.27  # time scales: about what a trailing foot takes to match its hip's speed
_LATEST_START = 0.25  # of the descent's time, before the apex: the crossing waits no longer
_APEX_SHIFT = 0.3  # of the extraction's time
_LAST_CORRECTION = 0.2  # of the height: what a braking foot can still make up
_LABOURED_LEASH = 0.12  # of the height: how far above a labouring foot its path may run
_OVERSHOOT = 2.8  # a cubic that takes over 3 × distance/speed overshoots


@kernel
def move_swing(
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    stride: Stride,
    schedule: Schedule,
    plan: Plan,
    swing: Swing,
) -> None:
    carry = _ALERT_CARRY * caution.alert + _HURRIED_CARRY * caution.hurry
    running = clip(length(flat(triple(ahead.velocity))) / body.pace - _RUNNING, 0.0, 1.0)
    carry += _SOIL_CARRY * caution.soil * running
    carried = (carry + _LABOURED_CARRY * caution.labour) * flat(triple(ahead.velocity))
    for leg in range(4):
        state, progress = schedule.state[leg], schedule.progress[leg]
        changed, swing.state[leg] = state != swing.state[leg], state
        if not is_airborne(state):
            swing.committed[leg] = False
            continue
        if state == FootState.REACHING:
            reach_down(leg, changed, body, ahead, swing)
            continue
        if changed and state == FootState.SWING:
            _lift(leg, body, ahead, terrain, caution, stride, swing)
        elif changed:
            meet_riser(leg, progress, body, tuning, ahead, terrain, swing)
        due = (1 - progress) * schedule.swing_time
        if not swing.committed[leg]:
            hip = flat(row(ahead.hip, leg)) + due * flat(triple(ahead.velocity))
            swing.target[leg] = hip + shorten(plan.foothold[leg] - hip, _FARTHEST * stride.reach)

        target, retrying = swing.target[leg], state == FootState.RETRYING
        top, landing = _heights(leg, body, ahead, terrain, caution, stride, swing)
        _rise_and_land(
            leg, top, landing, stride.landing_speed, progress, schedule.swing_time, ahead.dt, swing
        )
        if caution.labour > 0:  # or it would still be rising when it should come down
            highest = ahead.foot[leg, 2] + _LABOURED_LEASH * body.height / caution.labour
            swing.position[leg, 2] = min(swing.position[leg, 2], highest)
        left = (ARRIVAL - progress) * schedule.swing_time
        if swing.crossing_time[leg] == 0:  # a buried foot that moves sideways drags
            rise = _ANTICIPATION * schedule.swing_time * swing.velocity[leg, 2]
            rise *= 1 - caution.alert * (1 - caution.slow)  # quick knees can wait, to be sure
            clear = swing.position[leg, 2] + rise >= min(swing.hurdle[leg], top)
            late = swing.apex[leg] - progress < _LATEST_START * (1 - swing.apex[leg])
            here = flat(row(swing.position, leg))
            hip = flat(row(ahead.hip, leg)) + _HIP_LEAD * body.time_scale * flat(
                triple(ahead.velocity)
            )
            trailing = inner(hip - here, direction(target - here)) > _FARTHEST * stride.reach
            if clear or late or trailing or retrying:
                swing.crossing_time[leg] = max(left, _SOONEST * schedule.swing_time)
        if swing.crossing_time[leg] > 0:
            _cross(leg, left, due, carried, body, ahead, swing)
        if retrying and not swing.over[leg]:
            climb_riser(leg, progress, body, ahead, caution, swing)


@kernel
def _heights(
    leg: int,
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    stride: Stride,
    swing: Swing,
) -> tuple[float, float]:
    """Of the path's top, and of its landing."""
    target, surface = swing.target[leg], terrain.surface[leg]
    landing = expected_surface(terrain, leg, target)
    landing += caution.alert * (
        found_near(terrain, target, _SAME_PLACE * body.height, landing) - landing
    )
    over = (1 - (1 - _OVER_LANDING) * caution.alert) * stride.clearance
    top = max(swing.top[leg], surface + stride.clearance, landing + over)
    if caution.riser[leg] > 0:
        top = max(top, surface + caution.riser[leg] + _OVER_RISER * body.height)
    if swing.state[leg] == FootState.RETRYING and swing.over[leg]:
        landing = max(landing, swing.edge[leg] - _BELOW_EDGE * body.height)
        top = min(top, swing.edge[leg] + _ABOVE_EDGE * body.height)
    folded = (_FOLDED + caution.alert * (_ALERT_FOLDED - _FOLDED)) * body.shortest_leg
    folded = max(folded, _SLOW_FOLDED * caution.slow * body.height)
    return min(top, ahead.hip[leg, 2] - folded - body.foot_radius), landing


@kernel
def _lift(
    leg: int,
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
    stride: Stride,
    swing: Swing,
) -> None:
    set_row(swing.position, leg, row(ahead.foot, leg))
    set_row(
        swing.velocity,
        leg,
        (
            ahead.foot_velocity[leg, 0],
            ahead.foot_velocity[leg, 1],
            max(ahead.foot_velocity[leg, 2], 0.0),
        ),
    )
    swing.start[leg], swing.crossing_time[leg] = flat(row(ahead.foot, leg)), 0.0
    set_row(swing.acceleration, leg, (0.0, 0.0, 0.0))
    swing.apex[leg] = 0.5 + _APEX_SHIFT * stride.extraction / stride.swing
    swing.top[leg] = terrain.surface[leg]
    first = _RISE_FIRST
    for other in range(4):  # a riser that stopped one foot will stop the next
        way = caution.barrier_way[other]
        gap = inner(caution.barrier[other] - swing.start[leg], way) / body.height
        if way != 0 and -_AT_RISER < gap < _BEFORE_RISER:
            first = _RISER_RISE_FIRST
    swing.hurdle[leg] = terrain.surface[leg] + caution.alert * first * stride.clearance


@kernel
def _steer(leg: int, goal: float, goal_speed: float, left: float, dt: float, swing: Swing) -> None:
    """Move `dt` along the cubic that meets the goal `left` seconds from now."""
    speed = swing.velocity[leg, 2]
    gap, span = goal - swing.position[leg, 2], left + dt
    acceleration = (6 * gap / span - 4 * speed - 2 * goal_speed) / span
    jerk = (6 * (speed + goal_speed) - 12 * gap / span) / (span * span)
    swing.position[leg, 2] += dt * (speed + dt * (acceleration / 2 + dt * jerk / 6))
    swing.velocity[leg, 2] += dt * (acceleration + dt * jerk / 2)
    swing.acceleration[leg, 2] = acceleration + dt * jerk


@kernel
def _rise_and_land(
    leg: int,
    top: float,
    landing: float,
    speed: float,
    progress: float,
    duration: float,
    dt: float,
    swing: Swing,
) -> None:
    soonest = _SOONEST * duration
    if progress < swing.apex[leg]:
        rising = (swing.apex[leg] - progress) * duration
        if swing.velocity[leg, 2] > 0:
            rising = min(
                rising, _OVERSHOOT * (top - swing.position[leg, 2]) / swing.velocity[leg, 2]
            )
        _steer(leg, top, 0.0, max(rising, soonest), dt, swing)
    else:
        left = (1 - progress) * duration
        beyond = max(soonest - left, 0.0)
        _steer(leg, landing - speed * beyond, -speed, left + beyond, dt, swing)


@kernel
def _cross(
    leg: int, left: float, due: float, carried: complex, body: Body, ahead: Ahead, swing: Swing
) -> None:
    """Speed up, cruise and brake so as to stop over the target in `left` seconds.

    That is in a frame which moves at `carried`, and meets the ground's when the foot is `due`.
    """
    dt, ramp = ahead.dt, RAMP * swing.crossing_time[leg]
    trunk = flat(triple(ahead.velocity)) - carried
    position = flat(row(swing.position, leg)) + carried * due
    velocity = flat(row(swing.velocity, leg)) - carried
    soonest = _SOONEST * swing.crossing_time[leg]
    if left > ramp:
        speeding = max(left - swing.crossing_time[leg] + ramp, soonest)
        cruise = swing.target[leg] - position - velocity * speeding / 2
        cruise *= 1 / max(left - (ramp + speeding) / 2, soonest)
        cruise = trunk + shorten(cruise - trunk, body.swing_speed)
        wanted = (cruise - velocity) * (1 / speeding)
    else:
        if not swing.committed[leg]:
            coasting = position + velocity * left / 2
            swing.target[leg] = coasting + shorten(
                swing.target[leg] - coasting, _LAST_CORRECTION * body.height
            )
            swing.committed[leg] = True
        span = max(left, 1.5 * soonest)
        wanted = (6 / span * (swing.target[leg] - position) - 4 * velocity) * (1 / span)
    acceleration = shorten(wanted, body.swing_acceleration)
    position += dt * (velocity + dt / 2 * acceleration) - carried * (due - dt)
    set_level(swing.position, leg, position)
    set_level(swing.velocity, leg, velocity + carried + dt * acceleration)
    set_level(swing.acceleration, leg, acceleration)
