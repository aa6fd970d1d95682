"""`sbip serve` and `sbip bridge` as two processes on loopback. Run it on an idle machine.

The Go2 stands up on soft ground that it is not told of, trots on its own sensors, turns on a
/cmd_vel message and lies down; then again over poor links. Last, the bridge is killed and frozen.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from sbip import load_log
from sbip.bridge import ros
from sbip.bridge.dds.address import resolve
from sbip.bridge.dds.network import Network
from sbip.bridge.go2 import idl
from sbip.bridge.go2.translate import read_command
from sbip.bridge.go2.wire import LOW_COMMAND
from sbip.bridge.modes import Mode
from sbip.bridge.replay import replay
from sbip.cli.display import print_table
from sbip.core.maps import calls_of_see

FORWARD, YAW_RATE, TURNING = 0.4, 0.5, 3.0
SCENARIO = """
robot = "go2"
ground = { stiffness = 800, damping = 40 }
[sensors]
gyro_noise = 0.005
accelerometer_noise = 0.05
orientation_noise = 0.001
joint_velocity_noise = 0.02
torque_noise = 0.005
"""
LINKS = {
    "clean": (0.0, 0.0),
    "5 % lost": (0.05, 0.0),
    "10 ms": (0.0, 0.01),
    "both": (0.05, 0.01),
}


class Pair(ExitStack):
    """The two processes, once the robot has started to walk."""

    def __init__(self, options: argparse.Namespace, loss: float, delay: float) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        scenario, limits = self.folder / "soft.toml", self.folder / "limits.toml"
        scenario.write_text(SCENARIO + "[sight]" * options.sight)
        limits.write_text(f"timeout = {options.timeout}")
        shared = ("--json", "--domain", options.domain)
        try:
            self.robot = self._start("serve", scenario, *shared, "--loss", loss, "--delay", delay)
            self.robot.stderr.readline()
            self.bridge = self._start(
                *("bridge", *shared, "--limits", limits, "--out", self.folder / "run"),
                *("--map", "go2" if options.sight else "none"),
                *("--arm", "--forward", FORWARD, "--duration", options.duration),
            )
            said = []
            while (line := self.bridge.stderr.readline()) != "walk\n":
                said.append(line)
                if not line:
                    raise SystemExit("".join(said))
        except BaseException:
            self.close()
            raise

    def _start(self, *words: object) -> Any:
        command = [sys.executable, "-m", "sbip", *map(str, words)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.enter_context(subprocess.Popen(command, text=True, **pipes))
        self.callback(process.kill)
        return process


def walk(network: Network, options: argparse.Namespace, loss: float, delay: float) -> dict:
    steering = network.writer(ros.CMD_VEL)
    with Pair(options, loss, delay) as pair:
        start = time.monotonic()
        while pair.bridge.poll() is None:
            turning = 0 <= time.monotonic() - start - options.duration / 2 < TURNING
            if time.monotonic() - start >= options.duration / 2:
                angular = ros.Vector3(0.0, 0.0, YAW_RATE if turning else 0.0)
                steering.write(ros.Twist(ros.Vector3(FORWARD, 0.0, 0.0), angular))
            time.sleep(0.1)
        pair.robot.terminate()
        bridge, robot = (json.loads(each.communicate()[0]) for each in (pair.bridge, pair.robot))
        log = load_log(bridge["log"])
    walking = log["mode"] == Mode.WALK
    times, ticks = log["time"][walking], 1e3 * log["tick_time"][walking]
    return {
        "fault": bridge["fault"],
        "fell": robot["fell"],
        "walked, s": float(np.ptp(times)),
        "distance asked, m": float(np.trapezoid(log["command"][walking, 0], times)),
        "distance, m": robot["distance"],
        "turn asked, rad": float(np.trapezoid(log["command"][walking, 2], times)),
        "turn, rad": robot["turn"],
        "highest, m": robot["highest"],
        "height at the end, m": robot["height"],
        "maps taken": len(calls_of_see(log.meta)),
        "replays exactly": replay(log, 0.0).first_difference is None,
        "tick median, ms": float(np.median(ticks)),
        "tick 99.9 %, ms": float(np.percentile(ticks, 99.9)),
        "ticks over 2 ms, %": 100 * bridge["late_ticks"] / bridge["ticks"],
        "robot periods with no new command, %": 100 * robot["missed_ticks"] / robot["driven_ticks"],
        "robot's real-time factor": robot["real_time_factor"],
    }


def takeover(network: Network, options: argparse.Namespace, number: int) -> float:
    """Milliseconds from a signal to the first damping command on the wire."""
    with Pair(options, 0.0, 0.0) as pair:
        commands = network.reader(idl.COMMANDS)
        time.sleep(1.0)
        start = time.monotonic()
        pair.bridge.send_signal(number)
        while time.monotonic() < start + options.timeout + 5:
            for data in commands.take(0.1):
                command = read_command(LOW_COMMAND.decode(data))
                if not (command.kp.any() or command.torque.any()):
                    return 1e3 * (time.monotonic() - start)
    return float("inf")


def codec_speedups() -> dict[str, float]:
    """Ours, with its CRC, against the library's own without one."""

    def cost(call: Any) -> float:
        return min(timeit.repeat(call, number=50, repeat=5))

    out, into = idl.COMMANDS, idl.STATES
    command, state = out.codec.blank(), into.codec.encode(into.codec.blank())
    fields = out.kind.__idl__.deserialize(out.codec.encode(command))
    return {
        "encoding a command": cost(lambda: out.kind.__idl__.serialize(fields))
        / cost(lambda: out.codec.encode(command)),
        "decoding a state": cost(lambda: into.kind.__idl__.deserialize(state))
        / cost(lambda: (into.codec.intact(state), into.codec.decode(state))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duration", type=float, default=60.0, help="of each walk")
    parser.add_argument("--domain", type=int, default=42)
    parser.add_argument("--timeout", type=float, default=0.1, help="raise it on a busy machine")
    parser.add_argument("--sight", action="store_true", help="with the Go2's height maps")
    parser.add_argument("--links", nargs="*", choices=list(LINKS), default=list(LINKS))
    options = parser.parse_args()
    network = Network(resolve(domain=options.domain))
    runs = [walk(network, options, *LINKS[name]) for name in options.links]
    if runs:
        print_table(["", *options.links], [[key, *(run[key] for run in runs)] for key in runs[0]])
    signals = (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP)
    delays = [(each.name, takeover(network, options, each)) for each in signals]
    print_table(["\nsignal", "\nms to damping"], delays)
    print_table(["\ncodec", "\ntimes faster"], codec_speedups().items())


if __name__ == "__main__":
    main()
