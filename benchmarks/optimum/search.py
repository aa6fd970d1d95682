"""The best of IPOPT's local optima, over both sequences of contacts and several first guesses."""

import math
from functools import cache, lru_cache
from typing import Any

from benchmarks.optimum.problem import Task, Trot, TrotProblem
from sbip.core.signals import GRAVITY
from sbip.robot import load_robot

LOW_COPPER = 0.126 / 0.854
"""Go2's copper loss by Simplexity's teardown, as a share of that by its robot file."""
COARSE, FINE = 8, 16
"""Intervals in the phase on two feet. The spare phase has half as many."""
_FIRST_PERIODS = (1.8, 3.5)  # in units of √(height/g)


@lru_cache(maxsize=8)
def _problem(robot: str, soft: bool, flight: bool, intervals: int) -> TrotProblem:
    return TrotProblem(load_robot(robot), soft=soft, flight=flight, intervals=intervals)


def _cost(trot: Trot | None) -> float:
    return trot.joules_per_metre if trot else math.inf


@cache
def _free_optimum(robot: str, task: Task, flight: bool) -> Trot | None:
    problem = _problem(robot, task.springs is not None, flight, COARSE)
    beat = math.sqrt(problem.robot.standing_height / GRAVITY)
    return min((problem.solve(task, beat * each) for each in _FIRST_PERIODS), key=_cost)


def _solve_from(robot: str, task: Task, start: Trot, intervals: int) -> Trot | None:
    return _problem(robot, task.springs is not None, start.duty < 0.5, intervals).solve(task, start)


@cache
def cheapest_trot(robot: str, task: Task, intervals: int = FINE) -> Trot | None:
    """None if no trot was found. The search is on the coarse mesh, and its best is refined."""
    if intervals > COARSE:
        start = cheapest_trot(robot, task, max(intervals // 2, COARSE))
        return start and _solve_from(robot, task, start, intervals)
    free, best = Task(task.speed, task.springs, task.copper, task.friction), None
    sequences = (True, False) if task.duty is None else (task.duty < 0.5,)
    for start in sorted((_free_optimum(robot, free, each) for each in sequences), key=_cost):
        if start and _cost(start) < _cost(best):  # holding a figure can only cost more
            trot = start if task == free else _solve_from(robot, task, start, COARSE)
            best = min(best, trot, key=_cost)
    return best


def joules_per_metre(
    robot: str, speed: float, springs: tuple[float, float] | None = None, **task: Any
) -> float:
    """From the battery, with no idle power; NaN if no trot was found. See `Task` for the keys."""
    trot = cheapest_trot(robot, Task(speed, springs, **task))
    return trot.joules_per_metre if trot else math.nan
