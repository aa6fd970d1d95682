"""Each fault, through the real bytes of the protocol, on the robot's clock."""

import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from examples.own_backend import SLOTS
from sbip import Measurement, Velocity
from sbip.bridge.go2 import idl
from sbip.bridge.go2.translate import CommandEncoder
from sbip.bridge.go2.wire import LOW_STATE
from sbip.bridge.safety import CommandLimiter
from tests.bridge.rig import (
    Participant,
    Rig,
    assert_within_limits,
    go2,
    hanging,
    is_damping,
    postures,
)

STATES = idl.STATES.topic
COMMAND_FIELDS = ("position", "velocity", "kp", "kd", "torque")


def reading(part, field, index, value):
    def inject(rig):
        def tamper(data):
            message = LOW_STATE.decode(data)
            message[part][field][index] = value
            return LOW_STATE.encode(message)

        rig.tamper[STATES] = tamper

    return inject


def silence(rig):
    rig.tamper[STATES] = lambda _: None


def repeats(rig):
    last = rig.traffic[STATES][-1][1]
    rig.tamper[STATES] = lambda _: last


def frozen_values(rig):
    message = LOW_STATE.decode(rig.traffic[STATES][-1][1])

    def tamper(data):
        message["tick"] = LOW_STATE.decode(data)["tick"]
        return LOW_STATE.encode(message)

    rig.tamper[STATES] = tamper


def answering(change):
    def inject(rig):
        step = rig.controller.step
        rig.controller.step = lambda *given: change(rig, step(*given))

    return inject


def slow(seconds):
    return answering(lambda rig, command: rig.network.sleep(seconds) or command)


def with_values(**values):
    def change(_, command):
        for name, value in values.items():
            setattr(command, name, np.full(12, value))
        return command

    return answering(change)


def stalled(rig):
    sdk = rig.plant.sdk

    def blocked(_):
        sdk.microseconds += 2000
        sdk.torques = np.full(12, 20 + np.sin(rig.time))

    sdk.exchange = blocked
    with_values(torque=1e9)(rig)


def dead_drive(rig):
    exchange = rig.plant.sdk.exchange

    def without_a_knee(table):
        table[:, SLOTS[2]] = 0
        exchange(table)

    rig.plant.sdk.exchange = without_a_knee
    with_values(torque=8.0)(rig)


def rival(rig):
    Participant(rig).writer(idl.COMMANDS).write(CommandEncoder()(postures().damping))


def solver_failure(rig):
    rig.controller.status.fault = "the solver keeps failing"


def signalled(number):
    return lambda _: signal.raise_signal(number)


TILTED = [np.cos(0.55), np.sin(0.55), 0, 0]
# The injection, the reason, and the seconds for which it must last before it is a fault.
FAULTS = {
    "no states": (silence, "stale sensors", 0.1),
    "repeated state": (repeats, "stale sensors", 0.1),
    "frozen values": (frozen_values, "no reading changes", 0.11),
    "NaN angle": (reading("motor_state", "q", 3, np.nan), "non-finite sensors: joint_pos", 0.01),
    "infinite gyro": (reading("imu_state", "gyroscope", 0, np.inf), "non-finite sensors", 0.01),
    "zero quaternion": (reading("imu_state", "quaternion", ..., 0), "unit quaternion", 0.01),
    "one long tick": (slow(0.11), "missed deadlines", 0.11),
    "many slow ticks": (slow(0.01), "missed deadlines", 0.17),
    "tilt": (reading("imu_state", "quaternion", ..., TILTED), "tilt: 63°", 0.01),
    "joint range": (reading("motor_state", "q", 0, 1.3), "joint limit: FR_hip", 0.01),
    "joint speed": (reading("motor_state", "dq", 5, -40), "speed limit: FL_calf", 0.01),
    "thrashing": (reading("motor_state", "dq", 5, 20), "speed limit: FL_calf", 0.26),
    "torque read": (reading("motor_state", "tau_est", 7, 37), "torque limit: RR_thigh", 0.01),
    "torque lasts": (reading("motor_state", "tau_est", 7, 30), "torque limit: RR_thigh", 0.07),
    "torque asked": (stalled, "torque limit: FL_hip", 0.5),
    "heat": (reading("motor_state", "temperature", 11, 95), "temperature limit: RL_calf", 0.01),
    "drive mode": (reading("motor_state", "mode", 1, 0), "FR_thigh_joint tripped", 0),
    "drive silent": (dead_drive, "FL_calf_joint tripped", 0.1),
    "solver": (solver_failure, "controller fault: the solver keeps failing", 0),
    "NaN command": (with_values(torque=np.nan), "command is not finite", 0.01),
    "exception": (answering(lambda *_: 1 / 0), "exception: ZeroDivisionError", 0),
    "no command": (answering(lambda *_: None), "not finite", 0.01),
    "Ctrl-C": (signalled(signal.SIGINT), "interrupted by Ctrl-C", 0),
    "SIGTERM": (signalled(signal.SIGTERM), "interrupted by SIGTERM", 0),
    "stop button": (lambda rig: rig.set_remote("L2", "B"), "stop button", 0),
    "rival": (rival, "another program", 0),
}


@pytest.fixture(autouse=True)
def quick_start(monkeypatch):
    monkeypatch.setattr("sbip.bridge.go2.backend._QUIET", 0.02)
    monkeypatch.setattr("sbip.bridge.session._STAND_FIRST", 0.02)


def walking_rig():
    return Rig(hanging(postures().standing), released=True)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_ends_in_damping_within_20_ms_and_stays_there(name, tmp_path):
    inject, reason, lasts = FAULTS[name]
    rig = walking_rig()

    def script():
        yield from rig.until("walk")
        yield 0.05
        rig.onset = rig.time
        inject(rig)
        yield from rig.until("damping")
        yield 0.03
        rig.tamper.clear()
        rig.set_remote()

    rig.script = script()
    outcome = rig.drive(tmp_path, arm=True, velocity=Velocity(0.3), duration=0.8)
    times, rows = rig.commands()
    assert reason in outcome.fault and rig.lines[-1] == f"damping: {outcome.fault}"
    assert rig.log.meta["outcome"]["reason"] == outcome.fault
    detected = rig.said[-1][0]
    assert lasts - 0.005 <= detected - rig.onset <= lasts + 0.01
    last_driven = np.flatnonzero(~is_damping(rows))[-1]
    assert times[last_driven] <= detected and times[last_driven + 1] <= detected + 0.02
    assert len(rows) - last_driven > 50
    assert is_damping(np.array([getattr(rig.standin.command, n) for n in COMMAND_FIELDS]))
    assert_within_limits(rows)


def test_brief_faults_are_ridden_through_and_never_reach_the_controller(tmp_path):
    rig, seen = walking_rig(), []
    step = rig.controller.step
    rig.controller.step = lambda measured, velocity: (
        seen.append(measured) or step(measured, velocity)
    )

    def script():
        yield from rig.until("walk")
        for name in ("NaN angle", "infinite gyro", "tilt", "joint range", "heat", "no states"):
            FAULTS[name][0](rig)
            yield 0.05 if name == "no states" else 0.002
            rig.tamper.clear()
            yield 0.02

    rig.script = script()
    assert rig.drive(tmp_path, arm=True, duration=0.4).fault is None
    assert all(np.isfinite([*m.joint_positions, *m.linear_acceleration]).all() for m in seen)
    assert_within_limits(rig.commands()[1])


def test_re_arming_is_refused_while_the_fault_lasts_and_forgets_the_velocity(tmp_path):
    rig = walking_rig()

    def script():
        yield from rig.until("walk")
        FAULTS["heat"][0](rig)
        yield 0.1
        yield from rig.press("Start")
        yield 0.1
        rig.tamper.clear()
        yield 0.5
        rig.cooled = len(rig.traffic["rt/lowcmd"])
        rig.controller.velocities.clear()
        yield from rig.press("Start")
        yield from rig.until("stand up")
        yield from rig.until("stand")
        yield from rig.press("Start")

    rig.script = script()
    outcome = rig.drive(tmp_path, arm=True, attended=True, velocity=Velocity(0.3), duration=1.5)
    assert outcome.fault is None
    assert [line.split(":")[0] for line in rig.lines[4:10]] == [
        *("damping", "not armed", "taking the motors", "stand up", "stand", "walk")
    ]
    assert is_damping(rig.commands()[1][rig.cooled - 300 : rig.cooled]).all()
    assert set(rig.controller.velocities) == {Velocity()}


def test_a_back_end_that_raises_is_still_sent_damping(tmp_path):
    rig = walking_rig()
    step, failures = rig.backend.step, [OSError("the bus is down")]

    def failing(command):
        if "stand" in rig.lines and failures:
            raise failures.pop()
        return step(command)

    rig.backend.step = failing
    assert rig.drive(tmp_path, arm=True).fault.startswith("exception: OSError: the bus is down")
    assert is_damping(rig.commands()[1][-50:]).all()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    arrays(float, (5, 12), elements=st.floats(-1e300, 1e300) | st.floats(-50, 50)),
    arrays(float, (2, 12), elements=st.floats(-40, 40)),
)
def test_no_command_is_out_of_limits(wanted, state):
    measured = Measurement(0.0, *state, np.zeros(12), [0, 0, 0, 1], np.zeros(3), np.zeros(3))
    command = CommandLimiter(go2())(wanted, measured)
    rows = np.array([getattr(command, name) for name in COMMAND_FIELDS])
    assert_within_limits(rows[None].astype(np.float32).astype(float))
    total = rows[4] + rows[2] * (rows[0] - state[0]) + rows[3] * (rows[1] - state[1])
    assert (np.abs(total) <= go2().torque_limits).all()


def test_a_command_within_limits_is_untouched():
    pose, one = postures().standing, np.ones(12)
    wanted = np.array([pose + 0.1, one, 60 * one, 3 * one, -5 * one])
    measured = Measurement(0.0, pose, 0 * one, one, [0, 0, 0, 1], np.zeros(3), np.zeros(3))
    command = CommandLimiter(go2())(wanted, measured)
    assert np.array_equal([getattr(command, name) for name in COMMAND_FIELDS], wanted)
