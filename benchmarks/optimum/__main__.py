"""The cheapest periodic trot, by the battery's energy per metre with no idle power.

python -m benchmarks.optimum [--only gait mesh flatness] [--robot go2] [--speeds 1 2.5]
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.optimum.gait import describe
from benchmarks.optimum.problem import Task
from benchmarks.optimum.search import COARSE, FINE, LOW_COPPER, cheapest_trot
from sbip.robot import load_robot


def gait(robot: str, tasks: Sequence[Task]) -> None:
    trots = [cheapest_trot(robot, task) for task in tasks]
    figures = [describe(load_robot(robot), trot) if trot else {} for trot in trots]
    _heading("Pairs are front and rear. Triples of power are abduction, hip and knee.", tasks)
    for name in max(figures, key=len):
        _row(name, (each.get(name) for each in figures))


def mesh(robot: str, tasks: Sequence[Task]) -> None:
    _heading("J/m, by the intervals in half a stride.", tasks)
    for intervals in (COARSE, FINE, 2 * FINE):
        trots = (cheapest_trot(robot, task, intervals) for task in tasks)
        _row(str(intervals * 3 // 2), (trot and trot.joules_per_metre for trot in trots))


def flatness(robot: str, tasks: Sequence[Task]) -> None:
    _heading("Energy over the optimum's with one figure held, on the coarse mesh.", tasks)
    height = load_robot(robot).standing_height
    held = {
        "duty": (0.3, 0.4, 0.49, 0.6),
        "height": [height * share for share in (0.7, 0.85, 1.0, 1.1)],
        "tilt_deg": (1.0,),
        "clearance": (0.06, 0.24),
        "period": (0.8, 0.6, 0.5, 0.4, 0.35, 0.3, 0.25),
    }
    for name, values in held.items():
        for value in values:
            ratios = []
            for task in tasks:
                best = cheapest_trot(robot, task, COARSE)
                trot = cheapest_trot(robot, replace(task, **{name: value}), COARSE)
                ratios.append(trot and best and trot.joules_per_metre / best.joules_per_metre)
            _row(f"{name} {value:.3g}", ratios)


def _heading(title: str, tasks: Sequence[Task]) -> None:
    names = [
        f"{'Springs' if task.springs else 'Floor'}, {task.speed:g} m/s, copper × {task.copper:.2g}"
        for task in tasks
    ]
    print(f"\n{title}\n\n| | {' | '.join(names)} |\n|{' --- |' * (len(tasks) + 1)}")


def _row(name: str, cells: Iterable[object]) -> None:
    texts = (
        "none found" if cell is None else ", ".join(f"{x:.3g}" for x in np.round(cell, 3).ravel())
        for cell in cells
    )
    print(f"| {name} | {' | '.join(texts)} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (gait, mesh, flatness)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--robot", default="go2")
    parser.add_argument("--speeds", nargs="+", type=float, default=[1.0, 2.5])
    parser.add_argument("--springs", nargs=2, type=float, default=[800, 40], metavar=("K", "C"))
    parser.add_argument("--copper", nargs="+", type=float, default=[1.0, LOW_COPPER])
    given = parser.parse_args()
    cases = product((None, tuple(given.springs)), given.speeds, given.copper)
    tasks = [Task(speed, springs, copper) for springs, speed, copper in cases]
    for part in given.only:
        parts[part](given.robot, tasks)
