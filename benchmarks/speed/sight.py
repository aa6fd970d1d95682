"""The tick with maps of 128 by 128, beside the blind one on the same observations."""

import argparse
from time import perf_counter_ns
from typing import Any

import numpy as np

import sbip
from benchmarks.trials import REALISTIC, print_table

_PASSES = 5


class _Tap:
    """Keeps each call that the runner makes."""

    def __init__(self, controller: sbip.LocomotionController) -> None:
        self._controller = controller
        self.calls: list[tuple[sbip.HeightMap | None, Any]] = []
        self._map: sbip.HeightMap | None = None

    def see(self, seen: sbip.HeightMap) -> None:
        self._map = seen
        self._controller.see(seen)

    def step(self, *arguments: Any) -> sbip.JointCommand:
        self.calls.append((self._map, arguments))
        self._map = None
        return self._controller.step(*arguments)


def _replay(controller: sbip.LocomotionController, tap: _Tap, sees: bool) -> list[float]:
    """In µs. A tick's time includes that of the `see` before it."""
    controller.reset()
    times = []
    for seen, arguments in tap.calls:
        start = perf_counter_ns()
        if sees and seen is not None:
            controller.see(seen)
        controller.step(*arguments)
        times.append((perf_counter_ns() - start) / 1e3)
    return times


def report(arguments: argparse.Namespace) -> None:
    course = sbip.load_scenario("go2_sight").with_values(REALISTIC)
    course = course.with_values({"duration": 1.0 if arguments.quick else course.duration})
    floor = sbip.Scenario(robot="go2", duration=course.duration, command=course.command)
    floor = floor.with_values(REALISTIC | {"sight": {}})
    controller = sbip.LocomotionController(sbip.load_robot("go2"), rate=500)
    taps = []
    for scenario in (floor, course):
        controller.reset()
        taps.append(_Tap(controller))
        sbip.run(scenario, taps[-1])
    cases = {
        "Blind, on a floor": (taps[0], False),
        "With maps, on a floor": (taps[0], True),
        "With maps, on stairs, a gap and stones": (taps[1], True),
    }
    passes = [[_replay(controller, *case) for case in cases.values()] for _ in range(_PASSES)]
    # The operating system seldom interrupts the same tick in most passes.
    typical = [np.median([each[n] for each in passes], axis=0) for n in range(len(cases))]
    rows = [
        (
            label,
            *(f"{figure(times):.0f}" for figure in (np.median, np.mean, np.max)),
            f"{np.median(times) / np.median(typical[0]):.2f}",
            f"{times.mean() / typical[0].mean():.2f}",
        )
        for label, times in zip(cases, typical, strict=True)
    ]
    heads = ("Median, µs", "Mean", "Longest", "Median / blind", "Mean / blind")
    print_table("A tick with maps of 128 by 128, at 10 Hz.", ("", *heads), rows)
