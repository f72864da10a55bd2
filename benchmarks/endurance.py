"""Whether memory, checkpoint time and the database stay flat as a run goes on.

    python benchmarks/endurance.py [WORKERS] [HOURS]

The coordinator's figures come from simulated_pool.py, which skips the time spent searching. The worker's come
from a real process whose leases and passes are a few thousand times shorter than usual.
"""

import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import psutil
from simulated_pool import simulate

import e2par
from e2par.puzzle.generate import stand_in
from e2par.running import loop
from e2par.workers.pool import Pool

MB = 1e6
LEASES = 30_000


def coordinator(folder, workers, hours):
    marks = [hours * 360 * tenth for tenth in (1, 3, 10)]

    def observe(summary, pool):
        if marks and summary.seconds >= marks[0]:
            walls, cpus = zip(*pool.checkpoints[-200:], strict=True)
            print(
                f"{marks.pop(0) / 3600:5.1f} h {pool.leases:8,} leases {summary.passes:8,} passes: "
                f"memory {psutil.Process().memory_info().rss / MB:.1f} MB, "
                f"folder {sum(file.stat().st_size for file in folder.rglob('*')) / MB:.1f} MB, "
                f"mean checkpoint {mean(walls) * 1000:.1f} ms ({mean(cpus) * 1000:.1f} ms of CPU)",
                flush=True,
            )
        del pool.checkpoints[:-200]

    with patch.object(loop, "PROGRESS_SECONDS", 10):
        simulate(folder, workers, hours * 3600 + 20, observe, by_corner=True)
    began = time.process_time()
    kept = len(e2par.read_run(folder).passes)
    print(f"Reading it back, with {kept:,} single passes: {time.process_time() - began:.1f} s of CPU")
    began = time.process_time()
    e2par.list_runs(folder)
    print(f"Reading only its summary: {time.process_time() - began:.2f} s of CPU")


def worker(folder):
    stop, marks, lent, lend = threading.Event(), [LEASES // 10, LEASES // 2, LEASES], [0], Pool.lend

    def counting(pool, number, job):
        lent[0] += 1
        if lent[0] in marks:
            memory = max(child.memory_info().rss for child in psutil.Process().children())
            print(f"A real worker after {lent[0]:,} leases: {memory / MB:.1f} MB", flush=True)
        if lent[0] == LEASES:
            stop.set()
        lend(pool, number, replace(job, budget=50_000))

    with patch.object(Pool, "lend", counting):
        e2par.sweep(stand_in(), out=folder, workers=1, restart=70_000, stop=stop)


if __name__ == "__main__":
    workers, hours = map(float, [*sys.argv[1:], *("2", "10")[len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        coordinator(Path(folder, "simulated"), int(workers), hours)
        worker(Path(folder, "real"))
