import os

import numpy as np
import pinocchio as pin
import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

import sbip
from sbip.cli import main
from sbip.core.files import bundled, read_text


def read(path):
    topics = {}
    with AnyReader([path]) as bag:
        for connection, stamp, data in bag.messages():
            message = bag.deserialize(data, connection.msgtype)
            topics.setdefault(connection.topic, []).append((stamp, message))
    return topics


def numbers(*parts):
    return [getattr(part, axis) for part in parts for axis in "xyzw" if hasattr(part, axis)]


@pytest.mark.parametrize("name", ["go2", "solo12"])  # the root of the second is base_link
def test_a_bag_reads_back_with_the_same_values_and_its_frames_reach_the_feet(name, tmp_path):
    log = sbip.run(sbip.load_scenario(f"{name}_soft", {"duration": 0.5, "start.heading_deg": 30}))
    os.utime(log.save(tmp_path / "log.npz"), (1.8e9, 1.8e9))
    assert main(["export", str(tmp_path), "--format", "ros2"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.npz", "log.ros2.mcap"]
    with (path := tmp_path / "log.ros2.mcap").open("rb") as file:
        reader = make_reader(file)
        assert reader.get_header().profile == "ros2"
        channels = reader.get_summary().channels.values()
        latched = {
            c.topic for c in channels if "durability: 1" in c.metadata["offered_qos_profiles"]
        }
        assert latched == {"/tf_static", "/robot_description"}

    topics = read(path)
    stamps, joints = zip(*topics["/joint_states"], strict=True)
    assert np.array(stamps) / 1e9 == pytest.approx(1.8e9 - 0.5 + log["time"], abs=1e-6)
    assert joints[0].name == log.meta["robot"]["joint_names"]
    for field, values in (
        ("position", log["q"][:, 7:]),
        ("velocity", log["v"][:, 6:]),
        ("effort", log["torque"]),
    ):
        assert np.array_equal([getattr(each, field) for each in joints], values)
    poses = [(m.pose.pose, m.twist.twist) for _, m in topics["/odom"]]
    rows = [numbers(p.position, p.orientation, t.linear, t.angular) for p, t in poses]
    assert np.array_equal(rows, np.c_[log["q"][:, :7], log["v"][:, :6]])
    imu = [numbers(m.orientation, m.linear_acceleration) for _, m in topics["/imu"]]
    assert np.array_equal(np.array(imu)[:, :4], log["q"][:, 3:7])
    assert np.mean(imu, axis=0)[-1] == pytest.approx(9.81, abs=0.5)
    description = read_text(bundled("robots") / name / f"{name}.urdf")
    assert topics["/robot_description"][0][1].data == description

    (stamp, moving), (_, fixed) = topics["/tf"][-1], topics["/tf_static"][0]
    tree = {each.child_frame_id: each for each in moving.transforms + fixed.transforms}
    assert len(tree) == len(moving.transforms + fixed.transforms)
    for leg, frame in enumerate(sbip.load_robot(name).feet):
        place = np.zeros(3)
        while frame != "odom":
            step, frame = tree[frame].transform, tree[frame].header.frame_id
            place = pin.XYZQUATToSE3(np.array(numbers(step.translation, step.rotation))).act(place)
        assert place == pytest.approx(log["foot_position"][stamps.index(stamp), leg], abs=1e-9)


def test_a_bridges_bag_has_its_wall_clock_and_odometry_only_while_it_had_some(tmp_path):
    run = sbip.run(sbip.Scenario(robot="go2", duration=0.1))
    channels = run.channels | {"controller_steps": np.arange(len(run)) // 30}
    meta = {"kind": "bridge", "robot": run.meta["robot"], "started": 1.7e9}
    path = sbip.Log(channels, meta).save(tmp_path / "log.npz")
    assert main(["export", str(path), "--format", "ros2", "--out", str(tmp_path / "a.mcap")]) == 0
    topics = read(tmp_path / "a.mcap")
    assert topics["/joint_states"][0][1].header.stamp.sec == 1.7e9 and len(topics["/odom"]) == 11
    arm = sbip.Log(channels, {"kind": "arm"}).save(tmp_path / "arm.npz")
    assert main(["export", str(arm), "--format", "ros2"]) == 2
