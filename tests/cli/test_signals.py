"""Every way of ending a live `e2par sweep`."""

import json
import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from runs.support import ENDLESS, command, e2par_run, gone, puzzle_file, until, workers_of

import e2par
from e2par.cli.watching import Watch
from e2par.views.live.stream import END_FRAME, ENTER, LEAVE

pty = pytest.importorskip(
    "pty", reason="POSIX signals; tests/system/test_windows.py has the console's events"
)

SWEEP = "sweep tiles.txt --out run --workers 2 --corners 1,2"

# Signals its whole job again as it recalls the leases, as it ends the workers, and as it prints the result.
SIGNALS_AGAIN = """
import os
from e2par.cli import results
from e2par.workers.pool import Pool

def signalling(function):
    return lambda *arguments: os.killpg(0, {number}) or function(*arguments)

Pool.recall, Pool.close, results.as_json = map(signalling, (Pool.recall, Pool.close, results.as_json))
"""

# Finds an hour gone when it is continued, and says when it has polled its workers since.
WAKES_LATE = """
import pathlib, signal
from e2par.workers import patrol
from e2par.workers.pool import Pool

def poll(pool, timeout, real=Pool.poll):
    events = real(pool, timeout)
    pathlib.Path("polled").touch()
    return events

def wake(*_, real=patrol.monotonic):
    patrol.monotonic, Pool.poll = lambda: real() + 3600, poll

signal.signal(signal.SIGCONT, wake)
"""


def sweep_after(prelude):
    program = f"{prelude}\nfrom e2par.__main__ import main\nmain()"
    return [sys.executable, "-c", program, *SWEEP.split(), "--json"]


def hear_hang_ups():
    """If the tests run under `nohup`, their children inherit its ignored SIGHUP."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    puzzle_file(ENDLESS)
    started = []

    def start(arguments=None, preexec_fn=hear_hang_ups, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True} | options
        arguments = arguments or command(f"{SWEEP} --json")
        started.append(subprocess.Popen(arguments, text=True, preexec_fn=preexec_fn, **options))
        return started[-1]

    yield start
    for process in started:
        with process, suppress(OSError):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def searching(process):
    """Wait until both workers have searched for a while, and return the whole family."""
    until(lambda: len(workers_of(process.pid)) == 2 and list(Path("run").glob("best/*.clues")))
    return psutil.Process(process.pid).children(recursive=True)


def assert_saved(family):
    until(lambda: all(map(gone, family)))
    summary = e2par.read_run("run").summary
    assert summary.placements and summary.status == "stopped"
    return summary


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda n: n.name)
def test_a_signal_to_the_whole_job_saves_and_reports_however_often_it_comes(start, number):
    process = start(sweep_after(SIGNALS_AGAIN.format(number=int(number))))
    family = searching(process)
    os.killpg(process.pid, number)
    output, errors = process.communicate(timeout=60)
    saved = assert_saved(family)
    assert process.returncode == 128 + number and "Traceback" not in errors
    assert (json.loads(output)["placements"], saved.workers_lost) == (saved.placements, 0)


@pytest.mark.parametrize("moment", ["loading", "folder made", "worker starting"])
def test_ctrl_c_during_start_up_is_quiet(start, moment):
    process = start([sys.executable, "-X", "importtime", *command(SWEEP)[1:]])
    if moment == "loading":
        next(line for line in process.stderr if "typer" in line)
    else:
        until(Path("run").exists if moment == "folder made" else lambda: workers_of(process.pid))
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and "Traceback" not in errors
    assert not Path("run").exists() or e2par.read_run("run").summary.status == "stopped"


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_saves_and_exits(start, stream):
    process = start()
    family = searching(process)
    getattr(process, stream).close()
    assert process.wait(60) == 141
    assert stream == "stderr" or "Traceback" not in process.stderr.read()
    assert_saved(family)


def test_ctrl_c_that_also_ends_the_reader_exits_with_130(start):
    process = start(command(SWEEP))
    family = searching(process)
    os.killpg(process.pid, signal.SIGINT)
    process.stdout.close()
    assert process.wait(60) == 130
    assert_saved(family)


def test_a_terminal_that_hangs_up_saves_and_exits(start):
    master, terminal = pty.openpty()
    process = start(command(SWEEP), stdout=terminal, stderr=terminal)
    os.close(terminal)
    family = searching(process)
    process.send_signal(signal.SIGHUP)
    os.close(master)
    assert process.wait(60) == 129
    assert_saved(family)


def test_a_hang_up_outranks_the_closed_terminal_that_was_noticed_first():
    watch = Watch({"workers": 1})
    watch._on_closed()
    assert watch.stop.is_set() and watch.exit_code == 141
    watch._on_signal(signal.SIGHUP)
    watch._on_signal(signal.SIGTERM)
    assert watch.exit_code == 129


def test_ctrl_z_gives_the_screen_back_until_the_job_continues(start, monkeypatch):
    def be_a_job():
        os.setpgid(0, 0)  # in a session of its own, the kernel would discard the stop
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)

    def shown(marker):
        while select.select([master], [], [], 0)[0]:
            screen.extend(os.read(master, 1 << 16))
        return screen.count(marker.encode())

    monkeypatch.setenv("TERM", "xterm")
    (master, terminal), screen = pty.openpty(), bytearray()
    with open(master, "rb"), open(terminal, "wb"):
        process = start(stderr=terminal, start_new_session=False, preexec_fn=be_a_job)
        for turn in (1, 2):
            until(lambda turn=turn: shown(ENTER) == turn and screen.endswith(END_FRAME.encode()))
            os.killpg(process.pid, signal.SIGTSTP)
            until(lambda turn=turn: shown(LEAVE) == turn)
            until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
            assert shown(ENTER) == turn and screen.endswith(LEAVE.encode())
            os.killpg(process.pid, signal.SIGCONT)
        process.terminate()
        until(lambda: shown(LEAVE) and process.poll() == 143)


def test_nohup_is_respected(start):
    process = start(["nohup", *command(SWEEP)], stdin=subprocess.DEVNULL)
    searching(process)
    os.killpg(process.pid, signal.SIGHUP)
    process.terminate()  # had the hang-up been heard, it would set the exit code
    assert process.wait(60) == 143


def test_after_sigkill_the_workers_leave_and_no_lock_remains(start):
    process = start()
    family = searching(process)
    rival = e2par_run("resume run")
    assert rival.returncode == 2 and "another e2par process" in rival.stderr
    process.kill()
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert_saved(family)
    assert e2par_run("resume run --time 0.01s --workers 1").returncode == 0


def test_suspending_the_whole_job_is_not_a_hang(start):
    process = start(sweep_after(WAKES_LATE))
    family = searching(process)
    until(lambda: all(worker.cpu_times().user > 0.2 for worker in workers_of(process.pid)))
    os.killpg(process.pid, signal.SIGSTOP)
    until(lambda: all(worker.status() == psutil.STATUS_STOPPED for worker in family))
    process.send_signal(signal.SIGCONT)  # the coordinator wakes first, to silent workers
    until(Path("polled").exists)
    os.killpg(process.pid, signal.SIGCONT)
    process.terminate()
    assert json.loads(process.communicate(timeout=60)[0])["workers_lost"] == 0
    assert_saved(family)


def test_a_lost_worker_is_announced_and_a_frozen_one_does_not_hold_up_the_exit(start):
    process = start()
    family = searching(process)
    until(lambda: all(worker.cpu_times().user > 0.2 for worker in workers_of(process.pid)))
    killed, frozen = workers_of(process.pid)
    frozen.suspend()
    killed.kill()
    assert "signal 9" in next(line for line in process.stderr if "lent again" in line)
    process.terminate()
    assert json.loads(process.communicate(timeout=60)[0])["workers_lost"] == 1
    assert_saved(family)
