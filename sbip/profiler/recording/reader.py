"""A CSV recording becomes a Track."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import encoding_of, errors_of
from sbip.profiler.recording import columns
from sbip.profiler.recording.dialect import Header, find_header
from sbip.profiler.recording.rows import Rows
from sbip.profiler.tracking import Track

MAX_ROWS = 4_000_000
_FARTHEST = 20.0  # m; no arm reaches so far
BLOCK = 1 << 21  # characters
_HEAD = _MAX_LINE = 1 << 20
_OTHER_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a binary file, a zip or a spreadsheet; save it as CSV",
    rb"\x1f\x8b": "a binary file, compressed with gzip; unpack it first",
    rb".*\n(DOUBLE|VECTOR|UINT|INT32)": "a binary RTDE recording: record again without --binary",
}


def read_recording(
    path: str | os.PathLike[str],
    names: Mapping[str, str] | None = None,
    time_unit: str = "s",
    length_unit: str | None = None,
) -> Track:
    """Read a CSV. `names` maps roles (time, ref_x, x, ...) to columns that are named otherwise.

    The units apply to columns whose heading states none; a length's is the metre unless the
    file hints at another. Rows stay in the file's order.
    """
    if time_unit not in columns.TIME_UNITS:
        raise unknown_choice("time unit", time_unit, columns.TIME_UNITS)
    if length_unit is not None and length_unit not in columns.LENGTH_UNITS:
        raise unknown_choice("length unit", length_unit, columns.LENGTH_UNITS)
    with errors_of(path), Path(path).open("rb", buffering=_HEAD) as file:
        return _read(cast(io.BufferedReader, file), names or {}, time_unit, length_unit)


def _read(
    file: io.BufferedReader, names: Mapping[str, str], time_unit: str, length_unit: str | None
) -> Track:
    size = os.fstat(file.fileno()).st_size
    blocks = _blocks(file)
    head = next(blocks, "")
    header = find_header(head, names)
    unstated = length_unit is None and not all(header.units[header.signals["actual"]])
    if unstated and (unit := columns.unit_in_prose(header.titles)):
        raise InputError(
            f"its title speaks of {unit!r}, but its columns state no unit: give --length-unit"
        )
    _require_like_units(header, length_unit)
    scales = [
        columns.scale(signal, heading, unit, time_unit, length_unit or "m")
        for signal, share in header.signals.items()
        for heading, unit in zip(header.headings[share], header.units[share], strict=True)
    ]
    rows = Rows(header, np.array(scales))
    for block in chain(head.split("\n", header.lines)[header.lines :], blocks):
        rows.add(block)
        # Early rows can be short (zeros, small times), so the forecast gets a wide margin.
        forecast = rows.count * size / file.tell() if size else 0
        if rows.count > MAX_ROWS or forecast > 2 * MAX_ROWS:
            raise InputError(f"has more rows than the limit of {MAX_ROWS:,}: split it")
    signals: dict[str, Any] = {"reference": None, **rows.signals()}
    track = Track(**signals, notes=tuple(rows.notes))
    if unstated and (farthest := np.abs(track.actual[0]).max()) > _FARTHEST:
        return track.noting(
            f"it starts {farthest:.0f} m from the origin: is --length-unit mm needed?"
        )
    return track


def _blocks(file: io.BufferedReader) -> Iterator[str]:
    """Whole lines, but for a last one that has no end."""
    head = file.peek()
    for mark, what in _OTHER_FORMATS.items():
        if re.match(mark, head):
            raise InputError(f"is {what}")
    written = head.partition(b"\0" * 8)[0]  # a crash can leave NULs after the last row
    if (encoding := encoding_of(written or head)) is None:
        raise InputError("is a binary file, not a CSV recording or an sbip log")
    with io.TextIOWrapper(file, encoding, "replace") as text:
        while block := text.read(BLOCK) + text.readline(_MAX_LINE):
            if len(block) - block.rfind("\n") > _MAX_LINE:
                raise InputError(f"has a line longer than the limit of {_MAX_LINE >> 20} MB")
            yield block


def _require_like_units(header: Header, length_unit: str | None) -> None:
    """A unit written once, over the first of several columns, may be meant for them all."""
    shares = [header.signals[name] for name in ("reference", "actual") if name in header.signals]
    units = {h: u for s in shares for h, u in zip(header.headings[s], header.units[s], strict=True)}
    if length_unit is None and "" in units.values() and (stated := set(units.values()) - {"", "m"}):
        bare = next(heading for heading, unit in units.items() if not unit)
        raise InputError(
            f"has positions in {min(stated)}, but no unit for {bare!r}: give --length-unit"
        )
