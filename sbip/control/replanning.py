"""The stages of a replan, where they are other than the compiled QP."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sbip.control import seams, tick
from sbip.control.records import Records
from sbip.core.errors import InputError
from sbip.planning.dual_qp import solve_program
from sbip.planning.forecast import Forecast, Term, add_term, forecast
from sbip.planning.records import Program, Solution
from sbip_kernels.linking import machine_code

TermMaker = Callable[[Forecast], Term | None]
Stages = dict[str, Callable[..., Any]]


def replanning_stages(
    planner: str | seams.Planner, solver: str, terms: Sequence[TermMaker], r: Records
) -> Stages:
    """By the names that `tick.act` calls them."""
    if callable(planner):
        idle: Stages = dict.fromkeys(("pose_mpc", "solve_program"), lambda *_: None)
        return idle | {"adopt_solution": seams.planner_stage(planner, r)}
    pose: Callable[[bool, Records], None] = machine_code(tick.pose_mpc)
    solve: Callable[[Program, Solution], None] = machine_code(solve_program)
    if terms:
        pose = partial(_pose_with_terms, terms)
    if solver == "osqp":
        from sbip.planning.osqp_qp import solve_with_osqp

        solve = solve_with_osqp
    if planner == "nonlinear":
        solve = _refined(solve, partial(pose, False, r), r)
    return {"pose_mpc": pose, "solve_program": solve}


def _pose_with_terms(terms: Sequence[TermMaker], rigid: bool, r: Records) -> None:
    machine_code(tick.pose_mpc)(rigid, r)
    for make in terms:
        term = make(forecast(r.body, r.ahead, r.planning.horizon, r.scratch.model))
        if term is not None:
            add_term(term, r.scratch.program)


def _refined(
    solve: Callable[[Program, Solution], None], pose: Callable[[], None], r: Records
) -> Callable[[Program, Solution], None]:
    try:
        from sbip.planning.nonlinear import refine
    except ImportError:
        raise InputError(
            "the planner 'nonlinear' needs the extra 'nonlinear' (casadi): "
            "in sbip's folder, run pip install '.[nonlinear]'"
        ) from None

    def stage(program: Program, solution: Solution) -> None:
        solve(program, solution)
        refine(r.body, r.planning.horizon, r.scratch, pose)

    return stage
