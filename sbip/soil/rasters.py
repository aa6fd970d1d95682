"""Grids of heights in files: tables, ESRI and GRASS grids, lists of points, NumPy and PNG."""

import re
import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import read_text
from sbip.core.signals import Array
from sbip.soil.spreadsheet import LENGTHS, is_number, number_in, rows_of, unit_in

__all__ = ["Raster", "read_raster", "require_size"]

MAX_VALUES = 5_000_000
MAX_BYTES = 130_000_000
_LARGEST = 1e6
_NODATA = (-9999, -32767, -32768, -99999, -999999)  # what programs write without saying so
_SINGLE_NODATA = 1e37  # and more: the end of single precision, however it was rounded
_NO_VALUE = ("nan", "-nan", "na", "n/a", "#n/a", "null", "*")
_HEADER_LINE = re.compile(
    r"""(?im)^[ \t"]*(n?cols|n?rows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata(?:_value)?"""
    r"""|north|south|east|west|null|multiplier|type)[ \t":=,;|]+([^\s";|]+?)[ \t",;|]*$"""
)
_HEADER_CHARACTERS = 10_000
_SYNONYMS = {"nodata_value": "nodata", "null": "nodata", "rows": "nrows", "cols": "ncols"}
_COORDINATES = [
    re.compile(rf"(?i)\W*({names})(?![a-z])")
    for names in (
        "x|east(ing)?|lon(gitude)?",
        "y|north(ing)?|lat(itude)?",
        "z|h|height|elev(ation)?|alt(itude)?",
    )
]


class Raster(NamedTuple):
    """What the file does not say is not a number, and so is a height that it lacks."""

    values: Array
    """By [y, x]."""
    unit: float = 1.0
    cell: tuple[float, float] = (np.nan, np.nan)
    origin: tuple[float, float] = (np.nan, np.nan)


def read_raster(path: Path) -> Raster:
    """A text file is known by what it holds: programs give any of these names to any of them."""
    readers = dict.fromkeys((".csv", ".tsv", ".txt", ".asc", ".xyz", ".grd"), _text)
    readers |= {".npy": _numpy, ".png": _png}
    if path.suffix.lower() not in readers:
        raise unknown_choice("kind of height map", path.suffix, readers)
    values = (raster := readers[path.suffix.lower()](path)).values
    if min(values.shape) < 2:
        raise InputError(f"has {_sides(values.shape)} values; a height map needs at least 2 × 2")
    values[abs(values) > _SINGLE_NODATA] = np.nan
    # In millimetres these can be true heights, but then others lie near them.
    while (lowest := np.fmin.reduce(values, axis=None)) in _NODATA:
        if ((values > lowest) & (values < 0.9 * lowest)).any():
            break
        values[values == lowest] = np.nan
    for value in values[abs(values) >= _LARGEST][:1]:
        raise InputError(f"holds {value:g}, which is no height")
    return raster


def require_size(rows: float, columns: float) -> None:
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"has {_sides((rows, columns))} values, more than the limit of {MAX_VALUES:,}; "
            "crop it or make it coarser"
        )


def _sides(shape: Iterable[float]) -> str:
    return " × ".join(f"{side:.0f}" for side in shape)


def _text(path: Path) -> Raster:
    text = read_text(path, MAX_BYTES)
    if not text or text.isspace():
        raise InputError("is empty")
    if text.lstrip().startswith("DSAA"):
        raise InputError("is a Surfer grid; save it as an ESRI ASCII grid, or as XYZ")
    entries = list(_HEADER_LINE.finditer(text, 0, _HEADER_CHARACTERS))
    keys = {entry[1].lower() for entry in entries}
    if not (keys & {"ncols", "nrows", "xllcorner", "xllcenter"} or keys >= {"north", "rows"}):
        table, is_labelled = _table(text)
        return _points(table, is_labelled) or table
    header = {}
    for entry in entries:
        key, line = entry[1].lower(), text.count("\n", 0, entry.start()) + 1
        if key != "type":
            header[_SYNONYMS.get(key, key)] = float(_numbers([entry[2]], line)[0])
    return _grid(header, "\n" * (line - 1) + text[entries[-1].end() :])


def _grid(header: dict[str, float], body: str) -> Raster:
    """ESRI's or GRASS's. Its rows run from north to south, and need not each be on one line."""

    def stated(*keys: str, above: float = 0) -> float:
        value = next((header[key] for key in keys if key in header), np.nan)
        if not above < value < np.inf:
            raise InputError(f"its header needs {'a positive ' * (above == 0)}{keys[0]}")
        return value

    rows, columns = int(stated("nrows")), int(stated("ncols"))
    require_size(rows, columns)
    parts = (_numbers([c for c in cells if c], line) for line, cells in rows_of(body))
    values = np.concatenate(list(chain([np.empty(0)], parts)))
    if len(values) != rows * columns or not len(values):
        raise InputError(f"is ragged: it has {len(values)} values, not {_sides((rows, columns))}")
    # The header and the values may have been rounded differently.
    values[np.isclose(values, header.get("nodata", -9999), rtol=1e-7, atol=0)] = np.nan
    if "north" in header:
        x, y = stated("west", above=-np.inf), stated("south", above=-np.inf)
        dx, dy = (stated("east", above=x) - x) / columns, (stated("north", above=y) - y) / rows
    else:
        dx, dy = stated("cellsize", "dx"), stated("cellsize", "dy")
        x, y = header.get("xllcorner", np.nan), header.get("yllcorner", np.nan)
    origin = header.get("xllcenter", x + dx / 2), header.get("yllcenter", y + dy / 2)
    values = np.ascontiguousarray(values.reshape(rows, columns)[::-1])
    return Raster(values * header.get("multiplier", 1.0), 1.0, (dx, dy), origin)


def _points(table: Raster, is_labelled: bool) -> Raster | None:
    """The grid that lines of x, y and z lie on. A table of heights may have three columns too."""
    if table.values.shape[1] != 3:
        return None
    x, y, z = (table.values * [1, 1, table.unit]).T
    (column, dx), (row, dy) = _lattice(x), _lattice(y)
    if dx and dy and len(np.unique(row + 1j * column)) == len(z):
        shape = int(row.max()) + 1, int(column.max()) + 1
        if is_labelled or len(z) > max(shape[0] * shape[1] / 4, 1.5 * max(shape)):
            require_size(*shape)
            values = np.full(shape, np.nan)
            values[row.astype(int), column.astype(int)] = z
            return Raster(values, 1.0, (dx, dy), (x.min(), y.min()))
    if is_labelled:
        raise InputError("lists points that are not on a regular grid; resample them onto one")
    return None


def _lattice(coordinates: Array) -> tuple[Array, float]:
    """Their places among evenly spaced lines, and the spacing, which is zero if there is none."""
    lines, which = np.unique(coordinates, return_inverse=True)
    if len(lines) < 2 or not np.isfinite(lines).all():
        return coordinates, 0.0
    # Coordinates are rounded, and whole lines may be missing.
    places = np.r_[0, np.rint(np.diff(lines) / np.diff(lines).min()).cumsum()]
    spacing = float(np.ptp(lines) / places[-1])
    return places[which], spacing * (abs((lines - lines[0]) / spacing - places).max() < 0.1)


def _numbers(cells: list[str], line: int) -> Array:
    try:
        return np.array([cell.replace(",", ".") for cell in cells], float)  # far faster
    except ValueError:
        return np.array([np.nan if c.lower() in _NO_VALUE else number_in(c, line) for c in cells])


def _table(text: str) -> tuple[Raster, bool]:
    """Also whether its columns are x, y and z, by their headings."""
    rows, titles = rows_of(text), []
    for first, cells in rows:  # noqa: B007 (the loop finds it)
        if _is_data(cells):
            break
        titles.append(cells)
    else:
        raise InputError("has no rows of numbers")
    named, filled = _coordinates(titles, len(cells)), [i for i, cell in enumerate(cells) if cell]
    indent, width = filled[0], filled[-1] + 1 - filled[0]
    lines = text.count("\n") + 2 - first - text.endswith("\n")
    columns = 1 if named else width
    # Blank lines may double the count, so the limit is checked again as rows come.
    require_size(lines if lines * columns > 2 * MAX_VALUES else 1, columns)
    if (
        not named
        and width > 3
        and cells[indent:] in ([str(i + k) for i in range(width)] for k in (0, 1))
    ):
        raise InputError(f"line {first} numbers the columns; save the heights alone")
    values, written = np.empty((lines, 3 if named else width)), list[str]()
    for line, row in chain([(first, cells)], rows):
        filled = [i for i, cell in enumerate(row) if cell]
        if row[filled[0]].startswith("# ") and not _is_data(row):
            continue
        if named:
            kept = [row[i] if i < len(row) else "" for i in named]
        elif filled[0] < indent:
            raise InputError(
                f"line {first} lacks its first value; fill it in, or save it without labels"
            )
        elif len(kept := row[indent : filled[-1] + 1]) != width:
            raise InputError(
                f"is ragged: line {line} has {len(kept)} values, but line {first} has {width}"
            )
        values[len(written)] = _numbers(kept, line)
        written.append("\t".join(kept))
        require_size(len(written), columns)
    values = values[: len(written)]
    _require_unambiguous("\t".join(["", *written, ""]))
    if named:
        return Raster(
            values * [_unit([t[i] for t in titles[-2:] if i < len(t)]) for i in named]
        ), True
    return Raster(values, _unit(chain(*titles))), False


def _coordinates(titles: list[list[str]], width: int) -> list[int]:
    """The columns that are headed as x, y and z, if any are."""
    for cells in titles[::-1]:
        cells = cells[cells[0] == "#" :]
        x, y, z = ([i for i, c in enumerate(cells) if name.match(c)] for name in _COORDINATES)
        if len(x) == len(y) == 1 and len(cells) == width:
            rest = z or [i for i, cell in enumerate(cells) if cell and i not in x + y]
            if len(rest) != 1:
                raise InputError("lists points by x and y; head one column of heights as z")
            return x + y + rest
    return []


def _unit(titles: Iterable[str]) -> float:
    units = {unit_in(cell) for cell in titles if re.search(r"[)\]]$|^\w+_\w+$|^[cm]m$", cell)}
    return next((scale for unit, scale in LENGTHS.items() if unit in units), 1.0)


def _require_unambiguous(cells: str) -> None:
    """1,200 is about one, unless its neighbours show that it may be a thousand and more."""
    for mark, other in (",.", ".,"):
        doubtful = re.search(rf"\t(-?[1-9]\d?[{mark}]\d{{3}})\t", cells)
        decimal = rf"\t-?0[{mark}]|[{mark}](\d\d?|\d{{4,}})\t"
        if (
            doubtful
            and not re.search(decimal, cells)
            and (other in cells or re.search(r"\t-?\d{3}\t", cells))
        ):
            raise InputError(f"{doubtful[1]} is ambiguous; save it without a thousands mark")


def _is_data(cells: list[str]) -> bool:
    """Rather than a title. A first row with a bad cell is data, so that it is reported."""
    filled = [cell for cell in cells if cell]
    numbers = sum(is_number(cell) or cell.lower() in _NO_VALUE for cell in filled)
    return len(filled) > 1 and (2 * numbers > len(filled) or is_number(filled[0]))


def _numpy(path: Path) -> Raster:
    try:
        values = np.lib.format.open_memmap(path, "r")
    except (ValueError, OSError, EOFError):
        raise InputError("is not a whole .npy file of numbers") from None
    if values.ndim != 2 or values.dtype.kind not in "iuf":
        raise InputError(
            f"holds {values.dtype} of shape {values.shape}, not a 2-D array of heights"
        )
    require_size(*values.shape)
    return Raster(np.array(values, float, order="C"))


def _png(path: Path) -> Raster:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PNG"]) as image:
            require_size(image.height, image.width)
            if image.mode.startswith("I"):
                return Raster(np.array(image, float), unit=1e-3)
            pixels = np.array(image.convert("RGBA"))
        with path.open("rb") as file:
            bits = file.read(25)[-1]  # Pillow cuts colour to 8 bits without a word
    except Image.DecompressionBombError:
        raise InputError(f"has far more values than the limit of {MAX_VALUES:,}") from None
    except (OSError, SyntaxError):
        raise InputError("is not a whole PNG file") from None
    opaque = pixels[..., 3] > 0
    if bits > 8 or np.ptp(pixels[opaque][:, :3], axis=1).any():
        raise InputError("is a PNG with colour channels; save it as greyscale, of 16 bits or 8")
    return Raster(np.where(opaque, pixels[..., 0], np.nan), unit=np.nan)
