"""Calls spread over this machine's cores or a Dask cluster. One that dies takes no other along."""

import logging
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from sbip.core.errors import InputError, RunError, import_extra, one_line
from sbip.soil.laws import LAWS

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_CONNECT_SECONDS = 10

Finished = Generator[tuple[int, Any], None, None]


@dataclass(frozen=True)
class Crash:
    """Stands in for the result of a call that raised, or whose process died."""

    reason: str


_DIED = Crash("its process died")


@dataclass(frozen=True)
class Workers:
    """`jobs` local processes (one per core if None), or the Dask cluster at `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None
    say: Callable[[str], None] = warnings.warn
    """Is told what the user should know."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"jobs must be 1 or more, or -1 for every core, not {self.jobs}")

    def map(self, function: Callable[[Any], Any], items: Mapping[int, Any]) -> Finished:
        """Each item's key with its result or a Crash, as they finish."""
        function = partial(_with_laws, dict(LAWS), function)
        if self.scheduler is not None:
            return _on_cluster(function, items, self.scheduler, self.say)
        return _on_cores(function, items, cpu_count() if self.jobs in (None, -1) else self.jobs)


def _with_laws(laws: Mapping[str, Any], function: Callable[[Any], Any], item: Any) -> Any:
    LAWS.update(laws)  # those that the user registered are in the first process alone
    return function(item)


def _guarded(function: Callable[[Any], Any], item: Any) -> Any:
    try:
        return function(item)
    except Exception as error:
        return Crash(one_line(error))


def _prepare_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    os.dup2(2, 1)  # the parent's standard output may be promised to JSON
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _new_pool() -> Any:
    return ProcessPoolExecutor(
        1, initializer=_prepare_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )


def _on_cores(function: Callable[[Any], Any], items: Mapping[int, Any], jobs: int) -> Finished:
    # A pool for each process: in a shared pool, one death fails every call under way.
    waiting = list(reversed(list(items)))
    pools = [_new_pool() for _ in range(min(jobs, len(items)))]
    idle = list(range(len(pools)))
    running: dict[Any, tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                key, lane = waiting.pop(), idle.pop()
                running[pools[lane].submit(_guarded, function, items[key])] = key, lane
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                key, lane = running.pop(future)
                try:
                    result = future.result()
                except BrokenExecutor:
                    result = _DIED
                    pools[lane].shutdown(kill_workers=True)
                    pools[lane] = _new_pool()
                idle.append(lane)
                yield key, result
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


def _unpacked(call: bytes) -> Any:
    """Unpacked here and not by Dask, whose scheduler would need the user's modules too."""
    return _guarded(*pickle.loads(call))


def _on_cluster(
    function: Callable[[Any], Any],
    items: Mapping[int, Any],
    address: str,
    say: Callable[[str], None],
) -> Finished:
    distributed = import_extra("distributed", "cluster")
    dumps = import_extra("cloudpickle", "cluster").dumps
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs tracebacks
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None

    def results(keys: Iterable[int]) -> Finished:
        calls = {
            client.submit(_unpacked, dumps((function, items[key])), pure=False): key for key in keys
        }
        # Polled, because Dask's own waits can outlast the scheduler for ever.
        while calls:
            if client.status != "running":
                raise ConnectionError("its scheduler has gone")
            for future in [each for each in calls if each.done()]:
                try:
                    result = future.result(_CONNECT_SECONDS * 6)
                except distributed.KilledWorker:
                    result = _DIED
                yield calls.pop(future), result
            time.sleep(0.05)

    try:
        with client:
            if items and not client.nthreads():
                say(f"the cluster at {address} has no workers yet; waiting for one")
            # Dask blames every call that a dying worker held, so suspects are tried again alone.
            suspects = []
            for key, result in results(items):
                if result is _DIED:
                    suspects.append(key)
                else:
                    yield key, result
            for key in suspects:
                yield from results([key])
    except Exception as error:
        lost = isinstance(error, CancelledError | OSError) or "Closed" in type(error).__name__
        cause = "was lost" if lost else "cannot run this; it needs the same sbip and modules"
        raise RunError(
            f"the cluster at {address} {cause} ({one_line(error):.200}); "
            "the same command goes on from here"
        ) from None
