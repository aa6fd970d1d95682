"""The record of a run, and its file: a NumPy archive of plain arrays and one JSON text."""

import json
import math
import os
import zipfile
import zlib
from dataclasses import dataclass, field
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.journal import MAGIC, read_journal
from sbip.core.maps import calls_of_see, without_maps
from sbip.core.output import staged

__all__ = ["Log", "load_log"]

FORMAT_VERSION = 1
MAX_BYTES = 4 * 2**30
_HEADER = "sbip.json"
_MAPS = "maps.jsonl"  # a line for each call of `see`; they would overfill the header
_FILES = "files/"
_LONGEST_END = 22 + 0xFFFF  # the last record of a zip, with its comment
_MAX_HEADER_BYTES = 16 * 2**20
_MAX_MAP_BYTES = 2**28
_NUMERIC = "biuf"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    SyntaxError,
    TypeError,
    TokenError,
    LZMAError,
)


@dataclass(eq=False, repr=False)
class Log:
    """Named arrays with one row a tick, and the facts needed to read and repeat the run."""

    channels: dict[str, NDArray[Any]]
    meta: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    """Copies of the files that the run read, by the digests in `meta["inputs"]`."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.channels:
            raise KeyError(f"no channel {name!r}; this log has: {', '.join(self.channels)}")
        return self.channels[name]

    def __contains__(self, name: object) -> bool:
        return name in self.channels

    def __len__(self) -> int:
        return len(next(iter(self.channels.values()), ()))

    def __repr__(self) -> str:
        return f"<Log of {len(self)} ticks: {', '.join(self.channels)}>"

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write to exactly `path`, and return it. A file that holds anything is never replaced."""
        target = Path(path)
        for name, values in self.channels.items():
            if values.dtype.kind not in _NUMERIC:
                raise InputError(f"channel {name!r} holds {values.dtype}; a log holds only numbers")
        meta = without_maps(self.meta)
        header = json.dumps({"version": FORMAT_VERSION, "meta": meta}, default=_plain)
        with staged(target) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(_HEADER, header)
            for name, values in self.channels.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, values, allow_pickle=False)
            for digest, content in self.files.items():
                archive.writestr(_FILES + digest, content, zipfile.ZIP_DEFLATED)
            if calls := calls_of_see(self.meta):
                with archive.open(_MAPS, "w", force_zip64=True) as member:
                    member.writelines(f"{json.dumps(call[2:])}\n".encode() for call in calls)
        return target


def load_log(path: str | os.PathLike[str]) -> Log:
    """Read a log. Nothing in the file is ever executed."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    with file:
        opening = file.read(len(MAGIC))
        if opening == MAGIC:
            return Log(*read_journal(Path(path)))
        if not opening.startswith(b"PK"):
            raise InputError(f"{path}: not an sbip log")
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, _listed_members(file))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except _DAMAGE as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{path}: the log is damaged or cut short ({cause})") from None


def _listed_members(file: BinaryIO) -> int:
    """How many members the zip's last record counts. `zipfile` does not compare."""
    file.seek(max(file.seek(0, os.SEEK_END) - _LONGEST_END, 0))
    return int.from_bytes(file.read().rpartition(b"PK\5\6")[2][6:8], "little")


def _read(archive: zipfile.ZipFile, listed: int) -> Log:
    if _HEADER not in archive.namelist():
        raise InputError("not an sbip log")
    if len(set(archive.namelist())) != listed:
        raise ValueError("its directory has lost entries")
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError(f"a log may hold at most {MAX_BYTES >> 30} GB")
    for member in archive.infolist():
        archive.open(member).close()  # compares its name with that in the directory
    with archive.open(_HEADER) as text:
        header = json.loads(text.read(_MAX_HEADER_BYTES))
    if not isinstance(header, dict) or not isinstance(header.get("version"), int):
        raise ValueError("it has no version")
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            f"the log has format version {header['version']}, and this sbip reads up to "
            f"{FORMAT_VERSION}: update sbip"
        )
    if not isinstance(header.get("meta"), dict):
        raise ValueError("it has no description")
    channels = {
        member.filename.removesuffix(".npy"): _read_channel(archive, member)
        for member in archive.infolist()
        if member.filename.endswith(".npy")
    }
    if len({len(values) for values in channels.values()}) > 1:
        raise ValueError("its channels differ in length")
    if _MAPS in archive.namelist():
        with archive.open(_MAPS) as lines:
            for call in calls_of_see(header["meta"]):
                call += json.loads(lines.readline(_MAX_MAP_BYTES))
    copies = [name for name in archive.namelist() if name.startswith(_FILES)]
    files = {name.removeprefix(_FILES): archive.read(name) for name in copies}
    return Log(channels, header["meta"], files)


def _read_channel(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        if dtype.kind not in _NUMERIC or not shape:
            raise ValueError(f"{member.filename} is not an array of numbers")
        # NumPy would allocate whatever the header claims.
        if math.prod(shape) * dtype.itemsize != member.file_size - stream.tell():
            raise ValueError(f"{member.filename} is not as long as it says")
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise InputError(f"a log's meta holds only what JSON can, not {type(value).__name__}")
