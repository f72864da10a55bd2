"""A ledger as database rows, and back."""

import json
import struct
import zlib
from dataclasses import asdict
from typing import Any

from e2par._core import SEARCH_VERSION
from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.runs.folder.database import Row, Rows
from e2par.runs.lease import Part
from e2par.runs.ledger import Account, Changes, Ledger, Solution
from e2par.runs.settings import Restart, Settings
from e2par.runs.summary import Pass, PassTotals

_PROGRESS = ("kernel", "seconds", "cpu_seconds", "workers_lost", "next_part")


def _text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _board(clues: list[list[int]]) -> Board:
    return tuple(Clue(*clue) for clue in clues)


def defining_rows(ledger: Ledger) -> list[Row]:
    """The rows of the `run` table that a checkpoint leaves alone."""
    definition = {
        "puzzle": asdict(ledger.puzzle),
        "settings": asdict(ledger.settings),
        "search_version": SEARCH_VERSION,
    }
    return [(name, _text(value)) for name, value in definition.items()]


def changed_rows(ledger: Ledger, solutions_saved: int) -> Rows:
    changes = ledger.changes
    passes_saved = sum(account.passes_kept for account in ledger.accounts.values()) - len(changes.passes)
    return {
        "run": [
            ("progress", _text({name: getattr(ledger, name) for name in _PROGRESS})),
            ("timeline", _text(ledger.timeline)),
        ],
        "corners": [_corner_row(ledger.accounts[corner]) for corner in changes.accounts],
        "parts": [part[:7] for part in changes.parts.values() if part],
        "passes": [
            (number, *one[:4], zlib.compress(struct.pack(f"<{len(one[4])}Q", *one.placements_by_depth), 1))
            for number, one in enumerate(changes.passes, passes_saved + 1)
        ],
        "solutions": [
            (number, corner, _text(board))
            for number, (corner, board) in enumerate(ledger.solutions[solutions_saved:], solutions_saved + 1)
        ],
    }


def _corner_row(account: Account) -> Row:
    counters = {
        "placements_by_depth": account.placements_by_depth,
        "solutions": account.solutions,
        "pass_placements_by_depth": account.pass_totals.placements_by_depth,
        "passes_by_max_placed": sorted(account.pass_totals.by_max_placed.items()),
    }
    tree = account.tree
    return tree.id, tree.seed, int(account.exhausted), account.next_pass, _text(counters), _text(account.best)


def ledger_of(rows: Rows) -> Ledger:
    run = {name: json.loads(value) for name, value in rows["run"]}
    puzzle, settings = run["puzzle"], run["settings"]
    puzzle |= {"tiles": tuple(map(tuple, puzzle["tiles"])), "clues": _board(puzzle["clues"])}
    settings |= {
        "cells": tuple(settings["cells"]),
        "corners": settings["corners"] and tuple(settings["corners"]),
        "restart": settings["restart"] and Restart(**settings["restart"]),
    }
    ledger = Ledger(Puzzle(**puzzle), Settings(**settings))
    for name in _PROGRESS:
        setattr(ledger, name, run["progress"][name])
    ledger.timeline = [(seconds, placements) for seconds, placements in run["timeline"]]
    for corner, _seed, exhausted, next_pass, text, best in rows["corners"]:
        account, counters = ledger.accounts[corner], json.loads(text)
        account.exhausted, account.next_pass = bool(exhausted), next_pass
        account.best, account.solutions = _board(json.loads(best)), counters["solutions"]
        account.placements_by_depth = counters["placements_by_depth"]
        account.placements = sum(account.placements_by_depth)
        account.pass_totals = PassTotals(
            counters["pass_placements_by_depth"], dict(counters["passes_by_max_placed"])
        )
    for row in rows["parts"]:
        ledger.put(Part(*row))
    for _, corner, *_ in rows["passes"]:
        ledger.accounts[corner].passes_kept += 1
    ledger.solutions = [Solution(corner, _board(json.loads(board))) for _, corner, board in rows["solutions"]]
    ledger.changes = Changes()
    return ledger


def search_version_of(rows: Rows) -> int:
    return next(int(value) for name, value in rows["run"] if name == "search_version")


def passes_of(rows: Rows) -> tuple[Pass, ...]:
    def unpack(profile: bytes) -> tuple[int, ...]:
        data = zlib.decompress(profile)
        return struct.unpack(f"<{len(data) // 8}Q", data)

    return tuple(sorted(Pass._make((*row[1:5], unpack(row[5]))) for row in rows["passes"]))
