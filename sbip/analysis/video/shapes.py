"""What a robot looks like: its URDF's visuals where their meshes are found, else simple shapes."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from sbip.core.errors import InputError, import_extra
from sbip.core.log import Log
from sbip.core.signals import Array
from sbip.robot.load import load_robot, read_model, robot_files
from sbip.robot.urdf import parse_xml, placement_of

BASE = -1


@dataclass(frozen=True, eq=False)
class Shape:
    """On the frame of a joint, by its place in a joint vector, or on the base."""

    frame: int
    kind: str
    placement: pin.SE3
    size: Array
    """As MuJoCo gives it for this kind of geom; of a mesh, its vertices."""
    faces: NDArray[np.int32] | None = None


def robot_shapes(log: Log) -> list[Shape]:
    try:
        source = log.meta["scenario"]["robot"]
        model = load_robot(source).model
        if list(model.names)[2:] == log.meta["robot"]["joint_names"]:
            description, _, path = robot_files(source)
            shapes = list(visuals(model, path, 2, description.xacro_args))
            if len({shape.frame for shape in shapes}) > 8:  # at least the trunk, thighs and shanks
                return shapes
    except (InputError, KeyError, ValueError, RuntimeError):
        pass  # the robot's files have moved, or a mesh is missing or unreadable
    return simple_shapes(log)


def simple_shapes(log: Log) -> list[Shape]:
    robot = log.meta["robot"]
    low, high = np.array(robot["trunk"])
    shapes = [Shape(BASE, "box", pin.SE3(np.eye(3), (low + high) / 2), (high - low) / 2)]
    radius = min(0.045 * robot["standing_height"], 0.9 * robot["foot_radius"])
    skeleton = robot["skeleton"]
    limbs = skeleton.get("limbs", [])  # as they met the ground; older logs have none
    for limb in limbs:
        start, end = np.array(limb["ends"])
        shape = bone(limb["parent"], end - start, limb["radius"])
        shapes.append(replace(shape, placement=pin.SE3(np.eye(3), start) * shape.placement))
    for part in (*skeleton["joints"], *skeleton["feet"]):
        if part["parent"] not in (BASE, *(limb["parent"] for limb in limbs)):
            shapes.append(bone(part["parent"], np.array(part["position"], float), radius))
    for frame in range(len(skeleton["joints"])):
        shapes.append(Shape(frame, "sphere", pin.SE3.Identity(), np.full(3, 1.6 * radius)))
    for foot in skeleton["feet"]:
        placement = pin.SE3(np.eye(3), np.array(foot["position"], float))
        shapes.append(Shape(foot["parent"], "sphere", placement, np.full(3, robot["foot_radius"])))
    return shapes


def bone(frame: int, end: Array, radius: float) -> Shape:
    length = max(float(np.linalg.norm(end)), 1e-4)
    direction = end if length > 1e-4 else np.array([0.0, 0.0, 1.0])
    turn = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), direction).matrix()
    return Shape(frame, "capsule", pin.SE3(turn, end / 2), np.array([radius, length / 2, 0]))


def visuals(
    model: pin.Model, urdf: Path, first_joint: int, arguments: Mapping[str, str] | None = None
) -> Iterator[Shape]:
    """Raises ValueError at a mesh that cannot be found or read."""
    frames = {frame.name: frame for frame in model.frames if frame.type == pin.BODY}
    for link in parse_xml(read_model(urdf, arguments).urdf).findall("link"):
        if (frame := frames.get(link.get("name"))) is None:
            continue
        owner = max(frame.parentJoint - first_joint, BASE)
        for part in link.findall("visual[geometry]"):
            yield _shape(part, owner, frame.placement, urdf)


def _shape(part: Element, owner: int, link: pin.SE3, urdf: Path) -> Shape:
    placement, geometry = link * placement_of(part), part.find("geometry/*")
    if geometry is None or geometry.tag not in ("mesh", "box", "sphere", "cylinder", "capsule"):
        raise ValueError("a geometry of no known kind")
    if geometry.tag == "box":
        return Shape(owner, "box", placement, _numbers(geometry, "size", "0 0 0") / 2)
    if geometry.tag != "mesh":
        (radius,), (length,) = (_numbers(geometry, key, "0") for key in ("radius", "length"))
        return Shape(owner, geometry.tag, placement, np.array([radius, length / 2, 0]))
    vertices, faces = _read_mesh(find_mesh(geometry.get("filename", ""), urdf))
    scale = _numbers(geometry, "scale", "1 1 1")
    faces = faces[:, ::-1] if np.prod(scale) < 0 else faces  # a mirror turns them over
    return Shape(owner, "mesh", placement, vertices * scale, faces)


def _read_mesh(path: Path) -> tuple[Array, NDArray[np.int32]]:
    """Not by Pinocchio's loader, which mixes up the vertices of a mesh with several materials."""
    trimesh = import_extra("trimesh", "video")
    try:
        scene = trimesh.load_scene(path, skip_materials=True)
        mesh = scene.to_mesh()
        if path.suffix.lower() == ".dae" and scene.units:
            mesh.apply_scale(trimesh.units.unit_conversion(scene.units, "meters"))
        mesh.merge_vertices()
    except Exception as error:  # each format's parser fails in a way of its own
        raise ValueError(f"{path} cannot be read") from error
    if len(mesh.vertices) < 4:
        raise ValueError(f"{path} has no volume")
    return np.array(mesh.vertices), np.array(mesh.faces, np.int32)


def find_mesh(name: str, urdf: Path) -> Path:
    """Beside or above the URDF, by as much of its path as matches, or in example-robot-data."""
    parts = Path(name.removeprefix("package://").removeprefix("file://").replace("\\", "/")).parts
    shares = (Path(entry) / "cmeel.prefix" / "share" for entry in sys.path)
    folders = [*urdf.resolve().parents[:3], *shares, Path(sys.prefix) / "share"]
    for first in range(len(parts)):
        for folder in folders if first < len(parts) - 1 else folders[:1]:
            if (path := folder.joinpath(*parts[first:])).is_file():
                return path
    raise ValueError(f"no mesh {name}")


def _numbers(element: Element | None, key: str, default: str) -> Array:
    return np.array((default if element is None else element.get(key, default)).split(), float)
