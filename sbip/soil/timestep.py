"""How finely a control period must be divided for the ground to be what the scenario says."""

import math

from sbip.core.signals import GRAVITY
from sbip.soil.laws import Soil
from sbip.soil.materials import is_rigid

LONGEST, SHORTEST = 1.25e-3, 0.05e-3
_PHASE = 0.1  # rad of the body's bounce in a substep


def substeps_per_tick(period: float, soils: list[Soil], foot_mass: float) -> int:
    """`foot_mass` is the least mass that a foot presents to a vertical force."""
    timestep = LONGEST
    for soil in soils:
        ground, body_mass = soil.nominal(), soil.load / GRAVITY / 2
        if is_rigid(soil):
            continue  # there is no bounce to resolve
        stiffness = ground.stiffness * soil.stiffening
        timestep = min(
            timestep,
            _PHASE * math.sqrt(body_mass / stiffness),
            _PHASE * body_mass / ground.damping,
            math.sqrt(foot_mass / stiffness),
        )
    return math.ceil(period / max(timestep, SHORTEST) - 1e-9)
