"""Short logs of each kind, which need no locomotion controller."""

from functools import cache

import numpy as np

import sbip
from sbip.control.telemetry import TELEMETRY
from sbip.core.log import Log
from sbip.scenario import load_scenario
from tests.profiler.synthetic import follower, ticks

MARKUP = "<script>window.injected=1</script><img src=x onerror=injected=1> $\\frac{ &amp;"


class Statue:
    """Holds the standing pose with the drives alone, and says that it means to stand."""

    def __init__(self, robot):
        self.robot, self.telemetry = robot, np.zeros(1, TELEMETRY)
        self.telemetry["planned_contacts"] = 1
        self.telemetry["planned_forces"][0, :, 2] = robot.mass * 9.81 / 4

    def step(self, state, velocity):
        self.telemetry["estimated_position"] = self.telemetry["planned_com"] = state.q[:3]
        self.telemetry["planned_zmp"] = state.q[:2]
        zeros, limits = np.zeros(12), self.robot.torque_limits
        return sbip.JointCommand(self.robot.standing[7:], zeros, 10 * limits, 0.1 * limits, zeros)


@cache
def statue(push=0.0, stiffness=1500, robot="go2"):
    values = {"name": MARKUP, "robot": robot, "duration": 1.5, "ground.stiffness": stiffness}
    if push:
        values["pushes"] = [{"time": 0.4, "lateral": push}]
    scenario = load_scenario("go2_soft").with_values(values)
    return sbip.run(scenario, Statue(sbip.load_robot(robot)))


def altered(log, **channels):
    return Log(log.channels | channels, log.meta)


def bridge_log():
    """No ground truth, and no state until the first packet has come."""
    log = statue()
    names = ["time", "q", "v", "torque", "command", "tick_time", *TELEMETRY.names]
    channels = {name: log[name].copy() for name in names}
    for name in names[1:]:
        channels[name][:20] = 0
    meta = {"kind": "bridge", "robot": log.meta["robot"], "events": [[0.05, MARKUP]]}
    return Log(channels, meta | {"outcome": {"status": "stopped", "reason": MARKUP}})


def arm_log():
    track = follower(ticks(25))
    pressing = np.minimum(track.time, 10)
    channels = {"time": track.time, "pressing_force": pressing, "target_force": 0 * pressing + 10}
    channels |= {"reference_position": track.reference, "tool_position": track.actual}
    return Log(channels, {"kind": "arm", "profile": {"window": [4, 12]}})
