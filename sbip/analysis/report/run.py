"""The report of one log: a quadruped in simulation or on a bridge, or an arm."""

from sbip.analysis import labels
from sbip.analysis.facts import facts_of
from sbip.analysis.kpi import SETTLING_TIME, kpis
from sbip.analysis.locomotion_panels import locomotion_panels
from sbip.analysis.outcome import failures, headline, title_of
from sbip.analysis.report import field, scene
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.maps import without_maps
from sbip.plots.page import Page
from sbip.profiler import Settings, profile
from sbip.profiler.log_tracks import settings_of, tracks_of

_SECTIONS = {
    "Velocity": ("forward", "lateral", "yaw", "attitude"),
    "Feet": ("gait", "sinkage", "forces"),
    "Ground": ("force_sinkage", "terrain", "stiffness"),
    "Joints": ("torque", "speed"),
    "Solver": ("slack", "ticks"),
}


def run_page(log: Log, settings: Settings | None = None) -> Page:
    """`settings` replace what the log itself tells the profiler."""
    page = Page(title_of(log), headline(log), facts_of(log.meta))
    kind = log.meta.get("kind")
    if not len(log):
        page.text("The run ended before its first tick.", alarm=True)
    elif kind == "arm":
        from sbip.arm.report import add_sections

        _add_kpis(page, log)
        add_sections(page, log, settings or settings_of(log))
    else:
        if (log.meta.get("outcome") or {}).get("status") in ("fell", "fault", "blew_up"):
            _add_failures(page, log)
        if kind == "bridge":
            field.add_summary(page, log)
            _add_events(page, log)
        else:
            _add_kpis(page, log)
        _add_quadruped(page, log, settings or settings_of(log))
    page.section("Provenance")
    for key, value in without_maps(log.meta).items():
        page.source(key, value)
    return page


def _add_kpis(page: Page, log: Log) -> None:
    page.section("KPIs")
    values = kpis(log)
    first = dict.fromkeys(labels.headline_kpis(values))
    page.cards(
        {
            labels.kpi_name(
                key
            ): f"{labels.kpi_text(key, value)} {labels.shown_unit(key) * (value is not None)}"
            for key, value in (first | values).items()
        }
    )
    if "heading_rmse" in values:
        page.text(
            "The forward speed's error is heading_rmse in kpis.json. Errors and means leave out "
            f"the first {SETTLING_TIME:g} s of a run that is longer."
        )


def _add_failures(page: Page, log: Log) -> None:
    page.section("What gave way")
    if not (found := failures(log)):
        page.text(f"The run {headline(log)}, with no limit reached beforehand.", alarm=True)
        return
    page.marks.append(found[0].time)
    page.text(f"First, at {found[0].time:.2f} s, {found[0].what}.", alarm=True)
    page.items([*(f"{each.time:.2f} s: {each.what}" for each in found[1:]), headline(log)])
    pushes = [push["time"] for push in log.meta.get("scenario", {}).get("pushes", [])]
    if landed := [time for time in pushes if time <= log["time"][-1]]:
        page.text(f"The scenario last pushed the robot at {max(landed):.2f} s.")


def _add_events(page: Page, log: Log) -> None:
    page.section("Events")
    page.text("There is no ground truth here: the base's motion is the controller's estimate.")
    page.table(("Time, s", "Event"), [(f"{t:.3f}", str(e)) for t, e in log.meta.get("events", [])])


def _add_quadruped(page: Page, log: Log, settings: Settings) -> None:
    if frames := scene.playback(log):
        page.section("Playback")
        page.playback(frames)
        page.text("Drag to turn the view. Click a curve below to go to that moment.")
        if frames["maps"]:
            page.text("Dots are the height map's known cells, and rings the chosen footholds.")
    panels = locomotion_panels(log)
    for title, names in _SECTIONS.items():
        if chosen := [panels[name] for name in names if name in panels]:
            page.section(title)
            page.panels(chosen)
    if frames:
        page.section("From above")
        page.figure("ZMP, centre of mass and footholds", scene.from_above(log))
        if frames["maps"]:
            page.text("Each place is shown as it was seen from nearest. White was never seen.")
    field.add_ground_map(page, log)
    field.add_energy(page, log)
    _add_swings(page, log, settings)


def _add_swings(page: Page, log: Log, settings: Settings) -> None:
    """The base is left out: it is asked for a velocity, so its distance from a path says little."""
    try:
        tracks = {name: track for name, track in tracks_of(log).items() if name != "base"}
        totals = {name: profile(track, settings).total for name, track in tracks.items()}
    except InputError:  # too short a run
        return
    if totals:
        page.section("Swing feet")
        page.text("How far each foot was from its plan while it swung, seen from the base.")
        rows = [
            [label, *(f"{1e3 * getattr(total, key):.1f}" for total in totals.values())]
            for key, label in (("rms_error", "RMS (mm)"), ("peak_error", "Peak (mm)"))
        ]
        page.table(["", *totals], rows, "figures")
