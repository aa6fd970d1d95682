"""The MPC's QP solvers, against PIQP's interior point."""

import numpy as np
import piqp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag

from sbip.planning.dual_qp import solve_program
from sbip.planning.osqp_qp import solve_with_osqp
from sbip.planning.program import whole_hessian
from sbip.planning.records import ONE, Scratch
from tests.planning.replan import just_replanned, replan


def optimum(program):
    size, count = program.variables, program.bounds
    rows, solver = program.bound_rows[:count], piqp.DenseSolver()
    solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = 1e-10
    solver.setup(
        np.asfortranarray(block_diag(whole_hessian(program), np.eye(count))),
        np.append(program.hessian[:size, ONE], np.zeros(count)),
        G=np.asfortranarray(np.hstack([rows[:, :size], np.diag(program.give[:count] ** 0.5)])),
        h_l=program.lower[:count] - rows[:, ONE],
        h_u=program.upper[:count] - rows[:, ONE],
    )
    assert solver.solve() == piqp.PIQP_SOLVED
    return solver.result.x[:size]


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.integers(0, 2**31), st.integers(1, 30), st.integers(1, 50), st.floats(-1, 1))
def test_the_dual_solver_finds_the_optimum_with_hard_and_soft_bounds(seed, size, count, pull):
    """Zero meets the hard bounds, and the soft ones may contradict each other."""
    random, scratch = np.random.default_rng(seed), Scratch()
    program, root = scratch.program, random.normal(size=(size, size))
    program.variables, program.bounds = size, count
    program.hessian[:size, :size] = root @ root.T + 0.1 * np.eye(size)
    program.hessian[:size, ONE] = root @ random.normal(size=size) * 10**pull
    program.bound_rows[:count, :size] = random.normal(size=(count, size))
    program.give[:count] = soft = np.maximum(random.uniform(-1, 1, count), 0)
    program.bound_rows[:count, ONE] = 3 * soft * random.normal(size=count)
    program.lower[:count], program.upper[:count] = random.uniform(0.1, 1, (2, count)) * [[-1], [1]]
    solve_program(program, scratch.solution)
    assert not scratch.solution.capped
    np.testing.assert_allclose(scratch.solution.x[:size], optimum(program), atol=2e-3)


@pytest.mark.parametrize("tick", [250, 290, 330])
@pytest.mark.parametrize("shove", [0.0, 0.8])
def test_both_solvers_find_the_optimum_of_a_real_problem(tick, shove):
    r = just_replanned(tick)
    r.ahead.com_velocity[1] += shove
    replan(r)
    program, solution = r.scratch.program, r.scratch.solution
    size, expected = program.variables, optimum(program)
    assert solution.is_held.any() or not shove
    np.testing.assert_allclose(solution.x[:size], expected, atol=3e-3)
    solve_with_osqp(program, solution)
    np.testing.assert_allclose(solution.x[:size], expected, atol=5e-3)


@pytest.mark.parametrize("solve", [solve_program, solve_with_osqp])
def test_a_failed_solve_does_not_reach_the_next(solve):
    scratch = just_replanned(250).scratch
    program, solution = scratch.program, scratch.solution
    gradient, program.hessian[0, ONE] = program.hessian[0, ONE], np.nan
    solve(program, solution)
    assert np.isnan(solution.x).any()
    program.hessian[0, ONE] = gradient
    solve(program, solution)
    np.testing.assert_allclose(solution.x[: program.variables], optimum(program), atol=5e-3)
