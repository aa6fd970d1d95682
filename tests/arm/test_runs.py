"""The bundled arm scenarios, end to end."""

import json
from dataclasses import replace

import numpy as np
import pytest

import sbip
from sbip.arm.controller import ArmController
from sbip.arm.model import ArmMeasurement
from sbip.cli import main
from sbip.profiler import profile
from sbip.profiler.log_tracks import settings_of, tracks_of
from wbc.force import Target

ONE_SIDE = {"path.waypoints": [[1.5, 0, 0, 0], [3.5, 0.1, 0, 0]], "duration": 3.5}


def run(name, values=None):
    log = sbip.run(sbip.load_scenario(name, values))
    return log, sbip.kpis(log), " ".join(log.meta["warnings"])


@pytest.mark.parametrize("material", ["sponge", "wood"])
def test_wiping_holds_the_force_and_the_path(material):
    log, kpis, warnings = run("ur5_wipe", {"surface.material": material})
    wiping = (log["time"] >= 5) & (log["time"] <= 13)
    assert abs(log["pressing_force"][wiping] - 10).max() == pytest.approx(
        kpis["force_error"], abs=0.01
    )
    assert np.ptp(log["tool_position"][:, :2], axis=0) == pytest.approx(0.1, abs=1e-3)
    assert kpis["force_error"] < 0.5 and kpis["path_error"] < 1e-3
    assert kpis["contacts"] == 1 and kpis["active_at"] is None and not warnings


def test_a_task_frame_askew_of_the_surface_is_warned_of_and_spoils_the_force():
    _, aligned, quiet = run("ur5_wipe_tilted", ONE_SIDE)
    _, askew, warning = run("ur5_wipe_tilted", ONE_SIDE | {"controller.tilt_deg": 0})
    assert aligned["force_error"] < 0.5 and askew["force_error"] > 2
    assert "will fight" in warning and not quiet


def test_the_guarded_approach_spares_the_surface():
    _, guarded, _ = run("ur5_press", {"duration": 1.5})
    _, unguarded, warning = run("ur5_press", {"duration": 1.5, "controller.approach_speed": 0})
    assert guarded["peak_force"] < 11 and guarded["mean_force"] == pytest.approx(10, rel=0.02)
    assert unguarded["peak_force"] > 30 and "not guarded" in warning


def test_impedance_settles_at_the_two_springs_force_or_bounces_with_a_warning():
    _, damped, quiet = run("ur5_impedance")
    _, bouncing, warning = run("ur5_impedance", {"controller.damping": 20})
    assert damped["mean_force"] == pytest.approx(0.01 / (1 / 2000 + 1 / 5e4), rel=0.01)
    assert damped["contacts"] == 1 and bouncing["contacts"] > 3
    assert "will bounce" in warning and not quiet
    assert bouncing["active_at"] is None


@pytest.mark.parametrize(("mass", "damping", "stable"), [(2, 40, False), (10, 1000, True)])
def test_the_warning_and_the_energy_observer_agree_on_admittance(mass, damping, stable):
    control = {"kind": "admittance", "force": 10, "mass": mass, "damping": damping}
    _, kpis, warning = run("ur5_press", {"controller": control, "duration": 1.5})
    assert (kpis["force_error"] < 0.5) == stable
    assert (kpis["active_at"] is None) == stable and ("unstable" not in warning) == stable


def test_a_spring_too_stiff_for_its_rate_is_warned_of_and_rings_up():
    values = {"controller.rate": 100, "controller.stiffness": 2e4, "controller.damping": 5}
    step = {"surface": None, "path.waypoints": [[0.002, 0, 0, 0], [0.004, 0, 0, 1e-3]]}
    log, _, warning = run("ur5_impedance", values | step)
    assert "not passive" in warning
    assert abs(log["tool_position"] - log["reference_position"])[-20:, 2].max() > 2e-3


def test_a_guiding_hand_feels_the_virtual_mass_and_damper():
    log, kpis, _ = run("ur5_guide", {"duration": 2.6})
    speed = log["tool_velocity"][:, 1]
    assert speed.max() == pytest.approx(1.875 * 0.15 / 2, rel=0.03)
    assert -log["contact_force"][speed.argmax(), 1] == pytest.approx(60 * speed.max(), rel=0.05)
    assert kpis["active_at"] is None


def test_a_peg_goes_home_when_it_may_give_sideways_and_jams_when_it_may_not():
    log, soft, _ = run("ur5_peg")
    _, stiff, _ = run(
        "ur5_peg", {"controller.stiffness": 2e4, "controller.rotational_stiffness": 1000}
    )
    assert soft["insertion"] == pytest.approx(0.03, abs=1e-4) and stiff["insertion"] < 0.01
    shift = (log["tool_position"][-1] - log["tool_position"][0])[:2]
    assert np.linalg.norm(shift - (0.0015, 0.001)) < 1.1e-4


def test_the_profiling_experiment_is_as_specified_and_agrees_with_itself():
    log, kpis, _ = run("ur5_profile")
    found = profile(tracks_of(log)["tool"], settings_of(log))
    assert len(log) == 4000 and found.window == (4, 28)
    assert abs(log["reference_velocity"]).max(axis=0) == pytest.approx(0.0075, rel=1e-4)
    assert all(check.passed for check in found.integrity.values())
    # A slow path lags by the mode's damping over the stiffness.
    assert [kpis[f"delay_{axis}"] for axis in "xyz"] == pytest.approx([50 / 200] * 3, abs=0.017)


def test_the_force_mode_keeps_its_force_and_speed_limits():
    far = {"path.waypoints": [[0.3, 0.1, 0.1, 0]], "duration": 1.5, "sensors": None}
    log, _, _ = run("ur5_profile", far)
    assert np.linalg.norm(log["commanded_force"], axis=1).max() == pytest.approx(3)
    assert log["saturated"][-1] and log["tool_velocity"][-1, :2] == pytest.approx(0.01, rel=0.01)


def test_the_watchdog_stops_the_arm_when_commands_stop():
    far = {"path.waypoints": [[0.3, 0.1, 0, 0]], "force_mode.commands_stop": 0.5}
    log, kpis, _ = run("ur5_profile", far)
    outcome = log.meta["outcome"]
    assert kpis["fell"] and "watchdog" in outcome["reason"]
    assert outcome["time"] == pytest.approx(0.6, abs=0.01)
    assert np.ptp(log["tool_position"][log["time"] > 0.6], axis=0).max() < 3e-4


@pytest.mark.parametrize("fault", ["stale", "not finite"])
def test_one_bad_measurement_is_ridden_through_and_a_lasting_one_stops_the_arm(fault):
    design = sbip.load_scenario("ur5_press").design()
    arm, controller = design.arm, ArmController(design.arm, design.controller())
    target = Target(arm.tip_position, arm.tip_rotation)

    def step(time, good):
        seen = ArmMeasurement(time, arm.start, np.zeros(6), np.zeros(6))
        spoilt = {"time": 0.0} if fault == "stale" else {"wrench": np.full(6, np.nan)}
        return controller.step(seen if good else replace(seen, **spoilt), target)

    usual, held = step(1.0, True), step(1.1, False)
    assert held.kp.all() and held.torque == pytest.approx(usual.torque)
    assert not step(1.2, True).kp.any() and controller.fault is None
    for time in 1.3, 1.4, 1.5:
        step(time, False)
    assert step(1.6, True).kp.all() and fault.split()[-1] in controller.fault


def test_a_users_controller_drives_the_arm_and_its_failure_is_reported():
    class Limp:
        def step(self, measurement, target):
            return sbip.JointCommand(*np.zeros((5, 6)))

    log = sbip.run(sbip.load_scenario("ur5_press", {"surface": None}), controller=Limp())
    assert sbip.kpis(log)["fell"] and "speed limit" in log.meta["outcome"]["reason"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"surface.material": "Wod"}, "did you mean 'wood'"),
        ({"surface": {}}, "stiffness or a material"),
        ({"controller.kind": "pid"}, "impedance, admittance"),
        ({"controller.force": 500}, "max_force"),
        ({"controller.damping": 0}, "approach_speed = 0"),
        ({"path.waypoints": [[2, 0, 0, 0], [1, 0, 0, 0]]}, "must rise"),
        ({"path.waypoints": [[1, 100, 0, 0]]}, "metres"),
        ({"surface": None, "hole": {}}, "needs a .surface"),
        ({"duration": 1e5}, "limit"),
        ({"controller": {"kind": "force_mode", "rate": 300}}, "multiple"),
    ],
)
def test_a_bad_arm_scenario_is_refused_with_its_cause(values, message):
    with pytest.raises(sbip.InputError, match=message):
        sbip.load_scenario("ur5_press", values)


def test_arms_go_through_sbip_run_and_sbip_sweep(tmp_path, capsys):
    text = 'robot = "ur5"\nduration = 1\n[surface]\nmaterial = "wood"\ngap = 0\n'
    text += "[controller]\nforce = 10\n"
    (tmp_path / "one.toml").write_text(text)
    (tmp_path / "two.toml").write_text(text + '[sweep]\n"controller.force" = [5, 20]\n')
    assert main(["run", str(tmp_path / "one.toml"), "--out", str(tmp_path / "run"), "--json"]) == 0
    capsys.readouterr()
    assert sbip.kpis(sbip.load_log(tmp_path / "run/log.npz"))["mean_force"] == pytest.approx(
        10, rel=0.01
    )
    assert (
        main(
            [
                "sweep",
                str(tmp_path / "two.toml"),
                "--jobs",
                "1",
                "--out",
                str(tmp_path / "s"),
                "--json",
            ]
        )
        == 0
    )
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [each["kpis"]["mean_force"] for each in runs] == pytest.approx([5, 20], rel=0.01)
