"""The MPC with its bilinear moment whole."""

import sys
from functools import partial

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

import sbip
from sbip.control.tick import pose_mpc
from sbip.planning.nonlinear import refine
from tests.control.walking import controller, robot, trot
from tests.planning.replan import just_replanned, moments, planned, replan


def momentum_error(plan, r):
    moment = moments(plan) + np.array([0, 0, r.ahead.outside_moment[2]])
    gained = cumulative_trapezoid(moment, plan["time"], axis=0, initial=0)
    return np.abs(plan["momentum"] - plan["momentum"][0] - gained).max()


@pytest.mark.parametrize("tick", [250, 290, 330])
def test_after_a_shove_its_plan_obeys_euler_where_the_qps_does_not(tick):
    r = just_replanned(tick)
    r.ahead.com_velocity[1] += 0.5
    assert momentum_error(replan(r), r) > 0.02
    assert refine(r.body, r.planning.horizon, r.scratch, partial(pose_mpc, False, r))
    assert momentum_error(planned(r), r) < 1e-3


def test_the_controller_walks_with_it_and_repeats_after_a_reset():
    scenario = trot(0.8, {"command.forward": 0.2, "controller.planner": "nonlinear"})
    driver = controller(scenario)
    log = sbip.run(scenario, driver)
    assert log.meta["outcome"]["status"] == "completed"
    assert log["v"][-100:, 0].mean() == pytest.approx(0.2, abs=0.06)

    brief = scenario.with_values({"duration": 0.15})
    driver.reset()
    again = sbip.run(brief, driver)["q"]
    assert (again == log["q"][: len(again)]).all()
    assert (again != sbip.run(brief.with_values({"controller.planner": "soft"}))["q"]).any()


def test_without_casadi_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "casadi", None)
    monkeypatch.delitem(sys.modules, "sbip.planning.nonlinear")
    with pytest.raises(sbip.InputError, match="extra 'nonlinear'"):
        sbip.LocomotionController(robot("go2"), planner="nonlinear")
