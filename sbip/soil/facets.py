"""The distance to the smooth surface. On a height map that is to the nearest of its triangles."""

import math

from sbip.core.signals import Array
from sbip.soil.relief import map_cell, map_node, smooth_surface
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, cross, dot, moved, norm

_CREASE = 0.94  # the cosine of the angle past which two triangles are two contacts


@kernel
def share_along(start: Triple, span: Triple, point: Triple) -> float:
    """How far along a line segment, from 0 to 1, it comes nearest to a point."""
    return min(max(dot(moved(point, start, -1.0), span) / dot(span, span), 0.0), 1.0)


@kernel
def nearest_facet(
    relief: Record, grids: Array, point: Triple, reach: float, other: Triple
) -> tuple[float, Triple]:
    """Distance and direction to `point` from the nearest triangle that does not face as `other`.

    The distance is `reach` if there is none that near.
    """
    nearest, direction = reach, (0.0, 0.0, 1.0)
    x, y, cell = point[0], point[1], relief.map_cell
    for i in range(map_cell(relief, 0, x - reach), map_cell(relief, 0, x + reach) + 1):
        for j in range(map_cell(relief, 1, y - reach), map_cell(relief, 1, y + reach) + 1):
            first, last = map_node(relief, grids, i, j), map_node(relief, grids, i + 1, j + 1)
            dx, dy = max(first[0] - x, x - last[0], 0.0), max(first[1] - y, y - last[1], 0.0)
            for side in range(2 if dx * dx + dy * dy < nearest * nearest else 0):
                third = map_node(relief, grids, i + side, j + 1 - side)
                normal = cross(moved(third, first, -1.0), moved(last, first, -1.0))
                normal = moved((0.0, 0.0, 0.0), normal, (2 * side - 1) / norm(normal))
                height = dot(moved(point, first, -1.0), normal)
                if abs(height) >= nearest or dot(normal, other) > _CREASE:
                    continue
                away = moved((0.0, 0.0, 0.0), normal, height)
                u, v = x - away[0] - first[0], y - away[1] - first[1]
                if not (0 <= v <= u <= cell if side else 0 <= u <= v <= cell):
                    away = math.inf, 0.0, 0.0
                    for start, end in ((first, last), (first, third), (third, last)):
                        span = moved(end, start, -1.0)
                        off = moved(
                            point, moved(start, span, share_along(start, span, point)), -1.0
                        )
                        away = off if dot(off, off) < dot(away, away) else away
                distance = norm(away)
                if 0 < distance < nearest and dot(away, other) <= _CREASE * distance:
                    nearest, direction = distance, moved((0.0, 0.0, 0.0), away, 1 / distance)
    return nearest, direction


@kernel
def surface_distance(
    relief: Record, grids: Array, point: Triple, reach: float
) -> tuple[float, Triple]:
    """How far a point is above the smooth surface, and the normal there.

    Further than `reach` above a height map, that is from the plane of the triangle below.
    """
    height, normal = smooth_surface(relief, grids, point[0], point[1])
    above = point[2] - height
    if relief.map_cell == 0 or abs(above) < 1e-9 or above * relief.map_upright > reach:
        return above * normal[2], normal
    reach = min(reach if above > 0 else math.inf, abs(above) * (1 + 1e-9))
    distance, direction = nearest_facet(relief, grids, point, reach, (0.0, 0.0, 0.0))
    if distance == reach:
        return (max(above * normal[2], reach) if above > 0 else above), normal
    sign = 1.0 if above > 0 else -1.0
    return sign * distance, moved((0.0, 0.0, 0.0), direction, sign)
