"""The compiled step certified level by level, and the other back ends measured against it."""

import argparse
from collections.abc import Sequence
from time import process_time

import numpy as np

import wbc
from benchmarks.speed.recording import Recording, WholeBodyStep, record
from benchmarks.trials import print_table
from wbc.levels import five_levels, solve_with_tasks
from wbc.optimality import kkt_residuals
from wbc.problem import UNKNOWNS
from wbc.records import SOLVED, Result
from wbc.task import merge


def report(arguments: argparse.Namespace) -> None:
    trot = record(2000 if arguments.quick else 10_000)
    sets = {"Trot": trot, "Saturated": trot.saturated(), "Near-singular": trot.straightened()}
    print_table(
        "KKT residuals.",
        ("Ticks", "Count", "Not solved", "Limit active", *(f"Level {n}" for n in range(1, 6))),
        (
            (name, *_certify(ticks, stride))
            for (name, ticks), stride in zip(sets.items(), (1, 3, 3), strict=True)
        ),
    )
    # It never binds, so the answer should be that of the step without it.
    spare = wbc.Task(C=wbc.columns(forces=np.eye(12)[2::3]), d=np.full(4, 1e5))
    print_table(
        "The other solvers.",
        (
            "Back end",
            "Ticks",
            "Median, µs",
            "99th pct.",
            "Gave up",
            "Torque error, N·m: median",
            "worst",
        ),
        (
            (label, name, *_compare(sets[name], backend, tasks))
            for label, backend, tasks in (
                (
                    "`compiled`, with a task of the user's",
                    "compiled",
                    [wbc.UserTask(4, lambda _: spare)],
                ),
                ("`daqp`", "daqp", []),
                ("`osqp`", "osqp", []),
            )
            for name in ("Trot", "Saturated")
        ),
    )


def _certify(ticks: Recording, stride: int) -> list[object]:
    step, residuals, unsolved, limited = WholeBodyStep(ticks), [], 0, 0
    memory = step.memory
    for index, inputs in enumerate(step.inputs):
        step.tick(*inputs)
        if index % stride == 0:
            result = memory.result
            levels = five_levels(memory.dynamics, memory.limits, memory.request)
            x = np.r_[result.acceleration, result.forces.ravel(), result.deformation]
            residuals.append(kkt_residuals([merge(level, UNKNOWNS) for level in levels], x))
            unsolved += result.outcome != SOLVED
            limited += result.iterations > 0
    worst = (f"{value:.0e}" for value in np.max(residuals, axis=0))
    return [len(residuals), unsolved, f"{limited / len(residuals):.0%}", *worst]


def _compare(ticks: Recording, backend: str, tasks: Sequence[wbc.UserTask]) -> list[str]:
    step, result, times, errors = WholeBodyStep(ticks), Result(), [], []
    records = [step.memory[name] for name in ("dynamics", "limits", "request")]
    for inputs in step.inputs[::31]:
        step.tick(*inputs)
        start = process_time()
        solve_with_tasks(*records, result, tasks, backend)
        times.append(1e6 * (process_time() - start))
        if result.outcome == SOLVED:
            errors.append(np.abs(result.torque - step.memory.result.torque).max())
    return [
        *(f"{time:.0f}" for time in np.percentile(times[1:], [50, 99])),
        f"{1 - len(errors) / len(times):.0%}",
        *(f"{error:.0e}" for error in np.percentile(errors, [50, 100])),
    ]
