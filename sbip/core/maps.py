"""A height map as a log keeps it: a table for JSON, from which it comes back bit for bit."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from sbip.core.errors import InputError
from sbip.core.signals import HeightMap

__all__ = ["calls_of_see", "pack_map", "unpack_map", "without_maps"]

_MAX_CELLS = 2**24
_PLACING = [field.name for field in fields(HeightMap) if field.name != "heights"]


def pack_map(seen: HeightMap) -> dict[str, Any]:
    with np.errstate(over="ignore"):
        values = seen.heights.astype("<f4", order="C")
    if not np.array_equal(values, seen.heights, equal_nan=True):
        values = seen.heights.astype("<f8", order="C")
    # Neighbours share their leading bytes. A search for longer matches finds none in noise.
    planes = values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes()
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return {name: np.asarray(getattr(seen, name)).tolist() for name in _PLACING} | {
        "shape": list(values.shape),
        "heights": base64.b64encode(packer.compress(planes) + packer.flush()).decode(),
    }


def unpack_map(table: dict[str, Any]) -> HeightMap:
    try:
        rows, columns = map(int, table["shape"])
        if not (min(rows, columns) > 0 and rows * columns <= _MAX_CELLS):
            raise ValueError(f"it has {rows} by {columns} cells")
        reader = zlib.decompressobj()
        data = reader.decompress(base64.b64decode(table["heights"]), 8 * rows * columns + 1)
        planes = np.frombuffer(data, np.uint8).reshape(-1, rows * columns)
        if not reader.eof or len(planes) not in (4, 8):
            raise ValueError("its heights do not fit its shape")
        values = np.frombuffer(planes.T.tobytes(), f"<f{len(planes)}").reshape(rows, columns)
        return HeightMap(heights=values, **{name: table[name] for name in _PLACING})
    except (KeyError, TypeError, ValueError, OverflowError, zlib.error) as error:
        raise InputError(f"a height map in the log is damaged ({error!s:.200})") from None


def calls_of_see(meta: Mapping[str, Any]) -> list[list[Any]]:
    """Each is the number of steps before it, "see", and its packed map if the log had room."""
    calls = meta.get("calls")
    return list(filter(_is_see, calls)) if isinstance(calls, list) else []


def without_maps(meta: dict[str, Any]) -> dict[str, Any]:
    """A log's meta, small enough to show or to copy."""
    if not calls_of_see(meta):
        return meta
    return meta | {"calls": [call[:2] if _is_see(call) else call for call in meta["calls"]]}


def _is_see(call: object) -> bool:
    return isinstance(call, list) and call[1:2] == ["see"]
