import json
import tomllib

import numpy as np
import pytest

import sbip
from benchmarks.calibration import trial
from sbip.cli import main
from sbip.recordings.calibration import calibrate
from sbip.recordings.logs import recording_of
from sbip.recordings.statics import on_its_feet
from sbip.robot.load import robot_files
from sbip.robot.template import revised_file
from tests.recordings.files import GO2


@pytest.fixture(scope="module")
def walked():
    return trial(seed=100, realistic=False, policy=None)


def test_a_walk_becomes_a_robot_file_that_holds_the_truth(walked, tmp_path, capsys):
    log, truth = walked
    path, out = log.save(tmp_path / "log.npz"), tmp_path / "mine.toml"
    assert main(["robot", "calibrate", str(path), "--out", str(out), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["figures"]
    for key, true in truth.items():
        low, high = np.array(figures[key]["low"]), np.array(figures[key]["high"])
        assert (low <= true).all() and (true <= high).all(), key
    for key, share in (("mass", 0.02), ("drives.compliance", 0.25), ("drives.friction", 0.25)):
        assert figures[key]["value"] == pytest.approx(truth[key], rel=share)
        assert np.all(np.array(figures[key]["high"]) < (1 + 4 * share) * truth[key])

    (tmp_path / "elsewhere").mkdir()
    robot = sbip.load_robot(out.rename(tmp_path / "elsewhere/mine.toml"))
    assert robot.mass == pytest.approx(truth["mass"], rel=0.02)
    assert robot.sensors.gyro_noise == pytest.approx(truth["sensors.gyro_noise"], rel=0.1)
    assert (robot.motors, robot.imu_position) == (GO2.motors, GO2.imu_position)


def test_it_says_what_a_log_lacks(walked):
    recording = recording_of(walked[0], GO2)
    standing, walking = calibrate([recording[:1150]]), calibrate([recording[1600:]])
    assert "mass" not in standing.figures and "seconds of walking" in standing.untold[0]
    assert "sensors.gyro_bias" not in walking.figures and "standing still" in walking.untold[0]
    with pytest.raises(sbip.InputError, match="100 rows a second"):
        calibrate([recording[::4]])


def test_soft_ground_is_refused():
    values = {"duration": 4, "ground": {"stiffness": 3000}, "command.forward": 0.4}
    log = sbip.run(sbip.Scenario(robot="go2").with_values(values))
    with pytest.raises(sbip.InputError, match=r"sink (3\d|40) mm per 100 N"):
        calibrate([recording_of(log, GO2)])


def test_lying_being_carried_and_pauses_are_left_out(walked):
    recording = recording_of(walked[0], GO2)
    recording.joint_positions[:400] = [0, 1.3, -2.7] * 4
    recording.joint_torques[2000:2800] = 0
    recording.time[4000:] += 3
    edges = [(rows.start, rows.stop) for rows in on_its_feet(recording)]
    assert np.ravel(edges) == pytest.approx([400, 2000, 2800, 4000, 4000, 5201], abs=40)


@pytest.mark.parametrize(
    "drives", ["", "drives.delay = 0.01", "drives = {delay = 0.01}", "[drives]\ndelay = 0.01"]
)
def test_a_revised_file_keeps_all_else(drives, tmp_path):
    urdf = robot_files("go2")[2].as_posix()
    (path := tmp_path / "a.toml").write_text(f'urdf = "{urdf}" # ours\n{drives}\n[held]\n')
    text = revised_file(path, {"mass": 19.0, "drives.friction": [1, 2, 3]}, ["a\nb = 1"])
    expected = {"friction": [1, 2, 3]} | ({"delay": 0.01} if drives else {})
    assert tomllib.loads(text) == {"urdf": urdf, "mass": 19, "drives": expected, "held": {}}
    assert "# ours" in text
