"""`sbip list`: what can be named without a file of one's own."""

import argparse

from sbip.cli import DONE
from sbip.cli.display import print_table
from sbip.core.files import read_toml, to_json
from sbip.planning.choices import CONTACTS, GAITS, PLANNERS
from sbip.robot.load import bundled_arms, bundled_robots
from sbip.scenario.load import bundled_scenarios
from sbip.soil.materials import MATERIALS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def execute(arguments: argparse.Namespace) -> int:
    tables = {name: read_toml(path) for name, path in bundled_scenarios().items()}
    files = {
        "scenarios": [name for name, table in tables.items() if "sweep" not in table],
        "sweeps": [name for name, table in tables.items() if "sweep" in table],
    }
    names = {
        "robots": [*bundled_robots()],
        "arms": [*bundled_arms()],
        "materials": [*MATERIALS],
        "gaits": [*GAITS],
        "planners": [*PLANNERS],
        "contacts": [*CONTACTS],
    }
    if arguments.json:
        print(to_json(files | names))
        return DONE
    for kind, listed in files.items():
        print_table([kind, ""], [(name, tables[name].get("description", "")) for name in listed])
        print()
    for kind, listed in names.items():
        print(f"{kind}: {', '.join(listed)}")
    return DONE
