"""From a name or a path to a Robot. Nothing is cached: an edited file shows its edits."""

import re
from collections.abc import Mapping
from pathlib import Path

from sbip.core.errors import InputError
from sbip.core.files import Location, build, bundled, locate, read_text, read_toml, without_version
from sbip.robot.assemble import Assembly, assemble
from sbip.robot.description import VERSION, Description
from sbip.robot.quadruped import Robot
from sbip.robot.source import Source

_BUNDLED_FILE = "robot.toml"


def bundled_robots() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(bundled("robots").glob(f"*/{_BUNDLED_FILE}"))}


def bundled_arms() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(bundled("robots").glob("*/arm.toml"))}


def robot_files(source: Location) -> tuple[Description, Path, Path]:
    """What is said of a robot, the file that says it, and its model."""
    path = locate("robot", source, bundled_robots())
    if path.is_dir() and (path / _BUNDLED_FILE).is_file():
        path /= _BUNDLED_FILE
    if path.suffix.lower() != ".toml":
        return Description(urdf=path.name), path, path
    description = build(Description, without_version(read_toml(path), VERSION, path), path)
    return description, path, locate("URDF", description.urdf, {}, path.parent)


def read_model(path: Path, arguments: Mapping[str, str] | None = None) -> Source:
    """A URDF, a xacro or an MJCF file. Each library is imported only for its own kind."""
    text = read_text(path)
    if path.suffix.lower() == ".xacro":
        from sbip.robot.macros import expand_xacro

        return expand_xacro(path, arguments or {})
    if arguments:
        raise InputError("xacro_args is only for a model whose name ends in .xacro")
    if re.match(r"(?s)(?:\s|<!--.*?-->|<\?.*?\?>)*+<mujoco\b", text):
        from sbip.robot.mjcf import read_mjcf

        return read_mjcf(path)
    return Source(text)


def load_assembly(source: Location) -> Assembly:
    description, path, model = robot_files(source)
    try:
        return assemble(read_model(model, description.xacro_args), description)
    except InputError as error:
        where = path if model == path else f"{path} ({model.name})"
        raise InputError(f"{where}: {str(error).removeprefix(f'{model}: ')}") from None


def load_robot(source: Location) -> Robot:
    """A bundled robot by name, or that in a robot file (.toml) or in a URDF, xacro or MJCF."""
    return load_assembly(source).robot
