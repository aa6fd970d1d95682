"""From a path to a Recording."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sbip.core.errors import InputError
from sbip.core.files import Location, errors_of
from sbip.core.log import load_log
from sbip.recordings.bags import read_bag
from sbip.recordings.columns import load_columns
from sbip.recordings.kinds import is_bag, own_log
from sbip.recordings.logs import recording_of
from sbip.recordings.readings import to_recording
from sbip.recordings.recording import Recording
from sbip.recordings.table import read_table
from sbip.robot import Robot, load_robot

_WHOSE = "is not in a Go2's own layout: name its robot (--robot)"


def load_recording(
    path: Location,
    robot: Robot | Location | None = None,
    columns: Location | Mapping[str, Any] | None = None,
) -> Recording:
    """A robot's log as a sequence of `Measurement`s. See docs/recordings.md.

    A log in one of Unitree's layouts needs no `robot`, and is taken to be a Go2's. `columns`
    maps other layouts: a TOML file, or its keys as a dictionary.
    """
    mapping, source = load_columns(columns), Path(path)
    model = robot if isinstance(robot, Robot) else load_robot(robot or "go2")
    log = load_log(found) if (found := own_log(source)) else None
    with errors_of(path):
        try:
            if log is not None:
                if columns is not None:
                    raise InputError("is an sbip log, and --columns does not apply to it")
                if robot is None:
                    raise InputError(_WHOSE)
                return recording_of(log, model)
            readings = (read_bag if is_bag(source) else read_table)(source, model, mapping)
            if robot is None:
                if not readings.unitree:
                    raise InputError(_WHOSE)
                readings = replace(readings, notes=("taken to be a Go2's", *readings.notes))
            return to_recording(readings, model, mapping.scales)
        except KeyError as error:
            raise InputError(f"is not a complete log: {str(error)[:200]}") from None
