"""From a path to a Recording."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sbip.core.errors import InputError
from sbip.core.files import Location
from sbip.recordings.columns import load_columns
from sbip.recordings.readings import to_recording
from sbip.recordings.recording import Recording
from sbip.recordings.table import read_table
from sbip.robot import Robot, load_robot


def load_recording(
    path: Location,
    robot: Robot | Location | None = None,
    columns: Location | Mapping[str, Any] | None = None,
) -> Recording:
    """A robot's log as a sequence of `Measurement`s. See docs/recordings.md.

    A log in one of Unitree's layouts needs no `robot`, and is taken to be a Go2's. `columns`
    maps other layouts: a TOML file, or its keys as a dictionary.
    """
    mapping = load_columns(columns)
    model = robot if isinstance(robot, Robot) else load_robot(robot or "go2")
    try:
        readings = read_table(Path(path), model, mapping)
        if robot is None:
            if not readings.unitree:
                raise InputError("does not say which robot it is of: name it with --robot")
            readings = replace(readings, notes=("taken to be a Go2's", *readings.notes))
        return to_recording(readings, model, mapping.scales)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
