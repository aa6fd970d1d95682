import json
import tomllib

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.signal import lsim

import sbip
from sbip.cli import main
from sbip.probe import probe
from sbip.probe.experiment import RATE, _press_for
from sbip.probe.fit import fit, tone_of
from sbip.probe.yielding import find_yielding

NOISE = {
    "gyro_noise": 0.005,
    "accelerometer_noise": 0.05,
    "orientation_noise": 0.001,
    "joint_position_noise": 1e-4,
    "joint_velocity_noise": 0.02,
    "torque_noise": 0.005,
}


def exact_record(stiffness, damping, mass, frequency):
    """A mass on the ground under a force that is held for each millisecond, once it is steady."""
    time = np.arange(2001) / 1000
    push = np.sin(2 * np.pi * frequency * time)
    system = [[0, 1], [-stiffness / mass, -damping / mass]], [[0], [1 / mass]], [[1, 0]], [[0]]
    sinkage, speed = lsim(system, push, time, interp=False)[2].T
    return np.column_stack([push[:-1] - mass * np.diff(speed) * 1000, sinkage[1:], speed[1:]])[
        -250:
    ]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(500, 1e5), st.floats(10, 500), st.floats(0.03, 1), st.sampled_from([1, 2]))
@example(500, 365, 0.5, 1)
@example(500, 412, 0.125, 1)
@example(1e5, 10, 0.03, 1)
def test_the_fit_is_right_from_either_encoders_or_tachometers(stiffness, damping, mass, ruined):
    record = exact_record(stiffness, damping, mass, 24) + np.outer(
        np.linspace(3, 4, 250), [1, 1, 0]
    )
    record[:, ruined] = np.random.default_rng(0).normal(0, 100, 250)
    found = fit([tone_of(record, 24, 1e-3)] * 2, 24, 1e-3, mass)
    # Beside a strong damper the spring is a small part of the impedance, which is what is fitted.
    assert found.stiffness == pytest.approx(stiffness, rel=0.02, abs=24 * damping / 200)
    assert found.damping == pytest.approx(damping, rel=0.02, abs=1)


def test_noise_in_the_sinkage_brings_no_bias_and_the_intervals_cover_as_claimed():
    record, random = exact_record(2e4, 100, 0.2, 24), np.random.default_rng(0)
    fits = []
    for _ in range(200):
        noisy = record + record.std(axis=0) * random.standard_normal((6, 250, 3))
        fits.append(fit([tone_of(each, 24, 1e-3) for each in noisy], 24, 1e-3, 0.2))
    assert np.mean([[f.stiffness, f.damping] for f in fits], axis=0) == pytest.approx(
        [2e4, 100], rel=0.015
    )
    bounds = np.array([[f.stiffness_interval, f.damping_interval] for f in fits])
    covered = np.mean((bounds[..., 0] < [2e4, 100]) & (bounds[..., 1] > [2e4, 100]), axis=0)
    assert covered == pytest.approx(0.95, abs=0.04)


@pytest.mark.parametrize(
    ("name", "stiffness", "damping", "more"),
    [
        ("anymal_c_soft", 800, 75, {}),
        ("solo12_soft", 1e5, 100, {"sensors.foot_forces": "stuck"}),
        ("go2_soft", 8000, 60, {"ground.slope_deg": 12, "payload.mass": 2, "drives.delay": 0.005}),
        ("go2_soft", 8000, 60, {"drives.friction": 0.3, "sensors.foot_forces": "drifting"}),
    ],
)
def test_a_standing_robot_measures_its_ground(name, stiffness, damping, more):
    values = {"ground.stiffness": stiffness, "ground.damping": damping, "sensors": NOISE}
    result = probe(sbip.load_scenario(name, values | more))
    found = result.fit
    assert result.yielding is None
    assert found.stiffness == pytest.approx(stiffness, rel=0.05)
    assert found.damping == pytest.approx(damping, rel=0.15)


def test_a_relieved_foot_does_not_slide_down_a_slope():
    ground = {"stiffness": 8000, "damping": 60, "slope_deg": 12, "slope_direction_deg": 90}
    press = _press_for(sbip.Scenario(robot="go2").with_values({"ground": ground}))
    press.settle()
    assert find_yielding(press, RATE) is None


def test_ground_that_the_sensors_cannot_see_move_is_not_given_a_value():
    coarse = {"joint_position_noise": 0.05, "joint_velocity_noise": 1}
    scenario = sbip.load_scenario("go2_soft", {"ground": {"material": "rigid"}, "sensors": coarse})
    with pytest.raises(sbip.RunError, match="noise"):
        probe(scenario, longest=1.5)


def test_the_command_prints_a_table_that_a_scenario_accepts(tmp_path, capsys):
    assert main(["probe", "ur5_press", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["fit"]["stiffness"] == pytest.approx(1e5, rel=0.05)
    assert answer["fit"]["damping"] == pytest.approx(0.2 * np.sqrt(1e5 * 4), rel=0.15)
    (path := tmp_path / "found.toml").write_text('robot = "go2"\n' + answer["table"])
    assert sbip.load_scenario(path).ground.stiffness == round(answer["fit"]["stiffness"])
    assert set(tomllib.loads(answer["table"])["ground"]) == {"stiffness", "damping"}


def test_sand_is_told_from_a_stiff_spring_and_printed_as_sand(tmp_path, capsys):
    drives = "drives = { armature = 0.01, friction = 0, viscous_friction = 0 }"
    (path := tmp_path / "sand.toml").write_text(f'robot = "go2"\nground.hardness = 2.5\n{drives}')
    assert main(["probe", str(path)]) == 0
    found = tomllib.loads(capsys.readouterr().out)["ground"]
    assert found == {"law": "granular", "hardness": pytest.approx(2.5, rel=0.12)}


def test_an_arm_with_nothing_to_press_is_bad_input(capsys):
    assert main(["probe", "ur5_guide"]) == 2
    assert "no [surface]" in capsys.readouterr().err
