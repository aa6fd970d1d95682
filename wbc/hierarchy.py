"""Strict hierarchies of linear tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wbc.task import Array, Task, merge

BACKENDS = ("compiled", "daqp", "osqp")
_NEGLIGIBLE = 1e-14  # a row or a column this much smaller than its neighbours is rounding
_FAINT = 1e-10  # the solvers' tolerance on rank


@dataclass(frozen=True, eq=False)
class Solution:
    """What `solve_hierarchy` found. `solved` is whether it is optimal for every level."""

    x: Array
    """The optimum; of several, the one of least norm."""
    slacks: Array
    """The norm of what each level leaves unmet."""
    levels_solved: int
    """Fewer than were given if the back end gave up, or could not resolve a level.
    x is then optimal for this many."""
    iterations: int

    @property
    def solved(self) -> bool:
        return self.levels_solved == len(self.slacks)


def solve_hierarchy(tasks: Iterable[Task | Sequence[Task]], backend: str = "compiled") -> Solution:
    """Minimise each level's slack in turn, highest first, leaving the slacks above as they are.

    A level is a task, or a list of tasks. Tasks that do not fit raise ValueError.
    """
    if backend not in BACKENDS:
        raise ValueError(f"unknown backend {backend!r}; choose from {', '.join(BACKENDS)}")
    levels = _as_levels(tasks)
    unknowns = levels[0].unknowns
    units = _variable_units(levels)
    least_norm = Task(np.eye(unknowns), np.zeros(unknowns))
    scaled = [_rescaled(level, units) for level in (*levels, least_norm)]
    if backend == "compiled":
        x, finished, iterations = _solve_compiled(scaled)
    else:
        from wbc import cascade, qp

        solve_qp = qp.solve_with_daqp if backend == "daqp" else qp.solve_with_osqp
        x, finished, iterations = cascade.solve_cascade(scaled, solve_qp)
    x = x * units
    if not np.isfinite(x).all():
        x, finished = np.zeros(unknowns), 0
    slacks = np.array([np.linalg.norm(level.slack(x)) for level in levels])
    return Solution(x, slacks, min(finished, _levels_resolved(levels, units, x)), iterations)


def _levels_resolved(levels: Sequence[Task], units: Array, x: Array) -> int:
    """How many levels come before one that an unknown too faint for the solvers would improve.

    Scaling such a column up is not safe: if it is rounding after all, x becomes enormous.
    """
    faint = np.ones(len(x), bool)
    for index, level in enumerate(levels):
        rows, slack = np.vstack([level.A, level.C]), level.slack(x)
        sizes = np.abs(rows * units).max(axis=0, initial=0.0)
        faint &= sizes <= _FAINT * sizes.max()
        if not faint.any():
            break
        unmet = np.abs(slack) > 1e-9 * (np.abs(rows) @ np.abs(x))
        columns = rows[unmet][:, faint]
        gain = np.abs(slack[unmet] @ columns) / max(np.linalg.norm(slack), 1e-300)
        if np.any(gain > np.maximum(1e-3 * np.linalg.norm(columns, axis=0), 10 * _NEGLIGIBLE)):
            return index
    return len(levels)


def _as_levels(tasks: Iterable[Task | Sequence[Task]]) -> list[Task]:
    if isinstance(tasks, Task):
        raise TypeError("give a list of tasks, highest first")
    groups = [list(level) if isinstance(level, Sequence) else [level] for level in tasks]
    for task in (task for group in groups for task in group):
        if not isinstance(task, Task):
            raise TypeError(f"a level must be a Task or a list of them, not {type(task).__name__}")
    unknowns = next((task.unknowns for group in groups for task in group if task.unknowns), 0)
    if not unknowns:
        raise ValueError("the hierarchy has no task with unknowns")
    return [merge(group, unknowns) for group in groups]


def _variable_units(levels: Sequence[Task]) -> Array:
    """Units that bring each column to order one, so that rank does not depend on the user's."""
    rows = np.abs(np.concatenate([matrix for level in levels for matrix in (level.A, level.C)]))
    sizes = (rows / np.maximum(rows.max(axis=1, keepdims=True), 1e-300)).max(axis=0, initial=0.0)
    return 1.0 / np.where((sizes > _NEGLIGIBLE) & (sizes < 1e-2), sizes, 1.0)


def _rescaled(level: Task, units: Array) -> Task:
    """The level in those units, with its largest entry one, and only the rows that x can affect."""
    A, C = level.A * units, level.C * units
    equality_size, inequality_size = np.abs(A).max(axis=1), np.abs(C).max(axis=1)
    inequality_size[level.d == np.inf] = 0.0
    size = max(equality_size.max(initial=1e-300), inequality_size.max(initial=0.0))
    equal, bound = equality_size > _NEGLIGIBLE * size, inequality_size > _NEGLIGIBLE * size
    return Task(A[equal] / size, level.b[equal] / size, C[bound] / size, level.d[bound] / size)


def _solve_compiled(levels: Sequence[Task]) -> tuple[Array, int, int]:
    from wbc.active_set import LOWER, MARK_LINES, TABLE_LINES, UPPER, VALUE, solve_levels

    unknowns = levels[0].unknowns
    blocks = [matrix for level in levels for matrix in (level.A, level.C)]
    tableau = np.ascontiguousarray(np.concatenate([*blocks, np.eye(unknowns)]).T)
    ends = np.cumsum([len(level.b) + len(level.d) for level in levels], dtype=np.int64)
    rows = tableau.shape[1]
    table = np.zeros((TABLE_LINES, rows))
    table[UPPER, :-unknowns] = np.concatenate([v for level in levels for v in (level.b, level.d)])
    table[LOWER, :-unknowns] = np.concatenate(
        [v for level in levels for v in (level.b, np.full(len(level.d), -np.inf))]
    )
    marks, factor = np.zeros((MARK_LINES, rows), np.int64), np.zeros((unknowns, rows + unknowns))
    cap = 100 + 20 * rows
    finished, changes = solve_levels(tableau, table, marks, factor, ends, unknowns, rows, cap)
    return table[VALUE, -unknowns:], finished, changes
