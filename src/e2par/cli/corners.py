"""`e2par corners`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from e2par.cli.puzzle_options import Force, Json, reads_puzzle, save
from e2par.errors import InputError
from e2par.formats.e2c import board_text, pieces_text
from e2par.formats.e2rs import clues_text
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import Puzzle, clues_json
from e2par.puzzle.soundness import clue_faults
from e2par.views.clues import clue_lines
from e2par.views.text import aligned


@reads_puzzle
def corners(
    puzzle: Puzzle,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write each as a clue file, with the puzzle's own clues."),
    ] = None,
    e2c: Annotated[bool, typer.Option("--e2c", help="Also write E2C's board files and piece file.")] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """List the ways to put the corner tiles on the corners.

    \b
    Example:
      e2par corners tiles.txt --clues official --out corners --e2c
    """
    if e2c and out is None:
        raise InputError("--e2c needs --out DIR")
    files = {"pieces.txt": pieces_text(puzzle)} if e2c else {}
    listing = []
    header, rows = ["corner", "top left", "top right", "bottom left", "bottom right", ""], []
    for placement in corner_placements(puzzle):
        cornered = replace(puzzle, clues=(*puzzle.clues, *placement.clues))
        clash = next((fault.cause for fault in clue_faults(cornered)), None)
        listing.append({"id": placement.id, "tiles": placement.tiles, "clash": clash})
        rows.append([*map(str, (placement.id, *placement.tiles)), f"no solution: {clash}" if clash else ""])
        files[f"corner-{placement.id:02}.clues"] = clues_text(cornered.clues)
        if e2c:
            files[f"board-{placement.id:02}.txt"] = board_text(cornered)
    if out is not None:
        save({out / name: text for name, text in files.items()}, force)
    if as_json:
        print(json.dumps({"corners": listing, "clues": clues_json(puzzle)}))
    else:
        print(aligned(header, rows), *clue_lines(puzzle) * any(each["clash"] for each in listing), sep="\n")
