"""What a controller in someone else's loop promises when its observations are sound."""

import os
import subprocess
import sys
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest

import sbip
from sbip.sim.simulator import Simulation
from tests.control.walking import (
    BLIND,
    FORWARD,
    NOISY,
    STILL,
    Tampered,
    answers,
    controller,
    recorded,
    robot,
    stride_period,
    trot,
    velocities,
    walk,
)

either_observation = pytest.mark.parametrize("blind", [False, True], ids=["state", "measurement"])

REPLAY = """
import sys
from dataclasses import astuple
sys.modules["mujoco"] = None  # importing it now fails
import numpy as np
import sbip

log, names = sbip.load_log(sys.argv[1]), sbip.Measurement.__slots__[1:-1]
controller = sbip.LocomotionController(sbip.load_robot("go2"))
commands = []
for row in range(int(sys.argv[2])):
    seen = sbip.Measurement(log["time"][row], *(log[f"measured_{name}"][row] for name in names))
    commands.append(astuple(controller.step(seen, sbip.Velocity(*log["command"][row]))))
np.save(sys.argv[3], commands)
"""


def logged_commands(log):
    return np.stack([log[f"command_{name}"] for name in sbip.JointCommand.__slots__], axis=1)


def replayed_elsewhere(log, ticks, folder, **environment):
    log.save(folder / "log.npz")
    arguments = [folder / "log.npz", str(ticks), folder / "commands.npy"]
    subprocess.run(
        [sys.executable, "-c", REPLAY, *arguments],
        cwd=Path(__file__).parents[2],
        env=os.environ | environment,
        check=True,
    )
    return np.load(folder / "commands.npy")


def test_recorded_measurements_give_the_same_commands_with_no_simulator(tmp_path):
    log = recorded(True)[1]
    np.testing.assert_array_equal(replayed_elsewhere(log, len(log), tmp_path), logged_commands(log))


def test_the_kernels_give_the_same_commands_as_plain_python(tmp_path):
    log = recorded(True)[1]
    ticks = np.argmin(log["planned_contacts"].all(axis=1)) + 10
    assert not log["planned_contacts"][:ticks].all()
    plain = replayed_elsewhere(log, ticks, tmp_path, NUMBA_DISABLE_JIT="1")
    np.testing.assert_allclose(plain, logged_commands(log)[:ticks], atol=1e-5)


@either_observation
def test_two_controllers_share_nothing(blind):
    scenario, log, observations = recorded(blind)
    one, other = controller(scenario), controller(scenario)
    for seen, expected in zip(observations, logged_commands(log), strict=True):
        other.step(seen, sbip.Velocity(yaw=1.0))
        np.testing.assert_array_equal(astuple(one.step(seen, FORWARD)), expected)


@either_observation
@pytest.mark.parametrize("solver", ["compiled", "osqp"])
def test_reset_is_as_new(blind, solver):
    scenario, _, observations = recorded(blind)
    scenario = scenario.with_values({"controller.solver": solver})
    observations = observations[: None if solver == "compiled" else 25]
    used = controller(scenario)
    first = answers(used, observations)
    used.gait, used.pose = "pace", sbip.Pose(height=-0.03)
    answers(used, [observations[-1]] * 50)
    assert used.status.fault
    used.reset()
    assert (used.status.fault, used.gait, used.pose) == (None, "trot", sbip.Pose())
    assert used.ground == controller(scenario).ground
    rounding = 0 if solver == "compiled" else 1e-8
    np.testing.assert_allclose(answers(used, observations), first, rtol=0, atol=rounding)


@either_observation
@pytest.mark.parametrize(
    "form",
    [list, tuple, lambda x: np.repeat(x, 2)[::2], lambda x: x.astype(">f8")],
    ids=["list", "tuple", "strided", "big-endian"],
)
def test_any_array_like_will_do(blind, form):
    scenario, log, observations = recorded(blind)
    given = [type(seen)(seen.time, *map(form, astuple(seen)[1:-1])) for seen in observations[:30]]
    np.testing.assert_array_equal(answers(controller(scenario), given), logged_commands(log)[:30])


def test_whole_numbers_and_numpy_scalars_will_do():
    go2 = robot("go2")
    commands = []
    for number in (float, int, np.float32, np.int64, np.array):
        driver = sbip.LocomotionController(go2, sbip.Ground(800, 40))
        seen = sbip.State(number(3), go2.standing, [0] * 18)
        commands.append(answers(driver, [seen], sbip.Velocity(number(1), number(0), number(0))))
        assert driver.status.warning is None
    assert all(np.array_equal(command, commands[0]) for command in commands)


def test_a_command_is_the_callers_to_keep_and_to_change():
    scenario, log, observations = recorded(False)
    driver = controller(scenario)
    kept = driver.step(observations[0], FORWARD)
    for seen, expected in zip(observations[1:20], logged_commands(log)[1:], strict=False):
        command = driver.step(seen, FORWARD)
        np.testing.assert_array_equal(astuple(command), expected)
        command.torque[:] = command.kd[:] = driver.state.q[:] = np.nan
    np.testing.assert_array_equal(astuple(kept), logged_commands(log)[0])


def test_only_the_robot_is_required_and_the_velocity_defaults_to_zero():
    go2 = robot("go2")
    driver = sbip.LocomotionController(go2)
    for tick in range(100):
        command = driver.step(sbip.State(tick / 400, go2.standing, np.zeros(18)))
    assert np.shape(astuple(command)) == (5, 12)
    assert not driver.status.walking
    assert driver.status.command == sbip.Velocity()


def test_the_status_and_the_state_describe_the_walk():
    scenario, log, observations = recorded(False)
    driver = controller(scenario)
    answers(driver, observations)
    status = driver.status
    assert driver.state.time == observations[-1].time
    np.testing.assert_allclose(driver.state.q, observations[-1].q, atol=1e-9)
    np.testing.assert_allclose(driver.state.v, observations[-1].v, atol=1e-9)
    assert driver.ground == sbip.Ground(800, 40, 0.8)
    assert [ground.stiffness for ground in status.grounds] == pytest.approx([800] * 4, rel=0.1)
    assert status.command.forward == pytest.approx(0.5, abs=0.05)
    assert status.planned_forces[:, 2].sum() == pytest.approx(robot("go2").mass * 9.81, rel=0.3)
    assert not status.planned_forces[~status.planned_contacts].any()
    assert log["slacks"][:, :2].max() < 1e-6


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"gait": "trott"}, "did you mean 'trot'"),
        ({"planner": "zmp"}, "soft, rigid, lip"),
        ({"contact": None}, "soft, rigid"),
        ({"solver": "ipopt"}, "daqp"),
        ({"rate": 0}, "rate"),
        ({"rate": float("nan")}, "rate"),
        ({"ground": 800}, "sbip.Ground"),
        ({"robot": "go2"}, "load_robot"),
    ],
)
def test_a_wrong_setting_is_named(settings, words):
    with pytest.raises(sbip.InputError, match=words):
        sbip.LocomotionController(**{"robot": robot("go2")} | settings)


@pytest.mark.parametrize("start", [-500.0, 1.7e9])
def test_time_may_start_anywhere(start):
    scenario, log, _ = recorded(False)
    late = Tampered(controller(scenario), lambda seen: replace(seen, time=seen.time + start))
    np.testing.assert_allclose(walk(scenario, late)["q"], log["q"], atol=0.02)


@either_observation
def test_uneven_calls_do_not_change_the_stride(blind):
    """The controller expects 400 calls a second, and gets about 250 at random."""
    scenario, random = trot(3.0, BLIND if blind else {}), np.random.default_rng(0)
    due = set(np.cumsum([0, *random.integers(1, 8, 3000)]))
    uneven = Tampered(
        controller(scenario), lambda seen: seen if round(1000 * seen.time) in due else None
    )
    log = walk(scenario.with_values({"controller.rate": 1000}), uneven)
    assert stride_period(log) == pytest.approx(stride_period(walk(scenario)), rel=0.1)
    assert velocities(log, 1.5).mean(axis=0) == pytest.approx([0.5, 0, 0], abs=0.06)


@either_observation
@pytest.mark.parametrize("rate", [200, 1000])
def test_it_walks_at_other_rates(rate, blind):
    log = walk(trot(3.0, (NOISY if blind else {}) | {"controller.rate": rate}))
    assert velocities(log, 1.5).mean(axis=0) == pytest.approx([0.5, 0, 0], abs=0.06)


@either_observation
@pytest.mark.parametrize("name", ["anymal_c", "go2"])
def test_it_may_start_on_the_surface_not_yet_sunk(name, blind):
    scenario = trot(3.0, BLIND if blind else {}, name)
    simulation, driver = Simulation(robot(name), scenario), controller(scenario)
    simulation.place(robot(name).standing)
    while simulation.time < scenario.duration:
        seen = simulation.measurement if blind else simulation.state
        simulation.advance(driver.step(seen, scenario.command))
    assert not simulation.fell
    assert driver.status.fault is None
    assert simulation.state.q[0] == pytest.approx(0.5 * (scenario.duration - 0.5), rel=0.25)


@pytest.mark.parametrize(
    "command",
    [{"forward": 1e6}, {"forward": -30}, {"lateral": 30}, {"yaw": -100}, {"forward": 9, "yaw": 9}],
    ids=str,
)
@pytest.mark.parametrize("name", ["anymal_c", "go2"])
def test_an_absurd_command_is_limited_to_what_the_robot_can_do(name, command):
    log = walk(
        trot(5.0, {"command.forward": 0} | {f"command.{k}": v for k, v in command.items()}, name)
    )
    limited, achieved = log["limited_command"][-400:].mean(axis=0), velocities(log, 4).mean(axis=0)
    np.testing.assert_array_equal(np.sign(limited), np.sign(log["command"][-1]))
    assert np.linalg.norm(limited) > 0.15
    assert np.linalg.norm(achieved - limited) < 0.3 * np.linalg.norm(limited)


def test_a_command_that_is_not_a_number_is_taken_as_zero():
    scenario = trot(0.5, STILL)
    driver = controller(scenario)

    class Confused:
        def step(self, seen, _):
            return driver.step(seen, sbip.Velocity(np.nan, np.inf, 1.0))

    np.testing.assert_array_equal(walk(scenario, Confused())["q"], walk(scenario)["q"])


@pytest.mark.parametrize("sensors", ["working", "zero", "stuck", "drifting"])
def test_foot_sensors_do_no_harm(sensors):
    without, with_them = (
        sbip.kpis(walk(trot(3.0, NOISY | {"sensors.foot_forces": kind})))
        for kind in ("absent", sensors)
    )
    for key in ("heading_rmse", "lateral_rmse"):
        assert with_them[key] < 1.3 * without[key] + 0.005


@pytest.mark.parametrize("forces", [[np.nan] * 4, [-np.inf, 1e300, -50, np.inf], [1.0, 2.0]])
def test_senseless_foot_forces_are_ignored(forces):
    scenario, log, observations = recorded(True)
    given = [replace(seen, foot_forces=forces) for seen in observations]
    np.testing.assert_array_equal(answers(controller(scenario), given), logged_commands(log))
