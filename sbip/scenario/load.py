"""From a name, a scenario file or the log of an earlier run to a scenario."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sbip.core.editable import VERSION, edited
from sbip.core.errors import InputError
from sbip.core.files import Location, build, bundled, locate, read_toml, without_version
from sbip.core.log import load_log
from sbip.robot.load import bundled_arms, bundled_robots
from sbip.scenario.locomotion import Scenario
from sbip.soil.attachments import is_attached

FLAGSHIP = "anymal_c_soft"
_GROUND_FILES = {"curve": "curve", "heightmap": "height map"}


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("scenarios").glob("*.toml"))}


def read_table(source: Location, values: Mapping[str, Any] | None) -> tuple[dict[str, Any], Path]:
    """The unchecked keys of a scenario file or a log, with `values` set, and that file."""
    path = locate("scenario", source, bundled_scenarios())
    if (path / "log.npz").is_file():
        path /= "log.npz"
    if path.suffix.lower() in (".urdf", ".xacro", ".xml"):
        raise InputError(f"{path}: is a robot, not a scenario; use --set robot={path}")
    if path.suffix.lower() == ".npz":
        table = load_log(path).meta.get("scenario")
        if not isinstance(table, dict):
            raise InputError(f"{path}: is not the log of a simulated run")
    else:
        table = {"name": path.stem, **read_toml(path)}
    changes = dict(values or {})
    if isinstance(changes.get("robot"), str | Path):
        changes["robot"] = find_robot(str(changes["robot"]))
    return edited(table, _with_files_found(changes, "")), path


def _with_files_found(value: Any, folder: Location, key: str = "") -> Any:
    """A copy in which the paths of the ground's files, from `folder`, hold from anywhere."""
    if isinstance(value, Mapping):
        return {k: _with_files_found(item, folder, f"{key}.{k}") for k, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_files_found(item, folder, key) for item in value]
    what = _GROUND_FILES.get(key.rpartition(".")[2]) if key.startswith(".ground.") else None
    if what and isinstance(value, str | Path) and not is_attached(str(value)):
        return str(locate(what, value, {}, folder).resolve())
    return value


def scenario_from_table(table: Mapping[str, Any], where: object, folder: Location = "") -> Any:
    """The scenario, of either kind, that a table describes. Its paths start at `folder`."""
    keys = without_version(table, VERSION, where)
    if "sweep" in keys:
        raise InputError(f"{where}: has a [sweep] table; run it with 'sbip sweep'")
    robot = keys.get("robot")
    try:
        keys = _with_files_found(keys, folder)
        if isinstance(robot, str):
            keys["robot"] = find_robot(robot, folder)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    if "arm" in keys or keys.get("robot") in list(bundled_arms()):
        from sbip.arm.scenario import ArmScenario  # late: a quadruped never loads the arm

        scenario: Any = build(ArmScenario, keys, where)
    else:
        scenario = build(Scenario, keys, where)
    object.__setattr__(scenario, "source", str(where))
    return scenario


def find_robot(robot: str, folder: Location = "") -> str:
    """A bundled robot's name, or a path that holds from any working directory."""
    names = bundled_robots() | bundled_arms()
    if robot.strip().lower() in names:
        return robot.strip().lower()
    return str(locate("robot", robot, names, folder).resolve())
