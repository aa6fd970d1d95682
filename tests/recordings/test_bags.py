import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

import sbip
from sbip.bridge.go2.translate import write_state
from sbip.bridge.go2.wire import LOW_STATE
from sbip.cli import main
from sbip.recordings.recording import SENSORS
from sbip.robot.sensors import ImuLever
from tests.recordings.files import EPOCH, GO2, JOINTS, SLOTS, assert_true, sensors

TIME = 0.002 * np.arange(120)
STORE = get_typestore(Stores.ROS2_FOXY)


def nanoseconds(time):
    return EPOCH * 10**9 + round(time * 1e9)


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
def test_low_states_are_read_without_their_definition(tmp_path, storage):
    """The bytes are those of the bridge's own codec."""
    true, lever, folder = sensors(TIME), ImuLever(GO2.imu_position), tmp_path / "bag"
    keys = true["q"], true["dq"], true["tau"], true["attitude"].as_quat(), true["gyro"]
    with Writer(folder, version=8, storage_plugin=storage) as bag:
        kind = {
            "msgtype": "unitree_go/msg/LowState",
            "msgdef": "\n",
            "rihs01": "RIHS01_" + "0" * 64,
        }
        slow, fast = (bag.add_connection(name, **kind) for name in ("/lf/lowstate", "/lowstate"))
        for row, values in enumerate(zip(TIME, *keys, true["at_origin"], strict=True)):
            write_state(state := LOW_STATE.blank(), sbip.Measurement(*values), lever)
            for topic in [fast] + [slow] * (row % 25 == 0):
                bag.write(topic, nanoseconds(row // 5 * 0.01) + row, LOW_STATE.encode(state))
    (file,) = folder.glob("bag*")
    for path in (folder, file):
        assert_true(sbip.load_recording(path), TIME, 1e-5)
    (folder / "metadata.yaml").unlink()
    assert len(sbip.load_recording(folder)) == len(TIME)
    file.write_bytes(file.read_bytes()[:3000])
    with pytest.raises(sbip.InputError, match="cannot be read as a ROS 2 bag"):
        sbip.load_recording(file)


def plain_bag(folder, names, imu_time=TIME, imus=("/imu",), effort=True):
    def new(kind, *fields):
        return STORE.types[kind.replace("/", "/msg/")](*fields)

    def write(topic, time, *fields):
        stamp = new("builtin_interfaces/Time", *divmod(nanoseconds(time), 10**9))
        message = STORE.types[topic.msgtype](new("std_msgs/Header", stamp, ""), *fields)
        bag.write(topic, nanoseconds(time + 0.03), STORE.serialize_cdr(message, topic.msgtype))

    order, true, felt = [JOINTS.index(name) for name in SLOTS], sensors(TIME), sensors(imu_time)
    with Writer(folder, version=8) as bag:
        topic = bag.add_connection("/joints", "sensor_msgs/msg/JointState", typestore=STORE)
        for row, time in enumerate(TIME):
            q, dq, tau = (true[key][row, order] for key in ("q", "dq", "tau"))
            write(topic, time, names, q, dq, tau[: 12 * effort])
        for name in imus:
            topic = bag.add_connection(name, "sensor_msgs/msg/Imu", typestore=STORE)
            for row, time in enumerate(imu_time):
                turn = new("geometry_msgs/Quaternion", *felt["attitude"][row].as_quat())
                spin, acc = (new("geometry_msgs/Vector3", *felt[k][row]) for k in ("gyro", "acc"))
                write(topic, time, turn, np.zeros(9), spin, np.zeros(9), acc, np.zeros(9))
    return folder


@pytest.mark.parametrize("imu_time", [TIME, 0.005 * np.arange(-1, 50)])
@pytest.mark.parametrize("names", [[f"{name}_joint" for name in SLOTS], []])
def test_joint_states_with_an_imu_at_any_rate(tmp_path, names, imu_time):
    assert_true(sbip.load_recording(plain_bag(tmp_path / "a", names, imu_time), GO2), TIME, 1e-5)


def test_a_bag_that_leaves_a_doubt_says_how_to_settle_it(tmp_path):
    bag = plain_bag(tmp_path / "a", [f"m{i}" for i in range(12)], imus=("/imu", "/camera/imu"))
    for columns, complaint in (
        (None, "choose one with imu_topic"),
        ({"imu_topic": "/imus"}, "choose from: /camera/imu, /imu"),
        ({"imu_topic": "imu"}, "lacks the joints of go2.*m0, m1.*joint_names"),
        ({"time": "t"}, "for a CSV"),
    ):
        with pytest.raises(sbip.InputError, match=complaint):
            sbip.load_recording(bag, GO2, columns)
    columns = {"imu_topic": "/imu", "joint_names": "m{slot}"}
    assert_true(sbip.load_recording(bag, GO2, columns), TIME, 1e-5)
    with pytest.raises(sbip.InputError, match="no effort"):
        sbip.load_recording(plain_bag(tmp_path / "b", SLOTS, effort=False), GO2)


def test_our_own_log_and_its_exports_give_the_same_readings(tmp_path):
    values = {"duration": 0.6, "realistic": True, "command.forward": 0.3}
    log = sbip.run(sbip.Scenario(robot="go2").with_values(values))
    log.save(tmp_path / "log.npz")
    own = sbip.load_recording(tmp_path, GO2)
    assert np.array_equal(own.linear_acceleration, log["measured_linear_acceleration"])
    for form, name in (("csv", "log.csv"), ("ros2", "log.ros2.mcap")):
        assert main(["export", str(tmp_path), "--format", form]) == 0
        again = sbip.load_recording(tmp_path / name, GO2)
        for sensor in ("time", *SENSORS):
            np.testing.assert_allclose(getattr(again, sensor), getattr(own, sensor), atol=1e-6)
