import numpy as np
import pytest

import sbip
from tests.recordings.files import EPOCH, GO2, JOINTS, SLOTS, assert_true, by_name, by_slot, write

TIME = 0.002 * np.arange(150)


def test_a_table_by_name_gives_measurements_in_our_conventions(tmp_path):
    recording = sbip.load_recording(write(tmp_path / "a.csv", by_name(TIME)), GO2)
    assert_true(recording, TIME)
    last = list(recording)[-1]
    assert isinstance(last, sbip.Measurement) and last.foot_forces is None
    assert np.array_equal(last.joint_positions, recording.joint_positions[-1])


@pytest.mark.parametrize("quaternion", ["quat_", "ori_q"])
@pytest.mark.parametrize(
    "clock",
    [
        {"tick": (2**32 - 100 + np.rint(1000 * TIME)) % 2**32},
        {"tick": np.rint(1000 * TIME), "timestamp": EPOCH + np.ceil(TIME * 100) / 100},
        {"tick": np.arange(150), "time": TIME},
        {"tick": 0 * TIME, "timestamp": 1e9 * (EPOCH + TIME)},
        {"sec": (TIME + 0.9) // 1, "nanosec": np.rint((TIME + 0.9) % 1 * 1e9)},
    ],
)
def test_a_table_by_slot_on_any_clock(tmp_path, quaternion, clock):
    path = write(tmp_path / "a.csv", clock | by_slot(TIME, quaternion))
    assert_true(sbip.load_recording(path), TIME)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode(),
        lambda text: ("Walk 3, lab\n\n" + text.upper().replace(",", "\t")).encode("utf-16"),
        lambda text: (text + text.splitlines()[1][:-40]).encode("utf-8-sig"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, save):
    path = write(tmp_path / "a.csv", by_name(TIME))
    path.write_bytes(save(path.read_text()))
    assert_true(sbip.load_recording(path, GO2), TIME)


@pytest.mark.parametrize("slots", [SLOTS, JOINTS])
def test_which_side_the_slots_begin_with_is_told_by_the_motion(tmp_path, slots):
    """One side's legs lengthen as the other's shorten, which rolls the trunk."""
    time = 0.002 * np.arange(400)
    columns = {"time": time} | by_slot(time, slots=slots)
    bend, rate = 0.05 * np.sin(9 * time), 0.45 * np.cos(9 * time)
    columns["gyro_x"] = -2 * 0.213 * np.sin(0.8) * rate / 0.142
    for slot, joint in enumerate(slots):
        side, gear = (1 if joint[1] == "L" else -1), (0, 1, -2)[slot % 3]
        columns[f"motor_{slot}_q"] = gear * (0.8 + side * bend)
        columns[f"motor_{slot}_dq"] = gear * side * rate
    recording = sbip.load_recording(write(tmp_path / "a.csv", columns), GO2)
    assert recording.joint_positions[:, 1] == pytest.approx(0.8 + bend)
    assert bool(recording.notes) == (slots is JOINTS)


def test_other_columns_are_mapped_and_scaled(tmp_path):
    usual = by_name(TIME)
    columns = {name: usual[name] for name in usual if name[:6] not in ("FL_hip", "timest")}
    columns = {name: values for name, values in columns.items() if name[2] != "_"}
    for joint in JOINTS:
        name = joint.replace("RL", "bl").replace("RR", "br")
        columns[f"Angle{name}"] = np.degrees(usual[f"{joint}_q"])
        columns |= {f"{name}_{word}": usual[f"{joint}_{word}"] for word in ("dq", "tau")}
    path = write(tmp_path / "a.csv", columns | {"clock": 1000 * TIME})
    with pytest.raises(sbip.InputError, match=r"time \('timestamp'\); joint_positions.*--columns"):
        sbip.load_recording(path, GO2)
    keys = 'version = 1\ntime = "clock"\nlegs = ["FL", "FR", "bl", "br"]\n'
    keys += 'joint_positions = "Angle{leg}_{joint}"\nfoot_forces = ["foot_FL", "foot_FR", '
    keys += '"foot_RL", "foot_RR"]\n[scales]\ntime = 0.001\nfoot_forces = 5\n'
    (mapping := tmp_path / "columns.toml").write_text(keys)
    with pytest.raises(sbip.InputError, match="radians"):
        sbip.load_recording(path, GO2, mapping)
    mapping.write_text(keys + f"joint_positions = {np.pi / 180}\n")
    assert_true(recording := sbip.load_recording(path, GO2, mapping), TIME)
    assert recording[0].foot_forces.tolist() == [100] * 4
    with pytest.raises(sbip.InputError, match="--robot"):
        sbip.load_recording(path, columns=mapping)


@pytest.mark.parametrize(
    ("change", "columns", "complaint"),
    [
        ({"acc_z": 0 * TIME + 1}, None, "should read gravity"),
        ({"roll": 0 * TIME + 3}, None, "which way is up"),
        ({"timestamp": -TIME}, None, "runs backward"),
        ({"timestamp": 0 * TIME}, None, "rounded"),
        ({"gyro_x": TIME * np.nan}, None, "line 2 has 'nan' as gyro_x"),
        ({}, {"tick": "count"}, r"tick \('count'\)"),
        ({}, {"joint_torques": "tau_{leg}"}, "12 different names"),
        ({}, {"scales": {"foot_forces": 2}}, "no foot_forces"),
        ({}, {"version": 2}, "upgrade"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, change, columns, complaint):
    with pytest.raises(sbip.InputError, match=complaint):
        sbip.load_recording(write(tmp_path / "a.csv", by_name(TIME) | change), GO2, columns)


def test_an_empty_columns_file_is_not_taken_for_the_usual_layout(tmp_path):
    (columns := tmp_path / "columns.toml").touch()
    with pytest.raises(sbip.InputError, match=r"columns\.toml: is empty"):
        sbip.load_recording(write(tmp_path / "a.csv", by_name(TIME)), GO2, columns)
