"""Height maps from CSV, NumPy, ESRI ASCII and PNG files."""

import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import read_text
from sbip.core.signals import Array
from sbip.soil.attachments import arrays_of
from sbip.soil.spreadsheet import LENGTHS, is_number, number_in, rows_of, unit_in

__all__ = ["MapFacts", "facts_of", "read_heightmap", "values_of"]

MAX_VALUES = 5_000_000
MAX_BYTES = 130_000_000
_STEPS_PER_UNIT = 100_000
_LARGEST = 1e6


class MapFacts(NamedTuple):
    """What a file says of its own grid. What it does not say is not a number."""

    scale: float = 1.0
    """Metres to a unit of its values."""
    cell: float = np.nan
    x: float = np.nan
    y: float = np.nan


def read_heightmap(path: Path) -> list[NDArray[Any]]:
    """The arrays to attach. Differences of whole numbers, byte by byte, compress well."""
    readers = {
        ".csv": _text,
        ".tsv": _text,
        ".txt": _text,
        ".asc": _esri,
        ".npy": _numpy,
        ".png": _png,
    }
    if path.suffix.lower() not in readers:
        raise unknown_choice("kind of height map", path.suffix, readers)
    values, facts = readers[path.suffix.lower()](path)
    if min(values.shape) < 2:
        raise InputError(f"has {_sides(values.shape)} values; a height map needs at least 2 × 2")
    if not (values.min() > -_LARGEST and values.max() < _LARGEST):
        row, column = np.argwhere(~(abs(values) < _LARGEST))[0]
        raise InputError(
            f"row {row + 1}, column {column + 1}: {values[row, column]:g} is no height"
        )
    values *= _STEPS_PER_UNIT
    whole = np.rint(values, out=values).astype(np.int64).ravel()
    shape, first = values.shape, int(whole[0])
    del values
    whole = np.diff(whole, prepend=first)
    step = max(int(np.gcd.reduce(whole)), 1)
    whole //= step
    # Small differences of either sign then differ only in their low bytes.
    signs = whole < 0
    whole <<= 1
    np.invert(whole, out=whole, where=signs)
    width = max(int(whole.max()).bit_length() + 7 >> 3, 1)
    planes = np.ascontiguousarray(
        whole.astype("<i8", copy=False).view(np.uint8).reshape(-1, 8).T[:width]
    )
    return [np.array(facts), np.array([*shape, first, step]), planes]


def facts_of(attached: str) -> MapFacts:
    return MapFacts(*arrays_of(attached, 1)[0].tolist())


def values_of(attached: str) -> Array:
    """By [y, x], in the file's unit."""
    _, (rows, columns, first, step), planes = arrays_of(attached, 3)
    whole = np.zeros(planes.shape[1], np.int64)
    for plane in planes[::-1]:
        whole <<= 8
        whole |= plane
    whole >>= 1
    np.invert(whole, out=whole, where=planes[0] & 1 == 1)
    whole *= step
    whole[0] = first
    return np.cumsum(whole, out=whole).reshape(rows, columns) / _STEPS_PER_UNIT


def _sides(shape: Iterable[float]) -> str:
    return " × ".join(f"{side:.0f}" for side in shape)


def _require_size(rows: float, columns: float) -> None:
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"has {_sides((rows, columns))} values, more than the limit of {MAX_VALUES:,}; "
            "crop it or make it coarser"
        )


def _numbers(cells: list[str], line: int) -> Array:
    try:
        return np.array(cells, float)
    except ValueError:
        return np.array([number_in(cell, line) for cell in cells])


def _text(path: Path) -> tuple[Array, MapFacts]:
    text, scale = read_text(path, MAX_BYTES), 1.0
    values, count, indent, first = np.empty((0, 0)), 0, 0, 0
    for line, cells in rows_of(text):
        filled = [i for i, cell in enumerate(cells) if cell]
        if (not count or cells[filled[0]].startswith("# ")) and not _is_data(cells, filled):
            units = {unit_in(cell) for cell in cells if cell.endswith((")", "]"))}
            scale = next((LENGTHS[unit] for unit in LENGTHS if unit in units and not count), scale)
            continue
        if not count:
            indent, first, width = filled[0], line, filled[-1] + 1 - filled[0]
            lines = text.count("\n") + 2 - line - text.endswith("\n")
            # Blank lines may double the count, so the limit is checked again as rows come.
            _require_size(lines if lines * width > 2 * MAX_VALUES else 1, width)
            values = np.empty((lines, width))
            if width > 3 and cells[indent:] in (
                [str(i) for i in range(k, width + k)] for k in (0, 1)
            ):
                raise InputError(f"line {line} numbers the columns; save the heights alone")
        if filled[0] < indent:
            raise InputError(
                f"line {first} lacks its first value; fill it in, or save it without labels"
            )
        if filled[-1] + 1 - indent != values.shape[1]:
            raise InputError(
                f"is ragged: line {line} has {filled[-1] + 1 - indent} values, "
                f"but line {first} has {values.shape[1]}"
            )
        values[count] = _numbers(cells[indent : filled[-1] + 1], line)
        count += 1
        _require_size(count, values.shape[1])
    return values[:count], MapFacts(scale)


def _is_data(cells: list[str], filled: list[int]) -> bool:
    """Rather than a title. A first row with a bad cell is data, so that it is reported."""
    numbers = sum(is_number(cells[i]) for i in filled)
    return len(filled) > 1 and (2 * numbers > len(filled) or is_number(cells[filled[0]]))


def _esri(path: Path) -> tuple[Array, MapFacts]:
    """Its rows run from north to south, and need not each be on one line."""
    header: dict[str, float] = {}
    lines = (
        (line, words)
        for line, text in enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
        if (words := text.split())
    )
    line, words = 0, [""]
    for line, words in lines:
        if is_number(words[0]):
            break
        header[words[0].lower()] = (
            np.nan if words[-1].lower() == "nan" else number_in(words[-1], line)
        )
    for key in ("ncols", "nrows", "cellsize"):
        if not header.get(key, 0) > 0:
            raise InputError(f"an ESRI grid needs a positive {key} in its header")
    rows, columns, cell = int(header["nrows"]), int(header["ncols"]), header["cellsize"]
    _require_size(rows, columns)
    values = np.concatenate([_numbers(w, n) for n, w in chain([(line, words)], lines)])
    if len(values) != rows * columns:
        raise InputError(f"is ragged: it has {len(values)} values, not {_sides((rows, columns))}")
    values = values.reshape(rows, columns)
    for row, column in np.argwhere(values == header.get("nodata_value", -9999))[:1]:
        raise InputError(f"row {row + 1}, column {column + 1} is NODATA; fill the gaps or crop it")
    x, y = (
        header.get(f"{axis}llcenter", header.get(f"{axis}llcorner", np.nan) + cell / 2)
        for axis in "xy"
    )
    return np.ascontiguousarray(values[::-1]), MapFacts(1.0, cell, x, y)


def _numpy(path: Path) -> tuple[Array, MapFacts]:
    try:
        values = np.lib.format.open_memmap(path, "r")
    except (ValueError, OSError, EOFError):
        raise InputError("is not a whole .npy file of numbers") from None
    if values.ndim != 2 or values.dtype.kind not in "iuf":
        raise InputError(
            f"holds {values.dtype} of shape {values.shape}, not a 2-D array of heights"
        )
    _require_size(*values.shape)
    return np.array(values, float, order="C"), MapFacts()


def _png(path: Path) -> tuple[Array, MapFacts]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PNG"]) as image:
            _require_size(image.height, image.width)
            if not image.mode.startswith("I"):
                raise InputError(f"is a PNG of mode {image.mode}; save it as 16-bit greyscale")
            return np.array(image, float), MapFacts(scale=1e-3)
    except Image.DecompressionBombError:
        raise InputError(f"has far more values than the limit of {MAX_VALUES:,}") from None
    except (OSError, SyntaxError):
        raise InputError("is not a whole PNG file") from None
