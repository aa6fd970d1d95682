import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sbip
from tests.policy.networks import gentle, policy_file, save_network
from tests.sim.rig import robot_named

ROBOT = robot_named("go2")
NAMES = list(ROBOT.model.names)[2:]
ASKED = sbip.Velocity(0.5, -0.1, 0.3)


def reading(time, seed=0):
    random = np.random.default_rng([seed, round(1e4 * abs(time))])
    joints, imu = random.normal(size=(3, 12)), random.normal(size=(2, 3))
    return sbip.Measurement(time, *joints, Rotation.random(None, random).as_quat(), *imu)


@pytest.mark.parametrize("history", ["by_frame", "by_term"])
@pytest.mark.parametrize("first_frames", ["zero", "repeat"])
@pytest.mark.parametrize("frame_order", ["oldest_first", "newest_first"])
def test_the_targets_are_those_that_the_manual_defines(
    tmp_path, history, first_frames, frame_order
):
    order, pose = np.random.default_rng(1).permutation(12), np.linspace(-1, 1, 12)
    weights = 10 * gentle(3 * 45)
    scales = {
        "command": [2, 2, 0.25],
        "gravity": 1,
        "last_action": 1,
        "angular_velocity": 0.25,
        "joint_velocities": 0.05,
        "joint_positions": 1,
    }
    path = policy_file(
        tmp_path,
        weights,
        [{"term": term, "scale": scale} for term, scale in scales.items()],
        joints=[NAMES[i] for i in order],
        default_pose=pose.tolist(),
        kp=list(range(12)),
        frames=3,
        history=history,
        frame_order=frame_order,
        first_frames=first_frames,
        clip_observations=1.5,
        clip_actions=1,
    )
    policy, action, frames = sbip.load_policy(path, ROBOT), np.zeros(12), []
    for tick in range(50):
        seen = reading(tick / 400 + 7)
        if tick % 8 == 0:
            down = Rotation.from_quat(seen.orientation).inv().apply([0, 0, -1])
            frame = [np.array([1, -0.2, 0.075]), down, action, seen.angular_velocity / 4]
            frame += [seen.joint_velocities[order] / 20, seen.joint_positions[order] - pose]
            before = frame if first_frames == "repeat" else [0 * term for term in frame]
            frames = [*(frames[1:] or [before] * 2), frame]
            ordered = frames[::-1] if frame_order == "newest_first" else frames
            groups = ordered if history == "by_frame" else zip(*ordered, strict=True)
            row = np.concatenate([term for group in groups for term in group]).clip(-1.5, 1.5)
            action = (row @ weights).clip(-1, 1)
        command = policy.step(seen, ASKED)
        np.testing.assert_allclose(command.position[order], pose + action / 4, atol=1e-5)
    assert command.kp[order].tolist() == list(range(12))
    assert not (command.velocity.any() or command.torque.any())


def test_a_state_does_as_well_as_a_measurement_and_gives_the_velocity(tmp_path):
    seen, policy = reading(0), sbip.load_policy(policy_file(tmp_path), ROBOT)
    q = np.r_[5, 6, 7, seen.orientation, seen.joint_positions]
    state = sbip.State(0, q, np.r_[1, 2, 3, seen.angular_velocity, seen.joint_velocities])
    first = policy.step(seen, ASKED).position
    policy.reset()
    np.testing.assert_array_equal(policy.step(state, ASKED).position, first)

    path = policy_file(tmp_path, np.eye(3, 12), [{"term": "linear_velocity"}], default_pose=0)
    assert sbip.load_policy(path, ROBOT).step(state).position[:4].tolist() == [0.25, 0.5, 0.75, 0]
    with pytest.raises(sbip.InputError, match="no sensor gives its term linear_velocity"):
        sbip.run(sbip.load_scenario("go2_blind", {"controller.policy": path}))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"weights": gentle(48)}, "net.onnx takes 48 numbers, but .* give 45 × 1 = 45"),
        ({"weights": gentle()[:, :8]}, "gives 8 actions, not 12"),
        ({"observation": [{"term": "gravty"}]}, "did you mean 'gravity'.*choose from: linear_"),
        ({"observation": [{"term": "gravity", "scale": [1, 2]}]}, "scale must be one number or a"),
        ({"joints": ["hip", *NAMES[1:]]}, "unknown joint 'hip'.*choose from: FL_hip_joint"),
        ({"joints": NAMES[:1] * 12}, "12 different joints"),
        ({"network": "gone.onnx"}, "gone.onnx: no such network file"),
        ({"network": "policy.toml"}, "is not an ONNX network"),
        ({"network": "recurrent.onnx"}, "has an input, h, that is no observation"),
        ({"state.h": "actions"}, "unknown input in state: 'h'; choose from: observations"),
        ({"observation": [{"term": "gait_phase"}]}, "gait_phase needs its period"),
        ({"observation": [{"term": "gravity", "period": 1}]}, "period is only for"),
        ({"network": 3}, "network"),
        ({"kp": [1, 2, 3]}, "kp must be one number or a list of 12"),
        ({"frames": 10**9}, "frames must be between"),
        ({"version": 2}, "upgrade"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, capfd, keys, message):
    save_network(tmp_path / "recurrent.onnx", gentle(), spare_inputs=["h"])
    with pytest.raises(sbip.InputError) as caught:
        sbip.load_policy(policy_file(tmp_path, **keys), ROBOT)
    assert re.fullmatch(rf".*policy\.toml: .*{message}.*", str(caught.value))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("shape", [[45], [1, 45], [None, None], [1, 1, 45]])
def test_the_input_may_have_any_shape_of_the_right_size(tmp_path, shape):
    path = policy_file(tmp_path)
    usual = sbip.load_policy(path, ROBOT).step(reading(0)).position
    save_network(tmp_path / "net.onnx", gentle(), shape)
    assert sbip.load_policy(path, ROBOT).step(reading(0)).position == pytest.approx(usual)


@pytest.mark.parametrize("keys", [{}, {"clip_actions": 1}])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_networks_nan_never_becomes_a_torque(tmp_path, bad, keys):
    weights = gentle()
    weights[5, 3] = bad
    values = {"controller.policy": policy_file(tmp_path, weights, **keys), "duration": 0.1}
    log = sbip.run(sbip.load_scenario("go2_soft", values))
    assert log.meta["outcome"]["fault"] == "the network's action is not finite"
    assert np.isfinite(log["torque"]).all() and np.isfinite(log["command_position"]).all()
    assert not (log["command_kp"].any() or log["command_torque"].any())


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    return sbip.load_policy(policy_file(tmp_path_factory.mktemp("policy")), ROBOT)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(
        ["time", "joint_positions", "joint_velocities", "orientation", "angular_velocity"]
    ),
    st.sampled_from([np.nan, np.inf, -np.inf, 1e300]),
    st.sampled_from([1, 20]),
)
def test_one_bad_reading_is_ridden_through_and_lasting_ones_give_damping(policy, name, bad, count):
    policy.reset()
    for tick in range(40):
        seen = reading(tick / 400)
        if 8 <= tick < 8 + count:
            seen = replace(seen, **{name: getattr(seen, name) * 0 + bad})
        command = policy.step(seen, ASKED)
        assert np.abs(command.position).max() < 10
    assert (policy.fault is None) == (count == 1) == bool(command.kp.any())
