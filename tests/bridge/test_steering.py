import math
import os
import pty
import select
import termios
from types import SimpleNamespace

import numpy as np
import pytest

from sbip import Measurement, State, Velocity
from sbip.bridge import Limits, Request, ros
from sbip.bridge.keyboard import Keyboard
from sbip.bridge.steering import Steering
from tests.bridge.rig import Participant, Rig, go2


class Voice:
    said = None

    def poll(self):
        said, self.said = self.said, None
        return (), said


def test_a_quiet_command_fades_to_zero_and_not_back_to_the_standing_order():
    voice = Voice()
    steering = Steering([voice], Limits(), Velocity(0.3))
    assert steering.poll(100.0)[1] == Velocity(0.3)
    voice.said = Velocity(1.0, 0.0, -0.5)
    speeds = [steering.poll(time)[1] for time in (101.0, 101.5, 101.75, 102.0, 200.0)]
    assert speeds == [Velocity(share, 0.0, -0.5 * share) for share in (1, 1, 0.5, 0, 0)]


def test_a_higher_source_masks_a_lower_and_bad_values_are_silence_or_clipped():
    high, low = Voice(), Voice()
    steering = Steering([high, low], Limits(), Velocity())
    high.said, low.said = Velocity(), Velocity(0.5)
    assert steering.poll(0.0)[1] == Velocity()
    high.said, low.said = Velocity(math.nan), Velocity(99.0, -99.0)
    assert steering.poll(2.0)[1] == Velocity(1.5, -0.5)


def test_keys_steer_and_the_terminal_is_put_back():
    typist, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    clock = [0.0]
    keyboard = Keyboard(terminal, 0.9, lambda: clock[0])

    def typed(keys):
        os.write(typist, keys)
        assert select.select([terminal], [], [], 10)[0]
        return keyboard.poll()

    assert typed(b"\n") == ((), None)  # typed ahead
    assert typed(b"W") == ([], Velocity(forward=0.4))
    assert typed(b"\x1b[D") == ([], Velocity(0.4, yaw=0.6))  # it turns as it walks
    assert typed(b"7") == ([], Velocity(0.7, yaw=0.6))
    assert typed(b"+++w") == ([], Velocity(0.9))  # its limit
    clock[0] += 1
    assert typed(b"-") == ([], None)
    assert typed(b"e") == ([], Velocity(yaw=-0.6))
    assert typed(b"a") == ([], Velocity(lateral=0.4))
    assert typed(b"u") == ([Request.STAND_UP], None)
    assert typed(b"\x1b[3~") == ([], None)
    assert typed(b"\r") == ([Request.NEXT], None)
    assert typed(b" ") == ([Request.STOP], None)
    keyboard.close()
    assert termios.tcgetattr(terminal) == before
    os.close(typist)
    assert Request.STOP in keyboard.poll()[0]
    os.close(terminal)


def test_ros_topics_carry_the_command_the_joints_and_the_estimate():
    rig = Rig()
    node = ros.Ros(rig.network, go2())
    twist = ros.Twist(ros.Vector3(0.3, 0.1, 9.0), ros.Vector3(9.0, 9.0, -0.4))
    Participant(rig).writer(ros.CMD_VEL).write(twist)
    assert [node.poll()[1], node.poll()[1]] == [Velocity(0.3, 0.1, -0.4), None]

    q, v, joints = np.arange(19.0), np.arange(18.0) + 20, np.arange(36.0).reshape(3, 12)
    controller = SimpleNamespace(state=State(0.0, q, v))
    for tick in range(500):
        node.publish(Measurement(tick / 500, *joints, q[3:7], v[:3], v[:3]), controller)
    odometry, states = rig.traffic["rt/odom"], rig.traffic["rt/joint_states"]
    assert (len(odometry), len(states)) == pytest.approx((50, 50), abs=1)
    last = ros.Odometry.deserialize(odometry[-1][1].serialize())
    assert last.pose.pose == ros.Pose(ros.Point(0, 1, 2), ros.Quaternion(x=3, y=4, z=5, w=6))
    assert last.twist.twist == ros.Twist(ros.Vector3(20, 21, 22), ros.Vector3(23, 24, 25))
    last = ros.JointState.deserialize(states[-1][1].serialize())
    assert last.name[3] == "FR_hip_joint"
    assert [last.position, last.velocity, last.effort] == joints.tolist()
