import numpy as np
import pytest

from sbip import InputError
from sbip.core.journal import MAGIC, Journal, read_journal

ROW = np.dtype([("time", "f8"), ("mode", "u1"), ("feet", "f8", (4, 3))])
NOTE = "long enough to take several rows: " + "é" * 100


@pytest.fixture
def path(tmp_path):
    journal = Journal(tmp_path / "log.journal", ROW, {"kind": "bridge", "events": []})
    for tick in range(5):
        journal.row["time"], journal.row["mode"], journal.row["feet"] = tick / 2, tick, -tick
        journal.append()
        if tick in (1, 3):
            journal.note(events=[[tick, NOTE]], last=tick)
    journal.close()
    return journal.path


def test_rows_and_notes_come_back(path):
    channels, meta = read_journal(path)
    assert meta == {"kind": "bridge", "events": [[1, NOTE], [3, NOTE]], "last": 3}
    assert channels["time"].tolist() == [0, 0.5, 1, 1.5, 2]
    assert channels["mode"].dtype == np.uint8 and (channels["feet"][4] == -4).all()


def test_a_journal_cut_anywhere_after_its_header_is_readable(path):
    whole, lengths = path.read_bytes(), []
    for end in range(whole.index(b"}\n") + 2, len(whole), 13):
        path.write_bytes(whole[:end])
        times = read_journal(path)[0]["time"].tolist()
        assert times == [0, 0.5, 1, 1.5, 2][: len(times)]
        lengths.append(len(times))
    assert lengths == sorted(lengths) and set(lengths) == {0, 1, 2, 3, 4}


def test_zeros_left_by_a_power_cut_are_not_rows(path):
    path.write_bytes(path.read_bytes() + bytes(4096))
    assert len(read_journal(path)[0]["time"]) == 5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 1', b'"version": 2', "update sbip"),
        (b'"<f8"', b'"O"', "damaged"),
        (b"[4, 3]", b"[4000000, 3000]", "damaged"),
        (MAGIC + b"{", MAGIC + b"[", "damaged"),
    ],
)
def test_a_newer_or_damaged_journal_is_refused(path, old, new, message):
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_journal(path)
