from dataclasses import astuple

import numpy as np
import pinocchio as pin
import pytest

import sbip
from sbip.sim.settings import Drives, Sensors, Start, Terrain
from tests.sim.rig import (
    LIMP,
    ROBOTS,
    ZERO,
    fixed_in_the_air,
    holding,
    lift,
    simulate,
    trace,
)

SOFT = Terrain(stiffness=800, damping=40)


def rotation(quaternion):
    return pin.Quaternion(quaternion).matrix()


def readings(simulation, ticks, field):
    command = holding(simulation)
    return np.array([getattr(simulation.step(command), field) for _ in range(ticks)])


def torques(values):
    return sbip.JointCommand(ZERO, ZERO, ZERO, ZERO, ZERO + values)


def test_perfect_sensors_integrate_to_the_true_motion():
    simulation = simulate(ground=SOFT, start=Start(heading_deg=130))
    command, velocity = holding(simulation, np.linspace(-0.3, 0.3, 12)), np.zeros(3)
    attitude = rotation(simulation.state.q[3:7])
    for _ in range(60):
        measured = simulation.step(command)
        felt = rotation(measured.orientation) @ measured.linear_acceleration
        velocity += (felt - [0, 0, 9.81]) / 400
        attitude = attitude @ pin.exp3(measured.angular_velocity / 400)
    state = simulation.state
    assert np.linalg.norm(velocity) > 0.05
    np.testing.assert_allclose(velocity, rotation(state.q[3:7]) @ state.v[:3], atol=1e-9)
    np.testing.assert_allclose(attitude, rotation(state.q[3:7]), atol=2e-3)
    assert (measured.joint_positions == state.q[7:]).all()
    assert (measured.joint_velocities == state.v[6:]).all()
    assert measured.foot_forces is state.foot_forces is None


@pytest.mark.parametrize(
    ("field", "keys", "bias", "deviation"),
    [
        ("angular_velocity", {"gyro_noise": 0.005, "gyro_bias": 0.02}, 0.02, 0.005),
        (
            "linear_acceleration",
            {"accelerometer_noise": 0.05, "accelerometer_bias": 0.1},
            0.1,
            0.05,
        ),
        ("joint_positions", {"joint_position_noise": 1e-3}, 0, 1e-3),
        ("joint_velocities", {"joint_velocity_noise": 0.05}, 0, 0.05),
        ("joint_torques", {"torque_noise": 0.02}, 0, 0.02 * np.tile([23.7, 23.7, 45.43], 4)),
    ],
)
def test_errors_have_the_stated_size(field, keys, bias, deviation):
    error = readings(simulate(sensors=Sensors(**keys)), 800, field) - readings(
        simulate(), 800, field
    )
    np.testing.assert_allclose(error.std(axis=0), deviation, rtol=0.1)
    np.testing.assert_allclose(np.abs(error.mean(axis=0)), bias, atol=0.15 * np.max(deviation))


def test_encoders_count_in_steps():
    simulation = simulate(sensors=Sensors(encoder_step=0.01))
    counts = simulation.measurement.joint_positions / 0.01
    np.testing.assert_allclose(counts, np.round(simulation.state.q[7:] / 0.01), atol=1e-9)


def test_a_tilted_imu_is_wrong_but_agrees_with_itself():
    measured = simulate(sensors=Sensors(imu_tilt_deg=2), start=Start(heading_deg=70)).measurement
    attitude = rotation(measured.orientation)
    assert np.degrees(np.arccos(attitude[2, 2])) == pytest.approx(2)
    np.testing.assert_allclose(attitude @ measured.linear_acceleration, [0, 0, 9.81], atol=1e-9)


def test_the_heading_drifts_with_the_gyros_bias():
    simulation = simulate(sensors=Sensors(gyro_bias=0.01))
    heading = pin.rpy.matrixToRpy(rotation(readings(simulation, 400, "orientation")[-1]))[2]
    assert heading == pytest.approx(simulation.measurement.angular_velocity[2], rel=1e-3)


@pytest.mark.parametrize(
    ("kind", "standing", "in_the_air"),
    [("working", 1, 0), ("zero", 0, 0), ("stuck", 1, 1)],
)
def test_foot_sensors(kind, standing, in_the_air):
    simulation = simulate(sensors=Sensors(foot_forces=kind))
    weight = simulation.robot.mass * 9.81
    assert readings(simulation, 5, "foot_forces")[-1].sum() == pytest.approx(
        standing * weight, 1e-3
    )
    lift(simulation, 1)
    assert simulation.step(LIMP).foot_forces.sum() == pytest.approx(in_the_air * weight)


def test_drifting_foot_sensors_leave_the_truth_behind():
    simulation = simulate(sensors=Sensors(foot_forces="drifting"))
    error = readings(simulation, 400, "foot_forces")[-1] - simulation.truth["foot_force"][0, :, 2]
    np.testing.assert_allclose(np.abs(error), 0.05 * simulation.robot.mass * 9.81)


def test_a_reset_repeats_the_run_and_another_seed_does_not():
    setup = {
        "sensors": Sensors(gyro_noise=0.01),
        "drives": Drives(gain_error=0.1, delay=0.01),
        "ground": Terrain(material="mud", roughness=0.01),
    }

    def run(simulation):
        simulation.reset()
        command = holding(simulation, 0.2)
        return np.array([np.hstack(astuple(simulation.step(command))[:-1]) for _ in range(50)])

    simulation = simulate(**setup)
    first = run(simulation)
    assert (run(simulation) == first).all()
    assert (run(simulate(seed=1, **setup)) != first).any()


@pytest.mark.parametrize("name", ROBOTS)
def test_drives_saturate_and_stops_hold(name):
    simulation = fixed_in_the_air(name)
    robot = simulation.robot
    rows = trace(simulation, 0.5, sbip.JointCommand(ZERO + 100, ZERO, ZERO + 1e3, ZERO, ZERO))
    np.testing.assert_allclose(rows["torque"] / robot.torque_limits, 1)
    assert (rows["q"][:, 7:] - robot.upper_limits).max() == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(("kp", "kd"), [(5, 0.1), (100, 5), (1e4, 50)])
def test_any_servo_gains_are_stable_on_the_lightest_legs(kp, kd):
    simulation = fixed_in_the_air("solo12")
    target = simulation.state.q[7:] + 0.1
    rows = trace(simulation, 0.6, sbip.JointCommand(target, ZERO, ZERO + kp, ZERO + kd, ZERO))
    np.testing.assert_allclose(rows["q"][-1, 7:], target, atol=1e-3)
    assert np.abs(rows["torque"][-10:]).max() < 0.01


def test_a_drive_with_a_gain_error_does_not_know_it():
    simulation = fixed_in_the_air(drives=Drives(gain_error=0.1))
    np.testing.assert_allclose(simulation.step(torques(2)).joint_torques, 2)
    np.testing.assert_allclose(np.abs(simulation.truth["torque"] - 2), 0.2)


def test_a_command_arrives_after_the_delay():
    simulation = fixed_in_the_air(drives=Drives(delay=0.00625))
    simulation.advance(LIMP)
    np.testing.assert_allclose(trace(simulation, 0.01, torques(1))["torque"][:, 0], [0, 0, 0.5, 1])


def test_joint_friction_holds_a_small_torque_and_sets_the_speed_under_a_larger():
    drives = Drives(friction=0.5, viscous_friction=2)
    held = trace(fixed_in_the_air(drives=drives), 0.2, torques(0.45))
    assert np.abs(held["v"][:, 6:]).max() < 1e-4
    moving = trace(fixed_in_the_air(drives=drives), 0.2, torques(1.5))
    np.testing.assert_allclose(moving["v"][-1, 6:], 0.5, rtol=0.02)


@pytest.mark.parametrize("sign", [1, -1])
def test_torque_falls_with_speed_past_the_corner(sign):
    simulation = fixed_in_the_air("anymal_c", drives=Drives(corner_speed=0.5, viscous_friction=4))
    knee = simulation.robot.leg_joints[0, 2]
    command = holding(simulation)
    command.kp[knee], command.kd[knee], command.torque = 0, 0, sign * 1e3 * np.eye(12)[knee]
    now = trace(simulation, 0.15, command)[-1]
    # 80·(7.5 − speed)/3.75 = 4·speed
    assert now["v"][6 + knee] == pytest.approx(sign * 160 / (4 + 80 / 3.75), rel=0.01)


either_simulator = pytest.mark.parametrize("simulator", ["sbip", "mujoco"])


def knee_in_the_air(simulator, **drives):
    """A simulation, a knee, and the command that holds every other joint."""
    simulation = fixed_in_the_air(simulator=simulator, drives=Drives(**drives))
    knee = simulation.robot.leg_joints[0, 2]
    command = holding(simulation)
    command.kd[:], command.torque[:] = 1.0, 0.0
    command.kp[knee] = command.kd[knee] = 0.0
    return simulation, knee, command


@either_simulator
def test_torque_lags_by_its_time_constant(simulator):
    simulation, knee, command = knee_in_the_air(simulator, torque_lag=0.02)
    trace(simulation, 0.3, command)
    command.torque[knee] = 0.1
    rows = trace(simulation, 0.05, command)
    middles = (np.arange(len(rows)) + 0.75) / simulation.rate
    np.testing.assert_allclose(rows["torque"][:, knee], -0.1 * np.expm1(-middles / 0.02), atol=2e-4)


@either_simulator
def test_armature_adds_to_a_joints_inertia(simulator):
    inertias = []
    for armature in (0.2, 0.5):
        armatures = (100.0, 100.0, armature)
        simulation, knee, command = knee_in_the_air(
            simulator, armature=armatures, friction=0, viscous_friction=0
        )
        command.torque[knee] = 1.0
        inertias.append(0.1 / trace(simulation, 0.1, command)["v"][-1, 6 + knee])
    assert inertias[1] - inertias[0] == pytest.approx(0.3, rel=0.01)


@either_simulator
def test_each_joint_has_its_own_friction(simulator):
    simulation, knee, command = knee_in_the_air(
        simulator, friction=(3.0, 3.0, 0.5), viscous_friction=(0.0, 0.0, 2.0)
    )
    command.torque[knee] = 1.5
    assert trace(simulation, 0.2, command)["v"][-1, 6 + knee] == pytest.approx(0.5, rel=0.02)


@pytest.mark.parametrize(
    "drives",
    [
        {"armature": -1},
        {"friction": [0.1, 0.1]},
        {"viscous_friction": [[0.1, 0.1, 0.1]] * 3 + [[0.1, -0.1, 0.1]]},
        {"torque_lag": -0.001},
    ],
    ids=str,
)
def test_a_negative_or_misshapen_drive_figure_is_named(drives):
    with pytest.raises(sbip.InputError, match=next(iter(drives))) as error:
        sbip.Scenario(robot="go2").with_values({"drives": drives})
    assert "\n" not in str(error.value)
