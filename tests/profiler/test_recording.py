import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.cli import main
from sbip.core.errors import InputError
from sbip.core.tables import table
from sbip.core.tables.cells import split
from sbip.core.tables.rows import Dialect, ordinary_rows
from sbip.profiler import recording
from sbip.profiler.recording import read_recording
from tests.profiler.synthetic import PLAIN, follower, plain_rows, rtde_rows, text_of, ticks

TRACK = follower(ticks(10), delay=0.3, noise=1e-5)
ROWS = plain_rows(TRACK)
CLEAN = text_of(ROWS)
IN_MM = ["time", *(f"{name} (mm)" for name in PLAIN[1:])]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "BLOCK", 9001)

    def read(content, **options):
        path = tmp_path / "recording.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_recording(path, **options)

    return read


def cells(change, rows=ROWS):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def in_millimetres(header):
    return [*header, *([f"{1e3 * float(cell):.6f}" for cell in row] for row in ROWS[1:])]


SAVED = {
    "UR's client": text_of(rtde_rows(TRACK, "{!r}"), " ", "\r\n"),
    "UR's client on Windows": text_of(rtde_rows(TRACK, "{!r}"), " ", "\r\r\n"),
    "opened as one column": text_of(
        [[f'"{chr(32).join(row)}"'] for row in rtde_rows(TRACK, "{!r}")]
    ),
    "negatives in brackets": re.sub(r"-([\d.]+)", r"(\1)", CLEAN),
    "ur_rtde": text_of(rtde_rows(TRACK, "{:.6f}")),
    "thousands": text_of(rtde_rows(TRACK, '"{:,.6f}"')),
    "German thousands": text_of(rtde_rows(TRACK, "{:,.6f}"), ";").translate({44: 46, 46: 44}),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": text_of(ROWS, "\t", "\r\n").encode("utf-16"),
    "UTF-16 unmarked": CLEAN.encode("utf-16-be"),
    "old Mac": text_of(ROWS, end="\r"),
    "decimal commas": text_of(ROWS, ";").replace(".", ","),
    "quoted decimal commas": text_of(cells(lambda cell: f'"{cell.replace(".", ",")}"')),
    "aligned": text_of([[cell.rjust(16) for cell in row] for row in ROWS], " "),
    "padded": text_of(ROWS, " | "),
    "titles": ("sep=,\nEssai n° 3, time 12:00\nx,y,z in metres\n\n" + CLEAN).encode("cp1252"),
    "blank rows": CLEAN.replace("\n", "\n,,,,,,\n\n"),
    "trailing separator": text_of(ROWS, end=",\n"),
    "NULs left by a crash": CLEAN + "\0" * 4096,
    "no last line end": CLEAN.rstrip(),
    "case": text_of([[name.upper().replace("_", " ") for name in PLAIN], *ROWS[1:]]),
    "remarks on few rows": text_of([[*PLAIN, "note"], [*ROWS[1], "start"], *ROWS[2:]]),
    "flags in words": text_of([[*PLAIN, "saturated"], *([*row, "False"] for row in ROWS[1:])]),
    "NumPy": "# " + text_of(cells(lambda cell: f"{float(cell):.18e}"), " "),
    "reordered, with text": text_of([['"a, ""b"""', *row[::-1]] for row in ROWS]),
    "typographic minus": CLEAN.replace("-", "−"),
    "units": text_of(in_millimetres([["time (ms)", *(f"{name} [mm]" for name in PLAIN[1:])]])),
    "a row of units": text_of(in_millimetres([PLAIN, ["ms", *["mm"] * 6]])),
    "units above": text_of(in_millimetres([["ms", *["mm"] * 6], PLAIN])),
    "units under a row of remarks": text_of(
        in_millimetres([PLAIN, ["raw"] * 7, ["ms", *["mm"] * 6]])
    ),
    "full-width brackets": text_of(in_millimetres([["time（ms）", *IN_MM[1:]]])),
    "units in two places": text_of(in_millimetres([IN_MM, ["ms", *[""] * 6]])),
    **{
        f"units and {mark!r}": text_of(in_millimetres([["time (ms)", *IN_MM[1:]]]), mark)
        for mark in ("\t", ", ", " ", "; ")
    },
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved_it_holds_the_same_numbers(read, form):
    track = read(SAVED[form])
    assert track.notes == ()
    assert track.time - track.time[0] == pytest.approx(TRACK.time, abs=1e-9)
    np.testing.assert_allclose(track.reference, TRACK.reference, rtol=0, atol=5.1e-7)
    np.testing.assert_allclose(track.actual, TRACK.actual, rtol=0, atol=5.1e-7)


def test_other_names_and_units_are_mapped(read):
    text = text_of(in_millimetres([["Zeit", "x", "y", "z", "Ist X", "Ist Y", "Ist Z"]]))
    names = dict(zip(PLAIN, ["zeit", "x", "y", "z", "ist x", "ist_y", "Ist Z"], strict=True))
    track = read(text, names=names, time_unit="ms", length_unit="mm")
    np.testing.assert_allclose(
        [track.reference, track.actual], [TRACK.reference, TRACK.actual], 1e-8
    )
    assert track.time == pytest.approx(TRACK.time)


def test_a_unit_at_the_end_of_a_mapped_name_is_used(read):
    headings = ["t_ms", *(f"{name}_mm" for name in PLAIN[1:])]
    track = read(text_of(in_millimetres([headings])), names=dict(zip(PLAIN, headings, strict=True)))
    np.testing.assert_allclose(track.actual, TRACK.actual, 1e-8)
    assert track.time == pytest.approx(TRACK.time)


def test_millimetres_that_nothing_states_are_suspected(read):
    assert "--length-unit mm" in read(text_of(in_millimetres([PLAIN]))).notes[0]


def test_a_counter_headed_time_does_not_outrank_the_robots_clock(read):
    head, *rows = rtde_rows(TRACK, "{!r}")
    counted = [[str(i) * (i < 60), *row] for i, row in enumerate(rows)]
    track = read(text_of([["time", *head], *counted]))
    assert track.time - track.time[0] == pytest.approx(TRACK.time)
    assert "from the column 'timestamp', not 'time'" in track.notes[0]


def test_without_a_target_the_measures_that_need_none_are_given(tmp_path, capsys):
    time = ticks(500, 4)
    x = 0.4 + 0.05 * np.sin(2 * time) + 1e-4 * np.sin(70 * time)
    path = tmp_path / "a.csv"
    np.savetxt(path, np.c_[time, x, 0 * x, 0 * x], header="time x y z")
    assert main(["profile", str(path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["total"]["rms_error"], result["axes"]["x"]["delay"]) == (None, None)
    assert result["total"]["vibration_rms"] == pytest.approx(70e-4 / 2**0.5, rel=0.02)
    assert result["timing"]["rate"] == pytest.approx(500)
    assert main(["report", str(path)]) == 0


def with_row(row):
    return text_of([*ROWS[:200], row, *ROWS[201:]], end="\r\n")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (with_row([*ROWS[200][:6], "NaN"]), "line 201 has 'NaN' as z"),
        (with_row(["", *ROWS[200][1:]]), "line 201 has '' as time"),
        (with_row([*ROWS[200][:6], '"0,3"']), "line 201 has '0,3' as z"),
        (with_row(ROWS[200][1:]), "line 201 has 6 where the header has 7"),
        (with_row(ROWS[200] * 2), "line 201 has 14"),
        (with_row(['"', *ROWS[200][1:]]), "line 201 has 1"),
        (with_row([*ROWS[200][:6], "0.3\0"]), "line 201 has '0.3?' as z"),
        (with_row([*ROWS[200], "", "1"]), "line 201 has 9"),
        (with_row(PLAIN), "line 201 has 'time' as time"),
        (CLEAN[:-30], "cut off"),
        (CLEAN[:-4], "cut off"),
        (text_of(plain_rows(TRACK, "{!r}")).rpartition(".")[0], "cut off"),
    ],
    ids=range(12),
)
def test_a_damaged_row_is_left_out_and_reported(read, text, note):
    track = read(text)
    assert len(track.time) == len(TRACK.time) - 1
    assert len(track.notes) == 1
    assert note in track.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (text_of(ROWS[:1]), "no rows"),
        (text_of(ROWS[1:]), "no header"),
        (text_of([row[1:] for row in ROWS]), "no time column"),
        (text_of([row[:2] + row[4:] for row in ROWS]), "part of a target, but no column ref_y"),
        (text_of([PLAIN, ["s", *["ft"] * 6], *ROWS[1:]]), "unit of column 'ref_x': 'ft'"),
        (text_of([["s", *["ft"] * 6], *ROWS]), "unit of column 'ref_x': 'ft'"),
        ("Positions in mm\n" + CLEAN, "its title speaks of 'mm'"),
        (CLEAN.replace("ref_x", "ref_x (mm)"), "no unit for 'ref_y'"),
        (text_of([["s", *["cm"] * 6], PLAIN, ["s", *["mm"] * 6], *ROWS[1:]]), "cm and mm"),
        (text_of([row + row[4:5] for row in ROWS]), "more than one column named 'x'"),
        (CLEAN.replace(".", ","), "decimal commas need another separator"),
        (CLEAN.replace("time", "time (fortnights)"), "unit of column"),
        (b"timestamp actual_q_0\nDOUBLE DOUBLE\n" + TRACK.actual.tobytes(), "binary RTDE"),
        (TRACK.actual.tobytes(), "binary"),
        (b"PK\x03\x04 a workbook", "spreadsheet"),
        ("x" * 2_000_000, "line longer"),
    ],
    ids=range(17),
)
def test_an_unusable_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=f"recording.csv: .*{re.escape(message)}"):
        read(content)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(recording, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="limit of 100"):
        read(CLEAN)


CELL = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.floats(-1e4, 1e4).map("{:.6f}".format),
    st.floats(-1e4, 1e4).map('"{:.20E}"'.format),
    st.text('0123456789.,-+e" \t', max_size=6),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(CELL, min_size=2, max_size=4), st.sampled_from([",.", ",,", ";,", " .", "\t."]))
def test_what_arrow_takes_it_reads_as_the_plain_reader_does(row, marks):
    separator, decimal = marks
    dialect = Dialect(separator, decimal, range(3, 4), places=(2, 0))
    line = separator.join(cell.replace(".", decimal) for cell in row)
    (values,) = ordinary_rows(line + "\n", dialect)
    if np.isfinite(values).all():
        assert dialect.fits(plain := split(line, separator))
        assert values.tolist() == dialect.numbers(plain)


@pytest.mark.parametrize(("form", "separator"), [("UR's client", " "), ("ur_rtde", ",")])
def test_arrow_takes_every_row_of_both_recorders(form, separator):
    body, dialect = (
        SAVED[form].partition("\n")[2],
        Dialect(separator, ".", range(26, 27), (0, 7, 13)),
    )
    assert np.isfinite(ordinary_rows(body.replace("\r", ""), dialect)).all()


def test_the_command_prints_the_measures_and_intervals(tmp_path, capsys):
    paths = [tmp_path / f"[red]{gain}.csv" for gain in (0.7, 0.9)]
    for path, gain in zip(paths, (0.7, 0.9), strict=True):
        path.write_text(text_of(plain_rows(follower(ticks(125), gain=gain))))
    assert main(["profile", str(paths[0]), "--json", "--window", "4", "12"]) == 0
    axes = json.loads(capsys.readouterr().out)["axes"]
    assert (axes["x"]["delay"], axes["x"]["gain"]) == pytest.approx((0.12, 0.7))
    assert (axes["z"]["rms_error"], axes["z"]["delay"], axes["z"]["gain"]) == (0, None, None)
    assert main(["profile", *map(str, paths)]) == 0
    printed, warned = capsys.readouterr()
    assert "averaged as repeats, but they differ in RMS error" in warned
    assert "0.8 ± 1.3" in printed
    assert "[red]0.7.csv" in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--window", "50", "60"], "holds no samples"),
        (["--window", "5", "nan"], "window must be"),
        (["--columns", "tim=t"], "did you mean 'time'"),
        (["--columns", "time=clock"], "no column 'clock'"),
        (["--columns", "time"], "ROLE=NAME"),
        (["--length-unit", "feet"], "choose from"),
    ],
)
def test_bad_options_get_one_line(tmp_path, capsys, words, message):
    (tmp_path / "a.csv").write_text(CLEAN)
    assert main(["profile", str(tmp_path / "a.csv"), *words]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
