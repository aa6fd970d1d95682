"""A scenario with the files that it means: a policy beside its file, or a log's own copies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sbip.core.editable import dotted, edited
from sbip.core.errors import InputError
from sbip.core.files import Location, locate
from sbip.core.log import Log, load_log
from sbip.robot import Robot, load_robot
from sbip.scenario import load
from sbip.scenario.inputs import originals

POLICY = "controller.policy"


def find_log(source: Location) -> Path | None:
    """The log that `source` means, unless it is a scenario file."""
    path = locate("scenario", source, load.bundled_scenarios())
    path = path / "log.npz" if (path / "log.npz").is_file() else path
    return path if path.suffix.lower() == ".npz" else None


def read_table(source: Location, values: Mapping[str, Any] | None) -> tuple[dict[str, Any], Path]:
    """Paths among `values` start at the working directory."""
    changes = dict(values or {})
    if changes.get(POLICY):
        changes[POLICY] = _find_policy(str(changes[POLICY]), "")
    table, path = load.read_table(source, changes)
    if find_log(path):
        kept = {key: item for key, item in dotted(table, into_lists=True) if key not in changes}
        log = load_log(path)
        try:
            logged = dict(dotted(log.meta["scenario"], into_lists=True))
            same = {key: item for key, item in kept.items() if logged.get(key) == item}
            table = edited(table, originals(log, same))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return table, path


def scenario_from_table(table: Mapping[str, Any], where: object, folder: Location = "") -> Any:
    """The scenario, of either kind, that a table describes. Its paths start at `folder`."""
    if isinstance(policy := dict(dotted(table)).get(POLICY), str):
        try:
            table = edited(table, {POLICY: _find_policy(policy, folder) if policy else None})
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    return load.scenario_from_table(table, where, folder)


def load_scenario(source: Location = load.FLAGSHIP, values: Mapping[str, Any] | None = None) -> Any:
    """A bundled scenario by name, a scenario file, or the scenario that a saved log ran.

    `values` replaces dotted keys first; a path among them starts at the working directory.
    """
    table, path = read_table(source, values)
    return scenario_from_table(table, path, path.parent)


def _find_policy(name: str, folder: Location) -> str:
    return str(locate("policy", name, {}, folder).resolve())


def robot_source(log: Log) -> str:
    """The name or the path of a quadruped log's robot; the log's own copy, if that has changed."""
    table = log.meta.get("scenario") or {}
    source = table.get("robot") or log.meta.get("robot_source", log.meta["robot"]["name"])
    return str(originals(log, {"robot": source}).get("robot", source))


def robot_of(log: Log) -> Robot:
    return load_robot(robot_source(log))
