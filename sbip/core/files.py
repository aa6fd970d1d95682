"""Reading the files that people write by hand, and naming the folders of results."""

import json
import math
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from itertools import count
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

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
_field_types = cache(get_type_hints)
_SCALARS = {float: "a finite number", int: "a whole number", bool: "true or false", str: "text"}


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


def read_bytes(path: Location, limit: int) -> bytes:
    """A file of at most `limit` bytes."""
    path = Path(path)
    try:
        if path.is_dir():
            raise InputError(f"{path}: is a folder, not a file")
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path}: is larger than the limit of {limit / 1e6:g} MB")
    return content


def encoding_of(content: bytes) -> str | None:
    """Unicode's or Windows' own; None for what is not text."""
    text = content.rstrip(b"\x1a")  # DOS's mark of the end
    return chardet.detect(text, max_bytes=len(text) + 1, include_encodings=_ENCODINGS)["encoding"]


def read_text(path: Location, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file of at most `limit` bytes, in any usual encoding, with plain newlines."""
    encoding = encoding_of(content := read_bytes(path, limit))
    if encoding is None or "\0" in (text := content.decode(encoding, "replace")):
        raise InputError(f"{path}: is not a text file")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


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
    try:
        return _build(kind, table, "")
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def to_table(value: Any) -> Any:
    """The inverse of `build`: plain dicts and lists, without the fields that are None."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    if isinstance(value, Mapping):
        return {key: to_table(item) for key, item in value.items() if item is not None}
    return [to_table(item) for item in value] if isinstance(value, tuple | list) else value


def _build(kind: Any, table: Mapping[str, Any], key: str) -> Any:
    prefix = f"{key}." if key else ""
    known = {field.name: field for field in fields(kind) if field.init}
    for name in table:
        if name not in known:
            raise unknown_choice(f"key in [{key}]" if key else "key", name, known)
    for name, field in known.items():
        if name not in table and field.default is MISSING and field.default_factory is MISSING:
            raise InputError(f"the key {prefix}{name} is required")
    hints = _field_types(kind)
    values = {name: _convert(hints[name], item, prefix + name) for name, item in table.items()}
    try:
        return kind(**values)
    except InputError as error:
        raise InputError(f"in [{key}]: {error}" if key else str(error)) from None


def _convert(kind: Any, value: Any, key: str) -> Any:
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    fitting = [option for option in options if _fits(option, value)]
    if not fitting:
        wanted = " or ".join(_describe(option) for option in options if option is not NoneType)
        quoted = isinstance(value, str) and re.fullmatch(r"[-+.\d]+|true|false", value)
        advice = " in quotes" if quoted else ""
        raise InputError(f"{key} must be {wanted}, not {value!r:.60}{advice}")
    for option in fitting[:-1]:
        try:
            return _cast(option, value, key)
        except InputError:
            continue
    return _cast(fitting[-1], value, key)


def _fits(kind: Any, value: Any) -> bool:
    """Whether the value has the outward shape of `kind`; its contents are checked later."""
    origin, inner = get_origin(kind), get_args(kind)
    if kind is Any or origin is Literal:
        return True
    if is_dataclass(kind) or origin in (dict, Mapping):
        return isinstance(value, Mapping)
    if origin is tuple:
        return isinstance(value, list | tuple) and (inner[-1] is ... or len(inner) == len(value))
    if kind in (float, int):
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        if isinstance(value, Integral):
            return abs(int(value)) < 2**63
        return math.isfinite(value) and (kind is float or float(value).is_integer())
    return isinstance(value, kind)


def _cast(kind: Any, value: Any, key: str) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if is_dataclass(kind):
        return _build(kind, value, key)
    if origin is Literal and value not in inner:
        raise unknown_choice(key, value, map(str, inner))
    if origin in (dict, Mapping):
        return {name: _convert(inner[1], item, f"{key}.{name}") for name, item in value.items()}
    if origin is tuple:
        kinds = inner[:1] * len(value) if inner[-1] is ... else inner
        return tuple(_convert(kinds[i], item, f"{key}.{i}") for i, item in enumerate(value))
    return kind(value) if kind in (float, int) else value


def _describe(kind: Any) -> str:
    origin, inner = get_origin(kind), get_args(kind)
    if origin is not tuple:
        return _SCALARS.get(kind, "a table")
    if is_dataclass(inner[0]):
        return "a list of tables, each headed in [[double brackets]]"
    return "a list" if inner[-1] is ... else f"a list of {len(inner)}"
