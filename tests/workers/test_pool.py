"""Real worker processes."""

import errno
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from textwrap import dedent

import pytest
from runs.saboteurs import Misfortune, Whereabouts
from runs.support import ENDLESS, SMALL, plain_search, until, workers_of

import e2par
from e2par.system import native, processes
from e2par.workers import pool
from e2par.workers.cpus import cores_first
from e2par.workers.driver import Joined, Returned

PLAIN = {"find_all": True, "order": "rows", "symmetry": False, "workers": 1}
BALLAST = bytes(range(256)) * (1 << 15)  # more than a socket holds


@pytest.fixture(autouse=True)
def _no_worker_is_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = workers_of(os.getpid())
    yield
    assert set(workers_of(os.getpid())) <= set(before)


def sabotage(monkeypatch, kinds):
    """Swap leases for misfortunes, while `kinds` lasts."""
    real = pool.Pool.lend

    def lend(self, worker, job):
        kind = next(kinds, None)
        monkeypatch.setattr(pool, "HANG_SECONDS", 0.3 if kind in ("freezes", "stalls in a message") else 60)
        real(self, worker, Misfortune(kind) if kind else job)

    def start(self, seat):
        monkeypatch.setattr(pool, "HANG_SECONDS", 60)
        real_start(self, seat)

    real_start = pool.Pool._start
    monkeypatch.setattr(pool.Pool, "lend", lend)
    monkeypatch.setattr(pool.Pool, "_start", start)


def test_workers_that_die_fail_or_hang_are_replaced_and_their_leases_count_once(monkeypatch):
    sabotage(monkeypatch, iter(["dies", "raises", "freezes", "stalls in a message"]))
    summary = e2par.solve(SMALL, **PLAIN)
    assert (summary.status, summary.workers_lost) == ("exhausted", 4)
    assert summary.placements_by_depth == plain_search(SMALL).by_depth
    causes = ["exited with code 9", "MemoryError: none left", "hung for", "hung for"]
    assert all(cause in incident for cause, incident in zip(causes, summary.incidents, strict=True))


def test_a_poison_part_fails_the_run_and_can_be_resumed(monkeypatch):
    sabotage(monkeypatch, iter(["dies"] * 5))
    with pytest.raises(e2par.RunError, match="lost 5 workers in a row"):
        e2par.solve(SMALL, out="run", **PLAIN)
    assert e2par.read_run("run").summary.status == "stopped"
    assert e2par.resume("run", workers=1).placements_by_depth == plain_search(SMALL).by_depth


def test_workers_that_cannot_start_fail_the_run(monkeypatch):
    monkeypatch.setattr(pool, "MAX_FAILED_STARTS", 1)
    monkeypatch.setattr(pool.protocol, "__name__", "e2par.missing")
    with pytest.raises(e2par.RunError, match="keep dying as they start; the last exited with code 1"):
        e2par.solve(SMALL, **PLAIN)


@pytest.mark.parametrize("refusals", [3, 1000])
def test_a_process_that_the_system_refuses_is_asked_for_again(monkeypatch, refusals):
    start, left = processes.start_python, iter(range(refusals, 0, -1))

    def grudging(*arguments, **options):
        if next(left, 0):
            raise OSError(errno.EAGAIN, "Try later")
        return start(*arguments, **options)

    monkeypatch.setattr(processes, "start_python", grudging)
    if refusals < pool.MAX_FAILED_STARTS:
        assert e2par.solve(SMALL, **PLAIN).placements_by_depth == plain_search(SMALL).by_depth
    else:
        with pytest.raises(e2par.RunError, match="the last could not be made: Try later"):
            e2par.solve(SMALL, **PLAIN)


def joined(workers, count):
    events = []
    until(lambda: events.extend(workers.poll(0.1)) or len(events) == count, seconds=300)
    assert all(isinstance(event, Joined) for event in events)
    return [event.worker for event in events]


def test_long_messages_pass_both_ways_whatever_the_default_socket_timeout():
    socket.setdefaulttimeout(30)
    try:
        with closing(pool.Pool(1, "portable")) as workers:
            workers.lend(*joined(workers, 1), Misfortune("bulky", BALLAST))
            assert until(lambda: workers.poll(0.1), pause=0)[0].result == BALLAST * 2
    finally:
        socket.setdefaulttimeout(None)


def test_a_worker_that_reads_nothing_holds_up_no_other():
    with closing(pool.Pool(2, "portable")) as workers:
        deaf, other = joined(workers, 2)
        workers.lend(deaf, Misfortune("freezes"))
        workers.lend(deaf, Misfortune("bulky", BALLAST))
        workers.lend(other, Misfortune("bulky", b"x"))
        assert until(lambda: workers.poll(0.1)) == [Returned(other, b"xx")]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows waits for 64 handles at most")
def test_more_than_64_workers(monkeypatch):
    monkeypatch.setattr(pool, "HANG_SECONDS", 300)
    with closing(pool.Pool(70, "portable")) as workers:
        assert len(set(joined(workers, 70))) == 70


def test_more_workers_than_the_system_allows_are_refused(monkeypatch):
    monkeypatch.setattr(native, "MAX_CHILDREN", 3)
    with pytest.raises(e2par.InputError, match="3 workers at most"):
        e2par.sweep(SMALL, workers=4)


@pytest.mark.skipif(not processes.CAN_PIN, reason="this system cannot pin")
def test_pin_and_nice_reach_the_workers_alone(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    own, lowest = Whereabouts().run(), getattr(subprocess, "IDLE_PRIORITY_CLASS", 19)
    with closing(pool.Pool(2, "portable", pin=True, nice=True)) as workers:
        found = []
        for worker in joined(workers, 2):
            workers.lend(worker, Whereabouts())
            found.append(until(lambda: workers.poll(0.1))[0].result)
    assert sorted(found) == sorted(([cpu], lowest) for cpu in (cores_first(own[0]) * 2)[:2])
    assert Whereabouts().run() == own


@pytest.mark.skipif(not processes.CAN_PIN, reason="this system cannot pin")
def test_pinned_runs_take_different_cpus_and_spare_workers_float(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    allowed = native.allowed_cpus()[:2]
    monkeypatch.setattr(native, "allowed_cpus", lambda: allowed)

    def whereabouts(runs):
        with ExitStack() as stack:
            for _ in range(runs):
                workers = stack.enter_context(closing(pool.Pool(1, "portable", pin=True)))
                workers.lend(*joined(workers, 1), Whereabouts())
                yield until(partial(workers.poll, 0.1))[0].result[0]

    assert list(whereabouts(len(allowed) + 1)) == [*([cpu] for cpu in allowed), Whereabouts().run()[0]]
    assert list(whereabouts(1)) == [allowed[:1]]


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


def script(text, **options):
    Path("script.py").write_text(dedent(text))
    done = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, timeout=200, **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_a_script_needs_no_main_guard_and_keeps_its_main_module_while_threads_sweep():
    printed = script("""
        import sys, e2par
        from concurrent.futures import ThreadPoolExecutor
        print("start")
        main, puzzle, sweep, seen = sys.modules["__main__"], e2par.generate(4, 4)[0], e2par.sweep, set()

        def search(out):
            sys.setprofile(lambda *_: seen.add(sys.modules["__main__"] is main))
            return sweep(puzzle, workers=2, out=out).status

        with ThreadPoolExecutor(2) as threads:
            print(*threads.map(search, "ab"), *seen)
    """)
    assert printed == ["start", "solved", "solved", "True"]


def test_workers_import_nothing_from_the_current_folder():
    """The traps are laid once the caller has its own modules, and lie on every path that could find them."""
    printed = script(
        """
        import pathlib, sys, e2par
        puzzle = e2par.generate(4, 4)[0]
        e2par.sweep(puzzle, workers=1)
        for name in ("select", "pickle", "socket", "typing", "sitecustomize", "e2par"):
            pathlib.Path(f"{name}.py").write_text("open('sprung', 'w'); raise SystemExit(3)")
        sys.path.insert(0, "")
        print(e2par.sweep(puzzle, workers=1).status)
        """,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([".", str(Path(e2par.__file__).parents[1])])},
    )
    assert printed == ["solved"] and not Path("sprung").exists()


def test_a_sweep_may_run_inside_a_multiprocessing_pool():
    printed = script("""
        import multiprocessing, e2par

        def search(out):
            return e2par.sweep(e2par.generate(4, 4)[0], workers=1, out=out).status

        if __name__ == "__main__":
            with multiprocessing.Pool(1) as pool:
                print(pool.apply(search, ["a"]))
    """)
    assert printed == ["solved"]
