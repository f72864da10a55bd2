"""Joining shards and corner subsets into one run. What none of them has searched is left to search."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from e2par.errors import InputError
from e2par.runs.lease import Result
from e2par.runs.ledger import Account, Ledger
from e2par.runs.passes import Pass
from e2par.runs.summary import Record
from e2par.search.settings import Settings, first_difference
from e2par.search.trees import trees_of
from e2par.search.walk import Walk


class Source(NamedTuple):
    path: Path
    ledger: Ledger
    passes: Mapping[Walk, Sequence[Pass]]  # those kept singly


class _Holding(NamedTuple):
    """One run's work on one tree."""

    source: Source
    account: Account

    @property
    def done(self) -> bool:
        """Nothing is left of its shares, though the run may lack others."""
        return self.account.exhausted or not (self.source.ledger.settings.in_passes or self.account.parts)

    @property
    def extent(self) -> tuple[bool, int, int]:
        return self.done, len(self.account.shares), self.account.placements


def merged(sources: Sequence[Source]) -> Ledger:
    """Where two runs hold the same work, the one that got further stands for both."""
    if not sources:
        raise InputError("no run was given")
    first = sources[0]
    for other in sources[1:]:
        if name := first_difference(_traits(first.ledger), _traits(other.ledger)):
            raise InputError(f"{other.path} cannot be merged with {first.path}: they differ in {name}")
    holdings = _holdings(sources)
    ledger = Ledger(first.ledger.puzzle, _settings([source.ledger.settings for source in sources], holdings))
    for tree, chosen in holdings.items():
        for holding in chosen:
            _add(ledger, ledger.accounts[tree], holding)
        _close(ledger, ledger.accounts[tree], chosen)
    _keep_the_rest(ledger, [source.ledger for source in sources])
    return ledger


def _traits(ledger: Ledger) -> list[tuple[str, object]]:
    settings = ledger.settings
    return [
        *settings.traits(ledger.puzzle),
        ("--all", settings.find_all),
        ("use of symmetry", settings.symmetry),
        ("--width", settings.width),
        ("the number of shards", settings.shares),
        ("seed", settings.seed if settings.shares > 1 else None),
        ("search version", {walk.version for walk in ledger.walks if not walk.in_passes} or None),
    ]


def _holdings(sources: Sequence[Source]) -> dict[int, list[_Holding]]:
    """Disjoint holdings of each tree. Of the placements that symmetry makes alike, only one is taken."""
    every: dict[int, list[_Holding]] = {}
    for source in sources:
        for account in source.ledger.searched:
            holding = _Holding(source, account)
            if account.shares and (account.placements or holding.done):
                every.setdefault(account.tree.id, []).append(holding)
    chosen = {tree: _disjoint(holdings) for tree, holdings in every.items()}
    ledger = sources[0].ledger
    whole = trees_of(ledger.puzzle, replace(ledger.settings, corners=None, adopted=()))
    classes = {tree.id: tree.derived_from or tree.id for tree in whole}

    def extent(tree: int) -> tuple[int, int]:
        held = chosen[tree]
        return sum(len(h.account.shares) for h in held if h.done), sum(h.account.placements for h in held)

    furthest = {classes[tree]: tree for tree in sorted(chosen, key=lambda tree: (extent(tree), -tree))}
    return {tree: chosen[tree] for tree in sorted(furthest.values())}


def _disjoint(holdings: list[_Holding]) -> list[_Holding]:
    chosen: list[_Holding] = []
    for holding in sorted(holdings, key=lambda holding: holding.extent, reverse=True):
        ours = holding.account
        rival = next((other for other in chosen if other.account.shares & ours.shares), None)
        if rival is None:
            chosen.append(holding)
            continue
        theirs, pair = rival.account, f"{holding.source.path} and {rival.source.path}"
        if rival.done and ours.shares <= theirs.shares:
            continue
        if ours.tree.seed != theirs.tree.seed:
            raise InputError(
                f"{pair} both hold corner placement {ours.tree.id}, and differ in seed. "
                "`e2par stats` can pool such runs"
            )
        if ours.shares != theirs.shares:
            raise InputError(
                f"{pair} have both worked on shard {min(ours.shares & theirs.shares)}, one of them after a "
                "merge, so their counts cannot be told apart. Leave one out"
            )
    return chosen


def _settings(each: Sequence[Settings], holdings: Mapping[int, list[_Holding]]) -> Settings:
    def limit(name: str) -> Any:
        """Each shard of a corner brought a limit of its own."""
        if not all(getattr(settings, name) for settings in each):
            return None
        sums = (sum(getattr(h.source.ledger.settings, name) for h in held) for held in holdings.values())
        return max(sums, default=getattr(each[0], name))

    return replace(
        each[0],
        corners=None,
        shard=None,
        adopted=tuple((tree, held[0].account.tree.seed) for tree, held in holdings.items()),
        keep_solutions=max(settings.keep_solutions for settings in each),
        placements=limit("placements"),
        passes=limit("passes"),
        target=max(settings.target or 0 for settings in each) or None,
    )


def _add(ledger: Ledger, account: Account, holding: _Holding) -> None:
    theirs, source = holding.account, holding.source
    ledger.credit(account, _finds(source.ledger, theirs), theirs.placements_by_depth)
    account.shares |= theirs.shares
    for walk, track in theirs.tracks.items():
        ledger.walks.setdefault(walk, len(ledger.walks))
        account.tracks[walk].next_pass = max(account.tracks[walk].next_pass, track.next_pass)
        passes = [one for one in source.passes.get(walk, ()) if one.corner == account.tree.id]
        ledger.add_passes(account, walk, track.totals, passes)
    for part in theirs.parts.values():
        ledger.put(part._replace(id=ledger.next_part))
        ledger.next_part += 1


def _finds(ledger: Ledger, account: Account) -> Result:
    """As a lease would bring them: without the turns and copies, which booking makes again."""
    tree, best = account.tree, account.best
    group = 1 + sum(copy.tree == tree.id for copy in tree.copies)
    boards = [solution.board for solution in ledger.solutions if solution.corner == tree.id][::group]
    found = best.board if best.board != ledger.puzzle.clues else ()
    return Result(solutions=account.solutions // group, boards=boards, best=found, worth=best.worth)


def _turned(ledger: Ledger, finds: Result, corner: int, twin: int) -> Result:
    """A corner placement's finds, as those of one that symmetry makes alike."""
    trees = trees_of(ledger.puzzle, replace(ledger.settings, adopted=((corner, 0),)))
    tree = next(tree for tree in trees if tree.id == corner)
    copy = next(copy for copy in tree.copies if copy.tree == twin)
    boards = [tree.copied(board, copy) for board in finds.boards]
    return replace(finds, boards=boards, best=finds.best and tree.copied(finds.best, copy))


def _close(ledger: Ledger, account: Account, chosen: list[_Holding]) -> None:
    done = [holding.done for holding in chosen]
    if ledger.settings.in_passes:
        account.exhausted = any(done)  # a pass covered the whole tree
    else:
        account.exhausted = all(done) and account.shares == ledger.settings.own_shares
    if account.exhausted:
        ledger.drop_parts(account)


def _keep_the_rest(ledger: Ledger, sources: Sequence[Ledger]) -> None:
    """The clocks, and any find of a run whose counts were passed over."""
    for source in sources:
        for theirs in source.searched:
            account, finds = ledger.accounts[theirs.tree.id], _finds(source, theirs)
            if twin := account.tree.derived_from:
                account, finds = ledger.accounts[twin], _turned(ledger, finds, theirs.tree.id, twin)
            # A search for all solutions will come upon them again, and must not count them twice.
            lone = not ledger.settings.find_all and not ledger.solutions
            ledger.credit(account, finds if lone else replace(finds, solutions=0, boards=[]), [])
    ledger.kernel = "+".join(sorted({name for source in sources for name in source.kernel.split("+")}))
    ledger.seconds = max(source.seconds for source in sources)  # they ran side by side
    ledger.cpu_seconds = sum(source.cpu_seconds for source in sources)
    ledger.workers_lost = sum(source.workers_lost for source in sources)
    records: list[Record] = []
    for record in sorted(record for source in sources for record in source.records):
        if not records or record.worth > records[-1].worth:
            records.append(record)
    ledger.records = records
    ledger.mark_time()
