"""Seeded, mixed trials, blind and on drives unlike the robot file's; and hazards one at a time.

    python -m benchmarks.hazards [--only ordinary hard awkward traps limits] [--trials N]
        [--robots NAME ...] [--controller sbip POLICY.toml benchmarks.raibert:controller ...]

The robots are realistic, and ours runs behind the bridge's limits and stops. A trial fails if the
robot falls, is stopped, faults, or covers under half of the commanded path.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import sbip
from benchmarks.conditions import (
    AWKWARD,
    GROUNDS,
    HARD,
    ORDINARY,
    Values,
    draw_awkward,
    draw_trial,
    sand,
    stairs,
    step,
    unlike_drives,
)
from benchmarks.trials import REALISTIC, Bench, Result, run_parts
from sbip.analysis.kpi import heading_velocity
from sbip.bridge.guarded import Guarded
from sbip.control.adapter import Factory
from sbip.runner.choice import Choice, choose
from sbip.runner.locomotion import controller_for
from sbip.scenario import Scenario
from sbip.sweep.challenges import natural_speed

Case = tuple[Scenario, str]
"""With the name of its controller."""

_LIMIT_SPEED = 0.27  # of √(g·height): 0.5 m/s for Go2
_LIMIT_SEEDS, _TRAP_SEEDS = 4, 20
_FOOTPRINT = 3.0  # standing heights from the start


def run_case(case: Case) -> sbip.Log:
    scenario, choice = case[0], choose(case[1])
    scenario, factory = scenario.with_values(choice.values), choice.factory
    if choice == Choice():  # a peer runs as it does best: the bridge would clip its targets
        rate = scenario.controller.rate
        factory = Factory(
            choice.name, lambda robot: Guarded(controller_for(scenario, robot), robot, rate)
        )
    return sbip.run(scenario, factory)


def attempt(case: Case) -> Result:
    log = run_case(case)
    if (status := log.meta["outcome"]["status"]) != "completed":
        return {"failure": status, "reason": log.meta["outcome"]["reason"]}
    made = heading_velocity(log["q"], log["v"])
    return {"failure": shortfall(log["command"][:, :2], made[:, :2])}


def shortfall(asked: np.ndarray, made: np.ndarray) -> str | None:
    speed = np.linalg.norm(asked, axis=1)
    along = np.sum(made * asked, axis=1)[speed > 0] / speed[speed > 0]
    return "short" if along.sum() < speed.sum() / 2 else None


def _passes(runs: Iterable[Result]) -> str:
    failures = [run["failure"] for run in runs]
    return f"{failures.count(None)}/{len(failures)}"


def _falls(runs: Iterable[Result]) -> int:
    return sum(run["failure"] not in (None, "short") for run in runs)


def mixed(bench: Bench, hard: bool) -> None:
    arguments, hazards = bench.arguments, HARD if hard else ORDINARY
    seeds = bench.some(range(arguments.first_seed, arguments.first_seed + arguments.trials))
    kinds = (*hazards, *(() if hard else GROUNDS))
    whose = "Go2" if bench.robots == ["go2"] else "each robot"
    title = f"{'Hard' if hard else 'Ordinary'} trials passed by {whose}, from seed {seeds[0]}."
    bench.table(title, "Robot", "Controller", "Simulator", "All", "Falls", *kinds)
    for name in bench.robots:
        drawn = [draw_trial(name, seed, hard) for seed in seeds]
        for simulator in arguments.simulators:
            trials = [each for each in drawn if simulator == "sbip" or each.is_firm]
            scenarios = [each.scenario.with_values({"simulator": simulator}) for each in trials]
            groups = {(who,): [(each, who) for each in scenarios] for who in arguments.controller}
            for (who,), runs in bench.run(groups, attempt).items():
                by_kind = defaultdict(list)
                for trial, run in zip(trials, runs, strict=True):
                    by_kind[trial.hazard].append(run)
                    by_kind[trial.ground].append(run)
                counts = _passes(runs), _falls(runs), *(_passes(by_kind[kind]) for kind in kinds)
                bench.row([_label(name), _label(who), simulator, *counts])


def awkward(bench: Bench) -> None:
    first = bench.arguments.first_seed
    seeds = bench.some(range(first, first + bench.arguments.trials))
    title = "Ordinary trials passed backward, sideways, and under a pull of 0.3 of the weight."
    bench.table(title, "Robot", "Controller", *AWKWARD)
    for name, who in product(bench.robots, bench.arguments.controller):
        groups = {
            (way,): [(draw_awkward(name, seed, way).scenario, who) for seed in seeds]
            for way in AWKWARD
        }
        bench.row([name, _label(who), *map(_passes, bench.run(groups, attempt).values())])


def _traps(robot: sbip.Robot, x: float) -> dict[str, Values]:
    return {
        "A hole of 40 by 40 cm": step(-0.4, x, 0.4),
        "A ditch of 50 by 25 cm in sand": step(-0.25, x, 0.5) | sand(robot, 2.0),
        "A dune of 30°": {"slope_deg": 30, "slope_start": x} | sand(robot, 1.5),
    }


def traps(bench: Bench) -> None:
    first, robot = bench.arguments.first_seed, sbip.load_robot("go2")
    scenarios = defaultdict(list)
    for seed in (seeds := bench.some(range(first, first + _TRAP_SEEDS))):
        random = np.random.default_rng([seed, 5])
        values = REALISTIC | unlike_drives(robot, random) | {"command.forward": 0.5}
        for trap, ground in _traps(robot, random.uniform(0.9, 1.3)).items():
            scenario = Scenario(robot="go2", duration=bench.seconds(10), seed=seed)
            scenarios[trap].append(scenario.with_values(values | {"ground": ground}))
    bench.table(f"Falls of a blind Go2 at 0.5 m/s, of {len(seeds)}.", "Controller", *scenarios)
    for who in bench.arguments.controller:
        groups = {(trap,): [(each, who) for each in drawn] for trap, drawn in scenarios.items()}
        bench.row([_label(who), *map(_falls, bench.run(groups, attempt).values())])


def _label(source: str) -> str:
    """A file's folder is of no use to a reader."""
    if source.endswith(".toml"):
        return "the policy"
    return Path(source).stem if Path(source).exists() else source


def _one_hazard(name: str, kind: str, size: float, seed: int) -> Scenario:
    """Each seed meets it at another phase of the gait, on other drives."""
    robot, share = sbip.load_robot(name), seed % _LIMIT_SEEDS / _LIMIT_SEEDS
    height, pace = robot.standing_height, natural_speed(robot)
    speed = min(_LIMIT_SPEED * pace, robot.speed_limits.min() * height / 8)
    values = (
        REALISTIC | unlike_drives(robot, np.random.default_rng(seed)) | {"command.forward": speed}
    )
    count = 6 if kind.startswith("stairs") else 1
    if kind == "push":
        values["pushes"] = [{"time": 2 + 2.4 * share * height / pace, "lateral": size}]
    else:
        rise = size if kind.endswith("up") else -size
        values |= stairs(robot, rise, count, _FOOTPRINT + 0.6 * share)
    # Half of this path takes the hind feet past the last edge.
    duration = 2 * (_FOOTPRINT + 0.9 * count + 1) * height / speed
    return Scenario(robot=name, duration=duration, seed=seed).with_values(values)


def _largest(passes: Callable[[float], bool], grain: float, most: int) -> float:
    low, high = 0, most
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if passes(middle * grain) else (low, middle)
    return low * grain


def limits(bench: Bench) -> None:
    arguments, kinds = bench.arguments, ("kerb up", "kerb down", "stairs up", "stairs down", "push")
    seeds = range(arguments.first_seed, arguments.first_seed + _LIMIT_SEEDS)

    def passes(name: str, who: str, simulator: str, kind: str, size: float) -> bool:
        scenarios = (_one_hazard(name, kind, size, seed) for seed in bench.some(seeds))
        cases = [(each.with_values({"simulator": simulator}), who) for each in scenarios]
        return not any(run["failure"] for run in bench.run({(): cases}, attempt)[()])

    title = f"The largest step in m, or sideways push in m/s, passed on all {_LIMIT_SEEDS} seeds."
    bench.table(title, "Robot", "Controller", "Simulator", *kinds)
    for name in bench.robots:
        rise = round(sbip.load_robot(name).standing_height / 16, 2)
        for who in arguments.controller:
            for simulator in arguments.simulators:
                found = [
                    _largest(
                        partial(passes, name, who, simulator, kind),
                        0.25 if kind == "push" else rise,
                        2 if arguments.quick else 16,
                    )
                    for kind in kinds
                ]
                bench.row([name, _label(who), simulator, *found])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=96)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    parser.add_argument("--controller", nargs="+", default=["sbip"])
    parser.add_argument(
        "--simulators", nargs="+", choices=("sbip", "mujoco"), default=["sbip", "mujoco"]
    )
    parts = {"ordinary": partial(mixed, hard=False), "hard": partial(mixed, hard=True)}
    run_parts(parser, parts | {"awkward": awkward, "traps": traps, "limits": limits})
