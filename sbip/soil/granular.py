"""Resistive force theory: the stress of dry sand on an element of a body that moves through it.

Agarwal, Goldman and Kamrin (PNAS 120, 2023) give it for a leading element as ξ·depth·α, with

    α = f₁·n + f₂·u − f₃·z

where n is the element's normal, taken downward, u its unit velocity, and z is up. Each f is a cubic
in −u·z, −n·z and n·u. Friction then bounds the part of α that is along the element. Here α is
scaled to be 1 for a level plate that sinks, so that ξ is the hardness of Li, Zhang and Goldman.
"""

import math
from functools import lru_cache

import numpy as np

from sbip.core.signals import Array
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import Triple, dot

SAND_FRICTION, SAND_DENSITY = 0.65, 1500.0
_TRAILING = 0.025  # an element whose n·u is less than minus this does not count at all
_UPRIGHT = 1e-3  # the fit has a seam at upright faces, which belong to its upper side

# fmt: off
# Of 1, a, b, c, a², b², c², ab, bc, ca, a³, b³, c³, ab², ba², bc², cb², ca², ac² and abc.
FIT = np.array([
    [0.00212, -0.02320, -0.20890, -0.43083, -0.00259, 0.48872, -0.00415,
     0.07204, -0.02750, -0.08772, 0.01992, -0.45961, 0.40799, -0.10107,
     -0.06576, 0.05664, -0.09269, 0.01892, 0.01033, 0.15120],
    [-0.06796, -0.10941, 0.04725, -0.06914, -0.05835, -0.65880, -0.11985,
     -0.25739, -0.26834, 0.02692, -0.00736, 0.63758, 0.08997, 0.21069,
     0.04748, 0.20406, 0.18519, 0.04934, 0.13527, -0.33207],
    [-0.02634, -0.03436, 0.45256, 0.00835, 0.02553, -1.31290, -0.05532,
     0.06790, -0.16404, 0.02287, 0.02927, 0.95406, -0.00131, -0.11028,
     0.01487, -0.02730, 0.10911, -0.04097, 0.07881, -0.27519],
])
# fmt: on
_F1, _F2, _F3 = FIT / -FIT.sum()
_FACINGS = np.linspace(0, 1, 201)


@kernel
def _cubic(k: Array, a: float, b: float, c: float) -> float:
    value = k[0] + b * (k[2] + b * (k[5] + b * k[11] + c * k[16]) + c * (k[8] + c * k[15]))
    value += c * (k[3] + c * (k[6] + c * k[12] + a * k[18]))
    value += a * (k[1] + b * (k[7] + b * k[13] + c * k[19]) + c * k[9])
    return value + a * a * (k[4] + a * k[10] + b * k[14] + c * k[17])


@kernel
def find_stresses(
    cosines: Array, stresses: Array, count: int, sign: float, friction: float
) -> None:
    """From rows of n·z, u·z and n·u, where n points outward, to α as multiples of n, u and z.

    `sign` reverses u. Sand does not pull, and an element that begins to trail fades out, so that
    the force has no jump. The loop has no branch: the compiler takes several elements at a time.
    """
    for i in range(count):
        facing, rising, advance = cosines[0, i], sign * cosines[1, i], sign * cosines[2, i]
        fold = 1.0 - 2.0 * (facing > -_UPRIGHT)
        a, b, c = -rising, -fold * facing, fold * advance
        f1, f2, f3 = _cubic(_F1, a, b, c), _cubic(_F2, a, b, c), _cubic(_F3, a, b, c)
        outward = f2 * advance - f3 * facing
        pressure = max(-fold * f1 - outward, 0.0)
        shear_square = f2 * f2 + f3 * f3 - 2 * f2 * f3 * rising - outward * outward
        held = min(friction * pressure / math.sqrt(max(shear_square, 1e-12)), 1.0)
        leads = min(max(1 + advance * (1 / _TRAILING), 0.0), 1.0)
        stresses[0, i] = -leads * (pressure + held * outward)
        stresses[1, i], stresses[2, i] = leads * held * f2, -leads * held * f3


@kernel
def slope_factor(normal: Triple, up: Triple, motion: Triple, friction: float) -> float:
    """The share of its strength that sand keeps on a slope. `up` points against gravity.

    Less of its weight presses it together. Pushed downhill it also gives way as Coulomb's passive
    wedge does behind a smooth wall, the more so the more level the motion is.
    """
    upright, rising = max(dot(normal, up), 0.0), dot(motion, normal)
    level = math.sqrt(max(dot(motion, motion) - rising * rising, 1e-18))
    falling = (rising * upright - dot(motion, up)) / level
    if falling <= 1e-6:
        return upright
    sine = friction / math.sqrt(1 + friction * friction)
    spare = max(1 - falling / (friction * math.sqrt(max(1 - falling * falling, 1e-9))), 0.0)
    wedge = ((1 - sine) / (1 - sine * math.sqrt(spare))) ** 2
    return upright * (1 - level * level * (1 - wedge))


def stress_on(normals: Array, motions: Array, friction: float = SAND_FRICTION) -> Array:
    """α of elements in level sand, from rows of their unit normals and velocities."""
    normals, motions = np.broadcast_arrays(np.atleast_2d(normals), motions)
    cosines = np.array([normals[:, 2], motions[:, 2], np.sum(normals * motions, axis=1)], float)
    n, u, z = stresses = np.empty_like(cosines)
    find_stresses(cosines, stresses, len(normals), 1.0, friction)
    return n[:, None] * normals + u[:, None] * motions + np.outer(z, (0, 0, 1))


@lru_cache(maxsize=32)
def _rings(friction: float) -> tuple[Array, Array]:
    """∫αz and ∫αz·n on a sinking sphere, from each ring down. n is how much a ring faces down."""
    middles, width = (_FACINGS[1:] + _FACINGS[:-1]) / 2, _FACINGS[1]
    normals = np.column_stack([np.sqrt(1 - middles**2), 0 * middles, -middles])
    lift = stress_on(normals, np.array([0.0, 0.0, -1.0]), friction)[:, 2]
    first, second = (np.r_[np.cumsum(v[::-1] * width)[::-1], 0] for v in (lift, lift * middles))
    return first, second


def sphere_in_sand(sinkage: Array | float, radius: float, friction: float = SAND_FRICTION) -> Array:
    """The force on a sphere that sinks slowly, straight into sand of hardness 1."""
    centre, (first, second) = np.asarray(sinkage) / radius - 1, _rings(friction)
    top = np.clip(-centre, 0, 1)
    # From the last ring that is under the sand, plus the part of one that is not whole.
    ring = np.clip(np.ceil(top / _FACINGS[1]).astype(int), 1, len(_FACINGS) - 1)
    lift, part = (first[ring - 1] - first[ring]) / _FACINGS[1], _FACINGS[ring] - top
    rings = centre * first[ring] + second[ring] + lift * part * (centre + top + part / 2)
    return 1e6 * math.tau * radius**3 * rings
