"""The five levels as `Task`s: joined by a user's own, or solved by a plain back end."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sbip_kernels.compiled import Array, entry_point, is_cached, kernel
from sbip_kernels.structs import Integers
from wbc.hierarchy import solve_hierarchy
from wbc.problem import (
    COLUMNS,
    CONSTANT,
    DEFORMATION,
    FORCES,
    LEVEL,
    LOWER,
    MOST_ROWS,
    TORQUES,
    UNKNOWNS,
    UPPER,
    state_levels,
)
from wbc.records import CAPPED, FAILED, SOLVED, Dynamics, Limits, Request, Result
from wbc.step import finish_result, is_well_posed, scratch_shapes, solve_rows
from wbc.task import NotFiniteError, Task

__all__ = ["UserTask", "columns", "five_levels", "solve_plainly", "solve_with_tasks"]

_BLOCKS = {
    "acceleration": slice(FORCES),
    "forces": slice(FORCES, DEFORMATION),
    "deformation": slice(DEFORMATION, UNKNOWNS),
}
_RECORDS = (Dynamics, Limits, Request, Result)


def columns(**blocks: ArrayLike) -> Array:
    """A matrix over x from its blocks; those left out are zero.

    `acceleration` has 18 columns (Pinocchio's v̇), `forces` 12 (each foot's, in world axes) and
    `deformation` 4 (each foot's desired sinkage).
    """
    parts = {name: np.array(block, float, ndmin=2) for name, block in blocks.items()}
    matrix = np.zeros((max(map(len, parts.values()), default=0), UNKNOWNS))
    for name, part in parts.items():
        if name not in _BLOCKS:
            raise ValueError(f"unknown block {name!r}; choose from {', '.join(_BLOCKS)}")
        place = matrix[:, _BLOCKS[name]]
        if part.shape != place.shape:
            raise ValueError(f"block {name!r} has shape {part.shape}; it must be {place.shape}")
        place[:] = part
    return matrix


@dataclass(frozen=True)
class UserTask:
    """A task that joins one of the five levels. Each tick, `rows` makes it from the dynamics.

    It may return None, to stay out of a tick.
    """

    level: int
    rows: Callable[[Dynamics], Task | None]

    def __post_init__(self) -> None:
        if not isinstance(self.level, int | np.integer) or not 1 <= self.level <= 5:
            raise ValueError(f"a task's level must be 1, 2, 3, 4 or 5, not {self.level!r}")
        if not callable(self.rows):
            raise TypeError("a task's rows must be a function from the dynamics to a Task")
        _machine_code()  # now, and not inside a tick


def solve_with_tasks(
    dynamics: Dynamics,
    limits: Limits,
    request: Request,
    result: Result,
    extra_tasks: Sequence[UserTask] = (),
    backend: str = "compiled",
) -> None:
    """What `solve_step` does, with more tasks or another back end. A NaN anywhere gives FAILED."""
    if not all(map(isinstance, (dynamics, limits, request, result), _RECORDS)):
        # The machine code would not notice.
        raise TypeError("give Dynamics, Limits, Request and Result records, in that order")
    try:
        made = [(extra.level, extra.rows(dynamics)) for extra in extra_tasks]
    except NotFiniteError:
        _fail(result)
        return
    tasks = [(level, task) for level, task in made if task is not None]
    for _, task in tasks:
        if not isinstance(task, Task):
            raise TypeError(f"a task's rows must return a Task or None, not {type(task).__name__}")
        if task.unknowns not in (0, UNKNOWNS):
            raise ValueError(f"{task!r} must have {UNKNOWNS} unknowns: make it with wbc.columns")
    if backend == "compiled":
        _machine_code()(dynamics, limits, request, result, *_arrays_for(tasks))
    else:
        solve_plainly(dynamics, limits, request, result, tasks, backend)


def five_levels(dynamics: Dynamics, limits: Limits, request: Request) -> list[list[Task]]:
    """Highest first."""
    rows = _rows_of(dynamics, limits, request)
    return [[_as_task(rows[rows[:, LEVEL] == level])] for level in range(1, 6)]


def solve_plainly(
    dynamics: Dynamics,
    limits: Limits,
    request: Request,
    result: Result,
    tasks: Sequence[tuple[int, Task]],
    backend: str,
) -> None:
    """`five_levels` through `solve_hierarchy`: the reference for the compiled step."""
    _fail(result)
    if not is_well_posed(dynamics, limits, request):
        return
    try:
        levels = five_levels(dynamics, limits, request)
        for level, task in tasks:
            levels[level - 1].append(task)
        solution = solve_hierarchy(levels, backend)
    except NotFiniteError:
        return
    if solution.levels_solved < 2:
        return
    result.outcome, result.iterations = SOLVED if solution.solved else CAPPED, solution.iterations
    for name, block in _BLOCKS.items():
        result[name].flat = solution.x[block]
    rows = _rows_of(dynamics, limits, request)[TORQUES : TORQUES + 12]
    torque = rows[:, :UNKNOWNS] @ solution.x + rows[:, CONSTANT]
    result.torque, result.slacks = np.clip(torque, -limits.torque, limits.torque), solution.slacks


def _fail(result: Result) -> None:
    result.restore(bytes(Result()))
    result.outcome = FAILED


def _rows_of(dynamics: Dynamics, limits: Limits, request: Request) -> Array:
    rows = np.empty((MOST_ROWS, COLUMNS))
    return rows[: state_levels(dynamics, limits, request, rows)]


def _as_task(rows: Array) -> Task:
    matrix = rows[:, :UNKNOWNS]
    lower, upper = (rows[:, bound] - rows[:, CONSTANT] for bound in (LOWER, UPPER))
    equal = lower == upper
    C, d = np.r_[matrix[~equal], -matrix[~equal]], np.r_[upper[~equal], -lower[~equal]]
    return Task(matrix[equal], upper[equal], C[d != np.inf], d[d != np.inf])


def _arrays_for(tasks: Sequence[tuple[int, Task]]) -> tuple[Array, Array, Integers]:
    """Room for the problem's rows with the tasks' after it, and the solver's scratch."""
    end = MOST_ROWS
    rows = np.zeros((end + sum(len(task.b) + len(task.d) for _, task in tasks), COLUMNS))
    for level, task in tasks:
        for matrix, lower, upper in ((task.A, task.b, task.b), (task.C, -np.inf, task.d)):
            if len(matrix):
                block, end = rows[end : end + len(matrix)], end + len(matrix)
                block[:, :UNKNOWNS], block[:, LEVEL] = matrix, level
                block[:, LOWER], block[:, UPPER] = lower, upper
    numbers, marks = scratch_shapes(len(rows))
    return rows, np.empty(numbers), np.empty(marks, np.int64)


@cache
def _machine_code() -> Any:
    examples = (*(kind() for kind in _RECORDS), *_arrays_for([]))
    if not is_cached(_solve, *examples):
        print("Compiling the solver for added tasks. This happens once.", file=sys.stderr)
    return entry_point(_solve, *examples)


@kernel
def _solve(
    dynamics: Dynamics,
    limits: Limits,
    request: Request,
    result: Result,
    rows: Array,
    numbers: Array,
    marks: Integers,
) -> None:
    result.outcome, result.iterations = FAILED, 0
    if is_well_posed(dynamics, limits, request):
        state_levels(dynamics, limits, request, rows)  # what it leaves empty is on no level
        solve_rows(dynamics, limits, request, rows, numbers, marks, result)
    finish_result(dynamics, limits, request, result)
