"""Time and memory of `sbip profile` and `sbip report` on long recordings at 500 Hz.

    python -m benchmarks.long_recording [--only plain ur_rtde client]

The two RTDE files have the recorders' default width, and take up to 3 GB of temporary space.
"""

import argparse
import base64
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

RATE, CYCLE = 500, 32
DELAY, GAIN = 0.12, 0.8
SPIKE = 0.05  # m, in one sample of x
DIALECTS = {"plain": (",", "{!r}"), "ur_rtde": (",", "{:.6f}"), "client": (" ", "{!r}")}
LOADTXT = (
    "import numpy, sys; numpy.loadtxt(sys.argv[1], delimiter=sys.argv[2], skiprows=1, usecols={})"
)


@dataclass(frozen=True)
class Cost:
    status: int
    output: str
    wall: float
    processor: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:5.1f} s ({self.processor:.1f} s of CPU), {self.megabytes:4.0f} MB"


def one_cycle(dialect: str) -> dict[str, np.ndarray]:
    """The columns of the 32 s profiling experiment, less the time."""
    clock, random = np.arange(RATE * CYCLE) / RATE, np.random.default_rng(0)

    def path(t: np.ndarray) -> np.ndarray:
        phase = np.clip((t[:, None] - [4, 12, 20]) / 8, 0, 1)
        return 0.64 * phase**3 * (1 - phase) ** 3

    def noise(columns: int, size: float) -> np.ndarray:
        return size * random.standard_normal((len(clock), columns))

    reference, smooth = 0.3 + path(clock), 0.3 + GAIN * path(clock - DELAY)
    actual = smooth + noise(3, 1e-5)
    if dialect == "plain":
        names = ["ref_x", "ref_y", "ref_z", "x", "y", "z"]
        return dict(zip(names, np.hstack([reference, actual]).T, strict=True))
    vectors = {
        "actual_TCP_pose": np.hstack([actual, 1.5 + noise(3, 1e-4)]),
        "actual_TCP_speed": np.hstack([np.gradient(smooth, clock, axis=0), noise(3, 1e-4)]),
        "actual_TCP_force": noise(6, 1),
        "target_TCP_pose": np.hstack([reference, 1.5 + noise(3, 0)]),
        "target_TCP_speed": np.hstack([np.gradient(reference, clock, axis=0), noise(3, 0)]),
    }
    # In real files about half of the other columns are short: modes, flags and zeros.
    vectors |= {f"other{i}": noise(6, i % 2) for i in range(15)}
    return {f"{name}_{i}": values[:, i] for name, values in vectors.items() for i in range(6)}


def write(path: Path, dialect: str, hours: float) -> list[int]:
    """Returns the places of the columns that the profiler uses."""
    separator, form = DIALECTS[dialect]
    columns = one_cycle(dialect)
    table = np.column_stack(list(columns.values()))

    def line(row: np.ndarray) -> str:
        return separator.join(map(form.format, row.tolist())) + "\n"

    lines = [line(row) for row in table]
    spiked = table[1000] + SPIKE * np.isin(list(columns), ["x", "actual_TCP_pose_0"])
    with path.open("w") as file:
        file.write(separator.join(["time" if dialect == "plain" else "timestamp", *columns]) + "\n")
        for i in range(round(hours * 3600 * RATE)):
            rest = line(spiked) if i == 7 * len(lines) + 1000 else lines[i % len(lines)]
            file.write(form.format(i / RATE) + separator + rest)
    used = r"(ref_)?[xyz]|actual_TCP_pose_.|\w+_TCP_\w+_[012]"
    return [0, *(i + 1 for i, name in enumerate(columns) if re.fullmatch(used, name))]


def measure(*words: object) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, words)], stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        processor = usage.ru_utime + usage.ru_stime
        return Cost(child.returncode, output.read(), wall, processor, usage.ru_maxrss / 1024)


def drawn_peak(report: Path) -> float:
    """The largest x error that the report's plot holds, in m."""
    data = json.loads(re.search(r'id="data">(.*?)</script>', report.read_text("utf-8"))[1])
    error = data["figures"][1][0]["data"][0]["y"]
    return float(np.frombuffer(base64.b64decode(error["bdata"]), "<f4").max()) / 1e3


def one_hour(folder: Path, dialect: str) -> None:
    path, report = folder / "recording.csv", folder / f"{dialect}.html"
    used = write(path, dialect, 1)
    print(f"{dialect}: 1 h, {path.stat().st_size / 1e6:.0f} MB")
    cost = measure("-m", "sbip", "profile", path, "--json")
    x = json.loads(cost.output)["axes"]["x"]
    fit = f"delay {x['delay']:.3f} s of {DELAY}, gain {x['gain']:.4f} of {GAIN}"
    print(f"  profile        {cost}; {fit}")
    peer = measure("-c", LOADTXT.format(used), path, DIALECTS[dialect][0])
    print(f"  numpy.loadtxt  {peer}, only to read the same columns")
    cost = measure("-m", "sbip", "report", path, "--out", report)
    peaks = f"peak drawn {drawn_peak(report):.6f} m of {x['peak_error']:.6f}"
    print(f"  report         {cost}; {report.stat().st_size / 1e6:.1f} MB; {peaks}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(DIALECTS), default=list(DIALECTS))
    dialects = parser.parse_args().only
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for dialect in dialects:
            one_hour(folder, dialect)
        for hours in (2, 10):
            write(folder / "recording.csv", "plain", hours)
            cost = measure("-m", "sbip", "profile", folder / "recording.csv")
            verdict = cost.output.strip().rpartition(".csv: ")[2] if cost.status else "profiled"
            print(f"plain: {hours} h      {cost}; {verdict}")


if __name__ == "__main__":
    main()
