"""Writes reference.md from the code: `python -m docs.reference`.

A file's keys are its dataclass's fields, and a key's meaning is the docstring below its field.
"""

import argparse
import ast
import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING, Field, fields, is_dataclass
from enum import Enum
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from sbip.arm.scenario import ArmScenario
from sbip.arm.workcell import SURFACES
from sbip.bridge.safety import Limits
from sbip.cli import COMMANDS, command_parser
from sbip.control.status import Status
from sbip.core.files import to_table
from sbip.core.tuning import KEYS, key_range
from sbip.planning.choices import CONTACTS, GAITS, PLANNERS
from sbip.policy import description as policy
from sbip.recordings.columns import Columns
from sbip.robot import description as robot
from sbip.robot.figures import PerLeg
from sbip.robot.load import bundled_arms, bundled_robots, load_robot
from sbip.scenario import Scenario
from sbip.scenario.load import bundled_scenarios
from sbip.soil import laws
from sbip.soil.materials import MATERIALS
from sbip.sweep.challenges import CHALLENGES

PAGE = Path(__file__).with_suffix(".md")
FILES = {
    "Robot files": robot.Description,
    "Scenario files": Scenario,
    "Arm scenario files": ArmScenario,
    "Policy files": policy.Description,
    "Columns files": Columns,
    "Limits files": Limits,
}
PUBLIC = {
    "sbip": None,
    "sbip.analysis.video": ["save_video"],
    "sbip.arm.model": ["load_arm", "TIP"],
    "sbip.bridge": None,
    "sbip.bridge.conformance": ["check_backend"],
    "sbip.bridge.guarded": ["Guarded"],
    "sbip.bridge.hardware": ["Hardware"],
    "sbip.profiler": ["profile", "Track", "Settings"],
    "sbip.sim.model": ["mujoco_spec"],
    "sbip.sim.simulator": ["Simulation"],
    "sbip.soil": None,
    "sbip.soil.laws": ["register_law", "Soil"],
    "wbc": None,
    "wbc.force": None,
    "wbc.optimality": ["kkt_residuals"],
}
"""Each module's public names; None stands for its `__all__`."""
_INTRODUCTION = """# Reference

`python -m docs.reference` writes this page from the code.

Files are TOML, and an unknown key is an error. Each may state `version = 1`. Units are SI, and
angles are in radians unless the key ends in `_deg`. "Per leg" is three numbers, hip to knee, or
four such lists, for FL, FR, RL, RR. A key with no default is derived, or has no effect.
"""
_SCALARS = {float: "number", int: "whole number", str: "text", bool: "true or false"}


def page() -> str:
    shown: dict[type, str] = {}
    parts = [_INTRODUCTION]
    for title, kind in FILES.items():
        parts += [f"## {title}\n", *_keys(kind, "", title, shown)]
    parts += ["## Tuning keys\n", _tuning(), "## Names\n", _names()]
    parts += ["## Python names\n", "Whatever is not listed here may change.\n", *_python()]
    parts.append("## Commands\n")
    for name, summary in COMMANDS.items():
        parts += _command(command_parser(name), summary)
    return "\n".join(parts)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = headings, ["---"] * len(headings), *rows
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _keys(kind: type, path: str, title: str, shown: dict[type, str]) -> Iterator[str]:
    """A table's keys, and then its subtables'. Those of a table above are not repeated."""
    hints, own, inner = get_type_hints(kind), [each for each in fields(kind) if each.init], []
    if same := next((base for base in kind.__mro__ if base in shown), None):
        yield f"It has the keys of {shown[same]}.\n"
        own = [each for each in own if each.name not in {field.name for field in fields(same)}]
    shown.setdefault(kind, f"`{path}` in [{title.lower()}](#{title.lower().replace(' ', '-')})")
    rows = []
    for field in own:
        hint = hints[field.name]
        text, name = meaning(kind, field.name), f"{path}.{field.name}".lstrip(".")
        table = next(filter(is_dataclass, (hint, *get_args(hint))), None)
        if not table or str in get_args(hint):
            rows.append([f"`{field.name}`", _type(hint), _default(field), text])
        if table:
            inner.append((table, name, 1 + (get_origin(hint) is tuple), " ".join(text.split())))
    if rows:
        yield _table(["Key", "Takes", "Default", "Meaning"], rows)
    for table, name, depth, text in inner:
        yield f"### `{'[' * depth}{name}{']' * depth}`\n" + f"\n{text}\n" * bool(text)
        yield from _keys(table, name, title, shown)


def _type(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        per_leg = set(get_args(PerLeg)) <= set(parts)
        rest = (each for each in parts if not (per_leg and each in get_args(PerLeg)))
        return " or ".join([_type(x) for x in rest if x is not NoneType] + ["per leg"] * per_leg)
    if origin is Literal:
        return _quoted(parts)
    if origin is tuple:
        item = _type(parts[0])
        return f"list of {item}" if Ellipsis in parts else f"{len(parts)} × {item}"
    return _SCALARS.get(hint, "table")


def _default(field: Field[Any]) -> str:
    if field.default is MISSING:
        return "required" * (field.default_factory is MISSING)
    is_plain = field.default not in (None, ()) and not is_dataclass(field.default)
    return f"`{json.dumps(to_table(field.default))}`" if is_plain else ""


def meaning(kind: type, name: str) -> str:
    bases = filter(is_dataclass, kind.__mro__)
    return next(filter(None, (_docstrings(base).get(name) for base in bases)), "")


@cache
def _docstrings(kind: type) -> dict[str, str]:
    body = ast.parse(inspect.getsource(kind)).body[0].body
    return {
        field.target.id: below.value.value
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def _tuning() -> str:
    go2, rows = load_robot("go2"), []
    for name, key in KEYS.items():
        span = "{:.3g} to {:.3g}".format(*key_range(key, go2.mass, go2.standing_height))
        rows.append([f"`{name}`", key.scale.unit, span, key.meaning])
    return _table(["Key", "Unit", "Go2's range", "Meaning"], rows)


def _names() -> str:
    built_in = [name for name, law in laws.LAWS.items() if inspect.isfunction(law)]
    names = {
        "Robots": [*bundled_robots(), *bundled_arms()],
        "Scenarios and sweeps": bundled_scenarios(),
        "Materials": MATERIALS,
        "Ground laws": built_in,
        "Materials under an arm": SURFACES,
        "Gaits": GAITS,
        "Planners": PLANNERS,
        "Contact models": CONTACTS,
        "Terms of a policy's observation": policy.TERMS,
        "What an envelope finds": CHALLENGES,
    }
    return _table(["Of", "Names"], ((what, _quoted(each)) for what, each in names.items()))


def _python() -> Iterator[str]:
    for path, names in PUBLIC.items():
        module = import_module(path)
        rows = [_described(name, getattr(module, name)) for name in names or module.__all__]
        yield f"### `{path}`\n"
        yield _table(["Name", "Is"], rows)
    yield f"### A controller's `status`\n\n{Status.__doc__} Beside `fault` and `warning`, it has:\n"
    members = inspect.getmembers(Status, lambda member: isinstance(member, property))
    yield _table(["Member", "Holds"], ((f"`{name}`", x.__doc__ or "") for name, x in members))


def _described(name: str, thing: Any) -> list[str]:
    if not callable(thing):
        return [f"`{name}`", f"`{thing!r}`"]
    is_plain = isinstance(thing, type) and issubclass(thing, Exception | Enum)
    given = [] if is_plain else list(inspect.signature(thing).parameters.values())
    names = [x.name if x.kind < x.VAR_KEYWORD else "…" for x in given if x.kind != x.VAR_POSITIONAL]
    text = (thing.__doc__ or "").partition("\n\n")[0]
    call = f"({', '.join(names)})" * (0 < len(names) <= 12 and names != ["…"])
    return [f"`{name}{call}`", "" if text.startswith(f"{name}(") else text]


def _command(parser: argparse.ArgumentParser, summary: str) -> Iterator[str]:
    yield f"### `{parser.prog}`\n\n{summary[0].upper()}{summary[1:]}.\n"
    rows, inner = [], {}
    for action in parser._actions[1:]:  # argparse has no public list of them
        if isinstance(action.choices, dict):
            inner = action.choices
            continue
        value = "|".join(map(str, action.choices or ())) or action.metavar or action.dest.upper()
        words = [*action.option_strings, *([value] if isinstance(value, str) else value)]
        text = " ".join(action.option_strings if action.nargs == 0 else words)
        rows.append([f"`{text}`", (action.help or "").replace("%%", "%")])
    if rows:
        yield _table(["Argument", "Meaning"], rows)
    for each in inner.values():
        yield from _command(each, each.description)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
