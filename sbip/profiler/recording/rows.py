"""A recording's rows as numbers. Those that cannot be read are left out, and noted."""

import io
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.profiler.recording.dialect import Dialect, Header, number, split
from sbip.profiler.tracking import counted

_TAIL = 200  # earlier rows, by which a last line is judged


def ordinary_rows(lines: list[str], dialect: Dialect) -> Array:
    """The numbers of each line, by pandas. A line that needs a closer look has a NaN."""
    width, separator = dialect.width, dialect.separator
    text = "\n".join([separator.join(map(str, range(width + 1))), *lines, ""])
    try:
        table = pd.read_csv(
            io.BytesIO(text.replace("\0", "?").encode()),
            sep=r"\s+" if separator == " " and "\t" in text else separator,
            decimal=dialect.decimal,
            usecols={*dialect.places, width - 1, width},
            index_col=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        ).rename(columns=int)
    except (pd.errors.ParserError, OverflowError):
        table = ()
    values = np.full((len(lines), len(dialect.places)), np.nan)
    if len(table) == len(lines):  # or a stray quote has joined lines
        for i, place in enumerate(dialect.places):
            if dialect.decimal == "." or table[place].dtype.kind in "fiub":
                values[:, i] = pd.to_numeric(table[place], errors="coerce")
        values[table[width - 1].isna() | table[width].notna()] = np.nan
        # pandas has looked at one cell past the end. If that is blank, more may follow.
        blank = re.compile('""' if separator == " " else f'[{separator}][ "]*[{separator}]')
        long = (i for i, line in enumerate(lines) if line.count(separator) > width)
        values[[i for i in long if blank.search(lines[i].rstrip(separator))]] = np.nan
    return values


@dataclass
class _Fault:
    """The rows left out for one cause."""

    example: str
    count: int = 0


class Rows:
    def __init__(self, header: Header, scales: Array) -> None:
        self.header, self.scales = header, scales
        self.count, self.notes = 0, list(header.notes)
        self._parts: dict[str, list[Array]] = {signal: [] for signal in header.signals}
        self._faults: dict[str, _Fault] = {}
        self._line = header.lines + 1
        self._tail: list[str] = []

    def add(self, text: str) -> None:
        """Whole lines, of which only the file's last may lack its end."""
        *lines, last = text.split("\n")
        self._tail = [*self._tail, *filter(None, lines[-2 * _TAIL :])][-_TAIL:]
        if self._is_cut(last.rstrip("\0")):
            self.notes.append("left out the last line, which is cut off")
        else:
            lines.append(last.rstrip("\0"))
        values = ordinary_rows(lines, self.header.dialect)
        kept = np.asarray(np.isfinite(values).all(axis=1))
        for row in np.flatnonzero(~kept).tolist():
            if lines[row] and (numbers := self._read_line(lines[row], self._line + row)):
                kept[row], values[row] = True, numbers
        values = values[kept] * self.scales
        for signal, share in self.header.signals.items():
            self._parts[signal].append(values[:, share].copy())
        self.count += len(values)
        self._line += len(lines) - 1
        self._refuse_more_faults_than(max(self.count, 20_000))

    def signals(self) -> dict[str, Array]:
        self._refuse_more_faults_than(self.count)
        if not self.count:
            raise InputError("has a header but no rows")
        self.notes += [
            f"left out {counted(fault.count, 'row')} with {cause} ({fault.example})"
            for cause, fault in self._faults.items()
        ]
        whole = {name: np.concatenate(self._parts.pop(name)) for name in self.header.signals}
        return {name: x[:, 0] if x.shape[1] == 1 else x for name, x in whole.items()}

    def _read_line(self, line: str, place: int) -> list[float] | None:
        dialect = self.header.dialect
        cells = split(line, dialect.separator)
        if not any(cell.strip("`-") for cell in cells):  # blank, or only dashes
            return None
        if dialect.fits(cells):
            numbers = dialect.numbers(cells)
            required = numbers[: self.header.signals["actual"].stop]
            if not (bad := [i for i, value in enumerate(required) if value != value]):
                return numbers
            cause = "a NaN, a blank or text in place of a number"
            detail = f"has {cells[dialect.places[bad[0]]][:40]!r} as {self.header.headings[bad[0]]}"
        else:
            cause = "the wrong number of cells"
            detail = f"has {len(cells)} where the header has {dialect.width}"
            if dialect.separator == "," and len(cells) > 1.4 * dialect.width:
                detail += "; decimal commas need another separator"
        self._faults.setdefault(cause, _Fault(f"line {place} {detail}")).count += 1
        return None

    def _is_cut(self, line: str) -> bool:
        """Whether a last line without a line end stops short, even in the middle of a number."""
        dialect = self.header.dialect
        cells = split(line, dialect.separator)
        if not any(cells) or len(cells) != dialect.width:
            return any(cells) and len(cells) < dialect.width
        if dialect.width - 1 not in dialect.places:
            return False
        before = [split(text, dialect.separator) for text in self._tail]
        column = [row[-1] for row in before if len(row) == dialect.width]
        decimals = [len(cell.partition(dialect.decimal)[2]) for cell in (*column, cells[-1])]
        if len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]:
            return True
        values = np.array([number(cell, dialect.decimal) for cell in (*column, cells[-1])])
        bends = np.abs(np.diff(values, 2))
        shorter = len(cells[-1]) < max(map(len, column), default=0)
        return shorter and len(bends) > 10 and not bends[-1] <= 3 * np.nanmax([0, *bends[:-1]])

    def _refuse_more_faults_than(self, limit: int) -> None:
        if sum(fault.count for fault in self._faults.values()) > limit:
            cause, fault = max(self._faults.items(), key=lambda item: item[1].count)
            raise InputError(f"most rows have {cause}: {fault.example}")
