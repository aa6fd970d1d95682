"""The picture that is saved with every run."""

import os
from pathlib import Path

from matplotlib.figure import Figure

from sbip.analysis.kinds import panels_of
from sbip.analysis.outcome import headline, title_of
from sbip.core.errors import printable
from sbip.core.log import Log
from sbip.core.output import staged
from sbip.plots.drawing import draw_panel, style
from sbip.plots.panels import TIME, with_unit

__all__ = ["save_plot"]

_HEIGHT, _ROW_HEIGHT, _GAP = 1.2, 0.5, 0.35  # inches


def save_plot(log: Log, path: str | os.PathLike[str]) -> Path:
    """Draw a log of any kind to a new file, whose suffix gives the format (.png, .pdf, .svg)."""
    with staged(Path(path)) as partial, style():
        draw(log).savefig(partial, format=Path(path).suffix[1:] or "png", dpi=110)
    return Path(path)


def draw(log: Log) -> Figure:
    panels = list(panels_of(log, overview=True).values())
    heights = [_ROW_HEIGHT * len(panel.rows) or _HEIGHT for panel in panels]
    total = 0.9 + sum(heights) + _GAP * len(panels)
    figure = Figure(figsize=(10, total))
    title = printable(f"{title_of(log)[:50]}: {headline(log)}")[:130]
    figure.suptitle(title, y=1 - 0.12 / total, fontsize=11)
    top = total - 0.4
    for panel, height in zip(panels, heights, strict=True):
        top -= _GAP + height
        margins = {
            "left": 0.08,
            "right": 0.85,
            "top": (top + height) / total,
            "bottom": top / total,
        }
        grid = figure.add_gridspec(len(panel.rows) or 1, 1, hspace=0.15, **margins)
        rows = list(grid.subplots(sharex=True, sharey=True, squeeze=False)[:, 0])
        legend = draw_panel(rows, panel)
        rows[0].set_title(with_unit(panel.title, panel.unit), loc="left", fontsize=9, pad=3)
        rows[0].legend(legend.values(), legend, loc="upper left", bbox_to_anchor=(1, 1.1))
        rows[-1].set_xlim(log["time"][0], max(log["time"][-1], log["time"][0] + 1e-3))
        rows[-1].tick_params(labelbottom=panel is panels[-1])
    if panels:
        figure.axes[-1].set_xlabel(TIME)
    return figure
