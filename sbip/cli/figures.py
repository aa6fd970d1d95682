"""`sbip figures`: runs or a sweep as figures and a LaTeX table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sbip.cli import DONE
from sbip.cli.display import say
from sbip.cli.report import add_label_option
from sbip.core.errors import InputError
from sbip.core.files import numbered
from sbip.core.output import write_bytes

_WIDTHS = (40, 400)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", type=Path, nargs="+", help="a run, several runs, or a sweep")
    add("--out", metavar="DIR", type=Path, help="default: figures, beside the first PATH's file")
    add("--format", choices=("pdf", "svg", "png"), default="pdf", help="default: pdf")
    add("--width", type=float, default=88.9, metavar="MM", help="default: 88.9, an IEEE column")
    add("--kpis", default="", metavar="A,B", help="those of the table, and of a sweep's figures")
    add_label_option(parser)


def execute(arguments: Namespace) -> int:
    from sbip.analysis import paper
    from sbip.analysis.comparison import load_runs
    from sbip.analysis.inputs import about, identify
    from sbip.analysis.sweep_results import opened_sweep

    if not _WIDTHS[0] <= arguments.width <= _WIDTHS[1]:
        raise InputError(
            "--width must be from {} to {} mm, not {:g}".format(*_WIDTHS, arguments.width)
        )
    keys = [key.strip() for key in arguments.kpis.split(",") if key.strip()]
    kind, path = identify(arguments.paths[0])
    if kind == "sweep" and len(arguments.paths) == 1:
        if arguments.labels:
            raise InputError("--label names runs; a sweep's tables have labels of their own")
        with opened_sweep(path) as sweep:
            material = paper.of_sweep(sweep, keys)
    else:
        runs = load_runs(arguments.paths, arguments.labels)
        with about(path):
            material = paper.of_runs(runs, keys)
    files = {f"{name}.tex": text.encode() for name, text in material.tables.items()}
    for name, panel in material.panels.items():
        files[f"{name}.{arguments.format}"] = paper.render(panel, arguments.format, arguments.width)
    # A stored file's names must not lead out of the folder.
    files = {Path(name).name: content for name, content in files.items()}
    folders = numbered((arguments.out or path.with_name("figures")).absolute())
    folder = next(each for each in folders if not any((each / name).exists() for name in files))
    for name, content in files.items():
        write_bytes(folder / name, content)
    say(f"Saved {', '.join(files)} in {folder}")
    return DONE
