"""The `sbip` command. Each subcommand is a module here, with `add_arguments` and `execute`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from sbip._version import __version__
from sbip.core.errors import InputError, RunError, printable

DONE, FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141

COMMANDS = {
    "run": "simulate a scenario",
    "list": "name the bundled robots, scenarios and materials",
    "sweep": "run a grid of scenarios",
    "envelope": "find the softest, fastest, steepest or hardest that a robot survives",
    "report": "turn runs, a sweep or a recording into one HTML file",
    "figures": "turn runs or a sweep into figures and a LaTeX table for a paper",
    "video": "film saved runs",
    "profile": "measure tracking in a log or a recorded CSV",
    "export": "write a log as CSV, MCAP or a ROS 2 bag",
    "probe": "press the ground and fit its stiffness and damping",
    "ground": "find the ground under a recorded walk",
    "robot": "check a URDF, xacro or MJCF, or write or calibrate its robot file",
    "tuning": "list the controller's settable numbers for a robot",
    "serve": "be a simulated Go2 on DDS",
    "bridge": "drive a Go2",
    "replay": "feed a log back through the controller",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def command_parser(name: str) -> argparse.ArgumentParser:
    """Only this command's module is imported, so that the others cost no time."""
    parser = _Parser(prog=f"sbip {name}", description=COMMANDS[name])
    module = import_module(f"sbip.cli.{name}")
    module.add_arguments(parser)
    parser.set_defaults(execute=module.execute)
    return parser


def _dispatch(words: Sequence[str]) -> int:
    if words and words[0] in COMMANDS:
        arguments = command_parser(words[0]).parse_args(words[1:])
        return int(arguments.execute(arguments))
    parser = _Parser(prog="sbip", description="Quadruped locomotion on ground that gives way.")
    parser.add_argument("--version", action="version", version=f"sbip {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparsers.add_parser(name, help=summary)
    parser.parse_args(words)
    parser.print_help()
    return DONE


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        try:
            return _dispatch(sys.argv[1:] if words is None else words)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted, as `head` does. Python would flush once more at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (InputError, OSError, RunError) as error:
        print("sbip:", printable(" ".join(str(error).splitlines())), file=sys.stderr)
        return FAILED if isinstance(error, RunError) else BAD_INPUT
    except KeyboardInterrupt:
        print("sbip: interrupted", file=sys.stderr)
        return INTERRUPTED
