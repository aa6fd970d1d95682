"""A CSV recording becomes a Track: both Universal Robots recorders' dialects, and plain tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import Location, errors_of
from sbip.core.tables.cells import TIME_UNITS
from sbip.core.tables.table import Selection, open_table
from sbip.profiler import columns
from sbip.profiler.tracking import Track

MAX_ROWS = 4_000_000
_FARTHEST = 20.0  # m; no arm reaches so far


def read_recording(
    path: Location,
    names: Mapping[str, str] | None = None,
    time_unit: str = "s",
    length_unit: str | None = None,
) -> Track:
    """Read a CSV. `names` maps roles (time, ref_x, x, ...) to columns that are named otherwise.

    The units apply to columns whose heading states none; a length's is the metre unless the
    file hints at another. Rows stay in the file's order.
    """
    if time_unit not in TIME_UNITS:
        raise unknown_choice("time unit", time_unit, TIME_UNITS)
    if length_unit is not None and length_unit not in columns.LENGTH_UNITS:
        raise unknown_choice("length unit", length_unit, columns.LENGTH_UNITS)
    known = {name for each in columns.wanted_names(names or {}).values() for name in each}
    with errors_of(path), open_table(path, known) as table:
        places, notes = columns.locate(table.headings, names or {})
        found = table.select(places, columns.UNITS)
        if length_unit is None:
            _require_metres(table.headings, found)
        usual = time_unit, length_unit or "m"
        scales = {
            signal: [columns.scale(signal, table.headings[p], found.units[p], *usual) for p in at]
            for signal, at in places.items()
        }
        values, faults = table.read(found, {"time", "reference", "actual"} & {*places}, MAX_ROWS)
    signals: dict[str, Any] = {"reference": None}
    for signal, each in values.items():
        each *= scales[signal]
        signals[signal] = each[:, 0] if each.shape[1] == 1 else each
    unstated = length_unit is None and not all(found.units[place] for place in places["actual"])
    if unstated and (farthest := np.abs(values["actual"][0]).max()) > _FARTHEST:
        faults.append(f"it starts {farthest:.0f} m from the origin: is --length-unit mm needed?")
    return Track(**signals, notes=(*notes, *faults))


def _require_metres(headings: Sequence[str], found: Selection) -> None:
    """Of positions that state no unit. One in a title, or over another column, may be theirs."""
    places = *found.places.get("reference", ()), *found.places["actual"]
    if not (bare := [headings[place] for place in places if not found.units[place]]):
        return
    if unit := columns.unit_in_prose(found.titles):
        raise InputError(
            f"its title speaks of {unit!r}, but its columns state no unit: give --length-unit"
        )
    if stated := {found.units[place] for place in places} - {"", "m"}:
        raise InputError(
            f"has positions in {min(stated)}, but no unit for {bare[0]!r}: give --length-unit"
        )
