"""A scenario becomes a log."""

from collections.abc import Callable
from typing import Any

from sbip.control.adapter import Factory, name_of, require_step
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.versions import package_versions
from sbip.scenario.inputs import gather

__all__ = ["run"]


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
    if kind not in ("locomotion", "arm"):
        raise InputError(f"run takes a scenario from sbip.load_scenario, not {scenario!r}")
    if not (controller is None or isinstance(controller, Factory)):
        require_step(controller)
    table = scenario.to_table()
    inputs, files = gather(table)
    # Late: neither kind of robot loads the other's code.
    if kind == "arm":
        from sbip.arm.runner import run_arm

        log = run_arm(scenario, controller, progress=progress, viewer=viewer)
    else:
        from sbip.runner.locomotion import run_locomotion

        log = run_locomotion(scenario, controller, progress=progress, viewer=viewer)
    log.files = files
    log.meta |= {
        "scenario": table,
        "seed": scenario.seed,
        "controller": "scenario" if controller is None else name_of(controller),
        "versions": package_versions(),
        "inputs": inputs,
    }
    return log
