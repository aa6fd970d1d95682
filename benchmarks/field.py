"""The figures of docs/field.md: Go2, on noisy sensors, surveys ground and follows a route.

python -m benchmarks.field [--policy FILE] [--long]
"""

import argparse
import math
import tempfile
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import sbip
from sbip.cli import main as command
from sbip.field.survey import survey
from sbip.recordings.logs import recording_of

ROUTE = [[5, 0], [5, 4], [1, 4], [4, 8], [6, 8]]  # 20 m
SOILS = [
    {"hardness": 2.0, "patches": [{"x_min": 2.5, "hardness": 4.0}]},
    *({"material": name} for name in ("loose_sand", "sand", "mud", "snow")),
]


def walk(controller: dict[str, str], values: dict[str, Any]) -> sbip.Log:
    blind = {"controller": controller, "command.forward": 0.5, "duration": 10}
    return sbip.run(sbip.load_scenario("go2_blind").with_values(blind | values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--policy", help="a policy file, to walk as well as sbip's controller")
    parser.add_argument("--long", action="store_true", help="also ten minutes, and an hour")
    arguments, robot = parser.parse_args(), sbip.load_robot("go2")
    walkers = {"sbip": {"state": "estimated", "ground": "estimated"}}
    if arguments.policy:
        walkers["policy"] = {"state": "estimated", "policy": arguments.policy}
    grounds = [
        {"stiffness": k, "damping": round(1.4 * math.sqrt(k))}
        for k in (500, 1000, 2000, 4000, 6000)
    ]
    patch = {"x_min": 2, "x_max": 4, "stiffness": 2000}
    for name, controller in walkers.items():
        for ground in (*grounds, {}, {"patches": [patch]}):
            found = survey(
                recording_of(walk(controller, {"ground": ground, "duration": 14}), robot)
            )
            print(name, ground, "→", f"{found.usual.stiffness:.0f} N/m,", found.table)
        for ground, realistic in product(SOILS, (False, True)):
            log = walk(controller, {"ground": ground, "realistic": realistic})
            found = survey(recording_of(log, robot))
            again = walk(controller, {"ground": found.table, "realistic": realistic})
            energy = sbip.kpis(again)["energy_wh"] / sbip.kpis(log)["energy_wh"] - 1
            names = [f"{each.name} to {each.end:.1f} m" for each in found.stretches]
            print(name, "realistic" * realistic, ground, "→", names, f"energy {energy:+.0%}")
        for material in ("sand", "firm_sand"):
            for seed in range(3):
                values = {"ground": {"material": material}, "route.points": ROUTE, "seed": seed}
                kpis = sbip.kpis(walk(controller, values | {"command.forward": 0, "duration": 80}))
                keys = ("arrived", "path_error", "duration", "energy_wh", "rms_torque_share")
                print(name, material, {key: round(kpis[key], 3) for key in keys})
    for duration in (600, 3600) * arguments.long:
        start = perf_counter()
        log = walk(walkers["sbip"], {"ground": grounds[2], "duration": duration})
        print(
            f"{duration} s took {perf_counter() - start:.0f} s, in {len(log)} rows:", sbip.kpis(log)
        )
        with tempfile.TemporaryDirectory() as folder:
            path, start = log.save(Path(folder, "log.npz")), perf_counter()
            command(["ground", str(path)])
            print(
                f"sbip ground took {perf_counter() - start:.1f} s on {path.stat().st_size >> 20} MB"
            )


if __name__ == "__main__":
    main()
