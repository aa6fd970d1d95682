"""A ROS 2 bag's messages become sensors' readings."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from sbip.core.errors import InputError, import_extra, one_line, unknown_choice
from sbip.core.signals import Array
from sbip.recordings.columns import UNITREE_SLOTS, Columns
from sbip.recordings.kinds import BAG_SUFFIXES
from sbip.recordings.logs import ideal_accelerometer
from sbip.recordings.readings import MAX_ROWS, Readings
from sbip.recordings.recording import PAUSE, SENSORS
from sbip.robot import Robot
from sbip.robot.frames import MEASURED_AT

_LOW_STATE, _JOINTS = "unitree_go/msg/LowState", "sensor_msgs/msg/JointState"
_IMU, _ODOMETRY = "sensor_msgs/msg/Imu", "nav_msgs/msg/Odometry"
# Bags hold no definitions before ROS 2 Iron, and a Go2 runs Foxy. From Unitree's unitree_ros2.
_UNITREE = {
    "IMUState": "float32[4] quaternion, float32[3] gyroscope, float32[3] accelerometer, "
    "float32[3] rpy, int8 temperature",
    "MotorState": "uint8 mode, float32 q, float32 dq, float32 ddq, float32 tau_est, float32 q_raw, "
    "float32 dq_raw, float32 ddq_raw, int8 temperature, uint32 lost, uint32[2] reserve",
    "BmsState": "uint8 version_high, uint8 version_low, uint8 status, uint8 soc, int32 current, "
    "uint16 cycle, int8[2] bq_ntc, int8[2] mcu_ntc, uint16[15] cell_vol",
    "LowState": "uint8[2] head, uint8 level_flag, uint8 frame_reserve, uint32[2] sn, "
    "uint32[2] version, uint16 bandwidth, IMUState imu_state, MotorState[20] motor_state, "
    "BmsState bms_state, int16[4] foot_force, int16[4] foot_force_est, uint32 tick, "
    "uint8[40] wireless_remote, uint8 bit_flag, float32 adc_reel, int8 temperature_ntc1, "
    "int8 temperature_ntc2, float32 power_v, float32 power_a, uint16[4] fan_frequency, "
    "uint32 reserve, uint32 crc",
}
_XYZ, _XYZW = attrgetter(*"xyz"), attrgetter(*"xyzw")


def read_bag(path: Path, robot: Robot, columns: Columns) -> Readings:
    if columns.mapped:
        raise InputError(f"is a bag, and {min(columns.mapped)} in --columns is for a CSV file")
    rosbag2 = import_extra("rosbags.rosbag2", "ros")
    path = path.parent if path.name == "metadata.yaml" else path
    if path.is_dir() and not (path / "metadata.yaml").is_file():  # its recorder was killed
        path, *others = sorted(each for each in path.iterdir() if each.suffix in BAG_SUFFIXES)
        if others:
            raise InputError("has no metadata.yaml: name one of its files, or run ros2 bag reindex")
    try:
        with rosbag2.Reader(path) as reader:
            return _Bag(reader).readings(robot, columns)
    except (InputError, FileNotFoundError):
        raise
    except Exception as error:  # each storage, codec and compressor has errors of its own
        raise InputError(f"cannot be read as a ROS 2 bag: {one_line(error):.300}") from None


class _Bag:
    def __init__(self, reader: Any) -> None:
        typesys = import_extra("rosbags.typesys", "ros")
        self._reader, self._store = reader, typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
        for name, fields in _UNITREE.items():
            text = fields.replace(", ", "\n")
            self._store.register(typesys.get_types_from_msg(text, f"unitree_go/msg/{name}"))
        self._topics = {name: topic for name, topic in reader.topics.items() if topic.msgcount}
        self._imu_frame = MEASURED_AT  # odometry has no lever arm either

    def readings(self, robot: Robot, columns: Columns) -> Readings:
        plain = columns.imu_topic or columns.joint_names
        topic = self._choose(
            "joint_topic", columns.joint_topic, (_LOW_STATE, _JOINTS)[bool(plain) :]
        )
        if self._topics[topic].msgtype == _LOW_STATE:
            return self._low_states(topic)
        imu = self._choose("imu_topic", columns.imu_topic, (_IMU, _ODOMETRY))
        return self._joint_states(topic, imu, robot, columns)

    def _choose(self, key: str, given: str | None, kinds: Sequence[str]) -> str:
        """The busiest topic of the first kind that there is: a Go2 also has a slow /lf/lowstate."""
        counts = {
            name: (-kinds.index(topic.msgtype), topic.msgcount)
            for name, topic in self._topics.items()
            if topic.msgtype in kinds
        }
        if not counts:
            listing = ", ".join(f"{name} ({t.msgtype})" for name, t in self._topics.items())
            raise InputError(
                f"has no {' or '.join(kinds)}; its topics are: {listing or 'none':.600}"
            )
        if given:
            if (name := "/" + given.lstrip("/")) not in counts and given not in counts:
                raise unknown_choice(key, given, counts)
            return name if name in counts else given
        best = max(counts, key=counts.__getitem__)
        rank, count = counts[best]
        if len(rivals := [k for k, c in counts.items() if c[0] == rank and c[1] > count / 3]) > 1:
            raise InputError(f"has {' and '.join(rivals)}: choose one with {key} in --columns")
        return best

    def _rows(self, topic: str, numbers: Callable[[Any], Any]) -> tuple[Array, Array]:
        """Seconds since the bag began at each message's arrival, and its numbers."""
        found, arrivals, rows = self._topics[topic], [], []
        if found.msgcount > MAX_ROWS:
            raise InputError(f"has more messages on {topic} than the limit of {MAX_ROWS:,}")
        start = self._reader.start_time
        for _, arrival, data in self._reader.messages(found.connections):
            arrivals.append(arrival - start)
            rows.append(np.array(numbers(self._store.deserialize_cdr(data, found.msgtype)), float))
        return 1e-9 * np.array(arrivals), np.array(rows)

    def _low_states(self, topic: str) -> Readings:
        def numbers(state: Any) -> list[float]:
            motors, imu = [state.motor_state[slot] for slot in UNITREE_SLOTS], state.imu_state
            joints = [getattr(motor, name) for name in ("q", "dq", "tau_est") for motor in motors]
            turn = imu.quaternion[[1, 2, 3, 0]]
            return [*joints, *turn, *imu.gyroscope, *imu.accelerometer, state.tick]

        arrivals, rows = self._rows(topic, numbers)
        parts = np.split(rows, [12, 24, 36, 40, 43, 46], axis=1)
        sensors = dict(zip((*SENSORS, "tick"), parts, strict=True))
        return Readings(sensors | {"time": arrivals[:, None]}, unitree=True)

    def _joint_states(self, topic: str, imu_topic: str, robot: Robot, columns: Columns) -> Readings:
        patterns = [columns.joint_names] if columns.joint_names else ["{name}", "{leg}_{joint}"]
        choices = [columns.expand("joint_positions", each, robot) for each in patterns]
        orders: dict[tuple[str, ...], list[int]] = {}

        def joints(state: Any) -> list[float]:
            if (names := tuple(state.name)) not in orders:
                fits = [each for each in choices if set(each) <= set(names)]
                orders[names] = [names.index(name) for name in fits[0]] if fits else []
            order = orders[names] if names else list(UNITREE_SLOTS)
            parts = state.position, state.velocity, state.effort
            whole = [
                part[order] if order and len(part) > max(order) else [np.nan] * 12 for part in parts
            ]
            return [self._stamp(state), *np.concatenate(whole)]

        arrivals, rows = self._rows(topic, joints)
        if () not in orders and not any(orders.values()):
            raise InputError(
                f"{topic} lacks the joints of {robot.name}, such as {choices[0][0]}, and has "
                f"{', '.join(next(iter(orders))):.200}: map them with joint_names in --columns"
            )
        for name, part in zip(("position", "velocity", "effort"), rows[:, 1::12].T, strict=True):
            if np.isnan(part).all():
                raise InputError(f"{topic} has no {name} for the twelve joints")
        whole = np.isfinite(rows).all(axis=1)  # an arm's or a gripper's messages may be among them
        is_imu = self._topics[imu_topic].msgtype == _IMU
        heard, imu = self._rows(imu_topic, self._imu if is_imu else self._odometry)
        stamped = all(np.ptp(each) > 0 for each in (rows[whole, 0], imu[:, 0]))
        time, imu_time = (rows[whole, 0], imu[:, 0]) if stamped else (arrivals[whole], heard)
        sensors = dict(zip(SENSORS, np.split(rows[whole, 1:], 3, axis=1), strict=False))
        if len(time) == len(imu_time) and is_imu and np.abs(time - imu_time).max() < 1e-3:
            imu = imu[:, 1:]  # one state became both messages
        else:
            imu = _resampled(imu_topic, imu_time, imu[:, 1:], time, is_imu)
        sensors |= zip(SENSORS[3:], np.split(imu, [4, 7], axis=1), strict=True)
        made = () if is_imu else (f"it has no IMU, so {imu_topic} stands in for an ideal one",)
        return Readings(
            sensors | {"time": time[:, None]},
            by_slot=() in orders,
            at_origin=self._imu_frame == MEASURED_AT,
            notes=made,
        )

    def _stamp(self, message: Any) -> float:
        stamp = message.header.stamp
        return float(stamp.sec - self._reader.start_time // 10**9 + 1e-9 * stamp.nanosec)

    def _imu(self, imu: Any) -> list[float]:
        self._imu_frame = imu.header.frame_id
        vectors = *_XYZ(imu.angular_velocity), *_XYZ(imu.linear_acceleration)
        return [self._stamp(imu), *_XYZW(imu.orientation), *vectors]

    def _odometry(self, odometry: Any) -> list[float]:
        twist, turn = odometry.twist.twist, _XYZW(odometry.pose.pose.orientation)
        return [self._stamp(odometry), *turn, *_XYZ(twist.angular), *_XYZ(twist.linear)]


def _resampled(topic: str, known: Array, rows: Array, time: Array, is_imu: bool) -> Array:
    """An IMU's rows at the joints' times; NaN where it was silent."""
    usable = np.isfinite(rows).all(axis=1) & (np.linalg.norm(rows[:, :4], axis=1) > 0.5)
    usable &= np.r_[True, known[1:] > np.maximum.accumulate(known)[:-1]]
    if usable.sum() < 2:
        raise InputError(f"{topic} has no orientation")
    known, rows = known[usable], rows[usable]
    if not is_imu:
        rows[:, 7:] = ideal_accelerometer(known, rows[:, :4], rows[:, 7:])
    inside = time.clip(known[0], known[-1])
    turns = Slerp(known, Rotation.from_quat(rows[:, :4]))(inside).as_quat()
    result = np.column_stack([turns, *(np.interp(time, known, each) for each in rows[:, 4:].T)])
    nearest = known[np.rint(np.interp(time, known, np.arange(len(known)))).astype(int)]
    result[np.abs(nearest - time) > PAUSE / 10] = np.nan
    if np.isnan(result).all():
        raise InputError(f"the stamps of {topic} and of the joints are on different clocks")
    return result
