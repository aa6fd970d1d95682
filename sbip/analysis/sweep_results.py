"""A stored sweep, read back as tables and plots."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sbip.analysis import labels
from sbip.core.errors import InputError
from sbip.core.files import read_text, without_version
from sbip.plots.panels import Panel, Series

VERSION = 1
MAX_BYTES = 200_000_000
_NOTHING = dict.fromkeys(("mean", "low", "high"))

Table = dict[str, Any]


@contextmanager
def opened_sweep(path: Path) -> Iterator["SweepResults"]:
    """A sweep.json. What it turns out to lack is reported as damage."""
    try:
        table = json.loads(read_text(path, MAX_BYTES), parse_constant=lambda _: None)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON: {error}") from None
    if not isinstance(table, dict) or table.get("format") != "sbip-sweep":
        raise InputError(f"{path}: is not a sweep's result; give a sweep's or a run's folder")
    try:
        yield SweepResults(without_version(table, VERSION, path))
    except (AttributeError, IndexError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the sweep's result is damaged ({error!r})") from None


class SweepResults:
    """One key runs across a plot; every combination of the others is a series."""

    def __init__(self, table: Table) -> None:
        self.table, grid = table, table["grid"]
        self.groups: list[Table] = table["groups"]
        self.keys: list[str] = [key for key in grid if key != "seed"]
        known = list({name: 0 for group in self.groups for name in group["kpis"] if name != "fell"})
        self.headlines = labels.headline_kpis(known)
        self.kpis = list(dict.fromkeys(self.headlines + known))

        def merit(key: str) -> tuple[bool, bool, int]:
            return len(grid[key]) > 1, not key.startswith("controller"), len(grid[key])

        self.across = max(self.keys, key=merit, default="")
        self.others = [key for key in self.keys if key != self.across]
        self.values = grid.get(self.across, [None])
        self.columns = [labels.setting_text(value, self.across) for value in self.values]
        self.rows: dict[str, list[Table | None]] = {}
        for group in self.groups:
            row = self.rows.setdefault(self.label(group, self.others), [None] * len(self.values))
            row[self.values.index(group["settings"].get(self.across))] = group

    def label(self, entry: Table, keys: list[str]) -> str:
        return "; ".join(self.cells(entry, keys))

    def cells(self, entry: Table, keys: list[str]) -> list[str]:
        return [labels.setting_text(entry["settings"].get(key), key) for key in keys]

    def pooled(self, group: Table | None, name: str) -> Table:
        if group and name == "falls":
            return _NOTHING | {"mean": group["falls"]}
        return (group and group["kpis"].get(name)) or _NOTHING

    def panel(self, name: str) -> Panel:
        """A KPI, or "falls", with its intervals."""
        numeric = len(self.values) > 1 and all(type(x) in (int, float) for x in self.values)
        x = np.array(self.values if numeric else range(len(self.values)), float)
        order, series = np.argsort(x), []
        for i, (row, groups) in enumerate(self.rows.items()):
            pooled = [self.pooled(groups[j], name) for j in order]
            mean, high = (np.array([each[k] for each in pooled], float) for k in ("mean", "high"))
            # Side by side, so that equal values do not hide each other.
            shift = 0 if numeric else 0.5 * (i - (len(self.rows) - 1) / 2) / len(self.rows)
            style, scale = "solid" if numeric else "points", labels.kpi_scale(name)
            series.append(
                Series(row, x[order] + shift, mean, i, style, scale, reach=high - mean)  # type: ignore[arg-type]
            )
        return Panel(
            labels.kpi_name(name),
            labels.shown_unit(name),
            series,
            across=labels.setting_name(self.across),
            categories=() if numeric else tuple(self.columns),
            logarithmic_across=numeric and 0 < 30 * x.min() < x.max(),
            legend="; ".join(map(labels.setting_name, self.others)),
        )

    def summary(self, names: list[str]) -> tuple[list[str], list[list[tuple[str, Any]]]]:
        """Headings and rows. A cell is its text, and the value by which it sorts."""
        rows = [
            self._row(
                group,
                [(f"{group['falls']:d}/{group['runs'] - group['errors']:d}", group["falls"])],
                names,
            )
            for group in self.groups
        ]
        return self._headings(["Fell"], names), rows

    def differences(self, names: list[str]) -> tuple[list[str], list[list[tuple[str, Any]]]]:
        rows = [
            self._row(
                each,
                [
                    (labels.setting_text(each["baseline"], each["key"]), None),
                    (f"{each['pairs']:d}", each["pairs"]),
                ],
                names,
            )
            for each in self.table.get("differences", [])
        ]
        return self._headings(["Baseline", "Pairs"], names), rows

    def _headings(self, counts: list[str], names: list[str]) -> list[str]:
        return [*map(labels.setting_name, self.keys), *counts, *map(labels.kpi_heading, names)]

    def _row(self, entry: Table, counts: list[Any], names: list[str]) -> list[tuple[str, Any]]:
        settings = zip(
            self.cells(entry, self.keys), map(entry["settings"].get, self.keys), strict=True
        )
        pooled = [(name, self.pooled(entry, name)) for name in names]
        return [*settings, *counts, *((labels.kpi_text(n, x), x["mean"]) for n, x in pooled)]
