"""`sbip envelope`: how soft, how fast, how steep, how hard a push, how heavy a load."""

import argparse
from typing import Any

from sbip.cli import DONE, FAILED
from sbip.cli.display import note, print_table, progress_bar, say
from sbip.cli.options import (
    add_scenario_options,
    add_worker_options,
    changed_values,
    controllers_given,
    parse_value,
    print_notes,
    require_controller,
    split_assignment,
    tidy_if_terminated,
)
from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import to_json
from sbip.scenario.load import FLAGSHIP, find_robot
from sbip.scenario.source import load_scenario
from sbip.sweep import Workers
from sbip.sweep.challenges import CHALLENGES, PAIR_KEYS
from sbip.sweep.envelope import SINKAGE_RATIO, plan_searches, run_envelope

# The keys that a challenge sets itself, so that --over or --set of them would do nothing.
_OWN_KEYS = {
    "softest": (SINKAGE_RATIO, "ground.stiffness", "ground.material"),
    "speed": ("command.forward",),
    "slope": ("ground.slope_deg", "ground.slope_direction_deg"),
    "push": ("pushes",),
    "payload": ("payload.mass",),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", nargs="?", default=FLAGSHIP, help=f"default: {FLAGSHIP}")
    parser.add_argument(
        "--find",
        default="softest",
        metavar="A,B",
        help=f"any of {', '.join(CHALLENGES)} (default: softest)",
    )
    parser.add_argument(
        "--over",
        metavar="KEY=A,B",
        help=f"the map's other axis: a scenario key or {SINKAGE_RATIO}, with its values",
    )
    parser.add_argument(
        "--compare", action="store_true", help="rigid and soft planner, with rigid and soft contact"
    )
    parser.add_argument("--steps", type=int, default=6, metavar="N", help="halvings (default: 6)")
    add_scenario_options(parser)
    add_worker_options(parser)


@tidy_if_terminated()
def execute(arguments: argparse.Namespace) -> int:
    workers = Workers(arguments.jobs, arguments.scheduler, note)
    choices, values = controllers_given(arguments, several=True), changed_values(arguments)
    require_controller(arguments.scenario, values, choices)
    scenario = load_scenario(arguments.scenario, values)
    if scenario.kind != "locomotion":
        raise InputError(f"{arguments.scenario}: an envelope needs a quadruped's scenario")
    over = _axis(arguments.over) if arguments.over else None
    challenges = list(dict.fromkeys(name.strip() for name in arguments.find.split(",")))
    for name in challenges:
        if name not in CHALLENGES:
            raise unknown_choice("challenge", name, CHALLENGES)
        if over and over[0] in _OWN_KEYS.get(name, ()):
            raise InputError(f"--find {name} sets {over[0]} itself; choose another key for --over")
    _refuse_overruled(values, over and over[0], challenges, arguments.compare)
    searches = plan_searches(
        scenario, challenges, over, arguments.compare, arguments.steps, choices
    )
    print_notes((search.scenario, search.factory) for search in searches)
    ground = scenario.ground
    softened = "softest" in challenges or (over and over[0] == SINKAGE_RATIO)
    if (
        softened
        and (ground.curve or ground.material not in (None, "rigid"))
        and not ground.is_granular
    ):
        note(f"a sinkage ratio puts a spring in the place of the {ground.material or 'curve'}")
    with progress_bar(scenario.name, len(searches), "searches") as progress:
        results, folder = run_envelope(searches, arguments.out, workers, progress)
    if arguments.json:
        print(to_json(results | {"folder": folder}))
    else:
        _print_searches(results["searches"])
        print("\nClearances are in m, at the limit.")
        say(f"Saved envelope.json, envelope.csv and envelope.png in {folder}")
    rows = results["searches"]
    if nothing := all(row["limit"] is None for row in rows):
        note("no limit was found, since even the easiest level failed")
    return FAILED if nothing or any(row["error"] for row in rows) else DONE


def _refuse_overruled(
    values: dict[str, Any], over: str | None, challenges: list[str], compare: bool
) -> None:
    """Under one challenge of several, a key is still used by the others."""
    setters: dict[str, tuple[str, ...]] = {"--compare": PAIR_KEYS * compare}
    if len(challenges) == 1:
        setters[f"--find {challenges[0]}"] = _OWN_KEYS[challenges[0]]
    if compare and over in PAIR_KEYS:
        raise InputError(f"--compare sets {over} itself; choose another key for --over")
    if over:
        setters["--over"] = _OWN_KEYS["softest"] if over == SINKAGE_RATIO else (over,)
    for option, keys in setters.items():
        for key in values:
            # A stiffness is not lost beside a damping: the two fix the damping ratio.
            is_ratio = key == "ground.stiffness" != over and "ground.damping" in values
            if not is_ratio and any(f"{key}.".startswith(f"{each}.") for each in keys):
                raise InputError(f"{option} sets {key} itself; leave out --set {key}")


def _axis(assignment: str) -> tuple[str, list[Any]]:
    key, text = split_assignment(assignment)
    words = [word.strip() for word in text.strip("[]").split(",")]
    if not all(words):
        raise InputError(f"--over {assignment}: give values between commas, such as {key}=0.1,0.2")
    values = [parse_value(key, word) for word in words]
    return key, [find_robot(value) for value in values] if key == "robot" else values


def _print_searches(rows: list[dict[str, Any]]) -> None:
    keys = list(dict.fromkeys(key for row in rows for key in row["settings"]))
    print_table(
        [
            "find",
            *(key.removeprefix("controller.") for key in keys),
            "limit",
            "knees",
            "trunk",
            "fails at",
            "why",
        ],
        [
            [
                row["challenge"],
                *map(row["settings"].get, keys),
                row["limit"],
                *((row["kpis"] or {}).get(f"{part}_clearance") for part in ("knee", "trunk")),
                row["fails_at"],
                row["error"] or row["failure"],
            ]
            for row in rows
        ],
    )
