"""A ledger as database rows, and back."""

import json
import struct
import zlib
from collections import Counter, defaultdict
from dataclasses import fields, replace
from typing import Any

from e2par.folder.migrations import Row, Rows
from e2par.folder.pooled import pooled_of
from e2par.methods import METHODS
from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.runs.lease import Part
from e2par.runs.ledger import Account, Changes, Ledger
from e2par.runs.passes import Agenda, Gauge, Pass, PassTotals, add_counts
from e2par.runs.summary import Record, RunRecord, Summary
from e2par.runs.work import Solution, Work
from e2par.search.settings import Settings
from e2par.search.trees import Share
from e2par.search.walk import Walk

_PROGRESS = ("kernel", "seconds", "cpu_seconds", "workers_lost", "next_part")
# Column names, with the fields that they hold.
_PART = {"pass": "pass_number"} | {
    n: n for n in ("id", "corner", "end_pass", "snapshot", "placements", "held")
}
_PASS = {"pass": "number", "max_placed": "worth", "corner": "corner", "seed": "seed"}


def _text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _board(clues: list[list[int]]) -> Board:
    return tuple(Clue(*clue) for clue in clues)


def _named(**values: Any) -> list[Row]:
    return [{"name": name, "value": _text(value)} for name, value in values.items()]


def defining_rows(ledger: Ledger) -> list[Row]:
    """The rows of the `run` table that a checkpoint leaves alone."""
    puzzle = {each.name: getattr(ledger.puzzle, each.name) for each in fields(Puzzle)}
    return _named(puzzle=puzzle, settings=ledger.settings.to_json())


def changed_rows(ledger: Ledger, solutions_saved: int) -> Rows:
    changes, walks = ledger.changes, ledger.walks
    kept = sum(track.kept for account in ledger.accounts.values() for track in account.tracks.values())
    return {
        "run": _named(
            progress={name: getattr(ledger, name) for name in _PROGRESS},
            resources=ledger.resources,
            agendas=ledger.agendas,
            timeline=ledger.timeline,
            records=ledger.records,
            walks=[walk.to_json() for walk in walks],
        ),
        "corners": [_corner_row(ledger.accounts[corner], walks) for corner in changes.accounts],
        "parts": [_part_row(ledger.accounts[part.corner], part) for part in changes.parts.values() if part],
        "passes": [
            {column: getattr(one, name) for column, name in _PASS.items()}
            | {"id": number, "walk": walks[walk], "profile": _packed(one.placements_by_depth)}
            for number, (walk, one) in enumerate(changes.passes, kept - len(changes.passes) + 1)
        ],
        "solutions": [
            {"number": number, "corner": solution.corner, "board": _text(solution.board)}
            for number, solution in enumerate(ledger.solutions[solutions_saved:], solutions_saved + 1)
        ],
    }


def _part_row(account: Account, part: Part) -> Row:
    track = list(account.work).index((part.walk, part.share))
    return {column: getattr(part, name) for column, name in _PART.items()} | {"track": track}


def _corner_row(account: Account, walks: dict[Walk, int]) -> Row:
    return {
        "id": account.tree.id,
        "seed": account.tree.seed,
        "exhausted": int(account.exhausted),
        "tracks": _text([_track(work, walks[work.walk]) for work in account.work.values()]),
        "counters": _text({"solutions": account.solutions}),
        "best": _text(account.best.board),
    }


def _track(work: Work, walk: int) -> Row:
    finished = work.totals.placements_by_depth
    rest = add_counts(work.placements_by_depth, [-n for n in finished])
    return {
        "walk": walk,
        "share": [work.share.seed, sorted(work.share.numbers), work.share.of],
        "next_pass": work.next_pass,
        "covered": work.covered,
        "solutions": work.solutions,
        "placements_by_depth": finished,
        "other_placements": rest if any(rest) else [],
        "passes_by_worth": sorted(work.totals.by_worth.items()),
        "gauge": work.totals.gauge if work.totals.gauge.passes else [],
    }


def _work(tree: int, walk: Walk, track: Row) -> Work:
    seed, numbers, of = track["share"]
    by_worth = Counter(dict(track["passes_by_worth"]))
    totals = PassTotals(track["placements_by_depth"], by_worth, Gauge(*track["gauge"]))
    profile = add_counts(totals.placements_by_depth, track["other_placements"])
    share = Share(seed, frozenset(numbers), of)
    return Work(tree, walk, share, profile, track["solutions"], totals, track["next_pass"], track["covered"])


def ledger_of(rows: Rows) -> Ledger:
    run = {row["name"]: json.loads(row["value"]) for row in rows["run"]}
    puzzle = run["puzzle"]
    puzzle |= {"tiles": tuple(map(tuple, puzzle["tiles"])), "clues": _board(puzzle["clues"])}
    ledger = Ledger(Puzzle(**puzzle), Settings.from_json(run["settings"], METHODS))
    for name in _PROGRESS:
        setattr(ledger, name, run["progress"][name])
    ledger.resources = run["resources"]
    for engine, (workers, widths, *rest) in run["agendas"].items():
        ledger.agendas[engine] = Agenda(workers, tuple(widths), *rest)
    ledger.timeline = [(seconds, placements) for seconds, placements in run["timeline"]]
    ledger.records = [Record(*record) for record in run["records"]]
    walks = [Walk.from_json(walk) for walk in run["walks"]]
    ledger.walks = {walk: number for number, walk in enumerate(walks)}
    for row in rows["corners"]:
        account, counters = ledger.accounts[row["id"]], json.loads(row["counters"])
        account.exhausted, account.solutions = bool(row["exhausted"]), counters["solutions"]
        # Before format 3, these were all the boards that a run kept.
        if (best := _board(json.loads(row["best"]))) != ledger.puzzle.clues:
            ledger.pool.add(row["id"], ledger.settings.goal.appraise(ledger.puzzle, best))
        for track in json.loads(row["tracks"]):
            ledger.open(_work(row["id"], walks[track["walk"]], track))
    for pooled in sorted(map(pooled_of, rows["boards"])):
        ledger.pool.insert(pooled)
    for row in rows["parts"]:
        walk, share = list(ledger.accounts[row["corner"]].work)[row["track"]]
        ledger.put(Part(walk=walk, share=share, **{name: row[column] for column, name in _PART.items()}))
    for (corner, walk), kept in Counter((row["corner"], row["walk"]) for row in rows["passes"]).items():
        ledger.accounts[corner].tracks[walks[walk]].kept = kept
    ledger.keep_solutions(
        Solution(row["corner"], _board(json.loads(row["board"]))) for row in rows["solutions"]
    )
    ledger.changes = Changes()
    return ledger


def record_of(summary: Summary, ledger: Ledger, rows: Rows) -> RunRecord:
    passes = defaultdict[tuple[int, int], list[Pass]](list)
    for row in rows["passes"]:
        values = {name: row[column] for column, name in _PASS.items()}
        passes[row["corner"], row["walk"]].append(
            Pass(placements_by_depth=_unpacked(row["profile"]), **values)
        )
    work = [
        replace(
            work,
            parts=tuple(part for part in account.parts.values() if (part.walk, part.share) == key),
            passes=tuple(filter(work.made, passes[work.tree, ledger.walks[work.walk]])),
        )
        for account in ledger.searched
        for key, work in account.work.items()
    ]
    return RunRecord(
        summary, work, tuple(ledger.timeline), tuple(ledger.solutions), tuple(ledger.pool.ranked)
    )


def _packed(profile: tuple[int, ...]) -> bytes:
    return zlib.compress(struct.pack(f"<{len(profile)}Q", *profile), 1)


def _unpacked(profile: bytes) -> tuple[int, ...]:
    data = zlib.decompress(profile)
    return struct.unpack(f"<{len(data) // 8}Q", data)
