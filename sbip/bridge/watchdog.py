"""A second process that sends damping when the controller's process is killed or frozen.

The two share a few numbers in a mapped file. The pipe to the watchdog carries nothing after the
start: it closes when the controller dies, however it dies.
"""

import mmap
import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from sbip.core.errors import RunError

_BEAT, _TAKEOVERS, _SIZE = 0, 1, 16
_OFF_DUTY = 0.0
_PERIOD = 0.002
_GLANCE = 0.005
_EXITING = 0x4  # PF_EXITING
_FAREWELL = 2.0  # s of damping after a death, in case packets are lost
_STARTUP = 60.0
_READY = b"ready"


class Watchdog:
    """`connect` is pickled and called in the new process. It gives the function that damps."""

    def __init__(self, connect: Callable[[], Callable[[], None]], timeout: float) -> None:
        with tempfile.TemporaryFile() as file:
            file.truncate(_SIZE)
            self._shared = memoryview(mmap.mmap(file.fileno(), _SIZE)).cast("d")
            # Its own session keeps the terminal's Ctrl-C, Ctrl-Z and hang-up away from it.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(file.fileno()), str(timeout)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[file.fileno()],
                start_new_session=True,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        self._takeovers = 0.0
        assert self._process.stdin is not None and self._process.stdout is not None
        self._lifeline, answers = self._process.stdin, self._process.stdout
        try:
            with answers:
                self._lifeline.write(pickle.dumps(connect))
                self._lifeline.flush()
                if not select.select([answers], [], [], _STARTUP)[0] or answers.read() != _READY:
                    raise RunError("the watchdog did not start")
        except BaseException:
            self._process.kill()
            self.close()
            raise

    @property
    def pid(self) -> int:
        return self._process.pid

    def beat(self) -> None:
        """From the first beat until `rest`, a silence is a fault."""
        self._shared[_BEAT] = time.monotonic()

    def rest(self) -> None:
        self._shared[_BEAT] = _OFF_DUTY

    def check(self) -> str | None:
        """Why the robot must stop. A takeover is told once."""
        if self._process.poll() is not None:
            return "the watchdog has died"
        seen, self._takeovers = self._takeovers, self._shared[_TAKEOVERS]
        return None if seen == self._takeovers else "the controller froze; the watchdog took over"

    def close(self) -> None:
        """Unless `rest` came first, the watchdog damps before it goes."""
        with suppress(OSError):
            self._lifeline.close()
        try:
            self._process.wait(_FAREWELL + 5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _is_halted(pid: int) -> bool:
    """Whether Linux has stopped a process or is ending it. Elsewhere, the timeout must tell.

    A large process takes tens of milliseconds to die, and its pipe closes only at the end.
    """
    try:
        status = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return False
    return not status or status[0] in b"TtZX" or bool(int(status[6]) & _EXITING)


def _guard(
    shared: "memoryview[float]",
    timeout: float,
    damp: Callable[[], None],
    is_halted: Callable[[], bool],
) -> None:
    answered = _OFF_DUTY  # the last beat before the latest takeover
    while True:
        beat = shared[_BEAT]
        silence = 0.0 if beat == _OFF_DUTY else time.monotonic() - beat
        if beat != answered and (silence >= timeout or (silence > _GLANCE and is_halted())):
            answered = beat
            shared[_TAKEOVERS] += 1
        if in_charge := beat == answered != _OFF_DUTY:
            damp()
        if select.select([sys.stdin], [], [], _PERIOD if in_charge else _GLANCE)[0]:
            break
    if shared[_BEAT] == _OFF_DUTY:
        return
    end = time.monotonic() + _FAREWELL
    while time.monotonic() < end:
        damp()
        time.sleep(_PERIOD)
    with suppress(OSError):
        print("sbip watchdog: damping: the controller's process ended", file=sys.stderr)


def _main(descriptor: int, timeout: float) -> None:
    # A service manager signals every process at once. This one ends with its parent anyway.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    answers = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a driver may print
    shared = memoryview(mmap.mmap(descriptor, _SIZE)).cast("d")
    with suppress(EOFError, BrokenPipeError):
        damp = pickle.load(sys.stdin.buffer)()
        os.write(answers, _READY)
        os.close(answers)
        _guard(shared, timeout, damp, partial(_is_halted, os.getppid()))


if __name__ == "__main__":
    _main(int(sys.argv[1]), float(sys.argv[2]))
