"""`sbip probe`: measure the ground, and say it as a scenario would."""

import argparse
from dataclasses import asdict

from sbip.cli import DONE
from sbip.cli.display import note
from sbip.core.files import to_json
from sbip.probe import ProbeResult, probe
from sbip.scenario import load_scenario


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", help="a bundled scenario's name, or a scenario file")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def execute(arguments: argparse.Namespace) -> int:
    result = probe(load_scenario(arguments.scenario))
    for text in result.notes:
        note(text)
    table = _ground_table(result)
    print(
        to_json(asdict(result) | {"notes": result.notes, "table": table})
        if arguments.json
        else table
    )
    return DONE


def _ground_table(result: ProbeResult) -> str:
    fit = result.fit
    lines = [
        f"# Pressed with {result.load:.3g} +/- {result.amplitude:.3g} N at {result.frequency:g} Hz "
        f"for {result.duration:g} s; force by the {result.sensor}.",
        "[ground]",
    ]
    if soil := result.yielding:
        lines += [
            f"# It yields, by {_figure(soil.stiffness)} N/m, and a foot's print stayed "
            f"{1e3 * soil.footprint:.3g} mm deeper. Sand that yields alike is:",
            'law = "granular"',
            f"hardness = {soil.hardness:.3g}  # N/cm3",
            "# Once pressed, it is this spring:",
        ]
    for key, value, (low, high), unit in (
        ("stiffness", fit.stiffness, fit.stiffness_interval, "N/m"),
        ("damping", fit.damping, fit.damping_interval, "N s/m"),
    ):
        unresolved = "" if low > 0 and not soil else "# "
        lines.append(
            f"{unresolved}{key} = {_figure(value)}  # {unit}; "
            f"95 % interval {_figure(low)} to {_figure(high)}"
        )
    return "\n".join(lines)


def _figure(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
