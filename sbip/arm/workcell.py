"""What can be set about an arm's surroundings. Field names are the keys of a scenario file."""

import math
from dataclasses import dataclass

import numpy as np

from sbip.core.errors import InputError, require_between, unknown_choice
from sbip.core.signals import GRAVITY, Array
from sbip.soil.laws import Soil
from sbip.soil.materials import damping_for
from sbip.soil.surface import Surface

__all__ = ["SURFACES", "ArmSensors", "Hand", "Hole", "Workcell", "Workpiece", "tilted_axes"]

SURFACES = {"sponge": 100.0, "hand": 3e3, "wood": 1e5, "steel": 1e6}
"""Typical stiffness against a tool, in N/m."""

_REFERENCE_LOAD = 10.0
# Assumed: a surface gives a 4 kg tool a tenth of critical damping.
_DAMPING_RATIO, _TOOL_WEIGHT = 0.1, 4 * GRAVITY


def tilted_axes(tilt_deg: float) -> Array:
    """The axes, as columns, of a plane that rises along the world's x."""
    sine, cosine = math.sin(math.radians(tilt_deg)), math.cos(math.radians(tilt_deg))
    return np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]])


@dataclass(frozen=True, kw_only=True)
class Workpiece:
    """The `[surface]` table: a plane `gap` below the tool, of a `material` or a `stiffness`."""

    material: str | None = None
    """In place of `stiffness`: `sponge` is 100 N/m, `hand` 3e3, `wood` 1e5 and `steel` 1e6."""
    stiffness: float | None = None
    """N/m, as felt under 10 N."""
    damping: float | None = None
    """Else a tenth of critical for 4 kg."""
    friction: float = 0.4
    law: str | None = None
    """`kelvin_voigt`, `hunt_crossley` or `foam`."""
    thickness: float | None = None
    """The depth of a firm base under it."""
    tilt_deg: float = 0.0
    """It rises along the world's x."""
    gap: float = 0.005
    """Below the tool at the start."""

    def __post_init__(self) -> None:
        if self.material is not None and self.material not in SURFACES:
            raise unknown_choice("material", self.material, SURFACES)
        if (self.material is None) == (self.stiffness is None):
            raise InputError(f"give either a stiffness or a material: {', '.join(SURFACES)}")
        if self.law in ("bekker", "granular"):
            raise InputError(
                "a surface springs back: its law is kelvin_voigt, hunt_crossley or foam"
            )
        require_between(self, 1, 1e8, "stiffness")
        require_between(self, -80, 80, "tilt_deg")
        require_between(self, 0, 2, "gap")
        self.soil(0.01)

    def soil(self, tool_radius: float) -> Soil:
        """The contact law. Stiffness and damping are those felt under 10 N."""
        stiffness = self.stiffness or SURFACES[str(self.material)]
        usual = damping_for(_DAMPING_RATIO, stiffness, _TOOL_WEIGHT)
        return Surface(
            stiffness=stiffness,
            damping=usual if self.damping is None else self.damping,
            friction=self.friction,
            law=self.law,
            thickness=self.thickness,
        ).soil(_REFERENCE_LOAD, tool_radius)


@dataclass(frozen=True, kw_only=True)
class Hole:
    """The `[hole]` table: a round hole with a 45° chamfer, `offset` from under the tool."""

    clearance: float = 1e-4
    """Its radius less the tool's."""
    chamfer: float = 0.002
    """The width of its 45° edge."""
    depth: float = 0.04
    offset: tuple[float, float] = (0.0, 0.0)
    """Of its centre, from under the tool."""

    def __post_init__(self) -> None:
        require_between(self, 1e-6, 0.1, "clearance", "chamfer")
        require_between(self, self.chamfer, 1, "depth")
        require_between(self, -1, 1, "offset")


@dataclass(frozen=True, kw_only=True)
class Hand:
    """The `[hand]` table: a grip on the tool's tip. The hand, not the arm, follows `[path]`."""

    stiffness: float = 2000.0
    damping: float = 20.0

    def __post_init__(self) -> None:
        require_between(self, 1, 1e6, "stiffness")
        require_between(self, 0, 1e4, "damping")


@dataclass(frozen=True, kw_only=True)
class ArmSensors:
    """The `[sensors]` table. Noise is a standard deviation per sample; the seed signs a bias."""

    force_noise: float = 0.0
    """This and every noise is a standard deviation per sample."""
    force_bias: float = 0.0
    """A size; the seed picks its sign."""
    moment_noise: float = 0.0
    joint_position_noise: float = 0.0
    joint_velocity_noise: float = 0.0

    def __post_init__(self) -> None:
        require_between(self, 0, 100, "force_noise", "force_bias", "moment_noise")
        require_between(self, 0, 1, "joint_position_noise", "joint_velocity_noise")


@dataclass(frozen=True, kw_only=True)
class Workcell:
    """Everything about an arm's simulation but the arm, the control rate and the seed."""

    surface: Workpiece | None = None
    hole: Hole | None = None
    hand: Hand | None = None
    """A grip on the tool. The hand follows the path, and pulls the tool."""
    sensors: ArmSensors = ArmSensors()
    """Noise is a standard deviation per sample. The seed picks the sign of a bias."""

    def __post_init__(self) -> None:
        if self.hole is not None and self.surface is None:
            raise InputError("a [hole] needs a [surface] to be in")

    def impedance(self, tool_radius: float) -> tuple[float, float] | None:
        """The stiffness and damping that the tool meets along z, if it meets anything."""
        parts = [self.hand, self.surface and self.surface.soil(tool_radius)]
        met = [(part.stiffness, part.damping) for part in parts if part]
        return (sum(k for k, _ in met), sum(c for _, c in met)) if met else None
