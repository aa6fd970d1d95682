"""Several runs side by side: what differs in their settings, their KPIs, and their curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sbip.analysis.inputs import about, identify
from sbip.analysis.kinds import panels_of
from sbip.analysis.kpi import kpis
from sbip.analysis.labels import setting_text
from sbip.analysis.outcome import title_of
from sbip.core.editable import dotted
from sbip.core.errors import InputError
from sbip.core.log import Log, load_log
from sbip.plots.panels import GREY, Panel, nth_style

MAX_RUNS = 12
# Each panel whose first series is overlaid, and what that series is.
_OVERLAID = {
    **dict.fromkeys(("forward", "lateral", "yaw", "pressing"), ""),
    "attitude": ", roll",
    **dict.fromkeys(("sinkage", "forces", "force_sinkage"), ", front left foot"),
}

Runs = Mapping[str, Log]


def load_runs(paths: Sequence[Path], labels: Sequence[str] = ()) -> dict[str, Log]:
    """By their labels: those given, or else the shortest names that tell them apart."""
    if len(paths) > MAX_RUNS:
        raise InputError(f"{len(paths)} runs are more than the limit of {MAX_RUNS}; use a sweep")
    if labels and not len(set(labels)) == len(labels) == len(paths):
        raise InputError(f"give one --label for each of the {len(paths)} runs, all different")
    found = [identify(path) for path in paths]
    for kind, path in found:
        if kind != "log":
            raise InputError(f"{path}: is a {kind}, and this takes the logs of runs")
    logs = [load_log(path) for _, path in found]
    if len({log.meta.get("kind") == "arm" for log in logs}) > 1:
        raise InputError("an arm's run cannot be compared with a quadruped's")
    places = [path.absolute().parent if path.stem == "log" else path for _, path in found]
    choices = (labels, [*map(title_of, logs)], [p.stem for p in places], [*map(str, paths)])
    names = next((each for each in choices if len(set(each)) == len(logs)), None)
    if names is None:
        raise InputError("a run is named twice")
    return dict(zip(names, logs, strict=True))


def differences(logs: Sequence[Log]) -> dict[str, list[str]]:
    """Each setting, input file and version that is not the same in all, with its values."""
    tables = [_settings(log) for log in logs]
    keys = dict.fromkeys(key for table in tables for key in table)
    differing = [key for key in keys if len({repr(table.get(key)) for table in tables}) > 1]
    return {
        key: [setting_text(table.get(key), key) for table in tables]
        for key in differing
        if key.removesuffix(", contents") == key or key.removesuffix(", contents") not in differing
    }


def _settings(log: Log) -> dict[str, Any]:
    meta = log.meta
    table = dict(dotted(meta.get("scenario", {}), into_lists=True))
    if (controller := meta.get("controller")) != "scenario":
        table |= dotted({"controller": controller})
    for key, digests in meta.get("inputs", {}).items():
        table[f"{key}, contents"] = " ".join(digest[:7] for digest in digests.values())
    table |= {f"{name} version": x[:12] for name, x in meta.get("versions", {}).items()}
    return {k: x for k, x in table.items() if k not in ("name", "description") and x != []}


def kpis_of(runs: Runs) -> dict[str, list[Any]]:
    """Each KPI's values. A bridge's log has no ground truth, and so none."""
    found = []
    for name, log in runs.items():
        with about(Path(name)):
            found.append(kpis(log) if len(log) and log.meta.get("kind") != "bridge" else {})
    return {key: [each.get(key) for each in found] for each in found for key in each}


def overlaid(runs: Runs) -> dict[str, Panel]:
    """What happened in each run, over the command if all had the same."""
    panels: dict[str, Panel] = {}
    commands: dict[str, list[Any]] = {}
    for index, (label, log) in enumerate(runs.items()):
        for name, panel in panels_of(log).items():
            parts = {f"error_{s.name}": (f", {s.name}", s) for s in panel.series if name == "error"}
            if name in _OVERLAID:
                parts[name] = _OVERLAID[name], panel.series[0]
            for key, (suffix, series) in parts.items():
                blank = replace(panel, title=panel.title + suffix, series=[], rows=())
                style = series.style if series.style == "points" else nth_style(index)
                line = replace(series, name=label, colour=index, style=style, group="", row=0)
                panels.setdefault(key, blank).series.append(line)
            wanted = [each for each in panel.series if each.name in ("command", "target")]
            commands.setdefault(name, []).extend(wanted)
    for name, wanted in commands.items():
        longest = max(wanted, key=lambda each: len(each.time), default=None)
        if longest is not None and all(
            np.array_equal(each.values, longest.values[: len(each.values)]) for each in wanted
        ):
            panels[name].series.append(replace(longest, colour=GREY))
    return panels
