"""The coordinator and real leases under seeded faults, with no processes and no files."""

import random
from collections import Counter, defaultdict, deque
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from runs.support import SMALL, Line, plain_search, plain_sweep

from e2par._core import KERNELS, MAX_WIDTH
from e2par.engines.batch import engine
from e2par.engines.batch.plan import plan_of, search_for
from e2par.errors import RunError
from e2par.folder import records
from e2par.folder.reading import summarise
from e2par.methods.planning import settings_for
from e2par.puzzle.generate import generate
from e2par.runs import lease, schedule
from e2par.runs.coordinator import MAX_LOSSES, Coordinator, Halt, Lend, Recall, Tick
from e2par.runs.ledger import Changes, Ledger
from e2par.runs.monitor import Monitor
from e2par.runs.schedule import Terms
from e2par.runs.sharding import open_shares
from e2par.search.restart import E2cRule, FixedLength
from e2par.workers.driver import Joined, Lost, Reported, Returned

OBLONG = generate(5, 3, seed=3, frame_colours=2, inner_colours=3)[0]
CLUED = generate(4, 4, seed=5, frame_colours=2, inner_colours=2, clues=1)[0]
TIGHT = generate(4, 4, seed=1, frame_colours=2, inner_colours=5)[0]
HARD = generate(9, 9, seed=1)[0]


def keyed(rows):
    return {next(row[key] for key in ("id", "name", "number") if key in row): row for row in rows}


class World:
    """Workers that run, report, return and die in any order, and a checkpoint in memory."""

    def __init__(self, puzzle, settings, seed, lease_size):
        self.dice, self.lease_size, self.seen = random.Random(seed), lease_size, Counter()
        self.ledger, self.disk, self.numbers = Ledger(puzzle, settings), defaultdict(dict), count()
        open_shares(self.ledger)
        self.disk["boards"] = {}
        self.disk["run"] = keyed(records.defining_rows(self.ledger))
        self.save()

    def save(self):
        for part, left in self.ledger.changes.parts.items():
            if left is None:
                self.disk["parts"].pop(part, None)
        for table, rows in records.changed_rows(self.ledger, len(self.disk["solutions"])).items():
            self.disk[table] |= keyed(rows)
        self.ledger.changes = Changes()

    def rows(self):
        return {table: [rows[key] for key in sorted(rows)] for table, rows in self.disk.items()}

    def run(self):
        """Invocation after invocation, to the end. Returns the ledger that the checkpoint then holds."""
        while not self.ledger.finished:
            if self.invocation():
                self.save()
            self.ledger = records.ledger_of(self.rows())
        assert Coordinator(self.ledger, Terms(60, 1)).finished
        return self.ledger

    def invocation(self):
        """False if it crashed."""
        dice = self.dice
        coordinator = self.coordinator = Coordinator(self.ledger, Terms(60, self.lease_size / 400 / 2**28))
        assert not coordinator.finished
        self.monitor, self.lines, self.jobs, self.outbox = Monitor(coordinator), {}, {}, defaultdict(deque)
        size = dice.choice([1, 2, 3, 5, 9])
        for _ in range(100_000):
            if coordinator.finished:
                return True
            roll = dice.random()
            if not self.lines or (len(self.lines) < size and roll < 0.5):
                self.lines[worker := next(self.numbers)] = Line(dice.choice(KERNELS))
                self.handle(Joined(worker, self.lines[worker].kernel))
            elif (roll := dice.random()) < 0.01:
                self.seen["crashes"] += 1
                return False
            elif roll < 0.02:
                self.seen["halts"] += 1
                self.handle(Halt())
            elif roll < 0.07:
                self.lose(dice.choice(list(self.lines)))
            elif roll < 0.12:
                self.handle(Tick(self.ledger.seconds + 5))
            elif roll < 0.14:
                self.check_display()
            else:
                assert self.jobs, "the run is not finished, but no worker has a lease"
                self.advance(dice.choice(list(self.jobs)))
        raise AssertionError("the run does not end")

    def lose(self, worker):
        self.seen["lost leases"] += self.jobs.pop(worker, None) is not None
        del self.lines[worker]
        self.handle(Lost(worker, "left", suspect=self.seen["lost leases"] < MAX_LOSSES))

    def advance(self, worker):
        outbox = self.outbox[worker]
        if not outbox:
            self.lines[worker].report = lambda progress: outbox.append(Reported(worker, progress))
            result = self.jobs[worker].run(self.lines[worker])
            self.seen["splits"] += len(result.remains) > 1
            while len(outbox) > 1:
                outbox.remove(self.dice.choice(outbox))
            outbox.append(Returned(worker, result))
            return
        if isinstance(event := outbox.popleft(), Returned):
            del self.jobs[worker]
        self.handle(event)

    def handle(self, event):
        if not isinstance(event, Tick | Halt):
            self.monitor.observe(event)
        for command in self.coordinator.handle(event):
            if isinstance(command, Lend):
                assert command.worker not in self.jobs and not self.coordinator.halted
                assert command.lease.part.id not in {job.part.id for job in self.jobs.values()}
                self.jobs[command.worker], self.lines[command.worker].pieces = command.lease, 0
            elif isinstance(command, Recall):
                assert command.worker in self.jobs
                self.seen["crossed recalls"] += bool(self.outbox[command.worker])
                self.lines[command.worker].pieces = command.pieces
            else:
                self.save()

    def check_display(self):
        live = self.monitor.live(summarise(self.ledger, Path(), ()))
        assert live.workers == len(self.lines) and live.rate >= 0
        for corner in live.corners:
            account = self.ledger.accounts[corner.derived_from or corner.id]
            assert 0 <= corner.backtracks <= corner.placements
            assert (corner.status == "exhausted") <= (
                corner.backtracks == corner.placements and not account.parts
            )
            assert (corner.status == "running") <= (not self.ledger.spent(account))


@pytest.fixture(autouse=True)
def _short_steps(monkeypatch):
    """Every step reports, and sees a recall."""
    monkeypatch.setattr(engine, "STEP", 64)
    monkeypatch.setattr(schedule, "TIMED_SECONDS", float("inf"))  # a seed alone decides what happens
    monkeypatch.setattr(lease, "RECALL_SECONDS", 0)
    monkeypatch.setattr(lease, "REPORT_SECONDS", 0)


def settings_by_seed(base, seed, corners, **changes):
    chosen = tuple(sorted(random.Random(seed).sample(corners, 2))) if base.by_corner else None
    return replace(base, seed=seed, corners=chosen, **changes)


def exact_for(puzzle, settings):
    if not settings.by_corner:
        return {1: plain_search(puzzle)}
    return {corner: plain_sweep(puzzle)[corner] for corner in settings.corners}


@pytest.mark.parametrize("puzzle", [SMALL, OBLONG, CLUED], ids=lambda puzzle: puzzle.name)
@pytest.mark.parametrize(("by_corner", "schedules"), [(True, 350), (False, 60)])
def test_exhaustive_runs_end_with_exact_counts_and_solutions(puzzle, by_corner, schedules):
    base, seen = settings_for(puzzle, by_corner=by_corner, order="rows", find_all=True), Counter()
    for seed in range(schedules):
        symmetry, keep = base.symmetry and seed % 3 == 0, [1000, 3, 0][seed % 5 % 3]
        settings = settings_by_seed(base, seed, range(1, 25), symmetry=symmetry, keep_solutions=keep)
        world = World(puzzle, settings, seed, 128 if by_corner else 1024)
        ledger, exact = world.run(), exact_for(puzzle, settings)
        every = frozenset().union(*(tree.solutions for tree in exact.values()))
        boards = [solution.board for solution in ledger.solutions]
        assert ledger.status == "exhausted" and not world.disk["parts"], seed
        assert len(boards) == len(every & set(boards)) == min(keep, len(every)), seed
        assert sum(account.solutions for account in ledger.accounts.values()) == len(every), seed
        for corner in ledger.corner_summaries():
            assert corner.backtracks == corner.placements, seed
            if corner.derived_from is None and (by_corner or not symmetry):
                assert corner.placements_by_depth == exact[corner.id].by_depth, seed
                assert corner.max_placed == exact[corner.id].max_placed, seed
        seen += world.seen
    assert min(seen[fault] for fault in ("crashes", "halts", "lost leases", "splits", "crossed recalls")) > 5


def test_a_search_for_one_solution_ends_solved_or_truly_exhausted():
    base, endings = settings_for(TIGHT, by_corner=True, order="rows", symmetry=False), Counter()
    rules = [None, FixedLength(10**6), E2cRule(stall_seconds=1000)]
    for seed in range(400):
        settings = settings_by_seed(base, seed, range(1, 25), restart=rules[seed % 3])
        ledger, exact = World(TIGHT, settings, seed, 64).run(), exact_for(TIGHT, settings)
        every = frozenset().union(*(tree.solutions for tree in exact.values()))
        boards = [solution.board for solution in ledger.solutions]
        assert ledger.status == ("solved" if every else "exhausted"), seed
        assert len(boards) == len(every & set(boards)) == sum(a.solutions for a in ledger.accounts.values())
        for corner in ledger.corner_summaries():
            if corner.status == "exhausted":
                assert corner.placements_by_depth == exact[corner.id].by_depth, seed
                assert corner.backtracks == corner.placements and not exact[corner.id].solutions, seed
        endings[ledger.status] += 1
    assert min(endings["solved"], endings["exhausted"]) > 20


def test_a_budget_buys_the_same_passes_whatever_happens():
    base = settings_for(HARD, by_corner=True, order="rows", symmetry=False)
    for seed in range(300):
        length, passes, rest = 50 + seed, 1 + seed % 4, seed % 2 * 20
        changes = {"restart": FixedLength(length), "placements": length * passes + rest}
        world = World(HARD, settings_by_seed(base, seed, range(1, 5), **changes), seed, 64)
        ledger, expected = world.run(), []
        for account in ledger.searched:
            tree = account.tree
            for number in range(account.passes):
                search = search_for(plan_of(tree), tree.pass_seed(number), KERNELS[0])
                assert search.step(length, length) == length
                profile = tuple(search.placements_by_depth)
                expected.append((tree.id, number, tree.pass_seed(number), 4 + search.deepest, profile))
            assert rest <= account.placements - length * passes <= length * bool(rest), seed
            assert account.passes == account.placements // length and not account.exhausted, seed
        assert list(records.record_of(None, ledger, world.rows()).passes) == expected, seed


def test_a_budget_is_overshot_by_at_most_a_batch_a_worker_and_can_be_extended():
    base, exact = settings_for(SMALL, by_corner=False, order="rows", find_all=True), plain_search(SMALL)
    for seed in range(100):
        budget = 1 + seed * sum(exact.by_depth) // 150
        world = World(SMALL, replace(base, seed=seed, symmetry=False, placements=budget), seed, 1024)
        ledger = world.run()
        # A batch is at most an eighth of its depth's placements so far.
        assert 0 <= ledger.accounts[1].placements - budget <= 9 * min(MAX_WIDTH, 1 + budget // 8), seed
        assert ledger.status == "stopped"
        ledger.extend(placements=10**9)
        world.disk["run"] |= keyed(records.defining_rows(ledger))
        assert tuple(world.run().accounts[1].placements_by_depth) == exact.by_depth, seed


def lone_tree(**options):
    ledger = Ledger(HARD, settings_for(HARD, seed=1, restart="never", symmetry=False, **options))
    open_shares(ledger)
    return Coordinator(ledger, Terms(60, 5e-9))


def test_a_part_that_keeps_losing_workers_fails_the_run_and_stays_unsearched():
    coordinator = lone_tree(by_corner=False)
    with pytest.raises(RunError, match="lost 5 workers in a row"):
        for worker in range(MAX_LOSSES):
            coordinator.handle(Joined(worker, "portable"))
            coordinator.handle(Lost(worker, "crashed"))
    assert coordinator.ledger.status == "stopped" and coordinator.ledger.accounts[1].parts


@pytest.mark.parametrize(("by_corner", "workers"), [(True, 2), (True, 30), (False, 30)])
def test_workers_are_kept_busy_and_few_keep_the_corners_level(by_corner, workers, monkeypatch):
    monkeypatch.setattr(engine, "STEP", 1 << 21)
    coordinator, jobs, pieces = lone_tree(by_corner=by_corner), deque(), {}
    events = [Joined(worker, KERNELS[0]) for worker in range(workers)]
    for _ in range(600 if workers == 2 else 100):
        for command in (command for event in events for command in coordinator.handle(event)):
            if isinstance(command, Lend):
                jobs.append(command)
            elif isinstance(command, Recall):
                pieces.update([command])
        worker, job = jobs.popleft()
        events = [Returned(worker, job.run(Line(KERNELS[0], pieces.pop(worker, 0))))]
    placements = [account.placements for account in coordinator.ledger.searched]
    assert len(coordinator.loans) == workers
    assert workers > 2 or min(placements) > 0.8 * max(placements)
