"""What the walking benchmarks share: their grounds, their command line and their tables."""

import argparse
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

import sbip
from sbip.cli.display import cell, progress_bar
from sbip.scenario import Scenario
from sbip.sweep.challenges import with_sinkage_ratio
from sbip.sweep.survival import failure
from sbip.sweep.workers import Crash, Workers

SPEEDS = {"anymal_c": 0.5, "go2": 0.5, "solo12": 0.3}
GROUNDS = {
    "anymal_c": ((1750, 75), (1750, 150)),
    "go2": ((800, 40),),
    "solo12": ((150, 5),),
}
"""Stiffness and damping. ANYmal C's are the paper's."""
NOISE = {
    "controller.state": "estimated",
    "controller.ground": "estimated",
    "sensors.gyro_noise": 0.005,
    "sensors.accelerometer_noise": 0.05,
    "sensors.accelerometer_bias": 0.05,
    "sensors.joint_velocity_noise": 0.05,
    "sensors.torque_noise": 0.02,
}
"""On noisy on-board sensors alone, with the ground unknown."""
REALISTIC = {"realistic": True, "controller.ground": "estimated", "controller.rate": 500}
"""With the flaws of a real robot, at the rate of a Go2's bridge."""
IDEAL = {"drives.armature": 0, "drives.friction": 0, "drives.viscous_friction": 0}
_QUICK_SECONDS = 3.0

Result = dict[str, Any]
Label = tuple[Any, ...]


def trot(name: str, ground: tuple[float, float] | None, duration: float) -> Scenario:
    """At the robot's usual speed, on this stiffness and damping or on rigid ground."""
    scenario = Scenario(robot=name, duration=duration, command=sbip.Velocity(SPEEDS[name]))
    if ground is None:
        return scenario
    return scenario.with_values({"ground.stiffness": ground[0], "ground.damping": ground[1]})


def trot_on_ratio(name: str, ratio: float, duration: float) -> Scenario:
    """On this sinkage ratio, at the damping ratio of the robot's usual ground."""
    return with_sinkage_ratio(trot(name, GROUNDS[name][0], duration), sbip.load_robot(name), ratio)


def ground_name(ground: tuple[float, float] | None) -> str:
    return "rigid" if ground is None else f"{ground[0]:g} / {ground[1]:g}"


def judge(scenario: Scenario, log: sbip.Log) -> Result:
    """The KPIs, whether the run reached its end, and why it does not count as walking."""
    kpis = dict(sbip.kpis(log))
    completed = log.meta["outcome"]["status"] == "completed"
    return kpis | {"completed": completed, "failure": failure(scenario, log, kpis)}


def walk(scenario: Scenario) -> Result:
    return judge(scenario, sbip.run(scenario))


def column(results: Iterable[Result], key: str) -> np.ndarray:
    """NaN where a run has no such figure."""
    return np.array([result.get(key) for result in results], float)


def finished(results: Sequence[Result]) -> str:
    return f"{sum(result['completed'] for result in results)}/{len(results)}"


class Bench:
    """Runs groups of scenarios, and prints one row of a table for each."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.robots: list[str] = arguments.robots

    def seconds(self, full: float) -> float:
        return min(full, _QUICK_SECONDS) if self.arguments.quick else full

    def some(self, cases: Iterable[Any]) -> list[Any]:
        return list(cases)[: 1 if self.arguments.quick else None]

    def run(
        self, groups: Mapping[Label, Sequence[Any]], measure: Callable[[Any], Result] = walk
    ) -> dict[Label, list[Result]]:
        items = dict(enumerate(item for group in groups.values() for item in group))
        for index, item in items.items():
            if self.arguments.ideal and isinstance(item, Scenario):
                items[index] = item.with_values(IDEAL)
        results = {}
        with progress_bar("", len(items), "runs") as progress:
            for index, result in Workers(self.arguments.jobs).map(measure, items):
                if isinstance(result, Crash):
                    raise SystemExit(f"a run crashed: {result.reason}")
                results[index] = result
                progress(len(results))
        ordered = (results[index] for index in items)
        return {label: [next(ordered) for _ in group] for label, group in groups.items()}

    def table(self, title: str, *headings: str) -> None:
        print_table(title, headings, ())

    def row(self, cells: Iterable[Any]) -> None:
        _print_row(cells)


def print_table(title: str, headings: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """In Markdown, as `benchmarks.publish` reads it."""
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        _print_row(row)


def _print_row(cells: Iterable[Any]) -> None:
    known = (None if isinstance(each, float) and math.isnan(each) else each for each in cells)
    print("|", " | ".join(map(cell, known)), "|", flush=True)


def run_parts(
    parser: argparse.ArgumentParser,
    parts: Mapping[str, Callable[[Bench], None]],
    robots: Iterable[str] = SPEEDS,
) -> None:
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--robots", nargs="+", default=list(robots))
    parser.add_argument("--ideal", action="store_true", help="drives with no inertia or friction")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--quick", action="store_true", help="a smoke test, too short to judge by")
    bench, started = Bench(parser.parse_args()), time.monotonic()
    sbip.run(trot("go2", None, 0.01))  # compiles here, and not in every worker
    for name in bench.arguments.only:
        parts[name](bench)
    print(f"\nTook {time.monotonic() - started:.0f} s.")
