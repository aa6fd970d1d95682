"""`sbip ground`: the ground under a recorded walk, whoever drove it."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from sbip.cli import DONE
from sbip.cli.display import note, print_table, say
from sbip.core.errors import InputError
from sbip.core.files import to_json
from sbip.core.output import destination, write_text


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="LOG", type=Path, help="a log, or a run's folder")
    add("--robot", metavar="R", help="a bundled name or a file; default: the log's own")
    add("--out", metavar="FILE", type=Path, help="write the [ground] table there")
    add("--json", action="store_true", help="print one JSON object")


def execute(arguments: Namespace) -> int:
    from sbip.analysis.inputs import about, identify
    from sbip.core.log import load_log
    from sbip.field.survey import survey
    from sbip.robot import load_robot
    from sbip.scenario.source import robot_of
    from sbip.soil.shape import MAX_REGIONS

    log = load_log(path := identify(arguments.path)[1])
    robot = load_robot(arguments.robot) if arguments.robot else None
    with about(path):
        if log.meta.get("kind") not in ("locomotion", "bridge"):
            raise InputError("is not the log of a quadruped")
        found = survey(log, robot or robot_of(log))
    if len(found.table.get("patches", ())) == MAX_REGIONS:
        note(f"the table holds only the first {MAX_REGIONS} patches, which is a scenario's limit")
    usual, stretches = found.usual, [asdict(each) for each in found.stretches]
    result = {"stiffness": usual.stiffness, "damping": usual.damping, "firm": usual.firm}
    if arguments.out:
        target = destination(arguments.out, Path("ground.toml"))
        note(f"wrote {write_text(target, found.to_toml())}")
    if arguments.json:
        more = {"steps": len(found.steps.time), "stretches": stretches, "ground": found.table}
        print(to_json(result | more))
        return DONE
    rows = [
        (s.start, s.end, *(("firm", None) if s.firm else (s.stiffness, s.damping)), s.steps)
        for s in found.stretches
    ]
    print_table(["from, m", "to, m", "stiffness, N/m", "damping, N·s/m", "steps"], rows)
    say(f"\n{found.to_toml().rstrip()}")
    return DONE
