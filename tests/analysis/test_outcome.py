import numpy as np
import pytest

import sbip
from sbip.analysis.outcome import failures, headline


@pytest.mark.parametrize(("stored", "due"), [({}, 6.83), ({"fault_time": 6.82}, 6.82)])
def test_a_bridge_s_fault_is_placed_where_it_happened(stored, due):
    time = np.arange(0, 8.67, 0.01)
    q, v, torque = np.zeros((867, 19)), np.zeros((867, 18)), np.zeros((867, 12))
    q[:, 6], torque[650:680, 0], v[800:, 7] = 1, 10, 10  # the second, as it sinks in damping
    robot = {"joint_names": list("abcdefghijkl"), "torque_limits": [10] * 12, "speed_limits": 10}
    meta = {
        "kind": "bridge",
        "robot": robot,
        "events": [[1.0, "stand"], [6.83, "damping: tilt of 41°"], [8.67, "quit"]],
        "outcome": {"status": "fault", "time": 8.67, "fault": "tilt of 41°"} | stored,
    }
    log = sbip.Log({"time": time, "q": q, "v": v, "torque": torque}, meta)
    assert headline(log) == f"fault at {due} s (tilt of 41°)"
    assert [each.time for each in failures(log)] == pytest.approx([6.5, due])
