"""`sbip video`: film saved runs, side by side if there are several."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sbip.cli import DONE
from sbip.cli.display import progress_bar, say
from sbip.cli.report import add_label_option
from sbip.core.errors import InputError
from sbip.core.output import destination


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="LOG", type=Path, nargs="+", help="a log, or a run's folder")
    add("--out", metavar="FILE", type=Path, help="an .mp4 or a .gif; default: beside the log")
    add("--size", default="640x400", metavar="WxH", help="of each run, in pixels; default: 640x400")
    views = "oblique (default), side, front, behind, top, or AZIMUTH,ELEVATION[,DISTANCE]"
    views += ": degrees from behind and above the horizon, and standing heights"
    add("--camera", default="oblique", metavar="VIEW", help=views)
    add("--speed", type=float, default=1.0, metavar="X", help="under 1 is slow motion")
    add("--rate", type=float, default=25.0, metavar="FPS", help="default: 25")
    add_label_option(parser)


def execute(arguments: Namespace) -> int:
    from sbip.analysis.comparison import load_runs
    from sbip.analysis.inputs import identify
    from sbip.analysis.video import require_renderer, save_video

    if not (size := re.fullmatch(r"(\d{1,5})[xX×](\d{1,5})", arguments.size.strip())):
        raise InputError(f"--size takes WIDTHxHEIGHT, such as 1280x720, not {arguments.size!r}")
    runs = load_runs(arguments.paths, arguments.labels)
    require_renderer()
    path = destination(arguments.out, identify(arguments.paths[0])[1].with_name("video.mp4"))
    seconds = max(
        float(log["time"][-1] - log["time"][0]) if len(log) else 0 for log in runs.values()
    )
    with progress_bar("video", round(seconds, 1), "s") as progress:
        pixels = int(size[1]), int(size[2])
        save_video(runs, path, progress, pixels, arguments.rate, arguments.speed, arguments.camera)
    say(path)
    return DONE
