"""Writing a robot file: a new one with everything derived, or one with some figures changed."""

import json
from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import tomlkit

from sbip.core.files import Location, read_text
from sbip.robot.assemble import Assembly
from sbip.robot.description import VERSION
from sbip.robot.load import robot_files


def robot_file(assembly: Assembly, urdf: str) -> str:
    """Values that the URDF states are commented out, so that later edits of it still count."""
    robot, choices = assembly.robot, assembly.choices
    limits = {
        "torque": robot.torque_limits,
        "speed": robot.speed_limits,
        "lower": robot.lower_limits,
        "upper": robot.upper_limits,
    }
    lines = [
        "# SI units. Legs are FL, FR, RL, RR; each leg's joints run from hip to knee.",
        *(f"# Note: {' '.join(note.split())}." for note in robot.notes),
        _line("version", VERSION),
        _line("name", robot.name),
        _line("urdf", urdf),
        "",
        "# The URDF's axes that point forward and up.",
        _line("forward", choices["forward"]),
        _line("up", choices["up"]),
        "",
        "# Each foot is a sphere, centred at foot_offset in its link's frame.",
        _line("feet", choices["feet"]),
        _line("foot_offset", _per_leg(choices["foot_offset"])),
        _line("foot_radius", robot.foot_radius),
        "",
        "# The knees point backward, forward, inward or outward. The height is the base's.",
        _line("knees", choices["knees"]),
        _line("height", robot.standing_height),
        "# Or, in place of those two, the joint angles:",
        "# " + _line("standing", _per_leg(robot.standing[7:][robot.leg_joints])),
        "",
        "# The lowest and highest corners of a box around the trunk. Its touching is a fall.",
        _line("trunk", robot.trunk),
        "",
        "# Lines that are commented out hold the URDF's values; the others are assumed.",
        "[limits]",
        *(
            "# " * (name not in assembly.assumed_limits)
            + _line(name, _per_leg(values[robot.leg_joints]))
            for name, values in limits.items()
        ),
        "",
        "# The controller starts from these, and learns what the drives really have.",
        "[drives]",
        *(
            "# " + _line(name, _per_leg(values[robot.leg_joints]))
            for name, values in (
                ("armature", robot.model.armature[6:]),
                ("friction", robot.dry_friction),
                ("viscous_friction", robot.model.damping[6:]),
            )
        ),
    ]
    if choices["held"]:
        lines += ["", "# Where the joints that are not in a leg are held.", "[held]"]
        lines += [_line(_value(joint), angle) for joint, angle in choices["held"].items()]
    return "\n".join(lines) + "\n"


def revised_file(source: Location, values: Mapping[str, Any], remarks: Sequence[str]) -> str:
    """That robot's file under these remarks, with other values for these dotted keys.

    The model's path becomes absolute, so the file may be kept anywhere.
    """
    _, path, model = robot_files(source)
    document = tomlkit.parse(f"version = {VERSION}\n" if path == model else read_text(path))
    for key, value in {"urdf": (model.parent.resolve() / model.name).as_posix(), **values}.items():
        table, _, name = key.rpartition(".")
        (document.setdefault(table, tomlkit.table()) if table else document)[name] = value
    lines = (
        line for remark in remarks for line in wrap(remark, 110, subsequent_indent="  ") or [""]
    )
    return "".join(f"# {line}".rstrip() + "\n" for line in lines) + "\n" + document.as_string()


def _per_leg(rows: Any) -> Any:
    return rows[0] if np.allclose(rows, rows[0], rtol=0, atol=1e-9) else rows


def _line(key: str, value: Any) -> str:
    return f"{key} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list | np.ndarray):
        return f"[{', '.join(map(_value, value))}]"
    return str(value) if isinstance(value, int) else repr(round(float(value), 6) + 0.0)
