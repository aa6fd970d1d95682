"""A `Listener` in a process of its own. A thread would hold Python's lock while it decoded."""

import os
import pickle
import select
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress

from sbip.bridge.dds.address import Address
from sbip.bridge.maps.source import MapSource, Sighting

_POLL = 0.004  # s
_NICENESS = 5


class MapProcess:
    def __init__(self, address: Address, source: MapSource) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # away from the terminal's Ctrl-C
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._process.stdin.write(pickle.dumps((address, source)))
        self._process.stdin.flush()
        self._answers = self._process.stdout
        self._news: deque[Sighting | str] = deque(maxlen=1)
        self._thread = threading.Thread(target=self._receive, name="maps", daemon=True)
        self._thread.start()

    def __call__(self, now: float) -> Sighting | str | None:
        """What has come since the last call, on the clock of the reading just taken `now`."""
        news = self._news.pop() if self._news else None
        return on_clock(news, now - time.monotonic())

    def close(self) -> None:
        self._process.kill()
        self._thread.join()
        with self._process:
            pass

    def _receive(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._news.append(pickle.load(self._answers))
        self._news.append("the process that reads them has ended")


def on_clock(news: Sighting | str | None, offset: float) -> Sighting | str | None:
    if not isinstance(news, Sighting):
        return news
    then = news.seen.time + offset
    object.__setattr__(news.seen, "time", then)  # it is ours alone, and a copy would cost the tick
    return Sighting(news.seen, news.packed | {"time": then})


def _main() -> None:
    """It ends when its standard input closes, however the bridge dies."""
    from sbip.bridge.dds.network import Network
    from sbip.bridge.maps.listener import Listener

    os.nice(_NICENESS)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library may print
    with suppress(EOFError, BrokenPipeError), answers:
        address, source = pickle.load(sys.stdin.buffer)
        listener = Listener(Network(address), source)
        while not select.select([sys.stdin], [], [], _POLL)[0]:
            if (news := listener.poll()) is not None:
                pickle.dump(news, answers)
                answers.flush()


if __name__ == "__main__":
    _main()
