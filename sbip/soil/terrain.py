"""The `[ground]` table, and where on it a run starts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sbip.core.errors import InputError, require_between
from sbip.core.signals import GRAVITY, Ground
from sbip.soil.laws import Soil
from sbip.soil.shape import (
    COURSES,
    FAR,
    MAX_REGIONS,
    Landform,
    Rectangle,
)
from sbip.soil.surface import Surface

if TYPE_CHECKING:
    from sbip.robot import Robot


@dataclass(frozen=True, kw_only=True)
class Patch(Surface, Rectangle):
    """A rectangle of other ground. Where patches overlap, the later one is on top."""

    def __post_init__(self) -> None:
        Surface.__post_init__(self)
        Rectangle.__post_init__(self)


@dataclass(frozen=True, kw_only=True)
class Terrain(Landform, Surface):
    """The `[ground]` table: what the ground is made of, and its shape."""

    patches: tuple[Patch, ...] = ()
    """Up to 200 rectangles of other ground; later ones lie on top. One with a `material` inherits
    nothing, nor does sand on other ground. One with `stiffness` or a `curve` inherits only
    `friction` and `shear_compliance`. Any other changes only the keys that it gives."""

    def __post_init__(self) -> None:
        Surface.__post_init__(self)
        Landform.__post_init__(self)
        if len(self.patches) > MAX_REGIONS:
            raise InputError(f"there may be at most {MAX_REGIONS} patches")
        for index, patch in enumerate(self.patches):
            try:
                self.under(patch)
            except InputError as error:
                raise InputError(f"patches.{index}, with what it inherits: {error}") from None

    def require_hard(self) -> None:
        """Refuse what MuJoCo's own contacts cannot stand for."""
        soft = [name for name in self.given() if name not in ("friction", "material")]
        soft += ["material"] * (self.material not in (None, "rigid"))
        soft += [name for name in ("roughness", "patches", "heightmap") if getattr(self, name)]
        if self.slope_deg:
            soft += [f"{key} on a slope" for key in self.risers]
        if soft:
            raise InputError(
                f"simulator 'mujoco' has rigid ground with friction, and a slope or else steps, "
                f"{', '.join(COURSES)}; but no ground.{soft[0]}: leave that out, or choose "
                "simulator 'sbip'"
            )

    def soils(self, load: float, foot_radius: float) -> list[Soil]:
        """The ground's own soil, then each patch's."""
        return [each.soil(load, foot_radius) for each in (self, *map(self.under, self.patches))]

    def nominal(self, robot: "Robot", position: tuple[float, float] = (0.0, 0.0)) -> Ground:
        """What a controller that knows the ground is told: the ground at `position`, in a trot."""
        surface: Surface = self
        for patch in self.patches:
            x_min, x_max, y_min, y_max = patch.bounds
            if x_min <= position[0] < x_max and y_min <= position[1] < y_max:
                surface = self.under(patch)
        return surface.soil(robot.mass * GRAVITY / 2, robot.foot_radius).nominal()


@dataclass(frozen=True, kw_only=True)
class Start:
    """Where the robot is at first. `height` is that of the undeformed surface there."""

    position: tuple[float, float] = (0.0, 0.0)
    """x and y in the world."""
    height: float = 0.0
    """Of the undeformed surface there, before a height map adds its own."""
    heading_deg: float = 0.0
    """Anticlockwise from +x."""
    lying: bool = False
    """The same as `pose = "lying"`."""

    def __post_init__(self) -> None:
        require_between(self, -FAR, FAR, "position", "height", "heading_deg")
