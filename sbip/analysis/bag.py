"""A quadruped's log as a ROS 2 bag: one MCAP file in the `ros2` profile, written by `rosbags`."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError, import_extra
from sbip.core.log import Log
from sbip.core.output import staged
from sbip.core.signals import Array
from sbip.recordings.logs import sensors_of
from sbip.robot.frames import MEASURED_AT, ODOM, LinkTree, TrunkFrame
from sbip.robot.load import load_assembly
from sbip.scenario.source import robot_source

__all__ = ["export_bag"]

_TF_PERIOD = 0.02
_TF = "tf2_msgs/msg/TFMessage"
_TOPICS = {
    "/joint_states": "sensor_msgs/msg/JointState",
    "/imu": "sensor_msgs/msg/Imu",
    "/odom": "nav_msgs/msg/Odometry",
    "/tf": _TF,
    "/tf_static": _TF,
    "/robot_description": "std_msgs/msg/String",
}
_LATCHED = ("/tf_static", "/robot_description")


def export_bag(log: Log, path: str | os.PathLike[str], start: float) -> Path:
    """`start` is the first row's Unix time, for a log that has no wall clock of its own."""
    rosbag2, typesys = (import_extra(f"rosbags.{name}", "ros") for name in ("rosbag2", "typesys"))
    if log.meta.get("kind") not in ("locomotion", "bridge") or not len(log):
        raise InputError("a ROS 2 bag needs a quadruped's log, with at least one tick")
    store = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
    with staged(Path(path)) as partial, TemporaryDirectory(".partial", ".", partial.parent) as work:
        folder = Path(work, "bag")
        with rosbag2.Writer(folder, version=8, storage_plugin=rosbag2.StoragePlugin.MCAP) as bag:
            topics = {
                topic: bag.add_connection(
                    topic, kind, typestore=store, offered_qos_profiles=[_qos(topic in _LATCHED)]
                )
                for topic, kind in _TOPICS.items()
            }
            for topic, stamp, message in _Messages(store).of(log, log.meta.get("started", start)):
                bag.write(topics[topic], stamp, store.serialize_cdr(message, _TOPICS[topic]))
        (folder / "bag.mcap").replace(partial)
    return Path(path)


def _qos(latched: bool) -> Any:
    ros = import_extra("rosbags.interfaces", "ros")
    never = ros.QosTime(0, 0)
    durability = ros.QosDurability.TRANSIENT_LOCAL if latched else ros.QosDurability.VOLATILE
    policies = ros.QosHistory.KEEP_LAST, 10, ros.QosReliability.RELIABLE, durability
    return ros.Qos(*policies, never, never, ros.QosLiveliness.AUTOMATIC, never, False)


class _Messages:
    def __init__(self, store: Any) -> None:
        self._types = {
            name.rpartition("/")[2]: kind for name, kind in store.types.items() if _is_usual(name)
        }

    def _new(self, kind: str, *fields: Any) -> Any:
        return self._types[kind](*fields)

    def of(self, log: Log, start: float) -> Iterator[tuple[str, int, Any]]:
        assembly, new = load_assembly(robot_source(log)), self._new
        model, names = assembly.robot.model, log.meta["robot"]["joint_names"]
        if list(model.names)[2:] != names:
            raise InputError(f"its joints are no longer those of {assembly.robot.name}")
        data, tree = model.createData(), LinkTree(model)
        elapsed, due = log["time"] - log["time"][0], 0.0
        stamps = (round(start * 1e9) + np.rint(elapsed * 1e9).astype(np.int64)).tolist()
        yield "/robot_description", stamps[0], new("String", assembly.source.urdf)
        fixed = [*tree.fixed, (tree.top.name, MEASURED_AT, tree.top.placement.inverse())]
        still = [self._transform(stamps[0], a, b, pin.SE3ToXYZQUAT(at)) for a, b, at in fixed]
        yield "/tf_static", stamps[0], new("TFMessage", still)
        # The bridge has a position only while its controller runs.
        located = log.channels.get("controller_steps", np.ones(len(log))) > 0
        sensors = [np.array(each, float) for each in sensors_of(log)]
        for row, stamp in enumerate(stamps):
            *joints, turn, omega, felt = (each[row] for each in sensors)
            yield "/joint_states", stamp, new("JointState", self._header(stamp, ""), names, *joints)
            yield "/imu", stamp, self._imu(stamp, turn, omega, felt)
            q, v = np.array(log["q"][row], float), np.array(log["v"][row], float)
            if not np.isfinite(q).all():
                continue
            if located[row]:
                yield "/odom", stamp, self._odometry(stamp, tree.base, q, v)
            if elapsed[row] >= due:
                due = elapsed[row] + _TF_PERIOD - 1e-6
                pin.framesForwardKinematics(model, data, np.r_[0, 0, 0, 0, 0, 0, 1, q[7:]])
                poses = [(ODOM, tree.top.name, tree.top.pose(q))] if located[row] else []
                for above, link in tree.moving:
                    place = pin.SE3ToXYZQUAT(data.oMf[above].actInv(data.oMf[link]))
                    poses.append((model.frames[above].name, model.frames[link].name, place))
                yield "/tf", stamp, new("TFMessage", [self._transform(stamp, *p) for p in poses])

    def _header(self, stamp: int, frame: str) -> Any:
        return self._new("Header", self._new("Time", *divmod(stamp, 10**9)), frame)

    def _transform(self, stamp: int, parent: str, child: str, pose: Array) -> Any:
        new = self._new
        transform = new("Transform", new("Vector3", *pose[:3]), new("Quaternion", *pose[3:]))
        return new("TransformStamped", self._header(stamp, parent), child, transform)

    def _imu(self, stamp: int, turn: Array, omega: Array, felt: Array) -> Any:
        new, unknown = self._new, np.zeros(9)
        parts = new("Quaternion", *turn), new("Vector3", *omega), new("Vector3", *felt)
        fields = (field for part in parts for field in (part, unknown))
        return new("Imu", self._header(stamp, MEASURED_AT), *fields)

    def _odometry(self, stamp: int, base: TrunkFrame, q: Array, v: Array) -> Any:
        new, unknown, q, v = self._new, np.zeros(36), base.pose(q), base.twist(v)
        pose = new("Pose", new("Point", *q[:3]), new("Quaternion", *q[3:7]))
        twist = new("Twist", new("Vector3", *v[:3]), new("Vector3", *v[3:6]))
        uncertain = (
            new("PoseWithCovariance", pose, unknown),
            new("TwistWithCovariance", twist, unknown),
        )
        return new("Odometry", self._header(stamp, ODOM), base.name, *uncertain)


def _is_usual(name: str) -> bool:
    """Other packages reuse these packages' short names."""
    return name.startswith(("builtin_", "std_", "geometry_", "sensor_", "nav_", "tf2_"))
