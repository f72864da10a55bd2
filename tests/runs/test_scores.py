"""Score runs and `improve`, through the library."""

import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import ENDLESS, MEDIUM, SMALL, Line, e2par_json, puzzle_file

import e2par
from e2par.engines import engine_named
from e2par.methods.beam.schedule import ROUNDS, WORKER_BYTES
from e2par.methods.planning import settings_for
from e2par.puzzle.score import full_score
from e2par.running import invocation
from e2par.runs import lease
from e2par.runs.coordinator import Coordinator, Lend, Pause, Recall, Save, Tick
from e2par.runs.lease import Result
from e2par.runs.ledger import Ledger
from e2par.runs.passes import PassTotals
from e2par.runs.schedule import Terms
from e2par.runs.sharding import open_shares
from e2par.runs.summary import Record
from e2par.workers.driver import HOLD, Device, Joined, Lost, Returned
from e2par.workers.drivers import open_driver

pytestmark = pytest.mark.usefixtures("inline")

HARD, SOLUTION = e2par.generate(10, 10, seed=1, clues=2)
SCORE = {"goal": "score", "seed": 1}


def score_of(puzzle, file):
    check = e2par.check_board(puzzle, e2par.load_board(puzzle, file))
    assert check.full and check.legal and not (check.border_faults or check.broken_clues)
    return check.score


def test_a_sweep_gives_every_corner_equal_passes_and_a_rescored_board():
    summary = e2par.sweep(HARD, width=30, passes=2, workers=3, **SCORE)
    printed = summary.to_json()
    assert (printed["goal"], printed["status"], len(printed["corners"])) == ("score", "stopped", 24)
    for corner in printed["corners"]:
        assert corner["status"] == "stopped" and sum(corner["scores"].values()) == 2
        file = summary.run / "best" / f"corner-{corner['id']:02}.clues"
        assert corner["best_score"] == max(map(int, corner["scores"])) == score_of(HARD, file)
    assert printed["best_score"] == score_of(HARD, printed["best_board"]) == summary.records[-1].worth


def test_the_same_seed_and_width_give_the_same_board_on_any_workers_and_across_a_resume():
    whole = e2par.solve(HARD, width=100, passes=5, **SCORE)
    begun = e2par.solve(HARD, width=100, passes=2, workers=2, kernel="portable", **SCORE)
    resumed = e2par.resume(begun.run, passes=5)
    assert (resumed.best, resumed.passes_by_worth) == (whole.best, whole.passes_by_worth)
    assert e2par.solve(HARD, width=100, passes=5, goal="score", seed=2).best != whole.best


def test_a_board_with_no_break_is_a_solution():
    summary = e2par.solve(MEDIUM, workers=1, **SCORE)
    assert (summary.status, summary.solutions, summary.best_score) == ("solved", 1, full_score(MEDIUM))
    assert e2par.check_board(MEDIUM, e2par.load_board(MEDIUM, summary.solution_files[0])).solved


def test_corners_with_no_solution_are_never_exhausted():
    barren = [c.id for c in e2par.sweep(MEDIUM, find_all=True).corners if not c.solutions]
    summary = e2par.sweep(MEDIUM, corners=barren[:2], width=10_000, passes=2, **SCORE)
    assert {summary.status, *(corner.status for corner in summary.corners)} == {"stopped"}


def test_a_target_stops_the_run_and_a_higher_one_goes_on():
    summary = e2par.solve(HARD, target=100, **SCORE)
    assert summary.status == "reached" and 100 <= summary.best_score < full_score(HARD)
    assert e2par.resume(summary.run).to_json() == e2par.read_run(summary.run).summary.to_json()
    higher = e2par.resume(summary.run, target=summary.best_score + 1)
    assert higher.status in ("reached", "solved") and higher.best_score > summary.best_score


@pytest.mark.parametrize("improving", [False, True])
def test_a_run_resumed_in_slices_never_repeats_a_seed_and_still_gets_its_passes(monkeypatch, improving):
    options, stop, seeds = {"width": 1000, "passes": 2, "seed": 1}, threading.Event(), []
    poor = e2par.solve(HARD, width=1, passes=1, **SCORE)
    engine = type(engine_named("improve" if improving else "beam"))
    start = engine.start

    def noting(self, course, processor):
        seeds.append(course.seed)
        return start(self, course, processor)

    monkeypatch.setattr(engine, "start", noting)
    monkeypatch.setattr("e2par.engines.beam.engine.WIND_UP_SECONDS", 0)
    monkeypatch.setattr("e2par.engines.beam.engine.STEP", 1000)
    with monkeypatch.context() as patch:
        patch.setattr(Line, "recalled", lambda _: stop.set() or 1)
        if improving:
            cut = e2par.improve(HARD, poor.run, stop=stop, **options)
        else:
            cut = e2par.solve(HARD, goal="score", stop=stop, **options)
        for _ in range(3):
            stop.clear()
            cut = e2par.resume(cut.run, stop=stop)
    assert cut.passes == 0 and cut.best_score == score_of(HARD, cut.best_board)
    assert e2par.resume(cut.run).passes == 2
    assert len(set(seeds)) == len(seeds) >= 6


def test_a_false_score_fails_the_run(inline, monkeypatch):
    real = lease.Lease.run

    def boast(*both):
        done = real(*both)
        return replace(done, claims=[claim._replace(worth=claim.worth + 1) for claim in done.claims])

    monkeypatch.setattr(lease.Lease, "run", boast)
    with pytest.raises(e2par.RunError, match="failed its recheck"):
        e2par.solve(HARD, out="run", **SCORE)
    assert e2par.read_run("run").summary.best_board is None


def test_a_smaller_width_is_not_advised_where_none_fits():
    with pytest.raises(e2par.InputError, match=r"none does\. Give more --memory or fewer --workers$"):
        e2par.solve(HARD, memory="40M", workers=2, **SCORE)


def test_a_width_beyond_the_memory_is_refused_with_one_that_fits():
    with pytest.raises(e2par.InputError, match="the widest that fits is") as refusal:
        e2par.solve(HARD, width=1e8, memory="100M", workers=2, **SCORE)
    assert not list(Path().iterdir())
    fits = int(str(refusal.value).split("fits is ")[1].split(".")[0].replace(",", ""))
    with pytest.raises(e2par.InputError, match="does not fit"):
        e2par.solve(HARD, width=fits + 1, memory="100M", workers=2, **SCORE)
    assert e2par.solve(HARD, width=fits, memory="100M", workers=2, passes=1, **SCORE).passes == 1


@pytest.mark.parametrize(
    "options",
    [
        {"width": 10},
        {"passes": 1},
        {"target": 10},
        {"goal": "win"},
        *(SCORE | each for each in ({"find_all": True}, {"restart": 100}, {"order": "rows"})),
        *(SCORE | each for each in ({"target": 25}, {"width": 0}, {"memory": "lots"}, {"memory": "1M"})),
    ],
    ids=str,
)
def test_options_that_do_not_suit_the_goal_are_refused(options):
    with pytest.raises(e2par.InputError):
        e2par.solve(SMALL, **options)
    assert not list(Path().iterdir())


def simulated(by_corner, seconds, workers=2, memory=1 << 40, until=None, overhead=0, loading=0, **options):
    """The passes that are lent, as (corner, width), when each unit of width takes 0.1 ms.

    Each pass takes `overhead` more, and a worker's first takes `loading` more again.
    """
    ledger = Ledger(HARD, settings_for(HARD, by_corner=by_corner, **SCORE, **options))
    open_shares(ledger)
    coordinator = Coordinator(ledger, Terms(4, 0.001, workers, memory, seconds))
    agenda, lent = [(0.0, worker, Joined(worker, "portable")) for worker in range(workers)], []
    while agenda and (now := min(agenda)[0]) < (until or seconds):
        event = agenda.pop(agenda.index(min(agenda)))[2]
        for command in [*coordinator.handle(Tick(now)), *coordinator.handle(event)]:
            if isinstance(command, Lend):
                part = command.lease.part
                took = part.walk["width"] / 10_000 + overhead + (loading if len(lent) < workers else 0)
                result = Result(pass_totals=PassTotals([], Counter([100])), seconds=took)
                agenda.append((now + took, command.worker, Returned(command.worker, result)))
                lent.append((part.corner, part.walk["width"]))
    return ledger, lent


@pytest.mark.parametrize("seconds", [5, 60, 86_400])
def test_one_tree_spends_most_of_its_time_on_one_pass_a_worker(seconds):
    widths = sorted(width for _, width in simulated(False, seconds, memory=1 << 50)[1])
    assert 0.85 * seconds < widths[-2] / 10_000 <= widths[-1] / 10_000 <= seconds


def test_overhead_is_not_taken_to_grow_with_its_width():
    widest = max(width for _, width in simulated(False, 60, memory=1 << 50, overhead=0.2)[1])
    assert 0.85 * 60 < widest / 10_000 < 60


def test_with_no_limit_widths_grow_to_the_memory():
    ledger, lent = simulated(False, float("inf"), memory=2 * (WORKER_BYTES + 10**8), until=1000)
    widest = engine_named("beam").widest(ledger.searched[0].tree, 10**8, None)
    widths = [width for _, width in lent]
    assert widths == sorted(widths) and 0.75 * widest <= widths[-3] == widths[-1] <= widest


@pytest.mark.parametrize(("seconds", "workers"), [(60, 2), (3600, 2), (600, 50)])
def test_a_timed_sweep_gives_the_corners_enough_passes_of_one_width(seconds, workers):
    ledger, _ = simulated(True, seconds, workers)
    sampled = {walk for a in ledger.searched for walk, track in a.tracks.items() if track.totals.passes}
    passes = [account.passes for account in ledger.searched]
    assert len(sampled) == 1 and ROUNDS <= min(passes) <= max(passes) <= min(passes) + 3


@pytest.mark.parametrize(("overhead", "loading"), [(0, 4), (0.5, 0), (0.5, 4)])
def test_a_slow_start_does_not_narrow_a_timed_sweep(overhead, loading):
    """A device compiles its kernel, and then takes as long over a narrow pass as over a far wider one."""
    ledger, lent = simulated(True, 600, overhead=overhead, loading=loading)
    assert lent[-1][1] >= 2**15 and min(account.passes for account in ledger.searched) >= ROUNDS


def coordinator_for(memory, **options):
    ledger = Ledger(HARD, settings_for(HARD, by_corner=False, **SCORE, **options))
    open_shares(ledger)
    return Coordinator(ledger, Terms(4, 0.001, 0, memory))


def test_a_width_that_keeps_killing_its_workers_is_halved():
    coordinator, widths = coordinator_for(1 << 40, passes=1), []
    coordinator.ledger.records.append(Record(0, 100, 1))
    for worker in range(6):
        (lend,) = coordinator.handle(Joined(worker, "portable"))
        widths.append(lend.lease.part.walk["width"])
        coordinator.handle(Lost(worker, "ran out of memory"))
    assert widths == [65_536, 65_536, 32_768, 32_768, 16_384, 16_384]


def test_a_late_worker_that_cannot_hold_the_width_is_left_out():
    shared, own = coordinator_for(WORKER_BYTES * 5 // 2, width=1000), coordinator_for(None, width=1000)
    assert [len(shared.handle(Joined(worker, "portable"))) for worker in range(3)] == [1, 1, 0]
    assert own.handle(Joined(1, "portable", memory=1 << 30))
    assert not own.handle(Joined(2, "portable", memory=1 << 20)) and "left out worker 2" in own.incidents[0]


def test_a_device_beside_many_cores_gets_half_of_the_memory():
    coordinator, card = coordinator_for(4 << 30, width=1000), Device(0, "card", 8 << 30)
    for worker in range(16):
        coordinator.handle(Joined(worker, "portable"))
    assert coordinator.handle(Joined(16, "portable", device=card)) and not coordinator.incidents
    shares = [coordinator.schedule._memory(seat) for seat in coordinator.schedule.seats.values()]
    assert shares == [128 << 20] * 16 + [2 << 30]


def test_little_memory_means_fewer_workers_unless_their_number_is_given(inline, monkeypatch):
    asked = []
    monkeypatch.setattr(invocation, "default_workers", lambda: 64)
    monkeypatch.setattr(invocation, "open_driver", lambda n, *_, **__: asked.append(n) or inline(n or 64))
    assert e2par.solve(HARD, memory="200M", target=100, **SCORE).status == "reached" and asked == [3]
    with pytest.raises(e2par.InputError, match="fewer --workers"):
        e2par.solve(HARD, memory="200M", workers=64, **SCORE)


def test_of_passes_that_tie_the_same_board_is_kept_whichever_returns_first(inline, monkeypatch):
    options, poll = {"goal": "score", "width": 30, "passes": 8, "workers": 8}, inline.poll
    tries = (e2par.solve(HARD, seed=seed, **options) for seed in range(50))
    forwards = next(summary for summary in tries if summary.passes_by_worth[summary.best_score] > 1)
    monkeypatch.setattr(inline, "poll", lambda self, wait: self.jobs.rotate() or poll(self, wait))
    assert e2par.solve(HARD, seed=forwards.settings.seed, **options).best == forwards.best


def test_a_pause_holds_a_pass_and_recalls_a_backtracker():
    for options, pieces in ((SCORE, HOLD), ({}, 1)):
        ledger = Ledger(HARD, settings_for(HARD, by_corner=True, **options))
        open_shares(ledger)
        coordinator = Coordinator(ledger, Terms(4, 0.001, 1, 1 << 30))
        coordinator.handle(Joined(1, "portable"))
        assert coordinator.handle(Pause(True)) == [Recall(1, pieces), *[Save()] * (pieces == HOLD)]
        assert coordinator.handle(Joined(2, "portable")) == [] and not coordinator.finished
        *_, lend = sorted(commands := coordinator.handle(Pause(False)), key=lambda c: c.worker)
        assert isinstance(lend, Lend) and (Recall(1, 0) in commands) == (pieces == HOLD)


@pytest.mark.parametrize("tiles", [0, 1, 37, 80, 99])
def test_improve_fills_the_gaps_and_with_keep_moves_no_tile(tiles):
    start = e2par.solve(HARD, width=1, passes=1, **SCORE).best[:tiles]
    kept = e2par.improve(HARD, start, keep=True, passes=1, seed=1)
    assert set(start) <= set(kept.best) and kept.best_score == score_of(HARD, kept.best_board)


def test_improve_betters_a_poor_board_and_never_worsens_a_good_one():
    poor = e2par.solve(HARD, width=1, passes=1, **SCORE)
    better = e2par.improve(HARD, poor.run, passes=1, seed=1)
    assert score_of(HARD, better.best_board) == better.best_score > poor.best_score
    assert [record.worth for record in better.records][:1] == [poor.best_score]
    inner = [at for at, clue in enumerate(SOLUTION) if 0 not in HARD.edges(clue) and clue not in HARD.clues]
    good = tuple(
        c._replace(rotation=c.rotation ^ 2) if at == inner[9] else c for at, c in enumerate(SOLUTION)
    )
    again = e2par.improve(HARD, good, passes=1, width=1, seed=1)
    assert again.best_score >= e2par.check_board(HARD, good).score
    assert e2par.improve(HARD, good, keep=True).best == good
    assert e2par.improve(HARD, SOLUTION).status == e2par.improve(HARD, SOLUTION[:90]).status == "solved"
    assert e2par.improve(HARD, SOLUTION, target=100).solutions == 1


def test_improve_refuses_a_board_that_is_not_this_puzzles():
    clue = HARD.clues[0]
    for board, cause in (
        ((SOLUTION[0], SOLUTION[0]._replace(column=10)), "twice"),
        ((clue._replace(rotation=clue.rotation ^ 1),), "does not hold the clue"),
        (e2par.solve(SMALL).run, "another puzzle"),
    ):
        with pytest.raises(e2par.InputError, match=cause):
            e2par.improve(HARD, board)


def test_the_commands_score_and_improve():
    file = puzzle_file(ENDLESS)
    first = e2par_json(f"solve {file} --goal score --width 2 --passes 1 --workers 1")
    second = e2par_json(f"improve {file} {first['run']} --passes 1 --workers 1")
    assert first["best_score"] < second["best_score"] == score_of(ENDLESS, second["best_board"])


def test_a_pause_leaves_a_real_workers_pass_whole(monkeypatch):
    whole, pause, shares = e2par.solve(ENDLESS, width=2e5, passes=1, **SCORE), threading.Event(), []
    monkeypatch.setattr(invocation, "open_driver", open_driver)

    def progress(summary):
        shares.extend(summary.under_way if summary.paused else ())
        wide = any(beam.width == 2e5 for beam in summary.under_way)
        (pause.set if wide and len(shares) < 8 else pause.clear)()

    held = e2par.solve(ENDLESS, width=2e5, passes=1, workers=1, pause=pause, progress=progress, **SCORE)
    assert len(shares) >= 8 and (held.best, held.placements) == (whole.best, whole.placements)
