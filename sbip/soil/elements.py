"""The buried surface of a body as small flat elements, and the wrench of sand on them.

Those of round shapes are laid out from the ground, so that the force is smooth at any depth.
"""

import math

import numpy as np

from sbip.core.signals import Array
from sbip.soil.granular import find_stresses
from sbip_kernels.compiled import Record, kernel, layout
from sbip_kernels.vectors import Triple, clip, cross, dot, minus, moved, norm, set_row, times

_AROUND = 8
_ANGLES = (np.arange(_AROUND) + 0.5) * math.tau / _AROUND
_COSINES, _SINES = np.cos(_ANGLES), np.sin(_ANGLES)
# Gauss's places and weights: three rings below a sphere's equator, then two above it.
_RINGS, _WEIGHTS = np.hstack([np.polynomial.legendre.leggauss(n) for n in (3, 2)])
_LOWER = 3
PER_BALL, PER_BAR = _AROUND * len(_RINGS), 2 * _AROUND

Neck = tuple[Triple, float]
"""The direction in which a bar leaves a ball, and the cosine of the angle that it hides."""


def elements_layout(room: int) -> np.dtype:
    return layout(
        count=np.int64,
        hardness=float,  # in N/cm³, of the sand in which the next are
        points=(3, room),
        normals=(3, room),
        areas=room,
        strengths=room,  # area times depth times hardness, in N
        ways=(3, room),  # the unit velocities
        cosines=(3, room),
        stresses=(3, room),
        thrown=room,  # the force of the sand's inertia
        # The sums for a motion and for its reverse:
        forces=(2, 3),
        moments=(2, 3),
        first_forces=(2, 3),  # of the elements before `apart`
    )


@kernel
def tangents(normal: Triple) -> tuple[Triple, Triple]:
    """Two that turn smoothly with the normal, and are x and y where that is z."""
    lean = 1 / (1 + normal[2])
    first = 1 - normal[0] * normal[0] * lean, -normal[0] * normal[1] * lean, -normal[0]
    return first, cross(normal, first)


@kernel
def _unit_across(way: Triple, up: Triple) -> Triple:
    """Square to both, or to `up` alone if they are parallel."""
    across = cross(way, up)
    size = norm(across)
    return times(1 / size, across) if size > 1e-6 * norm(way) else tangents(up)[0]


@kernel
def set_element(
    e: Record, i: int, point: Triple, normal: Triple, area: float, depth: float
) -> None:
    e.points[0, i], e.points[1, i], e.points[2, i] = point
    e.normals[0, i], e.normals[1, i], e.normals[2, i] = normal
    e.areas[i], e.strengths[i] = area, 1e6 * e.hardness * area * depth


@kernel
def column(vectors: Array, i: int) -> Triple:
    return vectors[0, i], vectors[1, i], vectors[2, i]


@kernel
def add_sphere(
    elements: Record,
    centre: Triple,
    radius: float,
    depth: float,
    floor: float,
    up: Triple,
    motion: Triple,
    necks: tuple[Neck, Neck],
) -> None:
    """`depth` is its centre's, and there is no sand above the depth `floor`."""
    side, top = _unit_across(motion, up), min((depth - floor) / radius, 1.0)
    ahead = cross(up, side)
    for ring in range(len(_RINGS) if top > 0 else _LOWER):
        low, high = (-1.0, min(top, 0.0)) if ring < _LOWER else (0.0, top)
        rise = low + (high - low) * (1 + _RINGS[ring]) / 2
        out = math.sqrt(1 - rise * rise)
        area = (high - low) * _WEIGHTS[ring] * radius * radius * math.pi / _AROUND
        first = max(elements.count, 0)
        for i in range(_AROUND):
            normal = moved(moved(times(rise, up), ahead, out * _COSINES[i]), side, out * _SINES[i])
            bare = clip(0.5 + 3 * (necks[0][1] - dot(normal, necks[0][0])), 0.0, 1.0)
            bare *= clip(0.5 + 3 * (necks[1][1] - dot(normal, necks[1][0])), 0.0, 1.0)
            point = moved(centre, normal, radius)
            set_element(elements, first + i, point, normal, bare * area, depth - radius * rise)
        elements.count += _AROUND


@kernel
def buried_part(first: float, last: float, floor: float) -> tuple[float, float]:
    """Of a line between two depths, from where to where it is below `floor`, as shares."""
    if max(first, last) <= floor:
        return 0.0, 0.0
    if min(first, last) >= floor:
        return 0.0, 1.0
    cut = (floor - first) / (last - first)
    return (0.0, cut) if first > last else (cut, 1.0)


@kernel
def add_tube(
    elements: Record,
    start: Triple,
    span: Triple,
    radius: float,
    depth: float,
    floor: float,
    up: Triple,
) -> None:
    """The side of a cylinder whose axis starts at `depth`, in strips over its buried arc."""
    side, size, climb = _unit_across(span, up), norm(span), dot(span, up)
    under = times(1 / size, cross(span, side))
    sag = -radius * dot(under, up)
    arc = math.acos(min(max((floor - max(depth, depth - climb)) / max(sag, 1e-12), -1.0), 1.0))
    turn = complex(math.cos(arc / _AROUND), math.sin(arc / _AROUND))
    way = complex(math.cos(arc), -math.sin(arc)) * turn
    count = max(elements.count, 0)
    elements.count += PER_BAR * (arc > 0)
    for i in range(_AROUND if arc > 0 else 0):
        normal, first = moved(times(way.real, under), side, way.imag), depth + sag * way.real
        way *= turn * turn
        begin, end = buried_part(first, first - climb, floor)
        for half in range(2):
            share = begin + (end - begin) * (1 + _RINGS[_LOWER + half]) / 2
            point = moved(moved(start, span, share), normal, radius)
            area = (end - begin) * size * radius * arc / _AROUND
            set_element(elements, count + 2 * i + half, point, normal, area, first - climb * share)


@kernel
def _moments(a: Triple, b: Triple, c: Triple, depths: Triple) -> tuple[float, Triple]:
    """The means over a triangle of the depth, and of the depth times the place."""
    whole = depths[0] + depths[1] + depths[2]
    moment = moved(times(whole + depths[0], a), b, whole + depths[1])
    return whole / 3, times(1 / 12, moved(moment, c, whole + depths[2]))


@kernel
def buried_triangle(
    a: Triple, b: Triple, c: Triple, depths: Triple, floor: float
) -> tuple[float, float, Triple]:
    """The share that is below `floor`, and that part's mean depth and centre of pressure."""
    below = (depths[0] > floor) + (depths[1] > floor) + (depths[2] > floor)
    if below == 0:
        return 0.0, 0.0, a
    share = 1.0 * (below > 1)
    volume, moment = _moments(a, b, c, times(share, depths))
    if below < 3:  # the surface cuts off one corner, which is either all of it or not of it
        while (depths[0] > floor) != (below == 1):
            a, b, c, depths = b, c, a, (depths[1], depths[2], depths[0])
        s, t = ((floor - depths[0]) / (depths[1] - depths[0])), (floor - depths[0])
        t /= depths[2] - depths[0]
        corner = s * t * (3 - 2 * below)
        b, c = moved(a, minus(b, a), s), moved(a, minus(c, a), t)
        mean, place = _moments(a, b, c, (depths[0], floor, floor))
        share, volume, moment = share + corner, volume + corner * mean, moved(moment, place, corner)
    if not volume > 1e-12:
        return 0.0, 0.0, a
    return share, volume / share, times(1 / volume, moment)


@kernel
def resist(
    e: Record,
    apart: int,
    centre: Triple,
    twist: tuple[Triple, Triple],
    up: Triple,
    friction: float,
    ram: float,
) -> None:
    """Sum the sand's force and moment about `centre`, for a velocity there and a spin.

    The sand that is thrown aside adds a pressure of `ram` times the square of an element's normal
    speed, after Agarwal, Karsai, Goldman and Kamrin (Science Advances 7, 2021). The loops have no
    branch, so that the compiler takes several elements at a time.
    """
    count = max(e.count, 0)
    for i in range(count):
        normal, arm = column(e.normals, i), minus(column(e.points, i), centre)
        velocity = moved(twist[0], cross(twist[1], arm), 1.0)
        way = times(1 / math.sqrt(dot(velocity, velocity) + 1e-24), velocity)
        e.ways[0, i], e.ways[1, i], e.ways[2, i] = way
        e.cosines[0, i], e.cosines[1, i] = dot(normal, up), dot(way, up)
        e.cosines[2, i] = dot(normal, way)
        e.thrown[i] = ram * e.areas[i] * max(dot(normal, velocity), 0.0) ** 2
    for side in range(2):
        sign = 1.0 - 2 * side
        find_stresses(e.cosines, e.stresses, count, sign, friction)
        force = moment = first = (0.0, 0.0, 0.0)
        for i in range(count):
            n, u, z = times(e.strengths[i], column(e.stresses, i))
            own = times(n - e.thrown[i] * (1 - side), column(e.normals, i))
            own = moved(moved(own, column(e.ways, i), sign * u), up, z)
            force, first = moved(force, own, 1.0), moved(first, own, 1.0 * (i < apart))
            moment = moved(moment, cross(minus(column(e.points, i), centre), own), 1.0)
        set_row(e.forces, side, force)
        set_row(e.moments, side, moment)
        set_row(e.first_forces, side, first)
