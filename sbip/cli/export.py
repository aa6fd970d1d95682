"""`sbip export`: a log as CSV, MCAP or a ROS 2 bag."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sbip.cli.display import say
from sbip.core.errors import InputError

FORMATS = ("csv", "mcap", "ros2")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="LOG", type=Path, help="a log, or a run's folder")
    parser.add_argument("--format", choices=FORMATS, help="default: --out's suffix, or else csv")
    parser.add_argument("--out", metavar="FILE", type=Path, help="default: beside the log")


def execute(arguments: Namespace) -> int:
    from sbip.analysis.export import export_csv, export_mcap
    from sbip.analysis.inputs import about, identify
    from sbip.core.log import load_log
    from sbip.core.output import destination

    suffix = arguments.out.suffix.lower()[1:] if arguments.out else ""
    form = arguments.format or suffix or "csv"
    if form not in FORMATS:
        raise InputError(f"{arguments.out}: end it in .csv or .mcap, or give --format")
    _, path = identify(arguments.path)
    log = load_log(path)
    if form == "ros2":
        from sbip.analysis.bag import export_bag

        target = destination(arguments.out, path.with_suffix(".ros2.mcap"))
        with about(path):
            # A simulation has no wall clock, so it is taken to have ended as it was saved.
            start = path.stat().st_mtime - (log["time"][-1] - log["time"][0] if len(log) else 0)
            say(export_bag(log, target, float(start)))
        return 0
    export = export_csv if form == "csv" else export_mcap
    say(export(log, destination(arguments.out, path.with_suffix(f".{form}"))))
    return 0
