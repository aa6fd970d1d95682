"""Short walks for the tests of the controller, its planner and its estimators."""

from dataclasses import astuple
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

import sbip
from sbip.analysis.kpi import heading_velocity
from sbip.bridge.playback import Replay
from sbip.runner.locomotion import controller_for

GROUNDS = {"anymal_c": (1750, 75), "go2": (800, 40), "solo12": (150, 5)}
SPEEDS = {"anymal_c": 0.5, "go2": 0.5, "solo12": 0.3}
RIGID = {"ground.stiffness": None, "ground.damping": None}
FIRM = {"ground.stiffness": 3000, "ground.damping": 80}
STILL = {"command.forward": 0}
BLIND = {"controller.state": "estimated", "controller.ground": "estimated"}
NOISY = BLIND | {
    "sensors.gyro_noise": 0.005,
    "sensors.accelerometer_noise": 0.05,
    "sensors.accelerometer_bias": 0.05,
    "sensors.joint_velocity_noise": 0.05,
    "sensors.torque_noise": 0.02,
    "drives.delay": 0.005,
}
FORWARD = sbip.Velocity(SPEEDS["go2"])

robot = cache(sbip.load_robot)


def trot(duration, changes=(), name="go2"):
    stiffness, damping = GROUNDS[name]
    usual = {"ground.stiffness": stiffness, "ground.damping": damping}
    scenario = sbip.Scenario(robot=name, duration=duration, command=sbip.Velocity(SPEEDS[name]))
    return scenario.with_values(usual | dict(changes))


def controller(scenario):
    return controller_for(scenario, robot(scenario.robot))


def walk(scenario, driver=None):
    """The log of a run that must reach its end."""
    log = sbip.run(scenario, driver)
    assert log.meta["outcome"]["status"] == "completed", log.meta["outcome"]
    return log


@cache
def recorded(blind):
    """A scenario, its log, and what the controller observed."""
    scenario = trot(1.0, NOISY if blind else {})
    log = walk(scenario)
    replay = Replay(log)
    return scenario, log, [replay.reset()] + [replay.step(None) for _ in range(len(log) - 1)]


class Tampered:
    """A controller whose observations pass through `edit`. None skips the call."""

    def __init__(self, inner, edit):
        self.inner, self.edit, self.telemetry = inner, edit, inner.telemetry

    def step(self, observation, velocity):
        if (seen := self.edit(observation)) is not None:
            self.command = self.inner.step(seen, velocity)
        return self.command

    @property
    def fault(self):
        return self.inner.fault


def answers(driver, observations, velocity=FORWARD):
    """Each command as position, velocity, kp, kd and torque."""
    return np.array([astuple(driver.step(seen, velocity)) for seen in observations])


def velocities(log, since=0.0, until=np.inf):
    """Forward, lateral and yaw."""
    return heading_velocity(log["q"], log["v"])[(log["time"] >= since) & (log["time"] < until)]


def attitude(log):
    """Roll, pitch and yaw."""
    return Rotation.from_quat(log["q"][:, 3:7]).as_euler("xyz")


def landings(log, leg, since=0.0):
    times = log["time"][1:][np.diff(log["planned_contacts"][:, leg].astype(int)) > 0]
    return times[times >= since]


def stride_period(log, since=1.0):
    return np.median(np.diff(landings(log, 0, since)))
