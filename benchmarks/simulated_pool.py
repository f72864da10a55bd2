"""How busy one coordinator keeps a pool far larger than this machine.

    python benchmarks/simulated_pool.py [WORKERS] [SECONDS]

The coordinator, its live summaries and its checkpoints are real, and every message is pickled through a real
pipe. Only the search is simulated: a worker answers with the snapshot and profile of a real pass, after the
time that its lease would take. The clock adds the coordinator's CPU time and its waits for the disk, and
skips its idle time. Workers start together and at once, which is the hardest case.
"""

import heapq
import selectors
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from multiprocessing import Pipe
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from e2par.engines.batch.engine import ENGINE
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.protocol import Processor
from e2par.folder.store import Store
from e2par.methods.backtrack.settings import AUTO_PASS
from e2par.methods.planning import settings_for
from e2par.puzzle.generate import stand_in
from e2par.running import loop
from e2par.runs.lease import RECALL_SECONDS, REPORT_SECONDS, Lease, Part, Progress, Result
from e2par.runs.ledger import Ledger
from e2par.runs.passes import Pass, PassTotals
from e2par.runs.schedule import Terms
from e2par.runs.sharding import open_shares
from e2par.system import clocks
from e2par.workers.driver import Joined, Reported, Returned
from e2par.workers.pool import Pool

RATE = 400e6  # placements a second, for each worker


def real_result(ledger):
    """Nearly one pass of the first tree."""
    tree, link = (
        ledger.searched[0].tree,
        SimpleNamespace(report=id, recalled=int, processor=Processor(choose_kernel("auto"))),
    )
    return Lease(
        "batch", tree, Part(1, tree.id, ENGINE.walk(ledger.settings)), AUTO_PASS - 10**4, 600, 1, 0, 0
    ).run(link)


class SimulatedPool:
    job_seconds, round_trip = Pool.job_seconds, Pool.round_trip
    expected = ()

    def __init__(self, workers, sample):
        self.sample, self.total = sample, sum(sample.placements_by_depth)
        self.pipe, self.far_end = Pipe()
        self.selector = selectors.DefaultSelector()
        self.selector.register(self.pipe, selectors.EVENT_READ)
        self.joining = [Joined(worker, "simulated") for worker in range(workers)]
        self.agenda, self.order, self.loans = [], count(), {}
        self.searching = self.idle = 0.0  # seconds: of the workers, and of the coordinator
        self.leases, self.checkpoints = 0, []
        self.offset = -time.thread_time()

    def monotonic(self):
        return time.thread_time() + self.offset

    @contextmanager
    def off_the_clock(self):
        now = self.monotonic()
        yield now
        self.offset = now - time.thread_time()

    def lend(self, worker, job):
        self.pipe.send(job)
        with self.off_the_clock() as now:
            self.far_end.recv_bytes()
            self.loans[worker] = SimpleNamespace(lease=job, began=now, pieces=1, ends=now + job.budget / RATE)
            self.schedule(worker, now)

    def recall(self, worker, pieces):
        self.pipe.send(pieces)
        with self.off_the_clock() as now:
            self.far_end.recv_bytes()
            if (loan := self.loans.get(worker)) and now + RECALL_SECONDS < loan.ends:
                loan.ends, loan.pieces = now + RECALL_SECONDS, pieces
                self.schedule(worker, now)

    def schedule(self, worker, now):
        loan = self.loans[worker]
        loan.ticket = next(self.order)
        heapq.heappush(self.agenda, (min(loan.ends, now + REPORT_SECONDS), loan.ticket, worker))

    def poll(self, timeout):
        self.selector.select(0)
        events, self.joining, now = self.joining, [], self.monotonic()
        if not events and self.agenda and (wait := self.agenda[0][0] - now) > 0:
            self.offset, self.idle, now = self.offset + wait, self.idle + wait, self.agenda[0][0]
        while self.agenda and self.agenda[0][0] <= now:
            with self.off_the_clock():
                when, ticket, worker = heapq.heappop(self.agenda)
                loan = self.loans.get(worker)
                if not loan or loan.ticket != ticket:
                    continue
                made = min(max(round((when - loan.began) * RATE), 1), loan.lease.budget)
                if when < loan.ends:
                    kind, payload = Reported, Progress(made, loan.lease.part.held, None)
                    self.schedule(worker, when)
                else:
                    kind, payload = Returned, self.result(self.loans.pop(worker), made)
                self.far_end.send(payload)
            events.append(kind(worker, self.pipe.recv()))
        return events

    def result(self, loan, made):
        lease, part, model = loan.lease, loan.lease.part, self.sample.remains[0]
        self.searching, self.leases = self.searching + made / RATE, self.leases + 1
        result = Result(self.profile(made), seconds=made / RATE)
        passes, rest = divmod(part.placements + made, AUTO_PASS if part.walk.restart else 1 << 63)
        for number in range(part.pass_number, min(part.pass_number + passes, part.end_pass)):
            profile, placed = self.profile(AUTO_PASS), self.sample.claims[0].worth
            result.pass_totals.add(PassTotals(profile, {placed: 1}))
            if len(result.passes) < lease.passes_wanted:
                result.passes.append(
                    Pass(part.corner, number, lease.tree.pass_seed(number), placed, tuple(profile))
                )
        if part.pass_number + passes < part.end_pass:
            turn = self.leases % len(model.snapshot)  # so that a checkpoint finds new bytes
            snapshot = model.snapshot[turn:] + model.snapshot[:turn]
            left = part._replace(pass_number=part.pass_number + passes, placements=rest, snapshot=snapshot)
            result.remains = [left] * loan.pieces
        return result

    def profile(self, placements):
        profile = [n * placements // self.total for n in self.sample.placements_by_depth]
        profile[0] += placements - sum(profile)
        return profile


def simulate(folder, workers, seconds, observe=lambda summary, pool: None, **options):
    """A run on the stand-in puzzle. Returns its summary and its pool."""
    ledger = Ledger(stand_in(), settings_for(stand_in(), seed=1, **options))
    open_shares(ledger)
    sample = real_result(ledger)
    with Store.create(folder, ledger) as store:
        pool, save = SimulatedPool(workers, sample), store.save

        def timed_save(last):
            wall, cpu = time.monotonic(), time.thread_time()
            save(last=last)
            wall, cpu = time.monotonic() - wall, time.thread_time() - cpu
            pool.offset += wall - cpu
            pool.checkpoints.append((wall, cpu))

        with (
            patch.object(loop, "monotonic", pool.monotonic),
            patch.object(clocks, "monotonic", pool.monotonic),
            patch.object(store, "save", new=timed_save),
        ):
            summary = loop.conduct(
                store,
                pool,
                Terms(pool.job_seconds, pool.round_trip),
                seconds=seconds,
                progress=lambda live: observe(live, pool),
            )
    return summary, pool


if __name__ == "__main__":
    workers, seconds = map(int, [*sys.argv[1:], *("256", "60")[len(sys.argv) - 1 :]])
    print(
        f"{workers} workers at {RATE / 1e6:.0f}M placements a second each, for {seconds} s from a cold start"
    )
    for name, options in {
        "sweep, passes of 1e8": {"by_corner": True},
        "sweep, no restart": {"by_corner": True, "restart": "never"},
        "solve, no restart": {"by_corner": False, "restart": "never"},
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            summary, pool = simulate(Path(folder), workers, seconds, **options)
        print(
            f"{name:<22} workers busy {pool.searching / workers / summary.seconds:.1%}, "
            f"coordinator busy {1 - pool.idle / summary.seconds:.1%}, "
            f"{pool.leases / summary.seconds:.0f} leases/s, "
            f"snapshots of {len(pool.sample.remains[0].snapshot):,} bytes, "
            f"checkpoints up to {max(pool.checkpoints)[0] * 1000:.0f} ms"
        )
