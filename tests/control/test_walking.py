"""The trot, and each of the ways in which users have seen other controllers fail."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sbip
from sbip.sweep.challenges import with_sinkage_ratio
from sbip.sweep.survival import failure
from tests.control.walking import (
    BLIND,
    GROUNDS,
    NOISY,
    RIGID,
    SPEEDS,
    STILL,
    Tampered,
    attitude,
    controller,
    recorded,
    robot,
    trot,
    velocities,
    walk,
)

every_robot = pytest.mark.parametrize("name", GROUNDS)


def assert_walks(scenario):
    log = sbip.run(scenario)
    kpis = sbip.kpis(log)
    assert failure(scenario, log, kpis) is None
    return kpis


@every_robot
@pytest.mark.parametrize("ground", [{}, RIGID], ids=["soft", "rigid"])
def test_it_trots_within_the_robots_limits(name, ground):
    kpis = assert_walks(trot(6.0, ground, name))
    assert max(kpis["heading_rmse"], kpis["lateral_rmse"]) < 0.2 * SPEEDS[name]
    assert kpis["mean_speed"] == pytest.approx(SPEEDS[name], rel=0.03)
    assert kpis["slip_per_metre"] < 0.15


@pytest.mark.parametrize(
    "command",
    [
        {"forward": -0.4},
        {"lateral": 0.2},
        {"yaw": -0.8},
        {"forward": 0.3, "lateral": -0.1, "yaw": 0.5},
    ],
    ids=str,
)
def test_it_goes_every_way(command):
    assert_walks(trot(4.0, STILL | {f"command.{key}": value for key, value in command.items()}))


@pytest.mark.parametrize(
    "hardship",
    [
        {"ground.slope_deg": 10},
        {"ground.slope_deg": 10, "ground.slope_direction_deg": 90},
        {"pushes": [{"time": 1.0, "lateral": 0.5}]},
        {"payload.mass": 4.0},
        {"controller.stiffness_factor": 0.6},
        {"controller.stiffness_factor": 2},
    ],
    ids=str,
)
def test_it_walks_through_hardship(hardship):
    assert_walks(trot(5.0, hardship))


def test_a_spring_does_not_throw_the_first_foot_past_its_speed_limit():
    late = {"drives.delay": 0.012, "controller.ground": "estimated"}
    assert sbip.kpis(walk(trot(1.5, late, "anymal_c")))["peak_speed_share"] < 1.02


def test_slow_knees_walk_on_springs_that_sink_a_third_of_the_standing_height():
    slow = trot(6.0, {"command.forward": 0.3}, "anymal_c")
    assert_walks(with_sinkage_ratio(slow, robot("anymal_c"), 0.33))


@pytest.mark.parametrize(
    ("planner", "contact"), [("rigid", "rigid"), ("rigid", "soft"), ("soft", "rigid")]
)
def test_the_rigid_baselines_walk_on_rigid_ground(planner, contact):
    settings = {"controller.planner": planner, "controller.contact": contact}
    assert assert_walks(trot(3.0, RIGID | settings))["heading_rmse"] < 0.035


def test_one_key_trades_energy_against_tracking():
    exact, frugal = (
        sbip.kpis(walk(trot(5.0, RIGID | {"command.forward": 1, "tuning.energy_weight": weight})))
        for weight in (0.1, 3)
    )
    assert exact["heading_rmse"] < 0.7 * frugal["heading_rmse"]
    assert frugal["energy_wh"] < 0.95 * exact["energy_wh"]


def test_the_command_may_jump_at_any_moment():
    random = np.random.default_rng(0)
    schedule = [
        {"time": time, "velocity": dict(zip(("forward", "lateral", "yaw"), speeds, strict=True))}
        for time, speeds in zip(
            np.sort(random.uniform(0, 6, 20)).tolist(),
            (random.uniform(-1, 1, (20, 3)) * [0.8, 0.4, 1.5]).tolist(),
            strict=True,
        )
    ]
    log = walk(trot(6.0, {"schedule": schedule}))
    assert np.abs(attitude(log)[:, :2]).max() < 0.15
    assert sbip.kpis(log)["peak_speed_share"] < 1


@cache
def turning(blind, heading_deg=0, position=(0, 0), height=0):
    start = {"heading_deg": heading_deg, "position": list(position), "height": height}
    return walk(trot(2.5, (BLIND if blind else {}) | {"command.yaw": 0.6, "start": start}))


@pytest.mark.parametrize("blind", [False, True], ids=["state", "measurement"])
@pytest.mark.parametrize("start", [(150,), (-70, (4000, -900), -300)], ids=["past π", "far away"])
def test_the_walk_does_not_depend_on_where_it_starts_or_faces(blind, start):
    log, reference = turning(blind, *start), turning(blind)
    yaw = attitude(log)[:, 2]
    assert (np.abs(np.diff(yaw)).max() > 6) == (start == (150,))
    assert np.abs(velocities(log) - velocities(reference)).mean() < 0.005
    assert np.abs(attitude(log) - attitude(reference))[:, :2].max() < 0.01
    assert np.unwrap(yaw)[-1] - yaw[0] == pytest.approx(attitude(reference)[-1, 2], abs=0.02)


@pytest.mark.parametrize("blind", [False, True], ids=["state", "measurement"])
def test_the_quaternions_sign_changes_nothing(blind):
    scenario, reference, _ = recorded(blind)
    random = np.random.default_rng(0)

    def flip(seen):
        sign = random.choice([-1, 1])
        if blind:
            return replace(seen, orientation=sign * seen.orientation)
        return replace(seen, q=seen.q * np.r_[1, 1, 1, [sign] * 4, [1] * 12])

    log = walk(scenario, Tampered(controller(scenario), flip))
    np.testing.assert_allclose(log["q"], reference["q"], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "changes", "duration"),
    [("go2", {}, 60), ("go2", NOISY, 20), ("anymal_c", {}, 8), ("solo12", RIGID, 8)],
    ids=["go2", "go2 blind", "anymal_c", "solo12 rigid"],
)
def test_at_zero_command_it_stands_and_its_feet_do_not_creep(name, changes, duration):
    log = walk(trot(duration, changes | STILL, name))
    assert log["contacts"].all()
    assert np.ptp(log["q"][:, :2], axis=0).max() < 0.05
    assert np.ptp(attitude(log)[:, 2]) < 0.02
    assert np.ptp(log["foot_position"][800:, :, :2], axis=0).max() < 0.003


@every_robot
def test_starting_and_stopping_give_no_kick(name):
    schedule = [{"time": 1, "velocity": {"forward": SPEEDS[name]}}, {"time": 4, "velocity": {}}]
    log = walk(trot(7.5, STILL | {"schedule": schedule}, name))
    time, speed = log["time"], velocities(log)[:, 0] / SPEEDS[name]
    jolts = np.abs(np.diff(log["torque"], axis=0, prepend=log["torque"][:1]))
    jolts = (jolts / robot(name).torque_limits).max(axis=1)
    assert jolts[time < 1].max() < 0.15
    assert jolts.max() < 3 * jolts[(time > 2.5) & (time < 4)].max()
    assert speed.min() > -0.3 and speed.max() < 1.4
    assert np.abs(speed[time > 7]).max() < 0.05
    assert log["contacts"][time > 7].all() and not log["walking"][-1]


def test_the_legs_neither_splay_nor_cross_over_minutes():
    log = walk(trot(120.0, {"command.yaw": 0.2, "command.lateral": 0.05, "controller.rate": 200}))
    q, feet = log["q"], log["foot_position"]
    to_base = Rotation.from_quat(q[:, 3:7]).inv()
    feet = np.stack([to_base.apply(feet[:, leg] - q[:, :3]) for leg in range(4)], axis=1)
    early, late = feet[1000:3000].mean(axis=0), feet[-2000:].mean(axis=0)
    np.testing.assert_allclose(late, early, atol=0.005)
    tracks = feet[:, [0, 2], 1] - feet[:, [1, 3], 1]
    assert tracks.min() > 4 * robot("go2").foot_radius
