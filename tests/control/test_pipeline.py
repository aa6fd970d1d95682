"""Each stage writes its own record alone, and the records are typed."""

import copy
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import sbip
from sbip.control import tick
from sbip.control.records import Records
from sbip.planning.records import Planning, Scratch
from sbip_kernels.linking import kernel_calls, link, machine_code
from tests.control.walking import FORWARD, answers, controller, recorded, robot

SCRATCH = {"solve_step": {"workspace"}, "pose_program": {"model"}}


def every_record(r):
    parts = {name: r[name] for name in Records.parts if name not in ("planning", "scratch")}
    parts |= {name: r.scratch[name] for name in Scratch.parts}
    return parts | {name: r.planning[name] for name in Planning.parts}


@pytest.mark.parametrize("planner", ["soft", "rigid"])
def test_each_record_has_one_writer(planner):
    scenario, _, observations = recorded(True)
    driver = controller(scenario.with_values({"controller.planner": planner}))
    records, written, outputs = every_record(driver._records), defaultdict(set), {}

    def watched(stage, code):
        def call(*arguments):
            before = {name: bytes(record) for name, record in records.items()}
            answer = code(*arguments)
            written[stage] |= {name for name in records if bytes(records[name]) != before[name]}
            outputs[stage] = {name for name in records if records[name] is arguments[-1]}
            return answer

        return call

    def opened(function):
        """Its runs of stages as plain Python, with every stage watched."""
        stages = {
            name: opened(kernel.py_func)
            if kernel.__module__ == tick.__name__
            else watched(name, machine_code(kernel))
            for name, (kernel, *_) in kernel_calls(function).items()
        }
        return link(function, stages)

    driver._sense, driver._act = opened(tick.sense), opened(tick.act)
    answers(driver, observations)

    assert not written.pop("is_due") and not written.pop("sound_ground"), "which needs a map"
    assert len(written) > 20
    assert {s for s, names in written.items() if "kalman" in names} == {
        "read_sensors",
        "estimate_base",
        "learn_zeros",
    }
    written = {stage: names - {"kalman"} for stage, names in written.items()}
    for stage, names in written.items():
        assert names == outputs[stage] | SCRATCH.get(stage, set()), stage
    everything = [name for names in written.values() for name in names]
    assert len(everything) == len(set(everything))


def test_mypy_rejects_a_misspelt_field(tmp_path):
    pytest.importorskip("mypy")
    (source := tmp_path / "stage.py").write_text(
        "from sbip.planning.records import Stride\n"
        "def stage(stride: Stride) -> float:\n"
        "    return stride.clearance + stride.clearence\n"
    )
    options = ["--follow-imports=silent", f"--cache-dir={tmp_path}"]
    command, root = [sys.executable, "-m", "mypy", *options, source], Path(__file__).parents[2]
    found = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    assert '"Stride" has no attribute "clearence"' in found
    assert "Found 1 error" in found


def test_a_copy_goes_on_as_the_original_does():
    scenario, _, observations = recorded(True)
    original = controller(scenario)
    answers(original, observations[:250])
    twin = copy.deepcopy(original)
    rest = observations[250:]
    np.testing.assert_array_equal(answers(twin, rest), answers(original, rest))


@pytest.mark.parametrize(
    ("part", "answer"),
    [
        ("state_estimator", lambda seen: sbip.State(seen.time, np.full(19, np.nan), np.zeros(18))),
        ("planner", lambda _: sbip.Steps(np.full((4, 2), np.nan), [0, 0])),
    ],
)
def test_a_nan_from_a_users_part_never_becomes_a_torque(part, answer):
    driver = sbip.LocomotionController(robot("go2"), **{part: answer})
    commands = answers(driver, recorded(True)[2][:30])
    assert np.isfinite(commands).all() and not commands[:, 4].any()
    assert part.replace("_", " ") in driver.status.fault


@pytest.mark.parametrize("part", ["state_estimator", "ground_estimator", "planner"])
def test_a_users_part_that_answers_with_the_wrong_type_is_named(part):
    driver = sbip.LocomotionController(robot("go2"), **{part: lambda _: 3})
    with pytest.raises(TypeError, match=f"{part} must return"):
        driver.step(recorded(True)[2][0], FORWARD)
