"""Tables, progress bars and notes in a terminal. A user's text is never read as markup."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from sbip.core.errors import printable

_UNWRAPPED = 1000


def say(text: object = "") -> None:
    # A Windows pipe may lack the Greek letters.
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding))


def note(text: str) -> None:
    print("sbip: note:", printable(text), file=sys.stderr)


def cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.3g}"
    return "-" if value is None else printable(value)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(printable(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    width = None if sys.stdout.isatty() else _UNWRAPPED
    console = Console(markup=False, emoji=False, highlight=False, width=width, color_system=None)
    with console.capture() as drawn:
        console.print(table)
    say(drawn.get().removesuffix("\n"))


@contextmanager
def progress_bar(label: str, total: float, unit: str) -> Iterator[Callable[[float], None]]:
    """Gives the function to call with the amount done. Drawn on stderr, if that is a terminal."""
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn(f"{{task.completed:.0f}}/{total:g} {unit}"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(printable(label), total=total)
        yield lambda done: bar.update(task, completed=done)
