"""The HTML of a report. Whatever it is given is text: only this file writes markup."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from sbip._version import __version__
from sbip.core.errors import import_extra
from sbip.core.output import write_text
from sbip.plots.figures import Figure, panel_figure
from sbip.plots.panels import Panel, with_unit

POINT_BUDGET = 450_000  # over all plots against time; each point takes 11 bytes
MAX_POINTS = 20_000
_LONGEST = 2000  # characters of a line of provenance, which may hold a whole height map
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)

Cell = str | tuple[str, Any]
"""Text, or text and the value by which it sorts."""


class Page:
    def __init__(self, title: str, subtitle: str, facts: Mapping[str, str] | None = None) -> None:
        self.title = title
        self._parts: list[str | tuple[Panel, int]] = []
        self._figures: list[dict[str, Figure] | None] = []
        self._sections: list[str] = []
        self._subtitle, self._facts = subtitle, facts or {}
        self._playback: dict[str, Any] | None = None
        self.marks: list[float] = []
        """Times that every plot against time marks."""

    def section(self, title: str) -> None:
        self._parts.append(f'<h2 id="section-{len(self._sections)}">{escape(title)}</h2>')
        self._sections.append(title)

    def text(self, text: str, alarm: bool = False) -> None:
        self._parts.append(f'<p class="{"alarm" if alarm else "note"}">{escape(text)}</p>')

    def items(self, items: Iterable[str]) -> None:
        self._parts.append(f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>")

    def cards(self, figures: Mapping[str, str]) -> None:
        self._parts.append(_terms(figures, "cards"))

    def table(self, head: Sequence[str], rows: Iterable[Sequence[Cell]], kind: str = "") -> None:
        """`kind` is "figures" to align numbers, or "sortable"."""
        heading = "<th><button>{}</button></th>" if kind == "sortable" else "<th>{}</th>"
        top = "".join(heading.format(escape(text)) for text in head)
        body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
        table = f'<table class="{kind}"><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>'
        self._parts.append(f'<div class="scroll">{table}</div>')

    def source(self, title: str, value: object) -> None:
        whole = json.dumps(value, indent=2, ensure_ascii=False).split("\n")
        text = escape("\n".join(line[:_LONGEST] + "…" * (len(line) > _LONGEST) for line in whole))
        self._parts.append(
            f"<details><summary>{escape(title)}</summary><pre>{text}</pre></details>"
        )

    def panels(self, panels: Iterable[Panel]) -> None:
        """Those against time zoom together."""
        for panel in panels:
            self._parts.append((panel, len(self._figures)))
            self._figures.append(None)

    def figure(self, title: str, figure: Figure) -> None:
        self.choice(title, {"": figure})

    def choice(self, title: str, figures: Mapping[str, Figure]) -> None:
        """One plot, with a menu of what it shows."""
        options = "".join(f"<option>{escape(name)}</option>" for name in figures)
        menu = f' <select aria-label="{escape(title)}">{options}</select>' * (len(figures) > 1)
        self._parts.append(_plot(escape(title) + menu, len(self._figures), "plot"))
        self._figures.append(dict(figures))

    def playback(self, scene: dict[str, Any]) -> None:
        self._playback = scene
        self._parts.append(_asset("playback.html"))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a new file."""
        return write_text(Path(path), self.html())

    def html(self) -> str:
        plotly = import_extra("plotly.offline", "report").get_plotlyjs()
        count = sum(len(part[0].series) for part in self._parts if isinstance(part, tuple))
        points = min(MAX_POINTS, POINT_BUDGET // max(count, 1))
        body, figures = [], list(self._figures)
        for part in self._parts:
            if isinstance(part, tuple):
                panel, index = part
                figures[index] = {"": panel_figure(panel, points, self.marks)}
                part = _plot(
                    escape(with_unit(panel.title, panel.unit * bool(panel.rows))),
                    index,
                    "plot" + " timed" * panel.is_timed,
                )
            body.append(part)
        content = {"figures": [list(f.values()) for f in figures if f], "playback": self._playback}
        data = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
        links = (f'<a href="#section-{i}">{escape(s)}</a>' for i, s in enumerate(self._sections))
        advice = (
            "Drag over a plot to zoom and double-click to reset; plots against time zoom together. "
            f"A series of over {points:,} samples is drawn by each stretch's lowest and highest."
        )
        return "\n".join(
            [
                '<!doctype html><html lang="en"><head><meta charset="utf-8">',
                f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f'<link rel="icon" href="data:,"><title>{escape(self.title)}</title>',
                f"<style>{_asset('report.css')}</style></head><body>",
                f"<header><h1>{escape(self.title)}</h1><p>{escape(self._subtitle)}</p>",
                f"{_terms(self._facts, 'facts')}</header>",
                f"<nav>{''.join(links)}</nav><main>",
                *body,
                f"</main><footer>{advice} Made by sbip {__version__}.</footer>",
                f'<script type="application/json" id="data">{data}</script>',
                f"<script>{plotly}</script>",
                f"<script>{_asset('playback.js')}{_asset('report.js')}</script></body></html>",
            ]
        )


def _plot(caption: str, index: int, classes: str) -> str:
    plot = f'<div class="{classes}" data-figure="{index}"></div>'
    return f"<figure><figcaption>{caption}</figcaption>{plot}</figure>"


def _terms(terms: Mapping[str, str], kind: str) -> str:
    items = (f"<div><dt>{escape(k)}</dt><dd>{escape(v)}</dd></div>" for k, v in terms.items())
    return f'<dl class="{kind}">{"".join(items)}</dl>'


def _cell(cell: Cell) -> str:
    text, order = (cell, None) if isinstance(cell, str) else cell
    attribute = f' data-order="{order:.9g}"' if isinstance(order, int | float) else ""
    return f"<td{attribute}>{escape(text)}</td>"


def _asset(name: str) -> str:
    return files("sbip.plots").joinpath(name).read_text(encoding="utf-8")
