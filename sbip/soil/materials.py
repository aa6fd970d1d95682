"""Ground presets. docs/soil.md gives each value's source, or says that it is assumed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sbip.soil.granular import SAND_DENSITY, SAND_FRICTION, sphere_in_sand
from sbip.soil.laws import ELASTIC_GIVE, Soil, bearing_area, damping_for, depth_bearing

__all__ = ["GRANULAR", "MATERIALS", "damping_for", "is_rigid", "sand_of"]

RIGID_SINKAGE = 0.25e-3


def _rigid(load: float, foot_radius: float) -> Soil:
    stiffness = load / RIGID_SINKAGE
    return Soil("kelvin_voigt", stiffness, damping_for(1.0, stiffness, load), load, foot_radius)


def is_rigid(soil: Soil) -> bool:
    """Whether it is at least as stiff as the preset, and as dead."""
    ground = soil.nominal()
    dead = ground.damping >= 0.99 * damping_for(1.0, ground.stiffness, soil.load)
    return dead and soil.load / ground.stiffness <= 1.01 * RIGID_SINKAGE


def _foam(load: float, foot_radius: float) -> Soil:
    return Soil("foam", 2400.0, 50.0, load, foot_radius, thickness=0.15)


def sand_of(
    hardness: float, load: float, foot_radius: float, friction: float = SAND_FRICTION
) -> Soil:
    """Its `damping` is that of its elastic give."""
    sinkage = depth_bearing(
        load, lambda depth: hardness * float(sphere_in_sand(depth, foot_radius, friction))
    )
    damping = damping_for(0.5, load / ELASTIC_GIVE, load)
    return Soil(
        "granular",
        load / sinkage,
        damping,
        load,
        foot_radius,
        friction,
        hardness=hardness,
        density=SAND_DENSITY,
    )


@dataclass(frozen=True)
class _WongSoil:
    """Pressure (cohesive/b + frictional)·z^exponent, in Pa, under a foot of radius b."""

    exponent: float
    cohesive: float
    frictional: float
    cohesion: float
    friction_angle_deg: float
    drag: float
    thickness: float | None = None
    suction: float = 0.0

    def __call__(self, load: float, foot_radius: float) -> Soil:
        modulus = self.cohesive / foot_radius + self.frictional
        stiffness = load / depth_bearing(
            load, lambda depth: modulus * depth**self.exponent * bearing_area(depth, foot_radius)
        )
        return Soil(
            "bekker",
            stiffness,
            damping_for(0.5, stiffness, load),
            load,
            foot_radius,
            friction=math.tan(math.radians(self.friction_angle_deg)),
            thickness=self.thickness,
            exponent=self.exponent,
            rebound=0.1,
            drag=self.drag,
            suction=self.suction,
            cohesion=self.cohesion,
            shear_modulus=0.01,
            cohesive_modulus=self.cohesive,
        )


MATERIALS: dict[str, Callable[[float, float], Soil]] = {
    "rigid": _rigid,
    "foam": _foam,
    "sand": _WongSoil(1.1, 0.99e3, 1528e3, 1.04e3, 28, drag=45e3),
    "mud": _WongSoil(0.5, 0.77e3, 51.9e3, 5.17e3, 11, drag=30e3, thickness=0.05, suction=3e3),
    "snow": _WongSoil(1.6, 4.37e3, 197e3, 1.03e3, 19.7, drag=10e3, thickness=0.06),
    "lunar": _WongSoil(1.0, 1.4e3, 820e3, 0.17e3, 35, drag=45e3),
    "loose_sand": partial(sand_of, 1.0),
    "firm_sand": partial(sand_of, 2.02),
}
GRANULAR = ("loose_sand", "firm_sand")
