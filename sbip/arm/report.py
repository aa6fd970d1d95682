"""An arm's part of a run's report."""

from sbip.arm.panels import arm_panels
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.plots.page import Page
from sbip.profiler import Settings, profile, report, summary
from sbip.profiler.log_tracks import tracks_of


def add_sections(page: Page, log: Log, settings: Settings) -> None:
    page.section("Motion")
    page.panels(arm_panels(log).values())
    page.section("Tracking")
    try:
        result = profile(tracks_of(log)["tool"], settings)
    except InputError as error:
        page.text(f"Not measured: {error}.")
        return
    page.text(summary.extent(result.to_table()))
    report.add_measures(page, result)
    report.add_smoothness(page, result, float(log["time"][0]))
    page.section("Integrity")
    report.add_integrity(page, result)
