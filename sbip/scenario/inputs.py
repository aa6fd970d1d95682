"""The files that a scenario names. A log keeps copies, so that it outlives edits to them."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sbip.core.editable import dotted
from sbip.core.errors import InputError
from sbip.core.files import locate, read_bytes, read_toml
from sbip.core.log import Log
from sbip.core.output import write_bytes
from sbip.robot.load import bundled_arms, bundled_robots, read_model

__all__ = ["gather", "originals"]

_MAX_BYTES = 2**29
FILE_KEYS = ("robot", "policy")
_LINKS = ("urdf", "network")  # the keys by which a TOML file names another

Inputs = dict[str, dict[str, str]]
"""For each dotted key, the digests of its files by their relative paths; the one named is first."""


def gather(table: Mapping[str, Any]) -> tuple[Inputs, dict[str, bytes]]:
    """What a scenario's table reads, and the contents by digest."""
    inputs: Inputs = {}
    contents = {}
    for key, source in dotted(table, into_lists=True):
        if key.rpartition(".")[2] in FILE_KEYS and isinstance(source, str) and source:
            paths = [Path(os.path.abspath(path)) for path in _files(key, source)]  # noqa: PTH100
            root = os.path.commonpath([path.parent for path in paths])
            for path in paths:
                content = read_bytes(path, _MAX_BYTES)
                contents[digest := hashlib.sha256(content).hexdigest()] = content
                inputs.setdefault(key, {})[path.relative_to(root).as_posix()] = digest
    return inputs, contents


def _files(key: str, source: str) -> Iterator[Path]:
    path = locate(key, source, bundled_robots() | bundled_arms() if key == "robot" else {})
    yield (path := path / "robot.toml" if path.is_dir() else path)
    table = read_toml(path) if path.suffix.lower() == ".toml" else {}
    linked = path
    for link in _LINKS:
        if isinstance(table.get(link), str):
            yield (linked := locate(link, table[link], {}, path.parent))
            # PyTorch's exporter puts the weights beside the graph.
            if (weights := linked.with_name(f"{linked.name}.data")).is_file():
                yield weights
    if key == "robot" and linked.suffix.lower() != ".toml":
        with suppress(InputError):  # whoever loads the robot says what is wrong
            yield from read_model(linked, table.get("xacro_args")).includes


def originals(log: Log, table: Mapping[str, Any]) -> dict[str, str]:
    """For each key of `table` whose files have changed since the run, the path of the log's copy.

    The copies last as long as this process.
    """
    sources, copies = dict(dotted(table, into_lists=True)), {}
    try:
        for key, digests in log.meta.get("inputs", {}).items():
            if key in sources and not _unchanged(key, sources[key], digests):
                copies[key] = _unpack(log, key, digests)
    except (AttributeError, TypeError, IndexError):
        raise InputError("the log's list of its inputs is damaged") from None
    return copies


def _unchanged(key: str, source: str, digests: Mapping[str, str]) -> bool:
    try:
        return list(gather({key: source})[0][key].values()) == list(digests.values())
    except (InputError, KeyError):
        return False


def _unpack(log: Log, key: str, digests: Mapping[str, str]) -> str:
    folder = Path(_scratch().name, hashlib.sha256(repr(digests).encode()).hexdigest()[:12])
    paths = [folder / name for name in digests]
    for path, digest in zip(paths, digests.values(), strict=True):
        if (
            digest in log.files
            and "\0" not in str(path)
            and folder.resolve() in path.resolve().parents
        ):
            write_bytes(path, log.files[digest], replace=True)
    # A file that names another by its full path still leads to the edited one.
    if not _unchanged(key, str(paths[0]), digests):
        raise InputError(
            f"the files of its {key} ({', '.join(digests)}) have changed since the run, and the "
            f"log cannot stand in for them; restore them, or choose others with --set {key}=PATH"
        )
    return str(paths[0])


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="sbip-")
