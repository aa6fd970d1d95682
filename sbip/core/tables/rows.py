"""A table's rows as numbers. Those that cannot be read are left out, and noted."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sbip.core.errors import InputError, counted
from sbip.core.signals import Array
from sbip.core.tables.cells import TRUTH, number, split

_TAIL = 200  # earlier rows, by which a last line is judged
_FEW = 64  # lines, which are read sooner one by one than by another try of Arrow
_THREAD_BYTES = 1 << 19


class Dialect(NamedTuple):
    separator: str
    decimal: str
    widths: range
    """The numbers of cells that a row may have, but for blank ones at its end."""
    places: tuple[int, ...]
    """The cells that are read."""

    def fits(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self.widths[0] and not any(cells[self.widths[-1] :])

    def numbers(self, cells: Sequence[str]) -> list[float]:
        return [number(cells[place], self.decimal) for place in self.places]


def ordinary_rows(text: str, dialect: Dialect) -> Array:
    """The numbers of each whole line, by Arrow. A line that needs a closer look has a NaN."""
    if (values := _by_arrow(text, dialect)) is not None:
        return values
    lines = text.split("\n")[:-1]
    if len(lines) <= _FEW:
        return np.full((len(lines), len(dialect.places)), np.nan)
    if dialect.separator == " ":  # aligned columns
        lines = [" ".join(line.split()) for line in lines]
    size = len(lines) // 8
    parts = ("\n".join(lines[i : i + size]) + "\n" for i in range(0, len(lines), size))
    return np.vstack([ordinary_rows(part, dialect) for part in parts])


def _by_arrow(text: str, dialect: Dialect) -> Array | None:
    """None unless all lines are like the first."""
    line = re.search(".+", text)
    if not line or not dialect.fits(first := split(line[0], dialect.separator)):
        return None
    names = list(map(str, range(len(first))))
    types = {names[p]: "bool" if first[p].casefold() in TRUTH else "double" for p in dialect.places}
    types |= dict.fromkeys(names[dialect.widths[-1] :], "null")
    try:
        table = csv.read_csv(
            pa.py_buffer(text.encode()),
            csv.ReadOptions(column_names=names, block_size=_THREAD_BYTES),
            csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[""],
                decimal_point=dialect.decimal,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if '"' in text and len(table) != text.count("\n"):  # a stray quote has joined lines
        return None
    return np.array([table[names[p]].cast("double").to_numpy() for p in dialect.places]).T


class Rows:
    def __init__(
        self,
        dialect: Dialect,
        headings: Sequence[str],
        places: Mapping[str, Sequence[int]],
        required: Collection[str],
        line: int,
    ) -> None:
        self.count, self.notes = 0, list[str]()
        self._dialect, self._headings, self._line = dialect, headings, line
        self._columns = {name: list(map(dialect.places.index, at)) for name, at in places.items()}
        self._required = sorted(chain(*(self._columns[name] for name in required)))
        self._parts: dict[str, list[Array]] = {name: [] for name in places}
        self._faults, self._examples, self._before = Counter[str](), dict[str, str](), ""

    def add(self, text: str) -> None:
        """Whole lines, of which only the file's last may lack its end."""
        if not text.endswith("\n"):
            text = text.rstrip("\0")
            *earlier, last = (self._before + text).rsplit("\n", 2 * _TAIL)
            if self._is_cut(last, list(filter(None, earlier[1:]))[-_TAIL:]):
                self.notes.append("left out the last line, which is cut off")
                text = text.removesuffix(last)
            text += "\n"
        values, self._before = ordinary_rows(text, self._dialect), text
        kept = np.asarray(np.isfinite(values).all(axis=1))
        lines = [] if kept.all() else text.split("\n")
        for row in np.flatnonzero(~kept).tolist():
            if lines[row] and (numbers := self._read_line(lines[row], self._line + row)):
                kept[row], values[row] = True, numbers
        for name, columns in self._columns.items():
            self._parts[name].append(values[:, columns][kept])
        self.count += int(kept.sum())
        self._line += len(values)
        self._refuse_more_faults_than(max(self.count, 20_000))

    def signals(self) -> dict[str, Array]:
        self._refuse_more_faults_than(self.count)
        if not self.count:
            raise InputError("has a header but no rows")
        self.notes += [
            f"left out {counted(count, 'row')} with {cause} ({self._examples[cause]})"
            for cause, count in self._faults.items()
        ]
        return {name: np.concatenate(self._parts.pop(name)) for name in self._columns}

    def _read_line(self, line: str, place: int) -> list[float] | None:
        dialect, width = self._dialect, len(self._headings)
        cells = split(line, dialect.separator)
        if not any(cell.strip("`-") for cell in cells):  # blank, or only dashes
            return None
        if dialect.fits(cells):
            numbers = dialect.numbers(cells)
            if not (bad := [dialect.places[i] for i in self._required if numbers[i] != numbers[i]]):
                return numbers
            cause = "a NaN, a blank or text in place of a number"
            detail = f"has {cells[bad[0]][:40]!r} as {self._headings[bad[0]]}"
        else:
            cause = "the wrong number of cells"
            detail = f"has {len(cells)} where the header has {width}"
            if dialect.separator == "," and len(cells) > 1.4 * width:
                detail += "; decimal commas need another separator"
        self._examples.setdefault(cause, f"line {place} {detail}")
        self._faults[cause] += 1
        return None

    def _is_cut(self, line: str, earlier: Sequence[str]) -> bool:
        """Whether a last line without a line end stops short, even in the middle of a number."""
        dialect, width = self._dialect, self._dialect.widths[0]
        cells = split(line, dialect.separator)
        if not any(cells) or len(cells) != width:
            return any(cells) and len(cells) < width
        if width - 1 not in dialect.places:
            return False
        before = [split(text, dialect.separator) for text in earlier]
        column = [row[-1] for row in before if len(row) == width]
        decimals = [len(cell.partition(dialect.decimal)[2]) for cell in (*column, cells[-1])]
        if len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]:
            return True
        values = np.array([number(cell, dialect.decimal) for cell in (*column, cells[-1])])
        bends = np.abs(np.diff(values, 2))
        shorter = len(cells[-1]) < max(map(len, column), default=0)
        return shorter and len(bends) > 10 and not bends[-1] <= 3 * np.nanmax([0, *bends[:-1]])

    def _refuse_more_faults_than(self, limit: int) -> None:
        if self._faults.total() > limit:
            ((cause, _),) = self._faults.most_common(1)
            raise InputError(f"most rows have {cause}: {self._examples[cause]}")
