"""One line's cells, one cell's number, and one heading's name and unit."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
TRUTH = {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}
_DASHES = str.maketrans("−–", "--")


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
    """NaN unless the cell is a number as written with this decimal mark.

    Babel's parser takes three times as long, and refuses −0.5, (0.5), 0.5-, 1 234.5 and 1'234.5.
    """
    text = unicodedata.normalize("NFKC", cell).translate(_DASHES).strip(" '")
    if text.endswith((")", "-")):  # as accountants write negatives
        text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", text)
    other = "," if decimal == "." else "."
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(f"[{other} '’]", "", text)
    if other not in text and _NUMBER.fullmatch(text := text.replace(",", ".")):
        return float(text)
    return TRUTH.get(text.casefold(), math.nan)


def plain_unit(text: str) -> str:
    return text.strip(" ()[]").casefold().replace("μ", "u").replace("°", "deg")


def name_and_unit(heading: str) -> tuple[str, str]:
    """'Ref X (mm)' is ('refx', 'mm'): case, spaces and punctuation do not tell columns apart."""
    name, unit = unicodedata.normalize("NFKC", heading).strip(), ""
    if match := re.fullmatch(r"(.+?)[(\[]([^\d()\[\]][^()\[\]]*)[)\]]", name[:200]):
        name, unit = match[1], plain_unit(match[2])
    return re.sub(r"[\W_]+", "", name.casefold()), unit


def key_of(heading: str) -> str:
    return name_and_unit(heading)[0]


def listing(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:most])
    return shown + f" and {len(names) - most} more" * (len(names) > most)
