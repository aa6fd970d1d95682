"""The MPC's QP solved by OSQP, set up afresh each time so that no solve bears on the next."""

import numpy as np
import osqp
from scipy import linalg, sparse

from sbip.planning.program import whole_hessian
from sbip.planning.records import ONE, Program, Solution
from wbc.qp import solve_interruptibly


def solve_with_osqp(program: Program, solution: Solution) -> None:
    """The solution is NaN if OSQP does not find the optimum.

    The Hessian is too ill-conditioned for ADMM, so OSQP is given the whitened variables y = Lᵀ·x,
    with H = L·Lᵀ, and a slack for each soft bound.
    """
    size, count = program.variables, program.bounds
    hessian, rows, give = program.hessian[:size], program.bound_rows[:count], program.give[:count]
    solution.x[:], solution.capped = np.nan, False
    if not np.isfinite(hessian.sum() + rows.sum()):
        return
    colouring = linalg.inv(linalg.cholesky(whole_hessian(program)))
    bounded = np.hstack([rows[:, :size] @ colouring, np.diag(np.sqrt(give))[:, give > 0]])
    scale = 1 / np.linalg.norm(bounded, axis=1)
    gradient = np.zeros(bounded.shape[1])
    gradient[:size] = hessian[:, ONE] @ colouring
    solver = osqp.OSQP(algebra="builtin")
    solver.setup(
        sparse.identity(len(gradient), format="csc"),
        gradient,
        sparse.csc_matrix(scale[:, None] * bounded),
        scale * (program.lower[:count] - rows[:, ONE]),
        scale * (program.upper[:count] - rows[:, ONE]),
        eps_abs=1e-6,
        eps_rel=1e-6,
        max_iter=20_000,
        adaptive_rho_interval=25,  # by iterations, not by the clock, so that runs repeat
        verbose=False,
    )
    result = solve_interruptibly(solver)
    if result.info.status in ("solved", "solved inaccurate"):
        solution.x[:] = 0.0
        solution.x[:size], solution.x[ONE] = colouring @ result.x[:size], 1.0
