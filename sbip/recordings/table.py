"""A CSV file's columns become sensors' readings."""

import math
from collections.abc import Sequence
from pathlib import Path

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import GRAVITY
from sbip.core.tables.cells import TIME_UNITS, key_of, listing
from sbip.core.tables.table import open_table
from sbip.recordings.columns import Columns
from sbip.recordings.readings import MAX_ROWS, Readings
from sbip.recordings.recording import SENSORS
from sbip.robot import Robot, load_robot

_ANGLES = {"rad": 1.0, "deg": math.pi / 180}
_SPINS = {f"{unit}/s": scale for unit, scale in _ANGLES.items()}
_UNITS: dict[str, dict[str, float]] = {
    "time": TIME_UNITS | {"sec": 1.0},
    "nanoseconds": {"ns": 1.0},
    "tick": {"ms": 1.0},
    "joint_positions": _ANGLES,
    "joint_velocities": _SPINS,
    "joint_torques": dict.fromkeys(("nm", "n·m", "n.m", "n*m", "n m", "n-m"), 1.0),
    "orientation": {},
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


def names_joints(path: Path) -> bool:
    """Whether it is a table of a Go2's joints."""
    choices = Columns().choices(load_robot("go2"))
    known = {key_of(name) for names in choices["joint_positions"] for name in names}
    try:
        with open_table(path, known) as table:
            return len(known.intersection(map(key_of, table.headings))) > 6  # an arm has no more
    except (InputError, OSError):
        return False


def read_table(path: Path, robot: Robot, columns: Columns) -> Readings:
    for key in ("joint_topic", "imu_topic", "joint_names"):
        if getattr(columns, key):
            raise InputError(f"is not a bag, which {key} in --columns is for")
    choices = columns.choices(robot)
    known = {key_of(name) for each in choices.values() for names in each for name in names}
    with open_table(path, known) as table:
        places = _locate(headings := table.headings, choices, columns)
        found = table.select(places, {unit for units in _UNITS.values() for unit in units})
        sensors, notes = table.read(found, places, MAX_ROWS)
    for sensor in sensors.keys() - columns.scales:
        sensors[sensor] *= [_scale(sensor, headings[p], found.units[p]) for p in places[sensor]]
    joint, felt = (key_of(headings[places[name][0]]) for name in SENSORS[::5])
    exported, usual = felt.startswith("measured"), not columns.joint_positions
    return Readings(
        sensors,
        unitree=usual and not exported,
        by_slot=usual and joint.startswith("motor"),
        at_origin=exported,
        notes=tuple(notes),
    )


def _locate(headings: Sequence[str], choices: Choices, columns: Columns) -> dict[str, list[int]]:
    keys = [key_of(heading) for heading in headings]
    places, lacking = {}, {}
    for sensor, lists in choices.items():
        absent = [[name for name in names if key_of(name) not in keys] for names in lists]
        if [] not in absent:
            lacking[sensor] = min(absent, key=len, default=[])
            continue
        names = lists[absent.index([])]
        for name in names:
            if keys.count(key_of(name)) > 1:
                raise InputError(f"has more than one column named {name!r}")
        places[sensor] = [keys.index(key_of(name)) for name in names]
    missing = [sensor for sensor in columns.mapped if sensor in lacking]
    missing += [
        ways[0] for ways in _NEEDED if lacking.keys() >= set(ways) and not set(ways) & set(missing)
    ]
    if missing:
        lacks = "; ".join(f"{sensor} ({listing(lacking[sensor], 3)})" for sensor in missing)
        taken = {place for each in places.values() for place in each}
        others = [heading for place, heading in enumerate(headings) if place not in taken]
        example = "q_{leg}_{joint}" if missing[0].startswith("joint") else "name_{axis}"
        raise InputError(
            f"lacks columns for {lacks}. Its other columns are {listing(others) or 'none'}. Map "
            f"them with --columns FILE.toml, in lines such as {missing[0]} = "
            f'"{"name" if missing[0] == "time" else example}" (docs/recordings.md)'
        )
    if "orientation" in places:
        places.pop("roll_pitch_yaw", None)
    if columns.time and not columns.tick:
        places.pop("tick", None)
    return places


def _scale(sensor: str, heading: str, unit: str) -> float:
    if unit and unit not in _UNITS[sensor]:
        raise unknown_choice(f"unit of column {heading!r}:", unit, _UNITS[sensor] or ["(none)"])
    return _UNITS[sensor].get(unit, 1.0)
