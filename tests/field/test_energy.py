import numpy as np
import pytest

import sbip
from sbip.analysis.energy import endurance, energy_of
from sbip.bridge import Limits
from sbip.bridge.replay import replay
from tests.robot import models


def test_a_standing_robot_burns_what_its_statics_say(tmp_path):
    """With massless legs and the feet under the hips, only the knees and the rolling hips work."""
    urdf = models.quadruped().replace('"0.5"/>', '"0.005"/>').replace('"0.002"', '"2e-05"')
    (tmp_path / "dog.urdf").write_text(urdf, encoding="utf-8")
    (tmp_path / "dog.toml").write_text(
        'urdf = "dog.urdf"\nstanding = [0, 0.7, -1.4]\ndrives.armature = 0.01\n'
        "[motors]\ntorque_constant = [0.5, 0.5, 0.8]\nresistance = 0.4\nidle_power = 3"
    )
    controller = sbip.LocomotionController(sbip.load_robot(tmp_path / "dog.toml"))
    controller.weights["heat"] = 0  # or it presses its feet together, to unload the hips
    log = sbip.run(sbip.Scenario(robot=str(tmp_path / "dog.toml"), duration=2), controller)
    load = 8.06 * 9.81 / 4
    hip, knee = load * 0.05, load * 0.2 * np.sin(0.7)
    power = 3 + 4 * 0.4 * ((hip / 0.5) ** 2 + (knee / 0.8) ** 2)
    kpis = sbip.kpis(log)
    assert kpis["energy_wh"] == pytest.approx(power * 2 / 3600, rel=0.02)
    assert kpis["rms_torque_share"] == pytest.approx(knee / 25, rel=0.02)


def test_work_is_paid_for_and_braking_earns_nothing():
    time, robot = np.linspace(0, 36, 3601), {"torque_limits": [10] * 12}
    torque, v = np.zeros((3601, 12)), np.zeros((3601, 18))
    torque[:, :2], v[:, 6:8] = 2, (5, -5)
    log = sbip.Log({"time": time, "torque": torque, "v": v}, {"robot": robot})
    assert np.isnan(energy_of(log).total_wh)  # as in a log from before motors were described
    robot["motors"] = {"copper_losses": [0.5] * 12, "idle_power": 0}
    assert energy_of(log).total_wh == pytest.approx((2 * 5 + 0.5 * 4) * 0.01)
    assert energy_of(log).rms_share[:3] == pytest.approx([0.2, 0.2, 0])
    assert endurance(log) is None
    robot["motors"]["battery"] = 12  # an hour at this power
    assert endurance(log) == pytest.approx((36 * (100 - Limits().battery), Limits().battery))
    log.meta["limits"] = {"battery": 50}
    assert endurance(log) == pytest.approx((1800, 50))


def test_a_long_run_keeps_fewer_rows_and_much_the_same_figures(monkeypatch):
    scenario = sbip.load_scenario("go2_soft", {"duration": 4.0025})
    whole = sbip.run(scenario)
    monkeypatch.setattr("sbip.runner.locomotion.MAX_ROWS", 330)
    thinned = sbip.run(scenario)
    assert np.array_equal(thinned["q"], whole["q"][[*range(0, 1601, 5), 1601]])
    for key in ("energy_wh", "rms_torque_share", "distance"):
        assert sbip.kpis(thinned)[key] == pytest.approx(sbip.kpis(whole)[key], rel=0.03)
    with pytest.raises(sbip.InputError, match="every tick"):
        replay(thinned)
