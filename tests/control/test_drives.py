"""Drives unlike the robot file's, and mistakes in a user's driver."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

import sbip
from tests.control.walking import (
    BLIND,
    FORWARD,
    NOISY,
    RIGID,
    STILL,
    Tampered,
    attitude,
    controller,
    robot,
    trot,
    walk,
)

HEAVY = {"armature": [0.02, 0.02, 0.035], "friction": 0.55, "viscous_friction": 0.3, "delay": 0.012}
either_observation = pytest.mark.parametrize("state", ["true", "estimated"])


def planar_rmse(log):
    kpis = sbip.kpis(log)
    return np.hypot(kpis["heading_rmse"], kpis["lateral_rmse"])


@either_observation
@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
def test_heavy_drives_are_learned_and_a_floor_stays_firm(state, simulator):
    # A true state holds the links' motion, from which a rotor behind a spring cannot be weighed.
    changes = {
        "drives": HEAVY | ({"compliance": 0} if state == "true" else {}),
        "controller.state": state,
        "simulator": simulator,
    }
    log = walk(trot(6.0, NOISY).with_values(changes | {"ground": {}}))
    assert planar_rmse(log) < 0.05
    assert log["estimated_delay"][-1] == pytest.approx(0.012, abs=0.005)
    # With no torque measured, a little more delay passes for a lighter hip.
    learned = slice(1 if state == "estimated" else 2, 3)
    armature = log["estimated_armature"][-1, learned]
    assert armature == pytest.approx(HEAVY["armature"][learned], rel=0.25)
    assert np.median(log["estimated_stiffness"][800:]) > 1e4


@pytest.mark.parametrize(
    "drives", [{"delay": 0.03}, {"viscous_friction": 2.0}, {"friction": 1.0}], ids=str
)
def test_it_trots_on_drives_far_from_its_file(drives):
    scenario = trot(5.0, NOISY | RIGID).with_values({"drives": drives})
    driver = controller(scenario)
    assert planar_rmse(walk(scenario, driver)) < 0.08
    assert driver.status.delay == pytest.approx(drives.get("delay", 0), abs=0.004)


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_the_first_sinking_into_stated_ground_is_not_taken_for_a_bias_of_the_imu(seed):
    ideal = {"drives.armature": 0, "drives.friction": 0, "drives.viscous_friction": 0}
    log = walk(trot(3.0, NOISY | ideal | {"controller.ground": "known", "seed": seed}, "anymal_c"))
    climb = Rotation.from_quat(log["q"][:, 3:7]).apply(log["v"][:, :3])[:, 2]
    assert np.abs(log["estimated_velocity"][:, 2] - climb).max() < 0.15


def test_no_torque_of_the_flagship_trot_jumps_by_half_its_limit():
    log = walk(sbip.load_scenario("anymal_c_soft").with_values({"duration": 5}))
    assert np.abs(np.diff(log["command_torque"], axis=0)).max() < 40
    assert np.abs(np.diff(log["torque"][800:], axis=0)).max() < 40


def test_a_standing_robot_does_not_turn_with_its_imu():
    changes = BLIND | STILL | {"controller.gait": "stand", "sensors.gyro_bias": 0.05}
    log = walk(trot(8.0, changes))
    believed = pin.Quaternion(log["measured_orientation"][-1]).matrix()
    assert abs(np.arctan2(believed[1, 0], believed[0, 0])) > 0.2
    assert np.ptp(attitude(log)[:, 2]) < 0.01
    assert np.ptp(log["q"][1600:, :2], axis=0).max() < 0.01  # though odometry drifts by 6 cm


def scaled(field, factor):
    return lambda seen: replace(seen, **{field: factor * getattr(seen, field)})


ORDER, KNEE = [0, 2, 1, *range(3, 12)], np.where(np.arange(12) == 5, -1, 1)
MISTAKES = {
    "accelerometer seems to read in g": scaled("linear_acceleration", 1 / 9.81),
    "accelerometer reads no gravity": lambda seen: replace(
        seen, linear_acceleration=seen.linear_acceleration - [0, 0, 9.81]
    ),
    "torques read zero": scaled("joint_torques", 0),
    "FR_calf_joint reads with the wrong sign": scaled("joint_torques", KNEE),
    "positions seem to be in degrees": scaled("joint_positions", 180 / np.pi),
    "FR_calf_joint seems reversed": scaled("joint_positions", KNEE),
    "FL_thigh_joint and FL_calf_joint seem swapped": lambda seen: replace(
        seen, joint_positions=seen.joint_positions[ORDER]
    ),
    "xyzw": lambda seen: replace(seen, orientation=np.roll(seen.orientation, 1)),
}


@pytest.mark.parametrize("words", MISTAKES)
@pytest.mark.parametrize("name", ["go2_soft", "go2_blind"])
def test_a_drivers_mistake_is_named_before_a_foot_is_lifted(name, words):
    scenario = sbip.load_scenario(name).with_values(BLIND | {"duration": 1.5})
    driver = Tampered(controller(scenario), MISTAKES[words])
    log = sbip.run(scenario, driver)
    assert words in driver.fault
    assert not log["walking"].any()


@pytest.mark.parametrize("name", ["go2", "anymal_c"])
def test_a_robot_that_hangs_keeps_its_legs_quiet_and_says_so(name):
    hanging, step = robot(name), 5e-4
    model, data = hanging.model, hanging.model.createData()
    driver = sbip.LocomotionController(hanging)
    q, v, torque, speeds = hanging.standing[7:].copy(), np.zeros(12), np.zeros(12), []
    for tick in range(800):
        seen = sbip.Measurement(tick / 400, q, v, torque, [0, 0, 0, 1], [0, 0, 0], [0, 0, 9.81])
        command = driver.step(seen, FORWARD)
        for _ in range(5):
            torque = command.torque + command.kp * (command.position - q)
            torque += command.kd * (command.velocity - v)
            pin.computeAllTerms(model, data, np.r_[hanging.standing[:7], q], np.r_[np.zeros(6), v])
            v = v + step * np.linalg.solve(data.M[6:, 6:], torque - data.nle[6:])
            q = q + step * v
        speeds.append(np.abs(v).max())
    assert "hangs" in driver.status.warning and driver.status.fault is None
    assert max(speeds[200:]) < 0.7 and speeds[-1] < 0.01
    assert np.abs(q - hanging.standing[7:]).max() < 0.1
