"""A made-up Go2 whose every sensor differs, and the files that people would keep of it."""

import numpy as np
from scipy.spatial.transform import Rotation

import sbip

GO2 = sbip.load_robot("go2")
JOINTS = [f"{leg}_{j}" for leg in ("FL", "FR", "RL", "RR") for j in ("hip", "thigh", "calf")]
SLOTS = [f"{leg}_{j}" for leg in ("FR", "FL", "RR", "RL") for j in ("hip", "thigh", "calf")]
EPOCH = 1_782_388_559


def sensors(time):
    """In our order. The trunk turns steadily about a slanting axis, with its origin at rest."""
    phase = 13 * time[:, None] + np.arange(12)
    spin = np.array([0.02, -0.03, 0.9])
    attitude = Rotation.from_rotvec(time[:, None] * spin)
    at_origin = attitude.inv().apply([0, 0, 9.81])
    return {
        "q": GO2.standing[7:] + 0.2 * np.sin(phase),
        "dq": 2.6 * np.cos(phase),
        "tau": np.array([-3, 0.5, 6, 3, 0.5, 6] * 2) + 0.3 * np.sin(2 * phase),
        "attitude": attitude,
        "gyro": np.tile(spin, (len(time), 1)),
        "at_origin": at_origin,
        "acc": at_origin + np.cross(spin, np.cross(spin, GO2.imu_position)),
    }


def by_name(time, stamps=None):
    true, columns = sensors(time), {"timestamp": EPOCH + (time if stamps is None else stamps)}
    for joint in SLOTS:
        columns |= {f"{joint}_{k}": true[k][:, JOINTS.index(joint)] for k in ("q", "dq", "tau")}
    columns |= {f"foot_{leg}": 0 * time + 20 for leg in ("FL", "FR", "RL", "RR")}
    columns |= zip(("roll", "pitch", "yaw"), true["attitude"].as_euler("xyz").T, strict=True)
    return columns | {
        f"{k}_{a}": true[k][:, i] for k in ("gyro", "acc") for i, a in enumerate("xyz")
    }


def by_slot(time, quaternion="quat_", slots=SLOTS):
    true, columns = sensors(time), {}
    for slot, joint in enumerate(slots):
        for word in ("q", "dq", "tau_est"):
            columns[f"motor_{slot}_{word}"] = true[word[:3]][:, JOINTS.index(joint)]
    columns |= {f"foot_force_{slot}": 0 * time + 20 for slot in range(4)}
    columns |= {quaternion + a: true["attitude"].as_quat()[:, "xyzw".index(a)] for a in "wxyz"}
    return columns | {
        f"{k}_{a}": true[k[:3] if k == "accel" else k][:, i]
        for k in ("gyro", "accel")
        for i, a in enumerate("xyz")
    }


def write(path, columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(path, rows, fmt="%.17g", delimiter=",", header=",".join(columns), comments="")
    return path


def assert_true(recording, time, tolerance=1e-6):
    true = sensors(time)
    assert len(recording) == len(time)
    np.testing.assert_allclose(recording.time, time - time[0], atol=1e-6)
    for name, key in (
        ("joint_positions", "q"),
        ("joint_velocities", "dq"),
        ("joint_torques", "tau"),
        ("angular_velocity", "gyro"),
        ("linear_acceleration", "at_origin"),
    ):
        np.testing.assert_allclose(getattr(recording, name), true[key], atol=tolerance)
    assert (
        Rotation.from_quat(recording.orientation) * true["attitude"].inv()
    ).magnitude().max() < (tolerance)
