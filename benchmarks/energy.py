"""A realistic Go2's battery energy per metre, its speeds, and how briskly it starts and stops.

    python -m benchmarks.energy [--only battery baselines speeds brisk] [--peer POLICY.toml]

It is blind, and ours runs behind the bridge's stops. Energy has no idle power in it, and is given
for both ends of the range that the copper loss is known within. `benchmarks.optimum` has the least
that any trot takes.
"""

import argparse
from itertools import product

import numpy as np

import sbip
from benchmarks.conditions import Values
from benchmarks.hazards import Case, run_case
from benchmarks.optimum.search import LOW_COPPER
from benchmarks.steady import compare, judged_rows, realistic, tracking
from benchmarks.trials import Bench, Result, column, finished, run_parts
from sbip.analysis.kpi import heading_velocity
from sbip.robot.motors import copper_losses, drive_power

GROUNDS: dict[str, Values] = {
    "floor": {},
    "springs": {"stiffness": 800, "damping": 40},
    "firm sand": {"material": "firm_sand"},
    "loose sand": {"material": "loose_sand"},
    "bouncy springs": {"stiffness": 800, "damping": 8},
    "snow": {"material": "snow"},
}
BASELINES: dict[str, Values] = {
    "SBIP, soft contact": {},
    "LIP, rigid contact": {"controller.planner": "lip", "controller.contact": "rigid"},
    "rigid throughout": {"controller.planner": "rigid", "controller.contact": "rigid"},
}
_DURATION = 8.0
_FIGURES = {
    "high": "J/m, high copper",
    "low": "J/m, low copper",
    "speed": "Speed, m/s",
    "planar": "RMSE, m/s",
    "slip_per_metre": "Slip per metre",
}


def measure(case: Case) -> Result:
    result = tracking(log := run_case(case))
    if not result["completed"]:
        return result
    judged, losses = judged_rows(log), copper_losses(sbip.load_robot(case[0].robot))
    for key, share in (("high", 1.0), ("low", LOW_COPPER)):
        power = drive_power(share * losses, log["torque"][judged], log["v"][judged, 6:])
        result[key] = power.sum(axis=1).mean() / result["speed"]
    leaning = np.sum(log["q"][judged, 3:5] ** 2, axis=1).max()
    return result | {"tilt": np.degrees(np.arccos(1 - 2 * leaning))}


def _cases(bench: Bench, values: Values, who: str = "sbip", count: int = 0) -> list[Case]:
    return [(scenario, who) for scenario in realistic(bench, values, _DURATION, count)]


def _on(ground: str, speed: float) -> Values:
    return {"ground": GROUNDS[ground], "command.forward": speed}


def battery(bench: Bench) -> None:
    who = {"sbip": "sbip"} | ({"the policy": bench.arguments.peer} if bench.arguments.peer else {})
    groups = {
        (ground, speed, name): _cases(bench, _on(ground, speed), choice)
        for ground, speed in product(bench.some(list(GROUNDS)[:3]), bench.some((1.0, 2.5)))
        for name, choice in who.items()
    }
    compare(
        bench,
        "The battery's energy, as means over the runs that finished.",
        groups,
        measure,
        _FIGURES,
    )


def baselines(bench: Bench) -> None:
    grounds = "springs", "bouncy springs", "loose sand", "snow"
    groups = {
        (ground, speed, name): _cases(bench, _on(ground, speed) | values)
        for ground, speed in product(bench.some(grounds), bench.some((1.0, 2.5)))
        for name, values in BASELINES.items()
    }
    compare(bench, "What the ground's model buys.", groups, measure, _FIGURES)


def speeds(bench: Bench) -> None:
    title = "Every tenth of a m/s, on two seeds each, and bends at 0.8 rad/s."
    bench.table(title, "Ground", "Asked, m/s", "Finished", "Speed error, %", "Worst", "Tilt, °")
    bands = [
        (g, a, b, 0.0) for g in ("floor", "firm sand") for a, b in ((3, 10), (11, 25), (26, 30))
    ]
    for ground, first, last, yaw in bench.some(
        [*bands, ("floor", 31, 33, 0), ("floor", 15, 22, 0.8)]
    ):
        asked = [tenths / 10 for tenths in bench.some(range(first, last + 1))]
        cases = [
            case
            for speed in asked
            for case in _cases(bench, _on(ground, speed) | {"command.yaw": yaw}, count=2)
        ]
        runs = bench.run({(): cases}, measure)[()]
        errors = 100 * abs(column(runs, "speed") / [case[0].command.forward for case in cases] - 1)
        figures = np.nanmedian(errors), np.nanmax(errors), np.nanmax(column(runs, "tilt"))
        band = f"{asked[0]} to {asked[-1]}"
        bench.row([ground + ", in a bend" * (yaw > 0), band, finished(runs), *figures])


def start_and_stop(case: Case) -> Result:
    log, (start, stop) = run_case(case), (each.time for each in case[0].schedule)
    time, speed = log["time"], heading_velocity(log["q"], log["v"])[:, 0]
    after = log["q"][time >= stop, 0]
    return {"start": time[np.argmax(speed >= 0.8)] - start, "stop": after.max() - after[0]}


def brisk(bench: Bench) -> None:
    cases = []
    for scenario, who in _cases(bench, {"duration": 5}):
        stop = {"time": 3 + scenario.seed % 10 * 0.04, "velocity": {}}
        schedule = [{"time": 1, "velocity": {"forward": 1}}, stop]
        cases.append((scenario.with_values({"schedule": schedule}), who))
    runs = bench.run({(): cases}, start_and_stop)[()]
    bench.table("Between rest and 1 m/s, on a floor.", "", "Median", "Worst")
    for label, key in (("Seconds to 0.8 m/s", "start"), ("Metres to stop", "stop")):
        bench.row([label, np.median(column(runs, key)), column(runs, key).max()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", metavar="POLICY.toml")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=10_000, help="tuning used those below")
    run_parts(parser, {part.__name__: part for part in (battery, baselines, speeds, brisk)})
