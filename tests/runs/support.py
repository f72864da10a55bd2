"""A plain search to compare with, a driver with no processes, and ways to watch real ones."""

import json
import os
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
import reference_search

from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.protocol import Processor
from e2par.folder import reading
from e2par.formats.e2rs import tiles_text
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import generate
from e2par.puzzle.model import Clue, in_row_order
from e2par.puzzle.score import check_board
from e2par.workers.driver import Joined, Returned

SMALL = generate(4, 4, seed=1, frame_colours=2, inner_colours=3)[0]
MEDIUM = generate(5, 5, seed=2, frame_colours=3, inner_colours=4)[0]
ENDLESS = generate(12, 12, seed=1)[0]


def scrambled(puzzle, solution):
    """A poor full board: each inner tile that is no clue gets a quarter turn."""
    free = {clue for clue in solution if 0 not in puzzle.edges(clue)} - set(puzzle.clues)
    return tuple(clue._replace(rotation=(clue.rotation + (clue in free)) % 4) for clue in solution)


def posix_only(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)


class Exact(NamedTuple):
    by_depth: tuple
    solutions: frozenset
    max_placed: int


@cache
def plain_search(puzzle, cells=None):
    """The reference search's result, in the terms of a summary."""
    _, counts, solutions = reference_search.search(puzzle, cells)
    if not counts and check_board(puzzle, puzzle.clues).solved:  # the clues fill the board
        solutions = [puzzle.clues]
    boards = frozenset(in_row_order([Clue(*placed) for placed in solution]) for solution in solutions)
    return Exact(tuple(counts), boards, len(puzzle.clues) + sum(map(bool, counts)))


@cache
def plain_sweep(puzzle, cells=None):
    return {
        placement.id: plain_search(replace(puzzle, clues=puzzle.clues + placement.clues), cells)
        for placement in corner_placements(puzzle)
    }


def saved_solutions(run):
    _, ledger = reading.load(run)
    return [solution.board for solution in ledger.solutions]


def counts(summary):
    """All that must not depend on how a run was carried out."""
    return [
        (c.id, c.status, c.placements_by_depth, c.backtracks, c.solutions, c.max_placed, c.passes)
        for c in summary.corners
    ]


@dataclass
class Line:
    """A job's link, when the job runs in this process."""

    kernel: str
    pieces: int = 0

    @property
    def processor(self):
        return Processor(self.kernel)

    def report(self, progress):
        pass

    def recalled(self):
        return self.pieces


class Inline:
    """A driver that runs one job in each poll, with the pool's lease sizes unless told otherwise."""

    job_seconds, round_trip = 60.0, 0.0002

    def __init__(self, workers=None, kernel="auto", *_, **__):
        self.kernel, self.jobs, self.recalls = choose_kernel(kernel), deque(), {}
        self.joining = [Joined(number, self.kernel) for number in range(workers or 1)]
        self.expected = self.joining

    def lend(self, worker, job):
        self.jobs.append((worker, job))
        self.recalls.pop(worker, None)

    def recall(self, worker, pieces):
        self.recalls[worker] = pieces

    def poll(self, timeout):
        if self.joining:
            joined, self.joining = self.joining, []
            return joined
        worker, job = self.jobs.popleft()
        return [Returned(worker, job.run(Line(self.kernel, self.recalls.get(worker, 0))))]

    def close(self):
        pass


def until(condition, seconds=60, pause=0.01):
    """The deadline only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


def workers_of(pid):
    children, workers = psutil.Process(pid).children(), []
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # Wine may hide command lines. A virtual environment's launcher stands above the coordinator.
        if pid == os.getpid():
            return children
        return [each for each in psutil.Process(pid).children(recursive=True) if each not in children]
    for child in children:
        with suppress(psutil.Error):
            workers += [child] if "from e2par.workers.worker import" in " ".join(child.cmdline()) else []
    return workers


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def command(line):
    return [sys.executable, "-m", "e2par", *line.split()]


def e2par_run(line):
    return subprocess.run(command(line), capture_output=True, text=True, timeout=100)


def e2par_json(line):
    done = e2par_run(f"{line} --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def puzzle_file(puzzle, name="tiles.txt"):
    Path(name).write_text(tiles_text(puzzle))
    return name
