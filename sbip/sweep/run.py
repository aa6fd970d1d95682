"""Running a sweep. A run depends on its scenario alone, so order and jobs do not matter."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from sbip import runner
from sbip.analysis import kpi
from sbip.analysis.preview import preview
from sbip.control.adapter import Factory
from sbip.core.files import Location, result_folders
from sbip.core.log import Log
from sbip.sweep.grid import Sweep
from sbip.sweep.results import PRODUCTS, collect, products
from sbip.sweep.store import Store
from sbip.sweep.workers import Crash, Workers

_EMPTY = dict.fromkeys(("kpis", "outcome", "error", "log", "preview"))


def run_sweep(
    sweep: Sweep,
    out: Location | None = None,
    workers: Workers | None = None,
    keep_logs: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> tuple[dict[str, Any], Path]:
    """The results, as in sweep.json, and their folder. Runs that it holds are not repeated."""
    workers, folders = workers or Workers(), result_folders(out, sweep.name)
    job = [sweep.grid, keep_logs]
    store = Store(folders, job, sweep.scenarios, sweep.factories.values(), PRODUCTS)
    records = dict(store.finished())
    left = {
        index: (each, sweep.factories.get(index))
        for index, each in enumerate(sweep.scenarios)
        if index not in records
    }
    progress(len(records))
    with closing(workers.map(partial(simulate, keep_logs), left)) as finished:
        for index, result in finished:
            if isinstance(result, Crash):  # not stored, so that resuming tries it again
                records[index] = _EMPTY | {"error": result.reason}
            else:
                record, log = result
                key = "log" if keep_logs else "preview"
                name = f"{key}s/{index:04d}.npz"
                # One that is there was left by this same run, killed before it was recorded.
                (store.folder / name).unlink(missing_ok=True)
                log.save(store.folder / name)
                records[index] = store.keep(index, _EMPTY | record | {key: name})
            progress(len(records))
    results = collect(sweep, records)
    for name, text in products(results).items():
        store.publish(name, text.encode(errors="replace"), workers.say)
    return results, store.folder


def simulate(keep_log: bool, job: tuple[Any, Factory | None]) -> tuple[dict[str, Any], Log]:
    """One run's record, and its log or a thinned one. A fall is a result; a blow-up is not."""
    log = runner.run(*job)
    outcome = log.meta.get("outcome", {})
    error = outcome["reason"] if outcome.get("status") == "blew_up" else None
    record = {"kpis": None if error else dict(kpi.kpis(log)), "outcome": outcome, "error": error}
    return record, log if keep_log else preview(log)
