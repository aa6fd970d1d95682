"""The base's filter and the sensors' calibration, against the simulator's truth."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sbip
from sbip.bridge.playback import Replay
from sbip.control.senses import new_records
from sbip.estimation.inertial import propagate_covariance
from sbip.estimation.kalman import ACCELEROMETER_BIAS, ATTITUDE, GYRO_BIAS, POSITION, VELOCITY
from sbip.estimation.legs import measure_legs
from sbip.estimation.odometry import estimate_base
from sbip.estimation.records import BaseFilter, Reading
from sbip.sim.simulator import Simulation
from tests.control.walking import Tampered, controller, robot, velocities, walk

GO2 = robot("go2")


def realistic(duration, speed=0.0, **changes):
    values = {"realistic": True, "controller.ground": "estimated", "controller.rate": 500}
    scenario = sbip.Scenario(robot="go2", duration=duration, command=sbip.Velocity(speed))
    return scenario.with_values(values | changes)


@cache
def recorded():
    """Stands for a second, then trots round a bend."""
    schedule = [{"time": 1, "velocity": {"forward": 0.8, "yaw": 0.2}}]
    log = walk(realistic(7, schedule=schedule))
    replay = Replay(log)
    return log, [replay.reset()] + [replay.step(None) for _ in range(len(log) - 1)]


def estimated(measurements):
    estimator = sbip.Estimator(GO2, 500)
    for measurement in measurements:
        estimator.update(measurement)
    return estimator


def at_rest(time, **changes):
    torque = np.tile([0.0, 0.0, 5.5], 4)
    still = sbip.Measurement(
        time, GO2.standing[7:], np.zeros(12), torque, [0, 0, 0, 1], np.zeros(3), [0, 0, 9.81]
    )
    return replace(still, **changes)


@settings(derandomize=True, deadline=None, max_examples=10, database=None)
@given(st.integers(0, 1000))
def test_the_errors_grow_as_those_of_a_second_navigator_do(seed):
    random, dt = np.random.default_rng(seed), 1e-4
    attitude, velocity = Rotation.random(random_state=seed), random.normal(size=3)
    spin, felt, error = random.normal(size=3), 5 * random.normal(size=3), random.normal(size=15)
    part = {first: error[first : first + 3] * 1e-6 for first in range(0, 15, 3)}

    def navigate(attitude, velocity, position, spin, felt):
        faster = velocity + dt * (attitude.apply(felt) - [0, 0, 9.81])
        return attitude * Rotation.from_rotvec(dt * spin), faster, position + dt * velocity

    turn = Rotation.from_rotvec(part[ATTITUDE])
    believed = navigate(attitude, velocity, np.zeros(3), spin, felt)
    true = navigate(
        turn * attitude,
        turn.apply(velocity) + part[VELOCITY],
        part[POSITION],
        spin - part[GYRO_BIAS],
        felt - part[ACCELEROMETER_BIAS],
    )
    turn = true[0] * believed[0].inv()
    after = error.copy()
    after[:9] = (
        np.r_[turn.as_rotvec(), true[1] - turn.apply(believed[1]), true[2] - believed[2]] * 1e6
    )

    kalman, reading = BaseFilter(), Reading()
    kalman.covariance[:15, :15] = np.outer(error, error)
    kalman.span, kalman.velocity, reading.rotation = dt, velocity, attitude.as_matrix()
    propagate_covariance(reading, kalman)
    growth = (kalman.covariance[:15, :15] - np.outer(error, error)) / dt
    assert growth == pytest.approx((np.outer(after, after) - np.outer(error, error)) / dt, abs=0.05)


def test_a_standing_robot_shows_its_imus_errors_and_its_joint_speeds_offsets():
    """As a real Go2's are."""
    random, offsets = (
        np.random.default_rng(0),
        np.tile([-0.02, 0.02, 0.012], 4) * np.repeat([1, -1], 6),
    )
    gyro_bias, bias = np.array([-0.006, 0.008, -0.008]), np.array([0.2, 0.12, -0.3])
    estimator = estimated(
        at_rest(
            tick / 500,
            joint_velocities=offsets + 0.035 * random.normal(size=12),
            angular_velocity=gyro_bias + 0.009 * random.normal(size=3),
            linear_acceleration=bias + np.array([0, 0, 9.81]) + 0.03 * random.normal(size=3),
        )
        for tick in range(1500)
    )
    assert estimator.status.gyro_bias == pytest.approx(gyro_bias, abs=0.002)
    assert estimator.status.accelerometer_bias == pytest.approx(bias, abs=0.03)
    assert np.linalg.norm(estimator.state.v[:3]) < 0.01
    assert estimator.state.q[:2] == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("name", ["go2", "anymal_c"])
def test_noise_in_the_joint_speeds_does_not_hide_the_accelerometers_bias_at_the_start(name):
    biases = []
    for seed in range(8):
        estimator = sbip.Estimator(robot(name), 500)
        seen = Simulation(robot(name), realistic(1, robot=name), 500, seed).reset()
        estimator.update(seen)
        short = np.linalg.norm(seen.linear_acceleration) - 9.81
        biases.append(estimator.telemetry[0]["estimated_accelerometer_bias"][2] / short)
    assert np.median(biases) > 0.9


@pytest.mark.parametrize("first", [0, 1500], ids=["from rest", "from mid-stride"])
def test_another_controllers_walk_is_followed_within_the_stated_deviation(first):
    log, seen = recorded()
    estimator = estimated(seen[first:])
    state, covariance = estimator.state, estimator.covariance
    assert np.linalg.eigvalsh(covariance).min() > 0
    travel = np.linalg.norm(log["q"][-1, :2] - log["q"][first, :2])
    assert np.linalg.norm(state.q[:2]) == pytest.approx(travel, rel=0.06)
    assert travel / 200 < np.sqrt(covariance[0, 0]) < travel / 10
    assert state.q[2] == pytest.approx(log["q"][-1, 2], abs=0.04)
    assert estimator.ground.stiffness > 1.5e4


def test_the_attitude_is_nearer_the_truth_than_the_imus_own():
    scenario = realistic(3, 2.0, sensors={"attitude_gain": 2.0})
    log = walk(scenario, driver := controller(scenario))
    true = Rotation.from_quat(log["q"][-1, 3:7]).inv().apply([0, 0, 1])
    ours, its = (
        np.linalg.norm(Rotation.from_quat(q).inv().apply([0, 0, 1]) - true)
        for q in (driver.state.q[3:7], log["measured_orientation"][-1])
    )
    assert ours < 0.025 < its


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
def test_a_realistic_robot_keeps_its_speed_and_its_grip(simulator):
    log = walk(realistic(5, 2.0, simulator=simulator))
    assert velocities(log, 3)[:, 0].mean() == pytest.approx(2, rel=0.05)
    assert log["estimated_friction"][-1] > 0.6


def test_the_legs_give_is_not_the_grounds():
    """Left in, it would make these springs a quarter softer."""
    scenario = realistic(3, 0.5, realistic=False, ground={"stiffness": 3000, "damping": 80})
    flexible = replace(GO2, compliance=3 * GO2.compliance)
    scenario = scenario.with_values(
        {"controller.state": "estimated", "drives.compliance": flexible.compliance[0]}
    )
    walk(scenario, driver := sbip.LocomotionController(flexible, rate=500))
    assert driver.ground.stiffness == pytest.approx(3000, rel=0.1)


@pytest.mark.parametrize("loss", [0.0, 0.2])
def test_the_gears_loss_is_learned(loss):
    log = walk(realistic(4, 0.8, drives={"gear_loss": loss}))
    assert log["estimated_gear_loss"][-1] == pytest.approx(loss, abs=0.05)


@settings(derandomize=True, deadline=None, max_examples=10, database=None)
@given(st.integers(0, 1000))
def test_a_foots_skew_is_the_slope_of_its_upward_speed_with_its_hips_angle(seed):
    random, r = np.random.default_rng(seed), new_records(GO2, None, 500, None)
    r.reading.dt, r.reading.v[3:] = 0.002, random.normal(size=15)
    r.reading.rotation = Rotation.random(random_state=seed).as_matrix()
    hips, upward = GO2.leg_joints[:, 1], []
    r.reading.v[6 + GO2.leg_joints[:, 0]] = 0  # a leg's sideways swing is left out
    for turn in (-1e-5, 2e-5, -1e-5):
        r.reading.q[7 + hips] += turn
        measure_legs(r.body, r.reading, r.legs)
        upward.append(r.legs.foot_velocity[:, 2].copy())
    assert r.legs.skew == pytest.approx((upward[1] - upward[0]) / 2e-5, abs=1e-6)


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
@pytest.mark.parametrize("offset", [0.0, 0.05])
def test_the_encoders_zeros_are_learned_as_far_as_they_lean_a_leg(offset, simulator):
    log = walk(realistic(6, 0.8, sensors={"encoder_offset": offset}, simulator=simulator))
    zeros = (log["measured_joint_positions"][0] - log["q"][0, 7:])[GO2.leg_joints]
    lean = zeros[:, 1] + zeros[:, 2] / 2
    assert np.abs(lean).max() >= offset
    assert log["estimated_hip_offsets"][-1] == pytest.approx(lean, abs=0.025)
    assert log["estimated_abduction_offsets"][-1] == pytest.approx(zeros[:, 0], abs=0.035)


def test_the_lean_of_one_diagonal_against_the_other_is_found_at_a_run_in_sand():
    """Left in, it makes a limp. The feet's paths cannot show it, since they sink as they pass."""
    diagonal, errors = np.array([1, -1, -1, 1]) / 4, []
    for seed in (1, 7, 9, 10, 13, 25):
        log = walk(realistic(3.5, 2.5, ground={"material": "firm_sand"}, seed=seed))
        zeros = (log["measured_joint_positions"][0] - log["q"][0, 7:])[GO2.leg_joints]
        lean = (zeros[:, 1] + zeros[:, 2] / 2) @ diagonal
        errors.append(log["estimated_hip_offsets"][-1] @ diagonal - lean)
        assert abs(lean) > 0.03 and abs(errors[-1]) < abs(lean) / 3
    assert np.abs(errors).mean() < 0.01


@pytest.mark.parametrize("name", ["go2", "anymal_c", "solo12"])
def test_the_abduction_zeros_are_found_and_a_side_pull_is_not_taken_for_them(name):
    """The other joints' zeros are off too. What is left of those also gives a yaw moment."""
    pull = [{"time": 3 + n, "duration": 1, "lateral": 2.0} for n in range(2)]
    values = {"controller.state": "estimated", "sensors.encoder_offset": 0.05, "pushes": pull}
    scenario = sbip.Scenario(robot=name, duration=5, command=sbip.Velocity(0.4))
    log = walk(scenario.with_values(values))
    zeros = (log["measured_joint_positions"][0] - log["q"][0, 7:])[robot(name).leg_joints[:, 0]]
    before, after = log["estimated_abduction_offsets"][[np.searchsorted(log["time"], 3), -1]]
    assert np.abs(zeros) == pytest.approx([0.05] * 4, abs=0.01)  # a joint may flex
    assert before == pytest.approx(0.05 * np.sign(zeros), abs=0.025)
    like_the_pull = 2.0 / 9.81  # rad: zeros that turn the weight into the same side force
    assert after == pytest.approx(before, abs=like_the_pull / 10)


@pytest.mark.parametrize("speed", [0.0, 0.5])
@pytest.mark.parametrize("floor", [(0, 0, 1), (0, 0, -1), (1, 0, 0), (0, 1, 0)], ids=str)
def test_a_floor_that_accelerates_does_not_fell_it(floor, speed):
    simulation, driver = (
        Simulation(GO2, realistic(4), 500),
        sbip.LocomotionController(GO2, rate=500),
    )
    seen, errors = simulation.reset(), []
    while simulation.time < 4:
        simulation.accelerate_floor(np.multiply(floor, 1 < simulation.time < 2.5))
        seen = simulation.step(driver.step(seen, sbip.Velocity(speed)))
        errors.append(np.linalg.norm(driver.state.v[:3] - simulation.state.v[:3]))
    assert not simulation.fell and driver.fault is None
    walking = 0.8 if floor[2] else 0.5
    assert max(errors) < (walking if speed else 0.15)  # left to the IMU, it would reach 1.5


@pytest.mark.parametrize("seed", [0, 1])
def test_hips_that_cross_their_backlash_together_are_not_taken_for_a_sidestep(seed):
    log = sbip.run(replace(realistic(3, 0.7), robot="anymal_c", seed=seed))
    error = (log["estimated_velocity"] - log["v"][:, :3])[log["time"] > 1, 1]
    assert np.abs(error).max() < 0.15  # 0.015 rad in 20 ms would be 0.4 m/s at its feet


def test_the_legs_are_found_again_after_the_accelerometer_misses_a_blow():
    log, seen = recorded()
    blow = [
        replace(m, linear_acceleration=m.linear_acceleration - [100, 0, 100])
        for m in seen[2000:2005]
    ]
    believed = estimated([*seen[:2000], *blow, *seen[2005:2600]]).state.v[:3]
    assert believed == pytest.approx(log["v"][2599, :3], abs=0.15)


def test_bursts_of_lost_and_repeated_samples_are_ridden_through():
    scenario, held = realistic(3, 0.5), []

    def edit(seen):
        phase = round(seen.time * 500) % 250
        held[:] = held if phase >= 230 else [seen]
        return None if 100 <= phase < 115 else replace(held[0], time=seen.time)

    log = walk(scenario, Tampered(controller(scenario), edit))
    assert velocities(log, 1.5)[:, 0].mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("headings", [False, True])
def test_fixes_carry_the_state_into_their_own_frame(headings):
    (log, seen), random = recorded(), np.random.default_rng(1)
    turn, origin = Rotation.from_euler("z", 2.0), np.array([5e5, 4e6, 120.0])
    places = origin + turn.apply(log["q"][:, :3].copy())
    yaws = (turn * Rotation.from_quat(log["q"][:, 3:7])).as_euler("xyz")[:, 2]
    estimator, taken = sbip.Estimator(GO2, 500), []
    for row, measurement in enumerate(seen):
        estimator.update(measurement)
        if row % 100 == 99:
            then = row - 50
            place = places[then] + 0.05 * random.normal(size=3) + 30 * (row == 2599)
            heading = yaws[then] if headings else None
            taken.append(estimator.locate(sbip.Fix(log["time"][then], place, heading, 0.05)))
    assert taken.count(False) == 1 and not taken[25]
    state = estimator.state
    assert state.q[:3] == pytest.approx(places[-1], abs=0.1)
    assert Rotation.from_quat(state.q[3:7]).as_euler("xyz")[2] == pytest.approx(yaws[-1], abs=0.06)
    assert np.sqrt(estimator.covariance[0, 0]) < 0.05
    assert not estimator.locate(sbip.Fix(0.0, places[0]))


def test_a_fix_does_not_jolt_the_controller():
    scenario = realistic(3, 0.5)
    driver = controller(scenario)

    def edit(seen):
        if 1.5 < seen.time < 1.505:
            driver.locate(sbip.Fix(seen.time, [100, -50, 7], heading=2))
        return seen

    log = walk(scenario, Tampered(driver, edit))
    assert velocities(log, 1.5).mean(axis=0) == pytest.approx([0.5, 0, 0], abs=0.05)
    due = 100 - 50j + 0.75 * np.exp(2j)
    assert driver.state.q[:3] == pytest.approx([due.real, due.imag, 7], abs=0.1)


@pytest.mark.parametrize(
    "words", [{}, {"position": [1]}, {"position": [0, np.nan]}, {"heading": "N"}]
)
def test_a_fix_that_says_nothing_is_refused(words):
    with pytest.raises(sbip.InputError, match="a fix needs"):
        sbip.Fix(0.0, **words)


@pytest.mark.parametrize(("expected", "is_believed"), [(1, True), (-1, False)])
def test_feet_that_are_being_lifted_tell_nothing_though_they_still_read_loaded(
    expected, is_believed
):
    driver = sbip.LocomotionController(GO2, rate=500)
    for measurement in recorded()[1][:450]:
        driver.step(measurement)
    r = driver._records
    r.expectation.contact, r.contacts.smooth_motion[:, 0], r.kalman.span = expected, -0.4, 0.02
    for name in ("time", "miss"):
        setattr(r.estimate.stance, name, 0)
    known = r.body, r.tuning, r.observation, r.reading, r.legs, r.expectation
    estimate_base(*known, r.contacts, r.terrain, r.kalman, r.estimate)
    assert (r.estimate.velocity[0] > 0.2) == is_believed
