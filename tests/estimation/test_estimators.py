"""What the controller comes to believe from its sensors, against the simulation's truth."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sbip.sweep.challenges import with_sinkage_ratio
from tests.control.walking import (
    BLIND,
    GROUNDS,
    NOISY,
    RIGID,
    SPEEDS,
    STILL,
    controller,
    robot,
    trot,
    velocities,
    walk,
)

every_robot = pytest.mark.parametrize("name", GROUNDS)


@cache
def blind_walk(name):
    return walk(trot(5.0, NOISY, name))


def believed_after(scenario):
    driver = controller(scenario)
    return walk(scenario, driver), driver


def rms(values):
    return np.sqrt(np.mean(np.sum(values.reshape(len(values), -1) ** 2, axis=1)))


@every_robot
@pytest.mark.parametrize("ratio", [0.08, 0.3])
def test_two_seconds_of_trot_show_the_ground(name, ratio):
    scenario = with_sinkage_ratio(trot(2.0, NOISY, name), robot(name), ratio)
    driver = believed_after(scenario)[1]
    assert driver.ground.stiffness == pytest.approx(scenario.ground.stiffness, rel=0.15)
    assert driver.ground.damping == pytest.approx(scenario.ground.damping, rel=0.5)
    assert driver.status.confidence.min() > 0.3


@every_robot
def test_the_velocity_is_estimated_while_the_feet_sink(name):
    log = blind_walk(name)
    assert log["sinkage"].max() > 0.2 * robot(name).standing_height
    assert rms(log["estimated_velocity"][800:, :2] - velocities(log)[800:, :2]) < 0.03
    climb = Rotation.from_quat(log["q"][:, 3:7]).apply(log["v"][:, :3].copy())[:, 2]
    assert rms((log["estimated_velocity"][:, 2] - climb)[800:]) < 0.04
    assert velocities(log, 2)[:, 0].mean() == pytest.approx(SPEEDS[name], rel=0.1)


@every_robot
def test_contacts_forces_and_sinkage_are_sensed_without_foot_sensors(name):
    log, weight = blind_walk(name), robot(name).mass * 9.81
    load, sensed = log["foot_force"][..., 2], log["estimated_contacts"] > 0
    assert sensed[load > 0.2 * weight].mean() > 0.98
    assert sensed[load == 0].mean() < 0.15
    assert np.mean(np.abs(log["estimated_forces"][..., 2] - load)) < 0.04 * weight
    error = np.abs(log["estimated_sinkage"] - log["sinkage"])[800:][load[800:] > 0.3 * weight]
    assert error.mean() < 0.15 * log["sinkage"].max()


def test_each_foot_has_its_own_ground():
    left = {"stiffness": 1000, "damping": 40, "y_min": 0}
    changes = {"ground.stiffness": 3000, "ground.damping": 80, "ground.patches": [left]}
    grounds = believed_after(trot(3.0, BLIND | changes))[1].status.grounds
    assert [each.stiffness for each in grounds] == pytest.approx([1000, 3000] * 2, rel=0.2)


def test_a_change_of_ground_is_believed_once_a_second_foot_bears_it_out():
    patch = {"stiffness": 1000, "damping": 40, "x_min": 0.8, "x_max": 1.8}
    log = walk(trot(6.0, NOISY | RIGID | {"ground.patches": [patch]}))
    x, believed = log["foot_position"][:, 0, 0], log["estimated_stiffness"][:, 0]
    bearing = log["foot_force"][:, 0, 2] > 50
    onto, off = np.argmax(bearing & (x > 0.82)), np.argmax(bearing & (x > 1.82))
    assert believed[onto - 100] > 5000
    assert believed[onto + 280] == pytest.approx(1000, rel=0.3)  # after its second stance there
    firm = (log["foot_force"][:, :, 2] > 50) & (log["foot_position"][:, :, 0] > 1.82)
    assert believed[np.argmax(firm.any(axis=1)) + 40] < 2000  # one foot is not enough
    assert believed[off - 40] < 2000 and believed[off + 300] > 4000


def test_a_ground_stated_wrongly_is_corrected():
    driver = believed_after(trot(2.0, {"controller.stiffness_factor": 2}))[1]
    assert driver.ground.stiffness == pytest.approx(800, rel=0.1)


@every_robot
def test_rigid_ground_is_believed_to_barely_give(name):
    log, driver = believed_after(trot(3.0, NOISY | RIGID, name))
    sinkage = robot(name).mass * 9.81 / 2 / driver.ground.stiffness
    assert sinkage < 0.02 * robot(name).standing_height
    assert rms(log["estimated_velocity"][400:, :2] - velocities(log)[400:, :2]) < 0.03


@pytest.mark.parametrize("ground", [{}, RIGID], ids=["soft", "rigid"])
def test_standing_teaches_nothing_of_the_ground_and_the_belief_does_not_drift(ground):
    log, driver = believed_after(trot(10.0, NOISY | STILL | ground))
    np.testing.assert_allclose(log["estimated_stiffness"][-1], log["estimated_stiffness"][0], 0.1)
    assert driver.status.confidence.max() < 0.3
    assert rms(log["estimated_velocity"][800:]) < 0.02
    assert np.ptp(log["q"][800:, 2]) < 0.01


def test_what_was_learned_walking_is_kept_standing():
    driver = believed_after(trot(10.0, NOISY | {"schedule": [{"time": 2.5, "velocity": {}}]}))[1]
    assert not driver.status.walking
    assert driver.ground.stiffness == pytest.approx(800, rel=0.2)


@pytest.mark.parametrize("changes", [{}, NOISY], ids=["state", "measurement"])
def test_a_payload_is_weighed_and_the_trunk_stays_level(changes):
    log = walk(trot(4.0, changes | {"payload": {"mass": 3, "position": [0.15, 0.03, 0.05]}}))
    assert log["estimated_mass"][-400:].mean() - robot("go2").mass == pytest.approx(3, abs=0.6)
    tilt = Rotation.from_quat(log["q"][-400:, 3:7]).as_euler("xyz")[:, :2].mean(axis=0)
    assert np.abs(tilt).max() < 0.04


def test_the_slope_is_found():
    log = walk(trot(4.0, NOISY | {"ground.slope_deg": 10, "ground.slope_direction_deg": 45}))
    rise = np.sin(np.radians(10))
    normal = [-rise / 2**0.5, -rise / 2**0.5, np.cos(np.radians(10))]
    assert log["estimated_normal"][-400:].mean(axis=0) == pytest.approx(normal, abs=0.03)


def test_a_large_accelerometer_bias_is_learned():
    log = walk(trot(6.0, BLIND | {"sensors.accelerometer_bias": 0.25}))
    assert rms(log["estimated_velocity"][-400:, :2] - velocities(log)[-400:, :2]) < 0.02


@pytest.mark.parametrize("material", ["foam", "sand", "mud", "snow"])
def test_it_walks_blind_on_ground_that_is_not_its_model(material):
    changes = NOISY | RIGID | {"ground.material": material, "command.forward": 0.4}
    assert velocities(walk(trot(4.0, changes)), 2)[:, 0].mean() == pytest.approx(0.4, rel=0.15)
