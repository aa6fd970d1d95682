"""`sbip sweep`: run a grid of scenarios."""

import argparse
from typing import Any

from sbip.analysis.labels import headline_kpis, setting_text
from sbip.cli import DONE, FAILED
from sbip.cli.display import cell, note, print_table, progress_bar, say
from sbip.cli.options import (
    add_scenario_options,
    add_worker_options,
    changed_values,
    controllers_given,
    print_notes,
    require_controller,
    tidy_if_terminated,
)
from sbip.core.files import to_json
from sbip.sweep import Workers, load_sweep, run_sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a scenario with a [sweep] table, or a bundled sweep's name")
    add_scenario_options(parser)
    add_worker_options(parser)
    parser.add_argument("--logs", action="store_true", help="keep every run's log")


@tidy_if_terminated()
def execute(arguments: argparse.Namespace) -> int:
    workers = Workers(arguments.jobs, arguments.scheduler, note)
    choices, values = controllers_given(arguments, several=True), changed_values(arguments)
    require_controller(arguments.file, values, choices)
    sweep = load_sweep(arguments.file, values, choices)
    print_notes((each, sweep.factories.get(index)) for index, each in enumerate(sweep.scenarios))
    with progress_bar(sweep.name, len(sweep.scenarios), "runs") as progress:
        results, folder = run_sweep(sweep, arguments.out, workers, arguments.logs, progress)
    crashed = [run for run in results["runs"] if run["error"]]
    for run in crashed:
        note(f"run {run['index']} has no result: {run['error']}")
    faults = (run["outcome"].get("fault") for run in results["runs"] if run["outcome"])
    for reason in list(dict.fromkeys(filter(None, faults)))[:3]:
        note(f"a fault counts as a fall: {reason}")
    if _seeds_change_nothing(results["groups"]):
        note("the seeds changed nothing; set ground.roughness, [sensors] or drives.gain_error")
    if arguments.json:
        print(to_json(results | {"folder": folder}))
    else:
        _print_groups(results["groups"])
        _print_differences(results["differences"])
        say(f"\nSaved sweep.json and its CSV tables in {folder}")
    return FAILED if crashed else DONE


def _seeds_change_nothing(groups: list[dict[str, Any]]) -> bool:
    spreads = [each for group in groups for each in group["kpis"].values() if each["count"] > 1]
    return bool(spreads) and all(each["high"] - each["low"] < 1e-12 for each in spreads)


def _print_groups(groups: list[dict[str, Any]]) -> None:
    shown = headline_kpis(key for group in groups for key in group["kpis"])
    print_table(
        [*groups[0]["settings"], "fell", *shown],
        [
            [
                *(setting_text(value, key) for key, value in group["settings"].items()),
                f"{group['falls']}/{group['runs'] - group['errors']}",
                *(_with_interval(group["kpis"].get(key, {})) for key in shown),
            ]
            for group in groups
        ],
    )


def _print_differences(differences: list[dict[str, Any]]) -> None:
    if not (shown := headline_kpis(key for each in differences for key in each["kpis"])):
        return
    say("\nDifferences from the baseline, seed by seed, with 95 % intervals:")
    print_table(
        [*differences[0]["settings"], "baseline", "pairs", *shown],
        [
            [
                *(setting_text(value, key) for key, value in each["settings"].items()),
                setting_text(each["baseline"], each["key"]),
                each["pairs"],
                *(_with_interval(each["kpis"].get(key, {})) for key in shown),
            ]
            for each in differences
        ],
    )


def _with_interval(bounds: dict[str, Any]) -> str:
    if bounds.get("high") is None:
        return cell(bounds.get("mean"))
    return f"{cell(bounds['mean'])} ± {bounds['high'] - bounds['mean']:.2g}"
