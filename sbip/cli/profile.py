"""`sbip profile`: the tracking measures of a log or a recorded CSV."""

import json
import re
from argparse import ArgumentParser, Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbip.cli.display import note, print_table, say
from sbip.core.errors import InputError, unknown_choice

if TYPE_CHECKING:
    from sbip.profiler import Profile

JSON_VERSION = 1


def add_arguments(parser: ArgumentParser) -> None:
    what = "a log, a run's folder or a CSV; several are repeats, and give 95 %% intervals"
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help=what)
    parser.add_argument("--json", action="store_true", help="print one JSON object, in SI units")
    parser.add_argument("--track", help="of a quadruped's log: base (default), FL, FR, RL or RR")
    add_profiler_arguments(parser)


def add_profiler_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading a CSV").add_argument
    example = "for columns with other names, such as time=t_ms,ref_x=goal_x,x=tcp_x"
    add("--columns", metavar="ROLE=NAME,...", action="append", default=[], help=example)
    add("--time-unit", metavar="UNIT", help="s (default), ms, us, ns or min")
    add("--length-unit", metavar="UNIT", help="m (default), cm, mm, um or in")
    add = parser.add_argument_group("measuring").add_argument
    span: dict[str, Any] = {"type": float, "nargs": 2, "metavar": ("FROM", "TO")}
    add("--window", **span, help="s from the first row (default: while the reference moves)")
    add("--delay-search", **span, help="s (default: -1 2)")
    add("--jerk-width", type=float, metavar="S", help="of the filter (default: 0.168)")
    add("--vibration-cutoff", type=float, metavar="HZ", help="default: 5")
    add("--vibration-band", **span, help="Hz in which the spectrum's peak lies (default: 2 30)")
    add("--rate", type=float, metavar="HZ", help="the intended rate, to check the time against")
    add("--stiffness", type=float, metavar="K", help="N/m of the force law, to rebuild the force")
    add("--damping", type=float, metavar="D", help="N·s/m of the force law")
    add("--force-limit", type=float, metavar="F", help="N at which the force law saturates")


def execute(arguments: Namespace) -> int:
    from sbip.profiler import over_repeats

    tables = [
        {"file": str(path), **profile_file(path, arguments, arguments.track).to_table()}
        for path in arguments.files
    ]
    result = tables[0]
    if len(tables) > 1:
        result = {
            **over_repeats(tables),
            "runs": tables,
            "warnings": _unlike(arguments.files, tables),
        }
        for text in result["warnings"]:
            note(text)
    if arguments.json:
        print(json.dumps({"version": JSON_VERSION, **result}, indent=2, allow_nan=False))
    else:
        _show(result, tables)
    return 0


def profile_file(path: Path, arguments: Namespace, name: str | None = None) -> "Profile":
    from sbip.analysis.inputs import about, identify
    from sbip.core.log import load_log
    from sbip.profiler import Settings, profile
    from sbip.profiler.log_tracks import settings_of, tracks_of
    from sbip.profiler.recording import read_recording

    given = settings_given(arguments)
    settings = Settings(**given)
    kind, path = identify(path)
    if kind == "sweep":
        raise InputError(f"{path}: is not a log or a CSV; to profile a sweep, name its logs")
    if kind == "recording":
        if name:
            raise InputError(f"{path}: a CSV has one track; choose its columns with --columns")
        names = _column_names(arguments.columns)
        track = read_recording(path, names, arguments.time_unit or "s", arguments.length_unit)
    else:
        refuse_unused(arguments, path, measuring=True)
        log = load_log(path)
        with about(path):
            tracks = {key.casefold(): track for key, track in tracks_of(log).items()}
            if name and name.casefold() not in tracks:
                raise unknown_choice("track", name, tracks_of(log))
            track = tracks[(name or next(iter(tracks))).casefold()]
            settings = replace(settings_of(log), **given)
    with about(path):
        return profile(track, settings)


def _unlike(paths: list[Path], tables: list[dict[str, Any]]) -> list[str]:
    """Signs that the files are not repeats of one experiment, so that their mean means little."""
    from sbip.analysis.comparison import differences
    from sbip.analysis.inputs import identify
    from sbip.core.log import Log, load_log

    found = [identify(path) for path in paths]
    logs = [Log({}, load_log(path).meta) for kind, path in found if kind == "log"]
    keys = [key for key in differences(logs) if key not in ("seed", "commit version")]
    keys += ["their kind of file"] * (0 < len(logs) < len(found))
    measures = {
        "rate": [table["timing"]["rate"] for table in tables],
        "the window's length": [table["window"][1] - table["window"][0] for table in tables],
        "RMS error": [table["total"]["rms_error"] or 0 for table in tables],
    }
    for (name, values), factor in zip(measures.items(), (1.05, 1.2, 2), strict=True):
        # A CSV does not say what drove the robot, so the data has to tell.
        keys += [name] * (not logs and max(values) > factor * min(values))
    if not keys:
        return []
    return [f"these are averaged as repeats, but they differ in {', '.join(keys[:8])}"]


def refuse_unused(arguments: Namespace, path: Path, measuring: bool) -> None:
    """For what is not a CSV."""
    given = [name for name in ("columns", "time_unit", "length_unit") if getattr(arguments, name)]
    if given := given + ([] if measuring else list(settings_given(arguments))):
        raise InputError(f"{path}: --{given[0].replace('_', '-')} does not apply to it")


def settings_given(arguments: Namespace) -> dict[str, Any]:
    from sbip.profiler import Settings

    given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
    return {name: value for name, value in given.items() if value is not None}


def _column_names(words: list[str]) -> dict[str, str]:
    names = {}
    for pair in (pair for word in words for pair in re.split(r",(?=\s*\w+\s*=)", word)):
        role, _, name = pair.partition("=")
        if not name.strip():
            raise InputError(f"--columns takes ROLE=NAME, such as time=t, not {pair!r}")
        names[role.strip().lower()] = name
    return names


def _show(result: dict[str, Any], tables: list[dict[str, Any]]) -> None:
    from sbip.profiler import summary

    if len(tables) > 1:
        say(f"Means and 95 % intervals over {len(tables)} repeats")
    print_table(summary.HEADINGS, summary.measure_rows(result))
    for table in tables:
        say(f"\n{table['file']}: {summary.extent(table)}")
        for name, check in table["integrity"].items():
            if check["passed"] is not None:
                say(f"  {name} check {summary.VERDICTS[check['passed']]}: {check['detail']}")
        for remark in summary.remarks(table):
            say(f"  {remark}")
