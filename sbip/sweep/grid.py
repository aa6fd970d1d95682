"""A sweep file: a scenario, and the values that some of its keys take in turn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any, NamedTuple

from sbip.control.adapter import Factory
from sbip.core.editable import dotted, edited
from sbip.core.errors import InputError
from sbip.core.files import Location
from sbip.runner.choice import Choice
from sbip.scenario.source import read_table, scenario_from_table

MAX_RUNS = 10_000
VARIANTS = "variants"
"""The axis whose tables hold any of a scenario's keys."""
CONTROLLERS = "controllers"
"""The axis of the controllers that are given beside the file."""


@dataclass(frozen=True)
class Sweep:
    """Every combination of the grid's values, the last key changing fastest."""

    name: str
    base: dict[str, Any]
    grid: dict[str, list[Any]]
    """A table with a label stands here, and in the settings, as that label."""
    settings: list[dict[str, Any]]
    scenarios: list[Any]
    factories: dict[int, Factory] = field(default_factory=dict)
    """Of the runs that a user's code controls."""
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each axis, the keys that each label sets."""


class _Value(NamedTuple):
    shown: Any
    changes: dict[str, Any]
    factory: Factory | None = None
    tables: tuple[str, ...] = ()
    """Those that it names and leaves empty. For `sight`, being there is a setting."""


def load_sweep(
    source: Location, values: Mapping[str, Any] | None = None, controllers: Sequence[Choice] = ()
) -> Sweep:
    """The sweep in a file, every run of it checked. `values` sets dotted keys in every run."""
    values = dict(values or {})
    axes = {k.removeprefix("sweep."): values.pop(k) for k in list(values) if k.startswith("sweep.")}
    table, path = read_table(source, values)
    if axes and isinstance(given := table.get("sweep", {}), Mapping):
        table["sweep"] = {k: v for k, v in (dict(dotted(given)) | axes).items() if v is not None}
    found = dict(dotted(table))  # where paths have been resolved
    pinned = {key: found.get(key, value) for key, value in values.items() if key != "sweep"}
    return sweep_from_table(table, path, path.parent, pinned, controllers)


def sweep_from_table(
    table: Mapping[str, Any],
    where: object,
    folder: Location = "",
    pinned: Mapping[str, Any] | None = None,
    controllers: Sequence[Choice] = (),
) -> Sweep:
    base, pinned = dict(table), dict(pinned or {})
    given = base.pop("sweep", {})
    if not isinstance(given, Mapping) or not (given or controllers):
        raise InputError(
            f'{where}: needs a [sweep] table, such as "ground.stiffness" = [900, 5000]'
        )
    try:
        axes = _axes(given, base.get("seed", 0), pinned, controllers)
        runs = list(product(*axes.values()))
        kept = {key: value for key, value in pinned.items() if value is not None}
        tables = [edited(base, _changes(run) | kept) for run in runs]
    except InputError as error:
        raise InputError(f"{where}: in [sweep]: {error}") from None
    scenarios = [scenario_from_table(each, where, folder) for each in tables]
    settings = [
        {key: value.shown for key, value in zip(axes, run, strict=True)} | {"seed": scenario.seed}
        for run, scenario in zip(runs, scenarios, strict=True)
    ]
    factories = {i: value.factory for i, run in enumerate(runs) for value in run if value.factory}
    labels = {
        key: named
        for key, values in axes.items()
        if (named := {v.shown: v.changes for v in values if _is_label(key, v)})
    }
    grid = {key: [value.shown for value in values] for key, values in axes.items()}
    return Sweep(scenarios[0].name, base, grid, settings, scenarios, factories, labels)


def _changes(run: Sequence[_Value]) -> dict[str, Any]:
    # Removing a key that no table has makes the table, and keeps whatever is in it.
    made = {f"{name}.": None for value in run for name in value.tables}
    return made | {key: item for value in run for key, item in value.changes.items()}


def _is_label(key: str, value: _Value) -> bool:
    return isinstance(value.shown, str) and value.changes != {key: value.shown}


def _axes(
    given: Mapping[str, Any], seed: Any, pinned: Mapping[str, Any], controllers: Sequence[Choice]
) -> dict[str, list[_Value]]:
    lists: dict[str, Any] = {}
    for key, values in dotted(given):
        if key in lists:
            raise InputError(f"{key} is given twice")
        lists[key] = values
    repeats = lists.pop("repeats", 1)
    if type(repeats) is not int or repeats < 1:
        raise InputError(f"repeats must be a whole number from 1, not {repeats!r}")
    if repeats > 1 and "seed" in lists:
        raise InputError("give either repeats or a list of seeds")
    for key, values in lists.items():
        if not isinstance(values, list | tuple) or not values:
            raise InputError(f"{key} must be a list of one or more values, not {values!r:.60}")
    lists = {key: [pinned[key]] if key in pinned else values for key, values in lists.items()}
    size = repeats * max(len(controllers), 1) * math.prod(map(len, lists.values()))
    if size > MAX_RUNS:
        raise InputError(f"{size:,} runs are more than the limit of {MAX_RUNS:,}")

    axes = {key: _axis(key, values, pinned) for key, values in lists.items() if values != [None]}
    if controllers:
        axes[CONTROLLERS] = [_Value(each.name, each.values, each.factory) for each in controllers]
    if repeats > 1 and isinstance(seed, int | float):
        axes["seed"] = [_Value(seed + n, {"seed": seed + n}) for n in range(repeats)]
    keys = {axis: {key for each in values for key in each.changes} for axis, values in axes.items()}
    for first, second in combinations(keys, 2):
        if shared := sorted(keys[first] & keys[second]):
            raise InputError(f"{first} and {second} both set {shared[0]}; leave it to one")
    return axes


def _axis(key: str, items: Sequence[Any], pinned: Mapping[str, Any]) -> list[_Value]:
    if len({repr(_value(key, item, {}).shown) for item in items}) < len(items):
        raise InputError(f"{key} lists a value or a label twice; for repeats, use repeats = N")
    values = (_value(key, item, pinned) for item in items)
    return list({repr(value.shown): value for value in values}.values())


def _value(key: str, item: Any, pinned: Mapping[str, Any]) -> _Value:
    """A table sets the keys that it has, and leaves its siblings as they are."""
    if not isinstance(item, Mapping):
        if key == VARIANTS:
            raise InputError(f"{key} must list tables of scenario keys, not {item!r:.60}")
        return _Value(item, {key: item})
    table, prefix = dict(item), "" if key == VARIANTS else f"{key}."
    label = table.pop("label", None)
    if label is not None and not (isinstance(label, str) and label.strip()):
        raise InputError(f"a label in {key} must be text, not {label!r:.60}")
    whole = table if key == VARIANTS else {key: table}
    changes = dict(dotted(whole))
    if overruled := changes.keys() & pinned.keys():
        changes = {name: value for name, value in changes.items() if name not in overruled}
        table = {name.removeprefix(prefix): value for name, value in changes.items()}
    empty = tuple(name for name, value in whole.items() if value == {} and name not in pinned)
    return _Value(label or table, changes, tables=empty)
