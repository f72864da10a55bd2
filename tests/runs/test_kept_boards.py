"""The pool of a run's boards: on disk, through merges and upgrades, and as `improve` draws on it."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from runs.folders import FIXTURES
from runs.support import ENDLESS, command, e2par_json, e2par_run, puzzle_file, scrambled, until

import e2par
from e2par.engines.beam.search import Beam
from e2par.engines.protocol import Course
from e2par.folder.store import Store
from e2par.runs import lease
from e2par.search.trees import trees_of

pytestmark = pytest.mark.usefixtures("inline")

HARD, SOLUTION = e2par.generate(10, 10, seed=1, clues=2)
SCORE = {"goal": "score", "width": 20, "seed": 1}


def boards(run):
    return [each.board for each in e2par.kept_boards(run)]


def test_forty_passes_keep_forty_distinct_boards_whose_files_hold_their_scores():
    summary = e2par.solve(HARD, passes=40, **SCORE)
    kept = e2par.kept_boards(summary, out="out")
    assert len({each.board for each in kept}) == len(kept) == len(list(Path("out").iterdir())) >= 40
    scores = [e2par.check_board(HARD, e2par.load_board(HARD, Path("out", k.name))).score for k in kept]
    assert scores == [each.score for each in kept] == sorted(scores, reverse=True)
    assert kept[0].board == summary.best == e2par.load_board(HARD, kept[0].link)
    for each in kept:
        assert set(e2par.corner_placements(HARD)[each.corner - 1].clues) <= set(each.board)
    good = e2par.kept_boards(summary.run, min_score=scores[9], out="out")  # over the same files
    assert good == [each for each in kept if each.score >= scores[9]]


def test_the_pool_is_the_best_of_what_the_passes_found_on_any_workers_and_across_a_resume():
    summary = e2par.solve(HARD, passes=3, keep_boards=7, workers=3, **SCORE)
    summary = e2par.resume(summary.run, passes=12)
    (walk,), (tree,) = summary.passes_by_walk, trees_of(HARD, summary.settings)
    seeds = [Course(tree, walk, number).seed for number in range(12)]
    found = []
    for beam in (Beam(HARD, 20, seed) for seed in seeds):
        while not beam.done:
            beam.step(10**6)
        found += beam.finalists()[:2]
    assert boards(summary) == [claim.board for claim in sorted(found, key=lambda c: (-c.worth, c.board))[:7]]
    assert len(boards(e2par.resume(summary.run, passes=13, keep_boards=3))) == 3


def test_every_checkpoint_holds_the_pool_though_boards_come_and_go(eager, monkeypatch):
    save, seen = Store.save, set()

    def checked(self, **how):
        save(self, **how)
        assert list(e2par.read_run(self.path).boards) == self.ledger.pool.ranked
        seen.update(self.ledger.pool.ranked)

    monkeypatch.setattr(Store, "save", checked)
    e2par.solve(HARD, passes=12, keep_boards=3, **SCORE)
    assert len(seen) > 3


def test_a_kill_loses_no_board_that_was_saved():
    line = f"solve {puzzle_file(ENDLESS)} --goal score --width 300 --keep-boards 100000 --workers 1 --out run"
    with subprocess.Popen(command(line), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: Path("run/run.journal").exists() and len(boards("run")) > 2, pause=0.1)
            before = set(boards("run"))
            until(Path("run/best.svg").exists)
        finally:
            process.kill()
    killed = set(boards("run"))
    assert before <= killed == set(boards(e2par.back_up("run", "copy")))
    assert killed < set(boards(e2par.resume("run", passes=e2par.read_run("run").summary.passes + 1)))


def test_a_merge_keeps_the_best_of_all_and_rechecks_them():
    runs = [e2par.sweep(HARD, passes=2, corners=[1, n], **SCORE | {"seed": n}) for n in (2, 3)]
    merged = e2par.merge([run.run for run in (*runs, runs[0])])
    assert sorted(boards(merged)) == sorted(boards(runs[0]) + boards(runs[1]))
    with Store.open(runs[0].run) as store:
        ranked = store.ledger.pool.ranked
        ranked[-1] = ranked[-1]._replace(packed=ranked[-1].packed[:-4])
        store.save()
    with pytest.raises(e2par.RunError, match="failed its recheck"):
        e2par.merge([run.run for run in runs])
    with pytest.raises(e2par.InputError, match="fails its recheck"):
        e2par.kept_boards(runs[0])


@pytest.mark.parametrize("name", ["1/restarts", "2/score", "2/score-merged", "2/improve"])
def test_an_older_runs_best_boards_are_its_pool_and_outlast_better_ones(name):
    shutil.copytree(FIXTURES / f"format-{name}", "run")
    summary, expected = e2par.read_run("run").summary, json.loads(Path("run/expected.json").read_text())
    bests = {corner.best for corner in summary.corners} - {summary.puzzle.clues}
    assert bests and bests <= (old := set(boards("run"))) <= {*bests, summary.settings.start}
    e2par.resume("run", **expected.get("limits") or {"placements": expected["budget"]})
    assert old <= set(boards("run"))


def test_a_narrowed_pass_offers_its_boards(monkeypatch):
    run = lease.Lease.run
    monkeypatch.setattr(lease.Lease, "run", lambda self, link: run(replace(self, seconds=0), link))
    monkeypatch.setattr("e2par.engines.beam.engine.WIND_UP_SECONDS", 0)
    summary = e2par.solve(ENDLESS, goal="score", width=4000, placements=1)
    assert summary.passes == 0 and len(boards(summary)) > 1


def test_the_command_lists_and_exports_what_check_confirms():
    run = e2par.solve(HARD, passes=3, out="run", **SCORE)
    listed = e2par_json("boards run --out out")["boards"]
    assert [each["link"] for each in listed] == [each.link for each in e2par.kept_boards(run)]
    checked = e2par_json(f"check {puzzle_file(HARD)} {listed[-1]['file']}")
    assert checked["board"]["score"] == listed[-1]["score"] and len(checked["board"]["clues_held"]) == 2
    assert f"{len(listed)} boards: {run.best_score}" in e2par_run("boards run").stdout


def test_improve_works_through_a_runs_best_boards(monkeypatch):
    source, run, started = e2par.solve(HARD, passes=30, **SCORE), lease.Lease.run, []
    monkeypatch.setattr(lease.Lease, "run", lambda self, link: started.append(self.board) or run(self, link))
    better = e2par.improve(HARD, source.run, passes=8, width=1, seed=1)
    assert started[0] == source.best and len(set(started) & set(boards(source))) > 2
    assert set(boards(source)) <= set(boards(better))
    printed = better.to_json()
    assert (printed["given_score"], printed["gain"]) == (
        source.best_score,
        better.best_score - source.best_score,
    )


def test_improve_moves_only_the_region_that_is_named():
    poor, good = scrambled(HARD, SOLUTION), e2par.solve(HARD, passes=1, **SCORE).best
    better = e2par.improve(HARD, poor, region="10,10-2,6", others=[good], passes=1, width=30, seed=1)
    assert better.gain > 0
    for board in boards(e2par.resume(better.run, passes=2)):
        assert all(clue.column >= 2 and clue.row >= 6 for clue in set(board) - set(poor))
    for region in ("1,1-11,2", "top", 7, HARD.clues[0][1:3] * 2):
        with pytest.raises(e2par.InputError, match="--region"):
            e2par.improve(HARD, poor, region=region)
    with pytest.raises(e2par.InputError, match="only for e2par improve"):
        e2par.solve(HARD, region=(1, 1, 2, 2), **SCORE)
