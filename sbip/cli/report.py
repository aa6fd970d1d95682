"""`sbip report`: runs, a sweep or a recording as one HTML file."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from sbip.cli import DONE
from sbip.cli.display import say
from sbip.cli.profile import add_profiler_arguments, profile_file, refuse_unused, settings_given
from sbip.cli.recording_options import add_robot_option, recording_given
from sbip.core.errors import InputError, import_extra
from sbip.core.output import destination
from sbip.plots.page import Page
from sbip.recordings.kinds import is_bag


def add_arguments(parser: ArgumentParser) -> None:
    what = "a run, a sweep, a quadruped's CSV or bag, or an arm's CSV; several runs are compared"
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help=what)
    parser.add_argument("--out", metavar="FILE", type=Path, help="default: beside PATH's file")
    add_label_option(parser)
    add_robot_option(parser)
    add_profiler_arguments(parser)


def add_label_option(parser: ArgumentParser) -> None:
    what = "the name of a run; give one for each, in order"
    parser.add_argument("--label", dest="labels", action="append", default=[], help=what)


def execute(arguments: Namespace) -> int:
    from sbip.analysis.comparison import load_runs
    from sbip.analysis.inputs import about, identify
    from sbip.analysis.report import comparison_page, run_page, sweep_page
    from sbip.profiler.log_tracks import settings_of
    from sbip.profiler.report import recording_page

    kind, path = identify(arguments.paths[0])
    import_extra("plotly", "report")
    name = "report" if path.name in ("log.npz", "sweep.json") else path.stem
    if len(arguments.paths) > 1 and arguments.robot:
        raise InputError("--robot is for one quadruped's recording, not for a comparison")
    if len(arguments.paths) == 1 and _is_a_walk(kind, path, arguments):
        page = _walk_page(path, arguments)
    elif kind == "log" or len(arguments.paths) > 1:
        runs = load_runs(arguments.paths, arguments.labels)
        (title, log), *others = runs.items()
        refuse_unused(arguments, path, measuring=not others)
        with about(path):
            if others:
                page, name = comparison_page(runs), "comparison"
            else:
                page = run_page(log, replace(settings_of(log), **settings_given(arguments)))
                page.title = title
    elif arguments.labels:
        raise InputError(f"{path}: is a {kind}, and --label names runs")
    elif kind == "sweep":
        refuse_unused(arguments, path, measuring=False)
        page = sweep_page(path)
    else:
        page = recording_page(path.name, profile_file(path, arguments))
    say(page.save(destination(arguments.out, path.parent / f"{name}.html")))
    return DONE


def _is_a_walk(kind: str, path: Path, arguments: Namespace) -> bool:
    """A quadruped's recording, and not an arm's."""
    if arguments.robot or kind != "recording":
        return bool(arguments.robot)
    from sbip.recordings.table import names_joints

    mapped = any(word.lower().endswith(".toml") for word in arguments.columns)
    return mapped or is_bag(path) or (not arguments.columns and names_joints(path))


def _walk_page(path: Path, arguments: Namespace) -> Page:
    from sbip.analysis.inputs import about
    from sbip.analysis.report.recording import walk_page
    from sbip.runner.facts import robot_facts

    columns, *more = arguments.columns or [None]
    title, *others = arguments.labels or [path.name]
    if more or (columns and "=" in columns and not Path(columns).exists()):
        raise InputError(f"{path}: for a quadruped, --columns takes one TOML file")
    if others:
        raise InputError(f"{path}: is one recording, so give one --label")
    refuse_unused(Namespace(**vars(arguments) | {"columns": []}), path, measuring=False)
    recording = recording_given(path, arguments.robot, columns)
    with about(path):
        return walk_page(title, recording, robot_facts(recording.robot))
