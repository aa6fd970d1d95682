"""What every kind of scenario can do: become a table, and be changed by dotted keys."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any, Self

from sbip.core.errors import InputError
from sbip.core.files import MAX_DEPTH, build, require_shallow, to_table

VERSION = 1
MAX_DURATION = 3600.0
MAX_ROWS = 300_000
"""Of a log, which is held in memory. A quadruped's longer run keeps only every nth tick."""

# Ways of saying what ground is made of. Setting one drops the others.
_RIVALS = {
    "material": ("stiffness", "damping", "hardness", "curve"),
    "stiffness": ("material", "hardness", "curve"),
    "hardness": ("stiffness", "curve"),
    "curve": ("material", "stiffness", "hardness", "law"),
}


class Editable:
    """For frozen dataclasses whose fields are the keys of a file."""

    def to_table(self) -> dict[str, Any]:
        """Plain values, as a scenario file holds them."""
        return {"version": VERSION, **to_table(self)}

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """A copy with other values, such as `{"ground.stiffness": 900, "pushes.0.time": 2}`."""
        return build(type(self), edited(to_table(self), values), "scenario")

    def warnings(self) -> list[str]:
        """What is allowed, but probably not meant."""
        return []


def check_duration_and_seed(
    duration: float, seed: int, rate: float, least_ticks: int = 2, longest: float = MAX_DURATION
) -> None:
    shortest = least_ticks / rate
    if not shortest <= duration <= longest:
        raise InputError(
            f"duration must be between {shortest:g} s and the limit of {longest:g} s "
            f"at {rate:g} Hz, not {duration:g}"
        )
    if seed < 0:
        raise InputError(f"seed must be zero or more, not {seed}")


def edited(table: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the table with dotted keys set. None removes a key; numbers index lists."""
    result = copy.deepcopy(dict(table))
    for key, value in sorted(values.items(), key=lambda item: item[0].count(".")):
        *path, last = key.split(".")
        if len(path) >= MAX_DEPTH:
            raise InputError(f"{key[:40]}…: a key may have at most {MAX_DEPTH} dotted parts")
        require_shallow([value], key)
        holder: Any = result
        for part, following in zip(path, key.split(".")[1:], strict=False):
            empty: Any = [] if following.isdecimal() else {}
            slot = _slot(holder, part, key)
            holder = holder[slot] if isinstance(holder, list) else holder.setdefault(slot, empty)
        slot = _slot(holder, last, key)
        holder[slot] = to_table(value)
        if value is None:
            del holder[slot]
        elif path[:1] in (["ground"], ["surface"]):
            rivals: tuple[str, ...] = _RIVALS.get(last, ())
            if last == "material" and holder.keys() & {"stiffness", "hardness"}:
                rivals += ("law",)  # it belonged to the numbers that the material replaces
            for rival in rivals:
                if ".".join([*path, rival]) not in values:
                    holder.pop(rival, None)
    return result


def dotted(table: Any, prefix: str = "", into_lists: bool = False) -> Iterator[tuple[str, Any]]:
    """Each value by its dotted key. An empty table has none, and a gait is one value."""
    for key, value in table.items() if isinstance(table, Mapping) else enumerate(table):
        name = f"{prefix}{key}"
        is_list = isinstance(value, list | tuple) and any(isinstance(x, Mapping) for x in value)
        if (isinstance(value, Mapping) and not name.endswith(".gait")) or (into_lists and is_list):
            yield from dotted(value, f"{name}.", into_lists)
        else:
            yield name, value


def merged(values: Mapping[str, Any]) -> dict[str, Any]:
    """Values for `edited` by which a table sets its own keys alone. An empty one clears."""
    return {
        name: item
        for key, value in values.items()
        for name, item in [*dotted({key: value})] or [(key, value)]
    }


def _slot(holder: Any, part: str, key: str) -> Any:
    """The key or index that `part` means. The index just past a list's end adds an entry."""
    if isinstance(holder, dict):
        return part
    if not isinstance(holder, list):
        raise InputError(f"{key}: what comes before {part!r} is a value, not a table")
    if part not in map(str, range(len(holder) + 1)):
        raise InputError(f"{key}: {part!r} must be a place in the list, from 0 to {len(holder)}")
    if int(part) == len(holder):
        holder.append({})
    return int(part)
