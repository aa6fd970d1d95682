"""A cached kernel is served only while everything that went into it is unchanged."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from sbip_kernels.vectors import norm

KERNEL = "from sbip_kernels.compiled import kernel\n{imports}\n@kernel\ndef {name}(): return {body}"
SOURCES = {
    "leaf": KERNEL.format(imports="", name="leaf", body="1.0"),
    "middle": KERNEL.format(imports="from leaf import leaf", name="middle", body="leaf()"),
    "values": "import enum, numpy\nGAIN = 1.0\nTABLE = numpy.array([1.0])\n"
    "class Kind(enum.IntEnum):\n    ONE = int(1.0)\n"
    "from typing import Annotated\nfrom sbip_kernels.structs import Array, Struct\n"
    "class Cell(Struct):\n    row: Annotated[Array, int(1.0)]\n",
    "record": KERNEL.format(imports="", name="run", body="len(cell.row)").replace("()", "(cell)"),
    "table": KERNEL.format(imports="from values import TABLE", name="run", body="TABLE[0]"),
    "member": KERNEL.format(imports="from values import Kind", name="run", body="Kind.ONE.value"),
    "indirect": KERNEL.format(imports="from middle import middle", name="run", body="middle()"),
    "constant": KERNEL.format(imports="from values import GAIN", name="run", body="GAIN"),
    "dotted": KERNEL.format(imports="import middle", name="run", body="middle.leaf()"),
    "untouched": KERNEL.format(imports="", name="run", body="1.0"),
}
CALL_EACH = """
import json, constant, dotted, indirect, member, record, table, untouched
from sbip_kernels.compiled import is_cached
calls = {m.__name__: (m.run,) for m in (constant, dotted, indirect, member, table, untouched)}
calls["record"] = (record.run, __import__("values").Cell())
print(json.dumps({name: [is_cached(*call), call[0](*call[1:])] for name, call in calls.items()}))
"""


@pytest.fixture
def call_each(tmp_path):
    """Gives whether each kernel is in the cache of a new process, and its result."""
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])]),
        "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        "PYTHONDONTWRITEBYTECODE": "1",  # Python's own cache can miss a quick edit
    }
    command = [sys.executable, "-c", CALL_EACH]
    return lambda: json.loads(subprocess.check_output(command, env=environment))


def test_a_changed_callee_constant_enum_table_or_record_is_not_served_stale(call_each, tmp_path):
    assert list(call_each().values()) == [[False, 1]] * 7
    assert list(call_each().values()) == [[True, 1]] * 7
    for name in ("leaf", "values"):
        (tmp_path / f"{name}.py").write_text(SOURCES[name].replace("1.0", "2.0"))
    found = call_each()
    assert found.pop("untouched") == [True, 1]
    assert list(found.values()) == [[False, 2]] * 6


def test_a_file_cut_short_is_compiled_again(call_each, tmp_path):
    call_each()
    for path in (tmp_path / "cache").rglob("*.nbc"):
        path.write_bytes(path.read_bytes()[:100])
    assert list(call_each().values()) == [[False, 1]] * 7


def test_numbas_own_functions_can_call_a_kernel():
    assert numba.njit(lambda x: norm((x, 4.0, 0.0)))(3.0) == 5.0
