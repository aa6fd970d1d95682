"""Linear networks, and policy files for them."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tests.sim.rig import robot_named

TERMS = (
    "angular_velocity",
    "gravity",
    "command",
    "joint_positions",
    "joint_velocities",
    "last_action",
)


def save_network(path, weights, shape=None, spare_inputs=(), metadata=None):
    inputs = [("observations", shape or ["batch", len(weights)]), *((x, [1]) for x in spare_inputs)]
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["observations", "weights"], ["actions"])],
        "linear",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, size) for name, size in inputs],
        [helper.make_tensor_value_info("actions", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.float32(weights), "weights")],
    )
    save_graph(path, graph, metadata)


def save_graph(path, graph, metadata=None):
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path)


def gentle(inputs=45, seed=0):
    """Weights under which a robot stays on its feet."""
    return 0.02 * np.random.default_rng(seed).standard_normal((inputs, 12))


def policy_file(folder, weights=None, observation=None, **keys):
    robot, path = robot_named("go2"), Path(folder, "policy.toml")
    save_network(path.with_name("net.onnx"), gentle() if weights is None else weights)
    table = {
        "network": "net.onnx",
        "rate": 50,
        "joints": list(robot.model.names)[2:],
        "default_pose": robot.standing[7:].tolist(),
        "action_scale": 0.25,
        "kp": 60,
        "kd": 2,
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in (table | keys).items()]
    for term in observation or [{"term": name} for name in TERMS]:
        lines += ["[[observation]]", *(f"{key} = {json.dumps(x)}" for key, x in term.items())]
    path.write_text("\n".join(lines))
    return path
