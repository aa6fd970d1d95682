"""The MPC's model and its QP, on problems posed in the middle of a walk."""

import daqp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from sbip.control.senses import new_records
from sbip.core.signals import GRAVITY
from sbip.planning.box_qp import solve_box_qp
from sbip.planning.mpc import evaluate
from sbip.planning.osqp_qp import solve_with_osqp
from sbip.planning.preview import within_shear_strength
from sbip.planning.records import INTERVALS, VARIABLES, FootState, Problem, Solution
from tests.control.walking import FORWARD, controller, recorded, robot
from tests.planning.replan import replan

any_phase = pytest.mark.parametrize("tick", [250, 290, 330])


def just_replanned(tick):
    """The controller's memory at its first plan after this tick of a trot on 800 N/m."""
    scenario, _, observations = recorded(False)
    driver = controller(scenario)
    for row, seen in enumerate(observations):
        driver.step(seen, FORWARD)
        if row >= tick and driver.telemetry["replanned"][0]:
            return driver._records
    raise AssertionError("the controller never planned again")


def planned(memory):
    """The ZMP of each interval, and the CoM's velocity at each node."""
    problem, solution = memory.planning.problem, memory.planning.solution
    return tuple(
        np.array([evaluate(problem, solution, row) for row in rows])
        for rows in (problem.zmp, problem.velocity)
    )


def integrate(memory, stiffness, damping):
    """The bilinear equations on level ground, under the planned loads and ZMPs.

    Gives the CoM's horizontal velocity, its height and the four sinkages at each node.
    """
    preview, ahead = memory.planning.preview, memory.ahead
    zmps, velocities = planned(memory)
    surface, mass = memory.terrain.surface, ahead.mass

    def rates(_, state, push, shares, zmp, reaction):
        position, velocity, height, climb, *sinkage = state
        arm = height - shares @ (surface - sinkage)
        sinking = (mass * push * shares - stiffness * np.array(sinkage)) / damping
        return [velocity, push / arm * (position - zmp) + reaction, climb, push - GRAVITY, *sinking]

    states = [[0j, velocities[0], ahead.com[2], ahead.com_velocity[2], *preview.sinkage[0]]]
    for k in range(INTERVALS):
        held = preview.gain[k] * preview.arm[k], preview.share[k], zmps[k], preview.reaction[k]
        span = preview.time[k : k + 2]
        states.append(solve_ivp(rates, span, states[-1], args=held, rtol=1e-9, atol=1e-11).y[:, -1])
    states = np.array(states)
    return states[:, 1], states[:, 2].real, states[:, 4:].real


def lip_velocities(memory):
    """The linear inverted pendulum's closed form, under the planned ZMPs."""
    preview = memory.planning.preview
    zmps, velocities = planned(memory)
    rate = np.sqrt(GRAVITY / (memory.ahead.com[2] - memory.terrain.surface.mean()))
    position, found = 0j, [velocities[0]]
    for zmp, reaction, dt in zip(zmps, preview.reaction, np.diff(preview.time), strict=True):
        pivot, cosh, sinh = zmp - reaction / rate**2, np.cosh(rate * dt), np.sinh(rate * dt)
        arm = position - pivot
        position = pivot + arm * cosh + found[-1] / rate * sinh
        found.append(arm * rate * sinh + found[-1] * cosh)
    return np.array(found)


@any_phase
def test_the_prediction_matches_an_integration_of_the_bilinear_equations(tick):
    memory = just_replanned(tick)
    memory.terrain.slope, memory.terrain.surface = 0, 0
    memory.terrain.elastic, memory.terrain.lag = 1 / 800, 40 / 800
    replan(memory)
    preview, predicted = memory.planning.preview, planned(memory)[1]
    velocity, height, sinkage = integrate(memory, 800, 40)
    assert sinkage.max() > 0.07
    np.testing.assert_allclose(preview.sinkage, sinkage, atol=1e-7)
    np.testing.assert_allclose(preview.com_height, height, atol=1e-7)
    # The MPC holds the pendulum's height at its mean over each interval, and the pendulum is
    # unstable, so a small error grows along the window. A LIP's is far larger.
    error = np.abs(predicted - velocity)
    assert error[: INTERVALS // 2].max() < 3e-3
    assert error.max() < 0.3 * np.abs(lip_velocities(memory) - velocity).max()


@any_phase
def test_the_sbip_tends_to_the_lip_as_the_ground_stiffens(tick):
    memory = just_replanned(tick)
    ahead, terrain = memory.ahead, memory.terrain
    terrain.slope, terrain.surface = 0, 0
    ahead.com_velocity[2], memory.planning.trunk.height = 0, ahead.position[2]
    gaps = []
    for stiffness in (1e3, 1e4, 1e5, 1e6, np.inf):
        terrain.elastic, terrain.lag = 1 / stiffness, 40 / stiffness
        ahead.foot[:, 2] = np.minimum(ahead.foot[:, 2], 0) * 0.1
        replan(memory)
        gaps.append(np.abs(planned(memory)[1] - lip_velocities(memory)).max())
    assert gaps[0] > 0.02
    assert np.all(np.array(gaps[1:-1]) < 0.3 * np.array(gaps[:-2]))
    assert gaps[-1] < 1e-8


def optimum(problem):
    """By DAQP, a dual active-set solver."""
    size = problem.count
    hessian = np.tril(problem.hessian[:size, :size])
    vectors = (np.array(problem[name][:size]) for name in ("gradient", "upper", "lower"))
    gradient, upper, lower = vectors
    hessian += np.tril(hessian, -1).T
    x, _, flag, _ = daqp.solve(hessian, gradient, np.eye(size), upper, lower, primal_tol=1e-10)
    assert flag == 1
    return x


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(0, 2**31), st.integers(1, VARIABLES), st.floats(0, 2), st.floats(-1, 2))
def test_the_box_qp_finds_the_optimum(seed, size, spread, pull):
    """Some boxes leave out zero, and some have no width."""
    random, problem = np.random.default_rng(seed), Problem()
    root = random.normal(size=(size, size)) * np.logspace(0, spread, size)
    problem.count = size
    problem.hessian[:size, :size] = np.tril(root @ root.T + 0.1 * np.eye(size))
    problem.gradient[:size] = root @ random.normal(size=size) * 10**pull
    problem.lower[:size] = random.uniform(-1, 0.2, size)
    problem.upper[:size] = problem.lower[:size] + np.maximum(random.uniform(-0.2, 2, size), 0)
    workspace = Solution()
    solution = workspace.x[:size]

    solve_box_qp(problem, workspace, 1)
    assert np.all((problem.lower[:size] <= solution) & (solution <= problem.upper[:size]))
    assert solve_box_qp(problem, workspace, 1000)
    np.testing.assert_allclose(solution, optimum(problem), atol=1e-6)


@any_phase
@pytest.mark.parametrize("shove", [0.0, 0.8])
def test_both_solvers_find_the_optimum_of_a_real_problem(tick, shove):
    memory = just_replanned(tick)
    memory.ahead.com_velocity[1] += shove
    replan(memory)
    problem, solution = memory.planning.problem, memory.planning.solution
    size, expected = problem.count, optimum(problem)
    if shove:
        assert np.isclose(expected, problem.upper[:size]).any()
    np.testing.assert_allclose(solution.x[:size], expected, atol=1e-6)
    solve_with_osqp(problem, solution)
    np.testing.assert_allclose(solution.x[:size], expected, atol=5e-3)


def test_a_failed_osqp_solve_does_not_reach_the_next():
    problem, solution = just_replanned(250).planning.problem, Solution()
    gradient = problem.gradient[0]
    problem.gradient[0] = np.nan
    solve_with_osqp(problem, solution)
    assert np.isnan(solution.x).all()
    problem.gradient[0] = gradient
    solve_with_osqp(problem, solution)
    np.testing.assert_allclose(solution.x[: problem.count], optimum(problem), atol=5e-3)


@pytest.mark.parametrize("tick", [255, 270, 350])
def test_a_shove_moves_the_next_footholds_its_way(tick):
    memory = just_replanned(tick)
    problem, solution, places = memory.planning.problem, memory.planning.solution, []
    for shove in (0.0, 0.3):
        memory.ahead.com_velocity[1] += shove
        replan(memory)
        legs = np.flatnonzero(memory.planning.schedule.state == FootState.SWING)
        assert legs.size
        footholds = [evaluate(problem, solution, problem.foothold[leg, 0]) for leg in legs]
        places.append(np.mean(footholds).imag)
    assert places[1] > places[0] + 0.02


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    change=st.complex_numbers(min_magnitude=0.01, max_magnitude=2),
    slope=st.complex_numbers(max_magnitude=0.3),
    strength=st.floats(0.4, 0.9),
)
def test_planned_thrust_and_the_slope_together_keep_within_the_shear_strength(
    change, slope, strength
):
    body = new_records(robot("go2"), None, 400, None).body
    borne = within_shear_strength(change, slope, strength, body)
    shear = abs(slope + borne / body.pace)
    assert shear < strength + 1e-9 and borne / abs(borne) == pytest.approx(change / abs(change))
    assert borne == pytest.approx(change) or shear == pytest.approx(strength)


def test_the_lip_planner_is_the_sbip_with_no_sinkage():
    memory = just_replanned(290)
    memory.orders.soft_pendulum = False
    replan(memory)
    on_springs = planned(memory)[0]
    assert not memory.planning.preview.sinkage.any()
    memory.terrain.elastic = 0
    replan(memory)
    np.testing.assert_array_equal(planned(memory)[0], on_springs)
