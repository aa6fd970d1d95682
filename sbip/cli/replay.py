"""`sbip replay`: would today's controller send what a log recorded, or bear a real robot's?"""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sbip.analysis.inputs import about, identify
from sbip.cli import DONE, FAILED
from sbip.cli.display import print_table
from sbip.cli.options import add_code_options, controllers_given
from sbip.cli.recording_options import KINDS, add_recording_options, recording_given
from sbip.core.errors import InputError
from sbip.core.files import to_json
from sbip.core.log import load_log
from sbip.runner.choice import Choice

_TOLERANCE = 1e-6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, help=KINDS)
    add_recording_options(parser)
    what = f"on each number of a command (default: {_TOLERANCE:g})"
    parser.add_argument("--tolerance", type=float, metavar="X", help=what)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_code_options(parser)


def execute(arguments: argparse.Namespace) -> int:
    if arguments.tolerance is not None and not arguments.tolerance >= 0:
        raise InputError(f"--tolerance must be zero or more, not {arguments.tolerance:g}")
    choices = controllers_given(arguments)
    kind, path = identify(arguments.log)
    with redirect_stdout(sys.stderr):
        if kind == "log" and not (arguments.robot or arguments.columns):
            summary = _compare(path, arguments.tolerance, choices)
        else:
            summary = _feed(path, arguments, *choices)
    if arguments.json:
        print(to_json(summary))
    else:
        print_table([str(path), ""], summary.items())
    return DONE if summary.get("same", summary["fault"] is None) else FAILED


def _compare(path: Path, tolerance: float | None, choices: list[Choice]) -> dict[str, Any]:
    log = load_log(path)

    from sbip.bridge.replay import replay

    with about(path):
        result = replay(log, _TOLERANCE if tolerance is None else tolerance, *choices)
    return {"same": result.first_difference is None} | asdict(result)


def _feed(
    path: Path, arguments: argparse.Namespace, choice: Choice | None = None
) -> dict[str, Any]:
    from sbip.control.locomotion import LocomotionController
    from sbip.policy import load_policy
    from sbip.recordings.replay import replay_recording

    recording = recording_given(path, arguments.robot, arguments.columns)
    robot = recording.robot
    with about(path):
        if arguments.tolerance is not None:
            raise InputError(
                "a recording has no commands to compare, so --tolerance does not apply"
            )
        if choice and choice.factory:
            controller = choice.factory(robot)
        elif choice and choice.policy:
            controller = load_policy(choice.policy, robot)
        else:
            controller = LocomotionController(robot, rate=recording.rate)
        return asdict(replay_recording(recording, controller))
