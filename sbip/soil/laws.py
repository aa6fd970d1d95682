"""Ground laws: the normal force on a foot as it presses into fresh ground."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array, Ground
from sbip.soil.footprints import FLOOR, RIM
from sbip.soil.granular import sphere_in_sand

__all__ = ["LAWS", "Soil", "register_law", "sphere_in_sand"]

# Ground at the bottom of a soft layer gives this far, in m, under the reference load.
_BASE_GIVE = 0.002
# Foam stiffens once it is squeezed to this share of its thickness.
_DENSIFICATION = 0.6
# Sand gives this far under the reference load before it yields, in m.
ELASTIC_GIVE = 0.5e-3
STROKE_NODES = 65


@dataclass(frozen=True)
class Soil:
    """One kind of ground under one robot's foot, with nothing left to default.

    `stiffness` and `damping` are what a foot feels under `load`, whatever the law.
    """

    law: str
    stiffness: float
    damping: float
    load: float
    foot_radius: float
    friction: float = 0.8
    shear_compliance: float = 0.0
    thickness: float | None = None
    exponent: float = 1.0
    rebound: float = 1.0
    drag: float = 0.0
    suction: float = 0.0
    hardness: float = 0.0
    density: float = 0.0
    cohesion: float = 0.0
    shear_modulus: float = 0.0
    curve: Array | None = field(default=None, compare=False, repr=False)
    """Of the law `curve`: the measured sinkages, then the forces."""
    unloading: Array | None = field(default=None, compare=False, repr=False)
    """Of a curve with an unloading stroke, at even steps from where the ground springs back to
    down to its deepest: the sinkage that bore as much on the way in, as a share of the deepest."""
    cohesive_modulus: float = 0.0
    """Bekker's k_c, where it is known."""

    @property
    def reference_sinkage(self) -> float:
        return self.load / self.stiffness

    @property
    def _law(self) -> "Law":
        return LAWS[self.law] if self.curve is None else _measured

    def force(self, sinkage: Array, rate: Array) -> Array:
        """The force of the law and the firm base. Negative where the foot outruns the ground."""
        force = self._law(sinkage, rate, self)
        if self.thickness is None:
            return force
        squeeze = np.maximum(sinkage - self.thickness, 0.0) / _BASE_GIVE
        return force + self.load * (squeeze + np.minimum(squeeze, 1.0) * rate / 0.1)

    def sinkage_under(self, load: float) -> float:
        """How deep a foot at rest sinks into fresh ground."""
        return depth_bearing(load, lambda depth: float(self.force(np.array(depth), np.array(0.0))))

    @property
    def bearing_modulus(self) -> float:
        """Bekker's pressure over the depth to the exponent. Other laws have none."""
        depth = self.reference_sinkage
        area = float(bearing_area(depth, self.foot_radius))
        return self.load / (area * depth**self.exponent) if self.law == "bekker" else 0.0

    @property
    def footprint(self) -> tuple[float, float]:
        return self.footprint_of(self.foot_radius)

    def footprint_of(self, radius: float) -> tuple[float, float]:
        """The share of the deepest sinkage that stays as a print, and the most that does.

        Sand slides back into a print until its wall stands at the angle of friction. Foam that
        lags on its way back recovers in the end.
        """
        if self.law == "granular":
            return 1.0, (RIM - FLOOR) * radius * self.friction
        return 1 - self.rebound if self.unloading is None else 0.0, math.inf

    @property
    def stiffening(self) -> float:
        """How much stiffer it is as it springs back than as it is pressed, at most."""
        steepest = (
            1.0 if self.unloading is None else np.diff(self.unloading).max() * (STROKE_NODES - 1)
        )
        return float(steepest / self.rebound)

    def firm_base(self) -> "Soil":
        """The base alone, with its top as the surface."""
        stiffness, damping = self.load / _BASE_GIVE, self.load / 0.1
        return Soil("kelvin_voigt", stiffness, damping, self.load, self.foot_radius, self.friction)

    def nominal(self) -> Ground:
        """The spring and damper that sink as deep under the reference load."""
        if self.law == "kelvin_voigt" and self.thickness is None:
            return Ground(self.stiffness, self.damping, self.friction)
        sinkage = self.sinkage_under(self.load)
        if self.law == "granular":
            # It has no damper, but it keeps what it takes, as a well damped spring does.
            stiffness = self.load / sinkage
            return Ground(stiffness, damping_for(0.5, stiffness, self.load), self.friction)
        still, moving = self._law(np.full(2, sinkage), np.array([0.0, 0.1]), self)
        return Ground(self.load / sinkage, max(float(moving - still) / 0.1, 1e-3), self.friction)


def damping_for(ratio: float, stiffness: float, load: float) -> float:
    """The damper that gives a foot's share of the robot this damping ratio."""
    return 2 * ratio * math.sqrt(stiffness * load / GRAVITY)


def depth_bearing(load: float, force_at: Callable[[float], float]) -> float:
    """The least depth at which a force that grows with depth reaches `load`."""
    shallow, deep = 0.0, 1e-6
    while not force_at(deep) >= load:
        shallow, deep = deep, 2 * deep
        if deep > 1e9:
            raise InputError(f"the ground law bears {load:.3g} N at no depth")
    for _ in range(50):
        middle = (shallow + deep) / 2
        shallow, deep = (shallow, middle) if force_at(middle) >= load else (middle, deep)
    return deep


Law = Callable[[Array, Array, Soil], Array]
"""Force in N from sinkage in m (never negative) and its rate in m/s, element by element."""


def kelvin_voigt(sinkage: Array, rate: Array, soil: Soil) -> Array:
    return soil.stiffness * sinkage + soil.damping * rate


def hunt_crossley(sinkage: Array, rate: Array, soil: Soil) -> Array:
    """k·δ^1.5·(1 + 1.5·c·δ̇): no jump in force at touchdown."""
    return (sinkage / soil.reference_sinkage) ** 1.5 * (soil.load + soil.damping * rate)


def foam(sinkage: Array, rate: Array, soil: Soil) -> Array:
    """Linear until the cells close, then ever stiffer down to the base."""
    thickness = soil.thickness or np.inf
    closed = np.maximum(sinkage / thickness - _DENSIFICATION, 0.0) / (1 - _DENSIFICATION)
    return soil.stiffness * sinkage * (1 + 3 * closed**2) + soil.damping * rate


def bearing_area(sinkage: Array | float, foot_radius: float) -> Array:
    """The plan area of the buried part of a sphere."""
    cap = np.minimum(sinkage, foot_radius)
    return np.pi * cap * (2 * foot_radius - cap)


def bekker(sinkage: Array, rate: Array, soil: Soil) -> Array:
    """A pressure proportional to δ^n, on the area that bears it."""
    reference = soil.reference_sinkage
    area = bearing_area(sinkage, soil.foot_radius) / bearing_area(reference, soil.foot_radius)
    return area * (soil.load * (sinkage / reference) ** soil.exponent + soil.damping * rate)


def granular(sinkage: Array, rate: Array, soil: Soil) -> Array:
    """Slowly and straight down only. The simulation takes every direction from `granular.py`."""
    return soil.hardness * sphere_in_sand(sinkage, soil.foot_radius, soil.friction)


def _measured(sinkage: Array, rate: Array, soil: Soil) -> Array:
    """Past its end the curve goes on as its last tenth does, or as a whole if that is steeper."""
    depths, forces = np.asarray(soil.curve)
    recent = (forces[-1] - np.interp(0.9 * depths[-1], depths, forces)) / 0.1
    beyond = max(recent, forces[-1]) * np.maximum(sinkage / depths[-1] - 1, 0.0)
    return np.interp(sinkage, depths, forces) + beyond + soil.damping * rate


LAWS: dict[str, Law] = {
    law.__name__: law for law in (kelvin_voigt, hunt_crossley, foam, bekker, granular)
}
_BUILT_IN = frozenset(LAWS)


def register_law(name: str, law: Callable[[float, float, Soil], float]) -> None:
    """Make `law = name` valid in the scenarios of this process.

    `law(sinkage, rate, soil)` gives the force. It is sampled once, so it can keep no state.
    """
    if name in _BUILT_IN:
        raise InputError(f"the ground law {name!r} is built in: give yours another name")
    LAWS[name] = np.vectorize(law, otypes=[float], excluded={2})
