"""A sweep's results: every run, and means with 95 % intervals over the seeds."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from sbip.core.files import to_json
from sbip.core.intervals import interval
from sbip.core.versions import package_versions
from sbip.sweep.grid import CONTROLLERS, VARIANTS, Sweep

VERSION = 1
PRODUCTS = ("sweep.json", "runs.csv", "summary.csv", "differences.csv", "logs", "previews")

Row = dict[str, Any]


def collect(sweep: Sweep, records: Mapping[int, Row]) -> Row:
    runs: list[Row] = [
        {"index": index, "settings": settings, **records[index]}
        for index, settings in enumerate(sweep.settings)
    ]
    repeats: dict[str, list[Row]] = {}
    for run in runs:
        repeats.setdefault(repr(_without_seed(run)), []).append(run)
    return {
        "format": "sbip-sweep",
        "version": VERSION,
        "name": sweep.name,
        "scenario": sweep.base,
        "grid": sweep.grid,
        "labels": sweep.labels,
        "versions": package_versions(),
        "runs": runs,
        "groups": [_group(each) for each in repeats.values()],
        "differences": [
            _difference(key, repeats[repr(settings | {key: values[0]})], each)
            for key, values in sweep.grid.items()
            if key in (VARIANTS, CONTROLLERS) or key.partition(".")[0] == "controller"
            for each in repeats.values()
            if (settings := _without_seed(each[0]))[key] != values[0]
        ],
    }


def _without_seed(run: Row) -> Row:
    return {key: value for key, value in run["settings"].items() if key != "seed"}


def _failed(run: Row) -> bool:
    return bool(run["kpis"]["fell"] or run["outcome"].get("status") == "fault")


def _group(runs: Sequence[Row]) -> Row:
    """The KPIs of a run that fell cover only its start, so they stay out of the means."""
    ended = [run for run in runs if run["kpis"] is not None]
    upright = [run["kpis"] for run in ended if not _failed(run)]
    keys = _numeric_keys(ended)
    return {
        "settings": _without_seed(runs[0]),
        "runs": len(runs),
        "falls": len(ended) - len(upright),
        "errors": len(runs) - len(ended),
        "kpis": {key: asdict(interval(kpis.get(key) for kpis in upright)) for key in keys},
    }


def _numeric_keys(runs: Sequence[Row]) -> list[str]:
    pairs = (pair for run in runs for pair in run["kpis"].items())
    return list({key: None for key, value in pairs if value is None or type(value) in (int, float)})


def _difference(key: str, baselines: Sequence[Row], runs: Sequence[Row]) -> Row:
    """Run less baseline, seed by seed, so that what a seed does to both cancels."""
    pairs = [
        (baseline, run)
        for baseline, run in zip(baselines, runs, strict=True)
        if all(each["kpis"] is not None and not _failed(each) for each in (baseline, run))
        and baseline["settings"]["seed"] == run["settings"]["seed"]
    ]
    kpis = {}
    for name in _numeric_keys([run for _, run in pairs]):
        both = ((baseline["kpis"].get(name), run["kpis"].get(name)) for baseline, run in pairs)
        kpis[name] = asdict(interval(b - a for a, b in both if None not in (a, b)))
    return {
        "settings": _without_seed(runs[0]),
        "key": key,
        "baseline": baselines[0]["settings"][key],
        "pairs": len(pairs),
        "kpis": kpis,
    }


def products(results: Row) -> dict[str, str]:
    """Each file's text. sweep.json is last, because it marks the sweep as finished."""
    runs = [
        {"index": run["index"], **run["settings"], **(run["kpis"] or {}), "error": run["error"]}
        for run in results["runs"]
    ]
    tables = {
        "runs.csv": runs,
        "summary.csv": [_flat(group) for group in results["groups"]],
        "differences.csv": [_flat(each) for each in results["differences"]],
    }
    texts = {name: to_csv(rows) for name, rows in tables.items() if rows}
    return texts | {"sweep.json": to_json(results) + "\n"}


def _flat(pooled: Row) -> Row:
    counts = {key: value for key, value in pooled.items() if key not in ("settings", "kpis")}
    bounds = {
        f"{key}_{part}": each[part]
        for key, each in pooled["kpis"].items()
        for part in ("mean", "low", "high")
    }
    return dict(pooled["settings"]) | counts | bounds


def to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.writer(text)
    writer.writerows([columns, *([_field(row.get(key)) for key in columns] for row in rows)])
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, bool | dict | list):
        return json.dumps(value)
    # A spreadsheet would run text that begins like a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
