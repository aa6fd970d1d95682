"""The report of several runs."""

from sbip.analysis.comparison import Runs, differences, kpis_of, overlaid
from sbip.analysis.facts import facts_of
from sbip.analysis.labels import kpi_heading, kpi_text
from sbip.analysis.outcome import headline
from sbip.core.maps import without_maps
from sbip.plots.page import Page


def comparison_page(runs: Runs) -> Page:
    facts = [facts_of(log.meta) for log in runs.values()]
    shared = {key: text for key, text in facts[0].items() if all(f.get(key) == text for f in facts)}
    page = Page(" · ".join(runs), f"{len(runs)} runs compared", shared)
    page.section("What differs")
    rows = [[key, *(each.get(key, "–") for each in facts)] for key in facts[0] if key not in shared]
    page.table(["", *runs], [*rows, ["Outcome", *map(headline, runs.values())]])
    if settings := differences(list(runs.values())):
        page.table(["Setting", *runs], [[key, *values] for key, values in settings.items()])
    else:
        page.text("Their settings, files and versions are all the same.")
    if values := kpis_of(runs):
        page.section("KPIs")
        rows = [[kpi_heading(key), *(kpi_text(key, x) for x in row)] for key, row in values.items()]
        page.table(["", *runs], rows, "figures")
    page.section("Curves")
    page.panels(overlaid(runs).values())
    page.section("Provenance")
    for name, log in runs.items():
        page.source(name, without_maps(log.meta))
    return page
