"""The manual's tables of keys, and its sample files, are true to the code."""

import re
import shutil
import tomllib
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

import pytest

import sbip
from sbip.core.files import bundled, to_table
from sbip.robot.sensors import SensorErrors
from sbip.sim.settings import Surface
from sbip.sweep import load_sweep

DOCS = Path(__file__).parents[2] / "docs"


def keys_of(kind, prefix=""):
    """Every dotted key, with its default."""
    keys = {}
    for field in fields(kind):
        hint = get_type_hints(kind)[field.name]
        inner = next((each for each in (hint, *get_args(hint)) if is_dataclass(each)), None)
        if inner in (None, sbip.Gait):
            keys[prefix + field.name] = field.default if field.default_factory is MISSING else None
        else:
            keys |= keys_of(inner, f"{prefix}{field.name}.{'N.' * (get_origin(hint) is tuple)}")
    return keys


def documented(page):
    tables = re.findall(r"\| Key \| Default .*\n\|-.*\n((?:\|.*\n)+)", read(page))
    rows = [row.split(" | ") for table in tables for row in table.splitlines()]
    return {key: row[1] for row in rows for key in re.findall(r"`(.+?)`", row[0])}


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def test_every_key_is_documented_with_its_default():
    keys, told = keys_of(sbip.Scenario) | {"version": 1}, documented("scenarios.md")
    told["controller.policy"] = ""  # policies.md has it
    for field in fields(Surface):
        keys.pop(f"ground.patches.N.{field.name}", None)
    if told.pop("sensors", None):
        told |= dict.fromkeys(keys_of(SensorErrors, "sensors."), "")
    assert set(told) == set(keys)
    for key, default in keys.items():
        assert (told[key] == "required") == (default is MISSING), key
        if default not in (None, MISSING) and key != "name":
            assert tomllib.loads(f"x = {told[key].strip('`')}")["x"] == to_table(default), key


def sample(page, folder):
    path = folder / "sample.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", read(page), re.DOTALL)[1], encoding="utf-8")
    return path


def test_the_sample_files_load(tmp_path):
    assert sbip.load_scenario(sample("scenarios.md", tmp_path)).orders(6).velocity.yaw == 0.5
    assert len(load_sweep(sample("sweeps.md", tmp_path)).scenarios) == 18
    shutil.copy(bundled("robots") / "go2/go2.urdf", tmp_path)
    assert sbip.load_robot(sample("robots.md", tmp_path)).standing_height == pytest.approx(0.30)
