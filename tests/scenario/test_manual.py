"""The manual's sample files are true to the code."""

import re
import shutil
from pathlib import Path

import pytest

import sbip
from sbip.core.files import bundled
from sbip.sweep import load_sweep

DOCS = Path(__file__).parents[2] / "docs"


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def sample(page, folder):
    path = folder / "sample.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", read(page), re.DOTALL)[1], encoding="utf-8")
    return path


def test_the_sample_files_load(tmp_path):
    assert sbip.load_scenario(sample("scenarios.md", tmp_path)).orders(6).velocity.yaw == 0.5
    assert len(load_sweep(sample("sweeps.md", tmp_path)).scenarios) == 18
    shutil.copy(bundled("robots") / "go2/go2.urdf", tmp_path)
    assert sbip.load_robot(sample("robots.md", tmp_path)).standing_height == pytest.approx(0.30)
