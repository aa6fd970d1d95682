"""Where walking ends: the hardest level of a challenge that is survived, found by bisection."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from sbip import runner
from sbip.analysis import kpi
from sbip.control.adapter import Factory
from sbip.core.editable import merged
from sbip.core.errors import InputError
from sbip.core.files import Location, result_folders, to_json
from sbip.core.versions import package_versions
from sbip.robot import load_robot
from sbip.runner.choice import Choice
from sbip.scenario import Scenario
from sbip.sweep.challenges import CHALLENGES, PAIR_KEYS, with_sinkage_ratio
from sbip.sweep.grid import CONTROLLERS
from sbip.sweep.results import to_csv
from sbip.sweep.store import Store
from sbip.sweep.survival import failure
from sbip.sweep.workers import Crash, Workers

VERSION = 1
PRODUCTS = ("envelope.json", "envelope.csv", "envelope.png")
SINKAGE_RATIO = "sinkage_ratio"
PAIRS = (("rigid", "rigid"), ("rigid", "soft"), ("soft", "rigid"), ("soft", "soft"))
"""Planner and contact model, in the order of the paper's study."""
MAX_STEPS, MAX_SEARCHES = 12, 1000

Trial = dict[str, Any]


@dataclass(frozen=True)
class Search:
    """One bisection. `settings` says what sets its scenario apart from the others."""

    challenge: str
    settings: dict[str, Any]
    scenario: Scenario
    steps: int
    factory: Factory | None = None


def plan_searches(
    scenario: Scenario,
    challenges: Sequence[str],
    over: tuple[str, Sequence[Any]] | None = None,
    compare: bool = False,
    steps: int = 6,
    controllers: Sequence[Choice] = (),
) -> list[Search]:
    """A search for each challenge, each value of the key in `over`, and each controller."""
    if not 1 <= steps <= MAX_STEPS:
        raise InputError(f"steps must be from 1 to {MAX_STEPS}, not {steps}")
    policy = scenario.controller.policy
    choices = controllers or [Choice(Path(policy).name, policy) if policy else Choice()]
    own = [(scenario.controller.planner, scenario.controller.contact)]
    if compare and Choice() not in choices:
        raise InputError("--compare varies sbip's own controller; add --controller sbip")
    contenders: list[tuple[Choice, dict[str, Any]]] = []
    for choice in choices:
        if choice == Choice():
            pairs = PAIRS if compare else own
            contenders += [(choice, dict(zip(PAIR_KEYS, pair, strict=True))) for pair in pairs]
        else:
            contenders.append((choice, {CONTROLLERS: choice.name}))
    columns = [{over[0]: value} for value in over[1]] if over else [{}]
    if len(challenges) * len(contenders) * len(columns) > MAX_SEARCHES:
        raise InputError(f"that is more than the limit of {MAX_SEARCHES} searches")
    searches = []
    for challenge, (choice, named), column in product(challenges, contenders, columns):
        settings = named | column
        keys = {k: value for k, value in settings.items() if k not in (SINKAGE_RATIO, CONTROLLERS)}
        each = scenario.with_values(choice.values | merged(keys))
        if (ratio := settings.get(SINKAGE_RATIO)) is not None:
            if type(ratio) not in (int, float) or not 0 < ratio <= 1:
                raise InputError(f"{SINKAGE_RATIO} must be above 0 and at most 1, not {ratio!r}")
            each = with_sinkage_ratio(each, load_robot(each.robot), ratio)
        searches.append(Search(challenge, settings, each, steps, choice.factory))
    return searches


def bisect(attempt: Callable[[float], Trial], low: float, high: float, steps: int) -> list[Trial]:
    """The trials that bracket the level at which `attempt` begins to fail.

    The ends are tried only when every trial between them went one way.
    """
    trials, bracket = [], [low, high]
    for _ in range(steps):
        trials.append(attempt(sum(bracket) / 2))
        bracket[trials[-1]["failure"] is not None] = sum(bracket) / 2
    return trials + [attempt(end) for end in (low, high) if end in bracket]


def search(task: Search) -> dict[str, Any]:
    """The hardest level survived, the easiest that was not and why, and every trial."""
    challenge, robot = CHALLENGES[task.challenge], load_robot(task.scenario.robot)
    cases = challenge.cases(task.scenario, robot, task.factory)

    def attempt(level: float) -> Trial:
        for scenario in cases(level):
            log = runner.run(scenario, task.factory)
            kpis = dict(kpi.kpis(log))
            if reason := failure(scenario, log, kpis):
                break
        return {"level": level, "failure": reason, "kpis": kpis}

    trials = sorted(bisect(attempt, *challenge.bounds(robot), task.steps), key=lambda t: t["level"])
    best = next((trial for trial in reversed(trials) if trial["failure"] is None), {})
    beyond = next((trial for trial in trials if trial["failure"] is not None), {})
    return {
        "limit": best.get("level"),
        "fails_at": beyond.get("level"),
        "failure": beyond.get("failure"),
        "kpis": best.get("kpis"),
        "trials": trials,
        "error": None,
    }


def run_envelope(
    searches: Sequence[Search],
    out: Location | None = None,
    workers: Workers | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> tuple[dict[str, Any], Path]:
    """The results, as in envelope.json, and their folder. Finished searches are not repeated."""
    from sbip.sweep.maps import draw_maps

    scenarios = [each.scenario for each in searches]
    asked = [{"challenge": each.challenge, "settings": each.settings} for each in searches]
    folders = result_folders(out, f"{scenarios[0].name}-envelope")
    workers, factories = workers or Workers(), [each.factory for each in searches]
    store = Store(folders, [asked, searches[0].steps], scenarios, factories, PRODUCTS)
    found = dict(store.finished())
    left = {index: each for index, each in enumerate(searches) if index not in found}
    progress(len(found))
    with closing(workers.map(search, left)) as finished:
        for index, result in finished:
            if isinstance(result, Crash):
                empty = dict.fromkeys(("limit", "fails_at", "failure", "kpis"))
                found[index] = empty | {"trials": [], "error": result.reason}
            else:
                found[index] = store.keep(index, result)
            progress(len(found))
    rows = [question | found[index] for index, question in enumerate(asked)]
    results = {
        "format": "sbip-envelope",
        "version": VERSION,
        "name": scenarios[0].name,
        "scenario": scenarios[0].to_table(),
        "versions": package_versions(),
        "searches": rows,
    }
    store.publish("envelope.csv", to_csv([_flat(row) for row in rows]).encode(), workers.say)
    store.publish("envelope.png", draw_maps(results), workers.say)
    store.publish("envelope.json", f"{to_json(results)}\n".encode(), workers.say)
    return results, store.folder


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    verdict = {key: row[key] for key in ("limit", "fails_at", "failure", "error")}
    return {"challenge": row["challenge"], **row["settings"], **verdict, **(row["kpis"] or {})}
