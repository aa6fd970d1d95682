"""The paper's 2 × 2 study: a rigid or soft controller under a rigid or soft planner.

A third planner, "lip", is the soft one but for its MPC, whose pendulum stands on rigid ground.

ANYmal C and SOLO12 trot on both of the paper's grounds and up its 10° slope. SOLO12's grounds are
scaled to ANYmal C's sinkage ratio and damping ratio. Each seed draws other small bumps in the
ground and other gain errors in the drives.

    python -m benchmarks.study
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import sbip
from benchmarks.trials import print_table
from sbip.cli.display import cell, progress_bar
from sbip.core.files import fresh_path
from sbip.sweep import Sweep, Workers, run_sweep, sweep_from_table

SPEEDS = {"anymal_c": 0.5, "solo12": 0.3}
STIFFNESS = 1750.0
GROUNDS = {"kd 75": (75.0, 0.0), "kd 150": (150.0, 0.0), "kd 75, 10° up": (75.0, 10.0)}
PAIRS = ("RC-RP", "SC-RP", "RC-LP", "SC-LP", "RC-SP", "SC-SP")  # the controller, then the planner
MEASURES = {
    "heading_rmse": "heading RMSE, m/s",
    "lateral_rmse": "lateral RMSE, m/s",
    "slip_per_metre": "slip per metre",
    "cot": "cost of transport",
}
# Read off the bar charts of De Benedittis, Angelini and Garabini (2025), doi
# 10.1109/TSMC.2024.3504342. Its slip is left out: we do not know over what distance it is.
PAPER = {
    ("kd 75", "heading_rmse"): (0.183, 0.162, math.nan, math.nan, 0.116, 0.110),
    ("kd 75", "lateral_rmse"): (0.077, 0.103, math.nan, math.nan, 0.072, 0.064),
    ("kd 150", "heading_rmse"): (0.080, 0.083, math.nan, math.nan, 0.076, 0.072),
    ("kd 150", "lateral_rmse"): (0.077, 0.101, math.nan, math.nan, 0.060, 0.052),
}
ROUGHNESS, GAIN_ERROR = 0.002, 0.02

Groups = dict[str, list[dict[str, Any]]]
"""For each ground, the sweep's group of each pair."""


def study_of(name: str, duration: float, seeds: int) -> Sweep:
    robot, reference = sbip.load_robot(name), sbip.load_robot("anymal_c")
    mass, size = robot.mass / reference.mass, robot.standing_height / reference.standing_height
    grounds = [
        {
            "stiffness": STIFFNESS * mass / size,
            "damping": damping * mass / math.sqrt(size),
            "slope_deg": slope,
            "roughness": ROUGHNESS * size,
            "roughness_length": size,
        }
        for damping, slope in GROUNDS.values()
    ]
    table = {
        "name": f"study_{name}",
        "robot": name,
        "duration": duration,
        "command": {"forward": SPEEDS[name]},
        "drives": {"gain_error": GAIN_ERROR},
        "sweep": {
            "ground": grounds,
            "controller.planner": ["rigid", "lip", "soft"],
            "controller.contact": ["rigid", "soft"],
            "repeats": seeds,
        },
    }
    return sweep_from_table(table, "study")


def draw_bars(axes: Axes, groups: list[dict[str, Any]], key: str, paper: Any) -> None:
    places, width = np.arange(len(PAIRS)), 0.38
    bounds = [group["kpis"].get(key, {}) for group in groups]
    mean, high = (np.array([each.get(part) for each in bounds], float) for part in ("mean", "high"))
    ours = places - width / 2 * (paper is not None)
    axes.bar(
        ours, mean, width, yerr=high - mean, capsize=3, color="#0072b2", label="sbip, 95 % interval"
    )
    if paper is not None:
        axes.bar(places + width / 2, paper, width, color="#bbbbbb", label="the paper")
    for place, group in zip(ours, groups, strict=True):
        if lost := group["falls"] + group["errors"]:
            text, top = f"{lost}/{group['runs']}\nfailed", axes.get_xaxis_transform()
            axes.text(place, 0.98, text, transform=top, ha="center", va="top", color="#d55e00")
    axes.set_xticks(places, PAIRS, fontsize=8)
    axes.set(xlim=(-0.6, len(PAIRS) - 0.4), ylim=(0, 1.2 * axes.get_ylim()[1]))


def save_figure(name: str, groups: Groups, path: Path) -> None:
    figure = Figure(figsize=(13, 8), layout="constrained")
    panels = figure.subplots(len(GROUNDS), len(MEASURES))
    for row, ground in zip(panels, GROUNDS, strict=True):
        for axes, (key, label) in zip(row, MEASURES.items(), strict=True):
            draw_bars(axes, groups[ground], key, PAPER.get((ground, key)))
            axes.set(title=ground, ylabel=label)
    figure.suptitle(
        f"{name} at {SPEEDS[name]} m/s. R: rigid, S: soft, L: LIP; C: controller, P: planner. "
        "We do not know the paper's robot or speed."
    )
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(path, dpi=110)


def table_rows(name: str, groups: Groups) -> list[list[str]]:
    def entry(ground: str, index: int, key: str) -> str:
        bounds = groups[ground][index]["kpis"].get(key, {})
        text = cell(bounds.get("mean"))
        if bounds.get("high") is not None:
            text += f" ± {bounds['high'] - bounds['mean']:.2g}"
        return text

    return [
        [name, ground, pair, f"{group['falls']}/{group['runs'] - group['errors']}"]
        + [entry(ground, index, key) for key in (*MEASURES, "peak_speed_share")]
        for ground in GROUNDS
        for index, (pair, group) in enumerate(zip(PAIRS, groups[ground], strict=True))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--robots", nargs="+", choices=list(SPEEDS), default=list(SPEEDS))
    parser.add_argument("--duration", type=float, default=10.0)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/study"))
    arguments = parser.parse_args()

    rows, figures, errors = [], [], 0
    for name in arguments.robots:
        sweep = study_of(name, arguments.duration, arguments.seeds)
        with progress_bar(name, len(sweep.scenarios), "runs") as progress:
            results, folder = run_sweep(
                sweep, arguments.out / name, Workers(arguments.jobs), progress=progress
            )
        ordered = iter(results["groups"])
        groups = {ground: [next(ordered) for _ in PAIRS] for ground in GROUNDS}
        figures.append(fresh_path(folder / "study.png"))
        save_figure(name, groups, figures[-1])
        rows += table_rows(name, groups)
        errors += sum(group["errors"] for group in results["groups"])

    headings = ["Robot", "Ground", "Pair", "Fell", *MEASURES.values(), "peak joint speed / limit"]
    print_table("The paper's study: means over the runs that did not fall.", headings, rows)
    print(f"\n{errors} runs gave no result. Saved", *figures)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
