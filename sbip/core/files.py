"""Reading the files that people write by hand, and naming the folders of results."""

import io
import json
import math
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal, TypeVar

import chardet

from sbip.core.errors import InputError, unknown_choice

__all__ = [
    "build",
    "bundled",
    "encoding_of",
    "fresh_path",
    "locate",
    "make_folder",
    "numbered",
    "read_bytes",
    "read_text",
    "read_toml",
    "require_shallow",
    "result_folders",
    "to_json",
    "to_table",
    "without_version",
]

T = TypeVar("T")
Location = str | os.PathLike[str]

MAX_TOML_BYTES = 1_000_000
MAX_TEXT_BYTES = 20_000_000
MAX_DEPTH = 20
"""Of tables within tables, and so of a dotted key."""

_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "cp1252",
    *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")),
]
_DEEP_KEY = re.compile(rf"""(?m)(?:^|[{{,])[ \t\[]*+(?:[\w"' -]++\.){{{MAX_DEPTH}}}""")


def bundled(kind: Literal["robots", "scenarios"]) -> Path:
    """The folder of data that ships with sbip: inside the package, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_bundled" / kind
    return installed if installed.is_dir() else package.parent / kind


def numbered(path: Path) -> Iterator[Path]:
    """name.ext, name-2.ext, name-3.ext, ..."""
    return (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))


def fresh_path(path: Location) -> Path:
    """The first of the numbered names at which nothing is."""
    return next(name for name in numbered(Path(path)) if not os.path.lexists(name))


def result_folders(out: Location | None, name: str) -> Iterator[Path]:
    """Where results may go, in order: runs/name, runs/name-2, ... or out, out/name-2, ..."""
    stem = re.sub(r"[^\w-]+", "_", name).strip("_-")[:60] or "run"
    yield Path("runs", stem) if out is None else Path(out)
    yield from (Path("runs" if out is None else out, f"{stem}-{n}") for n in count(2))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{folder}: cannot be made a folder: {cause}") from None


def to_json(value: Any) -> str:
    """Strict JSON: arrays become lists, and numbers that are not finite become null."""

    def plain(item: Any) -> Any:
        item = item.tolist() if hasattr(item, "tolist") else item
        if isinstance(item, Mapping):
            return {key: plain(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [plain(inner) for inner in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(plain(value), indent=1, default=str)


def locate(what: str, source: Location, names: Mapping[str, Path], folder: Location = "") -> Path:
    """The file that `source` means: one of `names` in any letter case, or a path from `folder`."""
    text = os.fspath(source).strip()
    if isinstance(source, str) and text.lower() in names:
        return names[text.lower()]
    if not text or "\0" in text:
        raise InputError(f"{text!r} names no {what}")
    for spelling in (os.fspath(source), text.replace("\\", "/")):
        path = Path(folder, os.path.expanduser(spelling))  # noqa: PTH111 (Path's raises on ~typo)
        if os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long)
            return path
    if names and not path.suffix and path.name == text:
        raise InputError(f"{unknown_choice(what, text, names)}, or give a file's path")
    raise InputError(f"{path}: no such {what} file")


@contextmanager
def errors_of(path: Location) -> Iterator[None]:
    """Whatever goes wrong in reading the file is an `InputError` that names it."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_bytes(path: Location, limit: int) -> bytes:
    """A file of at most `limit` bytes."""
    path = Path(path)
    with errors_of(path):
        if path.is_dir():
            raise InputError("is a folder, not a file")
        with path.open("rb") as file:
            content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path}: is larger than the limit of {limit / 1e6:g} MB")
    return content


def encoding_of(content: bytes) -> str | None:
    """Unicode's or Windows' own; None for what is not text."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return found["encoding"]


def read_text(path: Location, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file of at most `limit` bytes, in any usual encoding, with plain newlines."""
    encoding = encoding_of(content := read_bytes(path, limit))
    text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8", "replace").read()
    if encoding is None or "\0" in text:
        raise InputError(f"{path}: is not a text file")
    return text


def read_toml(path: Location) -> dict[str, Any]:
    """A TOML file as a table. A syntax error is reported with its line and its likely cause."""
    text = read_text(path, MAX_TOML_BYTES)
    if _DEEP_KEY.search(text):
        raise InputError(f"{path}: has a key of more than {MAX_DEPTH} dotted parts")
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: is not valid TOML: {error}{_slip(text, str(error))}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: has a value too long or too deeply nested to read") from None
    require_shallow(table, path)
    return table


def require_shallow(value: Any, where: object) -> None:
    """Refuse tables and lists nested past any use, before something recurses into them."""
    level = [value]
    for _ in range(MAX_DEPTH):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        level = [x for part in parts for x in part if isinstance(x, dict | list)]
    if level:
        raise InputError(f"{where}: is too deeply nested: the limit is {MAX_DEPTH} levels")


_SLIPS = (
    (r"^```", "leave out Markdown's fences"),
    (r"[“”‘’]", "use straight quotes"),
    (r"[\u00a0\u2009\u202f\u200b]", "it holds a non-breaking or invisible space"),
    (r"[−–]", "write minus as -"),
    (r'=\s*"[^"]*\\', "write paths with / or in 'single quotes'"),
    (r"=\s*-?\d+,\d", "write decimals with a point"),
    (r"[=,\[]\s*-?\.\d|\d\.(\s|$)", "write a digit on each side of the point"),
    (r"=\s*(True|False|TRUE|FALSE)\b", "write true or false in lower case"),
    (r"=\s*[A-Za-z]", "put text in quotes"),
    (r"=\s*[-\d.]+\s*[A-Za-z%°]", "write numbers in SI units, without the unit"),
    (r"^\s*[\w.]+\s*:", "write key = value"),
)


def _slip(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    if place is None:
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()[:80]
    advice = next((f"; {advice}" for sign, advice in _SLIPS if re.search(sign, line)), "")
    return f": {line!r}{advice}"


def without_version(table: Mapping[str, Any], newest: int, where: object) -> dict[str, Any]:
    """The table less its optional `version` key, once that is known to be one we can read."""
    rest = dict(table)
    version = rest.pop("version", newest)
    if type(version) is not int or version < 1:
        raise InputError(f"{where}: version must be a whole number from 1, not {version!r}")
    if version > newest:
        raise InputError(f"{where}: has version {version}; this sbip reads up to {newest}: upgrade")
    return rest


def build(kind: type[T], table: Mapping[str, Any], where: object) -> T:
    """The dataclass `kind` from a table, checked against its fields' names and types.

    Fields may be scalars, literals, tuples, dicts, unions or other dataclasses. Every error,
    those of `__post_init__` included, begins with `where`.
    """
    from sbip.core.validation import validated  # late: pydantic takes 0.1 s to import

    try:
        return validated(kind, table)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def to_table(value: Any) -> Any:
    """The inverse of `build`: plain dicts and lists, without the fields that are None."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    if isinstance(value, Mapping):
        return {key: to_table(item) for key, item in value.items() if item is not None}
    return [to_table(item) for item in value] if isinstance(value, tuple | list) else value
