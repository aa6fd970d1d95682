"""Seeded trials that mix drives, payload, command, ground and one hazard, scaled to the robot.

H is the robot's standing height, and V its Froude speed √(g·H).
"""

import math
from typing import Any, NamedTuple

import numpy as np

import sbip
from benchmarks.trials import REALISTIC
from sbip.sweep.challenges import natural_speed

GROUNDS = ("floor", "springs", "foam", "sand")
ORDINARY = ("kerb up", "kerb down", "stairs", "blocks", "bumps", "slope", "push", "change")
HARD = ("kerb up", "kerb down", "stairs up", "stairs down", "blocks", "push", "loose sand", "dune")
AWKWARD = ("backward", "sideways", "pulled")
GO2_HEIGHT, GO2_FOOT_PRESSURE = 0.335, 16.1 / (0.023**2 * 0.335)
_HAZARD_AT = 2.7  # H from the start
_TREAD = 0.9  # H
_PULL = 0.3  # of the weight

Values = dict[str, Any]


class Trial(NamedTuple):
    scenario: sbip.Scenario
    ground: str
    hazard: str
    size: float
    """Of the hazard, in H, V or degrees."""

    @property
    def is_firm(self) -> bool:
        """Whether MuJoCo's own contacts have this ground too."""
        return self.ground == "floor" and self.hazard not in ("bumps", "change")


def draw_trial(source: str, seed: int, hard: bool = False) -> Trial:
    """Hazards take turns, so that any run of seeds has about as many of each."""
    robot, random = sbip.load_robot(source), np.random.default_rng([seed, hard])
    hazard = (HARD if hard else ORDINARY)[seed % 8]
    ground = GROUNDS[random.integers(4)]
    if hard:
        ground = "sand" if hazard in ("loose sand", "dune") else "floor"
    duration = 7 * max(math.sqrt(robot.standing_height / GO2_HEIGHT), 1)
    values = REALISTIC | unlike_drives(robot, random, hard) | _command(robot, random, duration)
    values["ground"] = _ground(ground, robot, random)
    friction = random.uniform(0.4, 0.9)
    if ground != "sand":  # whose friction is its angle of repose
        values["ground"]["friction"] = friction
    if not hard and random.random() < 0.5:
        place = robot.standing_height * random.uniform([-0.25, -0.1, 0.1], [0.25, 0.1, 0.3])
        values["payload"] = {
            "mass": random.uniform(0, 0.25) * robot.mass,
            "position": place.tolist(),
        }
    size, changes = _hazard(hazard, hard, robot, random)
    scenario = sbip.Scenario(robot=source, duration=duration, seed=seed)
    return Trial(scenario.with_values(values).with_values(changes), ground, hazard, size)


def draw_awkward(source: str, seed: int, way: str) -> Trial:
    """An ordinary trial, met in one of the `AWKWARD` ways, and with no later change of command."""
    trial = draw_trial(source, seed)
    scenario, speed = trial.scenario, trial.scenario.command.forward
    values: Values = {"schedule": []}
    if way == "backward":
        values |= {"start.heading_deg": 180, "command.forward": -speed}
    elif way == "sideways":  # as fast as `_command` goes that way
        values |= {"start.heading_deg": 90, "command": {"forward": 0, "lateral": -speed / 2}}
        values["duration"] = 1.5 * scenario.duration
    else:  # a push is at most 20 m/s, so this is one for each second
        pull = _PULL * 9.81 * np.exp(2j * np.pi * np.random.default_rng([seed, 2]).random())
        values["pushes"] = [vars(push) for push in scenario.pushes] + [
            {"time": time, "duration": 1, "forward": pull.real, "lateral": pull.imag}
            for time in range(1, math.ceil(scenario.duration))
        ]
    return trial._replace(scenario=scenario.with_values(values))


def unlike_drives(robot: sbip.Robot, random: np.random.Generator, hard: bool = False) -> Values:
    """Where there is no armature or damping to scale, those of Go2's maker are, by similarity."""
    joints, torque = 6 + robot.leg_joints, robot.mass * robot.standing_height / (16.1 * GO2_HEIGHT)
    time = math.sqrt(robot.standing_height / GO2_HEIGHT)
    armature, damping = robot.model.armature[joints], robot.model.damping[joints]
    if not armature.any():
        armature = torque * time**2 * np.tile([0.0045, 0.0045, 0.0165], (4, 1))
    if not damping.any():
        damping = damping + torque * time * 0.1
    drives = {
        "armature": (armature * random.uniform(1, 2.5)).tolist(),
        "friction": random.uniform(0, 0.02) * robot.torque_limits.min(),
        "viscous_friction": (damping * random.uniform(0, 2.5)).tolist(),
        "delay": random.uniform(0.008, 0.02) if hard else random.uniform(0, 0.015),
        "torque_lag": random.uniform(0, 0.004),
        "corner_speed": 0.5,
        "gain_error": random.uniform(0, 0.1),
    }
    return {"drives": drives}


def _command(robot: sbip.Robot, random: np.random.Generator, duration: float) -> Values:
    """No faster than a quarter of the speed at which the slowest joint could sweep a foot."""
    froude, fastest = natural_speed(robot), robot.speed_limits.min() * robot.standing_height / 4
    speed = min(random.uniform(0.2, 0.55) * froude, fastest)
    turns = (
        {"forward": -speed},
        {"yaw": 0.18 * froude / robot.standing_height},
        {"lateral": speed / 2},
    )
    turn = random.integers(6)
    schedule = [{"time": 0.65 * duration, "velocity": turns[turn]}] if turn < 3 else []
    return {"command": {"forward": speed}, "schedule": schedule}


def sand(robot: sbip.Robot, hardness: float) -> Values:
    """Go2's hardness, scaled so that this robot sinks by the same share of its height."""
    pressure = robot.mass / (robot.foot_radius**2 * robot.standing_height)
    return {"law": "granular", "hardness": hardness * pressure / GO2_FOOT_PRESSURE}


def springs(robot: sbip.Robot, ratio: float, damping_ratio: float = 0.25) -> Values:
    stiffness = robot.mass * 9.81 / (2 * ratio * robot.standing_height)
    return {
        "stiffness": stiffness,
        "damping": 2 * damping_ratio * math.sqrt(stiffness * robot.mass / 2),
    }


def _ground(kind: str, robot: sbip.Robot, random: np.random.Generator) -> Values:
    if kind == "springs":
        return springs(robot, random.uniform(0.03, 0.3), random.uniform(0.15, 0.5))
    if kind == "sand":
        return sand(robot, random.uniform(0.7, 3))
    return {"material": "foam" if kind == "foam" else "rigid"}


def step(height: float, x: float, length: float = 100) -> Values:
    """A ledge, or with a negative height a cliff or a pit, across the way."""
    return {"steps": [{"x_min": x, "x_max": x + length, "height": height}]}


def stairs(robot: sbip.Robot, rise: float, count: int, start: float = _HAZARD_AT) -> Values:
    places = robot.standing_height * (start + _TREAD * np.arange(count))
    return {"ground.steps": [{"x_min": x, "height": rise} for x in places.tolist()]}


def _hazard(
    kind: str, hard: bool, robot: sbip.Robot, random: np.random.Generator
) -> tuple[float, Values]:
    height, sign = robot.standing_height, random.choice([-1, 1])
    start = _HAZARD_AT + random.uniform(0, 0.6)
    sign = 1 if kind.endswith("up") else -1 if kind.endswith("down") else sign

    def size(ordinary: float, *hardest: float) -> float:
        return random.uniform(*hardest) if hard else random.uniform(0.3, 1) * ordinary

    if kind.startswith("kerb"):
        rise = size(0.45, 0.38, 0.6)
        return rise, stairs(robot, sign * rise * height, 1, start)
    if kind.startswith("stairs"):
        rise = sign * size(0.38, 0.32, 0.47)
        return rise, stairs(robot, rise * height, 6 if hard else 4, start)
    if kind == "blocks":
        tallest, side = size(0.3, 0.26, 0.44), _TREAD * height
        corners = [
            (start * height + i * side, (j - 0.3) * side) for i in range(6) for j in range(-2, 3)
        ]
        return tallest, {
            "ground.steps": [
                {
                    "x_min": x,
                    "x_max": x + side,
                    "y_min": y,
                    "y_max": y + side,
                    "height": random.uniform(0, tallest) * height,
                }
                for x, y in corners
            ]
        }
    if kind == "bumps":
        rms = size(0.06)
        return rms, {"ground.roughness": rms * height, "ground.roughness_length": 1.5 * height}
    if kind in ("slope", "dune"):
        angle = random.uniform(14, 22) if hard else sign * size(17)
        return angle, {"ground.slope_deg": angle, "ground.slope_start": start * height}
    if kind == "push":
        speed = size(0.8, 0.8, 1.4)
        push = speed * natural_speed(robot) * np.exp(1j * random.uniform(0, 2 * np.pi))
        return speed, {
            "pushes": [{"time": random.uniform(2, 3), "forward": push.real, "lateral": push.imag}]
        }
    if kind == "loose sand":
        hardness = random.uniform(0.4, 0.7)
        return hardness, {"ground.hardness": sand(robot, hardness)["hardness"]}
    patch = _ground(GROUNDS[random.integers(4)], robot, random) | {"x_min": start * height}
    return 0.0, {"ground.patches": [patch]}
