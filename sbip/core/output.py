"""Writing a result: it appears whole or not at all, and never over an earlier one."""

import fcntl
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from sbip.core.errors import InputError
from sbip.core.files import fresh_path, make_folder

__all__ = ["claimed_folder", "destination", "staged", "write_bytes", "write_text"]


@contextmanager
def staged(path: Path, replace: bool = False) -> Iterator[Path]:
    """A hidden file to fill, which takes the name `path` once the block has ended well.

    Unless `replace`, a file that holds anything is refused.
    """
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (replace or _is_free(path)):
            raise FileExistsError(0, "", str(path))
        partial.touch()
        yield partial
        if not (replace or _is_empty(path)):
            path.touch(exist_ok=False)  # of two writers, only one passes
        partial.replace(path)
    except FileExistsError as error:
        raise InputError(f"{error.filename}: exists already; choose another name") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: Path, content: bytes, replace: bool = False) -> Path:
    with staged(path, replace) as partial:
        partial.write_bytes(content)
    return path


def write_text(path: Path, text: str, replace: bool = False) -> Path:
    return write_bytes(path, text.encode(errors="replace"), replace)


def destination(asked: Path | None, usual: Path) -> Path:
    """Where a command writes: what was asked for, numbered if an earlier result is there."""
    path = asked / usual.name if asked and asked.is_dir() else asked or usual
    return path if _is_empty(path) else fresh_path(path)


@contextmanager
def claimed_folder(folders: Iterable[Path], results: Sequence[str]) -> Iterator[Path]:
    """The first that holds none of the `results`, and that no living process has claimed.

    The claim is a lock, which ends with its process however that dies.
    """
    for folder in folders:
        created = [each for each in (folder, *folder.parents) if not each.exists()]
        make_folder(folder)
        if any((folder / each).exists() for each in results):
            continue
        with (claim := folder / ".running").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            except OSError:
                pass  # a file system without locks: results are still never overwritten
            if not os.fstat(file.fileno()).st_nlink:  # its last owner has only just finished
                continue
            try:
                yield folder
            finally:
                with suppress(OSError):
                    claim.unlink()
                    for each in created:
                        each.rmdir()  # only if nothing was saved
            return


def _is_empty(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == 0


def _is_free(path: Path) -> bool:
    return _is_empty(path) or not os.path.lexists(path)
