"""Rows of an older format, as the present one would hold them. Each step is kept for good."""

import json
from collections.abc import Callable
from itertools import zip_longest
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
    """Format 2 counted a corner's shares together, so they stay together: one track for each walk."""
    run = {row["name"]: json.loads(row["value"]) for row in rows["run"]}
    run["resources"], run["agendas"], run["puzzle"]["borrowed_known"] = {}, {}, False
    settings = run["settings"]
    shuffled = settings["shuffle_first_pass"] and settings["shuffle_top_left"]
    if not shuffled or (settings["restart"] or {}).get("rule") == "e2c":
        settings["made_by"] = "e2c"  # format 1 did not say who made a run
    by_goal = {"solve": "backtrack", "score": "beam"}[settings.get("goal", "solve")]
    settings["method"] = by_goal if settings.get("start") is None else "improve"
    in_passes = bool(settings["restart"]) or by_goal != "backtrack"
    places: dict[tuple[int, int], int] = {}  # of the tracks, by corner and walk
    begun = {row["corner"] for row in rows["parts"]}

    def corner(row: Row) -> Row:
        counters, tracks = json.loads(row["counters"]), json.loads(row["tracks"])
        if not (row["id"] in begun or row["exhausted"] or any(counters["placements_by_depth"])):
            tracks = []  # or an exhaustive search would look finished
        finished = zip_longest(counters["placements_by_depth"], *(t["placements_by_depth"] for t in tracks))
        rest = [made - sum(filter(None, others)) for made, *others in finished]
        for place, track in enumerate(tracks):
            places[row["id"], track["walk"]] = place
            track["share"] = [row["seed"], counters["shares"], settings.get("shares", 1)]
            track["covered"] = bool(in_passes and row["exhausted"] and not place)
            track["solutions"] = 0 if in_passes else counters["solutions"]
            track["other_placements"] = [] if place else rest
            track["gauge"] = []
        return row | {
            "tracks": json.dumps(tracks),
            "counters": json.dumps({"solutions": counters["solutions"]}),
        }

    def part(row: Row) -> Row:
        kept = {name: value for name, value in row.items() if name != "walk"}
        return kept | {"track": places[row["corner"], row["walk"]]}

    return rows | {
        "run": [{"name": name, "value": json.dumps(value)} for name, value in run.items()],
        "corners": [corner(row) for row in rows["corners"]],
        "parts": [part(row) for row in rows["parts"]],
    }


_STEPS: tuple[Callable[[Rows], Rows], ...] = (_from_1, _from_2)
FORMAT_VERSION = 1 + len(_STEPS)


def migrated(rows: Rows, version: int) -> Rows:
    for step in _STEPS[version - 1 :]:
        rows = step(rows)
    return rows
