"""Run records made of passes from a known distribution, so that tests can plant a difference."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from e2par.engines import engine_named
from e2par.methods import BACKTRACK, BEAM
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import generate
from e2par.runs.lease import Part
from e2par.runs.passes import Pass, PassTotals
from e2par.runs.summary import CornerSummary, Record, RunRecord, Summary
from e2par.runs.work import Work
from e2par.search.order import scan
from e2par.search.restart import FixedLength
from e2par.search.settings import KEPT_PASSES, Settings
from e2par.search.trees import Share

PUZZLE, SOLUTION = generate(6, 6, seed=1)
PLACEMENTS = corner_placements(PUZZLE)
LENGTH = 10**6
DEPTHS = 32


def one_pass(corner, number, seed, peak):
    """A profile that holds `peak` at depth 10 and halves from there."""
    deep = [int(peak) >> k for k in range(DEPTHS - 10)]
    profile = (LENGTH - 9 - sum(deep), *[1] * 9, *deep)
    return Pass(corner, number, seed, 4 + DEPTHS - profile.count(0), profile)


def record(seed=1, passes=30, boost=None, unfinished=0, kept=KEPT_PASSES, **settings):
    """`boost` multiplies the deep placements of some corners; `passes` may be given by corner id."""
    chosen = replace(
        Settings(BACKTRACK, "rows", scan(PUZZLE, "rows"), seed, restart=FixedLength(LENGTH)), **settings
    )
    rows, work, walk = [], [], engine_named(chosen.method.engine).walk(chosen)
    share = Share(seed, chosen.own_shares, chosen.shares)
    for placement in PLACEMENTS:
        random = Random(f"{seed} {placement.id}")
        scale = 100 * (boost or {}).get(placement.id, 1)
        count = passes if isinstance(passes, int) else passes.get(placement.id, 0)
        peaks = [min(scale * random.lognormvariate(0, 1.3), LENGTH / 4) for _ in range(count)]
        made = [
            one_pass(placement.id, n, (seed << 40) + (placement.id << 20) + n, p) for n, p in enumerate(peaks)
        ]
        profile = [sum(one.placements_by_depth[depth] for one in made) for depth in range(DEPTHS)]
        totals = PassTotals(list(profile), Counter(one.max_placed for one in made))
        profile[0] += unfinished
        parts = (Part(1, placement.id, walk, snapshot=b"begun", held=unfinished, share=share),)
        work.append(
            Work(placement.id, walk, share, profile, 0, totals, parts=parts, passes=tuple(made[:kept]))
        )
        deepest = max((one.max_placed for one in made), default=4)
        counters = sum(profile), count * LENGTH, 0, deepest, tuple(profile), count
        rows.append(
            CornerSummary(
                placement.id, placement.tiles, "stopped", seed, *counters, SOLUTION[:deepest], worth=deepest
            )
        )
    summary = Summary("stopped", Path(f"run-{seed}"), PUZZLE, chosen, "portable", 9.0, 18.0, tuple(rows), ())
    timeline = ((3.0, summary.placements // 3), (9.0, summary.placements))
    return RunRecord(summary, work, timeline)


def score_record(seed=1, passes=None, bonus=None):
    """`passes` is a corner's by width, and `bonus` adds to the scores of some corners."""
    run = record(seed, passes=0, method=BEAM, restart=None, order="auto", cells=())
    engine, share, work = engine_named(BEAM.engine), run.work[0].share, []
    for width, count in (passes or {1024: 20}).items():
        walk = engine.walk(run.summary.settings, width)
        for corner in range(1, 25):
            random, mean = (
                Random(f"{seed} {corner} {width}"),
                35 + width.bit_length() + (bonus or {}).get(corner, 0),
            )
            scores = Counter(round(random.gauss(mean, 1)) for _ in range(count))
            totals = PassTotals([width * count] * DEPTHS, scores)
            work.append(Work(corner, walk, share, totals.placements_by_depth, totals=totals))

    def best(row):
        score = max(max(each.totals.by_worth) for each in work if each.tree == row.id)
        swapped = [SOLUTION[7]._replace(tile=SOLUTION[8].tile), SOLUTION[8]._replace(tile=SOLUTION[7].tile)]
        return {"worth": score, "best_score": score, "best": (*SOLUTION[:7], *swapped, *SOLUTION[9:])}

    def counts(row):
        own = {each.walk: each.totals for each in work if each.tree == row.id}
        made = sum(totals.placements_by_depth[0] for totals in own.values())
        return dict.fromkeys(("placements", "backtracks"), made * DEPTHS) | {
            "placements_by_depth": (made,) * DEPTHS,
            "passes_by_walk": {walk: totals.by_worth for walk, totals in own.items()},
        }

    run = replace(with_rows(run, lambda row: best(row) | counts(row)), work=work)
    return with_summary(run, records=(Record(0.0, 40, 1), Record(2.0, run.summary.best_score, 2)))


def with_passes(run, change):
    """`change` gives a kept pass's replacement."""
    return replace(run, work=[replace(each, passes=tuple(map(change, each.passes))) for each in run.work])


def with_summary(run, /, **changes):
    return replace(run, summary=replace(run.summary, **changes))


def with_rows(run, change):
    """`change` gives the fields to replace in a corner's row. Its work follows its status and placements."""
    rows = {row.id: replace(row, **change(row)) for row in run.summary.corners}

    def follow(work):
        row = rows[work.tree]
        if row.status != "exhausted":
            return work
        profile = [row.placements] + [0] * (DEPTHS - 1)
        return replace(work, placements_by_depth=profile, parts=(), covered=work.walk.in_passes)

    return replace(with_summary(run, corners=tuple(rows.values())), work=list(map(follow, run.work)))
