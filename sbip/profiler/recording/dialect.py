"""Finding a recording's header, separator and decimal mark, and reading one row by them."""

import csv
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from sbip.core.errors import InputError
from sbip.profiler.recording import columns

SEPARATORS = ",;\t| "
MAX_TITLE_ROWS = 200
_SAMPLE_ROWS = 500
_UNIT_ROWS = 3  # on each side of the header

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}
_DASHES = str.maketrans("−–", "--")
_TRUTH = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str
    width: int
    """The number of cells in a row."""
    places: tuple[int, ...]
    """The cells that are read."""

    def fits(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self.width and not any(cells[self.width :])

    def numbers(self, cells: Sequence[str]) -> list[float]:
        return [number(cells[place], self.decimal) for place in self.places]


@dataclass(frozen=True)
class Header:
    dialect: Dialect
    signals: dict[str, slice]
    """Each signal's share of the dialect's places."""
    headings: list[str]
    units: list[str]
    """For each of the dialect's places; empty where the file states none."""
    notes: list[str]
    titles: str
    """The text above the header."""
    lines: int
    """How many come before the rows."""


def split(line: str, separator: str) -> list[str]:
    line = line.replace("\0", "?")
    if separator == " ":  # a unit in brackets stays with its name
        line = re.sub(r"(?<=[^\W\d]) (?=[(\[][^\W\d]|[(\[]°)", "", " ".join(line.split()))
    if line.count('"') == 2 and line[0] == line[-1] == '"':  # a spreadsheet saw only one column
        line = line[1:-1]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def number(cell: str, decimal: str) -> float:
    """NaN unless the cell is a number as written with this decimal mark."""
    text = unicodedata.normalize("NFKC", cell).translate(_DASHES).strip(" '")
    if text.endswith((")", "-")):  # as accountants write negatives
        text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", text)
    other = "," if decimal == "." else "."
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(f"[{other} '’]", "", text)
    if other not in text and _NUMBER.fullmatch(text := text.replace(",", ".")):
        return float(text)
    return _TRUTH.get(text.casefold(), math.nan)


def find_header(head: str, mapping: Mapping[str, str]) -> Header:
    """The header is the line that names the most known columns, under the best separator.

    `csv.Sniffer` finds no header below titles, no units and no decimal mark, and it mistook the
    separator in one of the 34 forms that are tested.
    """
    filled = ((text, count) for count, text in enumerate(head.split("\n"), 1) if text)
    lines = list(islice(filled, MAX_TITLE_ROWS + _SAMPLE_ROWS))
    if not lines:
        raise InputError("is empty")
    known = {name for names in columns.wanted_names(mapping).values() for name in names}

    def merit(choice: tuple[int, str]) -> tuple[int, bool, int]:
        cells = split(lines[choice[0]][0].lstrip("#% "), choice[1])
        words = [cell for cell in cells if re.match(r"\W*[^\W\d]", cell)]
        named = len(known & {columns.name_and_unit(word)[0] for word in words})
        # "x (m), y (m)" also splits at its spaces, but the rows below then have other widths.
        widths = (len(split(text, choice[1])) for text, _ in lines[choice[0] + 1 :][:4])
        return named, bool(named) and len(cells) in widths, len(words)

    candidates = range(min(len(lines), MAX_TITLE_ROWS))
    row, separator = max(((i, mark) for i in candidates for mark in SEPARATORS), key=merit)
    if merit((row, separator)) == (0, False, 0):
        raise InputError("has no header row naming its columns (time, ref_x, ..., z)")
    headings = split(lines[row][0].lstrip("#% "), separator)
    while not headings[-1]:
        headings.pop()
    located, notes = columns.locate(headings, mapping)
    places = tuple(place for group in located.values() for place in group)
    signals, first = {}, 0
    for signal, group in located.items():
        signals[signal], first = slice(first, first + len(group)), first + len(group)

    below = [split(text, separator) for text, _ in lines[row + 1 :]]
    above = [split(text.lstrip("#% "), separator) for text, _ in lines[:row]]
    # Between spaces, a title's words would pass for cells, and "in" for a unit.
    needed = len(places) / 2 if separator == " " else 1
    over = [cells for cells in above[-_UNIT_ROWS:] if _units_among(cells, places) >= needed]
    remarks = list(takewhile(_has_no_number, below[:_UNIT_ROWS]))
    under = [cells for cells in remarks if _units_among(cells, places)]
    units = [columns.agreed_unit(headings[p], [cells[p] for cells in over + under]) for p in places]
    titles = " ".join(" ".join(cells) for cells in above if cells not in over)
    end = lines[row + (len(remarks) if under else 0)][1]
    sample = [cells[place] for cells in below if len(cells) > max(places) for place in places]
    dialect = Dialect(separator, _decimal_mark(sample), len(headings), places)
    return Header(dialect, signals, [headings[p] for p in places], units, notes, titles, end)


def _has_no_number(cells: Sequence[str]) -> bool:
    return not any(math.isfinite(number(cell, mark)) for cell in cells for mark in ".,")


def _units_among(cells: Sequence[str], places: Sequence[int]) -> int:
    return sum(columns.is_unit(cells[p]) for p in places) if len(cells) > max(places) else 0


def _decimal_mark(cells: Sequence[str]) -> str:
    """The mark that reads more cells. Where both read all (1,234), it is the one that occurs."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in marked):
        return "."
    return max(",.", key=lambda mark: sum(math.isfinite(number(cell, mark)) for cell in marked))
