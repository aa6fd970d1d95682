"""Each flaw of a realistic robot, against its closed form."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sbip
from sbip.robot.drives import leg_compliance
from sbip.robot.posture import Postures
from sbip.sim.realism import flaws_of
from sbip.sim.settings import Build, Drives, Sensors
from sbip.sim.simulator import Simulation
from tests.sim.rig import ZERO, fixed_in_the_air, holding, robot_named, simulate, trace

SIMULATORS = pytest.mark.parametrize("simulator", ["sbip", "mujoco"])


def standing(simulator="sbip", name="go2", seed=0, **keys):
    scenario = sbip.Scenario(robot=name, simulator=simulator, **keys)
    simulation = Simulation(robot_named(name), scenario, 500, seed)
    trace(simulation, 1.5, holding(simulation))
    return simulation


def walk_of(simulation, seconds, command):
    rows = [
        (simulation.step(command(simulation.time)), simulation.truth.copy()[0])
        for _ in range(round(seconds * simulation.rate))
    ]
    return [row[0] for row in rows], np.array([row[1] for row in rows])


def shaken(simulation, seconds=1.0):
    held = holding(simulation)
    return walk_of(
        simulation,
        seconds,
        lambda time: replace(held, position=held.position + 0.1 * np.sin(9 * time)),
    )


@SIMULATORS
@pytest.mark.parametrize("armature", [0.0, 0.01])
def test_a_link_hangs_from_its_encoder_by_hookes_law_and_half_the_play(simulator, armature):
    drives = Drives(compliance=0.002, backlash=0.02, armature=armature)
    simulation = standing(simulator, drives=drives)
    truth, knees = simulation.truth[0], simulation.robot.leg_joints[:, 2]
    twist = simulation.measurement.joint_positions - truth["q"][7:]
    assert twist[knees] == pytest.approx(0.002 * truth["torque"][knees] + 0.01, abs=3e-4)


def test_a_stiff_transmission_moves_as_a_rigid_one_does():
    paths = []
    for compliance in (0, 1e-4):
        drives = Drives(compliance=compliance, armature=0.02, friction=0.2, viscous_friction=0.1)
        simulation = fixed_in_the_air(drives=drives)
        paths.append(shaken(simulation, 0.5)[1]["q"][:, 7:])
    assert np.abs(paths[0] - paths[1]).max() < 2e-3


def test_a_gear_takes_its_share_of_the_torque():
    def turned(**keys):
        simulation = fixed_in_the_air(drives=Drives(compliance=1e-4, **keys))
        command = sbip.JointCommand(ZERO, ZERO, ZERO, ZERO, 0.1 * np.eye(12)[2])
        return trace(simulation, 0.05, command)["v"][-1, 8]

    assert turned(gear_loss=0.25) == pytest.approx(0.75 * turned(), rel=0.03)


def test_a_drive_gives_less_than_it_reports():
    simulation = standing(drives=Drives(torque_shortfall=0.15))
    ratio = simulation.measurement.joint_torques / simulation.truth[0]["torque"]
    assert 1 <= ratio.min() < ratio.max() - 0.05 and ratio.max() <= 1.15


@SIMULATORS
def test_rubber_feet_give_by_their_compliance(simulator):
    hard, soft = (standing(simulator, build=Build(foot_compliance=c)) for c in (0, 4e-5))
    give = (hard.truth[0]["foot_position"] - soft.truth[0]["foot_position"])[:, 2].mean()
    assert give == pytest.approx(4e-5 * hard.robot.mass * 9.81 / 4, rel=0.35)


def test_the_ground_bears_the_mass_that_is_simulated():
    simulation = standing(build=Build(mass_error=0.2))
    borne = simulation.truth[0]["foot_force"][:, 2].sum() / 9.81
    assert borne == pytest.approx(simulation.robot.mass, rel=0.01)
    trunk = simulation.robot.model.inertias[1].mass / robot_named("go2").model.inertias[1].mass
    assert abs(trunk - 1) == pytest.approx(0.2)


@pytest.mark.parametrize("compliance", [0, 1e-4])
def test_a_drive_servos_on_its_own_encoder(compliance):
    simulation = fixed_in_the_air(
        sensors=Sensors(encoder_offset=0.05), drives=Drives(compliance=compliance)
    )
    command = holding(simulation)
    trace(simulation, 0.3, command)
    assert simulation.measurement.joint_positions == pytest.approx(command.position, abs=1e-3)
    assert np.abs(simulation.state.q[7:] - command.position) == pytest.approx(0.05, abs=1e-3)


def test_readings_are_late_by_their_delays():
    seen, truth = shaken(simulate(rate=500, sensors=Sensors(joint_delay=0.004, imu_delay=0.008)))
    assert np.array_equal([m.joint_positions for m in seen[2:]], truth["q"][:-2, 7:])
    assert np.allclose([m.angular_velocity for m in seen[4:]], truth["v"][:-4, 3:6], atol=1e-12)


def test_samples_are_lost_or_repeated_and_the_accelerometer_is_slow():
    seen, _ = shaken(simulate(rate=500, sensors=Sensors(dropout=0.2)), 4)
    angles, times = np.array([m.joint_positions[1] for m in seen]), [m.time for m in seen]
    assert np.mean(np.diff(angles) == 0) == pytest.approx(0.2, abs=0.03)
    assert np.mean(np.diff(times) == 0) == pytest.approx(0.1, abs=0.02)
    seen, _ = shaken(simulate(rate=500, sensors=Sensors(accelerometer_rate=198)))
    assert np.count_nonzero(np.diff([m.linear_acceleration[2] for m in seen])) in (197, 198)


def test_joint_speeds_have_their_filters_gain_and_lag():
    sensors = Sensors(joint_velocity_scale_error=0.06, joint_velocity_filter=0.02)
    seen, truth = shaken(fixed_in_the_air(sensors=sensors), 0.3 + 2 * np.pi / 9)
    wave = np.exp(-9j * truth["time"]) * (truth["time"] > 0.3)
    response = wave @ [m.joint_velocities[1] for m in seen] / (wave @ truth["v"][:, 7])
    assert response == pytest.approx(1.06 / (1 + 9j * 0.02), abs=0.01)


def test_the_accelerometer_reads_short_and_askew():
    sensors = Sensors(accelerometer_scale_error=-0.03, accelerometer_tilt_deg=2)
    seen = standing(sensors=sensors).measurement
    felt = Rotation.from_quat(seen.orientation).apply(seen.linear_acceleration)
    assert np.linalg.norm(felt) == pytest.approx(0.97 * 9.81, rel=1e-3)
    assert np.degrees(np.arccos(felt[2] / np.linalg.norm(felt))) == pytest.approx(2, abs=0.05)


def test_a_mahony_filter_leans_by_the_gyros_bias_over_its_gain():
    simulation = standing(sensors=Sensors(gyro_bias=0.02, attitude_gain=5))
    seen, true = map(
        Rotation.from_quat, (simulation.measurement.orientation, simulation.state.q[3:7])
    )
    assert np.abs((true.inv() * seen).as_rotvec()[:2]) == pytest.approx(0.02 / 5, rel=0.1)


def test_an_imu_rings_at_its_mounts_frequency():
    simulation = simulate(rate=1000, sensors=Sensors(imu_resonance=50))
    simulation.place(simulation.state.q + np.eye(19)[2])
    limp = sbip.JointCommand(ZERO, ZERO, ZERO, ZERO, ZERO)
    felt = [m.linear_acceleration[2] for m in walk_of(simulation, 0.2, lambda _: limp)[0]]
    assert np.count_nonzero(np.diff(np.sign(felt))) == pytest.approx(20, abs=1)


def test_a_key_of_its_own_comes_before_the_robot_file_and_that_before_the_usual_size():
    robot = replace(robot_named("solo12"), sensors=Sensors(gyro_noise=0.3, gyro_bias=0.2))
    scenario = sbip.Scenario(robot="solo12", realistic=True, sensors=Sensors(gyro_bias=0.0))
    once, twice = (flaws_of(replace(scenario, flaw_scale=size), robot, 1) for size in (1, 2))
    assert (once.sensors.gyro_bias, once.sensors.gyro_noise) == (0, 0.3)
    assert twice.drives.backlash == 2 * once.drives.backlash > 0
    assert twice.sensors.accelerometer_rate == once.sensors.accelerometer_rate / 2
    assert scenario.on_sensors and not replace(scenario, realistic=False).on_sensors


def test_a_legs_compliance_is_how_far_the_trunk_hangs_below_its_encoders():
    simulation = standing(drives=Drives(compliance=0.002))
    robot, postures = simulation.robot, Postures(simulation.robot)
    feet = postures.feet(simulation.state.q[7:]) - postures.feet(
        simulation.measurement.joint_positions
    )
    assert feet[:, 2].mean() == pytest.approx(
        leg_compliance(robot) * robot.mass * 9.81 / 4, rel=0.25
    )


@SIMULATORS
@pytest.mark.parametrize("name", ["anymal_c", "go2", "solo12"])
def test_a_realistic_robot_comes_to_rest_on_its_servos(simulator, name):
    simulation = standing(simulator, name, realistic=True)
    assert not simulation.fell and np.abs(simulation.state.v[:3]).max() < 0.02
