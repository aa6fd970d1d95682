"""The options shared by the commands that simulate scenarios."""

import argparse
import signal
import sys
import threading
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from sbip.cli.display import note
from sbip.control.adapter import Factory, not_in_log
from sbip.core.editable import merged
from sbip.core.errors import InputError
from sbip.core.files import require_shallow
from sbip.core.log import load_log
from sbip.robot import load_robot
from sbip.runner.choice import Choice, choose, import_own
from sbip.scenario.source import POLICY, find_log


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="replace a key of the file, such as ground.stiffness=900 or robot=my.urdf",
    )
    parser.add_argument("--duration", type=float, metavar="S", help="simulated seconds of a run")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: runs/NAME")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_code_options(parser)


def add_code_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--controller",
        action="append",
        default=[],
        metavar="WHICH",
        help="sbip, POLICY.toml, or MODULE:FACTORY, a function from a robot to a controller; "
        "sweep and envelope take several",
    )
    add_import_option(parser)


def add_import_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--import",
        action="append",
        default=[],
        dest="imports",
        metavar="MODULE",
        help="import this first, such as a module that registers a ground law",
    )


def controllers_given(arguments: argparse.Namespace, several: bool = False) -> list[Choice]:
    """Runs the user's modules, so it comes before any file is read."""
    names = list(dict.fromkeys(arguments.controller))
    if len(names) > 1 and not several:
        raise InputError("give one --controller; sbip sweep compares several")
    with redirect_stdout(sys.stderr):
        for module in arguments.imports:
            import_own(module)
        return [choose(name) for name in names]


def require_controller(source: str, values: dict[str, Any], choices: Sequence[Choice]) -> None:
    """Refuse to put our controller in the place of the one that made a log."""
    if choices and POLICY in values:
        raise InputError(f"give either --controller or --set {POLICY}")
    if choices or POLICY in values or not (path := find_log(source)):
        return
    if (name := load_log(path).meta.get("controller", "scenario")) != "scenario":
        raise InputError(f"{path}: {not_in_log(name)}")


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes; default: one per core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def changed_values(arguments: argparse.Namespace) -> dict[str, Any]:
    """What --set and --duration ask for, by dotted key."""
    pairs = [(key, parse_value(key, text)) for key, text in map(split_assignment, arguments.set)]
    pairs += [("duration", arguments.duration)] * (arguments.duration is not None)
    values: dict[str, Any] = {}
    for key, value in pairs:
        require_shallow([value], key[:40])
        values |= merged({key: value})
    return values


def split_assignment(assignment: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{assignment!r} must be KEY=VALUE, such as ground.stiffness=900")
    return key.strip(), text.strip()


def parse_value(key: str, text: str) -> Any:
    """A TOML value, where text may do without the quotes that a shell would eat."""
    if not text:
        return None
    if key in ("robot", "name", "description", "controller.state", POLICY) and text[0] not in "\"'":
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        try:
            return float(text)
        except ValueError:
            return text


def print_notes(runs: Iterable[tuple[Any, Factory | None]]) -> None:
    """Say what was assumed or is doubtful. A bad robot or policy is refused before any run."""
    robots, policies, texts = {}, set(), list[str]()
    for scenario, factory in runs:
        if scenario.kind == "locomotion":
            if scenario.robot not in robots:
                robots[scenario.robot] = load_robot(scenario.robot)
                texts += robots[scenario.robot].notes
            if (
                scenario.controller.policy
                and (pair := (scenario.robot, scenario.controller)) not in policies
            ):
                from sbip.runner.locomotion import controller_for

                texts += controller_for(scenario, robots[scenario.robot]).notes
                policies.add(pair)
            if factory and (unused := [k for k in scenario.own_settings() if "." in k]):
                texts.append(f"{factory.name} is not told of {', '.join(unused)}")
        texts += scenario.warnings()
    for text in dict.fromkeys(texts):
        note(text)


@contextmanager
def tidy_if_terminated() -> Iterator[None]:
    """A scheduler's SIGTERM unwinds the command, so that no half-written file is left."""
    is_main = threading.current_thread() is threading.main_thread()
    if is_ours := is_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
