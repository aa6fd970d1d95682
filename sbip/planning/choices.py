"""The gaits, planners and contact models that a controller can be asked for."""

from dataclasses import dataclass

from sbip.core.errors import InputError


@dataclass(frozen=True)
class Gait:
    """The order of the steps. Their timing is derived from the robot, the ground and the speed."""

    offsets: tuple[float, float, float, float]
    """When FL, FR, RL and RR start to unload, as fractions of a stride."""
    duty: float
    """The fraction of a stride that a foot bears, up to the start of its unloading."""
    width: float = 1.0
    """The width of the track, as a fraction of the standing width."""

    def __post_init__(self) -> None:
        if len(self.offsets) != 4 or not all(0 <= offset < 1 for offset in self.offsets):
            raise InputError(f"a gait needs four offsets from 0 to below 1, not {self.offsets!r}")
        if not (0.35 <= self.duty <= 0.85 or self.duty == 1):
            raise InputError(f"a gait's duty is 0.35 to 0.85, or 1 to stand, not {self.duty!r}")
        if not 0.2 <= self.width <= 1.5:
            raise InputError(f"a gait's width is 0.2 to 1.5, not {self.width!r}")


GAITS = {
    "stand": Gait((0.0, 0.5, 0.5, 0.0), duty=1.0),
    "walk": Gait((0.0, 0.5, 0.75, 0.25), duty=0.75),
    "trot": Gait((0.0, 0.5, 0.5, 0.0), duty=0.5, width=0.56),
    "flying_trot": Gait((0.0, 0.5, 0.5, 0.0), duty=0.36, width=0.56),
    "pace": Gait((0.0, 0.5, 0.0, 0.5), duty=0.5, width=0.36),
}
PLANNERS = ("soft", "rigid", "lip", "nonlinear")
CONTACTS = ("soft", "rigid")
SOLVERS = ("compiled", "daqp", "osqp")
