"""Scenarios that start on the ground, outlast a fall, or have outside fixes."""

import numpy as np
import pytest

import sbip
from sbip.bridge.replay import replay
from tests.sim.rig import Hold


def scenario(**values):
    return sbip.Scenario(robot="go2").with_values({"realistic": True} | values)


def test_a_route_goes_on_after_a_fall_which_is_counted():
    """Without fixes, it may be a metre off after such a tumble, so one run in three may miss."""
    route, push = (
        {"points": [[0.6, 0.0], [0.6, 5.0]], "tolerance": 1.0},
        {"time": 1.0, "lateral": 5.0},
    )
    felled = scenario(duration=25, route=route, pushes=[push], controller={"get_up": True})
    logs = [sbip.run(felled.with_values({"seed": seed})) for seed in range(3)]
    for log in logs:
        assert (sbip.kpis(log)["falls"], log.meta["outcome"]["status"]) == (1, "completed")
        assert log["estimated_position"][-1, :2] == pytest.approx([0.6, 5.0], abs=0.25)
    assert sum(sbip.kpis(log)["arrived"] for log in logs) >= 2


def test_unasked_a_robot_stays_on_its_back_and_the_scenario_says_why():
    unasked = scenario(duration=0.5, start={"pose": "back"})
    log = sbip.run(unasked)
    assert not log["command_kp"].any() and sbip.kpis(log)["falls"] == 0
    assert any("controller.get_up" in note for note in unasked.warnings())


def test_getting_up_is_replayed_exactly():
    log = sbip.run(scenario(duration=3.5, start={"pose": "side"}, controller={"get_up": True}))
    assert log["q"][-1, 2] > 0.25 and replay(log, 0.0).first_difference is None


def test_a_controller_of_ones_own_is_stood_up_first():
    log = sbip.run(
        scenario(duration=2.5, start={"pose": "lying"}, controller={"get_up": True}), Hold()
    )
    assert log["q"][0, 2] < 0.12 and log["q"][-1, 2] > 0.25


def test_fixes_bring_a_robot_with_a_biased_gyro_back_to_its_route():
    start = {"position": [3.0, -2.0], "heading_deg": 90}
    drifting = scenario(duration=15, start=start, route={"points": [[3.0, 2.0]]})
    drifting = drifting.with_values({"sensors.gyro_bias": 0.05})
    fixed = drifting.with_values({"fixes": {"rate": 2, "accuracy": 0.02}})
    alone, helped = (np.abs(sbip.run(each)["q"][-1, 0] - 3) for each in (drifting, fixed))
    assert helped < 0.1 < alone


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"start.pose": "belly"}, "standing, lying, side, back"),
        ({"start": {"pose": "back", "lying": True}}, "contradicts"),
        ({"fixes.rate": 0}, "rate"),
    ],
)
def test_a_bad_start_or_fix_is_refused(values, cause):
    with pytest.raises(sbip.InputError, match=cause):
        scenario(**values)
