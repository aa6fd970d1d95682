"""ROS 2 topics, spoken straight over DDS: /cmd_vel in; /odom, /tf and /joint_states out."""

import math
import time
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pinocchio as pin
from cyclonedds.idl import types

from sbip.bridge.dds.channels import Channel, message
from sbip.bridge.dds.network import Network
from sbip.bridge.steering import Request
from sbip.control.adapter import state_of
from sbip.core.signals import Measurement, State, Velocity
from sbip.robot import Robot
from sbip.robot.frames import ODOM, LinkTree, TrunkFrame

_PERIOD = 0.02
_DEPTH = 10
_DOUBLE = types.float64
_XYZ = {"x": _DOUBLE, "y": _DOUBLE, "z": _DOUBLE}
_COVARIANCE = types.array[_DOUBLE, 36]
_DOUBLES = types.sequence[_DOUBLE]

Time = message("builtin_interfaces", "Time_", sec=types.int32, nanosec=types.uint32)
Header = message("std_msgs", "Header_", stamp=Time, frame_id=str)
Vector3 = message("geometry_msgs", "Vector3_", **_XYZ)
Point = message("geometry_msgs", "Point_", **_XYZ)
Quaternion = message("geometry_msgs", "Quaternion_", **_XYZ, w=_DOUBLE)
Twist = message("geometry_msgs", "Twist_", linear=Vector3, angular=Vector3)
TwistStamped = message("geometry_msgs", "TwistStamped_", header=Header, twist=Twist)
Pose = message("geometry_msgs", "Pose_", position=Point, orientation=Quaternion)
UncertainPose = message("geometry_msgs", "PoseWithCovariance_", pose=Pose, covariance=_COVARIANCE)
UncertainTwist = message(
    "geometry_msgs", "TwistWithCovariance_", twist=Twist, covariance=_COVARIANCE
)
Odometry = message(
    "nav_msgs",
    "Odometry_",
    header=Header,
    child_frame_id=str,
    pose=UncertainPose,
    twist=UncertainTwist,
)
Transform = message("geometry_msgs", "Transform_", translation=Vector3, rotation=Quaternion)
TransformStamped = message(
    "geometry_msgs", "TransformStamped_", header=Header, child_frame_id=str, transform=Transform
)
Transforms = message("tf2_msgs", "TFMessage_", transforms=types.sequence[TransformStamped])
JointState = message(
    "sensor_msgs",
    "JointState_",
    header=Header,
    name=types.sequence[str],
    position=_DOUBLES,
    velocity=_DOUBLES,
    effort=_DOUBLES,
)

CMD_VEL = Channel("rt/cmd_vel", Twist)
STAMPED_CMD_VEL = Channel("rt/cmd_vel", TwistStamped)
TF = Channel("rt/tf", Transforms)
ODOMETRY = Channel("rt/odom", Odometry)
JOINT_STATES = Channel("rt/joint_states", JointState)


class Ros:
    """Publishes at 50 Hz, only to subscribers, and one topic in a tick."""

    def __init__(self, network: Network, robot: Robot) -> None:
        self._twists = [network.reader(CMD_VEL), network.reader(STAMPED_CMD_VEL)]
        self._frames = network.writer(TF, _DEPTH)
        self._odometry = network.writer(ODOMETRY, _DEPTH)
        self._joint_states = network.writer(JOINT_STATES, _DEPTH)
        self._names = list(robot.model.names)[2:]
        self._due = -math.inf
        self._turns = cycle((self._send_joints, self._send_odometry, self._send_frames))
        self._tree = LinkTree(robot.model)
        self._root = [(a, b, pin.SE3ToXYZQUAT(at).tolist()) for a, b, at in self._tree.above_root]

    def poll(self) -> tuple[Sequence[Request], Velocity | None]:
        for heard in [sample for reader in self._twists for sample in reader.take()]:
            twist = getattr(heard, "twist", heard)
            return (), Velocity(twist.linear.x, twist.linear.y, twist.angular.z)
        return (), None

    def publish(self, measurement: Measurement, controller: Any) -> None:
        """`controller` is None while it is not running, and then there is no odometry."""
        if measurement.time < self._due - 1e-6:
            return
        self._due = max(self._due + _PERIOD / 3, measurement.time)
        next(self._turns)(measurement, controller)

    def _send_joints(self, m: Measurement, _: Any) -> None:
        if self._joint_states.matched:
            vectors = (v.tolist() for v in (m.joint_positions, m.joint_velocities, m.joint_torques))
            self._joint_states.write(JointState(_header(""), self._names, *vectors))

    def _send_odometry(self, _: Measurement, controller: Any) -> None:
        if self._odometry.matched and (state := state_of(controller)):
            self._odometry.write(_odometry(state, self._tree.base))

    def _send_frames(self, _: Measurement, controller: Any) -> None:
        if self._frames.matched:
            state, top = state_of(controller), self._tree.top
            poses = ([(ODOM, top.name, top.pose(state.q).tolist())] if state else []) + self._root
            self._frames.write(Transforms([_transform(*pose) for pose in poses]))


def _transform(parent: str, child: str, pose: list[float]) -> Any:
    transform = Transform(Vector3(*pose[:3]), Quaternion(*pose[3:]))
    return TransformStamped(_header(parent), child, transform)


def _header(frame: str) -> Any:
    return Header(Time(*divmod(time.time_ns(), 1_000_000_000)), frame)


def _odometry(state: State, base: TrunkFrame) -> Any:
    q, v, unknown = base.pose(state.q).tolist(), base.twist(state.v).tolist(), [0.0] * 36
    pose = UncertainPose(Pose(Point(*q[:3]), Quaternion(*q[3:7])), unknown)
    twist = UncertainTwist(Twist(Vector3(*v[:3]), Vector3(*v[3:6])), unknown)
    return Odometry(_header(ODOM), base.name, pose, twist)
