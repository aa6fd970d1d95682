"""Whether a run counts as walking. Staying upright is not enough."""

import math
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

from sbip.analysis.kpi import heading_velocity
from sbip.core.log import Log
from sbip.core.signals import GRAVITY
from sbip.scenario import Scenario

MAX_SLIP_PER_METRE = 0.3
COMMAND_SHARE = 0.1
"""How far the mean velocity may be from the command, as a share of it."""
# The tolerances for small commands: a share of √(g · standing height), and rad/s.
_LEAST_SPEED_ERROR = 0.025
_LEAST_YAW_ERROR = 0.05
_ROUNDING = 1e-9


def failure(scenario: Scenario, log: Log, kpis: Mapping[str, Any]) -> str | None:
    """Why the run does not count, or None if it does."""
    outcome, robot = log.meta["outcome"], log.meta["robot"]
    if outcome["status"] != "completed":
        return f"{outcome['status'].replace('_', ' ')}: {outcome['reason']}"
    for name in ("torque", "speed"):
        if (share := kpis[f"peak_{name}_share"]) > 1 + _ROUNDING:
            return f"over a joint's {name} limit: {share:.2f} of it"
    if kpis.get("arrived") is False:
        return "not at the route's end"
    # The second half of the run: the robot has had time to get up to speed.
    late = slice(len(log) // 2, None)
    command = log["command"][late].mean(axis=0)
    error = heading_velocity(log["q"][late], log["v"][late]).mean(axis=0) - command
    least = _LEAST_SPEED_ERROR * math.sqrt(GRAVITY * robot["standing_height"])
    if math.hypot(*error[:2]) > max(COMMAND_SHARE * math.hypot(*command[:2]), least):
        return f"off the command: by {math.hypot(*error[:2]):.2f} m/s"
    if abs(error[2]) > max(COMMAND_SHARE * abs(command[2]), _LEAST_YAW_ERROR):
        return f"off the command: by {abs(error[2]):.2f} rad/s"
    travels = any(astuple(scenario.orders(scenario.duration).velocity)[:2])
    if (
        travels
        and (kpis["slip_per_metre"] or 0) >= MAX_SLIP_PER_METRE
        and not _shears(scenario, robot)
    ):
        return f"slipping: {kpis['slip_per_metre']:.2f} m per metre"
    return None


def _shears(scenario: Scenario, robot: Mapping[str, Any]) -> bool:
    """Such soil gains its strength by giving way sideways, so slip there is no loss of traction."""
    soils = scenario.ground.soils(robot["mass"] * GRAVITY / 2, robot["foot_radius"])
    return any(soil.law in ("granular", "bekker") for soil in soils)
