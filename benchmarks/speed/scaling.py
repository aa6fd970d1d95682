"""Start-up, the speed of simulation, and how time and memory grow with a run's length."""

import argparse
import gc
import json
import os
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.speed.recording import SCENARIO, record
from benchmarks.trials import print_table

_READY = """
import sbip
robot = sbip.load_robot("anymal_c")
sbip.LocomotionController(robot).step(sbip.State(0.0, robot.standing, [0.0] * 18))
import os; os._exit(0)
"""
_RUN = f"""
import json, sys, time, numpy, sbip
scenario = sbip.load_scenario("{SCENARIO}")
sbip.run(scenario.with_values({{"duration": 0.1}}))
start = time.process_time()
log = sbip.run(scenario.with_values({{"duration": float(sys.argv[1])}}))
seconds = time.process_time() - start
assert log.meta["outcome"]["status"] == "completed", log.meta["outcome"]
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
size = sum(channel.nbytes for channel in log.channels.values())
ticks = numpy.percentile(log["tick_time"], [50, 99])
print(json.dumps([seconds, int(peak) * 1024 / 1e6, size / 1e6, *(1e3 * ticks)]))
"""


def report(arguments: argparse.Namespace) -> None:
    trot = record(2000, estimated=True)  # also warms the cache
    short = 2 if arguments.quick else 10
    runs = {
        duration: json.loads(_python("-c", _RUN, str(duration))) for duration in (short, 10 * short)
    }
    print_table(
        "A simulated run.",
        (
            "Simulated, s",
            "CPU, s",
            "× real time",
            "Peak memory, MB",
            "Log, MB",
            "Tick, ms: median",
            "99th pct.",
        ),
        [
            (
                duration,
                f"{took:.1f}",
                f"{duration / took:.1f}",
                f"{peak:.0f}",
                f"{log:.0f}",
                f"{median:.3f}",
                f"{tail:.3f}",
            )
            for duration, (took, peak, log, median, tail) in runs.items()
        ],
    )
    rows = []
    for name, command in (
        ("`sbip --help`", ("-m", "sbip", "--help")),
        ("From starting Python to the first command, warm cache", ("-c", _READY)),
    ):
        elapsed, busy = np.median([_seconds(*command) for _ in range(5)], axis=0)
        rows.append((name, f"{busy:.2f}", f"{elapsed:.2f}"))
    print_table("Starting.", ("Start-up", "CPU, s", "Elapsed, s"), rows)

    controller, resident, collections = trot.controller(), [], []
    passes = 100 if arguments.quick else 500
    gc.callbacks.append(lambda phase, _: collections.append(phase))
    for _ in range(passes + 1):
        controller.reset()
        for observation, velocity in trot.calls:
            controller.step(observation, velocity)
        resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * 4.096)
    gc.callbacks.pop()
    print_table(
        "A long run.",
        ("Ticks", "Growth of resident memory, kB", "Garbage collections"),
        [(passes * len(trot), f"{resident[-1] - resident[0]:.0f}", collections.count("start"))],
    )


def _python(*arguments: str) -> str:
    return subprocess.run(
        [sys.executable, *arguments], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def _seconds(*arguments: str) -> tuple[float, float]:
    start, busy = perf_counter(), sum(os.times()[2:4])
    _python(*arguments)
    return perf_counter() - start, sum(os.times()[2:4]) - busy
