"""The nonlinear MPC, on problems that a walking robot really met."""

import signal
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import sbip
from sbip.control.records import Records
from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY
from sbip.planning.nonlinear import NonlinearPlanner
from sbip.planning.records import INTERVALS, FootState
from sbip.runner.locomotion import controller_for
from tests.planning.replan import adopt, replan

RUNS = {
    "turning on a slope": {"command.yaw": 0.5, "command.lateral": 0.1, "ground.slope_deg": 8},
    "pushed": {"ground.stiffness": 5000, "pushes": [{"time": 1.2, "lateral": 0.5}]},
    "walk": {"controller.gait": "walk", "command.forward": 0.2},
    "flight": {"controller.gait": "flying_trot", "ground.stiffness": 5000, "duration": 2.5},
    "standing": {"command.forward": 0.0, "duration": 0.2},
}


@cache
def moments(name):
    """Eight copies of the controller's memory, from the last 40 plans of a run."""
    scenario = sbip.load_scenario("go2_soft").with_values({"duration": 1.7, **RUNS[name]})
    controller, copies = controller_for(scenario, sbip.load_robot(scenario.robot)), []

    class Spy:
        def step(self, observation, velocity):
            command = controller.step(observation, velocity)
            if controller.telemetry["replanned"][0]:
                copies.append(controller._records.copy())
            return command

    assert sbip.run(scenario, Spy()).meta["outcome"]["status"] == "completed"
    return copies[-40::5]


class Bench:
    """A planner on a memory into which any moment can be loaded."""

    def __init__(self, **freedoms):
        self._records = r = Records()
        self.planning, self.body, self.ahead = r.planning, r.body, r.ahead
        self.terrain, self.plan = r.terrain, r.planning.plan
        self.mpc = NonlinearPlanner(r.body, r.tuning, r.ahead, r.terrain, r.planning, **freedoms)

    def load(self, moment, kick=0j):
        """Pose and solve the QP, with `kick` added to the robot's velocity."""
        self._records.restore(bytes(moment))
        for velocity in (self.ahead.velocity, self.ahead.com_velocity):
            velocity[:2] += kick.real, kick.imag
        replan(self._records)
        adopt(self._records)
        return self.plan.copy()


@pytest.fixture(scope="module")
def pinned():
    return Bench(vertical=False, timing=False)


@pytest.fixture(scope="module")
def free():
    return Bench()


def assert_same_optimum(bench, qp):
    bench.plan.base_velocity = bench.plan.load_factor = np.nan
    assert bench.mpc.refine()
    for name in ("time", "base_velocity", "foothold", "offset", "load_factor"):
        assert bench.plan[name] == pytest.approx(qp[name], abs=1e-3), name
    assert bench.plan.haste == 0 and not bench.plan.sets_lift


@pytest.mark.parametrize("name", RUNS)
def test_pinned_it_finds_the_optimum_of_the_qp(pinned, name):
    for moment in moments(name):
        assert_same_optimum(pinned, pinned.load(moment))
        sinkage = pinned.mpc.solution["state"]["sinkage"] * pinned.body.height
        assert sinkage == pytest.approx(pinned.planning.preview.sinkage, abs=1e-7)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 7), st.complex_numbers(max_magnitude=0.8))
def test_they_agree_when_a_kick_drives_the_qp_to_its_bounds(pinned, index, kick):
    assert_same_optimum(pinned, pinned.load(moments("pushed")[index], kick))


def test_the_reference_finds_the_optimum_when_the_qp_is_wrong(pinned):
    qp = pinned.load(moments("pushed")[0], 0.3j)
    pinned.planning.solution.x[:] = 0.0
    assert_same_optimum(pinned, qp)


def test_the_optimum_obeys_the_differential_equations(free):
    free.load(moments("pushed")[0], 0.6j)
    assert free.mpc.refine()
    state, control = free.mpc.solution["state"], free.mpc.solution["control"]
    preview, terrain, ahead = free.planning.preview, free.terrain, free.ahead
    length, time = free.body.height, free.plan.time
    speed, shifts = length / free.body.time_scale, free.mpc._shift_variables()
    assert abs(free.plan.haste) > 0.01

    def rates(_, y, k):
        position, velocity, height, rising, *sinkage = y
        push, share = control["push"][k] * GRAVITY, preview.share[k]
        zmp = share @ state["foot"][k + 1] * length
        zmp += free.planning.problem.zmp[k, shifts[k]] @ control["shift"][k]
        arm = height - share @ (terrain.surface - sinkage)
        legs = preview.reaction[k] * preview.arm[k] / arm * (1 + free.plan.haste)
        sinking = (terrain.elastic * ahead.mass * push * share - sinkage) / terrain.lag
        return [velocity, push / arm * (position - zmp) + legs, rising, push - GRAVITY, *sinking]

    def in_si(node):
        height = node["height"] * length + ahead.com[2]
        motion = node["position"] * length, node["velocity"] * speed, height, node["rising"] * speed
        return np.array([*motion, *node["sinkage"] * length])

    for k in range(INTERVALS):
        end = solve_ivp(rates, time[k : k + 2], in_si(state[k]), args=(k,), rtol=1e-9, atol=1e-11)
        assert end.y[2:, -1] == pytest.approx(in_si(state[k + 1])[2:], abs=1e-6)
        # The program holds the pendulum's height at its mean over the interval.
        assert end.y[:2, -1] == pytest.approx(in_si(state[k + 1])[:2], abs=5e-3)


def velocity_error(bench):
    """Squared, and weighted as both programs weigh it."""
    planner = bench.planning
    heading = bench.ahead.heading * np.exp(1j * planner.goal.yaw_rate * bench.plan.time)
    miss = bench.plan.base_velocity / heading - planner.preview.wanted
    squared = miss.real**2 + planner.problem.lateral_weight * miss.imag**2
    return np.trapezoid(squared, planner.preview.time)


def test_freedom_catches_a_kick_sooner(free):
    ratios = []
    for moment in moments("pushed"):
        free.load(moment, 0.5j)
        by_qp = velocity_error(free)
        assert free.mpc.refine()
        ratios.append(velocity_error(free) / by_qp)
        assert free.plan.time == pytest.approx(free.planning.preview.time / (1 + free.plan.haste))
        assert free.plan.sets_lift and free.plan.lift > -GRAVITY
    assert np.mean(ratios) < 0.97


def test_it_does_not_hurry_feet_that_sink_as_fast_as_they_may(free):
    for moment in moments("pushed")[:3]:
        free.load(moment, 0.6j)
        stride, foot_load = free.planning.stride, free.ahead.mass * GRAVITY / 2
        stride.sinking_speed = free.terrain.elastic.max() * foot_load / stride.transfer / 0.98
        assert free.mpc.refine()
        assert 1 + free.plan.haste <= 1 / 0.98 + 1e-9


def test_a_committed_foot_keeps_its_foothold(free):
    seen = 0
    for moment in moments("pushed") + moments("turning on a slope"):
        late = moment.copy()
        committed = late.planning.schedule.state >= FootState.SWING
        late.planning.swing.committed = committed
        free.load(late, 0.3j)
        assert free.mpc.refine()
        site = free.mpc.solution["state"]["foot"][3] * free.body.height * free.ahead.heading
        target = late.planning.swing.target - complex(*free.ahead.com[:2])
        assert site[committed] == pytest.approx(target[committed], abs=1e-6)
        seen += committed.sum()
    assert seen


@pytest.mark.parametrize("speed", [np.nan, np.inf, 1e4])
def test_a_failure_leaves_the_plan_of_the_qp_and_no_trace(free, speed, capfd):
    moment = moments("pushed")[2]
    free.load(moment)
    assert free.mpc.refine()
    first = free.plan.copy()

    qp = free.load(moment)
    free.plan.haste, free.plan.sets_lift = 0.2, True
    free.terrain.surface[0] = free.ahead.com_velocity[2] = free.planning.preview.wanted = speed
    assert not free.mpc.refine()
    assert bytes(free.plan) == bytes(qp)

    free.load(moment)
    assert free.mpc.refine()
    assert bytes(free.plan) == bytes(first)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_ctrl_c_during_a_solve_is_not_lost(free):
    free.load(moments("pushed")[0], 0.5j)
    on_interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)
    on_timer = signal.signal(signal.SIGVTALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
            for _ in range(100):
                free.mpc.refine()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGINT, on_interrupt)
        signal.signal(signal.SIGVTALRM, on_timer)


def test_the_controller_walks_with_it_and_repeats_after_a_reset():
    values = {"duration": 1.2, "command.forward": 0.2, "controller.planner": "nonlinear"}
    scenario = sbip.load_scenario("go2_soft").with_values(values)
    controller = controller_for(scenario, sbip.load_robot("go2"))
    log = sbip.run(scenario, controller)
    assert log.meta["outcome"]["status"] == "completed"
    assert log["v"][-100:, 0].mean() == pytest.approx(0.2, abs=0.05)

    brief = scenario.with_values({"duration": 0.2})
    controller.reset()
    again = sbip.run(brief, controller)["q"]
    assert (again == log["q"][: len(again)]).all()
    assert (again != sbip.run(brief.with_values({"controller.planner": "soft"}))["q"]).any()


def test_without_casadi_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "casadi", None)
    monkeypatch.delitem(sys.modules, "sbip.planning.nonlinear_program", raising=False)
    monkeypatch.delattr("sbip.planning.nonlinear_program", raising=False)
    with pytest.raises(InputError, match="extra 'nonlinear'"):
        Bench()
