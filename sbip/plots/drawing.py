"""A panel on Matplotlib's axes. All text is drawn as it is, never as mathematics."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from sbip.core.errors import printable
from sbip.plots.panels import COLOURS, Panel, Series

_LINES = {"solid": "-", "dash": "--", "dot": ":", "points": ""}
_MARKERS = "os^Dv<>"  # so that series can be told apart in black and white
_POINTS = 4000
_NEAR = 1.25
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "grid.linewidth": 0.5,
    "font.size": 8,
    "legend.frameon": False,
    "lines.solid_capstyle": "butt",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "sbip",
}


@contextmanager
def style() -> Iterator[None]:
    """Draw and save within this."""
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in another script
        yield


def draw_panel(rows: Sequence[Axes], panel: Panel) -> dict[str, Any]:
    """On one axes for each of the panel's rows. Returns the entries of its legend."""
    legend: dict[str, Any] = {}
    for series in panel.series:
        line = _draw_series(rows[series.row], series, thinned=not panel.lanes)
        if label := series.group or series.name:
            legend.setdefault(printable(label), line)
    peak = max(np.abs(axes.dataLim.intervaly).max() for axes in rows)
    for axes, name in zip(rows, panel.rows or [""], strict=True):
        axes.set_ylabel(name)
        for level in panel.limits.values():
            if abs(level) < _NEAR * peak:  # a far limit would only flatten the curves
                axes.axhline(level, color="#b00020", lw=0.6, ls="--")
        if panel.lanes:
            axes.set_yticks(range(len(panel.lanes)), panel.lanes)
            axes.set_ylim(len(panel.lanes) - 0.4, -0.6)
        if panel.logarithmic:
            axes.set_yscale("log")
            _label_powers(axes.yaxis)
        if panel.logarithmic_across:
            axes.set_xscale("log")
            _label_powers(axes.xaxis)
        if panel.categories:
            count = len(panel.categories)
            names = [fill(printable(each)[:60], max(48 // count, 9)) for each in panel.categories]
            axes.set_xticks(range(count), names, rotation=90 * (count > 6))
            axes.set_xlim(-0.5, count - 0.5)
            axes.grid(False, axis="x")
        elif panel.is_timed:
            axes.margins(x=0)
    return legend


def _label_powers(axis: Any) -> None:
    """Matplotlib's own labels for a logarithmic axis are mathematics."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5) if high < 30 * low else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _draw_series(axes: Axes, series: Series, thinned: bool) -> Any:
    x, y = series.points(_POINTS if thinned else len(series.time))
    look: dict[str, Any] = {
        "color": COLOURS[series.colour % len(COLOURS)],
        "ls": _LINES[series.style],
        "lw": 0.7 * series.width,
    }
    if series.reach is not None:
        marker = _MARKERS[(series.colour + series.colour // len(COLOURS)) % len(_MARKERS)]
        reach = series.reach * series.scale
        return axes.errorbar(x, y, reach, marker=marker, ms=3.5, capsize=2, elinewidth=0.7, **look)
    if series.style == "points":
        look |= {"marker": "o", "ms": 1.2, "mew": 0}
    return axes.plot(x, y, **look)[0]
