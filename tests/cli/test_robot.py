import json
import re

import pytest

import sbip
from sbip.cli import main
from tests.robot.models import joint, link, quadruped


@pytest.fixture
def urdf(tmp_path):
    path = tmp_path / "my dog's.urdf"
    head = link("head") + joint("neck.pitch", "trunk", "head", "0.3 0 0")
    path.write_text(quadruped(head).replace('velocity="20"', 'velocity="0"'), encoding="utf-8")
    return path


def test_init_writes_a_file_that_gives_the_same_robot(urdf, tmp_path):
    out = tmp_path / "elsewhere" / "dog.toml"
    assert main(["robot", "init", str(urdf), "--out", str(out)]) == 0
    bare, written = sbip.load_robot(urdf), sbip.load_robot(out)
    assert written.feet == bare.feet
    assert written.notes == ()
    for name in ("standing", "trunk", "speed_limits", "torque_limits", "foot_radius"):
        assert getattr(written, name) == pytest.approx(getattr(bare, name), abs=1e-5)

    urdf.write_bytes(urdf.read_bytes().replace(b'effort="25"', b'effort="30"'))
    assert sbip.load_robot(out).torque_limits.tolist() == [30] * 12


def test_init_overwrites_nothing(urdf, capsys):
    urdf.with_suffix(".toml").write_text("mine")
    assert main(["robot", "init", str(urdf)]) == 2
    assert urdf.with_suffix(".toml").read_text() == "mine"
    assert "exists already" in capsys.readouterr().err


def test_check_shows_what_was_assumed(urdf, capsys):
    assert main(["robot", "check", str(urdf)]) == 0
    assert "note: 12 speed limits" in capsys.readouterr().out
    assert main(["robot", "check", str(urdf), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["mass"] == pytest.approx(14.5)
    assert [row["joint"] for row in facts["joints"]][:4] == ["a1", "a2", "a3", "b1"]


def test_everything_listed_loads(capsys):
    assert main(["list", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert listed["robots"] == ["anymal_c", "go2", "solo12"]
    assert {"anymal_c_soft", "go2_soft", "solo12_soft"} <= set(listed["scenarios"])
    assert [sbip.load_scenario(name).name for name in listed["scenarios"]] == listed["scenarios"]


def scaled(names, factor):
    return re.sub(
        rf'\b({names})="(.*?)"', lambda m: f'{m[1]}="{float(m[2]) * factor}"', quadruped()
    )


IMPLAUSIBLE = {
    "masses in kilograms": scaled("value", 1000),
    "3.2e+04 kg·m² does not fit the trunk": scaled("ixx|iyy|izz", 1e6),
    "3.2e-08 kg·m² does not fit the trunk": scaled("ixx|iyy|izz", 1e-6),
    "40 kg·m² does not fit the trunk": quadruped().replace('"0.032"', '"40"'),
    "in degrees": scaled("lower|upper", 57.3),
    "is its <inertial> turned": quadruped().replace(
        '_shank"><inertial>', '_shank"><inertial><origin xyz="0 0.1 0"/>'
    ),
    "fails a trial trot": scaled("effort", 0.15),
}


@pytest.mark.parametrize("warning", IMPLAUSIBLE)
def test_check_warns_of_what_cannot_be_right(warning, urdf, capsys):
    urdf.write_text(IMPLAUSIBLE[warning], encoding="utf-8")
    assert main(["robot", "check", str(urdf)]) == 0
    said = capsys.readouterr().out
    assert warning in said and "Nothing is wrong" not in said
