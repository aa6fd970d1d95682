"""The MPC with its bilinear moment whole, solved by CasADi from the QP's plan.

The QP leaves out the product of an arm's departure from the horizon and its force's. Here each
node's sum of those is a variable, tied to that product. Costs and bounds are affine in it, so how
they depend on it is found by posing the QP again.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import casadi
import numpy as np

from sbip.core.signals import Array
from sbip.planning.model import find_arm
from sbip.planning.program import whole_hessian
from sbip.planning.records import NODES, ONE, WIDTH, Horizon, Scratch
from sbip.robot.body import Body

_WATCHED = 64  # bounds, the nearest to binding at the QP's plan
_PRODUCTS = ONE // 3  # the most forces that a QP has
_HARD = 1e-8  # the give of a hard bound


def refine(body: Body, horizon: Horizon, scratch: Scratch, pose: Callable[[], None]) -> bool:
    """Move the QP's solution to the optimum. False leaves it as it is."""
    program, model, x = scratch.program, scratch.model, scratch.solution.x
    if not np.isfinite(x).all():
        return False
    unit, size = body.weight * body.height, ONE + 3 * NODES
    gradient, residuals, constants = _constants(scratch)
    slopes = np.zeros((3 * NODES, len(gradient) + len(residuals) + len(constants)))
    for i in range(3 * horizon.nodes):
        horizon.remainder.flat[i] = unit
        pose()
        slopes[i] = np.concatenate(_constants(scratch)) - np.r_[gradient, residuals, constants]
        horizon.remainder[:] = 0.0
    pose()
    crossed, squared, bounded = np.split(slopes, np.cumsum([len(gradient), len(residuals)]), axis=1)

    n, hessian = program.variables, np.eye(size)
    hessian[:n, :n], hessian[ONE:, :n], hessian[:n, ONE:] = (
        whole_hessian(program),
        crossed,
        crossed.T,
    )
    hessian[ONE:, ONE:] = squared @ squared.T + _HARD * np.eye(3 * NODES)
    rows = np.hstack([program.bound_rows[: program.bounds, :ONE], bounded.T])
    lower, upper = (each[: program.bounds] - constants for each in (program.lower, program.upper))
    values = rows[:, :ONE] @ x[:ONE]
    near = np.resize(np.argsort(np.minimum(values - lower, upper - values)), _WATCHED)

    arms, forces = np.zeros((2, 3, _PRODUCTS, WIDTH))
    nodes = np.zeros((NODES, _PRODUCTS))
    bearing = np.flatnonzero(model.force_variable[: 4 * horizon.nodes] >= 0)
    for product, at in enumerate(bearing.tolist()):
        find_arm(at // 4, at % 4, body, horizon, model)
        arms[:, product], nodes[at // 4, product] = model.arm / body.height, 1
        forces[range(3), product, model.force_variable[at] + np.arange(3)] = 1

    given = (
        hessian,
        np.r_[gradient, np.zeros(ONE - n), squared @ residuals],
        rows[near],
        np.sqrt(program.give[near] + _HARD),
        arms.reshape(-1, WIDTH),
        forces.reshape(-1, WIDTH),
        nodes,
    )
    solver, ties = _solver(), np.zeros(3 * NODES)
    with _interrupts_deferred():
        found = solver(
            x0=np.r_[x[:ONE], ties, np.zeros(_WATCHED)],
            p=np.concatenate([each.ravel(order="F") for each in given]),
            lbg=np.r_[ties, lower[near]],
            ubg=np.r_[ties, upper[near]],
        )["x"].full()[:, 0]
    if not solver.stats()["success"]:
        return False
    horizon.remainder = unit * found[ONE:size].reshape(NODES, 3)
    pose()  # the plan is read from the model's rows
    x[:ONE], horizon.remainder[:] = found[:ONE], 0.0
    return True


def _constants(scratch: Scratch) -> tuple[Array, Array, Array]:
    program = scratch.program
    return (
        program.hessian[: program.variables, ONE].copy(),
        program.squares[: program.costs, ONE].copy(),
        program.bound_rows[: program.bounds, ONE].copy(),
    )


@cache
def _solver() -> Any:
    """SQP with the cost's own Hessian. No solve depends on an earlier one, or on the clock."""
    size, symbol = ONE + 3 * NODES, casadi.MX.sym
    shapes = (size, size), (size, 1), (_WATCHED, size), (_WATCHED, 1)
    shapes += (3 * _PRODUCTS, WIDTH), (3 * _PRODUCTS, WIDTH), (NODES, _PRODUCTS)  # type: ignore[assignment]
    given = symbol("given", sum(a * b for a, b in shapes))
    ends = np.cumsum([0, *(a * b for a, b in shapes)]).tolist()
    hessian, gradient, rows, give, arms, forces, nodes = (
        part.reshape(shape)
        for part, shape in zip(casadi.vertsplit(given, ends), shapes, strict=True)
    )
    unknowns = symbol("unknowns", size + _WATCHED)
    z, slack = unknowns[:size], unknowns[size:]
    x = casadi.vertcat(z[:ONE], 1)
    products = casadi.cross((arms @ x).reshape((-1, 3)), (forces @ x).reshape((-1, 3)), 2)
    problem = {
        "x": unknowns,
        "p": given,
        "f": casadi.dot(z, hessian @ z / 2 + gradient) + casadi.sumsqr(slack) / 2,
        "g": casadi.vertcat(z[ONE:] - casadi.vec((nodes @ products).T), rows @ z + give * slack),
    }
    multipliers = symbol("cost"), symbol("ties", 3 * NODES + _WATCHED)
    curvature = casadi.diagcat(hessian, casadi.MX.eye(_WATCHED))
    quiet = dict.fromkeys(("header", "iteration", "status", "time"), False)
    options = {f"print_{what}": value for what, value in quiet.items()} | {
        "hess_lag": casadi.Function("curvature", [unknowns, given, *multipliers], [curvature]),
        "qpsol": "daqp",
        "qpsol_options": {"error_on_fail": False},
        "max_iter": 20,
        "max_iter_ls": 0,
        "tol_pr": 1e-4,
        "tol_du": 1e-3,
        "calc_lam_p": False,
    }
    return casadi.nlpsol("sbip", "sqpmethod", problem, options)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """CasADi would swallow a Ctrl-C, and report one failed solve."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)
