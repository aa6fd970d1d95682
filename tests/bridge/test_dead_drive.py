"""A drive that gives no torque is told from one that follows a late command."""

import numpy as np
import pytest

import sbip
from sbip.bridge.safety import Limits, Supervisor
from tests.control.walking import robot


@pytest.mark.parametrize(("speed", "is_dead"), [(0.0, True), (5.0, False)])
def test_a_target_that_leads_a_moving_joint_by_the_delay_asks_for_no_torque(speed, is_dead):
    solo, knee, none = robot("solo12"), np.eye(12)[2], np.zeros(12)
    supervisor, angles, stop = Supervisor(solo, Limits(), 0.002), solo.standing[7:], None
    command = sbip.JointCommand(angles + 0.1 * knee, speed * knee, none + 9, none, none)
    for tick in range(100):
        seen = sbip.Measurement(
            time=0.002 * tick,
            joint_positions=angles + 1e-6 * tick,
            joint_velocities=speed * knee,
            joint_torques=1 - knee,
            orientation=np.array([0, 0, 0, 1.0]),
            angular_velocity=np.zeros(3),
            linear_acceleration=np.array([0, 0, 9.81]),
        )
        assert supervisor.check_sensors(seen, None, seen.time, True) is None
        stop = stop or supervisor.admit(command, seen, command)[1]
    assert ("FL_KFE tripped" in (stop or "")) == is_dead
