"""Budgets, passes, finds and the live summary, through the library."""

import threading
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from runs.support import ENDLESS, MEDIUM, SMALL, counts, plain_search, puzzle_file, saved_solutions

import e2par
from e2par import api
from e2par._core import KERNELS, MAX_WIDTH
from e2par.e2c.config import E2cConfig
from e2par.e2c.run import run_e2c
from e2par.puzzle.generate import stand_in
from e2par.running.invocation import Invocation
from e2par.runs import lease, ledger, schedule
from e2par.search.options import declared
from e2par.search.settings import LIMITS, Settings

pytestmark = pytest.mark.usefixtures("inline")


def in_instalments(search, puzzle, leases, **options):
    """Stop after every few leases, and go on with another kernel. Returns the summary and the stops."""
    stop, calls, stops = threading.Event(), [], 0

    def progress(summary):
        calls.append(summary)
        if len(calls) % (leases + 1) == 0:
            stop.set()

    summary = search(puzzle, stop=stop, progress=progress, **options)
    while stop.is_set() and summary.status == "stopped":
        stop.clear()
        stops += 1
        summary = e2par.resume(
            summary.run, stop=stop, progress=progress, kernel=KERNELS[stops % len(KERNELS)]
        )
    return summary, stops


@pytest.mark.parametrize("restart", ["never", 1_500_000])
def test_one_worker_repeats_a_budget_exactly_across_pauses(restart, inline, monkeypatch):
    options = {"seed": 7, "corners": [1, 2], "placements": 7e6, "restart": restart}
    whole = e2par.sweep(ENDLESS, **options)
    monkeypatch.setattr(inline, "job_seconds", 0)  # leases end early too, as on a slow machine
    paused, stops = in_instalments(e2par.sweep, ENDLESS, 1, **options)
    assert stops > 3 and counts(paused) == counts(whole) and paused.best == whole.best
    assert e2par.read_run(paused.run).passes == e2par.read_run(whole.run).passes
    assert counts(e2par.sweep(ENDLESS, **options | {"seed": 8})) != counts(whole)


def test_one_worker_finds_the_same_first_solution_across_pauses(inline, monkeypatch):
    monkeypatch.setattr(inline, "round_trip", 2e-9)
    whole = e2par.sweep(MEDIUM, seed=3)
    paused, stops = in_instalments(e2par.sweep, MEDIUM, 4, seed=3)
    assert stops > 3 and whole.status == "solved" and counts(paused) == counts(whole)
    assert saved_solutions(paused.run) == saved_solutions(whole.run)


@pytest.mark.parametrize("workers", [1, 5])
def test_a_budget_is_per_corner_and_a_larger_one_extends_the_run(workers):
    summary = e2par.sweep(ENDLESS, corners=[3, 4], placements=1e5, restart="never", workers=workers)
    assert all(0 <= corner.placements - 10**5 < workers * MAX_WIDTH for corner in summary.corners)
    assert (
        counts(e2par.resume(summary.run))
        == counts(e2par.resume(summary.run, placements=5))
        == counts(summary)
    )
    summary = e2par.resume(summary.run, placements=2e7, workers=workers)
    assert all(0 <= corner.placements - 2 * 10**7 < workers * MAX_WIDTH for corner in summary.corners)
    assert e2par.read_run(summary.run).summary.settings.placements == 2 * 10**7


@pytest.mark.parametrize("length", [1, 999, 30_000])
def test_passes_have_their_exact_length_and_only_the_first_are_kept_singly(length, monkeypatch):
    for module in (schedule, ledger):
        monkeypatch.setattr(module, "KEPT_PASSES", 10)
    run = e2par.sweep(ENDLESS, corners=[1, 2], restart=length, placements=6 * length, workers=3).run
    summary, record = e2par.resume(run, placements=25 * length, workers=4), e2par.read_run(run)
    assert [sum(one.placements_by_depth) for one in record.passes] == [length] * 20
    assert len({one.seed for one in record.passes}) == 20
    for corner in summary.corners:
        assert (corner.status, corner.passes) == ("stopped", 25)
        assert corner.placements == corner.backtracks == 25 * length
        (totals,) = (work.totals for work in record.work if work.tree == corner.id)
        assert tuple(totals.placements_by_depth) == corner.placements_by_depth
        assert max(totals.by_worth) == corner.max_placed


def test_only_a_pass_that_covers_the_tree_exhausts_it():
    barren = next(c for c in e2par.sweep(MEDIUM, find_all=True, order="rows").corners if not c.solutions)
    options = {"corners": [barren.id], "order": "rows", "placements": 5 * barren.placements}
    assert e2par.sweep(MEDIUM, restart=barren.placements - 1, **options).status == "stopped"
    covered = e2par.sweep(MEDIUM, restart=barren.placements, **options)
    assert (covered.status, covered.placements) == ("exhausted", barren.placements)


def test_auto_restarts_only_a_hopeless_search_for_one_solution():
    def chosen(puzzle, **options):
        summary = e2par.sweep(puzzle, placements=1, **options)
        return summary.to_json()["restart"], sum(c.derived_from is None for c in summary.corners)

    assert chosen(ENDLESS) == chosen(stand_in()) == (10**8, 24)
    assert chosen(ENDLESS, find_all=True) == chosen(MEDIUM) == (None, 6)


@pytest.mark.parametrize("keep", [0, 1, 7, 1000])
def test_all_solutions_are_counted_and_only_the_first_are_written(keep):
    every = plain_search(SMALL).solutions
    summary = e2par.sweep(SMALL, find_all=True, keep_solutions=keep, workers=4)
    files = sorted((summary.run / "solutions").glob("*.txt"))
    assert summary.solutions == len(every) and files == list(summary.solution_files)
    assert len({file.read_text() for file in files}) == min(keep, len(every))


def test_each_corners_best_board_is_a_clue_file():
    summary = e2par.sweep(ENDLESS, corners=[1, 24], placements=1e5)
    for corner in summary.corners:
        board = e2par.load_board(ENDLESS, summary.run / "best" / f"corner-{corner.id:02}.clues")
        assert board == corner.best and e2par.check_board(ENDLESS, board).flawless
        assert len(board) == corner.max_placed == 4 + sum(map(bool, corner.placements_by_depth))


def test_live_summaries_only_rise_and_announce_only_what_is_on_disk(inline, monkeypatch):
    monkeypatch.setattr(inline, "round_trip", 1e-8)
    seen = []

    def progress(summary):
        assert all(map(Path.is_file, summary.solution_files))
        assert bool(summary.solutions) == bool(summary.solution_files)
        seen.append(summary)

    final = e2par.sweep(MEDIUM, find_all=True, workers=9, progress=progress)
    assert {summary.status for summary in seen} == {"running"} and len(seen) > 20
    for before, after in pairwise([*seen, final]):
        for old, new in zip(before.corners, after.corners, strict=True):
            for name in ("placements", "backtracks", "solutions", "max_placed"):
                assert getattr(old, name) <= getattr(new, name)
            assert old.status == "running" or old.status == new.status == "exhausted"


def test_a_corner_whose_budget_is_spent_is_not_shown_running():
    seen = []
    e2par.sweep(ENDLESS, corners=[1, 2], placements=1000, progress=seen.append)
    assert [corner.status for corner in seen[-1].corners] == ["stopped", "running"]


@pytest.mark.parametrize(
    "options",
    [
        *({"workers": value} for value in (-1, 2.5, "two", True, 10**6)),
        *({"seconds": value} for value in (0, -1, float("nan"), "soon", True, [1])),
        *({"placements": value} for value in (0, 0.5, float("inf"), float("nan"), 1e30)),
        *({"restart": value} for value in (0, "often", True, [5])),
        *({"corners": value} for value in ([], [0], [25], [1.5], "1-", [[1]])),
        *({"keep_solutions": value} for value in (0, -1, 10**9)),
        {"seed": -1},
        {"kernel": "sse9"},
        *({"order": value} for value in ("zigzag", 3, [1, 2], [(1, 1)], [(9, 9)])),
        {"out": 3},
        {"progress": "print"},
        {"stop": True},
        {"find_all": "no"},
        {"find_all": True, "restart": 100},
    ],
    ids=str,
)
def test_bad_options_are_refused_and_leave_nothing(options):
    with pytest.raises(e2par.InputError):
        e2par.sweep(SMALL, **options)
    assert not list(Path().iterdir())


def test_numpy_numbers_are_accepted():
    summary = e2par.sweep(ENDLESS, corners=np.arange(1, 3), seed=np.int64(5), placements=np.float64(10))
    assert e2par.read_run(summary.run).summary.settings.corners == (1, 2)


def test_files_and_text_are_accepted_as_on_the_command_line():
    file, pairs = puzzle_file(SMALL), [(column, row) for column in range(1, 5) for row in range(1, 5)]
    summary = e2par.sweep(Path(file), seconds="10m", corners="1,5-6", order=pairs, find_all=True, workers="2")
    assert counts(summary) == counts(e2par.sweep(SMALL, corners=[1, 5, 6], order="columns", find_all=True))
    for call in (
        lambda: e2par.solve("absent.txt"),
        lambda: e2par.solve(SMALL.tiles),
        lambda: e2par.resume(7),
    ):
        with pytest.raises(e2par.InputError):
            call()


@pytest.mark.parametrize("options", [{"workers": 2.5}, {"workers": -1}, {"seed": -1}, {"seed": "x"}], ids=str)
def test_estimate_checks_its_options_as_a_sweep_does(options):
    with pytest.raises(e2par.InputError):
        e2par.estimate(SMALL, **options)


def test_the_typed_keywords_are_the_declared_options():
    options = declared(Invocation).keys() | declared(Settings).keys()
    assert api.SearchOptions.__annotations__.keys() | {"corners", "keep", "region"} == options | {
        "clues",
        "notify",
    }
    assert api.ResumeOptions.__annotations__.keys() == {*declared(Invocation), *LIMITS} - {"out"}


def test_resume_spends_an_invocation_on_the_chosen_corners():
    run = e2par.sweep(ENDLESS, corners=[1, 2, 3], restart=100, placements=200).run
    summary = e2par.resume(run, corners=[1, 3], placements=500)
    assert [corner.placements for corner in summary.corners] == [500, 200, 500]
    assert [corner.placements for corner in e2par.resume(run).corners] == [500] * 3
    with pytest.raises(e2par.InputError, match="no corner placement 4"):
        e2par.resume(run, corners=[4])
    derived = next(
        c for c in e2par.sweep(SMALL, out="all", find_all=True, placements=1).corners if c.derived_from
    )
    summary = e2par.resume("all", corners=[derived.id], placements=1e9)
    assert summary.status == "stopped" and summary.corners[derived.id - 1].status == "exhausted"


def test_passes_meet_early_clues_at_once():
    puzzle, solution = e2par.generate(16, 16, seed=1)
    clued = replace(puzzle, clues=tuple(c for c in solution if c.column in (3, 14) and c.row in (3, 14)))

    def shallow_share(**options):
        summary = e2par.sweep(clued, restart=3e5, placements=6e5, seed=1, **options)
        return summary.settings.order, sum(summary.placements_by_depth[:60]) / summary.placements

    (order, banded), (_, plain) = shallow_share(), shallow_share(order="rows")
    assert order.endswith("+band4") and banded < 0.02 < plain
    assert "band" not in e2par.sweep(clued, restart="never", placements=1).settings.order


@pytest.mark.parametrize("order", ["rows+band2", "columns-bottom-right+band3", "rows+band9"])
def test_a_banded_order_finds_every_solution(order):
    summary = e2par.solve(SMALL, order=order, find_all=True, symmetry=False)
    assert summary.placements_by_depth == plain_search(SMALL, summary.settings.cells).by_depth
    assert summary.solutions == len(plain_search(SMALL).solutions)


def test_an_e2c_sweep_gives_twins_different_trees():
    (stop := threading.Event()).set()
    run = run_e2c(ENDLESS, E2cConfig(), sweep=True, seed=1, stop=stop).run
    corners = e2par.resume(run, placements=3000).corners
    assert len({corner.placements_by_depth for corner in corners}) == 24


def test_a_solution_that_comes_only_as_a_best_board_ends_the_search(monkeypatch):
    real = lease.Lease.run
    monkeypatch.setattr(
        lease.Lease, "run", lambda *both: replace(real(*both), solutions=0, solution_boards=[])
    )
    summary = e2par.solve(MEDIUM, restart=10**6, placements=10**6, seed=1)
    assert (summary.status, summary.solutions, len(summary.solution_files)) == ("solved", 1, 1)
