"""`sbip tuning`: the controller's settable numbers, for one robot."""

import argparse
from typing import Any

from sbip.cli import DONE
from sbip.cli.display import print_table
from sbip.control.usual import firm_ground_tuning
from sbip.core.files import to_json
from sbip.core.tuning import KEYS, key_range
from sbip.robot.load import load_robot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", nargs="?", default="go2", help="default: go2")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def execute(arguments: argparse.Namespace) -> int:
    robot = load_robot(arguments.robot)
    values = firm_ground_tuning(robot)
    keys: dict[str, dict[str, Any]] = {
        name: {
            "value": values[name],
            "unit": key.scale.unit,
            "range": key_range(key, robot.mass, robot.standing_height),
            "meaning": key.meaning,
        }
        for name, key in KEYS.items()
    }
    if arguments.json:
        print(to_json(keys))
        return DONE
    rows = [
        (n, k["value"], k["unit"], "{:g} to {:g}".format(*k["range"]), k["meaning"])
        for n, k in keys.items()
    ]
    print_table(["key", "value", "unit", "range", "meaning"], rows)
    return DONE
