"""`sbip replay`: would today's controller have sent what a log recorded?"""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from sbip.cli import DONE, FAILED
from sbip.cli.display import print_table
from sbip.cli.options import add_code_options, controllers_given
from sbip.core.errors import InputError
from sbip.core.files import to_json
from sbip.core.log import load_log

_NAMES = ("log.npz", "log.journal")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, help="a log, or the folder of a run")
    parser.add_argument(
        "--tolerance", type=float, default=1e-6, metavar="X", help="on each number of a command"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_code_options(parser)


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.tolerance >= 0:
        raise InputError(f"--tolerance must be zero or more, not {arguments.tolerance:g}")
    choices = controllers_given(arguments)
    inside = (arguments.log / name for name in _NAMES)
    path = next((each for each in inside if each.is_file()), arguments.log)
    log = load_log(path)

    from sbip.bridge.replay import replay

    try:
        with redirect_stdout(sys.stderr):
            result = replay(log, arguments.tolerance, *choices)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    summary = {"same": result.first_difference is None} | asdict(result)
    if arguments.json:
        print(to_json(summary))
    else:
        print_table([str(path), ""], summary.items())
    return DONE if summary["same"] else FAILED
