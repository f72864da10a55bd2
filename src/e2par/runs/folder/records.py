"""A ledger as database rows, and back."""

import json
import struct
import zlib
from collections import Counter
from dataclasses import fields
from typing import Any

from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.runs.folder.migrations import Row, Rows
from e2par.runs.lease import Part
from e2par.runs.ledger import Account, Changes, Ledger, Solution, Track
from e2par.runs.merging import Source
from e2par.runs.passes import Pass, PassTotals
from e2par.runs.summary import Record, RunRecord, Series, Summary
from e2par.search.settings import Settings
from e2par.search.walk import Walk

_PROGRESS = ("kernel", "seconds", "cpu_seconds", "workers_lost", "next_part")
# Column names, with the fields that they hold.
_PART = {"pass": "pass_number"} | {
    n: n for n in ("id", "corner", "end_pass", "snapshot", "placements", "held")
}
_PASS = {"pass": "number"} | {n: n for n in ("corner", "seed", "max_placed")}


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
            timeline=ledger.timeline,
            records=ledger.records,
            walks=[walk.to_json() for walk in walks],
        ),
        "corners": [_corner_row(ledger.accounts[corner], walks) for corner in changes.accounts],
        "parts": [
            {column: getattr(part, name) for column, name in _PART.items()} | {"walk": walks[part.walk]}
            for part in changes.parts.values()
            if part
        ],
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


def _corner_row(account: Account, walks: dict[Walk, int]) -> Row:
    tracks = [
        {
            "walk": walks[walk],
            "next_pass": track.next_pass,
            "placements_by_depth": track.totals.placements_by_depth,
            "passes_by_worth": sorted(track.totals.by_worth.items()),
        }
        for walk, track in account.tracks.items()
    ]
    return {
        "id": account.tree.id,
        "seed": account.tree.seed,
        "exhausted": int(account.exhausted),
        "tracks": _text(tracks),
        "counters": _text(
            {
                "placements_by_depth": account.placements_by_depth,
                "solutions": account.solutions,
                "shares": sorted(account.shares),
            }
        ),
        "best": _text(account.best.board),
    }


def ledger_of(rows: Rows) -> Ledger:
    run = {row["name"]: json.loads(row["value"]) for row in rows["run"]}
    puzzle = run["puzzle"]
    puzzle |= {"tiles": tuple(map(tuple, puzzle["tiles"])), "clues": _board(puzzle["clues"])}
    ledger = Ledger(Puzzle(**puzzle), Settings.from_json(run["settings"]))
    for name in _PROGRESS:
        setattr(ledger, name, run["progress"][name])
    ledger.resources = run["resources"]
    ledger.timeline = [(seconds, placements) for seconds, placements in run["timeline"]]
    ledger.records = [Record(*record) for record in run["records"]]
    walks = [Walk.from_json(walk) for walk in run["walks"]]
    ledger.walks = {walk: number for number, walk in enumerate(walks)}
    for row in rows["corners"]:
        account, counters = ledger.accounts[row["id"]], json.loads(row["counters"])
        account.exhausted, account.solutions = bool(row["exhausted"]), counters["solutions"]
        account.best = ledger.settings.goal.appraise(ledger.puzzle, _board(json.loads(row["best"])))
        account.placements_by_depth = counters["placements_by_depth"]
        account.shares = frozenset(counters["shares"])
        account.placements = sum(account.placements_by_depth)
        for track in json.loads(row["tracks"]):
            totals = PassTotals(track["placements_by_depth"], Counter(dict(track["passes_by_worth"])))
            account.tracks[walks[track["walk"]]] = Track(track["next_pass"], totals)
    for row in rows["parts"]:
        ledger.put(Part(walk=walks[row["walk"]], **{name: row[column] for column, name in _PART.items()}))
    for (corner, walk), kept in Counter((row["corner"], row["walk"]) for row in rows["passes"]).items():
        ledger.accounts[corner].tracks[walks[walk]].kept = kept
    ledger.solutions = [
        Solution(row["corner"], _board(json.loads(row["board"]))) for row in rows["solutions"]
    ]
    ledger.changes = Changes()
    return ledger


def record_of(summary: Summary, ledger: Ledger, rows: Rows) -> RunRecord:
    series = {
        walk: Series(
            passes_of(rows, number),
            {corner: a.tracks[walk].totals for corner, a in ledger.accounts.items() if walk in a.tracks},
        )
        for walk, number in ledger.walks.items()
    }
    return RunRecord(summary, series, tuple(ledger.timeline))


def source_of(summary: Summary, ledger: Ledger, rows: Rows) -> Source:
    return Source(summary.run, ledger, {walk: passes_of(rows, n) for walk, n in ledger.walks.items()})


def passes_of(rows: Rows, walk: int) -> tuple[Pass, ...]:
    """Those of one walk, by its number."""
    return tuple(
        sorted(
            Pass(
                placements_by_depth=_unpacked(row["profile"]),
                **{name: row[column] for column, name in _PASS.items()},
            )
            for row in rows["passes"]
            if row["walk"] == walk
        )
    )


def _packed(profile: tuple[int, ...]) -> bytes:
    return zlib.compress(struct.pack(f"<{len(profile)}Q", *profile), 1)


def _unpacked(profile: bytes) -> tuple[int, ...]:
    data = zlib.decompress(profile)
    return struct.unpack(f"<{len(data) // 8}Q", data)
