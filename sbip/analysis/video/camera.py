"""Where a film is taken from."""

from dataclasses import dataclass

from sbip.core.errors import InputError, require_between


@dataclass(frozen=True)
class Camera:
    """It follows the robot without turning."""

    azimuth: float
    """Degrees from the robot's first heading to the line of sight: 0 is from behind."""
    elevation: float
    """Degrees above the horizon."""
    distance: float = 4.6
    """In standing heights."""

    def __post_init__(self) -> None:
        require_between(self, -360, 360, "azimuth")
        require_between(self, 0, 90, "elevation")
        require_between(self, 1.5, 12, "distance")


VIEWS = {
    "oblique": Camera(108, 17),
    "side": Camera(90, 5),
    "front": Camera(180, 12),
    "behind": Camera(0, 12),
    "top": Camera(90, 89, 6),
}


def camera_for(view: str) -> Camera:
    if view.strip().lower() in VIEWS:
        return VIEWS[view.strip().lower()]
    try:
        return Camera(*map(float, view.split(",")))
    except InputError as error:
        raise InputError(f"the camera's {error}") from None
    except (TypeError, ValueError):
        choices = f"{', '.join(VIEWS)}, or AZIMUTH,ELEVATION[,DISTANCE]"
        raise InputError(f"unknown camera {view!r}; choose from: {choices}") from None
