import os
import socket
import subprocess
import sys
from types import ModuleType

import pytest

from sbip import InputError, RunError
from sbip.soil.laws import LAWS
from sbip.sweep import workers
from sbip.sweep.workers import Crash, Workers

ITEMS = {0: 4, 1: "die", 2: 0, 5: 2, 7: 1}
EXPECTED = {
    0: 0.25,
    1: Crash("its process died"),
    2: Crash("ZeroDivisionError: division by zero"),
    5: 0.5,
    7: 1.0,
}


@pytest.fixture
def risky():
    """Defined locally, so that it travels by value to processes that cannot import this file."""

    def inverse(item):
        print("chatter")
        return os._exit(9) if item == "die" else 1 / item

    return inverse


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_costs_only_its_own_result(risky, jobs, capfd):
    assert dict(Workers(jobs).map(risky, ITEMS)) == EXPECTED
    assert capfd.readouterr().out == ""


def test_a_cluster_gives_the_same_results(risky, monkeypatch):
    import dask
    from distributed import LocalCluster

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
    ):
        monkeypatch.setitem(sys.modules, "only_here", module := ModuleType("only_here"))
        exec("def make(item): pass", vars(module))
        with pytest.raises(RunError, match=r"same sbip and modules .*No module named 'only_here'"):
            list(Workers(scheduler=cluster.scheduler_address).map(module.make, {0: 1}))
        assert dict(Workers(scheduler=cluster.scheduler_address).map(risky, ITEMS)) == EXPECTED


def test_an_empty_cluster_is_pointed_out_and_a_lost_one_is_one_line(monkeypatch, tmp_path):
    code = """if True:
        import distributed, sys
        cluster = distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        )
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
    """
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 3)
    pipes, said = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}, []
    with subprocess.Popen([sys.executable, "-c", code], text=True, cwd=tmp_path, **pipes) as server:
        address = server.stdout.readline().strip()
        empty = Workers(None, address, lambda text: (said.append(text), server.kill()))
        with pytest.raises(RunError, match="was lost"):
            list(empty.map(abs, {0: 1}))
    assert "no workers yet" in said[0]


def test_a_registered_law_reaches_the_workers(monkeypatch):
    monkeypatch.setitem(LAWS, "mine", lambda: 7)

    def use(name):
        from sbip.soil.laws import LAWS

        return LAWS[name]()

    assert dict(Workers(1).map(use, {0: "mine"})) == {0: 7}


def test_a_scheduler_that_does_not_answer_is_bad_input(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler"):
            list(Workers(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}").map(abs, {0: 1}))
