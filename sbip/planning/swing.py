"""A swing foot's path: up out of the ground, across above it, and down with speed.

Each part is a cubic, which takes the least heat. All are fitted afresh at every tick, so the
foothold and the timing may change on the way. Over seen steps, `hurdles` plans the path.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Contacts, Relief, Terrain
from sbip.estimation.relief import DEVIATIONS, height_at, highest_barrier
from sbip.estimation.support import BELIEVED, is_seen
from sbip.planning.economy import CARRIED, FURTHEST, STRONGEST
from sbip.planning.expectation import BURIED
from sbip.planning.gait import LATEST_RETRY, is_airborne
from sbip.planning.hurdles import along_hurdles, plan_hurdles, take_hurdles
from sbip.planning.records import FootState, Plan, Schedule, Sounding, Stride, Swing
from sbip.planning.reflexes import ABOVE_EDGE, climb_riser, meet_riser, reach_down
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    clip,
    flat,
    length,
    minus,
    norm,
    row,
    set_level,
    set_row,
    shorten,
    triple,
)

_SOONEST = 0.12  # of the swing: a nearer goal would ask for any acceleration
CROSSING = 0.27  # of the swing: a cubic has hardly moved by then, so it may start that early
_FOLDED = 0.8  # of a folded leg, which reaches higher before its hip than under it
_LOWERING = 0.8  # of the pace: the fastest that a hip comes down, for its foot to reach a step
LEAST_DROP = 0.27  # of the height, below the hip: nearer, a leg cannot move its foot sideways


@kernel
def move_swing(
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    contacts: Contacts,
    terrain: Terrain,
    relief: Relief,
    sounding: Sounding,
    stride: Stride,
    schedule: Schedule,
    plan: Plan,
    swing: Swing,
) -> None:
    duration, trunk = schedule.swing_time, flat(triple(ahead.velocity))
    carried = CARRIED * min(2 * length(trunk) / stride.top_speed, 1.0) * trunk
    carried *= max(1 - 3 * (stride.step + stride.leap) / body.height, 0.0)  # it would overshoot
    for leg in range(4):
        state, progress = schedule.state[leg], schedule.progress[leg]
        changed, swing.state[leg] = state != swing.state[leg], state
        swing.hurdles.planned[leg] &= not changed
        if not is_airborne(state):
            swing.committed[leg] = False
            continue
        if state == FootState.REACHING:
            reach_down(leg, changed, body, ahead, swing)
            continue
        # What first held it back may have been its print, with the riser still to come.
        again = state == FootState.RETRYING and swing.over[leg] != 0 and contacts.blocked[leg] != 0
        if changed and (state == FootState.SWING or state == FootState.SOUNDING):
            _lift(leg, body, ahead, terrain, relief, stride, swing)
        elif changed or (again and progress < LATEST_RETRY):
            meet_riser(leg, progress, body, tuning, ahead, terrain, swing)
        if state == FootState.SOUNDING:
            swing.target[leg], swing.sighted[leg] = sounding.aim, False
            left = max(sounding.left, _SOONEST * duration)
            _steer(leg, sounding.aim_height, 0.0, left, ahead.dt, swing)
            _cross(leg, left, left, 0j, body, ahead, stride, swing)
            continue
        left, speed = (1 - progress) * duration, stride.landing_speed
        if changed or ahead.time - plan.made_at < 1.5 * ahead.dt:
            if not swing.committed[leg]:
                hip = flat(row(ahead.hip, leg)) + left * trunk
                swing.target[leg] = hip + shorten(
                    plan.foothold[leg] - hip, FURTHEST * body.longest_leg
                )
            _survey(leg, body, terrain, relief, stride, swing)
            if relief.seen.cell > 0 and state == FootState.SWING:
                plan_hurdles(leg, progress, left, carried, speed, body, ahead, relief, plan, swing)
        swing.committed[leg] |= progress > 1 - _SOONEST
        swing.needs[leg] = _time_needed(leg, left * trunk, body, ahead, swing)
        swing.fold[leg] = body.folded_leg

        if swing.hurdles.planned[leg] and progress < 1 - _SOONEST:
            position, velocity = along_hurdles(leg, left, ahead.dt, carried, speed, swing)
            _cross(leg, left, _SOONEST * duration, carried, body, ahead, stride, swing)
            take_hurdles(leg, position, velocity, swing)
            continue
        top, landing = swing.top[leg], swing.landing_height[leg]
        if state == FootState.RETRYING and swing.over[leg]:
            top = min(top, swing.edge[leg] + ABOVE_EDGE * body.height)
        if state == FootState.RETRYING:
            time = STRONGEST * (1 - swing.apex[leg]) * duration
            swing.fold[leg] = _shortest_in(time, leg, swing.edge[leg], body, ahead)
        top = min(top, ahead.hip[leg, 2] - _FOLDED * swing.fold[leg] - body.foot_radius)
        _rise_and_land(leg, top, landing, speed, progress, duration, ahead.dt, swing)
        # A buried foot that moves sideways drags.
        soon = swing.position[leg, 2] + CROSSING * duration * swing.velocity[leg, 2]
        swing.crossing[leg] |= soon >= min(swing.hurdle[leg], top) or progress > CROSSING
        if swing.crossing[leg]:
            _cross(leg, left, _SOONEST * duration, carried, body, ahead, stride, swing)
        if state == FootState.RETRYING and not swing.over[leg]:
            climb_riser(leg, progress, body, tuning, ahead, swing)


@kernel
def _time_needed(leg: int, carried: complex, body: Body, ahead: Ahead, swing: Swing) -> float:
    """To sweep the way that the trunk does not carry the foot, and to bring a step within reach."""
    foot, hip, target = row(ahead.foot, leg), row(ahead.hip, leg), swing.target[leg]
    speed = body.swing_speed * norm(minus(foot, hip)) / body.standing_leg
    sweeping = length(target - flat(foot) - carried) / speed
    if not swing.hurdles.planned[leg]:
        return sweeping
    centre = target.real, target.imag, swing.landing_height[leg] + body.foot_radius
    lowering = (norm(minus(centre, hip)) - body.longest_leg) / (_LOWERING * body.pace)
    return max(2 * sweeping, lowering)  # over a step it also goes up and down


@kernel
def _shortest_in(time: float, leg: int, ground: float, body: Body, ahead: Ahead) -> float:
    """The length from which a knee can open in that time, to put its foot on that ground."""
    drop = clip((ahead.hip[leg, 2] - ground - body.foot_radius) / body.straight_leg, 0.0, 1.0)
    half_bend = math.acos(drop) + time * body.speed_limit[body.leg_joints[leg, 2]] / 2
    fold = body.straight_leg * math.cos(min(half_bend, math.pi / 2))
    return min(max(fold, body.shortest_leg, LEAST_DROP * body.height), body.folded_leg)


@kernel
def _lift(
    leg: int,
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    stride: Stride,
    swing: Swing,
) -> None:
    set_row(swing.position, leg, row(ahead.foot, leg))
    set_row(swing.velocity, leg, (0.0, 0.0, max(ahead.foot_velocity[leg, 2], 0.0)))
    set_level(swing.velocity, leg, flat(row(ahead.foot_velocity, leg)))
    set_row(swing.acceleration, leg, (0.0, 0.0, 0.0))
    swing.start[leg], swing.crossing[leg] = flat(row(ahead.foot, leg)), False
    rim = swing.rim[leg] = terrain.surface[leg] + terrain.cover[leg] + relief.wading[leg]
    swing.top[leg] = rim + stride.clearance
    swing.hurdle[leg] = rim + min(relief.rise, stride.clearance) / DEVIATIONS - BURIED * body.height
    # Heat is least if the rise and the fall share the time as their roots: go half way there.
    rise = max(swing.top[leg] - ahead.foot[leg, 2], 0.0) ** 0.5
    swing.apex[leg] = (rise / (rise + stride.clearance**0.5) + 0.5) / 2


@kernel
def _survey(
    leg: int, body: Body, terrain: Terrain, relief: Relief, stride: Stride, swing: Swing
) -> None:
    """The heights of the landing, and of what must be cleared on the way to it."""
    start, target = swing.start[leg], swing.target[leg]
    surface = height_at(body, terrain, relief, leg, target)
    swing.landing_height[leg] = surface + (terrain.cover[leg] + relief.wading[leg]) / 2
    swing.surface[leg] = surface + terrain.cover[leg]
    swing.sighted[leg] = relief.trust > BELIEVED and is_seen(relief.seen, target)
    over = min(stride.clearance, ABOVE_EDGE * body.height)
    barrier = highest_barrier(body, relief, start, target) + ABOVE_EDGE * body.height
    swing.top[leg] = max(swing.top[leg], surface + terrain.cover[leg] + over, barrier)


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
        if swing.velocity[leg, 2] > 0:  # a cubic that takes over 3 × distance/speed overshoots
            rising = min(rising, 3 * (top - swing.position[leg, 2]) / swing.velocity[leg, 2])
        _steer(leg, top, 0.0, max(rising, soonest), dt, swing)
    else:
        left = (1 - progress) * duration
        beyond = max(soonest - left, 0.0)
        _steer(leg, landing - speed * beyond, -speed, left + beyond, dt, swing)


@kernel
def _cross(
    leg: int,
    left: float,
    soonest: float,
    carried: complex,
    body: Body,
    ahead: Ahead,
    stride: Stride,
    swing: Swing,
) -> None:
    """Towards the target, to be there in `left` seconds with the velocity `carried`."""
    dt, span = ahead.dt, max(left, soonest) + ahead.dt
    position, velocity = flat(row(swing.position, leg)), flat(row(swing.velocity, leg))
    gap = swing.target[leg] + carried * (span - dt - left) - position
    wanted = (6 / span * gap - 4 * velocity - 2 * carried) * (1 / span)
    trunk = flat(triple(ahead.velocity))
    after = velocity + dt * shorten(wanted, stride.swing_acceleration)
    after = trunk + shorten(after - trunk, body.swing_speed)
    set_level(swing.position, leg, position + dt / 2 * (velocity + after))
    set_level(swing.velocity, leg, after)
    set_level(
        swing.acceleration, leg, shorten((after - velocity) * (1 / dt), stride.swing_acceleration)
    )
