"""Dealing a tree into shares, so that machines with no network between them can each search their own.

Every machine deals alike, because the walk depends only on the tree and its seed. Merging rests on that, so
a change to how trees are dealt needs a new version of the walk.
"""

import heapq
from dataclasses import dataclass
from itertools import count
from typing import Any

from e2par.engines import engine_for
from e2par.engines.protocol import Processor
from e2par.runs.lease import Lease, Part, Result
from e2par.runs.ledger import Account, Ledger
from e2par.runs.passes import add_counts
from e2par.search.restart import UNLIMITED

# Subtrees differ widely in size, so a fair share is many small ones.
PIECES_PER_SHARE = 32
PIECES_PER_SHARE_OF_ONE_TREE = 512
MAX_PIECES = 1024  # of a corner's tree, and four times that of a whole one


def open_shares(ledger: Ledger) -> None:
    """Take up the shares that the run should search and has not yet. Passes are opened as they are lent."""
    settings, engine = ledger.settings, engine_for(ledger.settings)
    assert engine
    for account in ledger.active:
        missing = settings.own_shares - account.shares
        if account.exhausted or not missing or (settings.in_passes and account.shares):
            continue
        if settings.in_passes:
            account.shares = frozenset([min(missing)])
            ledger.changes.accounts.add(account.tree.id)
            continue
        account.shares |= missing
        root = ledger.new_passes(account, engine.walk(settings), 1)._replace(pass_number=0, end_pass=1)
        ledger.put(root)
        if settings.shares > 1:
            ledger.book(root, _dealt(ledger, account, engine.name, root, missing))


@dataclass(frozen=True)
class _Recalling:
    """A link that has a lease back after one step, in single moves."""

    processor = Processor("portable")

    def report(self, progress: Any) -> None:
        pass

    def recalled(self) -> int:
        return UNLIMITED


def _dealt(ledger: Ledger, account: Account, engine: str, root: Part, shares: frozenset[int]) -> Result:
    """As if a lease had cut the tree into these shares' pieces. The work of cutting belongs to share 1."""
    tree, settings = account.tree, ledger.settings
    if settings.by_corner:
        wanted = min(PIECES_PER_SHARE * settings.shares, MAX_PIECES)
    else:
        wanted = min(PIECES_PER_SHARE_OF_ONE_TREE * settings.shares, 4 * MAX_PIECES)
    numbers, top = count(), Result(worth=account.best.worth)
    pieces = [(0, next(numbers), root)]  # the shallowest first
    while 0 < len(pieces) < wanted:
        *_, piece = heapq.heappop(pieces)
        step = Lease(engine, tree, piece, 1, float("inf"), 1, top.worth, 0).run(_Recalling())
        top.placements_by_depth = add_counts(top.placements_by_depth, step.placements_by_depth)
        top.solutions += step.solutions
        top.boards += step.boards
        if step.best:
            top.best, top.worth = step.best, step.worth
        for piece in step.remains:
            heapq.heappush(pieces, (piece.placements, next(numbers), piece))
    result = top if 1 in shares else Result()
    in_turn = enumerate(sorted(pieces), tree.id)
    result.remains = [piece for turn, (*_, piece) in in_turn if turn % settings.shares + 1 in shares]
    return result
