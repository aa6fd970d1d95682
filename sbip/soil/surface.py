"""What can be set about what ground is made of. Field names are the keys of a scenario file."""

from dataclasses import dataclass, fields, replace
from typing import Any

from sbip.core.errors import InputError, require_between, unknown_choice
from sbip.soil.attachments import attach
from sbip.soil.curve import has_stroke, measured_soil, read_curve
from sbip.soil.granular import SAND_FRICTION, sphere_in_sand
from sbip.soil.laws import LAWS, Soil, damping_for
from sbip.soil.materials import GRANULAR, MATERIALS, sand_of

__all__ = ["Surface"]

# Resistive force theory says all of this itself.
_NOT_OF_SAND = (
    "shear_compliance",
    "exponent",
    "rebound",
    "drag",
    "suction",
    "cohesion",
    "shear_modulus",
)


@dataclass(frozen=True, kw_only=True)
class Surface:
    """A `material`, a `stiffness`, a `hardness` or a `curve`. With none the ground is rigid."""

    material: str | None = None
    """A preset, which gives the defaults of the other keys."""
    stiffness: float | None = None
    """N/m under a foot that bears half the robot's weight."""
    damping: float | None = None
    """N·s/m under each foot; else a damping ratio of 0.2."""
    friction: float | None = None
    """Coulomb's coefficient: 0.8, or 0.65 if granular. Of a soil, the tangent of its angle of
    friction."""
    law: str | None = None
    """By default `kelvin_voigt`. `granular` takes only `hardness`, `density`, `friction`, `damping`
    and `thickness`."""
    shear_compliance: float | None = None
    """Sideways give under a foot that holds; 1 is as soft sideways as downward."""
    thickness: float | None = None
    """The depth of a firm base, which gives 2 mm under half the robot's weight."""
    exponent: float | None = None
    """Bekker's sinkage exponent; else 1."""
    rebound: float | None = None
    """The share of the deepest sinkage that springs back; 0.1 for `bekker`. The rest stays as a
    footprint."""
    drag: float | None = None
    """N/m³. A buried foot or limb that moves sideways meets this times the depth, on its frontal
    area."""
    suction: float | None = None
    """Pa on the plan area of a foot that lifts, until it is one radius above its print's floor."""
    hardness: float | None = None
    """Of granular ground, in N/cm³; else 1. It implies that law."""
    density: float | None = None
    """Of granular ground, for the inertia that a fast foot meets; else 1500 kg/m³."""
    cohesion: float | None = None
    """Shear strength under no load, Pa."""
    shear_modulus: float | None = None
    """The slip over which shear strength builds up, m."""
    curve: str | None = None
    """The path of a measured force–sinkage curve, in place of `stiffness` and `law`."""

    def __post_init__(self) -> None:
        if self.material is not None and self.material not in MATERIALS:
            raise unknown_choice("material", self.material, MATERIALS)
        if self.law is not None and self.law not in LAWS:
            raise unknown_choice("law", self.law, LAWS)
        require_between(self, 1, 1e12, "stiffness")
        require_between(self, 1e-3, 1e9, "damping")
        require_between(self, 0.01, 10, "friction")
        require_between(self, 0, 10, "shear_compliance")
        require_between(self, 1e-3, 10, "thickness")
        require_between(self, 0.1, 3, "exponent")
        require_between(self, 0.01, 1, "rebound")
        require_between(self, 0, 1e7, "drag", "suction", "cohesion")
        require_between(self, 0.01, 100, "hardness")
        require_between(self, 0, 2e4, "density")
        require_between(self, 0, 1, "shear_modulus")
        given = self.given()
        rivals = [key for key in ("material", "stiffness", "hardness", "curve") if key in given]
        if len(rivals) > 1 and not (
            self.material in GRANULAR and rivals == ["material", "hardness"]
        ):
            first, second = rivals[0], rivals[-1]
            raise InputError(f"{first} and {second} both say how soft it is: give only one of them")
        if self.curve is not None and self.law is not None:
            raise InputError(f"a curve is a law of its own: give either it or law {self.law!r}")
        if self.law == "foam" and self.material is None and self.thickness is None:
            raise InputError("law 'foam' needs a thickness, in m, at which it bottoms out")
        if self.is_granular and self.law not in (None, "granular"):
            raise InputError(f"this {rivals[0]} goes with law 'granular', not {self.law!r}")
        if self.is_granular and (idle := [key for key in _NOT_OF_SAND if key in given]):
            raise InputError(
                f"law 'granular' has no {idle[0]}; it takes hardness, density, friction, "
                "damping, thickness"
            )
        if self.curve is not None:
            object.__setattr__(self, "curve", attach("curve", self.curve, read_curve))
        if self.curve is not None and self.rebound is not None and has_stroke(self.curve):
            raise InputError("the curve's unloading stroke says how it springs back: drop rebound")

    @property
    def is_granular(self) -> bool:
        return self.law == "granular" or self.hardness is not None or self.material in GRANULAR

    def given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(Surface)}
        return {name: value for name, value in values.items() if value is not None}

    def under(self, patch: "Surface") -> "Surface":
        """A patch with what it inherits from this ground around it."""
        inherited = self.given()
        if patch.material is not None or (patch.is_granular and not self.is_granular):
            inherited = {}
        elif patch.stiffness is not None or patch.curve is not None:
            inherited = {"friction": self.friction, "shear_compliance": self.shear_compliance}
        elif patch.hardness is not None:
            inherited |= {"stiffness": None, "material": None}
        return Surface(**(inherited | patch.given()))

    def soil(self, load: float, foot_radius: float) -> Soil:
        """This ground under a foot that usually carries `load`, with the defaults filled in."""
        if self.density is not None and not self.is_granular:
            raise InputError("only law 'granular' has a density")
        if self.curve is not None:
            usual = measured_soil(self.curve, load, foot_radius)
        elif self.stiffness is None:
            usual = MATERIALS[self.material or "rigid"](load, foot_radius)
        else:
            damping = damping_for(0.2, self.stiffness, load)
            usual = Soil("kelvin_voigt", self.stiffness, damping, load, foot_radius)
            if self.law == "bekker":
                usual = replace(usual, rebound=0.1)
        if self.is_granular:
            friction = self.friction or SAND_FRICTION
            as_soft = load / float(sphere_in_sand(usual.reference_sinkage, foot_radius, friction))
            as_soft = usual.hardness or as_soft
            hardness = self.hardness or (as_soft if self.material or self.stiffness else 1.0)
            usual = replace(
                sand_of(hardness, load, foot_radius, friction), thickness=usual.thickness
            )
        return replace(
            usual, **{k: v for k, v in self.given().items() if k not in ("material", "curve")}
        )
