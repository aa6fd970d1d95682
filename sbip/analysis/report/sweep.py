"""The report of a sweep: tables that sort, maps with intervals, and runs overlaid."""

from collections.abc import Sequence
from pathlib import Path

from sbip.analysis import labels
from sbip.analysis.facts import facts_of
from sbip.analysis.preview import preview
from sbip.analysis.sweep_results import SweepResults, Table, opened_sweep
from sbip.core.errors import InputError
from sbip.core.log import load_log
from sbip.plots.figures import Figure, categories, figure, panel_figure
from sbip.plots.page import MAX_POINTS, Cell, Page
from sbip.plots.panels import Panel, Series, nth_style

MAX_TABLE_ROWS = 2000
MAX_OVERLAID = 21
_MAX_LABELLED_CELLS = 200


def sweep_page(path: Path) -> Page:
    """From a sweep's sweep.json."""
    with opened_sweep(path) as sweep:
        return _page(sweep, path.parent)


def _page(sweep: SweepResults, folder: Path) -> Page:
    runs, keys = sweep.table["runs"], sweep.keys
    falls, errors = (sum(group[count] for group in sweep.groups) for count in ("falls", "errors"))
    subtitle = f"{len(runs)} runs; {falls} fell, {errors} failed to run"
    page = Page(str(sweep.table["name"]), subtitle, _facts(sweep))

    page.section("Summary")
    page.text("Means ± 95 % intervals over the seeds that did not fall.")
    _add_table(page, *sweep.summary(sweep.headlines))
    if (differences := sweep.differences(sweep.headlines))[1]:
        page.section("Differences")
        page.text("Each less its baseline, seed by seed, over the seeds on which neither fell.")
        _add_table(page, *differences)
    if keys and sweep.groups:
        page.section("Maps")
        names = {labels.kpi_heading(name): name for name in [*sweep.kpis, "falls"]}
        page.choice("Plot", {h: panel_figure(sweep.panel(n), MAX_POINTS) for h, n in names.items()})
        if len(keys) > 1:
            page.choice("Map", {heading: _map(sweep, name) for heading, name in names.items()})
    page.section("Runs overlaid")
    _add_overlay(page, sweep, folder)
    page.section("Runs")
    head = ["Run", *map(labels.setting_name, [*keys, "seed"])]
    head += [*map(labels.kpi_heading, ["fell", *sweep.kpis]), "Error"]
    _add_table(page, head, [_run_row(sweep, run) for run in runs])
    page.section("Provenance")
    for key in sorted(sweep.table.keys() - {"runs", "groups", "differences", "format", "name"}):
        page.source(key, sweep.table[key])
    return page


def _facts(sweep: SweepResults) -> dict[str, str]:
    """What all runs share is said, and the rest is pointed to."""
    grid, named = sweep.table["grid"], sweep.table.get("labels", {}).get("variants", {})
    variants = [*named.values(), *(x for x in grid.get("variants", []) if isinstance(x, dict))]
    varied = {key.partition(".")[0].removesuffix("s") for keys in (grid, *variants) for key in keys}
    is_arm = "path_error" in sweep.kpis and "distance" not in sweep.kpis
    facts = facts_of({"scenario": sweep.table["scenario"], "kind": "arm" if is_arm else None})
    return {key: "varied, as below" if key.lower() in varied else x for key, x in facts.items()}


def _run_row(sweep: SweepResults, run: Table) -> list[Cell]:
    keys, values = [*sweep.keys, "seed"], run["kpis"] or {}
    return [
        (str(run["index"]), run["index"]),
        *zip(sweep.cells(run, keys), map(run["settings"].get, keys), strict=True),
        *((labels.kpi_text(k, values.get(k)), values.get(k)) for k in ["fell", *sweep.kpis]),
        str(run.get("error") or ""),
    ]


def _add_table(page: Page, head: list[str], rows: Sequence[Sequence[Cell]]) -> None:
    page.table(head, rows[:MAX_TABLE_ROWS], "sortable")
    if len(rows) > MAX_TABLE_ROWS:
        page.text(f"The first {MAX_TABLE_ROWS} of {len(rows)} rows; the sweep's CSV has them all.")


def _map(sweep: SweepResults, name: str) -> Figure:
    rows, columns = sweep.rows.values(), len(sweep.columns)
    trace = {
        "type": "heatmap",
        "z": [[sweep.pooled(group, name)["mean"] for group in row] for row in rows],
        "text": [
            [labels.kpi_text(name, sweep.pooled(group, name)) + _falls(group) for group in row]
            for row in rows
        ],
        "texttemplate": "%{text}" if len(rows) * columns <= _MAX_LABELLED_CELLS else "",
        "hovertemplate": "%{text}<extra></extra>",
        "colorscale": [[0, "#f3f7fb"], [1, "#4f9fd1"]],
        "showscale": False,
        "textfont": {"color": "#1c1c1c"},
        "xgap": 2,
        "ygap": 2,
    }
    x = categories(sweep.columns, labels.setting_name(sweep.across), max(70 // columns, 10))
    y = categories(list(sweep.rows), "; ".join(map(labels.setting_name, sweep.others)), 28)
    return figure([trace], x, y, height=min(900, max(260, 60 + 44 * len(rows))))


def _falls(group: Table | None) -> str:
    return f"<br>{group['falls']:d} of {group['runs']:d} fell" if group and group["falls"] else ""


def _add_overlay(page: Page, sweep: SweepResults, folder: Path) -> None:
    """One seed of each setting, or every seed when nothing else varies."""
    runs, keys = sweep.table["runs"], sweep.keys or ["seed"]
    chosen: dict[str, Table] = {}
    for run in runs:
        if run.get("log") or run.get("preview"):
            chosen.setdefault(sweep.label(run, keys), run)
    if not chosen:
        page.text("This sweep kept no curves; run it with --logs.")
        return
    shown = list(chosen)[:: -(-len(chosen) // MAX_OVERLAID)]
    page.text(f"{len(shown)} of {len(runs)} runs.")
    legend = "; ".join(map(labels.setting_name, keys))
    overlaid: dict[str, Panel] = {}
    for i, label in enumerate(shown):
        path = (folder / (chosen[label].get("log") or chosen[label]["preview"])).resolve()
        if not (path.is_relative_to(folder.resolve()) and path.is_file()):
            page.text(f"The log of {label} is not in the sweep's folder.")
            continue
        try:
            log = load_log(path)
        except InputError as error:
            page.text(str(error))
            continue
        curves = log if log.meta.get("kind") == "preview" else preview(log, MAX_POINTS)
        for name, (title, unit) in curves.meta["labels"].items():
            series = Series(label, curves[name][:, 0], curves[name][:, 1], i, nth_style(i))
            overlaid.setdefault(name, Panel(title, unit, [], legend=legend)).series.append(series)
    page.panels(overlaid.values())
