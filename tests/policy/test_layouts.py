"""Histories, clocks, state and metadata, as training frameworks export them."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from scipy.spatial.transform import Rotation

import sbip
from tests.policy.networks import gentle, policy_file, save_graph, save_network
from tests.policy.test_policy import ASKED, NAMES, ROBOT, reading

PLAIN = {"default_pose": 0, "action_scale": 1}


def inputs_seen(folder, size, observation, asked=ASKED, **keys):
    """The network passes its input on, at each of 30 steps."""
    policy = sbip.load_policy(
        policy_file(folder, np.eye(size, 12), observation, **PLAIN, **keys), ROBOT
    )
    return np.array([policy.step(reading(i / 50), asked).position[:size] for i in range(30)])


def save_nodes(path, nodes, inputs, outputs, **weights):
    ports = (
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, size)
            for name, size in each.items()
        ]
        for each in (inputs, outputs)
    )
    constants = [numpy_helper.from_array(np.float32(x), name) for name, x in weights.items()]
    save_graph(
        path, helper.make_graph([helper.make_node(*n) for n in nodes], "g", *ports, constants)
    )


def test_a_network_that_heeds_its_first_frame_most_must_be_told_the_order(tmp_path):
    weights = gentle(3 * 45) * np.repeat([10, 1, 1], 45)[:, None]
    with pytest.raises(sbip.InputError, match='set frame_order = "newest_first"'):
        sbip.load_policy(policy_file(tmp_path, weights, frames=3), ROBOT)
    newest_first = policy_file(tmp_path, weights, frames=3, frame_order="newest_first")
    policies = [sbip.load_policy(newest_first, ROBOT)]
    mirrored = weights.reshape(3, 45, 12)[::-1].reshape(-1, 12)
    policies.append(sbip.load_policy(policy_file(tmp_path, mirrored, frames=3), ROBOT))
    for step in range(5):
        one, other = (each.step(reading(step / 50), ASKED).position for each in policies)
        np.testing.assert_allclose(one, other, atol=1e-5)


def test_a_gait_clock_turns_once_in_its_period(tmp_path):
    clocks = [
        {"term": "gait_phase", "period": 0.4},
        {"term": "gait_phase", "period": 0.5, "offsets": [0.5], "still_below": 0.1},
    ]
    turn = 2 * np.pi * np.arange(30) / 50
    expected = np.column_stack([np.sin(turn / 0.4), np.cos(turn / 0.4), -np.sin(turn / 0.5)])
    np.testing.assert_allclose(inputs_seen(tmp_path, 3, clocks), expected, atol=1e-6)
    still = inputs_seen(tmp_path, 3, clocks, sbip.Velocity(0.05))
    np.testing.assert_allclose(still, expected * [1, 1, 0], atol=1e-6)


def test_euler_angles_are_roll_pitch_and_yaw(tmp_path):
    terms = [{"term": "euler_angles"}, {"term": "roll_pitch", "clip": [-1, 0.5], "scale": 2}]
    angles = Rotation.from_quat([reading(i / 50).orientation for i in range(30)]).as_euler("xyz")
    expected = np.hstack([angles, 2 * angles[:, :2].clip(-1, 0.5)])
    np.testing.assert_allclose(inputs_seen(tmp_path, 5, terms), expected, atol=1e-6)


def test_each_term_may_have_its_own_history(tmp_path):
    terms = [{"term": "command"}, {"term": "angular_velocity", "frames": 3}]
    rates = [reading(i / 50).angular_velocity for i in (27, 28, 29)]
    for order, expected in (("oldest_first", rates), ("newest_first", rates[::-1])):
        last = inputs_seen(tmp_path, 12, terms, frame_order=order)[-1]
        np.testing.assert_allclose(last, np.r_[0.5, -0.1, 0.3, *expected], atol=1e-6)


@pytest.mark.parametrize(
    ("h", "c", "keys"),
    [
        (("h_in", "h_out"), ("c_in", "c_out"), {}),
        (("input.1", "9"), ("input.2", "7"), {'state."input.1"': "9", 'state."input.2"': "7"}),
        (("second", "y"), ("first", "x"), {}),
    ],
)
def test_a_recurrent_network_keeps_its_state_until_reset(tmp_path, h, c, keys):
    """It sums its input in one state, and that sum in the other."""
    path = policy_file(tmp_path, None, [{"term": "joint_velocities"}], **PLAIN, **keys)
    nodes = [("Add", ["obs", h[0]], [h[1]]), ("Add", [h[1], c[0]], [c[1]])]
    inputs = ["obs", c[0], h[0]] if h[0] == "second" else ["obs", h[0], c[0]]
    save_nodes(
        tmp_path / "net.onnx",
        [*nodes, ("Identity", [c[1]], ["actions"])],
        dict.fromkeys(inputs, (1, 12)),
        dict.fromkeys(["actions", c[1], h[1]], (1, 12)),
    )
    policy, seen = sbip.load_policy(path, ROBOT), [reading(i / 50) for i in range(5)]
    expected = np.cumsum([each.joint_velocities for each in seen], axis=0).cumsum(axis=0)
    for _ in range(2):
        np.testing.assert_allclose([policy.step(x).position for x in seen], expected, atol=1e-5)
        policy.reset()


def test_a_network_may_take_the_newest_frame_beside_the_history(tmp_path):
    path = policy_file(tmp_path, None, [{"term": "joint_velocities"}], frames=2, **PLAIN)
    nodes = [("MatMul", ["history", "w"], ["old"]), ("Sub", ["obs", "old"], ["actions"])]
    inputs = {"obs": [1, 12], "history": [1, 24]}
    save_nodes(tmp_path / "net.onnx", nodes, inputs, {"actions": [1, 12]}, w=np.eye(24, 12))
    policy, (first, second) = sbip.load_policy(path, ROBOT), map(reading, (0, 0.02))
    policy.step(first)
    change = second.joint_velocities - first.joint_velocities
    np.testing.assert_allclose(policy.step(second).position, change, atol=1e-6)


METADATA = {
    "joint_names": ",".join(NAMES[::-1]),
    "joint_stiffness": ",".join(f"{20 + i:.3f}" for i in range(12)),
    "joint_damping": ",".join(["0.500"] * 12),
    "default_joint_pos": ",".join(f"{i / 10:.3f}" for i in range(12)),
    "action_scale": "0.25",
    "observation_names": "base_ang_vel,command,joint_pos",
    "observation_terms_scale": "0.250,[2.0, 2.0, 0.25],1.000",
    "observation_terms_history_length": "2.000,0.000,0.000",
    "observation_terms_clip": "[-1.0, 1.0],[-inf, inf],-inf;inf",
}


def test_a_networks_metadata_stands_for_the_keys_that_are_left_out(tmp_path):
    terms = [
        {"term": "angular_velocity", "scale": 0.25, "frames": 2, "clip": [-1, 1]},
        {"term": "command", "scale": [2, 2, 0.25]},
        {"term": "joint_positions"},
    ]
    keys = {"joints": NAMES[::-1], "kp": list(range(20, 32)), "kd": 0.5, "first_frames": "repeat"}
    path = policy_file(tmp_path, None, terms, default_pose=[i / 10 for i in range(12)], **keys)
    save_network(tmp_path / "net.onnx", gentle(21), metadata=METADATA)
    (short := tmp_path / "short.toml").write_text('network = "net.onnx"\nrate = 50')
    written, found = (sbip.load_policy(each, ROBOT) for each in (path, short))
    for step in range(3):
        one, other = (each.step(reading(step / 50), ASKED) for each in (written, found))
        for name in ("position", "kp", "kd"):
            np.testing.assert_array_equal(getattr(one, name), getattr(other, name))
    assert not written.notes and "from the network's metadata" in found.notes[0]

    short.write_text(f'network = "net.onnx"\nrate = 50\nkd = 2\njoints = {NAMES}')
    policy = sbip.load_policy(short, ROBOT)
    command = policy.step(reading(0))
    assert command.kp.tolist() == list(range(31, 19, -1)) and (command.kd == 2).all()
    assert "joints differs" in policy.notes[0] and "kd differs" in policy.notes[1]


def test_a_term_in_the_metadata_that_we_lack_is_named(tmp_path):
    metadata = METADATA | {"observation_names": "height_scan"}
    save_network(tmp_path / "net.onnx", gentle(), metadata=metadata)
    (path := tmp_path / "policy.toml").write_text('network = "net.onnx"\nrate = 50')
    with pytest.raises(sbip.InputError, match=r"policy\.toml: .*'height_scan'"):
        sbip.load_policy(path, ROBOT)
