"""Hard cases: very soft ground, speed, slopes, pushes, a payload, and ground believed wrongly.

A run lasts 20 s. It counts as walking if the robot does not fall, stays within its joints' torque
and speed limits, keeps to the command, and slips by under 0.3 m per metre.

    python -m benchmarks.edges [--only softest speed slope push payload belief]
"""

import argparse
from collections.abc import Iterator
from functools import partial

import numpy as np

import sbip
from benchmarks.trials import (
    GROUNDS,
    Bench,
    Label,
    column,
    finished,
    ground_name,
    run_parts,
    trot,
    trot_on_ratio,
)
from sbip.core.signals import GRAVITY
from sbip.scenario import Scenario
from sbip.sweep.challenges import CHALLENGES

DURATION = 20.0
SOFTEST = {"anymal_c": 0.45, "go2": 0.6, "solo12": 0.55}
FASTEST = {"anymal_c": (1.0, (5000, 100)), "go2": (2.0, (1500, 50))}
PUSHES = {"anymal_c": 0.6, "go2": 0.9}
PAYLOAD = 0.4
WORST = {
    "Heading RMSE, m/s": ("heading_rmse", np.max),
    "Slip per metre": ("slip_per_metre", np.max),
    "Peak torque / limit": ("peak_torque_share", np.max),
    "Peak joint speed / limit": ("peak_speed_share", np.max),
    "Least knee clearance, m": ("knee_clearance", np.min),
    "Least trunk clearance, m": ("trunk_clearance", np.min),
}

Cases = Iterator[tuple[str, list[Scenario]]]


def softest(name: str, duration: float) -> Cases:
    yield f"sinkage ratio {SOFTEST[name]}", [trot_on_ratio(name, SOFTEST[name], duration)]


def speed(name: str, duration: float) -> Cases:
    if name in FASTEST:
        forward, ground = FASTEST[name]
        scenario = trot(name, ground, duration).with_values({"command.forward": forward})
        yield f"{forward} m/s on {ground_name(ground)}", [scenario]


def slope(name: str, duration: float) -> Cases:
    anymal = sbip.load_robot("anymal_c")
    papers = anymal.mass * GRAVITY / (2 * GROUNDS["anymal_c"][0][0] * anymal.standing_height)
    for degrees, ratio in ((20, 0.15), (10, papers)):
        cases = CHALLENGES["slope"].cases(
            trot_on_ratio(name, ratio, duration), sbip.load_robot(name), None
        )
        for way, scenario in zip(("up", "down", "across"), cases(degrees), strict=True):
            yield f"{degrees}° {way}, sinkage ratio {ratio:.2f}", [scenario]


def push(name: str, duration: float) -> Cases:
    if name in PUSHES:
        cases = CHALLENGES["push"].cases(
            trot_on_ratio(name, 0.2, duration), sbip.load_robot(name), None
        )
        quarters = cases(PUSHES[name])
        times = [scenario.pushes[0].time for scenario in quarters]
        eighths = times[0] + np.arange(8) * (times[1] - times[0]) * len(quarters) / 8
        pushed = [quarters[0].with_values({"pushes.0.time": time}) for time in eighths.tolist()]
        yield f"sideways push of {PUSHES[name]} m/s at 8 phases, sinkage ratio 0.2", pushed


def payload(name: str, duration: float) -> Cases:
    robot, ground = sbip.load_robot(name), GROUNDS[name][0]
    load = {"mass": PAYLOAD * robot.mass, "position": [0.0, 0.0, float(robot.trunk[1][2])]}
    scenario = trot(name, ground, duration).with_values({"payload": load})
    yield f"{100 * PAYLOAD:.0f} % payload on the back, on {ground_name(ground)}", [scenario]


def belief(name: str, duration: float) -> Cases:
    ground = GROUNDS[name][0]
    for factor in (0.5, 2):
        scenario = trot(name, ground, duration).with_values({"controller.stiffness_factor": factor})
        yield f"told {factor} times the stiffness of {ground_name(ground)}", [scenario]


def tabulate(bench: Bench, part: str) -> None:
    groups: dict[Label, list[Scenario]] = {
        (name, case): bench.some(scenarios)
        for name in bench.robots
        for case, scenarios in bench.some(PARTS[part](name, bench.seconds(DURATION)))
    }
    if part == bench.arguments.only[0]:
        title = "The worst of each row's runs. Clearances are from the undeformed surface."
        bench.table(title, "Robot", "Case", "Finished", "Walked", *WORST, "First failure")
    for label, runs in bench.run(groups).items():
        failures = [run["failure"] for run in runs if run["failure"]]
        figures = [worst(column(runs, key)) for key, worst in WORST.values()]
        walked = f"{len(runs) - len(failures)}/{len(runs)}"
        bench.row([*label, finished(runs), walked, *figures, next(iter(failures), None)])


PARTS = {part.__name__: part for part in (softest, speed, slope, push, payload, belief)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    run_parts(parser, {part: partial(tabulate, part=part) for part in PARTS})
