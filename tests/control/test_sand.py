"""Blind, fast and frugal, on floors and on ground that gives way."""

import numpy as np
import pytest

import sbip
from tests.control.walking import NOISY, robot, velocities, walk


def blind(speed, ground, duration=6):
    scenario = sbip.Scenario(robot="go2", duration=duration, command=sbip.Velocity(speed))
    return walk(scenario.with_values(NOISY | {"ground": ground}))


def sand(hardness):
    return {"law": "granular", "hardness": hardness}


@pytest.mark.parametrize(("speed", "ground"), [(3.0, {}), (2.5, sand(2))], ids=["floor", "sand"])
def test_it_runs_with_all_feet_off_the_ground_at_times(speed, ground):
    log = blind(speed, ground)
    assert velocities(log, 4)[:, 0].mean() == pytest.approx(speed, rel=0.04)
    assert (~log["planned_contacts"][-800:].any(axis=1)).mean() > 0.02
    assert np.abs(log["measured_joint_velocities"] / robot("go2").speed_limits).max() < 1.05


@pytest.mark.parametrize("ground", [{}, sand(1.5)], ids=["floor", "sand"])
def test_flat_out_on_weak_drives_that_are_late_it_goes_slower_and_stays_up(ground):
    scenario = sbip.Scenario(robot="go2", duration=6, command=sbip.Velocity(5.0))
    values = {"realistic": True, "controller.rate": 500, "ground": ground}
    prompt, late = (
        walk(scenario.with_values(values | {"drives": {"delay": delay, "corner_speed": 0.5}}))
        for delay in (0.002, 0.02)
    )
    assert 1.6 < velocities(late, 3)[:, 0].mean() < 0.9 * velocities(prompt, 3)[:, 0].mean()


def test_soil_lowers_the_top_speed():
    floor, soil = (blind(3.5, ground, 5)["top_speed"][-400:].mean() for ground in ({}, sand(2)))
    assert soil < 0.9 * floor


def test_light_quick_legs_trot_at_their_pace_without_flight():
    scenario = sbip.Scenario(robot="solo12", duration=5, command=sbip.Velocity(1.5))
    log = walk(scenario.with_values(NOISY))
    assert velocities(log, 3.5)[:, 0].mean() == pytest.approx(1.5, rel=0.05)


def test_a_slow_trot_has_no_flight():
    assert blind(0.4, {}, 3)["planned_contacts"].any(axis=1).all()


def test_it_keeps_most_of_its_speed_up_a_dune():
    log = blind(0.7, sand(2) | {"slope_deg": 20, "slope_start": 0.9})
    assert velocities(log, 4)[:, 0].mean() > 0.75 * 0.7


@pytest.mark.parametrize("seed", range(2))
def test_slow_knees_keep_going_in_sand_that_swallows_the_shank(seed):
    scenario = sbip.Scenario(robot="anymal_c", duration=8, command=sbip.Velocity(0.63), seed=seed)
    log = walk(scenario.with_values(NOISY | {"ground": sand(0.72)}))
    assert log["sinkage"][-800:].max() > 0.25 * robot("anymal_c").standing_height
    assert velocities(log, 4)[:, 0].mean() > 0.8 * 0.63


def test_it_keeps_its_speed_and_its_grip_on_springs_that_sink_half_its_height():
    log = blind(1.0, {"stiffness": 500, "damping": 30}, 8)
    assert velocities(log, 5)[:, 0].mean() == pytest.approx(1.0, rel=0.03)
    assert velocities(log, 5)[:, 0].std() < 0.08
    assert sbip.kpis(log)["slip_per_metre"] < 0.15


def test_it_lifts_its_feet_out_of_very_loose_sand():
    log = blind(0.9, sand(0.4))
    depth = log["sinkage"][-800:]
    assert (depth.min(axis=0) < 0.45 * depth.max(axis=0)).all()
    assert velocities(log, 4)[:, 0].mean() > 0.85 * 0.9  # the feet slide, which it cannot feel


def test_it_wades_through_mud_with_no_firm_base():
    assert blind(0.5, {"material": "mud", "thickness": 1.0})["q"][-1, 0] > 2
