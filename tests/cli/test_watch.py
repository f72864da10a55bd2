"""The keys of a live run, and `e2par watch`."""

import json
import os
import select
import shutil
import signal
import subprocess
import threading
from contextlib import ExitStack, nullcontext
from pathlib import Path

import psutil
import pytest
from runs.support import ENDLESS, command, e2par_run, puzzle_file, until, workers_of
from views.synthetic import summary_of

import e2par
from e2par.cli.watching import Watch
from e2par.engines.gpu import unused
from e2par.folder.store import Store
from e2par.folder.tailing import follow
from e2par.views.live.stream import LEAVE

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "restarts"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    puzzle_file(ENDLESS)


def contents(run):
    return {p: (p.is_file() and p.read_bytes(), p.stat().st_mtime_ns) for p in (run, *run.rglob("*"))}


class Job:
    """A command on a terminal of its own."""

    def __init__(self, line, stack):
        self.termios = pytest.importorskip("termios", reason="Windows has no POSIX terminals")
        self.master, self.terminal = os.openpty()
        stack.callback(os.close, self.master)
        stack.callback(os.close, self.terminal)
        self.modes, self.screen = self.termios.tcgetattr(self.terminal), b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.terminal)
        self.process = stack.enter_context(subprocess.Popen(command(line), preexec_fn=self.begin, **streams))
        stack.callback(self.process.kill)

    @staticmethod
    def begin():
        os.setpgid(0, 0)
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)

    def shows(self, text):
        while select.select([self.master], [], [], 0)[0]:
            self.screen += os.read(self.master, 1 << 16)
        return text.encode() in self.screen

    @property
    def has_keys(self):
        return self.termios.tcgetattr(self.terminal) != self.modes

    def press(self, keys):
        until(lambda: self.shows("") and self.has_keys)
        os.write(self.master, keys.encode())

    def end(self):
        until(lambda: self.shows(LEAVE) and self.process.poll() is not None)
        assert self.shows("") and not self.has_keys
        return self.process.returncode


@pytest.fixture
def job():
    with ExitStack() as stack:
        yield lambda line: Job(line, stack)


def test_p_rests_the_workers_and_q_saves_and_stops(job):
    sweep = job("sweep tiles.txt --out run --workers 1 --corners 1,2")
    sweep.press("p")
    until(lambda: sweep.shows("paused"))
    (worker,) = workers_of(sweep.process.pid)
    until(lambda: worker.cpu_percent(0.5) == 0 and worker.status() == psutil.STATUS_SLEEPING)
    rested = worker.cpu_times().user
    sweep.press("p")
    until(lambda: sweep.shows("") and worker.cpu_times().user > rested + 0.2)
    sweep.press("q")
    assert sweep.end() == 0
    assert sweep.shows(f"Placements    {e2par.read_run('run').summary.placements:,}")
    assert sweep.shows("\x1b]8;;https://")


def test_ctrl_z_and_ctrl_c_give_the_keyboard_back_with_nothing_left_to_read(job):
    sweep = job("solve tiles.txt --workers 1")
    sweep.press("j")
    sweep.process.send_signal(signal.SIGTSTP)
    until(lambda: sweep.shows(LEAVE) and psutil.Process(sweep.process.pid).status() == psutil.STATUS_STOPPED)
    assert not sweep.has_keys
    sweep.process.send_signal(signal.SIGCONT)
    sweep.press("ls\n")
    sweep.process.send_signal(signal.SIGINT)
    assert sweep.end() == 130
    assert not select.select([sweep.terminal], [], [], 0)[0] and not sweep.shows("ls\r\n")


@pytest.mark.parametrize(
    ("scheduler", "chosen", "notices"), [(None, False, 1), (None, True, 0), ("there", False, 0)]
)
def test_an_unused_gpu_is_mentioned_once(scheduler, chosen, notices, monkeypatch, capfd):
    monkeypatch.setattr(unused, "unused_gpu", lambda: nullcontext(lambda: "Card is idle"))
    watch = Watch({"gpu": None, "devices": None, "scheduler": scheduler})
    for _ in range(4):
        watch.progress(summary_of(rate=0, devices_chosen=chosen))
    watch.__exit__()
    until(lambda: not any(thread.name == "e2par-draw" for thread in threading.enumerate()))
    assert capfd.readouterr().err.count("Card is idle") == notices


@pytest.mark.parametrize("gpu", [None, False])
def test_a_choice_of_devices_is_remembered(gpu):
    e2par.solve(ENDLESS, placements=1, workers=1, out="run", gpu=gpu)
    seen = []
    e2par.resume("run", placements=10**6, progress=seen.append)
    assert {summary.devices_chosen for summary in seen} == {gpu is not None}


def test_q_leaves_a_watched_run_as_it_is(job):
    run = Path(shutil.copytree(FORMAT_1, "e2par-runs/old"))
    with Store.open(run):
        before, watch = contents(run), job("watch")
        until(lambda: watch.shows("e2par watch"))
        watch.press("q")
        assert watch.end() == 0 and watch.shows("The run goes on")
        assert contents(run) == before


def test_a_run_that_has_ended_is_only_reported():
    run = Path(shutil.copytree(FORMAT_1, "run"))
    before, done = contents(run), e2par_run("watch run --json")
    assert json.loads(done.stdout)["placements"] == e2par.read_run(run).summary.placements
    assert done.returncode == 0 and contents(run) == before
    refused = e2par_run("watch")
    assert refused.returncode == 2 and "no run under" in refused.stderr


def test_following_a_score_run_ends_when_it_does():
    line = command("solve tiles.txt --goal score --workers 1 --out run --json")
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            until(Path("run/best-link.txt").exists)
            seen = []
            last = follow(
                Path("run"), lambda summary: (seen.append(summary), process.terminate()), threading.Event()
            )
        finally:
            process.terminate()
        assert seen[0].status == "running" and seen[0].best_score and seen[0].rate
        assert last.status != "running" and last.best_score >= seen[0].best_score
        if os.name == "posix":  # elsewhere it was killed, and has printed nothing
            assert json.load(process.stdout)["best_score"] == last.best_score
