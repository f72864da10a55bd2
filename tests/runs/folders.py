"""What the tests of run folders share."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from runs.support import plain_sweep, saved_solutions

import e2par

FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAIN = {"find_all": True, "order": "rows", "symmetry": False, "seed": 1}
RUN, DATABASE = Path("run"), Path("run/run.sqlite")


def assert_finishes_exactly(run=RUN):
    summary = e2par.resume(run, placements=1e12, workers=2)
    exact = [plain_sweep(summary.puzzle)[corner.id] for corner in summary.corners]
    assert summary.status == "exhausted" and summary.backtracks == summary.placements
    assert [corner.placements_by_depth for corner in summary.corners] == [tree.by_depth for tree in exact]
    assert sorted(saved_solutions(run)) == sorted(board for tree in exact for board in tree.solutions)
    assert len(list((run / "solutions").glob("*.txt"))) == summary.solutions


def on_call(number, action):
    calls = []
    return lambda summary: calls.append(summary) or (len(calls) == number and action())


def contents(folder):
    """Every name, byte and time in it."""
    return {
        path.relative_to(folder): (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }


@contextmanager
def files_up_to(size):
    """A disk that is full, for root too."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        yield lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
