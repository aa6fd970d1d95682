"""A fixed-base arm with a ball-ended tool and a wrist force sensor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError, require_between, unknown_choice
from sbip.core.files import build, locate, read_text, read_toml, to_table, without_version
from sbip.core.signals import Array
from sbip.robot.load import bundled_arms
from sbip.robot.urdf import parse_urdf

__all__ = ["TIP", "Arm", "ArmMeasurement", "ArmSettings", "load_arm"]

TIP = "sbip_tool_tip"
"""The frame at the centre of the tool's ball."""

_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class ArmSettings:
    """The `[arm]` table. The tool is a rod along the flange frame's z."""

    flange: str | None = None
    """A link's name. The tool is a ball-ended rod along its z."""
    start: tuple[float, ...] | None = None
    """Joint values. A URDF needs these and `flange`."""
    tool_length: float = 0.1
    tool_radius: float = 0.01
    tool_mass: float = 0.2
    joint_damping: float = 0.1
    """Viscous friction of every joint, N·m·s/rad, of which the controller is not told."""

    def __post_init__(self) -> None:
        require_between(self, -100, 100, "start")
        require_between(self, 1e-3, 2, "tool_length", "tool_radius")
        require_between(self, 0, 100, "tool_mass", "joint_damping")


@dataclass(frozen=True, kw_only=True)
class _ArmFile(ArmSettings):
    urdf: str


@dataclass(frozen=True, eq=False)
class Arm:
    """The model, tool included, and the pose of the tool's tip at `start`."""

    name: str
    model: pin.Model
    settings: ArmSettings
    start: Array
    tip_position: Array
    tip_rotation: Array

    def out_of_limits(self, q: Array, v: Array) -> str | None:
        """Which joint, if any, is past its range or its speed limit."""
        for (name, low, high, fastest), angle, speed in zip(
            self._limits, q.tolist(), v.tolist(), strict=True
        ):
            if low < high and not low <= angle <= high:
                return f"{name} left its range"
            if abs(speed) > fastest > 0:
                return f"{name} passed its speed limit"
        return None

    @cached_property
    def _limits(self) -> list[tuple[str, float, float, float]]:
        model = self.model
        limits = model.lowerPositionLimit, model.upperPositionLimit, model.velocityLimit
        return list(zip(model.names[1:], *(limit.tolist() for limit in limits), strict=True))


@dataclass(frozen=True, slots=True, eq=False)
class ArmMeasurement:
    """Encoders, and the wrench that the tool applies: at its tip, in world axes, weight tared."""

    time: float
    joint_positions: Array
    joint_velocities: Array
    wrench: Array


def load_arm(source: str, settings: ArmSettings | None = None) -> Arm:
    """A bundled arm by name, or the arm in a URDF or an arm file (.toml)."""
    path = urdf = locate("arm", source, bundled_arms())
    settings = settings or ArmSettings()
    if path.suffix.lower() == ".toml":
        table, usual = without_version(read_toml(path), _VERSION, path), to_table(ArmSettings())
        changes = {key: item for key, item in to_table(settings).items() if item != usual.get(key)}
        settings = described = build(_ArmFile, table | changes, path)
        urdf = locate("URDF", described.urdf, {}, path.parent)
    text = read_text(urdf)
    try:
        return _assemble(text, settings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _assemble(urdf_text: str, settings: ArmSettings) -> Arm:
    floating, _ = parse_urdf(urdf_text)
    links = {frame.name: frame for frame in floating.frames if frame.type == pin.FrameType.BODY}
    if settings.flange is None:
        raise InputError(f"[arm] needs a flange, the link with the tool: {', '.join(links)}")
    if settings.flange not in links:
        raise unknown_choice("flange", settings.flange, links)
    chain = list(floating.supports[links[settings.flange].parentJoint])[2:]
    held = [joint for joint in range(1, floating.njoints) if joint not in chain]
    if len(chain) < 6:
        raise InputError(f"an arm needs six joints or more, but {len(chain)} move this flange")
    model = pin.buildReducedModel(floating, held, pin.neutral(floating))
    if settings.start is None or len(settings.start) != model.nq:
        raise InputError(
            f"[arm] needs a start, one value for each of: {', '.join(model.names[1:])}"
        )
    start = np.array(settings.start)
    lower, upper = model.lowerPositionLimit, model.upperPositionLimit
    for name, low, high, value in zip(model.names[1:], lower, upper, start, strict=True):
        if low < high and not low <= value <= high:
            raise InputError(f"start puts {name} at {value:g}, outside {low:g} to {high:g} (rad)")
    if not (model.effortLimit > 0).all():
        raise InputError("every joint of an arm needs an effort limit in the URDF")
    tip = _add_tool(model, settings)
    data = model.createData()
    if np.linalg.eigvalsh(pin.crba(model, data, start))[0] < 1e-9:
        raise InputError("a joint moves no mass: give the links their <inertial> elements")
    jacobian = pin.computeFrameJacobian(model, data, start, tip, pin.LOCAL_WORLD_ALIGNED)
    if np.linalg.svd(jacobian, compute_uv=False)[5] < 1e-2:
        raise InputError("start is a singular pose, in which the tool cannot move every way")
    pose = pin.updateFramePlacement(model, data, tip)
    return Arm(floating.name, model, settings, start, pose.translation.copy(), pose.rotation.copy())


def _add_tool(model: pin.Model, settings: ArmSettings) -> int:
    flange = model.frames[model.getFrameId(settings.flange, pin.FrameType.BODY)]
    joint, mount, length = flange.parentJoint, flange.placement.copy(), settings.tool_length

    def along_tool(distance: float) -> pin.SE3:
        return mount * pin.SE3(np.eye(3), np.array([0.0, 0.0, distance]))

    rod = pin.Inertia.FromCylinder(settings.tool_mass, settings.tool_radius, length)
    model.appendBodyToJoint(joint, rod, along_tool(length / 2))
    return int(model.addFrame(pin.Frame(TIP, joint, 0, along_tool(length), pin.FrameType.OP_FRAME)))
