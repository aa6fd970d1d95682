"""A CSV file's columns become sensors' readings."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import encoding_of
from sbip.core.signals import GRAVITY, Array
from sbip.profiler.recording.columns import TIME_UNITS, name_and_unit, plain_unit
from sbip.profiler.recording.dialect import MAX_TITLE_ROWS, SEPARATORS, number, split
from sbip.recordings.columns import Columns
from sbip.recordings.readings import MAX_ROWS, Readings
from sbip.recordings.recording import SENSORS
from sbip.robot import Robot, load_robot

_HEAD = 1 << 19  # bytes, in which the header is sought
_ANGLES = {"rad": 1.0, "deg": math.pi / 180}
_SPINS = {f"{unit}/s": scale for unit, scale in _ANGLES.items()}
_UNITS = {
    "time": TIME_UNITS | {"sec": 1.0},
    "nanoseconds": {"ns": 1.0},
    "tick": {"ms": 1.0},
    "joint_positions": _ANGLES,
    "joint_velocities": _SPINS,
    "joint_torques": dict.fromkeys(("nm", "n·m", "n.m", "n*m", "n m", "n-m"), 1.0),
    "orientation": {"-": 1.0},
    "roll_pitch_yaw": _ANGLES,
    "angular_velocity": _SPINS,
    "linear_acceleration": {"m/s2": 1.0, "m/s^2": 1.0, "m/s²": 1.0, "g": GRAVITY},
    "foot_forces": {"n": 1.0},
}
_NEEDED = (
    ("time", "tick"),
    ("joint_positions",),
    ("joint_velocities",),
    ("joint_torques",),
    ("orientation", "roll_pitch_yaw"),
    ("angular_velocity",),
    ("linear_acceleration",),
)

Choices = dict[str, list[list[str]]]


class _Header(NamedTuple):
    encoding: str
    line: int
    separator: str
    headings: list[str]
    below: list[list[str]]
    """The cells of the first rows."""


def names_joints(path: Path) -> bool:
    """Whether it is a table of a Go2's joints."""
    choices = Columns().choices(load_robot("go2"))
    try:
        headings = _find_header(path, choices).headings
    except (InputError, OSError):
        return False
    known = {_key(name) for names in choices["joint_positions"] for name in names}
    return len(known.intersection(map(_key, headings))) > 6  # an arm has no more


def read_table(path: Path, robot: Robot, columns: Columns) -> Readings:
    import pandas as pd

    for key in ("joint_topic", "imu_topic", "joint_names"):
        if getattr(columns, key):
            raise InputError(f"is not a bag, which {key} in --columns is for")
    choices = columns.choices(robot)
    header = _find_header(path, choices)
    places = _locate(header.headings, choices, columns)
    used = sorted({place for each in places.values() for place in each})
    sample = [cells[place] for cells in header.below if len(cells) > used[-1] for place in used]
    decimal = max(".,", key=lambda mark: sum(math.isfinite(number(c, mark)) for c in sample))
    width = len(header.headings)
    if not header.below:
        raise InputError("has a header but no rows")
    try:
        frame = pd.read_csv(
            path,
            sep=r"\s+" if header.separator == " " else header.separator,
            decimal=decimal,
            encoding=header.encoding,
            encoding_errors="replace",
            compression=None,
            skiprows=header.line + 1,
            names=range(max(width, len(header.below[0])) + 1),
            index_col=False,
            nrows=MAX_ROWS + 1,
            skipinitialspace=True,
            on_bad_lines="skip",
            low_memory=False,
        ).dropna(how="all")
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"is not a table: {' '.join(str(error).split())}") from None
    # In a row of another width, the cells may have moved.
    ragged = frame.iloc[:, width:].notna().any(axis=1).to_numpy()
    if frame[width - 1].notna().mean() > 0.99:
        ragged = ragged | frame[width - 1].isna().to_numpy()
    if ragged.size and ragged.mean() > 0.5:
        raise InputError(
            f"its rows have more cells than the {width} of its header: decimal commas need "
            "another separator"
        )

    def numbers(sensor: str, place: int) -> Array:
        cells = frame[place]
        if cells.dtype.kind not in "fiu":
            cells = cells.map(lambda cell: number(str(cell), decimal))
        values = np.where(ragged, np.nan, cells.to_numpy(float))
        if values.size and np.isnan(values).mean() > 0.5:
            cell = frame[place].iloc[int(np.isnan(values).nonzero()[0][-1])]
            heading = header.headings[place]
            raise InputError(
                f"its column {heading!r} holds no numbers with the file's decimal mark, "
                f"{decimal!r}, but {'blanks' if cell != cell else repr(str(cell)[:40])}"
            )
        return values * (1.0 if sensor in columns.scales else _scale(sensor, header, place))

    sensors = {
        sensor: np.column_stack([numbers(sensor, place) for place in each])
        for sensor, each in places.items()
    }
    joint, felt = (_key(header.headings[places[name][0]]) for name in SENSORS[::5])
    exported, usual = felt.startswith("measured"), not columns.joint_positions
    return Readings(
        sensors,
        unitree=usual and not exported,
        by_slot=usual and joint.startswith("motor"),
        at_origin=exported,
    )


def _key(heading: str) -> str:
    return name_and_unit(heading)[0]


def _find_header(path: Path, choices: Choices) -> _Header:
    """The line that names the most known columns, under the best separator."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
    if not head.strip():
        raise InputError("is empty")
    if (encoding := encoding_of(head)) is None:
        raise InputError("is neither a CSV file, a ROS 2 bag nor an sbip log")
    lines = re.split(r"\r\n|\r|\n", head.decode(encoding, "replace").lstrip("\ufeff"))
    known = {_key(name) for each in choices.values() for names in each for name in names}

    def merit(choice: tuple[int, str]) -> tuple[int, int]:
        words = [c for c in split(lines[choice[0]], choice[1]) if re.match(r"\W*[^\W\d]", c)]
        return len(known.intersection(map(_key, words))), len(words)

    worded = (i for i, line in enumerate(lines[:MAX_TITLE_ROWS]) if re.search("[a-df-zA-Z]", line))
    ways = [(i, mark) for i in worded for mark in SEPARATORS]
    if not ways:
        raise InputError("has no header row that names its columns")
    line, separator = max(ways, key=merit)
    headings = split(lines[line].lstrip("#% "), separator)
    while headings and not headings[-1]:
        headings.pop()
    below = [split(text, separator) for text in islice(filter(None, lines[line + 1 :]), 20)]
    return _Header(encoding, line, separator, headings, below)


def _locate(headings: Sequence[str], choices: Choices, columns: Columns) -> dict[str, list[int]]:
    keys = [_key(heading) for heading in headings]
    places, lacking = {}, {}
    for sensor, lists in choices.items():
        absent = [[name for name in names if _key(name) not in keys] for names in lists]
        if [] not in absent:
            lacking[sensor] = min(absent, key=len, default=[])
            continue
        names = lists[absent.index([])]
        for name in names:
            if keys.count(_key(name)) > 1:
                raise InputError(f"has more than one column named {name!r}")
        places[sensor] = [keys.index(_key(name)) for name in names]
    missing = [sensor for sensor in columns.mapped if sensor in lacking]
    missing += [
        ways[0] for ways in _NEEDED if lacking.keys() >= set(ways) and not set(ways) & set(missing)
    ]
    if missing:
        lacks = "; ".join(f"{sensor} ({_some(lacking[sensor], 3)})" for sensor in missing)
        taken = {place for each in places.values() for place in each}
        others = [heading for place, heading in enumerate(headings) if place not in taken]
        example = "q_{leg}_{joint}" if missing[0].startswith("joint") else "name_{axis}"
        raise InputError(
            f"lacks columns for {lacks}. Its other columns are {_some(others, 8) or 'none'}. Map "
            f"them with --columns FILE.toml, in lines such as {missing[0]} = "
            f'"{"name" if missing[0] == "time" else example}" (docs/recordings.md)'
        )
    if "orientation" in places:
        places.pop("roll_pitch_yaw", None)
    if columns.time and not columns.tick:
        places.pop("tick", None)
    return places


def _some(names: Sequence[str], most: int) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


def _scale(sensor: str, header: _Header, place: int) -> float:
    """By the unit in its heading, or in a row of units below."""
    heading, units = header.headings[place], _UNITS[sensor]
    unit = name_and_unit(heading)[1]
    for cells in header.below[:1]:
        if not unit and place < len(cells) and plain_unit(cells[place]) in units:
            unit = plain_unit(cells[place])
    if unit and unit not in units:
        raise unknown_choice(f"unit of column {heading!r}:", unit, units)
    return units.get(unit, 1.0)
