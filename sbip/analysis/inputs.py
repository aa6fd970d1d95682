"""Telling apart what the analysis commands are given: a log, a sweep or a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from sbip.core.errors import InputError
from sbip.core.journal import MAGIC

Kind = Literal["log", "sweep", "recording"]


def identify(path: Path) -> tuple[Kind, Path]:
    """What is there, and the file that holds it: a run's or a sweep's folder will do."""
    if path.is_dir():
        if (path / "sweep.json").is_file():
            return "sweep", path / "sweep.json"
        logs = [path / "log.npz"] if (path / "log.npz").is_file() else sorted(path.glob("*.npz"))
        logs = logs or sorted(path.glob("*.journal"))  # what a killed bridge leaves
        if len(logs) != 1:
            raise InputError(f"{path}: holds neither log.npz nor sweep.json; name a file")
        return "log", logs[0]
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.suffix.lower() == ".json":
        return "sweep", path
    if path.suffix.lower() == ".toml":
        raise InputError(f"{path}: is not a result; run it first, with sbip run or sbip sweep")
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(64)
        is_archive = head.startswith(b"PK") and b"sbip.json" in head
        if is_archive or head.startswith(MAGIC) or path.suffix.lower() == ".npz":
            return "log", path
    return "recording", path


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Name the file in what goes wrong, including a log that lacks what its kind should have."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path}: is not a complete log: {str(error)[:200]}") from None
