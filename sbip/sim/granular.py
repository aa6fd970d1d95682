"""Resistive force theory: the force of dry sand on a body that moves through it.

Li, Zhang and Goldman (Science 339, 2013) give the stress on a leading element of surface, in a
vertical plane, as hardness·depth·α(β, γ), with β its tilt and γ the direction of its motion:

    αz = 0.206 + 0.169 cos 2β + 0.212 sin(2β + γ) + 0.358 sin γ + 0.055 sin(γ − 2β)
    αx = −0.124 cos(2β + γ) + 0.253 cos γ + 0.007 cos(γ − 2β) + 0.088 sin 2β

That is quadratic in the element's normal n and affine in the unit velocity u. So a whole body
feels C − M·u, where C and M are linear in its `Moments`, the sum of area·depth·n·nᵀ over what
leads. Motion along an element's level line meets αx(0, 0), as it must for a level element.

Where the fit would have sand pull on a leading face, as on a scoop, that face does not count. With
it, the lift of Li's reversed C-leg is five times what was measured.

Vectors here are in contact axes: out of the ground, then two along it.
"""

import math

import numpy as np

from sbip.core.signals import Array
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import Triple, cross, moved, norm

Moments = tuple[float, float, float, float, float, float]
"""The entries 00, 01, 02, 11, 12 and 22, in m³."""

NOTHING = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
DOWN = (-1.0, 0.0, 0.0)
_RINGS, _RING_WEIGHTS = np.polynomial.legendre.leggauss(7)
_STRIPS = 12
_AROUND = np.array([[math.cos(a), math.sin(a)] for a in np.arange(_STRIPS) * math.tau / _STRIPS])


@kernel
def with_element(moments: Moments, normal: Triple, volume: float) -> Moments:
    """Add an element, whose `volume` is its area times its depth."""
    up, x, y = normal
    return (
        moments[0] + volume * up * up,
        moments[1] + volume * up * x,
        moments[2] + volume * up * y,
        moments[3] + volume * x * x,
        moments[4] + volume * x * y,
        moments[5] + volume * y * y,
    )


@kernel
def resistance(moments: Moments, hardness: float) -> tuple[Triple, Triple, Triple, Triple]:
    """C and the rows of M, in N. `hardness` is in N/cm³."""
    scale = 1e6 * hardness
    uu, ux, uy = scale * moments[0], scale * moments[1], scale * moments[2]
    xx, xy, yy = scale * moments[3], scale * moments[4], scale * moments[5]
    whole = uu + xx + yy
    return (
        (0.037 * whole + 0.338 * uu, 0.176 * ux, 0.176 * uy),
        (0.091 * whole + 0.534 * uu, 0.314 * ux, 0.314 * uy),
        (0.262 * ux, 0.136 * whole + 0.234 * xx, 0.234 * xy),
        (0.262 * uy, 0.234 * xy, 0.136 * whole + 0.234 * yy),
    )


@kernel
def _least_advance(up: float, rising: float) -> float:
    """What the level parts of n and u must multiply to, for an element to lead and be pressed."""
    square = up * up
    pressed = (0.213 + 0.162 * square - rising * (0.353 + 0.272 * square)) / (
        0.370 + 0.080 * square
    )
    return max(-up * rising, up * pressed)


@kernel
def leading(normal: Triple, motion: Triple) -> float:
    """How much of an element counts. It is half at the limit, so that the force has no jump."""
    advance = normal[1] * motion[1] + normal[2] * motion[2]
    return min(max(0.5 + 4 * (advance - _least_advance(normal[0], motion[0])), 0.0), 1.0)


@kernel
def sphere(radius: float, depth: float, floor: float, motion: Triple) -> tuple[Moments, Triple]:
    """The moments of a sphere whose centre is at `depth`, and its centre of pressure from there.

    There is no sand above the depth `floor`. Each level ring's leading arc is in closed form.
    """
    level = math.hypot(motion[1], motion[2])
    x, y = (motion[1] / level, motion[2] / level) if level > 1e-9 else (1.0, 0.0)
    lowest = -1.0 if motion[0] < 0 else -level
    highest = min(level if motion[0] < 0 else 1.0, (depth - floor) / radius)
    if highest <= lowest:
        return NOTHING, (-radius, 0.0, 0.0)
    half = (highest - lowest) / 2
    whole = upward = forward = uu = uf = ff = 0.0
    for ring in range(len(_RINGS)):
        up = lowest + half * (1 + _RINGS[ring])
        out = math.sqrt(1 - up * up)
        cosine = min(max(_least_advance(up, motion[0]) / max(out * level, 1e-12), -1.0), 1.0)
        arc, sine = math.acos(cosine), math.sqrt(1 - cosine * cosine)
        volume = half * _RING_WEIGHTS[ring] * radius * radius * (depth - radius * up)
        whole += volume * 2 * arc
        upward += volume * 2 * arc * up
        forward += volume * 2 * sine * out
        uu += volume * 2 * arc * up * up
        uf += volume * 2 * sine * out * up
        ff += volume * (arc + sine * cosine) * out * out
    side, lever = whole - uu - ff, radius / max(whole, 1e-30)
    xx, xy, yy = ff * x * x + side * y * y, (ff - side) * x * y, ff * y * y + side * x * x
    centre = lever * upward, lever * forward * x, lever * forward * y
    return (uu, uf * x, uf * y, xx, xy, yy), centre


@kernel
def buried_part(first: float, last: float, floor: float) -> tuple[float, float, float]:
    """Of a line between two depths: the share below `floor`, and that part's mean depth and centre
    of pressure, as a share of the way from the first end."""
    deep, shallow = max(first, last), min(first, last)
    if deep <= floor:
        return 0.0, 0.0, 0.5
    share = 1.0 if shallow >= floor else (deep - floor) / (deep - shallow)
    shallow = max(shallow, floor)
    centre = share * (deep + 2 * shallow) / (3 * (deep + shallow))
    return share, (deep + shallow) / 2, centre if first >= last else 1 - centre


@kernel
def cylinder(
    radius: float, span: Triple, depth: float, floor: float, motion: Triple
) -> tuple[Moments, float]:
    """The moments of a cylinder that starts at `depth`, and how far along it they act."""
    size = norm(span)
    side = cross(span, (1.0, 0.0, 0.0) if abs(span[0]) < 0.999 * size else (0.0, 1.0, 0.0))
    side = moved((0.0, 0.0, 0.0), side, 1 / norm(side))
    other = moved((0.0, 0.0, 0.0), cross(span, side), 1 / size)
    moments, whole, along = NOTHING, 1e-30, 0.0
    for strip in range(_STRIPS):
        normal = moved(moved((0.0, 0.0, 0.0), side, _AROUND[strip, 0]), other, _AROUND[strip, 1])
        first, counts = depth - radius * normal[0], leading(normal, motion)
        if counts == 0:
            continue
        share, mean, centre = buried_part(first, first - span[0], floor)
        volume = counts * share * mean * size * radius * math.tau / _STRIPS
        moments = with_element(moments, normal, volume)
        whole, along = whole + volume, along + volume * centre
    return moments, along / whole


@kernel
def slope_factor(up: Triple, motion: Triple, friction: float) -> float:
    """The share of its strength that sand keeps on a slope. `up` points against gravity.

    Less of its weight presses it together. Pushed downhill it also gives way as Coulomb's passive
    wedge does behind a smooth wall, the more so the more level the motion is.
    """
    level = math.hypot(motion[1], motion[2])
    falling = -(motion[1] * up[1] + motion[2] * up[2]) / max(level, 1e-9)
    if falling <= 0:
        return up[0]
    sine = friction / math.sqrt(1 + friction * friction)
    spare = max(1 - falling / (friction * math.sqrt(max(1 - falling * falling, 1e-9))), 0.0)
    wedge = ((1 - sine) / (1 - sine * math.sqrt(spare))) ** 2
    return up[0] * (1 - level * level * (1 - wedge))


def force_on(moments: Moments, hardness: float, motion: Triple) -> Array:
    centre, *matrix = resistance(moments, hardness)
    return np.array(centre) - np.array(matrix) @ motion


def resting_sphere(
    radius: float, hardness: float, friction: float, up: Triple, force: Triple
) -> tuple[float, Triple]:
    """The sinkage at which sand first bears a force on a sphere, and its last direction of motion.

    A force that leans sinks the sphere deeper than one that is square to the ground.
    """
    shear = math.hypot(force[1], force[2])
    x, y = np.divide(force[1:], -shear) if shear > 1e-9 else (1.0, 0.0)
    sinkage, angle, motion = radius, 0.0, DOWN
    for _ in range(40):
        motion = -math.cos(angle), math.sin(angle) * x, math.sin(angle) * y
        moments = sphere(radius, sinkage - radius, 0.0, motion)[0]
        found = force_on(moments, hardness * slope_factor(up, motion, friction), motion)
        miss = math.atan2(shear, force[0]) - math.atan2(math.hypot(*found[1:]), found[0])
        angle = min(max(angle + miss, 0.0), math.pi / 2)
        sinkage *= math.sqrt(max(math.hypot(*force), 1e-6) / math.hypot(*found))
    return sinkage, motion
