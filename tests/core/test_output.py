import errno
import os
import subprocess
import sys

import pytest

from sbip import InputError
from sbip.core.output import staged, write_text


def test_a_killed_writer_leaves_nothing_under_the_final_name(tmp_path):
    code = """if True:
        import os, sys, numpy, sbip.analysis.export as export
        def batches(log):
            yield [[[1.0]] * 10_000]
            os._exit(9)
        export._batches = batches
        export.export_csv(export.Log({"time": numpy.zeros(1)}), sys.argv[1])
    """
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"]).returncode == 9
    (left,) = tmp_path.iterdir()
    assert left.suffix == ".partial" and left.stat().st_size


def test_a_full_disk_names_the_file_and_keeps_what_was_there(tmp_path):
    path = write_text(tmp_path / "a.csv", "old")
    full = pytest.raises(InputError, match=r"a\.csv: cannot be written: No space")
    with full, staged(path, replace=True) as partial:
        partial.write_text("ne")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_of_two_writers_the_first_to_finish_keeps_the_name(tmp_path):
    with pytest.raises(InputError, match="exists already"), staged(tmp_path / "a") as partial:
        partial.write_text("slow")
        write_text(tmp_path / "a", "fast")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["fast"]
