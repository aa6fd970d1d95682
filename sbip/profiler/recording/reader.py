"""A CSV recording becomes a Track. Rows that cannot be read are left out, and noted."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import Array
from sbip.profiler.recording import columns, source
from sbip.profiler.recording.dialect import Header, find_header, number
from sbip.profiler.tracking import Track, counted

MAX_ROWS = 4_000_000
_FARTHEST = 20.0  # m; no arm reaches so far
_TAIL = 1 << 17  # bytes of earlier rows, by which a last line is judged
COMPILE_ABOVE = 1_000_000  # bytes; a smaller file is read before Numba has loaded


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
    try:
        with Path(path).open("rb") as file:
            return _read(file, names or {}, time_unit, length_unit)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read(
    file: BinaryIO, names: Mapping[str, str], time_unit: str, length_unit: str | None
) -> Track:
    size = os.fstat(file.fileno()).st_size
    blocks = source.blocks(file)
    head = next(blocks, b"")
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
    rows = _Rows(header, np.array(scales), compiled=size > COMPILE_ABOVE)
    rows.line += source.count_lines(head, header.end)
    for block in chain([head[header.end :]], blocks):
        rows.add(block)
        # Early rows can be short (zeros, small times), so the forecast gets a wide margin.
        forecast = rows.count * size / file.tell() if size else 0
        if rows.count > MAX_ROWS or forecast > 2 * MAX_ROWS:
            raise InputError(f"has more rows than the limit of {MAX_ROWS:,}: split it")
    track = rows.track()
    if unstated and (farthest := np.abs(track.actual[0]).max()) > _FARTHEST:
        return track.noting(
            f"it starts {farthest:.0f} m from the origin: is --length-unit mm needed?"
        )
    return track


def _require_like_units(header: Header, length_unit: str | None) -> None:
    """A unit written once, over the first of several columns, may be meant for them all."""
    shares = [header.signals[name] for name in ("reference", "actual") if name in header.signals]
    units = {h: u for s in shares for h, u in zip(header.headings[s], header.units[s], strict=True)}
    if length_unit is None and "" in units.values() and (stated := set(units.values()) - {"", "m"}):
        bare = next(heading for heading, unit in units.items() if not unit)
        raise InputError(
            f"has positions in {min(stated)}, but no unit for {bare!r}: give --length-unit"
        )


@dataclass
class _Fault:
    """The rows left out for one cause."""

    example: str
    count: int = 0


class _Rows:
    def __init__(self, header: Header, scales: Array, compiled: bool) -> None:
        self.header, self.scales, self.compiled = header, scales, compiled
        self.parts: dict[str, list[Array]] = {signal: [] for signal in header.signals}
        self.required = header.signals["actual"].stop
        self.faults: dict[str, _Fault] = {}
        self.cut_off = False
        self.count, self.line = 0, 1
        self.tail = b""

    def add(self, block: bytes) -> None:
        if not block.endswith((b"\n", b"\r")):
            if self._is_cut(block):
                self.cut_off = True
                return
            block += b"\n"
        if self.compiled:
            from sbip.profiler.recording.scanner import scan

            values, left = scan(block, self.header.dialect)
            unread = left.tolist()
        else:
            unread = [(i, *line.span()) for i, line in enumerate(re.finditer(rb"[^\r\n]+", block))]
            values = np.empty((len(unread), len(self.scales)))
        kept = np.ones(len(values), bool)
        for row, start, end in unread:
            numbers = self._read_line(block, start, end)
            kept[row] = numbers is not None
            values[row] = numbers or 0.0
        values = values[kept] if unread else values
        values *= self.scales
        for signal, share in self.header.signals.items():
            self.parts[signal].append(values[:, share].copy())
        self.count += len(values)
        self.line += source.count_lines(block)
        self.tail = (self.tail + block[-_TAIL:])[-_TAIL:]
        if sum(fault.count for fault in self.faults.values()) > max(self.count, 20_000):
            self._refuse()

    def _read_line(self, block: bytes, start: int, end: int) -> list[float] | None:
        dialect = self.header.dialect
        cells = dialect.cells(block[start:end])
        if not any(cell.strip("`-") for cell in cells):  # blank, or only dashes
            return None
        if dialect.fits(cells):
            numbers = dialect.numbers(cells)
            bad = [i for i, value in enumerate(numbers[: self.required]) if value != value]
            if not bad:
                return numbers
            cause = "a NaN, a blank or text in place of a number"
            detail = f"has {cells[dialect.places[bad[0]]][:40]!r} as {self.header.headings[bad[0]]}"
        else:
            cause = "the wrong number of cells"
            detail = f"has {len(cells)} where the header has {dialect.width}"
            if dialect.separator == "," and len(cells) > 1.4 * dialect.width:
                detail += "; decimal commas need another separator"
        if cause not in self.faults:
            line = self.line + source.count_lines(block, start)
            self.faults[cause] = _Fault(f"line {line} {detail}")
        self.faults[cause].count += 1
        return None

    def _is_cut(self, line: bytes) -> bool:
        """Whether a last line without a line end stops short, even in the middle of a number."""
        dialect = self.header.dialect
        cells = dialect.cells(line)
        if not any(cells) or len(cells) != dialect.width:
            return any(cells) and len(cells) < dialect.width
        if dialect.width - 1 not in dialect.places:
            return False
        before = [dialect.cells(text) for text in self.tail.splitlines()[1:]]
        column = [row[-1] for row in before if len(row) == dialect.width][-200:]
        decimals = [len(cell.partition(dialect.decimal)[2]) for cell in (*column, cells[-1])]
        if len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]:
            return True
        values = np.array([number(cell, dialect.decimal) for cell in (*column, cells[-1])])
        bends = np.abs(np.diff(values, 2))
        shorter = len(cells[-1]) < max(map(len, column), default=0)
        return shorter and len(bends) > 10 and not bends[-1] <= 3 * np.nanmax([0, *bends[:-1]])

    def _refuse(self) -> None:
        cause, fault = max(self.faults.items(), key=lambda item: item[1].count)
        raise InputError(f"most rows have {cause}: {fault.example}")

    def track(self) -> Track:
        if sum(fault.count for fault in self.faults.values()) > self.count:
            self._refuse()
        if not self.count:
            raise InputError("has a header but no rows")
        notes = self.header.notes + [
            f"left out {counted(fault.count, 'row')} with {cause} ({fault.example})"
            for cause, fault in self.faults.items()
        ]
        if self.cut_off:
            notes.append("left out the last line, which is cut off")
        signals: dict[str, Any] = {"reference": None}
        for signal in self.header.signals:
            values = np.concatenate(self.parts.pop(signal))
            signals[signal] = values[:, 0] if values.shape[1] == 1 else values
        return Track(**signals, notes=tuple(notes))
