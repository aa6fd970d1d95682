import codecs
import json
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip import InputError
from sbip.core import files

TEXT = 'name = "Größe"\nvalue = 1.5\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_the_same(tmp_path, encoding, newline):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert files.read_toml(tmp_path / "a") == {"name": "Größe", "value": 1.5}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]))
def test_any_comment_in_any_unicode_encoding_comes_back(tmp_path_factory, data, encoding):
    comment = data.draw(st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=12))
    path, text = tmp_path_factory.getbasetemp() / "a", f'robot = "go2"\nduration = 5 # {comment}\n'
    path.write_bytes(text.encode(encoding))
    assert files.read_text(path) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a = “go2”".encode(), "straight quotes"),
        (b"a = 0,5\n", "with a point"),
        (b"a = .5\n", "each side of the point"),
        (b"a = go2\n", "in quotes"),
        (b"a = True\n", "lower case"),
        (b"a = 10 s\n", "without the unit"),
        (b'a = "C:\\my\\dog.urdf"\n', "with /"),
        (b"```toml\na = 1\n```\n", "Markdown's fences"),
        (b"a: 1\n", "key = value"),
        (b"a = " + b"[" * 5000, "too deeply nested"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (codecs.BOM_UTF16_LE + b"a", "not valid TOML"),
        (b"a" + b".a" * 2000 + b" = 1", "more than 20 dotted parts"),
        (b"x = { y = 1, a" + b".a" * 100_000 + b" = 1 }", "more than 20 dotted parts"),
        (b"a = " + b"{ b.c = " * 15 + b"1" + b" }" * 15, "limit is 20 levels"),
        (b"#" * 1_000_001, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_toml_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.toml: .*{cause}"):
        files.read_toml(tmp_path / "a.toml")


@dataclass(frozen=True)
class Inner:
    size: float
    mode: Literal["a", "b"] = "a"

    def __post_init__(self):
        if self.size < 0:
            raise InputError("size must not be negative")


@dataclass(frozen=True)
class Outer:
    count: int = 0
    pair: tuple[float, float] | None = None
    inner: Inner | None = None
    many: tuple[Inner, ...] = ()
    either: str | Inner = ""


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"cuont": 1}, "did you mean 'count'"),
        ({"count": 1.5}, "count must be a whole number"),
        ({"count": True}, "count must be a whole number"),
        ({"pair": [1, "2"]}, "pair.1 must be a finite number, not '2' in quotes"),
        ({"either": 1}, "either must be text or a table, not 1"),
        ({"either": {"sise": 1}}, r"key in \[either\] 'sise' .*choose from: size, mode"),
        ({"either": {"size": -1}}, r"in \[either\]: size must not be negative"),
        ({"pair": [1]}, "pair must be a list of 2"),
        ({"inner": {}}, "inner.size is required"),
        ({"inner": {"size": float("nan")}}, "inner.size must be a finite number"),
        ({"many": {"size": 1}}, "double brackets"),
        ({"many": [{"size": 1, "mode": "c"}]}, "many.0.mode 'c'; choose from: a, b"),
    ],
)
def test_a_wrong_value_is_named_by_its_key(table, message):
    with pytest.raises(InputError, match=f"^here: .*{message}"):
        files.build(Outer, table, "here")


def test_a_whole_number_may_come_from_numpy_or_have_a_point():
    counts = [files.build(Outer, {"count": x}, "here").count for x in (2.0, np.int8(2))]
    assert [(type(count), count) for count in counts] == [(int, 2)] * 2


KEYS = st.sampled_from(["count", "pair", "inner", "many", "size", "mode"])
VALUES = st.recursive(
    st.integers() | st.floats() | st.booleans() | st.sampled_from("ab"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_table_is_refused_or_survives_a_round_trip(table):
    try:
        built = files.build(Outer, table, "here")
    except InputError:
        return
    assert files.build(Outer, json.loads(files.to_json(files.to_table(built))), "here") == built


def test_json_is_strict():
    assert json.loads(files.to_json({"a": np.array([1, np.inf]), "b": np.True_})) == {
        "a": [1, None],
        "b": True,
    }


def test_fresh_names_overwrite_nothing(tmp_path):
    for name in ("a.gif", "a-2.gif"):
        (tmp_path / name).touch()
    assert files.fresh_path(tmp_path / "a.gif") == tmp_path / "a-3.gif"


def test_a_name_cannot_lead_results_out_of_their_folder():
    folders = islice(files.result_folders(None, "../../a b"), 2)
    assert [folder.as_posix() for folder in folders] == ["runs/a_b", "runs/a_b-2"]
