"""The Driver contract, on a real cluster."""

import os
import re
import signal
import socket
from contextlib import closing, contextmanager

import pytest
from cluster.jobs import Divide, Wait
from cluster.loopback import HOST, NO_E2PAR, wait_for
from runs.support import posix_only

from e2par._core import KERNELS
from e2par.errors import RunError
from e2par.workers.driver import HOLD, Joined, Lost, Notice, Reported, Returned
from e2par.workers.drivers import open_driver


class Caller:
    def __init__(self, cluster, kernel="auto"):
        self.driver, self.events = open_driver(kernel=kernel, scheduler=cluster.address), []

    def take(self, kind, where=lambda event: True):
        def find():
            self.events += self.driver.poll(0.02)
            return next((each for each in self.events if isinstance(each, kind) and where(each)), None)

        self.events.remove(event := wait_for(find))
        return event

    def occupy(self, worker, ended=None):
        """Start a job that waits, and return the id of its process."""
        self.driver.lend(worker, Wait(ended))
        return self.take(Reported, lambda event: event.worker == worker).progress

    def endings(self):
        return [event for event in self.events if isinstance(event, Returned | Lost)]

    def close(self):
        self.driver.close()


@contextmanager
def patched(cluster, module, name, value):
    """Change what the worker's e2par says of itself."""
    cluster.client.run(exec, f"import {module} as m; m.kept = m.{name}; m.{name} = {value!r}", {})
    try:
        yield
    finally:
        cluster.client.run(exec, f"import {module} as m; m.{name} = m.kept", {})


def test_each_thread_runs_a_job_and_hears_its_own_recall(shared):
    with closing(Caller(shared)) as caller:
        one, two = caller.take(Joined), caller.take(Joined)
        assert (one.kernel, one.host) == (KERNELS[0], socket.gethostname())
        caller.occupy(one.worker), caller.occupy(two.worker)
        caller.driver.recall(two.worker, 7)
        assert caller.take(Returned) == Returned(two.worker, 7)
        caller.driver.recall(one.worker, 1)
        assert caller.take(Returned) == Returned(one.worker, 1)


def test_an_early_recall_is_heard_and_a_late_one_is_not(shared):
    with closing(Caller(shared)) as caller:
        worker = caller.take(Joined).worker
        caller.driver.lend(worker, Wait())
        caller.driver.recall(worker, 3)
        assert caller.take(Returned).result == 3
        caller.driver.recall(worker, 4)
        caller.occupy(worker)
        caller.driver.recall(worker, 5)
        assert caller.take(Returned).result == 5


def test_a_hold_can_be_lifted(shared):
    with closing(Caller(shared)) as caller:
        worker = caller.take(Joined).worker
        process = caller.occupy(worker)
        for signal_sent, heard in ((HOLD, HOLD), (0, process), (HOLD, HOLD)):
            caller.driver.recall(worker, signal_sent)
            caller.events.clear()
            caller.take(Reported, lambda event, heard=heard: event.progress == heard)
        caller.driver.recall(worker, 2)
        assert caller.take(Returned).result == 2


def test_the_scheduler_logs_no_complaint_as_a_run_ends(shared):
    for _ in range(3):
        with closing(Caller(shared)) as caller:
            caller.occupy(caller.take(Joined).worker)
    wait_for(lambda: not any(shared.client.processing().values()))
    assert not re.search("CRITICAL|ERROR", (shared.folder / "0.log").read_text())


def test_a_job_that_raises_is_lost_and_its_thread_joins_again(shared):
    with closing(Caller(shared)) as caller:
        first, second = caller.take(Joined).worker, caller.take(Joined).worker
        caller.driver.lend(first, Divide(0))
        lost = caller.take(Lost)
        assert (lost.worker, lost.suspect) == (first, True) and "ZeroDivisionError" in lost.cause
        third = caller.take(Joined).worker
        assert third not in (first, second)
        caller.driver.lend(third, Divide(1))
        assert caller.take(Returned).result == (2**70, KERNELS[0])


def test_closing_stops_the_jobs_and_leaves_no_task(shared, tmp_path):
    with closing(Caller(shared)) as caller:
        caller.occupy(caller.take(Joined).worker, tmp_path / "ended")
    wait_for((tmp_path / "ended").exists)
    wait_for(lambda: not shared.client.who_has() and not any(shared.client.processing().values()))


@pytest.mark.parametrize(
    ("module", "name", "value", "reason"),
    [
        ("e2par", "__version__", "0.0.1", "it has e2par 0.0.1, not"),
        ("e2par.engines.batch.engine", "ENGINE.version", 0, "batch search version 0, not"),
        (
            "e2par.engines.batch.kernel_names",
            "KERNELS",
            ("neon",),
            "cannot run the portable kernel; it has neon",
        ),
    ],
)
def test_an_incompatible_worker_is_named_and_left_out(shared, module, name, value, reason):
    with patched(shared, module, name, value), closing(Caller(shared, "portable")) as caller:
        notice = caller.take(Notice, lambda notice: notice.text.startswith("left out"))
        assert reason in notice.text and next(iter(shared.client.nthreads())) in notice.text
        assert not any(isinstance(event, Joined) for event in caller.events)


def test_auto_is_the_workers_own_best_kernel(shared):
    with (
        patched(shared, "e2par.engines.batch.kernel_names", "KERNELS", ("portable",)),
        closing(Caller(shared)) as caller,
    ):
        caller.driver.lend(caller.take(Joined).worker, Divide(1))
        assert caller.take(Returned).result[1] == "portable"


@posix_only("it sends SIGSTOP, and a SIGTERM that can be handled")
def test_workers_come_and_go(empty, monkeypatch):
    monkeypatch.setattr("e2par.workers.cluster.CENSUS_SECONDS", 0.1)
    with socket.socket() as spare:
        spare.bind((HOST, 0))
        port = spare.getsockname()[1]
    with closing(Caller(empty)) as caller:
        empty.add_worker("--preload", NO_E2PAR)
        assert "waiting for workers" in caller.take(Notice, lambda notice: "waiting" in notice.text).text
        assert "cannot import e2par" in caller.take(Notice, lambda notice: "left out" in notice.text).text

        # The nanny's next worker has the same address, so Dask may run the old task there.
        nanny = empty.add_worker("--worker-port", port, nanny=True)
        first = caller.take(Joined).worker
        os.kill(caller.occupy(first), signal.SIGKILL)
        lost = caller.take(Lost)
        assert (lost.worker, lost.suspect) == (first, True)

        second = caller.take(Joined).worker
        frozen = caller.occupy(second)
        with monkeypatch.context() as patch:
            patch.setattr("e2par.workers.cluster.HANG_SECONDS", 0.5 - caller.driver.job_seconds)
            os.kill(frozen, signal.SIGSTOP)
            caller.driver.recall(second, 1)
            lost = caller.take(Lost)
        assert lost.worker == second and "silent" in lost.cause
        os.kill(frozen, signal.SIGCONT)

        third = caller.take(Joined).worker
        caller.occupy(third)
        nanny.terminate()
        lost = caller.take(Lost)
        assert (lost.worker, lost.suspect) == (third, False)
        assert len({first, second, third}) == 3 and not caller.endings()

        monkeypatch.setattr("e2par.workers.cluster.SCHEDULER_SILENCE_SECONDS", 0.5)
        empty.scheduler.send_signal(signal.SIGSTOP)
        with pytest.raises(RunError, match="has not answered"):
            caller.take(Joined)
