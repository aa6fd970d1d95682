"""Plotly figures as plain tables. Plotly reads markup in its text, so all text is escaped."""

import base64
import math
from collections.abc import Sequence
from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sbip.plots.panels import COLOURS, Panel, Series, with_unit

Figure = dict[str, Any]
ALARM = "#b00020"
_LETTERS = 95  # across a narrow page


def plain(text: object) -> str:
    return escape(str(text), quote=False)


def packed(values: ArrayLike) -> dict[str, str]:
    """Plotly's typed array: a third of the size of the same numbers as text."""
    with np.errstate(over="ignore"):
        single = np.asarray(values, "<f4")
    return {"dtype": "f4", "bdata": base64.b64encode(single.tobytes()).decode()}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line(name: str, x: ArrayLike, y: ArrayLike, shade: int, **style: Any) -> dict[str, Any]:
    look = {"color": colour(shade), "width": 1.3, **style}
    return {"name": plain(name), "x": packed(x), "y": packed(y), "mode": "lines", "line": look}


def figure(
    traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], height: int = 210
) -> Figure:
    """`x` and `y` are Plotly axes, whose `title` may be plain text."""

    def axis(given: dict[str, Any]) -> dict[str, Any]:
        title = {"text": plain(given.get("title", "")), "standoff": 6}
        grid = {"gridcolor": "#e8e8e8", "zerolinecolor": "#d0d0d0", "exponentformat": "power"}
        return {**grid, **given, "title": title}

    # The legend is above the plot, where long names have the page's width.
    names = [trace["name"] for trace in traces if trace.get("showlegend", "name" in trace)]
    lines = math.ceil(len(names) / max(_LETTERS // (max(map(len, names), default=0) + 8), 1))
    layout = {
        "height": height + 19 * lines,
        "margin": {"l": 70, "r": 20, "t": 12 + 19 * bool(lines), "b": 40},
        "font": {"family": "system-ui, sans-serif", "size": 12},
        "showlegend": bool(names),
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "maxheight": 0.7,
            "tracegroupgap": 0,
        },
        "xaxis": axis(x),
        "yaxis": axis(y),
    }
    return {"data": traces, "layout": layout}


def categories(names: Sequence[str], title: str, width: int) -> dict[str, Any]:
    ticks = ["<br>".join(map(plain, wrap(name, width))) for name in names]
    places = {"tickvals": list(range(len(names))), "ticktext": ticks, "automargin": True}
    return {"title": title, "zeroline": False, "showgrid": False, **places}


def panel_figure(panel: Panel, points: int, marks: Sequence[float] = ()) -> Figure:
    """A panel with at most about this many points a series, and a vertical line at each mark."""
    traces, listed = [], {""}
    for series in panel.series:
        trace = _trace(series, len(series.time) if panel.lanes else points)
        label = plain(series.group or series.name)
        trace["hovertemplate"] = (
            f"%{{x:.4g}}, %{{y:.4g}}<extra>{trace['name'].replace('%', '&#37;')}</extra>"
        )
        trace |= {"name": label, "legendgroup": label, "showlegend": label not in listed}
        traces.append(trace | {"yaxis": f"y{series.row + 1}"})
        listed.add(label)
    x: dict[str, Any] = {"title": panel.across, "zeroline": False}
    if panel.categories:
        x = categories(panel.categories, panel.across, max(90 // len(panel.categories), 10))
    x["type"] = "log" if panel.logarithmic_across else "linear"
    title = panel.unit if panel.is_timed else with_unit(panel.name or panel.title, panel.unit)
    y: dict[str, Any] = {"title": title, "type": "log" if panel.logarithmic else "linear"}
    if panel.lanes:
        y |= {"tickvals": list(range(len(panel.lanes))), "ticktext": list(panel.lanes)}
        y |= {"range": [len(panel.lanes) - 0.4, -0.6], "fixedrange": True, "zeroline": False}
    height = 50 + 90 * len(panel.rows) if panel.rows else 190 if panel.is_timed else 330
    layout = (result := figure(traces, x, y, height))["layout"]
    layout["legend"]["title"] = {"text": plain(panel.legend), "side": "top"}
    layout["legend"]["traceorder"] = "normal"
    if any(series.style == "points" for series in panel.series):
        layout["legend"]["itemsizing"] = "constant"
    _stack(layout, panel.rows)
    rule = {"type": "line", "line": {"color": ALARM, "width": 1, "dash": "dash"}}
    across, down = {"xref": "paper", "x0": 0, "x1": 1}, {"yref": "paper", "y0": 0, "y1": 1}
    layout["shapes"] = [
        *(
            rule
            | across
            | {"yref": f"y{row + 1}", "y0": level, "y1": level}
            | {"name": name, "showlegend": bool(name) and not row}
            for name, level in panel.limits.items()
            for row in range(len(panel.rows) or 1)
        ),
        *(rule | down | {"x0": mark, "x1": mark} for mark in marks if panel.is_timed),
    ]
    return result


def _trace(series: Series, points: int) -> dict[str, Any]:
    x, y = series.points(points)
    dash = "solid" if series.style == "points" else series.style
    trace = line(series.name, x, y, series.colour, dash=dash, width=series.width)
    if series.reach is not None:
        reach = [value if math.isfinite(value) else None for value in series.reach * series.scale]
        trace |= {"mode": "lines+markers", "error_y": {"array": reach, "thickness": 1.2}}
    if series.style == "points":
        size = 3 if series.reach is None else 8
        trace |= {"mode": "markers", "marker": {"color": colour(series.colour), "size": size}}
    return trace


def _stack(layout: dict[str, Any], rows: Sequence[str]) -> None:
    first, count = layout["yaxis"], len(rows)
    for i, name in enumerate(rows):
        title = first["title"] | {"text": plain(name)}
        domain = [(count - 1 - i) / count, (count - i - 0.18) / count]
        own = {"title": title, "domain": domain} | ({"matches": "y"} if i else {})
        layout[f"yaxis{i + 1 if i else ''}"] = first | own
        layout["xaxis"]["anchor"] = f"y{i + 1}"
