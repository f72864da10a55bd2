"""What `check` says about a puzzle and its boards, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from e2par.formats.identify import FOREIGN
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import GREY, Clue, Puzzle, clues_json
from e2par.puzzle.official import official_clues, recognise
from e2par.puzzle.records import record_json
from e2par.puzzle.score import BoardCheck, full_score
from e2par.puzzle.soundness import SIDE_NAMES, listed, placing, tile_faults
from e2par.puzzle.tiles import KINDS, colour_counts, kind, rim_counts, twins
from e2par.puzzle.typos import some, suspects
from e2par.views.clues import described
from e2par.views.records import record_news
from e2par.views.text import many, plain


def passes(puzzle: Puzzle, results: Sequence[BoardCheck]) -> bool:
    """The puzzle is sound, and no board repeats or invents a tile or contradicts a clue."""
    return not any(tile_faults(puzzle)) and all(
        each.legal and not each.contradicted_clues for each in results
    )


def check_json(puzzle: Puzzle, results: Sequence[BoardCheck]) -> dict[str, Any]:
    faults = [fault.cause for fault in tile_faults(puzzle)]
    report = {
        "ok": passes(puzzle, results),
        "columns": puzzle.columns,
        "rows": puzzle.rows,
        "official": recognise(puzzle) is not None,
        "colours": len(colour_counts(puzzle.tiles)),
        "faults": faults,
        "suspects": list(suspects(puzzle).tiles) if faults else [],
        "clues": clues_json(puzzle),
        "board": _board_json(puzzle, results[0]) if results else None,
    }
    if len(results) > 1:
        report["boards"] = [_board_json(puzzle, result) for result in results]
    return report


def check_text(puzzle: Puzzle, results: Sequence[BoardCheck]) -> str:
    lines = list(_puzzle_lines(puzzle))
    for number, result in enumerate(results, 1):
        lines += _board_lines(puzzle, result, f"Board {number}" if len(results) > 1 else "Board")
    if len(results) > 1:
        lines.append(("Solved", f"{sum(result.solved for result in results)} of {len(results)} boards"))
    lines.append(("Check", "passed" if passes(puzzle, results) else "FAILED"))
    return "\n".join(f"{label:<10} {text}" for label, text in lines)


def _board_json(puzzle: Puzzle, result: BoardCheck) -> dict[str, Any]:
    return {
        "placed": result.placed + len(result.foreign),
        "score": result.score,
        "mismatches": len(result.mismatches),
        "solved": result.solved,
        "record": record_json(puzzle, result.tiles, _fair_score(result)),
        "mismatched": [
            {"column": first.column, "row": first.row, "side": SIDE_NAMES[side], "colours": list(colours)}
            for first, _, side, colours in result.mismatches
        ],
        "border_faults": [
            {"column": clue.column, "row": clue.row, "side": SIDE_NAMES[side]}
            for clue, side in result.border_faults
        ],
        "repeated": list(result.repeated),
        "foreign": [{"column": clue.column, "row": clue.row} for clue in result.foreign],
        "clues_held": [clue.tile for clue in _clues_of_interest(puzzle, result) if clue in result.tiles],
        "clues_contradicted": [clue.tile for clue in result.contradicted_clues],
    }


def _puzzle_lines(puzzle: Puzzle) -> Iterator[tuple[str, str]]:
    official, faults = recognise(puzzle), list(tile_faults(puzzle))
    yield "Puzzle", f"{plain(puzzle.name)}, {puzzle.columns}x{puzzle.rows}"
    if official:
        remarks = ", as its mirror image" * official.mirrored
        remarks += ", not in the printed order" * (not official.printed_order)
        yield "Set", f"the official Eternity II set{remarks}"
    elif puzzle.columns == puzzle.rows == 16:
        yield "Set", "not the official Eternity II set"
    kinds = [kind(edges) for edges in puzzle.tiles]
    yield "Tiles", f"{len(kinds)}: {listed(f'{kinds.count(name)} {name}' for name in KINDS[::-1])}"
    if groups := twins(puzzle.tiles):
        shown = "; ".join(listed(group) for group in groups[:6] if len(group) < 9)
        yield "Identical", f"{sum(map(len, groups))} tiles have a twin" + f", such as {shown}" * bool(shown)
    colours, frame = colour_counts(puzzle.tiles), set().union(*rim_counts(puzzle.tiles))
    yield "Colours", f"{len(colours)}: {len(frame)} along the rim and {len(colours) - len(frame)} others"
    for clue in puzzle.clues:
        yield "Clue", described(clue) + " (official)" * (clue in official_clues(puzzle, puzzle.clues))
    if not puzzle.clues:
        yield "Clues", "none" + "; --clues official or --clues centre adds them" * bool(official)
    for fault in faults:
        yield "Unsound", fault.cause
    if faults and (found := suspects(puzzle)).tiles:
        yield "Suspect", f"{some('tile', found.tiles)} ({found.reason})"
    if not faults:
        yield "Corners", many(len(corner_placements(puzzle)), "corner placement")
        yield "Sound", "the kinds of tile fit the board, every colour count is even, and the rim balances"


def _board_lines(puzzle: Puzzle, result: BoardCheck, label: str) -> Iterator[tuple[str, str]]:
    wrong = len(result.mismatches)
    summary = (
        f"{result.placed + len(result.foreign)} of {len(puzzle.tiles)} tiles placed, "
        f"score {result.score} of {full_score(puzzle)}, {wrong} mismatch{'es' * (wrong != 1)}"
    )
    yield label, summary + ": solved" * result.solved
    for first, second, _, colours in result.mismatches:
        yield "Mismatch", f"{placing(first)} shows colour {colours[0]}; {placing(second)} shows {colours[1]}"
    for clue, side in result.border_faults:
        fault = "grey, but faces inwards" if puzzle.edges(clue)[side] == GREY else "a colour on the outside"
        yield "Border", f"{placing(clue)}: its {SIDE_NAMES[side]} side is {fault}"
    for tile in result.repeated:
        cells = "; ".join(
            f"column {clue.column}, row {clue.row}" for clue in result.tiles if clue.tile == tile
        )
        yield "Repeated", f"tile {tile} is at {cells}"
    for clue in result.foreign:
        what = "the tile" if clue.tile == FOREIGN else f"tile {clue.tile}"
        yield "Foreign", f"{what} at column {clue.column}, row {clue.row} is not one of the puzzle's"
    for clue in _clues_of_interest(puzzle, result):
        verdict = "holds" if clue in result.tiles else "does not hold"
        verdict += ", and is contradicted" * (clue in result.contradicted_clues)
        yield (
            "Clue",
            f"{verdict}: {described(clue)}" + " (official, not asked for)" * (clue not in puzzle.clues),
        )

    if news := record_news(puzzle, result.tiles, _fair_score(result)):
        yield "Record", news


def _fair_score(result: BoardCheck) -> int:
    """A board that could not be laid, or has grey out of place, sets no record."""
    return result.score if result.legal and not result.border_faults else 0


def _clues_of_interest(puzzle: Puzzle, result: BoardCheck) -> list[Clue]:
    """The puzzle's clues and, since records are classed by them, the official ones on the official set."""
    return list(dict.fromkeys([*puzzle.clues, *official_clues(puzzle, puzzle.clues or result.tiles)]))
