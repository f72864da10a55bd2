"""What it costs the coordinator and the scheduler to feed many cores.

Everything is real but the search: each simulated core waits for as long as its lease would take, reports
progress, and returns a real lease's result, snapshot included. The cost per lease is all the CPU time of a
process, Dask's threads, progress and checkpoints included, over the leases that returned meanwhile.

    python benchmarks/cluster_cost.py --cores 10000 --warm-up 60 --seconds 120
"""

import argparse
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import psutil

import e2par
from e2par.engines.protocol import Processor
from e2par.puzzle.generate import stand_in
from e2par.runs.lease import Progress
from e2par.runs.ledger import Ledger
from e2par.workers import cluster_worker
from e2par.workers.worker import RESULT

RATE = 5e8  # placements a second on one simulated core
PROCESSES = 4


def dask_setup(worker):
    """Dask calls this on each worker, which preloads this file. Timers stand in for its threads."""
    worker.executors["default"] = ThreadPoolExecutor(1)
    running, samples = {}, []

    def serve(run, ticket, processor, report_seconds, job):
        lease, link = (
            pickle.loads(job),
            cluster_worker.TaskLink(run, ticket, Processor(*processor), report_seconds),
        )
        if not samples:
            deaf = SimpleNamespace(processor=link.processor, report=id, recalled=int)
            samples.append(replace(lease, budget=1 << 20).run(deaf))
        # As in a real sweep, a lease ends in mid-pass, and a short one then finishes that pass.
        length = lease.part.walk.length // 2 if lease.part.snapshot else lease.budget + 1000
        running[link] = lease, time.monotonic(), length
        worker.loop.add_callback(worker.loop.call_later, length / RATE, finish, link)

    def finish(link):
        if link in running:
            (lease, start, length), sample = running.pop(link), samples[0]
            made = min((time.monotonic() - start) * RATE, length)
            scale = made / sum(sample.placements_by_depth)
            profile = [int(count * scale) for count in sample.placements_by_depth]
            remains = (
                [] if lease.part.snapshot else [lease.part._replace(snapshot=sample.remains[0].snapshot)]
            )
            link.send(
                RESULT,
                replace(sample, placements_by_depth=profile, remains=remains, best=(), seconds=made / RATE),
            )

    def look():
        worker.loop.call_later(0.5, look)
        for link, (_, start, _) in list(running.items()):
            if link.recalled():
                finish(link)
            else:
                link.report(Progress(int((time.monotonic() - start) * RATE), 0, None))

    cluster_worker.serve = serve
    look()


def main():
    from loopback import loopback  # not for the workers, which preload this file without its folder

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cores", type=int, default=1000)
    parser.add_argument("--warm-up", type=float, default=20)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    book, leases, marks, busy = Ledger.book, 0, [], []

    def counted(*arguments):
        nonlocal leases
        leases += 1
        return book(*arguments)

    def watch(summary):
        if summary.seconds >= options.warm_up and not stop.is_set():
            busy.append(sum(corner.workers for corner in summary.corners))
            cpu = time.process_time(), sum(scheduler.cpu_times()[:2])
            marks.append((summary.seconds, leases, summary.placements, *cpu))
            if summary.seconds >= options.warm_up + options.seconds:
                stop.set()

    Ledger.book, stop = counted, threading.Event()
    simulated = {"preload": [str(Path(__file__).resolve())], "memory_limit": 0}
    with (
        TemporaryDirectory() as folder,
        loopback(PROCESSES, options.cores // PROCESSES, "distributed.Worker", **simulated) as cluster,
    ):
        with cluster.get_client() as client:
            scheduler = psutil.Process(client.run_on_scheduler(os.getpid))
        run = Path(folder, "run")
        summary = e2par.sweep(
            stand_in(), out=run, scheduler=cluster.scheduler_address, progress=watch, stop=stop
        )
    seconds, returned, placements, *cpu = (
        last - first for first, last in zip(marks[0], marks[-1], strict=True)
    )
    print(f"{min(busy)} to {max(busy)} cores had leases; {summary.workers_lost} were lost")
    print(f"they were searching {placements / seconds / RATE / options.cores:.0%} of the time")
    print(f"{returned / seconds:.0f} leases a second, of {options.cores * seconds / returned:.1f} s each")
    for name, used in zip(("coordinator", "scheduler"), cpu, strict=True):
        print(f"{name}: {1000 * used / returned:.2f} ms a lease, {used / seconds:.0%} of a core")
    print(f"stopping took {summary.seconds - marks[-1][0]:.1f} s; {leases - marks[-1][1]} leases came back")


if __name__ == "__main__":
    main()
