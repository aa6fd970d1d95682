"""How a sphere rests in sand under a given force."""

import math

import numpy as np

from sbip.core.signals import Array
from sbip.soil.elements import PER_BALL, add_sphere, elements_layout, resist
from sbip.soil.granular import SAND_FRICTION, slope_factor
from sbip.soil.laws import Soil
from sbip_kernels.compiled import Box, kernel, new_boxed_record
from sbip_kernels.vectors import Triple, row

_ELEMENTS = elements_layout(PER_BALL + 1)


@kernel
def _sphere_wrench(
    box: Box, radius: float, sinkage: float, friction: float, normal: Triple, motion: Triple
) -> tuple[Triple, Triple]:
    elements, centre = box[0], (0.0, 0.0, 0.0)
    elements.count, elements.hardness = 0, slope_factor(normal, (0.0, 0.0, 1.0), motion, friction)
    necks = (centre, 1.0), (centre, 1.0)
    add_sphere(elements, centre, radius, sinkage - radius, 0.0, normal, motion, necks)
    resist(elements, elements.count, centre, (motion, centre), normal, friction, 0.0)
    return row(elements.forces, 0), row(elements.moments, 0)


def leaning_lift() -> tuple[Array, Array]:
    """For a half-buried sphere that moves ever more sideways: its drag over its lift, and that
    lift over the lift on the way straight down."""
    box, up = new_boxed_record(_ELEMENTS)[0], (0.0, 0.0, 1.0)
    ways = [(math.sin(angle), 0.0, -math.cos(angle)) for angle in np.linspace(0, math.pi / 2, 19)]
    drag, _, lift = np.transpose(
        [_sphere_wrench(box, 1.0, 1.0, SAND_FRICTION, up, way)[0] for way in ways]
    )
    return -drag / lift, lift / lift[0]


def resting_sphere(soil: Soil, normal: Array, force: Array) -> tuple[float, Triple, Array]:
    """The sinkage at which sand first bears a force, the sphere's last direction of motion, and
    where from its centre the force acts. One that leans sinks it deeper than one that is square.
    """
    box, load = new_boxed_record(_ELEMENTS)[0], force @ normal
    shear = np.linalg.norm(load * normal - force)
    way = (load * normal - force) / max(float(shear), 1e-9)
    sinkage, angle = soil.foot_radius, 0.0
    for _ in range(60):
        x, y, z = math.sin(angle) * way - math.cos(angle) * normal
        wrench = _sphere_wrench(
            box, soil.foot_radius, sinkage, soil.friction, tuple(normal), (x, y, z)
        )
        found, moment = soil.hardness * np.array(wrench)
        miss = math.atan2(shear, load) - math.atan2(-found @ way, found @ normal)
        growth = math.sqrt(max(math.hypot(*force), 1e-6) / math.hypot(*found))
        if abs(miss) + abs(growth - 1) < 1e-6:
            break
        angle, sinkage = min(max(angle + miss, 0.0), math.pi / 2), sinkage * growth
    return sinkage, (x, y, z), np.cross(found, moment) / (found @ found)
