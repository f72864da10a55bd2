from dataclasses import replace

import pytest
from stats.records import DEPTHS, LENGTH, PUZZLE, SOLUTION, record, score_record, with_rows, with_summary

from e2par.errors import InputError
from e2par.puzzle.generate import generate
from e2par.search.order import scan
from e2par.search.restart import FixedLength
from e2par.search.settings import Shard
from e2par.stats.compare import compare_corners
from e2par.stats.experiment import experiment_of, quantile


def test_runs_with_different_seeds_add_up_with_their_unfinished_passes():
    experiment = experiment_of([record(1, passes=3, unfinished=7), record(2, passes=4, unfinished=5)])
    assert not experiment.overlapped
    for corner in experiment.corners:
        assert corner.passes == len(corner.kept_passes) == 7
        assert corner.placements == sum(corner.placements_by_depth) == 7 * LENGTH + 12
        assert corner.backtracks == 7 * LENGTH


def test_a_seed_counts_once_even_past_the_cap_and_in_unfinished_passes():
    short, long = record(1, passes=8, kept=5, unfinished=9), record(1, passes=11, kept=5, unfinished=2)
    for runs in ([short, long], [long, short], [long, long]):
        experiment = experiment_of(runs)
        assert experiment.overlapped
        assert experiment.corners == experiment_of([long]).corners
    assert len(compare_corners([short, long]).notes) == 2


def test_exhaustive_runs_count_once_whatever_their_seeds():
    runs = [record(n, passes=0, unfinished=n, restart=None) for n in (5, 8)]
    assert experiment_of(runs).corners[0].placements == 8


def test_each_corner_comes_from_the_run_that_took_it_furthest():
    experiment = experiment_of([record(1, passes={1: 9, 2: 2}), record(1, passes={1: 3, 2: 6})])
    assert [corner.passes for corner in experiment.corners[:3]] == [9, 6, 0]


def test_the_sequence_of_the_runs_does_not_matter():
    one, other = record(1, passes=4), record(2, passes=3)
    assert (
        compare_corners([one, other]).to_json()["corners"]
        == compare_corners([other, one]).to_json()["corners"]
    )


@pytest.mark.parametrize(
    ("trait", "other"),
    [
        ("puzzle", with_summary(record(2, 1), puzzle=generate(6, 6, seed=2)[0])),
        ("clues", with_summary(record(2, 1), puzzle=replace(PUZZLE, clues=SOLUTION[14:15]))),
        ("fill order", record(2, 1, cells=scan(PUZZLE, "columns"))),
        ("pass length", record(2, 1, restart=FixedLength(5))),
        ("pass length", record(2, 1, restart=None)),
        ("goal", score_record(2)),
        ("kind", record(2, 1, by_corner=False)),
    ],
)
def test_runs_of_different_experiments_are_refused(trait, other):
    with pytest.raises(InputError, match=f"run-2 cannot be merged with run-1: they differ in {trait}"):
        experiment_of([record(1, 1), other])


def test_quantiles_of_max_placed():
    assert [quantile({10: 1, 12: 3, 20: 1}, at) for at in (0, 0.5, 0.75, 1)] == [10, 12, 12, 20]


def with_device(run, passes):
    """With as many passes of a device's walk, each a hundred times as long."""

    def lengthened(work):
        device = replace(work.walk, engine="gpu", restart=FixedLength(100 * LENGTH), first_seed=1 << 40)
        profile = work.totals.placements_by_depth = [100 * n for n in work.placements_by_depth]
        return replace(work, walk=device, placements_by_depth=profile, parts=())

    return replace(run, work=[*run.work, *map(lengthened, record(99, passes).work)])


def test_walks_are_never_pooled_and_the_one_with_the_most_work_is_compared():
    run = with_device(record(passes=30), 6)
    chosen, other = compare_corners(run), compare_corners(run, walk=1)
    assert {(corner.passes, len(corner.kept_passes)) for corner in chosen.corners} == {(6, 6)}
    assert {(corner.passes, len(corner.kept_passes)) for corner in other.corners} == {(30, 30)}
    assert (chosen.experiment.pass_length, other.experiment.pass_length) == (100 * LENGTH, LENGTH)
    assert "for walk 2 (gpu passes of 100,000,000: 144 finished). Left out: walk 1 (batch" in chosen.notes[0]
    with pytest.raises(InputError, match="no walk 3: 1 is batch passes of 1,000,000; 2 is gpu"):
        compare_corners(run, walk=3)


def test_a_walk_with_too_few_passes_gives_way_to_one_that_allows_a_test():
    assert experiment_of([with_device(record(passes=6), 4)]).compared.walk.engine == "batch"


def test_another_version_of_a_walk_is_left_out():
    run = record(2, 7)
    later = [replace(each, walk=replace(each.walk, version=99), parts=()) for each in run.work]
    experiment = experiment_of([record(1, 5), replace(run, work=later)])
    assert (experiment.compared.name, experiment.corners[0].passes) == (
        "batch version 99 passes of 1,000,000",
        7,
    )


def test_runs_with_one_seed_add_their_passes_of_different_widths():
    experiment = experiment_of([score_record(1, {64: 9, 256: 2}), score_record(1, {256: 6})])
    assert [each.passes for each in experiment.walks] == [24 * 9, 24 * 6]
    corner, made = experiment.corners[0], 64 * 9 + 256 * 6
    assert corner.placements_by_depth == (made,) * DEPTHS and experiment.overlapped
    assert corner.placements == corner.backtracks == made * DEPTHS


def test_runs_with_one_seed_and_no_walk_in_common_repeat_nothing():
    wide = with_rows(score_record(1, {4000: 1}), lambda row: {"solutions": 1})
    comparison = compare_corners([score_record(1, {1: 3}), wide], repeats=0)
    assert {(corner.placements, corner.solutions) for corner in comparison.corners} == {(4003 * DEPTHS, 1)}
    assert "repeat" not in " ".join(comparison.notes)


def test_a_solution_is_kept_though_another_run_got_further():
    lucky = with_rows(record(1, passes=2), lambda row: {"solutions": 1})
    assert {corner.solutions for corner in experiment_of([lucky, record(1, passes=5)]).corners} == {1}


def test_shards_add_up_unless_they_may_repeat_each_other():
    def shard(number, of, passes):
        return record(1, passes, shard=number and Shard(number, of), shares=of)

    def passes(*runs):
        return experiment_of(runs).corners[0].passes

    assert passes(shard(1, 3, 2), shard(2, 3, 3), shard(3, 3, 4)) == 9
    assert passes(shard(1, 3, 2), shard(1, 3, 5), shard(2, 3, 3)) == 8
    assert passes(shard(1, 3, 2), shard(2, 2, 3)) == 3
    assert passes(shard(1, 3, 2), shard(None, 3, 7)) == 7  # a merge of format 2


def test_finished_shards_of_a_tree_add_up_and_are_not_its_exact_count():
    def shard(number):
        run = record(1, passes=0, restart=None, shard=Shard(number, 3), shares=3)
        return with_summary(
            with_rows(run, lambda row: {"status": "exhausted", "placements": 50}), status="exhausted"
        )

    comparison = compare_corners([shard(1), shard(2)], repeats=0)
    assert {(corner.exhausted, corner.placements) for corner in comparison.corners} == {(False, 100)}
    assert comparison.verdict.outcome != "exact" and "only its share" in comparison.notes[0]
    assert not comparison.ranking.command
