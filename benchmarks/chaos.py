"""Kill exhaustive sweeps at random moments, and check that they end exactly as an undisturbed one does.

    python benchmarks/chaos.py [KILLS] [SEED]

Each invocation has another number of workers and another kernel. Checkpoints come every 20 ms in place of
every 5 s, so that kills land inside them.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

import e2par
from e2par._core import KERNELS
from e2par.formats.e2rs import tiles_text

E2PAR = (
    "from e2par.runs import coordinator; coordinator.SAVE_SECONDS = coordinator.SAVE_BEST_SECONDS = 0.02;"
    "from e2par.__main__ import main; main()"
)
SWEEP = ["--all", "--order", "rows", "--no-symmetry", "--keep-solutions", "100000"]
BLOWS = ["worker", "worker", "coordinator", "whole job", "whole job", "SIGTERM", "Ctrl-C"]
COUNTERS = ("id", "status", "placements_by_depth", "backtracks", "solutions", "max_placed")


def start(*arguments):
    command = [sys.executable, "-c", E2PAR, *map(str, arguments), "--json"]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )


def outcome(output):
    """Each corner's counters, and the files of every solution."""
    result = json.loads(output)
    assert result["status"] == "exhausted"
    files = sorted(file.read_bytes() for file in Path(result["run"], "solutions").glob("solution-*"))
    return [[corner[name] for name in COUNTERS] for corner in result["corners"]], files


def workers_of(process):
    with suppress(psutil.Error):
        return [
            child
            for child in psutil.Process(process.pid).children()
            if "workers.worker" in str(child.cmdline())
        ]
    return []


def await_moment(process, dice):
    """Mostly, once the workers have searched for a while; sometimes, while everything starts."""
    if dice.random() < 0.15:
        time.sleep(dice.random())
        return
    searched = dice.uniform(0.05, 0.25)  # CPU seconds, so that a busy machine gets as far
    while process.poll() is None:
        with suppress(psutil.Error):
            if any(worker.cpu_times().user > searched for worker in workers_of(process)):
                return
        time.sleep(0.01)


def strike(process, blow, dice):
    """Whether there was anything to hit."""
    workers = workers_of(process)
    if process.poll() is not None or (blow == "worker" and not workers):
        return False
    with suppress(ProcessLookupError, psutil.Error):
        if blow == "worker":
            dice.choice(workers).kill()
        elif blow in ("whole job", "Ctrl-C"):
            os.killpg(process.pid, signal.SIGINT if blow == "Ctrl-C" else signal.SIGKILL)
        else:
            process.send_signal(signal.SIGTERM if blow == "SIGTERM" else signal.SIGKILL)
    return True


def survive(puzzle, folder, kills, seed, slowest=None):
    """Run disturbed sweeps until SIGKILL has been sent `kills` times, and return the blows by kind."""
    dice, blows, tiles = random.Random(seed), Counter(), folder / "tiles.txt"
    tiles.write_text(tiles_text(puzzle))
    expected = outcome(start("sweep", tiles, *SWEEP, "--out", folder / "calm").communicate()[0])

    def due():
        return blows["worker"] + blows["coordinator"] + blows["whole job"] < kills

    for number in count():
        run, code = folder / f"run-{number}", None
        while code != 0:
            exists = (run / "run.sqlite").exists()
            arguments = (
                ["resume", run] if exists else ["sweep", tiles, *SWEEP, "--out", run, "--seed", number]
            )
            process = start(
                *arguments, "--workers", dice.choice([1, 2, 3, 5]), "--kernel", dice.choice(KERNELS)
            )
            blow, struck = "worker", False
            while blow == "worker" and due() and process.poll() is None:
                await_moment(process, dice)
                struck = strike(process, blow := dice.choice(BLOWS), dice)
                blows[blow] += struck
            since = time.monotonic()
            output = process.communicate()[0]  # which also waits for the workers, as they share the pipe
            code = process.returncode
            assert code in (0, 130, 143) or (code < 0 and struck), (arguments, code)
            if slowest is not None and struck and blow != "worker":
                slowest[blow] = max(slowest[blow], round(time.monotonic() - since, 2))
        assert outcome(output) == expected, run
        if not due():
            return blows
    return None


if __name__ == "__main__":
    kills, seed = map(int, [*sys.argv[1:], *("100", "1")[len(sys.argv) - 1 :]])
    puzzle, slowest = e2par.generate(7, 6, seed=1, frame_colours=3, inner_colours=6)[0], Counter()
    with tempfile.TemporaryDirectory() as folder:
        blows = survive(puzzle, Path(folder), kills, seed, slowest)
        calm, runs = e2par.read_run(Path(folder, "calm")).summary, len(list(Path(folder).glob("run-*")))
    print(f"{runs} sweeps ended with {calm.placements:,} placements and {calm.solutions:,} solutions")
    print("Blows:", dict(blows))
    print("Longest wait until every process was gone, in seconds:", dict(slowest))
