"""A file's header, separator, units and decimal mark, found from its first lines."""

import io
import math
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import NamedTuple, cast

from sbip.core.errors import InputError
from sbip.core.files import Location, encoding_of
from sbip.core.signals import Array
from sbip.core.tables.cells import key_of, name_and_unit, number, plain_unit, split
from sbip.core.tables.rows import Dialect, Rows

BLOCK = 1 << 22  # characters
_HEAD = _MAX_LINE = 1 << 20
_SEPARATORS = ",;\t| "
_MAX_TITLE_ROWS, _SAMPLE_ROWS = 200, 500
_UNIT_ROWS = 3  # on each side of the header
_OTHER_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a binary file, a zip or a spreadsheet; save it as CSV",
    rb"\x1f\x8b": "a binary file, compressed with gzip; unpack it first",
    rb".*\n(DOUBLE|VECTOR|UINT|INT32)": "a binary RTDE recording: record again without --binary",
}


class Selection(NamedTuple):
    places: Mapping[str, Sequence[int]]
    """Of each signal's columns."""
    units: dict[int, str]
    """By place; empty where the file states none."""
    titles: str
    """The text above the header."""
    lines: int
    """How many come before the rows."""


@contextmanager
def open_table(path: Location, names: Collection[str]) -> Iterator["Table"]:
    """`names` are the `key_of` each heading that the caller knows."""
    with Path(path).open("rb", buffering=_HEAD) as file:
        yield Table(cast(io.BufferedReader, file), names)


class Table:
    """The header is the line that names the most known columns, under the best separator.

    `csv.Sniffer` finds no header below titles, no units and no decimal mark, and it mistook the
    separator in one of the 34 forms that are tested.
    """

    def __init__(self, file: io.BufferedReader, names: Collection[str]) -> None:
        self._file, self._blocks = file, _blocks(file)
        self._head = next(self._blocks, "")
        filled = ((text, count) for count, text in enumerate(self._head.split("\n"), 1) if text)
        self._lines = lines = list(islice(filled, _MAX_TITLE_ROWS + _SAMPLE_ROWS))
        if not lines:
            raise InputError("is empty")

        def merit(choice: tuple[int, str]) -> tuple[int, bool, int]:
            cells = split(lines[choice[0]][0].lstrip("#% "), choice[1])
            words = [cell for cell in cells if re.match(r"\W*[^\W\d]", cell)]
            named = sum(key in names for key in set(map(key_of, words)))
            # "x (m), y (m)" also splits at its spaces, but the rows below then have other widths.
            widths = (len(split(text, choice[1])) for text, _ in lines[choice[0] + 1 :][:4])
            return named, bool(named) and len(cells) in widths, len(words)

        first = (text for text, _ in lines[:_MAX_TITLE_ROWS])
        worded = (row for row, text in enumerate(first) if re.search(r"[^\W\deE]", text))
        choices = [(row, mark) for row in worded for mark in _SEPARATORS]
        row, mark = self._row, self._separator = max(choices, key=merit, default=(0, ","))
        if not merit((row, mark))[2]:
            raise InputError("has no header row that names its columns")
        self.headings = split(lines[row][0].lstrip("#% "), mark)
        while not self.headings[-1]:
            self.headings.pop()
        self._above = [split(text.lstrip("#% "), mark) for text, _ in lines[:row]]
        self._below = [split(text, mark) for text, _ in lines[row + 1 :]]

    def select(self, places: Mapping[str, Sequence[int]], units: Collection[str]) -> Selection:
        """`units` are those that the caller knows. Their rows may be above or below the header."""
        used = list(chain(*places.values()))

        def count(cells: Sequence[str]) -> int:
            return sum(plain_unit(cells[p]) in units for p in used) if len(cells) > max(used) else 0

        # Between spaces, a title's words would pass for cells, and "in" for a unit.
        needed = len(used) / 2 if self._separator == " " else 1
        over = [cells for cells in self._above[-_UNIT_ROWS:] if count(cells) >= needed]
        remarks = list(takewhile(_has_no_number, self._below[:_UNIT_ROWS]))
        under = list(filter(count, remarks))
        return Selection(
            places,
            {p: _agreed(self.headings[p], [row[p] for row in over + under], units) for p in used},
            " ".join(" ".join(cells) for cells in self._above if cells not in over),
            self._lines[self._row + (len(remarks) if under else 0)][1],
        )

    def read(
        self, selection: Selection, required: Collection[str], limit: int
    ) -> tuple[dict[str, Array], list[str]]:
        """Each signal's columns, and notes. A row that lacks a `required` signal is left out."""
        used, width = tuple(selection.units), len(self.headings)
        below = [cells for cells in self._below if len(cells) > max(used)]
        decimal = _decimal_mark([cells[place] for cells in below for place in used])
        # A last column of remarks may be left off most rows.
        least = min(width, mode(map(len, below))) if below and self._separator != " " else width
        dialect = Dialect(self._separator, decimal, range(least, width + 1), used)
        rows = Rows(dialect, self.headings, selection.places, required, selection.lines + 1)
        rest = self._head.split("\n", selection.lines)[selection.lines :]
        size = os.fstat(self._file.fileno()).st_size
        for block in chain(rest, self._blocks):
            rows.add(block)
            # Early rows can be short (zeros, small times), so the forecast gets a wide margin.
            forecast = rows.count * size / self._file.tell() if size else 0
            if rows.count > limit or forecast > 2 * limit:
                raise InputError(f"has more rows than the limit of {limit:,}: split it")
        return rows.signals(), rows.notes


def _blocks(file: io.BufferedReader) -> Iterator[str]:
    """Whole lines, but for a last one that has no end."""
    head = file.peek()
    for mark, what in _OTHER_FORMATS.items():
        if re.match(mark, head):
            raise InputError(f"is {what}")
    written = head.partition(b"\0" * 8)[0]  # a crash can leave NULs after the last row
    if (encoding := encoding_of(written or head)) is None:
        raise InputError("is a binary file, not a CSV recording, a ROS 2 bag or an sbip log")
    with io.TextIOWrapper(file, encoding, "replace") as text:
        while block := text.read(BLOCK) + text.readline(_MAX_LINE):
            if len(block) - block.rfind("\n") > _MAX_LINE:
                raise InputError(f"has a line longer than the limit of {_MAX_LINE >> 20} MB")
            yield block


def _agreed(heading: str, others: Sequence[str], known: Collection[str]) -> str:
    """The unit that a heading and the cells of any rows of units give; empty if none does."""
    end = re.search(r"[\s_/]([^\W_]+(?:/s)?)$", heading)
    own = name_and_unit(heading)[1] or (end[1] if end and plain_unit(end[1]) in known else "")
    units = sorted({plain_unit(text).strip("-") for text in (own, *others)} - {""})
    if len(units) > 1:
        raise InputError(f"gives column {heading!r} two units, {units[0]} and {units[1]}")
    return "".join(units)


def _has_no_number(cells: Sequence[str]) -> bool:
    return not any(math.isfinite(number(cell, mark)) for cell in cells for mark in ".,")


def _decimal_mark(cells: Sequence[str]) -> str:
    """The mark that reads more cells. Where both read all (1,234), it is the one that occurs."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in marked):
        return "."
    return max(",.", key=lambda mark: sum(math.isfinite(number(cell, mark)) for cell in marked))
