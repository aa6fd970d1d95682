"""Which column of a recording holds which signal, and in what unit."""

import math
import re
from collections.abc import Mapping, Sequence

from sbip.core.errors import InputError, unknown_choice
from sbip.core.tables.cells import TIME_UNITS, key_of, listing
from sbip.profiler.tracking import AXES


def _vector(plain: str, rtde: str, exported: str, first: int = 0) -> dict[str, tuple[str, ...]]:
    return {
        plain.format(axis): (f"{rtde}_{first + i}",) * bool(rtde) + (f"{exported}_{axis}",)
        for i, axis in enumerate(AXES)
    }


# For each signal of a Track, its columns' plain names, and those that RTDE and `sbip export` give.
SIGNALS: dict[str, dict[str, tuple[str, ...]]] = {
    "time": {"time": ("timestamp", "t")},
    "reference": _vector("ref_{}", "target_TCP_pose", "reference_position"),
    "actual": _vector("{}", "actual_TCP_pose", "tool_position"),
    "velocity": _vector("v{}", "actual_TCP_speed", "tool_velocity"),
    "reference_velocity": _vector("ref_v{}", "target_TCP_speed", "reference_velocity"),
    "rotation": _vector("r{}", "actual_TCP_pose", "tool_rotation", first=3),
    "commanded_force": _vector("cmd_f{}", "", "commanded_force"),
    "contact_force": _vector("f{}", "actual_TCP_force", "contact_force"),
    "saturated": {"saturated": ()},
    "tick": {"tick": ()},
}
REQUIRED = {"time": "time", "actual": "actual position"}
ROLES = {role: others for columns in SIGNALS.values() for role, others in columns.items()}

LENGTH_UNITS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254}
_SPEED_UNITS = {f"{unit}/s": scale for unit, scale in LENGTH_UNITS.items()}
_UNITS = {
    "time": TIME_UNITS | {"sec": 1.0, "seconds": 1.0},
    "reference": LENGTH_UNITS,
    "actual": LENGTH_UNITS,
    "velocity": _SPEED_UNITS,
    "reference_velocity": _SPEED_UNITS,
    "rotation": {"rad": 1.0, "deg": math.pi / 180},
    "commanded_force": {"n": 1.0},
    "contact_force": {"n": 1.0},
}
UNITS = {unit for units in _UNITS.values() for unit in units}
# Not an amount, such as "a step of 5 mm".
_UNIT_IN_PROSE = re.compile(
    r"(?i)(?<![^\W_])(?<!\d )(mm|cm|[uµ]m|inch(es)?|(milli|centi|micro)met(er|re)s?)(?![\w/])"
)


def unit_in_prose(text: str) -> str | None:
    """A length's unit other than the metre, as in a title such as "positions in mm"."""
    found = _UNIT_IN_PROSE.search(text)
    return found and found[0]


def wanted_names(mapping: Mapping[str, str]) -> dict[str, list[str]]:
    """The names that each role answers to, best first. A role that the user maps has only one."""
    for role in mapping:
        if role not in ROLES:
            raise unknown_choice("column role", role, ROLES)
    taken = {key_of(name) for name in mapping.values()}
    usual = {role: [key_of(n) for n in (role, *rest)] for role, rest in ROLES.items()}
    free = {role: [name for name in names if name not in taken] for role, names in usual.items()}
    return free | {role: [key_of(name)] for role, name in mapping.items()}


def locate(
    headings: Sequence[str], mapping: Mapping[str, str]
) -> tuple[dict[str, list[int]], list[str]]:
    """The places of each signal's columns, and notes. An optional signal must be whole."""
    names = [key_of(heading) for heading in headings]
    places, notes, columns = {}, [], f"its columns are {listing(headings)}"
    # In a robot's own recording, the plain names are columns that someone has added.
    is_rtde = key_of(ROLES["x"][0]) in names
    for role, choices in wanted_names(mapping).items():
        choices = choices[1:2] + choices[:1] + choices[2:] if is_rtde else choices
        name, *rivals = [choice for choice in choices if choice in names] or [""]
        if not name:
            if role in mapping:
                raise InputError(f"has no column {mapping[role]!r}; {columns}")
        elif names.count(name) > 1:
            raise InputError(f"has more than one column named {headings[names.index(name)]!r}")
        else:
            places[role] = names.index(name)
            notes += [
                f"took {role} from the column {headings[places[role]]!r}, not "
                f"{headings[names.index(rival)]!r}; --columns chooses"
                for rival in rivals
            ]
    lacks = {signal: [role for role in SIGNALS[signal] if role not in places] for signal in SIGNALS}
    if 0 < len(lacks["reference"]) < len(AXES):
        raise InputError(f"has part of a target, but no column {lacks['reference'][0]}; {columns}")
    if missing := [signal for signal in REQUIRED if lacks[signal]]:
        faults = " and ".join(
            f"no {REQUIRED[signal]} column ({lacks[signal][0]} or {ROLES[lacks[signal][0]][0]})"
            for signal in missing
        )
        advice = f"map other names with --columns {lacks[missing[0]][0]}=NAME"
        raise InputError(f"has {faults}; {advice}; {columns}")
    if lacks["reference"]:
        notes.append(
            "no target (ref_x or target_TCP_pose_0); --columns ref_x=NAME maps another name"
        )
    whole = {s: [places[role] for role in roles] for s, roles in SIGNALS.items() if not lacks[s]}
    return whole, notes


def scale(signal: str, heading: str, unit: str, time_unit: str, length_unit: str) -> float:
    """The factor that takes a column to SI. A unit that the file states overrides the defaults."""
    known = _UNITS.get(signal)
    if known is None:
        return 1.0
    if not unit:
        usual = (time_unit, length_unit, f"{length_unit}/s")
        return next((known[name] for name in usual if name in known), 1.0)
    if unit not in known:
        raise unknown_choice(f"unit of column {heading!r}:", unit, known)
    return known[unit]
