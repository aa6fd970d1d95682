"""How far each foot can go on over the seen ground, and so how fast the robot may.

Unknown ground is stepped over if it is narrow. If not, it is come up to slowly, felt for by
`sounding`, and walked blind if it bears.
"""

import cmath
import math

from sbip.core.signals import GRAVITY
from sbip.estimation.records import CELLS, MARKS, Ahead, Relief, Terrain
from sbip.estimation.support import (
    is_fresh,
    is_seen,
    is_unseen,
    level_of,
    tolerance,
    unevenness,
)
from sbip.estimation.view import seen_at
from sbip.planning.flights import flight_speed
from sbip.planning.goal import GRIP_SHARE
from sbip.planning.records import Headway, Obstacle, Outlook, Sounding
from sbip.planning.sounding import WITHIN_REACH
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, direction, flat, inner, length, total, triple

# Of the standing height:
_FOOTING = 0.3  # unevenness on which a foot can still stand
_SHORT = 0.5  # how far before an obstacle the robot stops
_TWO_STEPS = 1.6  # tallest steps: what the front and the hind feet can take at once
_CRAWL = 0.1  # of the pace


@kernel
def look_out(
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    headway: Headway,
    sounding: Sounding,
    outlook: Outlook,
) -> None:
    """For one foot at each tick. Asked to stand, it looks the way that it was last going."""
    outlook.speed = math.inf
    if relief.seen.cell == 0:
        return
    asked, turn = flat(triple(headway.asked)), outlook.turn
    outlook.way = outlook.way if asked == 0 else direction(asked)
    outlook.turn = (turn + 1) % 4
    outlook.braking = GRIP_SHARE / 2 * min(terrain.friction, 1.0) * GRAVITY  # since maps are late
    speed = min(length(asked), length(flat(triple(ahead.velocity))) + body.pace / 2)
    far = speed * speed / (2 * outlook.braking) + body.longest_leap + 1.5 * body.height
    bend = clip(headway.asked[2] / max(length(asked), 1e-9), -1 / body.height, 1 / body.height)
    _walk_on(turn, far, bend, body, ahead, terrain, relief, sounding, outlook)

    refusal, least, stepped = Obstacle.NONE.value, math.inf, False
    for leg in range(4):
        obstacle = outlook.obstacle[leg]
        room = outlook.room[leg] - _SHORT * body.height
        allowed = math.inf
        if obstacle == Obstacle.UNSEEN:
            room += 1.5 * outlook.step[leg]  # a tread comes into view as the one before is climbed
            allowed = _approach(_CRAWL * body.pace, room - WITHIN_REACH * body.height, outlook)
            if outlook.room[leg] < least:
                least, outlook.nearest = outlook.room[leg], leg
        elif obstacle != Obstacle.NONE:
            room -= body.overhang + _SHORT * body.height * (outlook.refusal != Obstacle.NONE)
            allowed, refusal = _approach(0.0, room, outlook), obstacle if room <= 0 else refusal
        outlook.speed = min(outlook.speed, outlook.fastest[leg], allowed)
        stepped |= outlook.fastest[leg] < math.inf
    outlook.tread *= stepped
    way = outlook.way * ahead.heading
    outlook.waits = asked != 0 and least < (1 + outlook.waits) * WITHIN_REACH * body.height
    if outlook.waits and _was_sounded(outlook.nearest, way, body, terrain, sounding):
        refusal = refusal if sounding.bears else Obstacle.UNSEEN.value
        outlook.waits = not sounding.bears
    outlook.waits |= sounding.under_way
    outlook.speed = 0.0 if outlook.waits else outlook.speed
    outlook.refusal = refusal if asked != 0 else Obstacle.NONE.value
    gain = blend(ahead.dt, 4 * body.time_scale)
    outlook.resolve += gain * ((outlook.refusal != Obstacle.NONE) - outlook.resolve)


@kernel
def _was_sounded(leg: int, way: complex, body: Body, terrain: Terrain, sounding: Sounding) -> bool:
    """Whether the ground near this foot has been felt for, in that direction."""
    is_near = length(sounding.site - terrain.site[leg]) < 3 * length(body.stance[0])
    return sounding.done and is_near and inner(sounding.site - sounding.home, way) > 0


@kernel
def _approach(speed: float, distance: float, outlook: Outlook) -> float:
    """The speed now, from which the robot can slow to that one within that distance."""
    return math.sqrt(speed * speed + 2 * outlook.braking * max(distance, 0.0))


@kernel
def _foothold_near(
    place: complex, way: complex, level: float, tallest: float, body: Body, relief: Relief
) -> tuple[float, float]:
    """The height and unevenness of the nearest to either side. A `level` of NaN allows any."""
    view, radius = relief.seen, body.foot_radius + relief.seen.grain / 2
    for aside in (0, 1, -1, 2, -2, 3, -3):
        spot = place + 1j * aside * _FOOTING / 2 * body.height * way
        height = seen_at(view, spot)
        if abs(height - level) < tallest or (math.isnan(level) and is_seen(view, spot)):
            uneven = unevenness(view, spot, radius, 0.0)
            if uneven < max(tolerance(body, relief), _FOOTING * body.height):
                return height, uneven
    return math.nan, 0.0


@kernel
def _highest(place: complex, way: complex, span: float, relief: Relief) -> float:
    """Over the span up to a place. A wall is seen as a thin line."""
    highest = -math.inf
    for back in range(int(2 * span / relief.seen.cell) + 1):
        height = seen_at(relief.seen, place - back * relief.seen.cell / 2 * way)
        highest = height if height > highest else highest
    return highest


@kernel
def _falls_away(place: complex, way: complex, level: float, relief: Relief) -> bool:
    """Whether the first ground beyond a shadow lies under a line that falls at 45° from here."""
    for n in range(CELLS // 2):
        height = seen_at(relief.seen, place + n * relief.seen.cell * way)
        if math.isfinite(height):
            return height < level - n * relief.seen.cell
    return False


@kernel
def _felt_to(place: complex, way: complex, body: Body, relief: Relief) -> float:
    """How far unknown ground is taken as sound: as far as a foot has stood on it."""
    felt = -math.inf if is_fresh(relief) else math.inf
    for mark in range(min(relief.count, MARKS)):
        site = (relief.site[mark] - place) * way.conjugate()
        is_on_the_way = relief.way[mark] == 0 and abs(site.imag) < 2 * length(body.stance[0])
        if is_on_the_way and site.real > felt and is_unseen(body, relief, relief.site[mark]):
            felt = site.real
    return felt


@kernel
def _walk_on(
    leg: int,
    far: float,
    bend: float,
    body: Body,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    sounding: Sounding,
    outlook: Outlook,
) -> None:
    """From foothold to foothold, along the foot's own line."""
    way, spacing = outlook.way * ahead.heading, body.foot_radius + relief.seen.grain / 2
    stance, site, slack = body.stance[leg], terrain.site[leg], tolerance(body, relief)
    place = flat(triple(ahead.position)) + complex(stance.real, stance.imag / 2) * ahead.heading
    felt = _felt_to(place, way, body, relief) + 2 * spacing
    if _was_sounded(leg, way, body, terrain, sounding):
        reached = inner(sounding.site - place, way) + body.height
        felt = max(felt, reached) if sounding.bears else -math.inf  # a shin may have left a mark
    gone = footing = before_step = clip(inner(site - place, way), -body.height, body.height)
    place, level, gropes = place + gone * way, level_of(leg, relief), False
    reserve = (total(terrain.cover) + total(terrain.elastic) * body.weight / 2) / 4  # the sinkage
    # Noise must not undo a refusal, nor stop the robot half way up a flight.
    steepness = length(terrain.slope)
    reserve += slack * (outlook.resolve - steepness)
    kneeward = max(body.knee_way[0] * outlook.way.real, body.knee_way[2] * outlook.way.real) > 0.5
    upward = body.kneeward_step if kneeward else body.upward_step
    tallest = body.tallest_step - reserve
    longest = body.longest_leap - spacing * (outlook.refusal != Obstacle.NONE)
    obstacle, sunk, last_step, most = Obstacle.NONE.value, False, 0.0, tallest
    outlook.step[leg], outlook.leap[leg], outlook.fastest[leg] = 0.0, 0.0, math.inf
    steps, rising, after_step = 0, False, 0.0
    while gone < far and obstacle == Obstacle.NONE:
        gone, place = gone + spacing, place + spacing * way
        way *= cmath.rect(1.0, bend * spacing)
        height, gap = seen_at(relief.seen, place), gone - footing
        if gone < felt and math.isnan(height):
            level, last_step, gropes = math.nan, 0.0, gropes or gone < body.longest_leap
        last_step *= footing - before_step < 2 * abs(stance.real) + body.height
        tallest = (body.tallest_step if height < level - slack else upward) - reserve
        most = min(tallest + slack / 2, (_TWO_STEPS + steepness / 2) * tallest - last_step)
        sunk |= height < level - most
        found, uneven = _foothold_near(place, way, level, most, body, relief)
        if _highest(place, way, spacing, relief) > level + most:
            obstacle = Obstacle.WALL.value
        elif math.isfinite(found):
            rise, is_near = abs(found - level), footing < 1.2 * body.height
            if rise > slack and (uneven > slack or gap > 1.5 * spacing):
                if steps == 1 and rising == (found > level):
                    gain = blend(4 * ahead.dt, body.time_scale) if outlook.tread > 0 else 1.0
                    treads = max(round(abs(found - after_step) / rise), 1)  # a step may be missed
                    outlook.tread += gain * ((footing - before_step) / treads - outlook.tread)
                steps, rising, after_step = steps + 1, found > level, found
                last_step, before_step = rise, footing
                rise *= min(body.height / (2 * gap), 1.0) if rising else 1.0  # over unseen treads
                limit = upward if rising else body.tallest_step
                speed = flight_speed(rise, rising, outlook.tread, limit, body)
                speed = _approach(speed, footing - body.height, outlook)
                outlook.fastest[leg] = min(outlook.fastest[leg], speed)
                outlook.step[leg] = max(outlook.step[leg], rise * is_near)
            if is_near and math.isfinite(level) and gap > 2.5 * spacing:
                # A tread that is above the sensor is no gap. Beyond a lone ledge, a foot does leap.
                hidden = 2 * rise * (found > level and outlook.tread > 0)
                outlook.leap[leg] = max(outlook.leap[leg], gap - hidden)
            footing, level, sunk = gone, found, False
        elif math.isnan(level):
            footing = gone
        elif gap > longest:
            obstacle = Obstacle.WALL.value if height > level else Obstacle.DROP.value
            if math.isnan(height) and not (sunk or _falls_away(place, way, level - gap, relief)):
                obstacle = Obstacle.UNSEEN.value
    # Noise may break the line that a wall shows as, and leave only its shadow.
    was_wall = outlook.obstacle[leg] == Obstacle.WALL
    is_there = abs(footing - outlook.last_foothold[leg]) < 2 * spacing
    if obstacle == Obstacle.UNSEEN and was_wall and is_there:
        obstacle = Obstacle.WALL.value
    # A step that is too much only with the one before it is refused before that one.
    is_second = most < tallest + slack / 2 and obstacle != Obstacle.UNSEEN
    outlook.obstacle[leg], outlook.room[leg] = obstacle, before_step if is_second else footing
    outlook.gropes[leg], outlook.last_foothold[leg] = gropes, footing
