"""`sbip robot check`, `init` and `calibrate`."""

import argparse
import os
from dataclasses import asdict
from pathlib import Path

from sbip.cli import DONE, calibrate
from sbip.cli.display import cell, note, print_table, say
from sbip.cli.recording_options import KINDS, add_recording_options
from sbip.core.errors import InputError
from sbip.core.files import to_json
from sbip.core.output import write_text
from sbip.core.signals import LEGS
from sbip.robot.load import load_assembly, robot_files
from sbip.robot.review import review
from sbip.robot.template import robot_file
from sbip.sweep.trial import trial_walk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, summary: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, help=summary, description=summary)

    check = action("check", "show what is derived, and what is wrong")
    check.add_argument("robot", help="a URDF, xacro or MJCF, a robot file or a bundled name")
    check.add_argument("--json", action="store_true", help="print one JSON object")
    init = action("init", "write a model's robot file, to adjust")
    init.add_argument("urdf", metavar="model")
    init.add_argument("--out", type=Path, metavar="FILE", help="default: beside the model")
    fit = action("calibrate", "measure a robot file's figures on a hard floor")
    fit.add_argument("paths", metavar="LOG", type=Path, nargs="+", help=KINDS)
    add_recording_options(fit)
    fit.add_argument("--out", type=Path, metavar="FILE", help="write the robot file there")
    fit.add_argument("--json", action="store_true", help="print one JSON object")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.action == "init":
        _init(arguments.urdf, arguments.out)
    elif arguments.action == "calibrate":
        calibrate.execute(arguments)
    else:
        _check(arguments.robot, arguments.json)
    return DONE


def _init(source: str, out: Path | None) -> None:
    _, path, urdf = robot_files(source)
    if path != urdf:
        raise InputError(f"{path}: is a robot file already; init takes a URDF, xacro or MJCF")
    out = out or urdf.with_suffix(".toml")
    if out.is_dir():
        out /= urdf.with_suffix(".toml").name
    if out.suffix.lower() != ".toml":
        raise InputError(f"{out}: a robot file's name must end in .toml")
    assembly = load_assembly(urdf)
    relative = os.path.relpath(urdf.parent.resolve() / urdf.name, out.parent.resolve())
    write_text(out, robot_file(assembly, Path(relative).as_posix()))
    for text in assembly.robot.notes:
        note(text)
    say(f"wrote {out}")


def _check(source: str, as_json: bool) -> None:
    assembly = load_assembly(source)
    robot = assembly.robot
    reviewed, names = review(robot), list(robot.model.names)[2:]
    warnings = [*assembly.doubts, *reviewed.warnings]
    trial = trial_walk(source, robot)
    if trial.failure:
        warnings.append(f"it fails a trial trot on a floor: {trial.failure}")
    figures = {
        "mass": (robot.mass, " kg"),
        "standing_height": (robot.standing_height, " m"),
        "foot_radius": (robot.foot_radius, " m"),
        "trot_load": (reviewed.trot_load, " of a torque limit, standing on two legs"),
    }
    joints = [
        {
            "leg": leg,
            "joint": names[joint],
            "standing": robot.standing[7 + joint],
            "lower": robot.lower_limits[joint],
            "upper": robot.upper_limits[joint],
            "torque": robot.torque_limits[joint],
            "speed": robot.speed_limits[joint],
        }
        for leg, places in zip(LEGS, robot.leg_joints.tolist(), strict=True)
        for joint in places
    ]
    if as_json:
        facts = {key: value for key, (value, _) in figures.items()}
        remarks = {"notes": robot.notes, "warnings": warnings, "trial": asdict(trial)}
        print(
            to_json({"name": robot.name, **facts, "feet": robot.feet, "joints": joints} | remarks)
        )
        return
    rows = [(key, cell(value) + unit) for key, (value, unit) in figures.items()]
    print_table([robot.name, ""], [*rows, ("feet", ", ".join(robot.feet))])
    print()
    for joint in joints:
        joint["standing"] = round(joint["standing"], 3) + 0.0
    print_table(list(joints[0]), [list(joint.values()) for joint in joints])
    print()
    for kind, texts in (("note", robot.notes), ("warning", warnings)):
        for text in texts:
            say(f"{kind}: {text}")
    if not trial.failure:
        print(f"It trots for {trial.duration:g} s on a floor, at {trial.speed:.2f} m/s.")
    if not warnings:
        print("Nothing is wrong with it.")
