"""The figures of docs/field.md: Go2, on noisy sensors, surveys ground and follows a route.

python -m benchmarks.field [--only springs soils routes probes long] [--policy FILE]
"""

import argparse
import math
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import sbip
from benchmarks.trials import print_table
from sbip.cli import main as command
from sbip.field.survey import Survey, survey
from sbip.probe import probe
from sbip.recordings.logs import recording_of

Walkers = dict[str, dict[str, Any]]
ROUTE = [[5, 0], [5, 4], [1, 4], [4, 8], [6, 8]]  # 20 m
SOILS = {
    "Hardness 2, then 4": {"hardness": 2.0, "patches": [{"x_min": 2.5, "hardness": 4.0}]},
    "Hardness 1": {"hardness": 1.0},
    **{f"`{name}`": {"material": name} for name in ("sand", "mud", "snow")},
}


def walk(walker: dict[str, Any], values: dict[str, Any]) -> sbip.Log:
    usual = {"command.forward": 0.5, "duration": 10, "seed": 7}
    return sbip.run(sbip.load_scenario("go2_blind").with_values(usual | walker | values))


def surveyed(log: sbip.Log) -> Survey:
    return survey(recording_of(log, sbip.load_robot("go2")))


def spring(stiffness: float) -> dict[str, float]:
    return {"stiffness": stiffness, "damping": round(1.4 * math.sqrt(stiffness))}


def in_short(found: Survey) -> str:
    return ", then ".join(
        f"{s.hardness:.2f}" if s.hardness else "firm" if s.firm else f"{s.stiffness:.0f} N/m"
        for s in found.stretches
    )


def springs(walkers: Walkers) -> None:
    grounds = {f"{k} N/m": spring(k) for k in (500, 2000, 6000)} | {"A floor": {}}
    rows = [
        (name, *(in_short(surveyed(walk(each, {"ground": ground}))) for each in walkers.values()))
        for name, ground in grounds.items()
    ]
    print_table("Springs, surveyed.", ("Found, walked by", *walkers), rows)


def soils(walkers: Walkers) -> None:
    def cell(walker: dict[str, Any], ground: dict[str, Any]) -> str:
        found = surveyed(log := walk(walker, {"ground": ground}))
        again = walk(walker, {"ground": found.table})
        energy = sbip.kpis(again)["energy_wh"] / sbip.kpis(log)["energy_wh"] - 1
        return f"{in_short(found)} ({energy:+.0%})"

    rows = [(name, *(cell(w, ground) for w in walkers.values())) for name, ground in SOILS.items()]
    print_table(
        "Soils, surveyed and rehearsed.",
        ("Hardness found (the rehearsal's energy)", *walkers),
        rows,
    )


def routes(walkers: Walkers) -> None:
    def cell(walker: dict[str, Any], material: str) -> str:
        values = {"ground": {"material": material}, "route.points": ROUTE, "command.forward": 0}
        runs = [sbip.kpis(walk(walker, values | {"seed": s, "duration": 80})) for s in range(3)]
        error, arrived = max(k["path_error"] for k in runs), sum(k["arrived"] for k in runs)
        return f"{error:.2f} ({arrived} of 3)"

    rows = [(f"`{m}`", *(cell(w, m) for w in walkers.values())) for m in ("sand", "firm_sand")]
    print_table("A route of 20 m.", ("The largest `path_error`, m (arrivals)", *walkers), rows)


def probes(_: Walkers) -> None:
    def cell(hardness: float, slope: float) -> str:
        ground = {"hardness": hardness, "slope_deg": slope}
        soil = probe(sbip.Scenario(robot="go2").with_values({"ground": ground}), 1.5).yielding
        return f"{soil.hardness:.2f}" if soil else "a spring"

    print_table(
        "Sand, probed.",
        ("Hardness", "Level", "12°"),
        [(h, cell(h, 0), cell(h, 12)) for h in (1.0, 3.0)],
    )


def long(walkers: Walkers) -> None:
    for duration in (600, 3600):
        start = perf_counter()
        log = walk(walkers["sbip"], {"ground": spring(2000), "duration": duration})
        print(f"{duration} s took {perf_counter() - start:.0f} s, in {len(log)} rows")
        with tempfile.TemporaryDirectory() as folder:
            path, start = log.save(Path(folder, "log.npz")), perf_counter()
            command(["ground", str(path)])
            print(f"Its survey took {perf_counter() - start:.1f} s, {path.stat().st_size >> 20} MB")


def main() -> None:
    parts = {part.__name__: part for part in (springs, soils, routes, probes, long)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts)[:-1])
    parser.add_argument("--policy", help="a policy file, to walk as well as sbip's controller")
    arguments, ours = parser.parse_args(), {"state": "estimated", "ground": "estimated"}
    walkers: Walkers = {
        "sbip": {"controller": ours},
        "sbip, realistic": {"controller": ours, "realistic": True},
    }
    if arguments.policy:
        walkers["The policy"] = {"controller": {"state": "estimated", "policy": arguments.policy}}
    for name in arguments.only:
        parts[name](walkers)


if __name__ == "__main__":
    main()
