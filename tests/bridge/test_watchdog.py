"""The watchdog's timing on a made-up clock; then real processes, on loopback."""

import os
import signal
import sys
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from sbip import RunError, load_log
from sbip.bridge import watchdog
from sbip.bridge.dds.address import resolve
from sbip.bridge.dds.network import Network
from sbip.bridge.go2.standin import StandIn
from tests.bridge.rig import go2, hanging, postures


def guard(monkeypatch, last_beat, death, resumes=np.inf, on_duty=True, halted=False):
    """The times at which it damps, for a controller that beats from 1 s on."""
    now, shared, damped = [1.0], [1.0 if on_duty else 0.0, 0.0], []

    def sleep(seconds):
        now[0] += seconds
        if on_duty:
            shared[0] = now[0] if now[0] >= resumes else min(now[0], last_beat)

    def select(readable, _writable, _failed, timeout):
        sleep(min(timeout, death - now[0]))
        return readable if now[0] >= death else [], [], []

    monkeypatch.setattr(watchdog, "time", SimpleNamespace(monotonic=lambda: now[0], sleep=sleep))
    monkeypatch.setattr(watchdog, "select", SimpleNamespace(select=select))
    watchdog._guard(shared, 0.1, lambda: damped.append(now[0]), lambda: halted)
    return np.array(damped), shared[1]


def test_a_killed_controller_is_replaced_at_once(monkeypatch):
    damped, _ = guard(monkeypatch, last_beat=1.53, death=1.53)
    assert damped[0] == pytest.approx(1.53) and len(damped) > 500


def test_a_frozen_controller_is_replaced_after_the_timeout_until_it_wakes(monkeypatch):
    damped, takeovers = guard(monkeypatch, last_beat=1.53, resumes=2.0, death=3.0)
    damped = damped[damped < 3.0]
    assert (damped[0], damped[-1]) == pytest.approx((1.63, 2.0), abs=0.0051)
    assert np.diff(damped) == pytest.approx(0.002) and takeovers == 1


def test_a_process_that_the_system_has_halted_is_replaced_within_20_ms(monkeypatch):
    damped, takeovers = guard(monkeypatch, last_beat=1.531, death=2.0, halted=True)
    assert 1.531 < damped[0] < 1.551 and takeovers == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_stopped_or_dead_process_is_told_from_a_running_one(start):
    process = start("timeit", "import time; time.sleep(60)")
    assert not watchdog._is_halted(process.pid)
    for number, state in ((signal.SIGSTOP, os.WSTOPPED), (signal.SIGKILL, os.WEXITED)):
        process.send_signal(number)
        os.waitid(os.P_PID, process.pid, state | os.WNOWAIT)
        assert watchdog._is_halted(process.pid)


def test_it_sends_nothing_to_a_robot_that_was_never_armed(monkeypatch):
    assert len(guard(monkeypatch, last_beat=0, death=3.0, on_duty=False)[0]) == 0


def test_a_watchdog_that_cannot_start_or_dies_is_noticed():
    with pytest.raises(RunError, match="did not start"):
        watchdog.Watchdog(partial(os._exit, 1), 0.1)
    dog = watchdog.Watchdog(partial(partial, int), 0.1)
    assert dog.check() is None
    os.kill(dog.pid, signal.SIGKILL)
    dog.close()
    assert dog.check() == "the watchdog has died"


class Robot:
    def __init__(self, domain):
        self.network = Network(resolve(domain=domain))
        self.standin = StandIn(self.network, hanging(postures().folded), go2())

    def run_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            self.standin.tick()
            time.sleep(0.002)

    def holding(self):
        return self.standin.command.kp[0] == 40

    def damping(self):
        command = self.standin.command
        return not (command.kp.any() or command.torque.any()) and command.kd.all()


@pytest.fixture
def driven(domain, start, tmp_path):
    robot = Robot(domain)
    bridge = start("tests.bridge.holding", domain, tmp_path)
    robot.run_until(lambda: robot.holding() or bridge.poll() is not None)
    assert robot.holding(), bridge.communicate()
    return robot, bridge


def test_sigkill_ends_in_damping_and_leaves_a_readable_log(driven, tmp_path):
    robot, bridge = driven
    journal = tmp_path / "log.journal"
    robot.run_until(
        lambda: robot.standin.tally.states % 100 == 0 and 2 in load_log(journal)["mode"]
    )
    bridge.kill()
    robot.run_until(robot.damping)
    assert "watchdog: damping" in bridge.communicate(timeout=60)[1]
    log = load_log(journal)
    assert log.meta["outcome"]["reason"] == "the process was killed"
    assert log["command_kp"][-1, 0] == 40


def test_sigstop_ends_in_damping_that_outlasts_the_freeze(driven):
    robot, bridge = driven
    bridge.send_signal(signal.SIGSTOP)
    robot.run_until(robot.damping)
    bridge.send_signal(signal.SIGCONT)
    driven_ticks = []
    robot.run_until(lambda: driven_ticks.append(not robot.damping()) or bridge.poll() is not None)
    # A command that was frozen on its way out may still leave.
    assert robot.damping() and not any(driven_ticks[len(driven_ticks) // 2 :])
    assert "the watchdog took over" in bridge.communicate(timeout=60)[0]
