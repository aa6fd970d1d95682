from dataclasses import replace

import numpy as np
import pytest

import sbip
from sbip import InputError, Log, Velocity
from sbip.bridge.playback import Replay
from sbip.bridge.replay import replay
from sbip.cli import main
from sbip.cli.bridge import _controller
from sbip.runner.choice import choose
from tests.bridge.rig import Holder, Rig, go2, hanging, postures
from tests.policy.networks import gentle, policy_file


class Integrator(Holder):
    """Its answer depends on all that it has seen since its reset, and is beyond the limits."""

    def __init__(self, changes_at=np.inf):
        super().__init__()
        self.changes_at, self.total = changes_at, 0.0

    def reset(self):
        self.total = 0.0

    def step(self, observation, velocity):
        self.total += 1e-4 * (observation.joint_positions.sum() + velocity.forward)
        command = super().step(observation, velocity)
        torque = command.torque + self.total + 0.5 * (observation.time >= self.changes_at)
        return replace(command, torque=torque, kd=np.append(command.kd[1:], -1.0) + 0.5)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """A run with a stop and a second arming in it."""
    rig = Rig(hanging(postures().standing), released=True)
    rig.controller = Integrator()
    rig.plant.sdk.exchange = lambda _: setattr(rig.plant.sdk, "microseconds", rig.ticks * 2000)

    def script():
        yield from rig.until("walk")
        yield 0.05
        yield from rig.press("B")
        yield 0.05
        yield from rig.press("Start")
        yield from rig.until("stand up")
        yield from rig.until("stand")
        yield 0.1
        yield from rig.press("B")

    rig.script = script()
    rig.drive(tmp_path_factory.mktemp("run"), arm=True, velocity=Velocity(0.3))
    return rig.log


def test_the_same_controller_gives_the_same_commands(log):
    result = replay(log, 0.0, Integrator())
    assert (log["controller_steps"] == 1).sum() == 2
    assert result.ticks == log["stepped"].sum() > 300
    assert (result.largest_difference, result.first_difference) == (0.0, None)


def test_a_changed_controller_is_caught_when_it_first_differs(log):
    time = log["time"][log["controller_steps"] == 100][0]
    result = replay(log, 1e-6, Integrator(changes_at=time))
    assert result.first_difference == time
    assert result.largest_torque_difference == pytest.approx(0.5)


def test_a_simulated_run_is_replayed_from_its_true_states():
    log = sbip.run(sbip.load_scenario("go2_soft", {"duration": 0.1}), controller=Holder())
    assert np.array_equal(Replay(log).reset().q, log["q"][0])
    assert replay(log, 0.0, Holder()).first_difference is None
    with pytest.raises(InputError, match="made by 'Holder'"):
        replay(log)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda log: Log(log.channels, {"kind": "arm"}), "only a quadruped's log"),
        (lambda log: Log({"time": log["time"]}, log.meta), "no quadruped's channel"),
        (lambda log: Log(log.channels, {"kind": "bridge"}), "does not say how it was made"),
        (lambda log: log, "does not describe its controller"),
    ],
)
def test_a_log_that_cannot_be_replayed_is_bad_input(log, change, message, tmp_path, capsys):
    change(log).save(tmp_path / "log.npz")
    assert main(["replay", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


def test_a_policy_is_driven_within_the_limits_and_replayed_from_the_logs_copy(tmp_path):
    weights = gentle()
    weights[5, 2] = 40  # by gravity, far past the first knee's stop
    path = policy_file(tmp_path, weights, kp=5, kd=0.5)
    rig = Rig(hanging(postures().standing), released=True)
    rig.controller, settings = _controller(choose(str(path)), go2(), "trot", 500)

    def script():
        yield from rig.until("walk")
        yield from rig.press("B")

    rig.script = script()
    rig.drive(tmp_path, arm=True, meta={"controller": settings})
    knee = rig.log["command_position"][rig.log["controller_steps"] > 0, 2]
    assert knee.min() == pytest.approx(go2().lower_limits[2], abs=1e-4)
    (tmp_path / "net.onnx").unlink()
    result = replay(rig.log, 0.0)
    assert result.ticks > 40 and result.first_difference is None
