"""`sbip ground`: the ground under a recorded walk, whoever drove it."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from sbip.analysis.inputs import about
from sbip.cli import DONE
from sbip.cli.display import note, print_table, say
from sbip.cli.recording_options import KINDS, add_recording_options, recording_given
from sbip.core.files import to_json
from sbip.core.output import destination, write_text


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="LOG", type=Path, help=KINDS)
    add_recording_options(parser)
    add("--out", metavar="FILE", type=Path, help="write the [ground] table there")
    add("--json", action="store_true", help="print one JSON object")


def execute(arguments: Namespace) -> int:
    from sbip.field.lie import lie_of
    from sbip.field.motion import motions_of
    from sbip.field.survey import survey
    from sbip.field.words import in_words
    from sbip.soil.shape import MAX_REGIONS

    recording = recording_given(arguments.path, arguments.robot, arguments.columns)
    with about(arguments.path):
        found = survey(recording, motions := motions_of(recording))
    words = in_words(found, lie_of(motions, recording.robot))
    if len(found.table.get("patches", ())) == MAX_REGIONS:
        note(f"the table holds only the first {MAX_REGIONS} patches, which is a scenario's limit")
    usual, stretches = found.usual, [asdict(each) for each in found.stretches]
    result = {"stiffness": usual.stiffness, "damping": usual.damping, "firm": usual.firm}
    if arguments.out:
        target = destination(arguments.out, Path("ground.toml"))
        note(f"wrote {write_text(target, found.to_toml())}")
    if arguments.json:
        more = {"steps": len(found.steps.time), "stretches": stretches, "ground": found.table}
        print(to_json(result | more | {"words": words}))
        return DONE
    rows = [
        (
            s.start,
            s.end,
            *(("firm", None) if s.firm else (s.stiffness, s.damping)),
            s.hardness,
            s.steps,
        )
        for s in found.stretches
    ]
    say(f"{words}\n")
    figures = "stiffness, N/m", "damping, N·s/m", "hardness, N/cm³"
    print_table(["from, m", "to, m", *figures, "steps"], rows)
    say(f"\n{found.to_toml().rstrip()}")
    return DONE
