"""Every quadruped of example-robot-data, and seeded variations of each, from the bare URDF.

Each trots at 0.15·√(g·standing height), on rigid ground and on sinkage ratio 0.2.

    pip install example-robot-data
    python -m benchmarks.robots
"""

import argparse
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import sbip
from benchmarks.variations import vary
from sbip.cli.display import cell, progress_bar
from sbip.core.files import read_text
from sbip.scenario import Scenario
from sbip.sweep.challenges import natural_speed, with_sinkage_ratio
from sbip.sweep.survival import failure
from sbip.sweep.workers import Crash, Workers

COLLECTION = Path(sysconfig.get_path("purelib"), "cmeel.prefix/share/example-robot-data/robots")
FROUDE_SPEED, SINKAGE_RATIO = 0.15, 0.2
KPIS = ("heading_rmse", "lateral_rmse", "slip_per_metre", "peak_speed_share")


def quadrupeds(folder: Path) -> dict[str, Path]:
    """The URDFs that load. Those with an arm carry it, held still."""
    found = {}
    for path in sorted(folder.rglob("*.urdf")):
        try:
            sbip.load_robot(path)
        except sbip.InputError:
            continue
        family = path.relative_to(folder).parts[0].split("_description")[0].removesuffix("_simple")
        found[family if family.startswith(path.stem) else path.stem] = path
    return found


def trot(scenario: Scenario) -> dict[str, Any]:
    log = sbip.run(scenario)
    kpis = dict(sbip.kpis(log))
    return kpis | {"failure": failure(scenario, log, kpis)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, default=COLLECTION, help="where the URDFs are")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="just these robots")
    parser.add_argument("--variations", type=int, default=2, help="of each robot")
    parser.add_argument("--duration", type=float, default=20.0)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    paths = quadrupeds(arguments.folder)
    if not paths:
        parser.error(f"no quadruped in {arguments.folder}; pip install example-robot-data")

    labels, scenarios = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, original) in enumerate(list(paths.items())):
            for seed in range(100 * number, 100 * number + arguments.variations):
                variation = vary(read_text(original), seed)
                path = paths[f"{name} ×{variation.size:.2f} (seed {seed})"] = Path(
                    scratch, f"{seed}.urdf"
                )
                path.write_text(variation.urdf, encoding="utf-8")
        for name, path in paths.items():
            if arguments.only and name.split()[0] not in arguments.only:
                continue
            robot = sbip.load_robot(path)
            command = sbip.Velocity(FROUDE_SPEED * natural_speed(robot))
            rigid = Scenario(robot=str(path), duration=arguments.duration, command=command)
            scenarios += [rigid, with_sinkage_ratio(rigid, robot, SINKAGE_RATIO)]
            facts = (name, robot.mass, robot.standing_height, command.forward)
            labels += [(*facts, "rigid"), (*facts, "soft")]
        results = {}
        with progress_bar("robots", len(scenarios), "runs") as progress:
            for index, result in Workers(arguments.jobs).map(trot, dict(enumerate(scenarios))):
                results[index] = {"failure": result.reason} if isinstance(result, Crash) else result
                progress(len(results))

    headings = ("Robot", "kg", "Height, m", "m/s", "Ground", *KPIS, "Result")
    rows = [
        (*label, *map(results[index].get, KPIS), results[index]["failure"] or "walks")
        for index, label in enumerate(labels)
    ]
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(cell, row)), "|")
    walked = sum(result["failure"] is None for result in results.values())
    print(f"\n{walked} of {len(results)} runs walk.")
    return 0 if walked == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
