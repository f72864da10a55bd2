"""A live `e2par sweep` in a Windows console. tests/cli/test_signals.py does the same for a POSIX terminal."""

import ctypes
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from runs.support import (
    ENDLESS,
    SMALL,
    command,
    e2par_run,
    gone,
    plain_search,
    puzzle_file,
    until,
    workers_of,
)

import e2par

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs a Windows console")

CTRL_BREAK_EVENT, CTRL_CLOSE_EVENT = 1, 2


@pytest.fixture
def start():
    """Sweep in a hidden console, until both workers search. Returns the process, coordinator and workers."""
    started = []

    def start(**options):
        line = command(f"sweep {puzzle_file(ENDLESS)} --out run --workers 2 --corners 1,2 --json")
        started.append(
            process := subprocess.Popen(line, creationflags=subprocess.CREATE_NO_WINDOW, **options)
        )
        until(lambda: len(workers_of(process.pid)) == 2 and list(Path("run").glob("best/*.clues")))
        workers = workers_of(process.pid)
        return process, workers[0].parent(), workers

    yield start
    for process in started:
        with process, suppress(psutil.Error):
            for each in (*psutil.Process(process.pid).children(), process):
                each.kill()


PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def console(process, *action):
    line = [sys.executable, Path(__file__).with_name("windows_console.py"), str(process.pid), *action]
    done = subprocess.run(line, input="", capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


def deliver(event, process):
    """As Windows does it, since no call can ask for a window's closing: run the handlers on a new thread."""
    kernel32, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
    kernel32.OpenProcess.restype = kernel32.CreateRemoteThread.restype = handle
    target = handle(kernel32.OpenProcess(0x1FFFFF, False, process.pid))
    handlers = ctypes.WinDLL("kernelbase").CtrlRoutine
    thread = handle(kernel32.CreateRemoteThread(target, None, None, handlers, handle(event), 0, None))
    assert thread and kernel32.WaitForSingleObject(thread, 60_000) == 0
    kernel32.GetExitCodeThread(thread, ctypes.byref(code := ctypes.c_ulong()))
    if event == CTRL_CLOSE_EVENT and not code.value:  # the handlers returned before the process exited
        kernel32.TerminateProcess(target, 1)


def assert_saved(workers):
    until(lambda: all(map(gone, workers)))
    summary = e2par.read_run("run").summary
    assert summary.placements and (summary.status, summary.workers_lost) == ("stopped", 0)
    return summary


@pytest.mark.parametrize(("way", "code"), [("Ctrl-C", 130), ("Ctrl-Break", 130), ("closing", 143)])
def test_console_events_save_and_report(start, way, code):
    process, coordinator, workers = start(**PIPES)
    with ThreadPoolExecutor(1) as reader:
        printed = reader.submit(process.communicate, timeout=100)
        if way == "Ctrl-C":
            console(coordinator, "ctrl-c")
        else:
            deliver(CTRL_CLOSE_EVENT if way == "closing" else CTRL_BREAK_EVENT, coordinator)
    output, errors = printed.result()
    assert process.returncode == code and b"Traceback" not in errors
    assert json.loads(output)["placements"] == assert_saved(workers).placements


def test_the_dashboard_draws_and_takes_keys(start):
    process, coordinator, workers = start()
    until(lambda: "quit" in console(coordinator, "screen"))
    console(coordinator, "type", "p")
    until(lambda: "paused" in console(coordinator, "screen"))
    console(coordinator, "type", "q")
    assert process.wait(60) == 0
    assert_saved(workers)


def test_watching_a_live_run_leaves_it_running(start):
    process, _, _ = start(**PIPES)
    with subprocess.Popen(command("watch run"), creationflags=subprocess.CREATE_NO_WINDOW) as watcher:
        try:
            until(lambda: "e2par watch" in console(watcher, "screen"))
            console(watcher, "type", "q")
            assert watcher.wait(60) == 0
        finally:
            watcher.kill()
    assert process.poll() is None


def test_a_closed_pipe_saves_and_exits(start):
    process, _, workers = start(**PIPES)
    process.stderr.close()
    process.stdout.read()
    assert process.wait(60) == 141
    assert_saved(workers)


def test_any_command_takes_a_closed_pipe_quietly():
    with subprocess.Popen(command(f"corners {puzzle_file(SMALL)}"), **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 141)


def test_a_run_keeps_the_machine_awake_for_as_long_as_it_lasts():
    def awake():
        ask = ctypes.WinDLL("kernel32").SetThreadExecutionState  # it returns the state that it replaces
        ask(state := ask(ctypes.c_ulong(1 << 31)))
        return bool(state & 1)

    seen = set()
    e2par.solve(SMALL, workers=1, progress=lambda _: seen.add(awake()))
    assert (seen, awake()) == ({True}, False)


def test_even_frozen_workers_die_with_the_coordinator_and_no_lock_remains(start):
    _, coordinator, workers = start(**PIPES)
    rival = e2par_run("resume run")
    assert rival.returncode == 2 and "another e2par process" in rival.stderr
    workers[0].suspend()
    coordinator.kill()
    assert_saved(workers)
    assert e2par_run("resume run --time 0.01s --workers 1").returncode == 0


def test_a_run_folder_may_have_a_unc_path():
    folder = Path("Größe 拼图 #1").absolute()
    shares = [rf"\\localhost\{folder.drive[0]}$", rf"\\?\{folder.drive}"]  # the second is always there
    out = Path(next(share for share in shares if Path(f"{share}\\").exists()) + str(folder)[2:])
    e2par.solve(SMALL, out=out, find_all=True, order="rows", symmetry=False, workers=1, placements=1)
    assert e2par.resume(out, workers=1, placements=10**9).placements_by_depth == plain_search(SMALL).by_depth
    assert e2par.read_run(folder).summary.status == "exhausted"
