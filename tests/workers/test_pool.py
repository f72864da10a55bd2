"""Real worker processes."""

import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from runs.saboteurs import Misfortune
from runs.support import ENDLESS, SMALL, plain_search, until, workers_of

import e2par
from e2par.workers import pool
from e2par.workers.cpus import allowed_cpus, cores_first

PLAIN = {"find_all": True, "order": "rows", "symmetry": False, "workers": 1}


@pytest.fixture(autouse=True)
def _no_worker_is_left():
    before = workers_of(os.getpid())
    yield
    assert set(workers_of(os.getpid())) <= set(before)


def sabotage(monkeypatch, kinds):
    """Swap leases for misfortunes, while `kinds` lasts."""
    real = pool.Pool.lend

    def lend(self, worker, job):
        kind = next(kinds, None)
        monkeypatch.setattr(pool, "HANG_SECONDS", 0.3 if kind == "freezes" else 60)
        real(self, worker, Misfortune(kind) if kind else job)

    def start(self, seat):
        monkeypatch.setattr(pool, "HANG_SECONDS", 60)
        real_start(self, seat)

    real_start = pool.Pool._start
    monkeypatch.setattr(pool.Pool, "lend", lend)
    monkeypatch.setattr(pool.Pool, "_start", start)


def test_workers_that_die_fail_or_hang_are_replaced_and_their_leases_count_once(monkeypatch):
    monkeypatch.setattr(pool, "STUCK_MESSAGE_SECONDS", 1)
    sabotage(monkeypatch, iter(["dies", "raises", "freezes", "stalls in a message"]))
    summary = e2par.solve(SMALL, **PLAIN)
    assert (summary.status, summary.workers_lost) == ("exhausted", 4)
    assert summary.placements_by_depth == plain_search(SMALL).by_depth
    causes = ["signal 9", "MemoryError: none left", "hung for", "middle of a message"]
    assert all(cause in incident for cause, incident in zip(causes, summary.incidents, strict=True))


def test_a_poison_part_fails_the_run_and_can_be_resumed(monkeypatch):
    sabotage(monkeypatch, iter(["dies"] * 5))
    with pytest.raises(e2par.RunError, match="lost 5 workers in a row"):
        e2par.solve(SMALL, out="run", **PLAIN)
    assert e2par.read_run("run").summary.status == "stopped"
    assert e2par.resume("run", workers=1).placements_by_depth == plain_search(SMALL).by_depth


def test_workers_that_cannot_start_fail_the_run(monkeypatch):
    monkeypatch.setattr(pool, "MAX_FAILED_STARTS", 1)
    monkeypatch.setattr(pool, "allowed_cpus", lambda: [-1])
    with pytest.raises(e2par.RunError, match="keep dying as they start"):
        e2par.solve(SMALL, pin=True, **PLAIN) if sys.platform == "linux" else pytest.skip("needs pinning")


def test_a_default_socket_timeout_does_not_break_long_messages():
    socket.setdefaulttimeout(30)
    try:
        with closing(pool.Pool(1, "portable")) as workers:
            workers.lend(until(lambda: workers.poll(0.1))[0].worker, Misfortune("bulky"))
            assert len(until(lambda: workers.poll(0.1))[0].result) == 1 << 22
    finally:
        socket.setdefaulttimeout(None)


@pytest.mark.skipif(sys.platform != "linux", reason="needs pinning")
def test_pin_and_nice_reach_the_workers_alone():
    own, others = (allowed_cpus(), os.nice(0)), workers_of(os.getpid())
    with closing(pool.Pool(2, "portable", pin=True, nice=True)) as workers:
        joined = []
        until(lambda: joined.extend(workers.poll(0.1)) or len(joined) == 2)
        found = sorted((w.cpu_affinity(), w.nice()) for w in workers_of(os.getpid()) if w not in others)
    assert found == sorted(([cpu], 19) for cpu in (cores_first(own[0]) * 2)[:2])
    assert (allowed_cpus(), os.nice(0)) == own


def test_ctrl_c_in_a_library_call_saves_and_leaves_the_callers_event_alone():
    def progress(summary):
        if summary.placements:
            signal.raise_signal(signal.SIGINT)

    stop, before = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt, match="saved in run"):
            e2par.sweep(ENDLESS, out="run", workers=1, progress=progress, stop=stop)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler and not stop.is_set()
    finally:
        signal.signal(signal.SIGINT, before)
    assert e2par.read_run("run").summary.placements


def test_a_script_needs_no_main_guard_and_may_sweep_in_a_thread():
    Path("script.py").write_text(
        "import e2par, threading\n"
        "print('start')\n"
        "search = lambda: print(e2par.sweep(e2par.generate(4, 4)[0], workers=2).status)\n"
        "threading.Thread(target=search).start()\n"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=100)
    assert (done.stdout, done.stderr) == ("start\nsolved\n", "")


def test_sweeps_killed_at_random_end_as_an_undisturbed_one_does(tmp_path):
    chaos = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "chaos.py"))
    puzzle = e2par.generate(6, 6, seed=1, frame_colours=3, inner_colours=5)[0]
    assert chaos["survive"](puzzle, tmp_path, kills=6, seed=1).total() >= 6
