"""Set up a bridge run around any back end, and take it down again."""

import gc
import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sbip.bridge.dashboard import Readout
from sbip.bridge.interrupts import Interrupts
from sbip.bridge.modes import Pilot, is_fall
from sbip.bridge.recorder import Recorder
from sbip.bridge.safety import Limits, Supervisor
from sbip.bridge.session import Fixes, Observer, Outcome, Session
from sbip.bridge.sight import Maps
from sbip.bridge.steering import Source, Steering
from sbip.bridge.watchdog import Watchdog
from sbip.control.adapter import describe, reset, state_of
from sbip.control.rising import able_to_rise
from sbip.core.backend import Backend
from sbip.core.errors import InputError, RunError, printable
from sbip.core.files import to_table
from sbip.core.signals import GRAVITY, Controller, Measurement, Velocity
from sbip.core.versions import package_versions
from sbip.field.route import Follower, Route
from sbip.robot import Robot
from sbip.robot.posture import Postures
from sbip.runner.calls import Calls
from sbip.runner.facts import robot_facts
from sbip.runner.navigator import Navigator, Place
from sbip.scenario.inputs import gather

_WARM_UP_TICKS = 300


def to_stderr(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def drive(
    backend: Backend,
    robot: Robot,
    controller: Controller | None,
    out: str | os.PathLike[str],
    *,
    rate: float = 500.0,
    arm: bool = False,
    velocity: Velocity | None = None,
    duration: float = math.inf,
    sources: Sequence[Source] = (),
    observers: Sequence[Observer] = (),
    limits: Limits | None = None,
    attended: bool | None = None,
    meta: dict[str, Any] | None = None,
    clock: Callable[[], float] = time.monotonic,
    say: Callable[[str], None] = to_stderr,
    route: Route | None = None,
    fixes: Fixes | None = None,
    start: Place | None = None,
    show: Callable[[Readout], None] | None = None,
    maps: Maps | None = None,
) -> Outcome:
    """Run the modes and the safety checks around a controller, and log to the folder `out`.

    With no controller, arming starts the joint check of a hanging robot. `arm` stands the robot up
    and starts it walking; `duration` then counts from the start of the walk. Unless `attended`,
    which by default is `not arm`, the run ends after a fault or once the robot lies down.
    A `route` starts where the robot stands up, with x ahead of it; at its end the robot lies down.
    It follows any `fixes`, in whose frame that place is `start`, if that is known.
    `maps` are for a controller that can `see`.
    """
    limits, meta = limits or Limits(), meta or {}
    inputs, files = gather(
        {"robot": meta.get("robot_source"), "controller": meta.get("controller")}
    )
    with ExitStack() as stack:
        stack.callback(backend.close)
        if route and (controller is None or velocity not in (None, Velocity())):
            raise InputError("a route needs a controller, and replaces the velocity")
        if maps and not hasattr(controller, "see"):
            raise InputError("maps need a controller that has a see method")
        rider = (
            None
            if controller is None
            else able_to_rise(controller, robot, rate, bool(route), limits.tilt_deg)
        )
        calls = Calls(rider)
        navigator = Navigator(Follower(route), rider, robot, rate, start, calls) if route else None
        try:
            warm_up(controller, robot, rate)
            if rising := getattr(rider, "rising", None):
                rising.prepare()
        except Exception as error:
            raise RunError(f"the controller raised {describe(error)}") from error
        watchdog = None
        if second_sender := getattr(backend, "second_sender", None):
            watchdog = Watchdog(second_sender(Postures(robot).damping), limits.timeout)
            stack.callback(watchdog.close)
        first = backend.reset()
        interrupts = stack.enter_context(Interrupts())
        facts = {
            "kind": "bridge",
            "robot": robot_facts(robot),
            "rate": rate,
            "started": time.time(),
            **({"route": to_table(route)} if route else {}),
            "limits": asdict(limits),
            "spares_motors": True,
            "versions": package_versions(),
            "inputs": inputs,
            "outcome": _summary("stopped", "the process was killed", None),
        }
        recorder = Recorder(Path(out), facts | meta, controller, first, backend)
        session = Session(
            backend=backend,
            controller=controller,
            calls=calls,
            make_pilot=partial(Pilot, robot, rider, calls),
            supervisor=Supervisor(robot, limits, 1 / rate),
            steering=Steering(sources, limits, velocity or Velocity()),
            recorder=recorder,
            interrupts=interrupts,
            watchdog=watchdog,
            observers=observers,
            clock=clock,
            say=say,
            period=1 / rate,
            arm=arm,
            attended=not arm if attended is None else attended,
            duration=duration,
            navigator=navigator,
            fixes=fixes,
            maps=maps,
            show=show,
        )
        # A collection that walks through all that has been imported takes tens of ticks.
        gc.freeze()
        stack.callback(gc.unfreeze)
        outcome = session.run(first)
        status = "completed" if outcome.fault is None else "fault"
        summary = _summary(status, outcome.fault, session.supervisor.time)
        told = (
            moment for moment, text in outcome.events[::-1] if text.endswith(f": {outcome.fault}")
        )
        recorder.journal.note(outcome=summary | {"fault_time": next(told, None)})
        outcome.log = recorder.close(files)
        return outcome


def warm_up(controller: Any, robot: Robot, rate: float) -> None:
    """Have a controller compile and load what it needs now, and not under a standing robot."""
    if not hasattr(controller, "reset"):
        return
    zero = np.zeros(12)
    imu = np.array([0.0, 0.0, 0.0, 1.0]), np.zeros(3), np.array([0.0, 0.0, GRAVITY])
    for tick in range(_WARM_UP_TICKS):
        joints = robot.standing[7:] + 1e-6 * (tick % 2)  # readings that never change are a fault
        controller.step(Measurement(tick / rate, joints, zero, zero, *imu), Velocity(0.2))
    state_of(controller)
    reset(controller)


def _summary(status: str, reason: str | None, end: float | None) -> dict[str, Any]:
    fell = is_fall(reason)
    fault = reason if status == "fault" else None
    return {"status": status, "fell": fell, "reason": reason, "time": end, "fault": fault}
