"""Cells, numbers and units in text, as spreadsheets and instruments save it."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from statistics import mode

from sbip.core.errors import InputError

LENGTHS = {
    "m": 1.0,
    "cm": 1e-2,
    "mm": 1e-3,
    "μm": 1e-6,
    "um": 1e-6,
    "in": 0.0254,
    "ft": 0.3048,
}
FORCES = {
    "n": 1.0,
    "kn": 1e3,
    "dan": 10.0,
    "lbf": 4.4482216,
    "lb": 4.4482216,
    "kgf": 9.80665,
    "gf": 9.80665e-3,
}

# Each decimal mark with its mark for thousands. Where both would do, as in 1,234, the first holds.
_CONVENTIONS = (("de", "."), ("en", ","))


def rows_of(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that holds anything: its number, and its cells.

    The separator is the one that most of the last lines of numbers have: titles may hold anything.
    """
    tail = [line for line in text[-200_000:].split("\n") if re.search(r"\d", line)][-10:]
    plain = [re.sub(r'"[^"]*"', "", line) for line in tail]
    numeric = [line for line in plain if not re.search(r"[^\W\d]{2}", line)] or plain
    marks = [next((mark for mark in "\t;|," if mark in line), None) for line in numeric]
    separator = mode(marks[::-1] or [None])
    for number, match in enumerate(re.finditer(r".*\n?", text), 1):
        line = match[0].rstrip()
        if separator is None:
            cells = re.findall(r"[^\s\"]+(?:\s*[(\[][^)\]]*[)\]])?", line)
        else:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error as error:
                raise InputError(f"line {number}: {error}") from None
        if any(cell.strip() for cell in cells) and not line.startswith("```"):
            yield number, [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return math.isfinite(_value(cell))


def number_in(cell: str, line: int) -> float:
    if not abs(value := _value(cell)) < 1e12:
        found = f"{cell!r:.40} is not a number" if cell else "a cell is empty"
        raise InputError(f"line {line}: {found}")
    return value


def _value(cell: str) -> float:
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").removeprefix("+")
    with suppress(ValueError):
        return float(cell)
    from babel.numbers import parse_decimal

    for locale, thousands in _CONVENTIONS:
        with suppress(ValueError, ArithmeticError):
            return float(parse_decimal(re.sub(r"['’\s]", thousands, cell), locale, strict=True))
    return math.nan


def unit_in(label: str) -> str | None:
    """What a label gives as its unit: `depth (mm)`, `depth [mm]`, `depth / mm` or `depth_mm`."""
    label = unicodedata.normalize("NFKC", label)
    if bracketed := re.search(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]\s*$", label):
        return bracketed[1].lower()
    last = re.split(r"[\s_/,]+", label.strip())[-1].lower()
    return last if last in LENGTHS | FORCES else None
