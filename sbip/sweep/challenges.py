"""The ways of making a scenario harder, each by one number. Ranges scale with the robot."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sbip import runner
from sbip.control.adapter import Factory
from sbip.core.signals import GRAVITY
from sbip.robot import Robot
from sbip.scenario import Scenario

PAIR_KEYS = ("controller.planner", "controller.contact")
PUSH_PHASES = 4
_PUSH_AFTER = 0.25  # of the run, which leaves its second half to show the recovery
_STRIDE_TRIAL = 4.0

Cases = Callable[[float], list[Scenario]]
"""From a level of difficulty to the runs that must all be survived."""


@dataclass(frozen=True)
class Challenge:
    label: str
    bounds: Callable[[Robot], tuple[float, float]]
    cases: Callable[[Scenario, Robot, Factory | None], Cases]


def natural_speed(robot: Robot) -> float:
    return math.sqrt(GRAVITY * robot.standing_height)


def with_sinkage_ratio(scenario: Scenario, robot: Robot, ratio: float) -> Scenario:
    """On ground where m·g / (2·stiffness·standing height) is `ratio`, at the same damping ratio."""
    ground = scenario.ground
    stiffness = robot.mass * GRAVITY / (2 * ratio * robot.standing_height)
    damping = None
    if ground.stiffness is not None and ground.damping is not None:
        damping = ground.damping * math.sqrt(stiffness / ground.stiffness)
    values = {"ground.stiffness": stiffness, "ground.damping": damping}
    # Sand stays sand, of the hardness that bears a foot at that depth.
    return scenario.with_values(values | ({"ground.law": "granular"} if ground.is_granular else {}))


def _softness(scenario: Scenario, robot: Robot, factory: Factory | None) -> Cases:
    return lambda ratio: [with_sinkage_ratio(scenario, robot, ratio)]


def _speeds(scenario: Scenario, robot: Robot, factory: Factory | None) -> Cases:
    return lambda speed: [scenario.with_values({"command.forward": speed})]


def _slopes(scenario: Scenario, robot: Robot, factory: Factory | None) -> Cases:
    """Up, down and across."""
    heading = math.remainder(scenario.start.heading_deg, 360)
    return lambda degrees: [
        scenario.with_values(
            {"ground.slope_deg": degrees, "ground.slope_direction_deg": heading + turn}
        )
        for turn in (0, 180, 90)
    ]


def _pushes(scenario: Scenario, robot: Robot, factory: Factory | None) -> Cases:
    """A sideways push, at phases spread over one stride."""
    start, stride = _PUSH_AFTER * scenario.duration, _stride(scenario, factory)
    return lambda impulse: [
        scenario.with_values({"pushes": [{"time": start + phase * stride, "lateral": impulse}]})
        for phase in np.arange(PUSH_PHASES) / PUSH_PHASES
    ]


def _stride(scenario: Scenario, factory: Factory | None) -> float:
    """The period of the gait, which the controller chooses: measured in a short, calm run."""
    log = runner.run(scenario.with_values({"pushes": [], "duration": _STRIDE_TRIAL}), factory)
    contacts = log["planned_contacts" if "planned_contacts" in log else "contacts"]
    landings = log["time"][1:][np.diff(contacts[:, 0].astype(int)) > 0]
    return float(np.median(np.diff(landings))) if len(landings) > 1 else 0.0


def _payloads(scenario: Scenario, robot: Robot, factory: Factory | None) -> Cases:
    return lambda share: [scenario.with_values({"payload.mass": share * robot.mass})]


CHALLENGES = {
    "softest": Challenge("sinkage ratio", lambda robot: (0.02, 0.98), _softness),
    "speed": Challenge(
        "forward speed, m/s",
        lambda robot: (0.1 * natural_speed(robot), 1.7 * natural_speed(robot)),
        _speeds,
    ),
    "slope": Challenge("slope up, down and across, °", lambda robot: (0.0, 40.0), _slopes),
    "push": Challenge("sideways push, m/s", lambda robot: (0.0, natural_speed(robot)), _pushes),
    "payload": Challenge("payload, share of the mass", lambda robot: (0.0, 1.6), _payloads),
}
