"""A log while it is being written: a header, then rows of one size, so any prefix can be read.

After `MAGIC` come lines of JSON padded to whole rows, and rows of numbers. A row's first byte tells
which it is. The first line, the header, is not padded.
"""

import json
import math
import os
import threading
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.output import write_text

MAGIC = b"sbip journal\n"
FORMAT_VERSION = 1

_NUMBERS, _NOTE = 1, 2
_FLUSH_INTERVAL = 0.02
_MAX_HEADER_BYTES = 2**24
_MAX_ROW_BYTES = 2**16
_MAX_BACKLOG = 50_000
_MIN_ROW_BYTES = 16


class Journal:
    """Writes from a thread, so that a slow disk delays no tick. `error` says why it gave up."""

    def __init__(self, path: Path, row: np.dtype[np.void], meta: dict[str, Any]) -> None:
        self.path = path
        self.error: str | None = None
        fields = [(name, row[name].base.str, row[name].shape) for name in row.names or ()]
        dtype = _row_type(fields)
        self.row = np.zeros(1, dtype)
        """Fill this in, then call `append`."""
        self._bytes = self.row.view(np.uint8)
        self._bytes[0] = _NUMBERS
        header = {"version": FORMAT_VERSION, "fields": fields, "meta": meta}
        write_text(path, f"{MAGIC.decode()}{json.dumps(header)}\n")
        self._file = path.open("ab")
        self._backlog: deque[bytes] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._drain, name="journal", daemon=True)
        self._thread.start()

    def append(self) -> None:
        if len(self._backlog) > _MAX_BACKLOG:
            self.error = "the disk does not keep up"
        if self.error is None:
            self._backlog.append(self._bytes.tobytes())

    def note(self, **entries: Any) -> None:
        """Change the log's meta: a list is added to the one already there."""
        text, room = json.dumps(entries).encode() + b"\n", self.row.itemsize - 1
        for start in range(0, len(text), room):
            self._backlog.append(bytes([_NOTE]) + text[start : start + room].ljust(room))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _drain(self) -> None:
        try:
            with self._file:
                closing = False
                while not closing:
                    closing = self._closing.wait(_FLUSH_INTERVAL)
                    rows = [self._backlog.popleft() for _ in range(len(self._backlog))]
                    self._file.write(b"".join(rows))
                    self._file.flush()
        except OSError as error:
            self.error = error.strerror or str(error)


def read_journal(path: str | os.PathLike[str]) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The channels and the meta, up to the last whole row."""
    try:
        with Path(path).open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise ValueError("it is not a journal")
            header = json.loads(file.readline(_MAX_HEADER_BYTES))
            start, size = file.tell(), os.fstat(file.fileno()).st_size
        version = int(header["version"])
        if version <= FORMAT_VERSION:
            dtype, meta = _row_type(header["fields"]), dict(header["meta"])
            count = (size - start) // dtype.itemsize
            rows = np.memmap(path, dtype, "r", start, (count,)) if count else np.zeros(0, dtype)
            return _split(np.asarray(rows), meta), meta
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError, SyntaxError) as error:
        raise InputError(f"{path}: the log is damaged or cut short ({error!s:.200})") from None
    raise InputError(
        f"{path}: the log has format version {version}, and this sbip reads up to "
        f"{FORMAT_VERSION}: update sbip"
    )


def _row_type(fields: list[Any]) -> np.dtype[np.void]:
    names, formats, offsets, size = [], [], [], 8
    for name, kind, shape in fields:
        number = np.dtype(str(kind))
        if number.kind not in "biuf":
            raise ValueError(f"{name} is not made of numbers")
        size += -size % number.itemsize
        names.append(str(name))
        formats.append((number, tuple(shape)))
        offsets.append(size)
        size += number.itemsize * math.prod(int(length) for length in shape)
    if size > _MAX_ROW_BYTES:
        raise ValueError("its rows are too long")
    itemsize = max(_MIN_ROW_BYTES, size + -size % 8)
    layout: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": itemsize}
    return np.dtype(layout)


def _split(rows: NDArray[np.void], meta: dict[str, Any]) -> dict[str, NDArray[Any]]:
    raw = rows.view(np.uint8).reshape(len(rows), rows.itemsize)
    kinds = np.array(raw[:, 0])
    for line in raw[kinds == _NOTE, 1:].tobytes().split(b"\n")[:-1]:
        for key, value in dict(json.loads(line)).items():
            if isinstance(value, list) and isinstance(meta.get(key), list):
                meta[key] += value
            else:
                meta[key] = value
    numbers = kinds == _NUMBERS
    return {name: rows[name][numbers] for name in rows.dtype.names or ()}
