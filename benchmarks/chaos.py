"""Disturb runs of every engine at random moments, and check that no count changes and no find is lost.

    python benchmarks/chaos.py [--faults 1000] [--seed 1] [--device N] [--only NAME...]

For Linux. Each invocation is a forked coordinator with real workers, in another number and on another kernel.
Checkpoints come every 20 ms, and leases are short, so that faults land inside them.
"""

import argparse
import multiprocessing
import os
import random
import re
import shutil
import signal
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import e2par

MOMENT = 0.02
PATIENCE = 300  # seconds, after which a wait counts as a hang
# With their weights. The run goes on through the first three.
FAULTS = {
    "worker killed": 3,
    "copied": 3,
    "backed up": 2,
    "coordinator killed": 2,
    "all killed": 2,
    "SIGTERM": 1,
    "Ctrl-C": 1,
    "disk full": 1,
    "moved": 1,
    "moved and replaced": 1,
    "deleted and replaced": 1,
    "emptied and replaced": 1,
}


class Trial(NamedTuple):
    start: Callable  # takes the keywords of an invocation
    outcome: Callable  # of a finished run: what no fault may change
    share: float  # of the faults
    lease: float | None = None  # seconds, in place of the pool's
    devices: tuple = ()


def exact(record):
    summary = record.summary
    solutions = sorted(file.read_bytes() for file in summary.solution_files)
    assert len(solutions) == summary.solutions
    counters = [(c.status, c.placements_by_depth, c.backtracks, c.max_placed) for c in summary.corners]
    return counters, solutions, record.passes


def scores(record):
    """A beam that is interrupted makes its pass again, so only finished passes are the same."""
    return [corner.passes_by_worth for corner in record.summary.corners]


def trials(device):
    small = e2par.generate(7, 6, seed=1, frame_colours=3, inner_colours=6)[0]
    large = e2par.generate(12, 12, seed=1, frame_colours=4, inner_colours=12)[0]
    tree = {"find_all": True, "order": "rows", "symmetry": False, "keep_solutions": 10**5, "seed": 1}
    few = {"corners": range(1, 5), "seed": 1}

    def sweep(puzzle, **settings):
        return lambda **invocation: e2par.sweep(puzzle, **settings, **invocation)

    def improve(**invocation):
        return e2par.improve(large, (), seed=1, width=256, passes=20, **invocation)

    found = {
        "tree": Trial(sweep(small, **tree), exact, 35, MOMENT),
        "passes": Trial(sweep(large, restart=3e6, placements=6e7, **few), exact, 20, MOMENT),
        "score": Trial(sweep(large, goal="score", width=1024, passes=25, **few), scores, 25),
        # Its passes start from the best board so far, so their boards depend on timing.
        "improve": Trial(improve, lambda record: record.summary.passes, 10),
    }
    if device is not None:
        smaller = e2par.generate(6, 6, seed=1, frame_colours=3, inner_colours=5)[0]  # it may be a CPU
        found["device"] = Trial(sweep(smaller, **tree), exact, 5, 0.5, (device,))
        beam = sweep(large, goal="score", width=256, passes=10, **few)
        # A device's beam has boards of its own, so there the scores depend on who made each pass.
        found["device-score"] = Trial(beam, lambda record: record.summary.passes, 5, None, (device,))
    return found


def live(begin, options, lease, told, ending):
    """The coordinator's process. It keeps `told` at the finds that its user has been shown."""
    from e2par.running import loop
    from e2par.runs import coordinator
    from e2par.workers.pool import Pool

    def progress(summary):
        told[:] = len(summary.solution_files), summary.best_corner.worth, summary.placements
        if not multiprocessing.parent_process().is_alive():
            stop.set()

    os.setsid()
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    signal.signal(signal.SIGINT, lambda *_: stop.set())
    coordinator.SAVE_SECONDS = loop.PROGRESS_SECONDS = MOMENT
    coordinator.MAX_LOSSES = 1000
    Pool.job_seconds = lease or Pool.job_seconds
    ending.send("ready")
    try:
        begin(progress=progress, stop=stop, **options)
        ending.send("stopped" if stop.is_set() else "finished")
    except e2par.E2parError as error:
        ending.send(str(error)[:2000])


class Invocation:
    def __init__(self, trial, run, dice):
        import psutil

        from e2par._core import KERNELS

        fork, self.run, self.dice = multiprocessing.get_context("fork"), run, dice
        options = {"kernel": dice.choice(KERNELS), "devices": trial.devices}
        options["workers"] = dice.choice([0, 0, 1] if trial.devices else [1, 1, 2, 3])
        if (run / "run.sqlite").exists():
            begin = lambda **options: e2par.resume(run, **options)  # noqa: E731
        else:
            begin, options["out"] = trial.start, run
        self.told, (self._ending, end) = fork.RawArray("q", [0, -1, -1]), fork.Pipe(duplex=False)
        self._child = fork.Process(target=live, args=(begin, options, trial.lease, self.told, end))
        self._child.start()
        end.close()
        self._ending.recv()
        self.process = psutil.Process(self._child.pid)

    @property
    def over(self):
        return self._ending.poll()

    def await_progress(self):
        seen, deadline = set(), time.monotonic() + PATIENCE
        while len(seen - {-1}) < 2 and not self.over:
            assert time.monotonic() < deadline, "no progress"
            seen.add(self.told[2])
            time.sleep(0.005)
        time.sleep(self.dice.uniform(0, 2 * MOMENT))

    def workers(self):
        import psutil

        with suppress(psutil.Error):
            return [
                child for child in self.process.children() if "resource_tracker" not in str(child.cmdline())
            ]
        return []

    def pause(self):
        self.process.suspend()
        while self.process.status() not in ("stopped", "zombie"):
            time.sleep(0.001)

    def end(self):
        """How it ended, once every process has gone."""
        import psutil

        self._child.join(PATIENCE)
        assert self._child.exitcode in (0, -signal.SIGKILL), self._child.exitcode
        deadline = time.monotonic() + PATIENCE
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                while os.getsid(process.pid) == self._child.pid and process.status() != "zombie":
                    assert time.monotonic() < deadline, "a worker outlived its coordinator"
                    time.sleep(0.01)
        return self._ending.recv() if self._child.exitcode == 0 else "killed"


def assert_holds(run, told):
    summary = e2par.read_run(run).summary
    assert summary.solutions >= told[0] and summary.best_corner.worth >= told[1], (run, "lost a find")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def copy(invocation, fault, spare):
    """While the run goes on, with no pause."""
    shutil.rmtree(spare, ignore_errors=True)
    told = list(invocation.told)
    if fault == "backed up":
        e2par.back_up(invocation.run, spare)
        assert_holds(spare, told)
    else:
        with suppress(shutil.Error):  # a draft was renamed meanwhile
            shutil.copytree(invocation.run, spare)
        e2par.read_run(spare)


def take_folder(invocation, fault, spare, stranger):
    """Pause the coordinator wherever it is, and take its folder away. Returns how it ended, and the run."""
    run = invocation.run
    shutil.rmtree(spare, ignore_errors=True)
    invocation.pause()
    if fault.startswith("moved"):
        run.rename(spare)
    else:
        shutil.copytree(run, spare)  # in case the run had already ended
        for path in [run] if fault.startswith("deleted") else list(run.glob("[!.]*")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    if fault.endswith("replaced"):
        e2par.back_up(stranger, run)
    before = contents(run)
    invocation.process.resume()
    ending = invocation.end()
    assert contents(run) == before, "it touched another run"
    rescued = re.search("is saved in (.*), ready", ending)
    assert rescued or ending == "finished", ending
    shutil.rmtree(run, ignore_errors=True)
    Path(rescued[1] if rescued else spare).rename(run)
    return ending


def strike(invocation, fault, spare, stranger):
    """Returns how the invocation ended, or None if it goes on."""
    import psutil

    pid, expected = invocation.process.pid, "stopped|killed"
    if fault in ("copied", "backed up"):
        return copy(invocation, fault, spare)
    if "moved" in fault or "replaced" in fault:
        return take_folder(invocation, fault, spare, stranger)
    with suppress(psutil.Error, ProcessLookupError, IndexError):
        if fault == "worker killed":
            invocation.dice.choice(invocation.workers()).kill()
        elif fault == "disk full":
            invocation.process.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
            expected = ".*cannot write to the run folder"
        elif fault in ("all killed", "Ctrl-C"):
            os.killpg(pid, signal.SIGINT if fault == "Ctrl-C" else signal.SIGKILL)
        else:
            os.kill(pid, signal.SIGTERM if fault == "SIGTERM" else signal.SIGKILL)
    if fault == "worker killed":
        return None
    ending = invocation.end()
    assert re.match(f"finished|{expected}", ending), (fault, ending)
    return ending


def survive(trial, folder, faults, dice):
    """Finish disturbed runs until `faults` have struck. Returns the faults by kind, and the runs."""
    calm, struck, spare = folder / "calm", Counter(), folder / "spare"
    assert Invocation(trial._replace(lease=None, devices=()), calm, dice).end() == "finished"
    expected = trial.outcome(e2par.read_run(calm))
    for runs in count(1):
        run, ending = folder / f"run-{runs}", None
        while ending != "finished":
            trial = trial if struck.total() < faults else trial._replace(lease=None)
            invocation, ending = Invocation(trial, run, dice), None
            while ending is None and struck.total() < faults:
                (fault,) = dice.choices(list(FAULTS), list(FAULTS.values()))
                if "killed" in fault and fault != "worker killed" and dice.random() < 0.3:
                    time.sleep(dice.uniform(0, 0.1))  # while it opens the folder, or its workers start
                else:
                    invocation.await_progress()
                if invocation.over:
                    break
                if fault == "worker killed" and not invocation.workers():
                    continue
                ending = strike(invocation, fault, spare, calm)
                struck[fault] += ending != "finished"
            if ending is None:
                ending = invocation.end()
                assert ending == "finished", ending
            if invocation.told[2] >= 0:
                assert_holds(run, invocation.told)
            if ending != "finished" and (spare / "run.sqlite").exists() and dice.random() < 0.2:
                shutil.rmtree(run)  # a copy, or a folder that was moved, must finish exactly too
                spare.rename(run)
        assert trial.outcome(e2par.read_run(run)) == expected, (run, "a count changed")
        shutil.rmtree(spare, ignore_errors=True)
        if struck.total() >= faults:
            break
    return struck, runs


def main():
    from e2par.folder import checkpoints

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", type=int, help="an OpenCL device to try too")
    parser.add_argument("--only", nargs="+", help="tree, passes, score, improve, device or device-score")
    given, total = parser.parse_args(), Counter()
    chosen = {name: trial for name, trial in trials(given.device).items() if name in (given.only or [name])}
    checkpoints.RECORDS, checkpoints.FOLD_RATIO = 4, 0.5  # so that faults land in every kind of write
    for name, trial in chosen.items():
        faults = round(given.faults * trial.share / sum(each.share for each in chosen.values()))
        with tempfile.TemporaryDirectory() as folder:
            dice = random.Random(f"{given.seed} {name}")
            struck, runs = survive(trial, Path(folder), faults, dice)
        print(f"{name}: {struck.total()} faults; all {runs} runs ended as the calm one did", flush=True)
        total += struck
    print(f"{total.total()} faults changed no count and lost no find:", dict(total.most_common()))


if __name__ == "__main__":
    main()
