"""What the commands that read a robot's log have in common."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

from sbip.analysis.inputs import open_recording
from sbip.cli.display import note

if TYPE_CHECKING:
    from sbip.recordings.recording import Recording

KINDS = "a robot's CSV file or ROS 2 bag, an sbip log, or a run's folder"


def add_robot_option(parser: ArgumentParser) -> None:
    what = "a bundled name or a file; default: the log's own, or go2 for Unitree's layouts"
    parser.add_argument("--robot", metavar="R", help=what)


def add_recording_options(parser: ArgumentParser) -> None:
    add_robot_option(parser)
    what = "maps the columns or topics of a log in another layout"
    parser.add_argument("--columns", metavar="FILE.toml", help=what)


def recording_given(path: Path, robot: str | None, columns: str | None) -> "Recording":
    recording = open_recording(path, robot, columns)
    for text in recording.notes:
        note(f"{path}: {text}")
    return recording
