"""Steady walks of realistic robots over several seeds, and tables of their means."""

from collections.abc import Callable, Mapping

import numpy as np

import sbip
from benchmarks.conditions import Values
from benchmarks.hazards import Case
from benchmarks.trials import REALISTIC, Bench, Label, Result, column, finished
from sbip.analysis.kpi import heading_velocity

_JUDGED = 4.0  # s, at the end


def realistic(bench: Bench, values: Values, seconds: float, count: int = 0) -> list[sbip.Scenario]:
    """One for each seed. The robot is Go2 unless `values` names another."""
    first = bench.arguments.first_seed
    seeds = bench.some(range(first, first + (count or bench.arguments.seeds)))
    scenario = sbip.Scenario(robot="go2", duration=bench.seconds(seconds))
    return [scenario.with_values(REALISTIC | values | {"seed": seed}) for seed in seeds]


def judged_rows(log: sbip.Log) -> np.ndarray:
    return log["time"] > log["time"][-1] - _JUDGED


def tracking(log: sbip.Log) -> Result:
    """The KPIs of a run that reached its end, and its speed and RMSE over the judged rows."""
    if log.meta["outcome"]["status"] != "completed":
        return {"completed": False}
    judged = judged_rows(log)
    velocity = heading_velocity(log["q"], log["v"])[judged, :2]
    squares = np.mean((velocity - log["command"][judged, :2]) ** 2, axis=0)
    return sbip.kpis(log) | {
        "completed": True,
        "speed": velocity[:, 0].mean(),
        "forward": np.sqrt(squares[0]),
        "planar": np.sqrt(squares.sum()),
    }


def compare(
    bench: Bench,
    title: str,
    groups: Mapping[Label, list[Case]],
    measure: Callable[[Case], Result],
    figures: Mapping[str, str],
) -> None:
    """`figures` are keys and headings. Of the runs that finished: a peak's largest, else means."""
    bench.table(title, "Ground", "Asked, m/s", "Controller", "Finished", *figures.values())
    for label, cases in groups.items():
        runs = bench.run({(): cases}, measure)[()]
        upright = [run for run in runs if run["completed"]] or [{}]
        cells = ((np.max if "peak" in key else np.mean)(column(upright, key)) for key in figures)
        bench.row([*label, finished(runs), *cells])
