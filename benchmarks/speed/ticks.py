"""Our tick beside the peers', in alternating blocks of the same recorded ticks."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from time import perf_counter_ns
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.speed.peers import Peer, write_ticks
from benchmarks.speed.recording import Recording, WholeBodyStep, record
from benchmarks.speed.worker import time_each
from benchmarks.trials import print_table
from sbip_kernels.compiled import Array, entry_point

Contender = Callable[[int, int], list[float]]
BLOCK, PASSES = 250, 5


def report(arguments: argparse.Namespace) -> None:
    count = 2000 if arguments.quick else 10_000
    trot, blind = record(count), record(count, estimated=True)
    sets = {"": trot, ", saturated": trot.saturated()}
    contenders: dict[str, Contender] = {}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        limited, agreement = {}, []
        for label, ticks in sets.items():
            step = WholeBodyStep(ticks)
            results = step.results()
            limited[label] = results["iterations"] > 0
            contenders[f"step{label}"] = _ours(step.tick, step.inputs)
            path = write_ticks(ticks, Path(folder, f"ticks{len(limited)}.npz"))
            for name in ("tsid", "placo"):
                peer = stack.enter_context(closing(Peer(name, arguments.peers, path)))
                contenders[name + label] = peer.time
                gap = np.abs(peer.torques - results["torque"]).mean(axis=1)
                agreement.append(
                    (name + label, f"{np.mean(gap == gap):.1%}", f"{np.nanmedian(gap):.1f}")
                )
        step = WholeBodyStep(trot)
        contenders["floor"] = _ours(step.floor, step.inputs)
        contenders["dynamics"] = _ours(step.dynamics_only, step.inputs)
        contenders["true"], contenders["estimated"] = _controller(trot), _controller(blind)
        times = _race(contenders, count)
    _print_ratios(times, limited[""], limited[", saturated"])
    print_table(
        "The peers' answers.",
        ("Peer", "Solved", "Median distance from our torques, N·m"),
        agreement,
    )
    _print_stages(trot, blind, float(np.median(times["tsid"])), times)


def _ours(function: Callable[..., Any], inputs: Sequence[Any]) -> Contender:
    return lambda start, stop: time_each(function, inputs[start:stop])


def _controller(recording: Recording) -> Contender:
    controller = recording.controller()

    def run(start: int, stop: int) -> list[float]:
        if start == 0:
            controller.reset()
        times = time_each(controller.step, recording.calls[start:stop])
        if controller.status.fault:
            raise SystemExit(f"the replay went wrong: {controller.status.fault}")
        return times

    return run


def _race(contenders: dict[str, Contender], count: int) -> dict[str, Array]:
    """Times in µs, as [pass, tick]. A first pass warms up."""
    times = defaultdict(list)
    for _ in range(PASSES + 1):
        for start in range(0, count, BLOCK):
            for name, contender in contenders.items():
                times[name] += contender(start, start + BLOCK)
    return {name: np.reshape(values, (-1, count))[1:] for name, values in times.items()}


def _print_ratios(times: dict[str, Array], limited: Array, saturated: Array) -> None:
    unit, rows = np.median(times["tsid"]), []
    for label, sample in (
        ("TSID", times["tsid"]),
        ("placo", times["placo"]),
        ("Floor: Pinocchio's `crba`", times["floor"]),
        ("**Whole-body step**", times["step"]),
        (f"… the {limited.mean():.0%} with a limit active", times["step"][:, limited]),
        ("**`controller.step`, true state**", times["true"]),
        ("**`controller.step`, both estimators**", times["estimated"]),
        ("Saturated: TSID", times["tsid, saturated"]),
        ("Saturated: placo", times["placo, saturated"]),
        (f"Saturated: whole-body step ({saturated.mean():.0%} limited)", times["step, saturated"]),
    ):
        # The operating system seldom interrupts the same tick in most passes.
        typical = np.median(sample, axis=0)
        median, tail = np.median(sample), np.percentile(typical, 99)
        ratios = (
            f"{median / unit:.2f}",
            f"{typical.mean() / np.median(times['tsid'], axis=0).mean():.2f}",
        )
        raw = f"{np.percentile(sample, 99):.0f} / {sample.max():.0f}"
        rows.append((label, f"{median:.1f}", f"{tail:.0f}", f"{typical.max():.0f}", *ratios, raw))
    heads = ("Median, µs", "99th", "Worst", "Median / TSID", "Mean / TSID's", "Raw 99th / worst")
    print_table("A tick.", ("", *heads), rows)


def _print_stages(trot: Recording, blind: Recording, unit: float, times: dict[str, Array]) -> None:
    floor, dynamics, step = (np.median(times[name]) for name in ("floor", "dynamics", "step"))
    stages = (
        ("Pinocchio", floor),
        ("Copying the request, entering compiled code, the feet and the bias", dynamics - floor),
        ("Five levels", step - dynamics),
    )
    print_table(
        "The whole-body step.",
        ("Stage of the whole-body step", "Median, µs", "/ TSID"),
        [(name, f"{time:.1f}", f"{time / unit:.2f}") for name, time in stages],
    )
    columns = []
    for recording in (trot, blind):
        spent = _time_kernels(recording)
        columns.append(
            {
                name: f"{np.median(sample):.1f} on {len(sample) / len(recording):.0%}"
                for name, sample in spent.items()
            }
        )
    print_table(
        "The controller's kernels.",
        ("Kernel of `controller.step`", "True state, µs", "Both estimators, µs"),
        [(f"`{name}`", *(c.get(name, "") for c in columns)) for name in columns[0] | columns[1]],
    )


def _time_kernels(recording: Recording) -> dict[str, list[float]]:
    """Replay through a controller made with a stopwatch around each of its compiled stages."""
    spent: dict[str, list[float]] = defaultdict(list)

    def timed_entry_point(function: Any, *examples: Any) -> Callable[..., Any]:
        code = entry_point(function, *examples)

        def call(*arguments: Any) -> Any:
            start = perf_counter_ns()
            answer = code(*arguments)
            end = perf_counter_ns()
            spent[function.__name__].append((end - start) / 1e3)
            return answer

        return call

    with patch("sbip_kernels.linking.entry_point", timed_entry_point):
        controller = recording.controller()
    spent.clear()
    time_each(controller.step, recording.calls)
    return spent
