"""The numbers of a user's file, packed into the key that named it.

A scenario that has read its files is then whole. It can be logged, sent to a worker and repeated
without them, and setting the key again replaces the numbers with the name.
"""

import base64
import io
import re
import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.files import locate

Reader = Callable[[Path], list[NDArray[Any]]]

_MARK, _ENCODING = "data:", ";base64,"
_MAX_PACKED = 15_000_000  # so that a log's header can hold it
_MAX_UNPACKED = 50_000_000


def is_attached(value: str) -> bool:
    return value.startswith(_MARK)


def attach(what: str, value: str, read: Reader) -> str:
    """A path becomes a data URL with the file's name. One that is so already is kept."""
    if is_attached(value):
        return value
    path = locate(what, value, {}).resolve()
    status = path.stat()
    return _packed(path, read, status.st_mtime_ns, status.st_size)


def name_of(attached: str) -> str:
    return attached[len(_MARK) : attached.find(_ENCODING)][:200]


@lru_cache(maxsize=16)
def _packed(path: Path, read: Reader, *_version: int) -> str:
    """Each run of a sweep names the same file."""
    try:
        arrays = read(path)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    stream = io.BytesIO()
    for array in arrays:
        np.save(stream, array)
    packed = base64.b64encode(zlib.compress(stream.getbuffer(), 1)).decode()
    if len(packed) > _MAX_PACKED:
        raise InputError(f"{path}: packs to more than the limit of 15 MB; crop or smooth it")
    name = re.sub(r"[^\w. -]", "_", path.name)
    return f"{_MARK}{name}{_ENCODING}{packed}"


def arrays_of(attached: str, count: int) -> list[NDArray[Any]]:
    try:
        packed = base64.b64decode(attached.partition(_ENCODING)[2])
        stream = io.BytesIO(zlib.decompressobj().decompress(packed, _MAX_UNPACKED))
        return [np.lib.format.read_array(stream) for _ in range(count)]
    except (ValueError, zlib.error, MemoryError):
        raise InputError(f"the stored copy of {name_of(attached)} is damaged") from None
