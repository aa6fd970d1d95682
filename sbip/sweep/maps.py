"""Envelopes as pictures: one panel for each challenge, one colour for each controller."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sbip.analysis.labels import setting_name, setting_text
from sbip.plots.panels import COLOURS
from sbip.sweep.challenges import CHALLENGES, PAIR_KEYS
from sbip.sweep.grid import CONTROLLERS

Row = dict[str, Any]


def draw_maps(results: Row) -> bytes:
    """A PNG file."""
    searches = results["searches"]
    challenges = list(dict.fromkeys(row["challenge"] for row in searches))
    figure = Figure(figsize=(max(4.2 * len(challenges), 6.5), 4.4), layout="constrained")
    panels = figure.subplots(1, len(challenges), squeeze=False)[0]
    for axes, challenge in zip(panels, challenges, strict=True):
        _draw(axes, [row for row in searches if row["challenge"] == challenge])
        axes.set_ylabel(CHALLENGES[challenge].label)
    title = f"{results['name']}: the hardest survived (●) and the easiest not (×)"
    figure.suptitle(title, parse_math=False)
    legend = figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2
    )
    for text in legend.texts:
        text.set_parse_math(False)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=130)
    return picture.getvalue()


def _controller(row: Row) -> str:
    settings = row["settings"]
    return str(
        settings.get(CONTROLLERS) or "{} planner, {} contact".format(*map(settings.get, PAIR_KEYS))
    )


def _draw(axes: Axes, rows: list[Row]) -> None:
    over = next((key for key in rows[0]["settings"] if key not in (*PAIR_KEYS, CONTROLLERS)), None)
    values = [row["settings"].get(over, "") for row in rows]
    numeric = all(type(value) in (int, float) for value in values)
    names = list(dict.fromkeys(map(setting_text, values)))
    places = np.array(
        values if numeric else [names.index(setting_text(value)) for value in values], float
    )
    pairs = list(dict.fromkeys(map(_controller, rows)))
    # Side by side, so that equal limits do not hide each other.
    gap = 0.012 * np.ptp(places) if numeric and len(names) > 1 else 0.8 / len(pairs)
    for number, pair in enumerate(pairs):
        own = sorted(
            (i for i, row in enumerate(rows) if _controller(row) == pair), key=places.__getitem__
        )
        x = places[own] + gap * (number - (len(pairs) - 1) / 2)
        limits, fails = (np.array([rows[i][k] for i in own], float) for k in ("limit", "fails_at"))
        colour, label = COLOURS[number % len(COLOURS)], pair
        if numeric and len(names) > 1:
            axes.fill_between(x, np.nan_to_num(limits), color=colour, alpha=0.1, linewidth=0)
            axes.plot(x, limits, "o-", color=colour, label=label)
        else:
            axes.bar(x, np.nan_to_num(limits), 0.9 * gap, color=colour, alpha=0.35)
            axes.plot(x, limits, "o", color=colour, label=label)
        axes.plot(x, fails, "x", color=colour, clip_on=False)
    if not numeric or len(names) == 1:
        axes.set_xticks(np.unique(places), [name[-24:] for name in names], parse_math=False)
    axes.set_xlabel(setting_name(over or ""))
    axes.set_ylim(bottom=0)
    axes.grid(axis="y", alpha=0.3)
