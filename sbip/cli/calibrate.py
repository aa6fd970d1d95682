"""`sbip robot calibrate`: logs of a robot on a hard floor become its robot file."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sbip.analysis.inputs import about, identify
from sbip.cli.display import note, print_table, say
from sbip.cli.recording_options import recording_given
from sbip.core.errors import InputError, printable
from sbip.core.files import to_json
from sbip.core.log import load_log
from sbip.core.output import destination, write_text
from sbip.core.signals import Array
from sbip.robot.template import revised_file


def execute(arguments: Namespace) -> None:
    from sbip.recordings.calibration import calibrate

    first, out = arguments.paths[0], arguments.out
    if out and not out.is_dir() and out.suffix.lower() != ".toml":
        raise InputError(f"{out}: a robot file's name must end in .toml")
    recordings = [recording_given(first, arguments.robot, arguments.columns)]
    source = arguments.robot or _robot_source(first)
    recordings += [recording_given(path, source, arguments.columns) for path in arguments.paths[1:]]
    with about(first):
        found = calibrate(recordings)
    rows = [
        (key, _text(each.value), _text(each.low), _text(each.high))
        for key, each in found.figures.items()
    ]
    if out:
        names = printable(", ".join(path.name for path in arguments.paths))
        remarks = [
            f"Calibrated from {found.duration:.0f} s of {names}. These figures, with their 95 % "
            "intervals, replace what any comment below says of them:",
            *("  {} = {}, from {} to {}".format(*row) for row in rows),
            "The logs cannot tell:",
            *(f"- {text}" for text in found.untold),
        ]
        values = {key: _rounded(each.value) for key, each in found.figures.items()}
        text = revised_file(source, values, remarks)
        note(f"wrote {write_text(destination(out, Path('robot.toml')), text)}")
    if arguments.json:
        print(to_json(asdict(found)))
        return
    print_table([f"from {found.duration:.0f} s", "value", "95 % from", "to"], rows)
    say("\nIt cannot tell:")
    for text in found.untold:
        say(f"- {text}")


def _robot_source(path: Path) -> str:
    from sbip.scenario.source import robot_source

    kind, path = identify(path)
    return robot_source(load_log(path)) if kind == "log" else "go2"


def _rounded(values: Array) -> Any:
    return np.vectorize(lambda value: float(f"{value:.3g}") + 0.0)(values).tolist()


def _text(values: Array) -> str:
    return str(_rounded(values))
