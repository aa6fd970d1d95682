"""A scenario becomes a log."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from sbip.control.adapter import Factory, name_of, require_step
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.versions import package_versions
from sbip.scenario.inputs import gather

__all__ = ["run"]

_RUNNERS = {"locomotion": "sbip.runner.locomotion", "arm": "sbip.arm.runner"}


def run(
    scenario: Any,
    controller: Any = None,
    *,
    progress: Callable[[float], object] | None = None,
    viewer: bool = False,
) -> Log:
    """Simulate a scenario, under its own controller or any object with the same `step`.

    `progress` is called now and then with the seconds simulated. A fall, a controller's fault or
    exception, and a numerical blow-up are results: `log.meta["outcome"]` tells which.
    """
    kind = getattr(scenario, "kind", None)
    if kind not in tuple(_RUNNERS):
        raise InputError(f"run takes a scenario from sbip.load_scenario, not {scenario!r}")
    if not (controller is None or isinstance(controller, Factory)):
        require_step(controller)
    table = scenario.to_table()
    inputs, files = gather(table)
    runner = getattr(import_module(_RUNNERS[kind]), f"run_{kind}")
    log: Log = runner(scenario, controller, progress=progress, viewer=viewer)
    log.files = files
    log.meta |= {
        "scenario": table,
        "seed": scenario.seed,
        "controller": "scenario" if controller is None else name_of(controller),
        "versions": package_versions(),
        "inputs": inputs,
    }
    return log
