"""Every quadruped of example-robot-data, and seeded variations of each, from the bare URDF.

pip install example-robot-data
python -m benchmarks.robots [--robots NAME ...]
"""

import argparse
import sysconfig
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import sbip
from benchmarks.trials import Bench, run_parts
from benchmarks.variations import vary
from sbip.core.files import read_text
from sbip.sweep.challenges import natural_speed, with_sinkage_ratio
from sbip.sweep.trial import FROUDE_SPEED

COLLECTION = Path(sysconfig.get_path("purelib"), "cmeel.prefix/share/example-robot-data/robots")
_KPIS = {
    "heading_rmse": "Heading RMSE, m/s",
    "lateral_rmse": "Lateral RMSE, m/s",
    "slip_per_metre": "Slip per metre",
    "peak_speed_share": "Peak joint speed / limit",
}


def trot_each(bench: Bench, title: str, paths: Mapping[str, Path]) -> None:
    groups = {}
    for name, path in paths.items():
        if not bench.robots or name.split()[0] in bench.robots:
            robot = sbip.load_robot(path)
            command = sbip.Velocity(FROUDE_SPEED * natural_speed(robot))
            floor = sbip.Scenario(robot=str(path), duration=bench.seconds(20), command=command)
            facts = name, robot.mass, command.forward
            groups[*facts, "floor"] = [floor]
            groups[*facts, "sinkage ratio 0.2"] = [with_sinkage_ratio(floor, robot, 0.2)]
    title += f", at {FROUDE_SPEED}·√(g·height) for 20 s."
    bench.table(title, "Robot", "kg", "m/s", "Ground", *_KPIS.values(), "Result")
    for label, (run,) in bench.run(groups).items():
        bench.row([*label, *map(run.get, _KPIS), run["failure"] or "walks"])


def quadrupeds(folder: Path) -> dict[str, Path]:
    """The URDFs that load. Those with an arm carry it, held still."""
    found = {}
    for path in sorted(folder.rglob("*.urdf")):
        family = path.relative_to(folder).parts[0].split("_description")[0].removesuffix("_simple")
        with suppress(sbip.InputError):
            sbip.load_robot(path)
            found[family if family.startswith(path.stem) else path.stem] = path
    if not found:
        raise SystemExit(f"no quadruped in {folder}; pip install example-robot-data")
    return found


def bare(bench: Bench) -> None:
    trot_each(bench, "Bare URDFs", quadrupeds(bench.arguments.folder))


def varied(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = {}
        for number, (name, original) in enumerate(quadrupeds(bench.arguments.folder).items()):
            for seed in bench.some(range(100 * number, 100 * number + bench.arguments.variations)):
                variation, path = vary(read_text(original), seed), Path(scratch, f"{seed}.urdf")
                path.write_text(variation.urdf, encoding="utf-8")
                paths[f"{name} ×{variation.size:.2f} (seed {seed})"] = path
        trot_each(bench, "Scaled, renamed and reordered URDFs", paths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, default=COLLECTION, help="where the URDFs are")
    parser.add_argument("--variations", type=int, default=2, help="of each robot")
    run_parts(parser, {"bare": bare, "varied": varied}, robots=())
