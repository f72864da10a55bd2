"""Rows of an older format, as the present one would hold them. Each step is kept for good."""

import json
from collections.abc import Callable
from typing import Any

Row = dict[str, Any]
Rows = dict[str, list[Row]]


def _from_1(rows: Rows) -> Rows:
    """Format 1 had one walk, which the settings and a search version implied."""
    run = {row["name"]: json.loads(row["value"]) for row in rows["run"]}
    settings = run["settings"]
    if rule := settings["restart"]:
        length = rule.pop("placements")
        settings["restart"] = {"rule": "length", "placements": length} if length else {"rule": "e2c", **rule}
    run["records"] = []
    run["walks"] = [
        {
            "engine": "batch",
            "version": run.pop("search_version"),
            "complete": True,
            "restart": settings["restart"],
            "parameters": {name: settings[name] for name in ("shuffle_first_pass", "shuffle_top_left")},
            "first_seed": 0,
        }
    ]

    def corner(row: Row) -> Row:
        counters = json.loads(row["counters"]) | {"shares": [1]}
        track = {
            "walk": 0,
            "next_pass": row["next_pass"],
            "placements_by_depth": counters.pop("pass_placements_by_depth"),
            "passes_by_worth": counters.pop("passes_by_max_placed"),
        }
        kept = {name: row[name] for name in ("id", "seed", "exhausted", "best")}
        return kept | {"counters": json.dumps(counters), "tracks": json.dumps([track])}

    return rows | {
        "run": [{"name": name, "value": json.dumps(value)} for name, value in run.items()],
        "corners": [corner(row) for row in rows["corners"]],
        "parts": [row | {"walk": 0} for row in rows["parts"]],
        "passes": [row | {"walk": 0} for row in rows["passes"]],
    }


def _from_2(rows: Rows) -> Rows:
    return rows | {"run": [*rows["run"], {"name": "resources", "value": "{}"}]}


_STEPS: tuple[Callable[[Rows], Rows], ...] = (_from_1, _from_2)
FORMAT_VERSION = 1 + len(_STEPS)


def migrated(rows: Rows, version: int) -> Rows:
    for step in _STEPS[version - 1 :]:
        rows = step(rows)
    return rows
