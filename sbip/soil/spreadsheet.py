"""Cells, numbers and units in text, as spreadsheets and instruments save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator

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

_NUMBER = re.compile(r"[-+−]?(\d[\d.,'\s]*|[.,]\d+)(e[-+−]?\d+)?", re.IGNORECASE)
_SPELLINGS = str.maketrans({"−": "-", ",": ".", "'": None, " ": None, "\xa0": None, "\u202f": None})


def rows_of(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that holds anything: its number, and its cells.

    The separator is the one in the last line of numbers, since titles may hold anything.
    """
    tail = [line for line in text[-200_000:].split("\n") if re.search(r"\d", line)]
    sample = max(tail[-10:], key=lambda line: len(re.findall(r"\d", line)), default="")
    separator = next((mark for mark in "\t;|," if mark in re.sub(r'"[^"]*"', "", sample)), None)
    for number, match in enumerate(re.finditer(r".*\n?", text), 1):
        line = match[0].rstrip()
        if separator is None:
            cells = re.findall(r"[^\s\"]+(?:\s*[(\[][^)\]]*[)\]])?", line)
        else:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error as error:
                raise InputError(f"line {number}: {error}") from None
        if any(cell.strip() for cell in cells):
            yield number, [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def number_in(cell: str, line: int) -> float:
    """With either decimal mark. Where it has both marks, the first groups thousands."""
    plain = cell
    if "," in cell and "." in cell:
        plain = cell.replace("," if cell.index(",") < cell.index(".") else ".", "")
    try:
        value = float(plain.translate(_SPELLINGS))
    except ValueError:
        value = float("nan")
    if not abs(value) < 1e12:
        found = f"{cell!r:.40} is not a number" if cell else "a cell is empty"
        raise InputError(f"line {line}: {found}")
    return value


def unit_in(label: str) -> str | None:
    """What a label gives as its unit: `depth (mm)`, `depth [mm]`, `depth / mm` or `depth_mm`."""
    label = unicodedata.normalize("NFKC", label)
    if bracketed := re.search(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]\s*$", label):
        return bracketed[1].lower()
    last = re.split(r"[\s_/,]+", label.strip())[-1].lower()
    return last if last in LENGTHS | FORCES else None
