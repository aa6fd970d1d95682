"""ROS 2 straight over DDS: /cmd_vel, /pose and /stand_up in; /odom, /tf and /joint_states out."""

import cmath
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np
import pinocchio as pin
from cyclonedds.idl import types

from sbip.bridge.dds.channels import Channel, message
from sbip.bridge.dds.network import Network
from sbip.bridge.steering import Request
from sbip.control.adapter import state_of
from sbip.core.errors import InputError
from sbip.core.signals import Fix, Measurement, State, Velocity
from sbip.robot import Robot
from sbip.robot.frames import ODOM, LinkTree, TrunkFrame

_PERIOD = 0.02
_DEPTH = 10
_FIX_PERIOD = 0.1  # s: the errors of more frequent ones are hardly independent
_VAGUE = 1.0  # rad²: a heading's variance that stands for none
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
StampedPose = message(
    "geometry_msgs", "PoseWithCovarianceStamped_", header=Header, pose=UncertainPose
)
Empty = message("std_msgs", "Empty_", structure_needs_at_least_one_member=types.byte)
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
# ROS on Cyclone DDS puts the caller's identity ahead of a service's own fields. On Fast DDS it is
# outside the sample, out of our reach, so such a call is obeyed but not answered.
_CALLER: dict[str, Any] = {"client": types.uint64, "number": types.int64}
Trigger = message("std_srvs.srv", "Trigger_Request_", **_CALLER, unused=types.byte)
BareTrigger = message("std_srvs.srv", "Trigger_Request_", unused=types.byte)
Triggered = message("std_srvs.srv", "Trigger_Response_", **_CALLER, success=bool, message=str)

CMD_VEL = Channel("rt/cmd_vel", Twist)
STAMPED_CMD_VEL = Channel("rt/cmd_vel", TwistStamped)
POSE = Channel("rt/pose", StampedPose)
STAND_UP = Channel("rt/stand_up", Empty)
STAND_UP_CALLS = Channel("rq/stand_upRequest", Trigger)
BARE_CALLS = Channel("rq/stand_upRequest", BareTrigger)
STAND_UP_ANSWERS = Channel("rr/stand_upReply", Triggered)
TF = Channel("rt/tf", Transforms)
ODOMETRY = Channel("rt/odom", Odometry)
JOINT_STATES = Channel("rt/joint_states", JointState)


class Ros:
    """Publishes at 50 Hz, only to subscribers, and one topic in a tick."""

    def __init__(self, network: Network, robot: Robot) -> None:
        self._twists = [network.reader(CMD_VEL), network.reader(STAMPED_CMD_VEL)]
        self._poses, self._fixed = network.reader(POSE), -math.inf
        self._wishes = [network.reader(STAND_UP), network.reader(BARE_CALLS)]
        self._calls = network.reader(STAND_UP_CALLS, _DEPTH)
        # Fast DDS finds a service only if it has as many writers as readers.
        self._answers = [network.writer(STAND_UP_ANSWERS, _DEPTH) for _ in range(2)]
        self._callers: list[Any] = []
        self._polls = cycle(range(_DEPTH))
        self._frames = network.writer(TF, _DEPTH)
        self._odometry = network.writer(ODOMETRY, _DEPTH)
        self._joint_states = network.writer(JOINT_STATES, _DEPTH)
        self._names = list(robot.model.names)[2:]
        self._due = -math.inf
        self._turns = cycle((self._send_joints, self._send_odometry, self._send_frames))
        self._tree = LinkTree(robot.model)
        self._root = [(a, b, pin.SE3ToXYZQUAT(at).tolist()) for a, b, at in self._tree.above_root]

    def poll(self) -> tuple[Sequence[Request], Velocity | None]:
        requests = []
        if not next(self._polls):  # each look takes a share of the tick
            self._callers = self._calls.take()
            wishes = [sample for reader in self._wishes for sample in reader.take()]
            requests = [Request.RECOVER] if wishes or self._callers else []
        for heard in [sample for reader in self._twists for sample in reader.take()]:
            twist = getattr(heard, "twist", heard)
            return requests, Velocity(twist.linear.x, twist.linear.y, twist.angular.z)
        return requests, None

    def answer(self, refusal: str | None) -> None:
        while self._callers:
            call = self._callers.pop()
            self._answers[0].write(Triggered(call.client, call.number, not refusal, refusal or ""))

    def fix(self, now: float) -> Fix | None:
        """The latest pose that has come, on the robot's clock. One that is no pose is silence."""
        if now < self._fixed + _FIX_PERIOD:
            return None
        self._fixed = now
        for heard in self._poses.take():
            with suppress(InputError):
                return _fix(heard, now)
        return None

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


def _fix(heard: Any, now: float) -> Fix:
    """A stamp or a variance of zero is one that was left out."""
    stamp, pose, variances = heard.header.stamp, heard.pose.pose, heard.pose.covariance
    age = time.time() - stamp.sec - 1e-9 * stamp.nanosec if stamp.sec else 0.0
    q, spread, doubt = pose.orientation, max(variances[0], variances[7]), variances[35]
    nose = complex(q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z, 2 * (q.w * q.z + q.x * q.y))
    has_heading = bool(nose) and (0 < doubt < _VAGUE or doubt == spread == 0)
    known = {"accuracy": spread, "heading_accuracy": doubt if has_heading else 0.0}
    return Fix(
        now - age,
        np.array([pose.position.x, pose.position.y]),
        cmath.phase(nose) if has_heading else None,
        **{name: math.sqrt(abs(variance)) for name, variance in known.items() if variance},
    )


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
