"""A first look at a Go2 that sends it nothing: are its sensors what the bridge expects?"""

import math
from dataclasses import dataclass

import numpy as np

from sbip.bridge.conformance import sensor_problems
from sbip.bridge.go2.backend import Go2
from sbip.bridge.go2.translate import FEET, RATE, roll_pitch_yaw
from sbip.bridge.safety import Limits, Supervisor
from sbip.core.signals import LEGS
from sbip.robot import Robot
from sbip.robot.posture import Postures

LONGEST = 60.0


@dataclass(frozen=True)
class Survey:
    facts: dict[str, str]
    problems: list[str]


def listen(go2: Go2, robot: Robot, limits: Limits, duration: float) -> Survey:
    """The robot must be at rest. `go2` is never engaged, so its `step` publishes nothing."""
    postures, now = Postures(robot), go2.network.now
    samples = [go2.reset()]
    start = heard = now()
    gap, keys = 0.0, set(go2.remote.keys)
    while now() < start + min(duration, LONGEST):
        latest = go2.step(postures.damping)
        gap = max(gap, now() - heard)
        if latest is not samples[-1]:
            samples.append(latest)
            heard = now()
    keys |= go2.take_presses()
    last, message = samples[-1], go2.message
    roll, pitch, _ = map(math.degrees, roll_pitch_yaw(last.orientation))
    gravity = np.linalg.norm(np.mean([s.linear_acceleration for s in samples], axis=0))
    facts = {
        "states": f"{(len(samples) - 1) / (now() - start):.0f} Hz, longest gap {gap * 1e3:.0f} ms",
        "clock": "the robot's tick, in ms" if go2.clock.uses_tick else "the host's; tick is not ms",
        "state CRC": f"{go2.bad_states} bad" if go2.checks_crc else "not set, so not checked",
        "attitude": f"roll {roll:.1f}°, pitch {pitch:.1f}°, gravity {gravity:.2f} m/s²",
        "legs": "folded" if postures.is_lying(last.joint_positions) else "extended",
    }
    for leg, joints in zip(LEGS, robot.leg_joints, strict=True):
        angles = " ".join(f"{angle:+.2f}" for angle in last.joint_positions[joints])
        facts[leg] = f"{angles} rad, hottest {go2.temperatures[joints].max():.0f} °C"
    facts["foot sensors"] = f"{message['foot_force'][FEET].tolist()} (not used)"
    facts["battery"] = f"{message['bms_state']['soc']} %, {message['power_v']:.1f} V"
    idle = "none pressed" if go2.has_remote else "no remote is heard"
    facts["remote keys"] = ", ".join(sorted(keys)) or idle
    problems = sensor_problems(samples, robot)
    if gap > limits.timeout:
        problems.append(f"a gap of {gap * 1e3:.0f} ms between states would stop a run")
    supervisor = Supervisor(robot, limits, 1 / RATE)
    supervisor.check_endurance(go2)
    problems += [supervisor.unfit] if supervisor.unfit else []
    return Survey(facts, problems)
