"""Telling apart what the analysis commands are given: a log, a sweep or a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sbip.core.errors import InputError
from sbip.recordings.kinds import is_bag, own_log

if TYPE_CHECKING:
    from sbip.recordings.recording import Recording

Kind = Literal["log", "sweep", "recording"]


def identify(path: Path) -> tuple[Kind, Path]:
    """What is there, and the file that holds it: a run's or a sweep's folder will do."""
    if (path / "sweep.json").is_file():
        return "sweep", path / "sweep.json"
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if log := own_log(path):
        return "log", log
    if path.is_dir() and not is_bag(path):
        raise InputError(f"{path}: holds neither log.npz nor sweep.json, nor a bag; name a file")
    if path.suffix.lower() == ".toml":
        raise InputError(f"{path}: is not a result; run it first, with sbip run or sbip sweep")
    return "sweep" if path.suffix.lower() == ".json" else "recording", path


def open_recording(path: Path, robot: str | None, columns: str | None) -> "Recording":
    """A quadruped's sensors, from any kind of log. One of ours knows its robot."""
    from sbip.core.log import load_log
    from sbip.recordings.load import load_recording
    from sbip.recordings.logs import recording_of
    from sbip.scenario.source import robot_of

    kind, path = identify(path)
    if kind == "sweep":
        raise InputError(f"{path}: is a sweep; name one of its logs")
    if kind == "recording" or robot or columns:
        return load_recording(path, robot, columns)
    log = load_log(path)
    with about(path):
        if log.meta.get("kind") not in ("locomotion", "bridge"):
            raise InputError("is not the log of a quadruped")
        return recording_of(log, robot_of(log))


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Name the file in what goes wrong, including a log that lacks what its kind should have."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path}: is not a complete log: {str(error)[:200]}") from None
