"""What the bridge takes from the scenario that rehearsed a run."""

import math
from pathlib import Path
from typing import Any

from sbip.core.errors import InputError
from sbip.field.route import Route
from sbip.scenario import Scenario, scenario_from_table
from sbip.scenario.source import read_table

_TAKEN = ("gait", "planner", "contact")


def load_rehearsal(source: Path | None, robot: str | None) -> Scenario:
    """A scenario, a log of one, or a file with some of its tables. `robot` replaces its own."""
    table, path = (
        read_table(source, {"robot": robot} if robot else {})
        if source
        else ({"robot": robot or "go2"}, Path("--robot"))
    )
    scenario = scenario_from_table({"robot": "go2"} | table, path, path.parent)
    if not isinstance(scenario, Scenario):
        raise InputError(f"{path}: is an arm's scenario")
    if scenario.schedule:
        raise InputError(f"{path}: the bridge follows no [[schedule]]; use a [route], or steer")
    settings = scenario.controller
    if settings.planner == "nonlinear" or settings.solver != "compiled":
        raise InputError(
            f"{path}: too slow for a robot; leave out controller.solver and the nonlinear planner"
        )
    return scenario


def controller_settings(scenario: Scenario) -> dict[str, Any]:
    """Arguments of `LocomotionController`. It always estimates its state and its ground."""
    settings = {name: getattr(scenario.controller, name) for name in _TAKEN}
    return settings | {"tuning": scenario.tuning}


def route_of(scenario: Scenario) -> Route | None:
    """From where the robot stands up."""
    start, route = scenario.start, scenario.route
    return route and route.seen_from(start.position, math.radians(start.heading_deg))
