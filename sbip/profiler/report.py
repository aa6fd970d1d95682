"""The profiler's part of a report."""

import numpy as np

from sbip.plots.figures import Figure, figure, line
from sbip.plots.page import Page
from sbip.plots.panels import Panel, Series
from sbip.profiler import Profile, summary
from sbip.profiler.measure import rotation_drift
from sbip.profiler.panels import track_panels
from sbip.profiler.tracking import AXES


def recording_page(name: str, result: Profile) -> Page:
    page = Page(name, summary.extent(result.to_table()))
    page.section("Measures")
    add_measures(page, result)
    page.section("Integrity")
    add_integrity(page, result)
    page.section("Motion")
    page.panels(track_panels(result.curves.track).values())
    add_smoothness(page, result)
    return page


def add_measures(page: Page, result: Profile) -> None:
    table = result.to_table()
    page.table(summary.HEADINGS, summary.measure_rows(table), "figures")
    page.items(summary.remarks(table))


def add_integrity(page: Page, result: Profile) -> None:
    checks = result.integrity.items()
    if failed := [name for name, check in checks if check.passed is False]:
        page.text(f"The data disagrees with itself in: {', '.join(failed)}.", alarm=True)
    rows = [(name, summary.VERDICTS[check.passed], check.detail) for name, check in checks]
    page.table(("Check", "Result", "Detail"), rows)


def add_smoothness(page: Page, result: Profile, start: float = 0.0) -> None:
    """`start` is the time of the track's first sample in the page's other plots."""
    curves, track = result.curves, result.curves.track
    panels = []
    if curves.jerk is not None:
        panels.append(
            Panel("Jerk", "m/s³", [Series("norm", curves.grid_time + start, curves.jerk)])
        )
    if track.rotation is not None:
        drift = np.empty_like(track.rotation)
        for first in range(0, len(drift), 100_000):
            part = slice(first, first + 100_000)
            drift[part] = np.degrees(rotation_drift(track.rotation[part], track.rotation[0]))
        time = track.time + start
        series = [Series(f"about {axis}", time, drift[:, i], i) for i, axis in enumerate(AXES)]
        panels.append(Panel("Rotation drift", "°", series))
    page.panels(panels)
    page.figure("Spectrum of the velocity", _spectrum(result))


def _spectrum(result: Profile) -> Figure:
    frequency, density = result.curves.frequency[1:], result.curves.density[1:] * 1e6
    traces = [line(axis, frequency, density[:, i], i) for i, axis in enumerate(AXES)]
    x, y = {"title": "frequency, Hz", "type": "log"}, {"title": "(mm/s)²/Hz", "type": "log"}
    return figure(traces, x, y, height=320)
