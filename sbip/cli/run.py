"""`sbip run`: simulate one scenario, and keep its log, its KPIs and a plot."""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sbip
from sbip.analysis.labels import kpi_unit
from sbip.cli import DONE, FAILED
from sbip.cli.display import note, print_table, progress_bar, say
from sbip.cli.options import (
    add_scenario_options,
    changed_values,
    controllers_given,
    print_notes,
    require_controller,
    tidy_if_terminated,
)
from sbip.core.errors import InputError
from sbip.core.files import fresh_path, make_folder, result_folders, to_json
from sbip.core.log import load_log
from sbip.core.output import claimed_folder, write_text
from sbip.runner.choice import Choice
from sbip.runner.repeat import compare_repeat
from sbip.scenario.load import FLAGSHIP
from sbip.scenario.source import find_log, load_scenario

_LOG, _KPIS, _PLOT = "log.npz", "kpis.json", "plot.png"
_VIDEO_FORMATS = (".mp4", ".gif")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        default=FLAGSHIP,
        help=f"a bundled name, a scenario file, or a log to run again (default: {FLAGSHIP})",
    )
    add_scenario_options(parser)
    parser.add_argument("--viewer", action="store_true", help="watch in MuJoCo's viewer")
    parser.add_argument("--video", type=Path, metavar="FILE", help="render an .mp4 or a .gif")


@tidy_if_terminated()
def execute(arguments: argparse.Namespace) -> int:
    choices, values = controllers_given(arguments), changed_values(arguments)
    require_controller(arguments.scenario, values, choices)
    (choice,) = choices or [Choice()]
    scenario = load_scenario(arguments.scenario, values | (choice.values if choices else {}))
    if arguments.video:
        _prepare_video(arguments.video, scenario)
    print_notes([(scenario, choice.factory)])
    with claimed_folder(
        result_folders(arguments.out, scenario.name), (_LOG, _KPIS, _PLOT)
    ) as folder:
        bar = progress_bar(scenario.name, scenario.duration, "s")
        with bar as progress, redirect_stdout(sys.stderr):  # a user's controller may print
            log = sbip.run(scenario, choice.factory, progress=progress, viewer=arguments.viewer)
        files = {"log": log.save(folder / _LOG)}
    kpis, outcome = dict(sbip.kpis(log)), log.meta.get("outcome", {})
    result = {"scenario": scenario.name, **kpis, "outcome": outcome}
    if not values and (earlier := find_log(arguments.scenario)):
        repeat = compare_repeat(load_log(earlier), log)
        result["repeat"] = asdict(repeat)
        note(f"repeated {earlier}: {repeat}")
    write_text(folder / _KPIS, to_json({"version": 1} | result) + "\n")
    files |= _draw(log, folder, arguments.video)

    status = outcome.get("status", "fell" if kpis["fell"] else "completed")
    failed = status not in ("completed", "stopped")
    if arguments.json:
        print(to_json(result | files))
    else:
        print_table([scenario.name, "", ""], [(key, x, kpi_unit(key)) for key, x in kpis.items()])
        if failed:
            say(f"\nFailed at {log['time'][-1]:.2f} s: {outcome.get('reason')}")
        say(f"\nSaved {', '.join(map(str, files.values()))}")
    return FAILED if failed else DONE


def _prepare_video(path: Path, scenario: Any) -> None:
    from sbip.analysis.video import require_renderer

    if scenario.kind != "locomotion":
        raise InputError("--video draws quadrupeds only")
    if path.suffix.lower() not in _VIDEO_FORMATS:
        raise InputError(f"{path}: a video's name must end in {' or '.join(_VIDEO_FORMATS)}")
    require_renderer()
    make_folder(path.parent)


def _draw(log: Any, folder: Path, video: Path | None) -> dict[str, Path]:
    from sbip.analysis.plot import save_plot

    files = {"plot": folder / _PLOT}
    save_plot(log, files["plot"])
    if video:
        from sbip.analysis.video import save_video

        files["video"] = fresh_path(video)
        with progress_bar("video", round(float(log["time"][-1]), 1), "s") as progress:
            save_video(log, files["video"], progress)
    return files
