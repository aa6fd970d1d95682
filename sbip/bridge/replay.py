"""Feed a log to a new controller, and compare its commands with the recorded ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sbip.bridge.go2.limits import derated
from sbip.bridge.heat import spare_motors
from sbip.bridge.modes import RESTING, Mode
from sbip.bridge.playback import Replay
from sbip.bridge.safety import CommandLimiter
from sbip.control import adapter
from sbip.control.adapter import as_rows, fault_of
from sbip.control.locomotion import LocomotionController
from sbip.control.rising import able_to_rise
from sbip.core.editable import edited
from sbip.core.errors import InputError
from sbip.core.files import build
from sbip.core.log import Log
from sbip.core.signals import Measurement, Velocity
from sbip.planning.choices import Gait
from sbip.policy import load_policy
from sbip.robot import Robot, load_robot
from sbip.robot.envelope import TIPPED_DEG
from sbip.runner.calls import Calls, by_step
from sbip.runner.choice import Choice
from sbip.runner.locomotion import controller_for
from sbip.scenario import Scenario, scenario_from_table
from sbip.scenario.inputs import originals
from sbip.scenario.source import robot_of


@dataclass
class Comparison:
    ticks: int = 0
    largest_difference: float = 0.0
    """In any of a command's numbers."""
    largest_torque_difference: float = 0.0
    first_difference: float | None = None
    """The time of the first command that differs by more than the tolerance."""
    fault: str | None = None
    """The first fault of the new controller."""


def replay(log: Log, tolerance: float = 1e-6, controller: Any = None) -> Comparison:
    """With no `controller`, a new one is made as the log describes."""
    kind = log.meta.get("kind")
    if kind not in ("bridge", "locomotion"):
        raise InputError(f"only a quadruped's log can be replayed; this one's kind is {kind!r}")
    if "ticks_per_row" in log.meta:
        raise InputError("this long run's log does not hold every tick; repeat it with sbip run")
    source = Replay(log)
    try:
        velocities, scenario, limit = log["command"].reshape(len(log), 3), None, None
        if kind == "bridge":
            steps, modes, robot = log["controller_steps"], log["mode"], _bridged_robot(log)
            limit, rate, rises = CommandLimiter(robot), log.meta["rate"], "stepped" in log
            navigates, tilt = "route" in log.meta, log.meta["limits"]["tilt_deg"]
        else:
            steps, modes = np.arange(len(log)) + 1, np.full(len(log), Mode.WALK)
            table = log.meta["scenario"]
            scenario = scenario_from_table(edited(table, originals(log, table)), "its scenario")
            robot, rate = load_robot(scenario.robot), scenario.controller.rate
            rises, navigates, tilt = scenario.controller.get_up, bool(scenario.route), TIPPED_DEG
        due = by_step(log.meta.get("calls", []))
        if controller is None or isinstance(controller, Choice):
            controller = _controller(log, controller, scenario, robot)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"the log does not say how it was made ({error})") from None

    result, observation = Comparison(), source.reset()
    orders = scenario.first_orders if scenario else None
    walker, stepped = controller, log.channels.get("stepped", steps)
    controller = able_to_rise(walker, robot, rate, navigates, tilt) if rises else walker
    ask, show = Calls(controller), Calls(walker)
    heat = log.channels.get("temperatures") if log.meta.get("spares_motors") else None
    for row, velocity in enumerate(velocities.tolist()):
        recorded = source.recorded
        if stepped[row]:
            try:
                if steps[row] == 1 and "stepped" not in log:  # else resets are among the calls
                    adapter.reset(controller)
                for call in due[result.ticks]:
                    (show if call[0] == "see" else ask)(*call)
                spare_motors(walker, None if heat is None else heat[row], result.ticks)
                if scenario is not None:
                    orders = adapter.pass_on(walker, orders, scenario.orders(observation.time))
                rows = as_rows(controller.step(observation, Velocity(*velocity)))
            except Exception as error:
                rows = None
                result.fault = result.fault or f"the controller raised {adapter.describe(error)}"
            result.ticks += 1
            result.fault = result.fault or fault_of(controller)
            if rows is not None and limit is not None and isinstance(observation, Measurement):
                rows = as_rows(limit(rows, observation))
            # In the tick of a fault, damping went out instead of the controller's answer.
            if modes[row] not in RESTING:
                _compare(result, rows, as_rows(recorded), observation.time, tolerance)
        observation = source.step(recorded)
    if not result.ticks:
        raise InputError("the controller never ran in this log, so there is nothing to replay")
    return result


def _compare(result: Comparison, new: Any, old: Any, time: float, tolerance: float) -> None:
    if new is None or old is None:
        gaps = np.full(5, 0.0 if new is old else math.inf)
    else:
        gaps = np.abs(new - old).max(axis=1)
    result.largest_difference = max(result.largest_difference, float(gaps.max()))
    result.largest_torque_difference = max(result.largest_torque_difference, float(gaps[4]))
    if result.first_difference is None and gaps.max() > tolerance:
        result.first_difference = time


def _bridged_robot(log: Log) -> Robot:
    facts = log.meta["robot"]
    robot = robot_of(log)
    return derated(robot, facts["torque_limits"], facts["speed_limits"])


def _controller(log: Log, choice: Choice | None, scenario: Scenario | None, robot: Robot) -> Any:
    # A simulation's is "scenario" and a bridge's a table, unless it is the name of a user's.
    logged = log.meta.get("controller", "scenario" if scenario else None)
    if choice is None and logged is None:
        raise InputError("the log does not describe its controller: name it with --controller")
    if choice is None and isinstance(logged, str) and logged != "scenario":
        raise adapter.not_in_log(logged)
    if choice is not None and choice.factory:
        return choice.factory(robot)
    if scenario is not None:
        return controller_for(scenario.with_values(choice.values if choice else {}), robot)
    settings = dict(logged) if isinstance(logged, dict) else {"rate": log.meta["rate"]}
    policy = settings.pop("policy", None)
    if choice is not None:
        policy = choice.policy
    elif policy:
        policy = originals(log, {"controller": logged}).get("controller.policy", policy)
    if isinstance(settings.get("gait"), dict):
        settings["gait"] = build(Gait, settings["gait"], "its gait")
    return load_policy(policy, robot) if policy else LocomotionController(robot, **settings)
