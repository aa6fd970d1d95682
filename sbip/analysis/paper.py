"""Figures at a column's width, and LaTeX tables, for a run, a comparison or a sweep."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import fill, wrap
from typing import Any

from matplotlib.figure import Figure

from sbip.analysis import labels
from sbip.analysis.comparison import Runs, kpis_of, overlaid
from sbip.analysis.kinds import panels_of
from sbip.analysis.sweep_results import SweepResults
from sbip.core.errors import printable, unknown_choice
from sbip.plots.drawing import draw_panel, style
from sbip.plots.panels import Panel, with_unit

_MM_PER_INCH = 25.4
_LETTERS_PER_INCH = 15.5  # at 8 points
_NOT_FOR_PAPERS = ("slack", "ticks")
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # at a row's start, \\ would take them
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "·": r"$\cdot$",
        "°": r"$^\circ$",
        "²": "$^2$",
        "³": "$^3$",
        "–": "--",
        "\n": " ",
    }
)


@dataclass
class Material:
    """By file name, less the suffix."""

    panels: dict[str, Panel]
    tables: dict[str, str] = field(default_factory=dict)


def of_runs(runs: Runs, keys: Sequence[str] = ()) -> Material:
    """`keys` are the KPIs of the table; by default, all."""
    log, *others = runs.values()
    if others:
        panels = overlaid(runs)
    else:
        found = panels_of(log)
        panels = {name: panel for name, panel in found.items() if name not in _NOT_FOR_PAPERS}
    values = kpis_of(runs)
    rows = [
        [labels.kpi_heading(key), *(labels.kpi_text(key, value) for value in values[key])]
        for key in _chosen(keys, list(values)) or values
    ]
    return Material(panels, {"table": latex_table(["", *runs], rows, 1)} if rows else {})


def of_sweep(sweep: SweepResults, keys: Sequence[str] = ()) -> Material:
    """`keys` are the KPIs that are drawn and tabulated; by default, the headlines."""
    names = _chosen(keys, sweep.kpis) or sweep.headlines
    falls = ["falls"] * any(group["falls"] for group in sweep.groups)
    material = Material({name: sweep.panel(name) for name in names + falls})
    for name, table in (("table", sweep.summary), ("differences", sweep.differences)):
        headings, rows = table(names)
        if rows:
            texts = [[text for text, _ in row] for row in rows]
            material.tables[name] = latex_table(headings, texts, len(sweep.keys), wrap_at=11)
    return material


def _chosen(keys: Sequence[str], known: Sequence[str]) -> list[str]:
    for key in keys:
        if key not in known:
            raise unknown_choice("KPI", key, known)
    return list(keys)


def latex_table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], names: int, wrap_at: int = 14
) -> str:
    """A `tabular` for the booktabs package. Its first `names` columns are text."""
    sides = "l" * names + "r" * (len(headings) - names)
    top = [
        rf"\shortstack[{side}]{{{_stacked(text, wrap_at)}}}"
        for side, text in zip(sides, headings, strict=True)
    ]
    head, *body = (
        " & ".join(row) + r" \\" for row in (top, *([*map(_latex, row)] for row in rows))
    )
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join(
        [r"% Needs \usepackage{booktabs}.", *lines, r"\bottomrule", "\\end{tabular}\n"]
    )


def _stacked(text: str, width: int) -> str:
    return r"\\".join(map(_latex, wrap(text, width, break_long_words=False)))


def _latex(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", printable(text).translate(_LATEX))


def render(panel: Panel, form: str, width_mm: float) -> bytes:
    """A figure exactly this wide, with 8-point type. The caption is left to the paper."""
    width, count = width_mm / _MM_PER_INCH, len(panel.rows) or 1
    with style():
        figure = Figure(figsize=(width, 1), layout="constrained")
        rows = figure.subplots(count, sharex=True, sharey=True, squeeze=False)[:, 0]
        entries = draw_panel(list(rows), panel)
        rows[-1].set_xlabel(printable(panel.across))
        name = with_unit(panel.name or panel.title, panel.unit)
        if panel.rows:
            figure.supylabel(name, fontsize=8)
        else:
            rows[0].set_ylabel(fill(name, 24))
        height = (0.45 + 0.55 * count if panel.rows else 2.0) + _add_legend(figure, panel, entries)
        figure.set_figheight(height)
        # Without a date, the same data give the same file.
        dates = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
        figure.savefig(file := io.BytesIO(), format=form, dpi=300, metadata=dates.get(form))
    return file.getvalue()


def _add_legend(figure: Figure, panel: Panel, entries: Mapping[str, Any]) -> float:
    """Above the plot, in as many columns as fit. Returns its height in inches."""
    if len(entries) < 2 and not panel.legend:
        return 0.0
    room = int(figure.get_figwidth() * _LETTERS_PER_INCH)
    names = [fill(name[:200], room - 6) for name in entries]
    columns = max(min(room // (max(map(len, names)) + 5), len(names)), 1)
    figure.legend(
        list(entries.values()),
        names,
        title=fill(printable(panel.legend), room) or None,
        loc="outside upper center",
        ncols=columns,
        markerscale=3 if panel.series[0].reach is None else 1,
        borderpad=0,
        handlelength=1.5,
        columnspacing=1.0,
        handletextpad=0.5,
    )
    lines = sum(name.count("\n") + 1 for name in names)
    return 0.17 * (-(-lines // columns) + bool(panel.legend))
