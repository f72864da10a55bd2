"""`e2par generate`."""

from pathlib import Path
from typing import Annotated

import typer

from e2par.cli.puzzle_options import Force, save
from e2par.errors import InputError
from e2par.formats.dialect import parse_size
from e2par.formats.e2rs import clues_text, solution_text, tiles_text
from e2par.puzzle import generate as generator


def generate(
    size: Annotated[str, typer.Option(metavar="12x6", help="Columns x rows, up to 256 tiles.")] = "6x6",
    seed: Annotated[int, typer.Option(help="The same seed gives the same puzzle.")] = 0,
    frame_colours: Annotated[int | None, typer.Option(help="Colours along the rim: 5 on a 16x16.")] = None,
    inner_colours: Annotated[int | None, typer.Option(help="The other colours: 17 on a 16x16.")] = None,
    clues: Annotated[int, typer.Option(help="How many tiles of the solution to give away.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write puzzle.txt, puzzle.clues and solution.txt here.")
    ] = None,
    force: Force = False,
) -> None:
    """Make a solvable puzzle. With no --out, its tile file goes to standard output.

    \b
    Example:
      e2par generate --size 7x7 --seed 1 --clues 2 --out small
    """
    puzzle, solution = generator.generate(
        *parse_size(size), seed=seed, frame_colours=frame_colours, inner_colours=inner_colours, clues=clues
    )
    if out is None:
        if clues:
            raise InputError("--clues needs --out DIR, as a tile file holds no clues")
        print(tiles_text(puzzle), end="")
        return
    files = {
        "puzzle.txt": tiles_text(puzzle),
        "puzzle.clues": clues_text(puzzle.clues),
        "solution.txt": solution_text(puzzle, solution),
    }
    save({out / name: text for name, text in files.items()}, force)
