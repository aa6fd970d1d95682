import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip import InputError, Log, load_log

HEADER = json.dumps({"version": 1, "meta": {}})


def sample():
    rows = np.zeros(5, [("time", float), ("force", float, (4, 3)), ("contact", np.uint8, 4)])
    rows["time"], rows["force"], rows["contact"] = np.arange(5) / 3, np.pi, 1
    rows["force"][2, 1] = np.nan
    return Log({name: rows[name] for name in rows.dtype.names}, {"name": "<é>", "seed": [1, None]})


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def archive(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def assert_same(log, other):
    assert log.meta == other.meta
    for name, values in log.channels.items():
        np.testing.assert_array_equal(other[name], values, strict=True)


@pytest.mark.parametrize("name", ["run.npz", "no suffix", "new/folder/run.log"])
def test_a_log_comes_back_exactly_from_the_path_given(tmp_path, name):
    sample().save(str(tmp_path / name))
    assert_same(sample(), load_log(tmp_path / name))


def test_numpy_alone_reads_the_channels(tmp_path):
    with np.load(sample().save(tmp_path / "run.npz")) as file:
        np.testing.assert_array_equal(file["time"], sample()["time"])


def test_saving_never_replaces_a_result(tmp_path):
    path = tmp_path / "run.npz"
    path.touch()  # as a temporary file is handed out
    before = sample().save(path).read_bytes()
    with pytest.raises(InputError, match="exists already"):
        Log({"time": np.zeros(1)}).save(path)
    assert path.read_bytes() == before


def test_loading_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    path = archive(tmp_path / "a", {"sbip.json": HEADER, "time.npy": npy(np.array([Trap()]))})
    with pytest.raises(InputError, match="not an array of numbers"):
        load_log(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"sbip.json": '{"version": 2}'}, "format version 2.*update sbip"),
        ({"time.npy": npy(np.zeros(3))}, "not an sbip log"),
        ({"sbip.json": "[]"}, "no version"),
        ({"sbip.json": "[" * 100_000}, "damaged"),
        ({"sbip.json": HEADER, "a.npy": npy(np.zeros(3)), "b.npy": npy(np.zeros(4))}, "differ"),
        (
            {
                "sbip.json": HEADER,
                "a.npy": npy(np.zeros(3)).replace(b"(3,), }" + b" " * 12, b"(3000000000000,), }"),
            },
            "not as long as it says",
        ),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, members, cause):
    with pytest.raises(InputError, match=cause):
        load_log(archive(tmp_path / "run.npz", members))


def test_other_files_are_named_as_such(tmp_path):
    (tmp_path / "notes").write_text("time,x\n")
    for name, cause in (
        ("notes", "not an sbip log"),
        ("absent", "No such file"),
        ("", "directory"),
    ):
        with pytest.raises(InputError, match=cause):
            load_log(tmp_path / name)


def test_no_flipped_bit_of_the_directory_drops_a_channel(tmp_path):
    log = Log({"a": np.zeros(2), "b": np.ones(2)}, {}, {"digest": b"robot"})
    content = log.save(tmp_path / "whole.npz").read_bytes()
    for bit in range(8 * content.index(b"PK\1\2"), 8 * len(content)):
        damaged = bytearray(content)
        damaged[bit // 8] ^= 1 << bit % 8
        (tmp_path / "damaged.npz").write_bytes(damaged)
        try:
            loaded = load_log(tmp_path / "damaged.npz")
        except InputError:
            continue
        assert_same(log, loaded)
        assert loaded.files == log.files


@settings(derandomize=True, deadline=None, max_examples=200)
@given(place=st.floats(0, 0.999), flip=st.integers(0, 255))
def test_damage_is_never_misread(tmp_path_factory, place, flip):
    path = sample().save(tmp_path_factory.mktemp("log") / "run.npz")
    content = bytearray(path.read_bytes())
    index = int(place * len(content))
    content[index] ^= flip
    path.write_bytes(content if flip else content[:index])
    try:
        log = load_log(path)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert_same(sample(), log)
