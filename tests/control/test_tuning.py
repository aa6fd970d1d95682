"""Tuning keys are derived from the robot, take effect, and are checked."""

import json

import numpy as np
import pytest

import sbip
from sbip.cli import main
from sbip.control import tick
from sbip.core.tuning import KEYS, derive_tuning, key_range
from sbip_kernels.linking import kernel_calls
from tests.control.walking import (
    NOISY,
    RIGID,
    answers,
    recorded,
    robot,
    stride_period,
    trot,
    walk,
)

OF_REFLEXES = {"high_step", "alert_time", "retry_time", "give_up_time", "block_force"}


@pytest.mark.parametrize("ground", [{}, RIGID], ids=["soft", "rigid"])
@pytest.mark.parametrize("changes", [{}, NOISY], ids=["state", "measurement"])
def test_step_height_and_stride_period_are_met_with_no_compiling(ground, changes):
    walk(trot(0.1, changes))
    kernels = [call[0] for call in kernel_calls(tick.sense, tick.act).values()]
    compiled = [len(kernel.overloads) for kernel in kernels]
    tuning = {"tuning": {"step_height": 0.10, "stride_period": 0.6}}
    log = walk(trot(5.0, ground | changes | tuning))
    tops = log["foot_position"][-480:, :, 2].max(axis=0) - robot("go2").foot_radius
    assert tops == pytest.approx([0.10] * 4, abs=0.015)
    assert stride_period(log, 2) == pytest.approx(0.6, abs=0.03)
    assert [len(kernel.overloads) for kernel in kernels] == compiled


@pytest.mark.parametrize("name", sorted(KEYS.keys() - OF_REFLEXES - {"tallest_step"}))
def test_each_key_changes_the_commands(name):
    go2, observations = robot("go2"), recorded(True)[2]
    least, most = key_range(KEYS[name], go2.mass, go2.standing_height)
    low, high = (
        answers(sbip.LocomotionController(go2, tuning={name: value}), observations[:200])
        for value in (least, most)
    )
    assert np.isfinite([low, high]).all() and (low != high).any()


def test_defaults_scale_as_similar_robots_do():
    small, large = derive_tuning({}, 2.0, 0.2), derive_tuning({}, 128.0, 0.8)
    assert large.high_step / small.high_step == pytest.approx(4)
    assert large.transfer_time / small.transfer_time == pytest.approx(2)
    assert large.swing_stiffness / small.swing_stiffness == pytest.approx(64 * 4)
    assert large.acceleration == pytest.approx(small.acceleration)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("step_hieght = 0.1", ["did you mean 'step_height'", "stride_period"]),
        ("step_height = 10", ["tuning.step_height", "between 0.00671 and 0.201 m"]),
        ("stride_period = nan", ["tuning.stride_period"]),
        ('stride_period = "slow"', ["tuning.stride_period", "number"]),
    ],
)
def test_a_misspelt_or_absurd_key_gets_one_line(line, words, tmp_path, capsys):
    (path := tmp_path / "mine.toml").write_text(f'robot = "go2"\n[tuning]\n{line}')
    assert main(["run", str(path), "--out", str(tmp_path)]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert all(word in message for word in [*words, "mine.toml"]), message


def test_the_command_lists_what_a_walk_on_a_floor_then_does(capsys):
    assert main(["tuning", "go2", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert listed.keys() == KEYS.keys()
    assert all(entry["unit"] and entry["meaning"] for entry in listed.values())
    period = stride_period(walk(trot(4.0, RIGID | {"command.forward": 0.2})), 2)
    assert listed["stride_period"]["value"] == pytest.approx(period, rel=0.05)
