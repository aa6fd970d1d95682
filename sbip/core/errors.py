"""The errors that users are meant to read."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from numbers import Real
from typing import Any


class InputError(ValueError):
    """A file, key or argument is wrong. The message is one line, and says how to put it right."""


class RunError(RuntimeError):
    """The input was sound, but the run could not go on."""


def unknown_choice(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    valid = list(choices)
    nearest = get_close_matches(str(given).lower(), valid, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return InputError(f"unknown {what} {given!r:.200}{hint}; choose from: {', '.join(valid)}")


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        advice = f"in sbip's folder, run pip install '.[{extra}]'"
        raise InputError(f"this needs the {extra} extra ({module}): {advice}") from None


def one_line(error: BaseException) -> str:
    """Ours say what is wrong; any other is named by its type too."""
    text = " ".join(str(error).split())
    return text if isinstance(error, InputError | RunError) else f"{type(error).__name__}: {text}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def printable(text: object) -> str:
    """Control characters spelled out, so that a name cannot steer a terminal."""
    controls = "[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], str(text))


def require_between(settings: object, low: float, high: float, *names: str) -> None:
    """Refuse a field, or an entry of one, that is given and out of range."""
    for name in names:
        for value in _entries(getattr(settings, name)):
            if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
                raise InputError(f"{name} must be between {low:g} and {high:g}, not {value!r}")


def _entries(given: object) -> list[object]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    return [entry for part in given for entry in _entries(part)]
