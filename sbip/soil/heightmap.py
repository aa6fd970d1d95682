"""A height map as a scenario keeps it: with square cells, without gaps, and packed."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.soil.attachments import arrays_of, name_of
from sbip.soil.rasters import Raster, read_raster, require_size

__all__ = ["MapFacts", "facts_of", "is_gap", "notes_on", "read_heightmap", "values_of"]

_STEPS_PER_UNIT = 100_000
_EQUATOR, _ECCENTRICITY = 6_378_137.0, 0.081819191  # WGS 84
_ABSURD_SLOPE = 10.0


class MapFacts(NamedTuple):
    """What a file says of its own grid. What it does not say is not a number."""

    unit: float = 1.0
    cell: float = np.nan
    x: float = np.nan
    y: float = np.nan

    @property
    def scale(self) -> float:
        """Metres to a unit of its values, where the scenario does not say."""
        if math.isnan(self.unit):
            raise InputError(
                "ground.heightmap is a picture of 8 bits, which has no unit: set "
                "ground.heightmap_scale to the height of white over black, divided by 255"
            )
        return self.unit


class _Repairs(NamedTuple):
    """Stored after the facts. Earlier releases stored none."""

    gaps: float = 0
    was_oblong: float = False
    was_in_degrees: float = False


def read_heightmap(path: Path) -> list[NDArray[Any]]:
    """The facts, the packed values, and where the file had none."""
    raster = read_raster(path)
    gaps, in_degrees = np.isnan(raster.values), _is_in_degrees(raster)
    if gaps.all():
        raise InputError("has no heights: every value is NODATA")
    if in_degrees:
        raster = _in_metres(raster)
    values, cell, count = _filled(raster.values, gaps), min(raster.cell), int(gaps.sum())
    if oblong := max(raster.cell) > cell * (1 + 1e-6):
        values = _squared(values, raster.cell)
        gaps = _squared(gaps.astype(float), raster.cell) > 0.5
    facts = *MapFacts(raster.unit, cell, *raster.origin), *_Repairs(count, oblong, in_degrees)
    return [np.array(facts, float), *_packed(values), np.packbits(gaps if count else False)]


def facts_of(attached: str) -> MapFacts:
    return MapFacts(*arrays_of(attached, 1)[0][:4].tolist())


@lru_cache(maxsize=16)
def notes_on(attached: str) -> tuple[str, ...]:
    """How the map differs from its file."""
    repairs, cell = _Repairs(*arrays_of(attached, 1)[0][4:].tolist()), facts_of(attached).cell
    notes = {
        f"{repairs.gaps:,.0f} values are missing; each takes the nearest height": repairs.gaps,
        "its cells are in degrees; it is laid out in metres, x to the east, about its centre": (
            repairs.was_in_degrees
        ),
        f"its cells are oblong; interpolated to squares of {cell:.4g} m": repairs.was_oblong,
    }
    return tuple(f"{name_of(attached)}: {text}" for text, holds in notes.items() if holds)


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


def is_gap(attached: str, place: Array) -> bool:
    """Whether the file had no value nearest to `place`, which is x and y in cells."""
    if not _Repairs(*arrays_of(attached, 1)[0][4:].tolist()).gaps:
        return False
    _, (rows, columns, _, _), _, gaps = arrays_of(attached, 4)
    column, row = np.rint(place).clip(0, (columns - 1, rows - 1)).astype(int)
    return bool(np.unpackbits(gaps)[row * columns + column])


def _packed(values: Array) -> list[NDArray[Any]]:
    """Differences of whole numbers, byte by byte, compress well."""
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
    return [np.array([*shape, first, step]), planes]


def _is_in_degrees(raster: Raster) -> bool:
    """A text grid names no projection. In degrees, taken as metres, it is all cliffs."""
    (x, y), cell = raster.origin, max(raster.cell)
    # A laboratory's scan has the same small figures, and may have its heights in millimetres.
    whole_millimetres = cell >= 0.002 and math.isclose(1e3 * cell, round(1e3 * cell))
    if not (-181 < x < 361 and abs(y) < 90 and cell < 0.1) or whole_millimetres:
        return False
    rises = np.abs(np.diff(raster.values))
    return bool(np.nansum(rises) * raster.unit > _ABSURD_SLOPE * cell * np.isfinite(rises).sum())


def _in_metres(raster: Raster) -> Raster:
    """On the plane that touches the Earth at the map's centre."""
    latitude = math.radians(raster.origin[1] + raster.cell[1] * (len(raster.values) - 1) / 2)
    flattening = 1 - (_ECCENTRICITY * math.sin(latitude)) ** 2
    east = _EQUATOR * math.cos(latitude) / flattening**0.5
    north = _EQUATOR * (1 - _ECCENTRICITY**2) / flattening**1.5
    cell = abs(east) * math.radians(raster.cell[0]), north * math.radians(raster.cell[1])
    rows, columns = raster.values.shape
    return raster._replace(
        cell=cell, origin=(cell[0] * (1 - columns) / 2, cell[1] * (1 - rows) / 2)
    )


def _filled(values: Array, gaps: NDArray[np.bool_]) -> Array:
    """As past the map's edge, the last values go on."""
    if not gaps.any():
        return values
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(gaps, return_distances=False, return_indices=True)
    return np.array(values[tuple(nearest)])


def _squared(values: Array, cell: tuple[float, float]) -> Array:
    """Interpolated along the longer side of its cells, so that no detail is lost."""
    if cell[1] > cell[0]:
        return np.ascontiguousarray(_squared(values.T, cell[::-1]).T)
    known, stretch = np.arange(values.shape[1]), cell[0] / cell[1]
    require_size(len(values), known[-1] * stretch + 2)
    wanted = np.arange(math.ceil(known[-1] * stretch - 1e-9) + 1) / stretch
    return np.array([np.interp(wanted, known, row) for row in values])
