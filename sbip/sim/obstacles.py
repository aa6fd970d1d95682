"""The hard contacts: a ball against risers and creases, and a bar against edges and crests."""

import math

from sbip.core.signals import Array
from sbip.sim.contacts import APPROACH, STUCK
from sbip.sim.facets import nearest_facet, surface_distance
from sbip.sim.hull import TRUNK
from sbip.sim.points import aim_contact, base_axis, on_link, share_along
from sbip.sim.records import (
    BALL_SLOTS,
    BAR_SLOTS,
    FIRST_BALL,
    FIRST_BAR,
    TRUNK_FACE,
    TRUNK_POINTS,
    WALLS,
)
from sbip.sim.rows import add_pair, add_stop
from sbip.soil.relief import smooth_surface, soil_at, terrace_index, terrace_level
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, dot, moved, norm, triple

_CORE = 0.1  # of a ball's radius
_SAMPLES, _REFINEMENTS = 6, 3  # along a bar, for a crest
_UP = (0.0, 0.0, 1.0)

Touch = tuple[float, Triple, Triple]
"""The distance from a ball's centre or a bar's axis, the place on that, and the way out."""


@kernel
def _soil_behind(world: Record, touch: Touch) -> Record:
    x, y, _ = moved(touch[1], touch[2], -touch[0] - 1e-6)
    return world.soils[soil_at(world.relief, x, y)]


@kernel
def _add_hard_contact(world: Record, slot: int, link: int, touch: Touch, radius: float) -> None:
    distance, centre, normal = touch
    aim_contact(world, slot, link, moved(centre, normal, -radius), normal)
    add_stop(world.rows, slot, distance - radius, world.body.load)
    friction = _soil_behind(world, touch).friction
    add_pair(world.rows, slot + 1, (0.0, 0.0), STUCK * world.body.load, 0.0, friction)


@kernel
def _terraces_near(
    relief: Record, grids: Array, axis: int, a: float, b: float, reach: float
) -> range:
    first = terrace_index(relief, grids, axis, min(a, b) - reach)
    return range(first, terrace_index(relief, grids, axis, max(a, b) + reach) + 1)


@kernel
def add_walls(world: Record, grids: Array, index: int) -> None:
    """The nearest riser that faces along x, the same along y, and a second face of a height map."""
    ball, relief = world.balls[index], world.relief
    x, y, z = centre = triple(ball.centre)
    reach = ball.radius + APPROACH * world.rows.timestep
    along = across = crease = reach, centre, _UP
    for i in _terraces_near(relief, grids, 0, x, x, reach):
        for j in _terraces_near(relief, grids, 1, y, y, reach):
            top, row = terrace_level(relief, grids, i, j), relief.edges_at[1] + j
            dx = x - min(max(x, grids[i]), grids[i + 1])
            dy = y - min(max(y, grids[row]), grids[row + 1])
            if top > ball.level and (dx != 0 or dy != 0):
                away = dx, dy, max(z - top - smooth_surface(relief, grids, x - dx, y - dy)[0], 0.0)
                touch = norm(away), centre, moved((0.0, 0.0, 0.0), away, 1 / norm(away))
                if abs(dx) > abs(dy):
                    along = touch if touch[0] < along[0] else along
                else:
                    across = touch if touch[0] < across[0] else across
    if relief.map_cell > 0 and ball.radius - reach < ball.sinkage < ball.radius / 2:
        lowered = x, y, z - ball.level
        distance, normal = nearest_facet(relief, grids, lowered, reach, triple(ball.normal))
        crease = distance, centre, normal
    for wall, touch in enumerate((along, across, crease)):
        if touch[0] < reach:
            # Soft soil lets all but the core of a ball into a riser, so that its edge is no ledge.
            give = world.body.load / _soil_behind(world, touch).stiffness
            core = max(ball.radius - give, _CORE * world.body.foot_radius)
            if wall < 2 or give < ball.radius / 2:
                slot = FIRST_BALL + BALL_SLOTS * index + WALLS + 3 * wall
                _add_hard_contact(world, slot, ball.link, touch, core)


@kernel
def _touch_edge(start: Triple, span: Triple, corner: Triple, other: Triple) -> Touch:
    """Between a bar and a straight edge. A bar's ends are left to its balls."""
    edge, offset = moved(other, corner, -1.0), moved(corner, start, -1.0)
    a, b, c = dot(span, span), dot(span, edge), dot(edge, edge)
    share = (c * dot(span, offset) - b * dot(edge, offset)) / max(a * c - b * b, 1e-18)
    on_bar = moved(start, span, min(max(share, 0.0), 1.0))
    on_edge = moved(corner, edge, share_along(corner, edge, on_bar))
    share = share_along(start, span, on_edge)
    on_bar = moved(start, span, share)
    away = moved(on_bar, on_edge, -1.0)
    distance = norm(away)
    if not (0 < share < 1 and away[2] > -distance / 2):
        return math.inf, on_bar, _UP
    return distance, on_bar, moved((0.0, 0.0, 0.0), away, 1 / distance)


@kernel
def add_edges(world: Record, grids: Array, number: int) -> None:
    """The two nearest among the risers' top edges and their upright corners."""
    bar, relief = world.bars[number], world.relief
    start, end = (
        on_link(world.body, bar.link, bar.ends[0]),
        on_link(world.body, bar.link, bar.ends[1]),
    )
    span, reach = moved(end, start, -1.0), bar.radius + APPROACH * world.rows.timestep
    first = second = reach, start, _UP
    for i in _terraces_near(relief, grids, 0, start[0], end[0], reach):
        for j in _terraces_near(relief, grids, 1, start[1], end[1], reach):
            level, row = terrace_level(relief, grids, i, j), relief.edges_at[1] + j
            # The terrace is cut down to what is near, over which its edges are nearly straight.
            west = max(grids[i], min(start[0], end[0]) - 2 * reach)
            east = min(grids[i + 1], max(start[0], end[0]) + 2 * reach)
            south = max(grids[row], min(start[1], end[1]) - 2 * reach)
            north = min(grids[row + 1], max(start[1], end[1]) + 2 * reach)
            corners = (west, south), (east, south), (east, north), (west, north), (west, south)
            beside = (0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)
            for side in range(4):
                drop = level - terrace_level(
                    relief, grids, i + beside[side][0], j + beside[side][1]
                )
                if drop <= 0:
                    continue
                # A soft edge gives as far as a foot would, or as the limb's own end has.
                soil = world.soils[soil_at(relief, (west + east) / 2, (south + north) / 2)]
                top = level - world.body.load / soil.stiffness
                for ball in (world.balls[bar.balls[0]], world.balls[bar.balls[1]]):
                    top = min(top, level - ball.sinkage) if ball.level >= level else top
                (x, y), (x2, y2) = corners[side], corners[side + 1]
                corner = x2, y2, top + smooth_surface(relief, grids, x2, y2)[0]
                other = x, y, top + smooth_surface(relief, grids, x, y)[0]
                touch = _touch_edge(start, span, corner, other)
                turn = beside[side + 1]
                drop = min(drop, level - terrace_level(relief, grids, i + turn[0], j + turn[1]))
                if drop > 0:
                    upright = _touch_edge(start, span, corner, moved(corner, _UP, -drop))
                    touch = upright if upright[0] < touch[0] else touch
                if touch[0] < second[0]:
                    first, second = (touch, first) if touch[0] < first[0] else (first, touch)
    for place, touch in enumerate((first, second)):
        if touch[0] < reach:
            slot = FIRST_BAR + BAR_SLOTS * number + 3 * place
            _add_hard_contact(world, slot, bar.link, touch, bar.radius)


@kernel
def add_trunk_face(world: Record, grids: Array) -> bool:
    """The nearest top corner of a terrace against a face of the trunk.

    Returns whether any terrace comes near enough to need `add_edges` for the trunk's bars.
    """
    body, relief, first = world.body, world.relief, world.ball_count - TRUNK_POINTS
    low, high, radius = (
        world.balls[first].local,
        world.balls[first + 7].local,
        world.balls[first].radius,
    )
    reach, west, south, bottom = (
        radius + APPROACH * world.rows.timestep,
        math.inf,
        math.inf,
        math.inf,
    )
    east = north = -math.inf
    for index in range(first, first + 8):
        x, y, z = triple(world.balls[index].centre)
        west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
        bottom = min(bottom, z)
    nearest, is_near = (reach, _UP, _UP), False
    for i in _terraces_near(relief, grids, 0, west, east, reach):
        for j in _terraces_near(relief, grids, 1, south, north, reach):
            level, row = terrace_level(relief, grids, i, j), relief.edges_at[1] + j
            for corner in range(4):
                di, dj = corner % 2, corner // 2
                x = min(max(grids[i + di], west - 2 * reach), east + 2 * reach)
                y = min(max(grids[row + dj], south - 2 * reach), north + 2 * reach)
                top = level + smooth_surface(relief, grids, x, y)[0]
                is_near |= top > bottom - reach or relief.is_curved
                along, across = (
                    terrace_level(relief, grids, i + 2 * di - 1, j),
                    terrace_level(relief, grids, i, j + 2 * dj - 1),
                )
                if level <= max(along, across) or top < bottom - reach:
                    continue
                give = body.load / world.soils[soil_at(relief, x, y)].stiffness
                point = on_box = x, y, top - give
                for axis in range(3):
                    way = base_axis(body, axis)
                    place = dot(moved(point, triple(body.position), -1.0), way)
                    on_box = moved(on_box, way, min(max(place, low[axis]), high[axis]) - place)
                away = moved(on_box, point, -1.0)
                distance = norm(away)
                if 0 < distance < nearest[0] and away[2] > -distance / 2:
                    nearest = distance, on_box, moved((0.0, 0.0, 0.0), away, 1 / distance)
    if nearest[0] < reach:
        _add_hard_contact(world, TRUNK_FACE, TRUNK, nearest, radius)
    return is_near


@kernel
def add_crest(world: Record, grids: Array, number: int) -> None:
    """Where curved ground comes nearer to a bar than to its ends. It gives as an edge does."""
    bar = world.bars[number]
    upper, lower = world.balls[bar.balls[0]], world.balls[bar.balls[1]]
    ball = upper if upper.sinkage > lower.sinkage else lower
    start = on_link(world.body, bar.link, bar.ends[0])
    span = moved(on_link(world.body, bar.link, bar.ends[1]), start, -1.0)
    soil = world.soils[ball.soil]
    is_ploughing = ball.sinkage > bar.radius and soil.hardness + soil.bearing_modulus > 0
    if ball.sinkage < -norm(span) / 2 or is_ploughing:
        return
    reach = bar.radius + APPROACH * world.rows.timestep
    touch, best, step, middle = (math.inf, start, _UP), 0.0, 1 / _SAMPLES, 0.0
    for trial in range(_SAMPLES + 1 + 2 * _REFINEMENTS):
        share = trial / _SAMPLES
        if trial > _SAMPLES:
            if not (0 < best < 1 and touch[0] < reach + step * norm(span)):
                return
            if (trial - _SAMPLES) % 2:
                middle, step = best, step / 2
            share = middle + step * (1 if (trial - _SAMPLES) % 2 else -1)
        point = moved(start, span, share)
        distance, normal = surface_distance(
            world.relief, grids, moved(point, _UP, -ball.level), reach
        )
        if distance < touch[0]:
            touch, best = (distance, point, normal), share
    give = max(world.body.load / soil.stiffness, ball.sinkage)
    if touch[0] + give < reach:
        slot = FIRST_BAR + BAR_SLOTS * number + 6
        _add_hard_contact(world, slot, bar.link, (touch[0] + give, touch[1], touch[2]), bar.radius)
