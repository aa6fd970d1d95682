"""The hard contacts: a ball against risers and creases, and a bar against edges and crests."""

import math

from sbip.core.signals import Array
from sbip.soil.contacts import APPROACH, STUCK
from sbip.soil.facets import nearest_facet, share_along, surface_distance
from sbip.soil.links import aim_contact, along_link, on_link
from sbip.soil.records import BOX, WALLS
from sbip.soil.relief import smooth_surface, soil_at, terrace_level, terraces_near
from sbip.soil.rows import add_pair, add_stop, claim
from sbip_kernels.compiled import Box, Record, kernel
from sbip_kernels.vectors import Triple, dot, moved, norm, row, triple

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
def _add_hard_contact(world: Record, held: Record, link: int, touch: Touch, radius: float) -> None:
    distance, centre, normal = touch
    slot = claim(world.rows, held, 3)
    aim_contact(world, slot, link, moved(centre, normal, -radius), normal)
    add_stop(world.rows, slot, distance - radius, world.load)
    friction = _soil_behind(world, touch).friction
    add_pair(world.rows, slot + 1, (0.0, 0.0), STUCK * world.load, 0.0, friction)


@kernel
def add_walls(world: Record, grids: Array, index: int) -> None:
    """The nearest riser that faces along x, the same along y, and a second face of a height map."""
    ball, relief = world.balls[index], world.relief
    x, y, z = centre = triple(ball.centre)
    reach = ball.radius + APPROACH * world.rows.timestep
    along = across = crease = reach, centre, _UP
    for i in terraces_near(relief, grids, 0, x, x, reach):
        for j in terraces_near(relief, grids, 1, y, y, reach):
            top, row_at = terrace_level(relief, grids, i, j), relief.edges_at[1] + j
            dx = x - min(max(x, grids[i]), grids[i + 1])
            dy = y - min(max(y, grids[row_at]), grids[row_at + 1])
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
            give = world.load / _soil_behind(world, touch).stiffness
            core = max(ball.radius - give, _CORE * world.foot_radius)
            if wall < 2 or give < ball.radius / 2:
                _add_hard_contact(world, ball.claims[WALLS + wall], ball.link, touch, core)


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
    link = world.links[bar.link]
    start, end = on_link(link, row(bar.ends, 0)), on_link(link, row(bar.ends, 1))
    span, reach = moved(end, start, -1.0), bar.radius + APPROACH * world.rows.timestep
    first = second = reach, start, _UP
    for i in terraces_near(relief, grids, 0, start[0], end[0], reach):
        for j in terraces_near(relief, grids, 1, start[1], end[1], reach):
            level, row_at = terrace_level(relief, grids, i, j), relief.edges_at[1] + j
            # The terrace is cut down to what is near, over which its edges are nearly straight.
            west = max(grids[i], min(start[0], end[0]) - 2 * reach)
            east = min(grids[i + 1], max(start[0], end[0]) + 2 * reach)
            south = max(grids[row_at], min(start[1], end[1]) - 2 * reach)
            north = min(grids[row_at + 1], max(start[1], end[1]) + 2 * reach)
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
                top = level - world.load / soil.stiffness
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
            _add_hard_contact(world, bar.claims[place], bar.link, touch, bar.radius)


@kernel
def add_box_face(world: Record, grids: Array, box: Record) -> None:
    """The nearest top corner of a terrace against a face of a box."""
    relief, link = world.relief, world.links[box.link]
    middle, nearby = on_link(link, triple(box.centre)), norm(triple(box.size))
    reach = box.rounding + APPROACH * world.rows.timestep
    nearest = reach, _UP, _UP
    for i in terraces_near(relief, grids, 0, middle[0], middle[0], nearby + reach):
        for j in terraces_near(relief, grids, 1, middle[1], middle[1], nearby + reach):
            level, row_at = terrace_level(relief, grids, i, j), relief.edges_at[1] + j
            for corner in range(4):
                di, dj = corner % 2, corner // 2
                x, y = grids[i + di], grids[row_at + dj]
                along, across = (
                    terrace_level(relief, grids, i + 2 * di - 1, j),
                    terrace_level(relief, grids, i, j + 2 * dj - 1),
                )
                if level <= max(along, across):
                    continue
                give = world.load / world.soils[soil_at(relief, x, y)].stiffness
                point = on_box = x, y, level + smooth_surface(relief, grids, x, y)[0] - give
                for axis in range(3):
                    way, half = along_link(link, row(box.axes, axis)), box.size[axis] - box.rounding
                    place = dot(moved(point, middle, -1.0), way)
                    on_box = moved(on_box, way, min(max(place, -half), half) - place)
                away = moved(on_box, point, -1.0)
                distance = norm(away)
                if 0 < distance < nearest[0] and away[2] > -distance / 2:
                    nearest = distance, on_box, moved((0.0, 0.0, 0.0), away, 1 / distance)
    if nearest[0] < reach:
        _add_hard_contact(world, box.claims[0], box.link, nearest, box.rounding)


@kernel
def add_crest(world: Record, grids: Array, number: int) -> None:
    """Where curved ground comes nearer to a bar than to its ends. It gives as an edge does."""
    bar = world.bars[number]
    upper, lower = world.balls[bar.balls[0]], world.balls[bar.balls[1]]
    ball = upper if upper.sinkage > lower.sinkage else lower
    start = on_link(world.links[bar.link], row(bar.ends, 0))
    span = moved(on_link(world.links[bar.link], row(bar.ends, 1)), start, -1.0)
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
    give = max(world.load / soil.stiffness, ball.sinkage)
    if touch[0] + give < reach:
        touch = touch[0] + give, touch[1], touch[2]
        _add_hard_contact(world, bar.claims[2], bar.link, touch, bar.radius)


@kernel
def add_obstacles(box: Box, grids: Array) -> None:
    world = box[0]
    has_risers = world.relief.terrace_count[0] * world.relief.terrace_count[1] > 1
    for index in range(world.near_count):
        add_walls(world, grids, world.near[index])
    for index in range(world.tree.links[0], world.tree.links[1]):
        link = world.links[index]
        for number in range(link.solids[0], link.solids[1]):
            if has_risers and world.solids[number].kind == BOX and world.solids[number].is_near:
                add_box_face(world, grids, world.solids[number])
        for number in range(link.bars[0], link.bars[1]):
            if world.bars[number].solid < 0 or world.solids[world.bars[number].solid].is_near:
                if has_risers:
                    add_edges(world, grids, number)
                if world.relief.is_curved:
                    add_crest(world, grids, number)
