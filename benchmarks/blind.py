"""Walking on noisy on-board sensors alone, on ground of which the controller is told nothing.

python -m benchmarks.blind [--only tracking ground changes materials lab endurance still]
"""

import argparse
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import sbip
from benchmarks.rigid_filter import read_inputs, tuned_errors
from benchmarks.trials import (
    GROUNDS,
    NOISE,
    SPEEDS,
    Bench,
    Result,
    column,
    finished,
    ground_name,
    judge,
    run_parts,
    trot,
    trot_on_ratio,
)
from sbip.analysis.kpi import SETTLING_TIME, heading_velocity
from sbip.runner.locomotion import controller_for
from sbip.scenario import Scenario
from sbip.soil.materials import MATERIALS

BLIND = NOISE | {"drives.delay": 0.005}
LAB = {
    "ground": {"material": "sand", "slope_deg": 10},
    "sensors.encoder_offset": 0.03,
    "sensors.imu_tilt_deg": 2,
    "drives.gain_error": 0.1,
    "drives.delay": 0.01,
    "payload": {"mass": 3, "position": [0.15, 0, 0]},
}
MATERIAL_SPEEDS = {"anymal_c": 0.4, "go2": 0.4, "solo12": 0.2}
DURATION = 10.0


def blinded(bench: Bench, scenario: Scenario, changes: Any = (), seeds: int = 0) -> list[Scenario]:
    return [
        scenario.with_values(BLIND | dict(changes) | {"seed": seed})
        for seed in bench.some(range(seeds or bench.arguments.seeds))
    ]


def span(values: np.ndarray, form: str = ".3f") -> str:
    return f"{values.min():{form}} to {values.max():{form}}"


def estimate_velocity(scenario: Scenario) -> Result:
    log = sbip.run(scenario)
    truth = heading_velocity(log["q"], log["v"])
    truth[:, 2] = Rotation.from_quat(log["q"][:, 3:7]).apply(log["v"][:, :3].copy())[:, 2]
    settled = log["time"] >= min(SETTLING_TIME, log["time"][-1] / 2)
    squares = np.mean((log["estimated_velocity"] - truth)[settled] ** 2, axis=0)
    return judge(scenario, log) | {
        "horizontal": np.sqrt(squares[:2].sum()),
        "vertical": np.sqrt(squares[2]),
        "inputs": read_inputs(sbip.load_robot(scenario.robot), log),
    }


def tracking(bench: Bench) -> None:
    told = {
        (name, ground_name(ground)): [trot(name, ground, bench.seconds(DURATION))]
        for name in bench.robots
        for ground in (*GROUNDS[name], None)
    }
    references = bench.run(told)
    groups = {label: blinded(bench, scenario) for label, (scenario,) in told.items()}
    results = bench.run(groups, estimate_velocity)
    bench.table(
        "Velocity RMSE in m/s, heading and lateral, against a run with the true state and a known "
        "ground.",
        *("Robot", "Ground", "Finished", "Told", "Blind, mean", "Ratio"),
    )
    for label, runs in results.items():
        told_errors, errors = (
            np.array([column(each, "heading_rmse"), column(each, "lateral_rmse")])
            for each in (references[label], runs)
        )
        ratios = np.hypot(*errors) / np.hypot(*told_errors)
        means = ["{:.3f}, {:.3f}".format(*each.mean(axis=1)) for each in (told_errors, errors)]
        bench.row([*label, finished(runs), *means, span(ratios, ".2f")])

    logs = {
        label: [[run["inputs"] for run in runs if run["completed"]]]
        for label, runs in results.items()
    }
    baselines = bench.run(logs, tuned_errors)
    bench.table(
        "RMS error of the estimated base velocity in m/s, beside a rigid-contact Kalman filter "
        "tuned on the same logs.",
        *("Robot", "Ground", "Horizontal", "Vertical", "In all", "Worst seed"),
        *("Rigid filter: horizontal", "vertical", "in all"),
    )
    for label, runs in results.items():
        ours, theirs = (
            np.array([column(each, "horizontal"), column(each, "vertical")])
            for each in (runs, baselines[label])
        )
        pooled, worst = np.sqrt(np.mean(ours**2, axis=1)), np.hypot(*ours).max()
        figures = [*pooled, np.hypot(*pooled), worst, *theirs[:, 0], np.hypot(*theirs[:, 0])]
        bench.row([*label, *(f"{x:.3f}" for x in figures)])


def estimate_ground(scenario: Scenario) -> Result:
    controller = controller_for(scenario, sbip.load_robot(scenario.robot))
    return judge(scenario, sbip.run(scenario, controller)) | {
        key: getattr(controller.ground, key) / getattr(scenario.ground, key) - 1
        for key in ("stiffness", "damping")
    }


def ground(bench: Bench) -> None:
    groups = {
        (name, ratio): blinded(bench, trot_on_ratio(name, ratio, 2.0))
        for name in bench.robots
        for ratio in bench.some((0.05, 0.15, 0.25, 0.35))
    }
    bench.table(
        "Errors of the believed ground after 2 s of trot.",
        *("Robot", "Sinkage ratio", "Finished", "Stiffness, %", "Damping, %"),
    )
    for label, runs in bench.run(groups, estimate_ground).items():
        stiffness, damping = 100 * column(runs, "stiffness"), 100 * column(runs, "damping")
        bench.row([*label, finished(runs), span(stiffness, "+.1f"), span(damping, "+.1f")])


def keeping_pace(bench: Bench, title: str, groups: dict[Any, list[Scenario]]) -> None:
    bench.table(
        title,
        *("Robot", "Case", "Finished", "Command, m/s", "Mean speed, m/s", "Slip per metre, mean"),
        *("Cost of transport, mean", "Peak joint speed / limit"),
    )
    for label, runs in bench.run(groups).items():
        command, speeds = groups[label][0].command.forward, column(runs, "mean_speed")
        means = [column(runs, key).mean() for key in ("slip_per_metre", "cot")]
        fastest = column(runs, "peak_speed_share").max()
        bench.row([*label, finished(runs), command, span(speeds), *means, fastest])


def changes(bench: Bench) -> None:
    groups = {}
    for name in bench.robots:
        soft = trot_on_ratio(name, 0.25, DURATION).ground
        patch = {"stiffness": soft.stiffness, "damping": soft.damping}
        rigid, path = trot(name, None, bench.seconds(1.2 * DURATION)), SPEEDS[name] * DURATION
        # Each seed meets the edges at another phase of the gait.
        groups[name, "rigid, soft, rigid"] = [
            scenario.with_values(
                {"ground.patches": [patch | {"x_min": edge * path, "x_max": (edge + 0.45) * path}]}
            )
            for scenario in blinded(bench, rigid)
            for edge in [0.25 + 0.006 * scenario.seed]
        ]
        # A path that strays would take all four feet onto one ground, so this run is short.
        split = {"ground.patches": [patch | {"y_min": 0}], "duration": bench.seconds(8.0)}
        groups[name, "left feet soft, right rigid"] = blinded(bench, rigid, split)
    keeping_pace(bench, "Between rigid ground and sinkage ratio 0.25.", groups)


def materials(bench: Bench) -> None:
    groups = {
        (name, material): blinded(
            bench,
            trot(name, None, bench.seconds(DURATION)),
            {"ground.material": material, "command.forward": MATERIAL_SPEEDS[name]},
        )
        for name in bench.robots
        for material in MATERIALS
    }
    keeping_pace(bench, "On each material.", groups)


def lab(bench: Bench) -> None:
    scenario = trot("go2", None, bench.seconds(DURATION)).with_values({"command.forward": 0.4})
    groups = {
        ("go2", f"foot sensors {feet}"): blinded(
            bench, scenario, LAB | {"sensors.foot_forces": feet}
        )
        for feet in ("absent", "zero", "stuck", "drifting")
        if "go2" in bench.robots
    }
    title = (
        "Up 10° of sand with 0.03 rad of encoder error, 2° of IMU tilt, 10 % of torque-gain "
        "error, 3 kg mounted 15 cm forward and 10 ms of delay."
    )
    keeping_pace(bench, title, groups)


def drift(scenario: Scenario) -> Result:
    """Means over 20 equal windows, leaving out the start."""
    log = sbip.run(scenario)
    settled = log["time"] >= min(SETTLING_TIME, log["time"][-1] / 2)
    height, compliance = (
        np.array([window.mean() for window in np.array_split(values[settled], 20)])
        for values in (log["q"][:, 2], 1 / log["estimated_stiffness"])
    )
    return judge(scenario, log) | {
        "height": np.ptp(height),
        "first": 1 / compliance[0],
        "last": 1 / compliance[-1],
    }


def endurance(bench: Bench) -> None:
    seeds = bench.arguments.long_seeds
    groups = {
        (name, ground_name(GROUNDS[name][0])): blinded(
            bench, trot(name, GROUNDS[name][0], bench.seconds(600.0)), seeds=seeds
        )
        for name in bench.robots
    }
    bench.table(
        f"Ten minutes of trot, as means over 30 s; seeds: {seeds}.",
        *(
            "Robot",
            "Ground",
            "Finished",
            "Range of the height, mm",
            "Stiffness at first",
            "at last",
        ),
    )
    for label, runs in bench.run(groups, drift).items():
        height, first, last = (column(runs, key) for key in ("height", "first", "last"))
        bench.row([*label, finished(runs), 1e3 * height.max(), first.mean(), last.mean()])


def wander(scenario: Scenario) -> Result:
    log = sbip.run(scenario)
    return judge(scenario, log) | {"wander": np.hypot(*(log["q"] - log["q"][0])[:, :2].T).max()}


def still(bench: Bench) -> None:
    groups = {
        (name, ground_name(GROUNDS[name][0])): blinded(
            bench, trot(name, GROUNDS[name][0], bench.seconds(60.0)), {"command.forward": 0}
        )
        for name in bench.robots
    }
    bench.table("A minute at zero command.", "Robot", "Ground", "Finished", "Furthest, m")
    for label, runs in bench.run(groups, wander).items():
        furthest = column(runs, "wander")
        bench.row([*label, finished(runs), span(furthest)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--long-seeds", type=int, default=1, help="for the ten-minute runs")
    parts = (tracking, ground, changes, materials, lab, endurance, still)
    run_parts(parser, {part.__name__: part for part in parts})
