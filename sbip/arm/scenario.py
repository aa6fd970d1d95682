"""One experiment with an arm. Field names are the keys of a scenario file."""

from dataclasses import dataclass, field
from typing import ClassVar

from sbip.arm.control_settings import ArmControl, ForceModeSettings, ToolPath
from sbip.arm.design import ArmDesign
from sbip.arm.model import ArmSettings, load_arm
from sbip.arm.workcell import Workcell, tilted_axes
from sbip.core.editable import MAX_ROWS, Editable, check_duration_and_seed
from sbip.core.errors import InputError

__all__ = ["ArmScenario"]


@dataclass(frozen=True, kw_only=True)
class ArmScenario(Workcell, Editable):
    """An arm, what it touches, its force controller and its path."""

    kind: ClassVar[str] = "arm"

    robot: str
    """A bundled arm's name, or the path of an arm file or a URDF."""
    name: str = "scenario"
    description: str = ""
    duration: float = 5.0
    seed: int = 0
    arm: ArmSettings = field(default_factory=ArmSettings)
    controller: ArmControl = field(default_factory=ArmControl)
    force_mode: ForceModeSettings = field(default_factory=ForceModeSettings)
    """Acts with `controller.kind = "force_mode"`."""
    path: ToolPath = field(default_factory=ToolPath)

    def __post_init__(self) -> None:
        super().__post_init__()
        rate, ticks = self.controller.rate, self.ticks_per_cycle
        check_duration_and_seed(
            self.duration, self.seed, rate, 4 * ticks, min(600, MAX_ROWS / rate)
        )
        mode_rate = self.force_mode.rate
        if self.controller.kind == "force_mode" and abs(ticks * mode_rate - rate) > 1e-6:
            raise InputError(
                f"controller.rate, {rate:g}, must be a multiple of force_mode.rate, {mode_rate:g}"
            )

    @property
    def ticks_per_cycle(self) -> int:
        """A force mode's client runs, and its log has a row, once in this many ticks."""
        if self.controller.kind != "force_mode":
            return 1
        return max(round(self.controller.rate / self.force_mode.rate), 1)

    def design(self) -> ArmDesign:
        """The arm, with the controller's gains filled in."""
        arm, tilt = load_arm(self.robot, self.arm), self.controller.tilt_deg
        if tilt is None:
            tilt = self.surface.tilt_deg if self.surface else 0.0
        met = self.impedance(arm.settings.tool_radius)
        return ArmDesign(arm, self.controller, tilted_axes(tilt), met)

    def warnings(self) -> list[str]:
        control, found = self.controller, self.design().warnings()
        if control.kind != "force_mode" and self.force_mode != ForceModeSettings():
            found.append('[force_mode] acts only with controller.kind = "force_mode"')
        if control.force and not (self.surface or self.hand):
            found.append("there is a force to press with, but no [surface] to press on")
        if self.surface and control.kind == "hybrid" and control.tilt_deg is not None:
            askew = abs(control.tilt_deg - self.surface.tilt_deg)
            if askew > 1:
                found.append(
                    f"the task frame is {askew:g}° from the surface: the position and force loops "
                    "will fight; leave controller.tilt_deg out to align it"
                )
        return found
