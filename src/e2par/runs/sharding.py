"""Dealing a tree into shares, so that machines with no network between them can each search their own.

Every machine deals alike, because the walk depends only on the tree and its seed. Merging rests on that, so
a change to how trees are dealt needs a new version of the walk.
"""

import heapq
from dataclasses import dataclass
from itertools import count
from typing import Any

from e2par.engines import engine_named
from e2par.engines.protocol import Processor
from e2par.runs.lease import Lease, Part, Result
from e2par.runs.ledger import Account, Ledger
from e2par.runs.passes import add_counts
from e2par.runs.work import Work
from e2par.search.restart import UNLIMITED
from e2par.search.trees import Share

# Subtrees differ widely in size, so a fair share is many small ones.
PIECES_PER_SHARE = 32
PIECES_PER_SHARE_OF_ONE_TREE = 512
MAX_PIECES = 1024  # of a corner's tree, and four times that of a whole one


def open_shares(ledger: Ledger) -> None:
    """Take up the shares that the run should search and has not yet. Passes are opened as they are lent."""
    settings, engine = ledger.settings, engine_named(ledger.settings.method.engine)
    for account in () if settings.in_passes else ledger.active:
        if account.exhausted or not (missing := settings.own_shares - account.shares):
            continue
        tree, walk = account.tree, engine.walk(settings)
        root = Part(0, tree.id, walk)
        dealt = _dealt(ledger, account, engine.name, root) if settings.shares > 1 else None
        for number in sorted(missing):
            share = Share(tree.seed, frozenset([number]), settings.shares)
            ledger.open(Work(tree.id, walk, share))
            part = ledger.add(root._replace(share=share))
            if dealt:
                result = dealt[number - 1]
                result.remains = [piece._replace(id=part.id, share=share) for piece in result.remains]
                ledger.book(part, result)


@dataclass(frozen=True)
class _Recalling:
    """A link that has a lease back after one step, in single moves."""

    processor = Processor("portable")

    def report(self, progress: Any) -> None:
        pass

    def recalled(self) -> int:
        return UNLIMITED


def _dealt(ledger: Ledger, account: Account, engine: str, root: Part) -> list[Result]:
    """As if a lease had cut the tree into each share's pieces. The work of cutting belongs to share 1."""
    tree, settings = account.tree, ledger.settings
    if settings.by_corner:
        wanted = min(PIECES_PER_SHARE * settings.shares, MAX_PIECES)
    else:
        wanted = min(PIECES_PER_SHARE_OF_ONE_TREE * settings.shares, 4 * MAX_PIECES)
    numbers, top, to_beat = count(), Result(), account.best.worth
    pieces = [(0, next(numbers), root)]  # the shallowest first
    while 0 < len(pieces) < wanted:
        *_, piece = heapq.heappop(pieces)
        step = Lease(engine, tree, piece, 1, float("inf"), 1, to_beat, 0).run(_Recalling())
        top.placements_by_depth = add_counts(top.placements_by_depth, step.placements_by_depth)
        top.solutions += step.solutions
        top.solution_boards += step.solution_boards
        if step.claims:
            top.claims, to_beat = step.claims, step.claims[0].worth
        for piece in step.remains:
            heapq.heappush(pieces, (piece.placements, next(numbers), piece))
    results = [top, *(Result() for _ in range(1, settings.shares))]
    for turn, (*_, piece) in enumerate(sorted(pieces), tree.id):
        results[turn % settings.shares].remains.append(piece)
    return results
