"""Joining runs, for `merge` and for `stats` alike. What none of them has searched is left to search."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from secrets import randbits

from e2par.errors import InputError
from e2par.puzzle.model import Board
from e2par.runs.ledger import Ledger
from e2par.runs.summary import Record, RunRecord
from e2par.runs.work import Solution, Work, counted, covers, extent
from e2par.search.goal import Claim
from e2par.search.settings import first_difference
from e2par.search.trees import Tree, trees_of


def joined(runs: Sequence[RunRecord], corners: tuple[int, ...] | None = None) -> Ledger:
    """The counts of runs of one experiment, each piece of work once. It holds no board."""
    _check_alike(runs, lambda run: run.summary.settings.traits(run.summary.puzzle))
    puzzle, each = runs[0].summary.puzzle, [run.summary.settings for run in runs]
    settings = replace(
        each[0],
        corners=corners,
        shard=None,
        adopted=(),
        symmetry=any(one.symmetry for one in each),
        find_all=any(one.find_all for one in each),
        keep_solutions=max(one.keep_solutions for one in each),
        keep_boards=max(each, key=lambda one: one.pool_size).keep_boards,
        width=each[0].width if len({one.width for one in each}) == 1 else None,
    )
    chosen = _chosen(runs, trees_of(puzzle, settings))
    if settings.in_passes:  # with passes of its own, it repeats nothing that its sources go on to do
        settings = replace(settings, seed=randbits(32), shares=1)
    else:
        settings = replace(
            settings, adopted=tuple((tree, work[0].share.seed) for tree, work in chosen.items())
        )
    ledger = Ledger(puzzle, settings)
    for tree, work in chosen.items():
        account = ledger.accounts[tree]
        for piece in work:
            ledger.take_over(piece)
        account.exhausted = covers(work)
        if covering := next((own for own in account.work.values() if own.covered), None):
            ledger.cover(account, covering)
    # Runs whose counts were passed over may have found what the others have yet to.
    known = _solutions(runs, ledger)
    for account in ledger.searched:
        tree = account.tree.id
        rows = [row for run in runs for row in run.summary.corners if _source(ledger, row.id) == tree]
        found = len(known[tree]) * account.copies
        ledger.count_solutions(account, at_least=max([found, *(row.solutions for row in rows)]))
    return ledger


def merged(runs: Sequence[RunRecord]) -> Ledger:
    """One run that can go on in place of these. Every board is rechecked."""
    ledger = joined(runs)
    _check_alike(runs, _fit_to_resume)
    for tree, solutions in _solutions(runs, ledger).items():
        ledger.credit(ledger.accounts[tree], [one.board for one in sorted(solutions)], [])
    for run in runs:
        for row in run.summary.corners:
            if row.derived_from is None and row.best != ledger.puzzle.clues:
                worths = {row.best: row.worth} | {b.board: b.worth for b in run.boards if b.corner == row.id}
                account = ledger.accounts[_source(ledger, row.id)]
                for claim in map(Claim, _turned(ledger, row.id, list(worths)), worths.values()):
                    ledger.credit(account, [], [claim])
    ledger.extend(
        placements=_limit(runs, ledger, "placements"),
        passes=_limit(runs, ledger, "passes"),
        target=max(run.summary.settings.target or 0 for run in runs) or None,
    )
    _keep_the_clocks(ledger, runs)
    return ledger


def _check_alike(runs: Sequence[RunRecord], traits: Callable[[RunRecord], list[tuple[str, object]]]) -> None:
    if not runs:
        raise InputError("no run was given")
    for other in runs[1:]:
        if name := first_difference(traits(runs[0]), traits(other)):
            raise InputError(
                f"{other.summary.run} cannot be merged with {runs[0].summary.run}: they differ in {name}"
            )


def _fit_to_resume(run: RunRecord) -> list[tuple[str, object]]:
    """The shards of an exhaustive search must have dealt its trees alike, or all but one would be wasted."""
    settings = run.summary.settings
    dealt = settings.shares > 1 and not settings.in_passes
    return [
        ("--all", settings.find_all),
        ("the number of shards", dealt and settings.shares),
        ("seed", dealt and settings.seed),
        ("search version", {work.walk.version for work in run.work if not work.walk.in_passes}),
    ]


def _chosen(runs: Sequence[RunRecord], trees: Sequence[Tree]) -> dict[int, list[Work]]:
    """By tree. Those that symmetry makes alike are one tree too, so only the furthest of them is taken."""
    every = defaultdict[int, list[Work]](list)
    for run in runs:
        for work in run.work:
            every[work.tree].append(work)
    chosen = {tree: counted(work) for tree, work in every.items()}
    classes = {tree.id: tree.derived_from or tree.id for tree in trees}
    furthest = {classes[tree]: tree for tree in sorted(chosen, key=lambda t: (extent(chosen[t])[:3], -t))}
    return {tree: chosen[tree] for tree in sorted(furthest.values())}


def _source(ledger: Ledger, tree: int) -> int:
    return ledger.accounts[tree].tree.derived_from or tree


def _turned(ledger: Ledger, corner: int, boards: list[Board]) -> list[Board]:
    """A corner placement's boards, as those of the one that the ledger derives it from."""
    if (source := _source(ledger, corner)) == corner:
        return boards
    trees = trees_of(ledger.puzzle, replace(ledger.settings, adopted=((corner, 0),)))
    tree = next(tree for tree in trees if tree.id == corner)
    copy = next(copy for copy in tree.copies if copy.tree == source)
    return [tree.copied(board, copy) for board in boards]


def _solutions(runs: Sequence[RunRecord], ledger: Ledger) -> dict[int, set[Solution]]:
    """The distinct ones that were kept, by searched tree, without the copies that booking makes again."""
    known: dict[int, set[Solution]] = {account.tree.id: set() for account in ledger.searched}
    for run in runs:
        for corner in (row.id for row in run.summary.corners if row.derived_from is None):
            source = _source(ledger, corner)
            own = [one for one in run.solutions if one.corner == corner][:: ledger.accounts[corner].copies]
            if own and source != corner:
                own = [Solution(source, b) for b in _turned(ledger, corner, [one.board for one in own])]
            known[source].update(own)
    return known


def _limit(runs: Sequence[RunRecord], ledger: Ledger, name: str) -> int | None:
    """What is counted of a corner, and what each run that has a share in it had yet to do."""
    limits: list[int] = [getattr(run.summary.settings, name) for run in runs]
    if not all(limits):
        return None
    totals = {account.tree.id: getattr(account, name) for account in ledger.searched}
    taken = {(w.tree, w.walk, w.share): w.placements for a in ledger.searched for w in a.work.values()}
    for run, limit in zip(runs, limits, strict=True):
        own = {key for w in run.work if taken.get(key := (w.tree, w.walk, w.share)) == w.placements}
        for row in run.summary.corners:
            if any(tree == row.id for tree, *_ in own):
                totals[row.id] += limit - getattr(row, name)
        taken = {key: placements for key, placements in taken.items() if key not in own}
    return max(*limits, *totals.values())


def _keep_the_clocks(ledger: Ledger, runs: Sequence[RunRecord]) -> None:
    summaries = [run.summary for run in runs]
    ledger.kernel = "+".join(sorted({name for each in summaries for name in each.kernel.split("+")}))
    ledger.seconds = max(each.seconds for each in summaries)  # they ran side by side
    ledger.cpu_seconds = sum(each.cpu_seconds for each in summaries)
    ledger.workers_lost = sum(each.workers_lost for each in summaries)
    ledger.agendas = {engine: plan for each in reversed(summaries) for engine, plan in each.agendas.items()}
    records: list[Record] = []
    for record in sorted(record for each in summaries for record in each.records):
        if not records or record.worth > records[-1].worth:
            records.append(record)
    ledger.records = records
    ledger.mark_time()
