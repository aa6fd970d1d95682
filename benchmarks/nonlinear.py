"""What the nonlinear MPC gains over the QP in closed loop, and what it costs.

Both trot in the same short runs: on each robot's usual ground, on very soft ground, and through
sideways pushes at four phases of the stride.

    python -m benchmarks.nonlinear [--only tracking softest push]
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np

import sbip
from benchmarks.trials import GROUNDS, Result, column, ground_name, judge, trot, trot_on_ratio
from sbip.cli.display import cell
from sbip.core.signals import JointCommand, State, Velocity
from sbip.runner.locomotion import controller_for
from sbip.scenario import Scenario
from sbip.sweep.challenges import CHALLENGES

PLANNERS = {"QP": "soft", "nonlinear": "nonlinear"}
SOFTEST = {"go2": 0.6, "anymal_c": 0.45}
PUSHES = {"go2": 1.1, "anymal_c": 0.7}  # m/s: hard enough to fell the QP at some phases
MEANS = {
    "heading_rmse": "Heading RMSE, m/s",
    "lateral_rmse": "Lateral RMSE, m/s",
    "slip_per_metre": "Slip per metre",
    "cot": "Cost of transport",
}

Cases = Iterator[tuple[str, list[Scenario]]]


def tracking(duration: float) -> Cases:
    for name, (ground, *_) in GROUNDS.items():
        yield f"{name} on {ground_name(ground)}", [trot(name, ground, duration)]


def softest(duration: float) -> Cases:
    for name, ratio in SOFTEST.items():
        yield f"{name}, sinkage ratio {ratio}", [trot_on_ratio(name, ratio, duration)]


def push(duration: float) -> Cases:
    for name, impulse in PUSHES.items():
        pushed = CHALLENGES["push"].cases(
            trot_on_ratio(name, 0.2, duration), sbip.load_robot(name), None
        )
        yield f"{name}, pushed by {impulse} m/s", pushed(impulse)


class Timed:
    """A scenario's controller, and the CPU time of each of its ticks that plan."""

    def __init__(self, scenario: Scenario) -> None:
        self._controller = controller_for(scenario, sbip.load_robot(scenario.robot))
        self.telemetry = self._controller.telemetry
        self.seconds: list[float] = []

    @property
    def fault(self) -> str | None:
        return self._controller.fault

    def step(self, observation: State, velocity: Velocity) -> JointCommand:
        started = time.process_time()
        command = self._controller.step(observation, velocity)
        if self.telemetry["replanned"][0]:
            self.seconds.append(time.process_time() - started)
        return command


def measure(scenario: Scenario) -> Result:
    controller = Timed(scenario)
    return judge(scenario, sbip.run(scenario, controller)) | {"seconds": controller.seconds}


def summary(results: list[Result]) -> list[str]:
    upright = [result for result in results if result["completed"]]
    figures = [column(upright, key).mean() if upright else None for key in MEANS]
    figures.append(column(upright, "peak_speed_share").max() if upright else None)
    ticks = 1e3 * np.concatenate([result["seconds"] for result in results])
    figures += list(np.percentile(ticks, [50, 99]))
    return [f"{len(upright)}/{len(results)}", *map(cell, figures)]


def main() -> None:
    parts = {"tracking": tracking, "softest": softest, "push": push}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--duration", type=float, default=4.0)
    arguments = parser.parse_args()

    headings = ["Case", "Planner", "Upright", *MEANS.values(), "Peak joint speed / limit"]
    headings += ["Planning tick, median ms", "99th percentile"]
    for row in (headings, ["---"] * len(headings)):
        print("|", " | ".join(row), "|")
    for part in arguments.only:
        for case, scenarios in parts[part](arguments.duration):
            for label, planner in PLANNERS.items():
                runs = [each.with_values({"controller.planner": planner}) for each in scenarios]
                row = [case, label, *summary([measure(run) for run in runs])]
                print("|", " | ".join(row), "|", flush=True)
    print("\nFigures are over the runs that stayed upright. Times are CPU times of all the runs.")


if __name__ == "__main__":
    main()
