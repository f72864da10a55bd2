"""e2par sweep"""

from typing import Any

from e2par import api
from e2par.cli.options import SEARCH, takes
from e2par.cli.puzzle_options import reads_puzzle
from e2par.cli.watching import Watch
from e2par.puzzle.generate import stand_in
from e2par.puzzle.model import Puzzle

STAND_IN = "This is a generated stand-in. For the real tiles: e2par sweep FILE --clues official"


@reads_puzzle(optional=True)
@takes(*SEARCH, "corners")
def sweep(puzzle: Puzzle | None, options: dict[str, Any], as_json: bool) -> None:
    """Search every placement of the corner tiles, on all cores.

    With no PUZZLE it searches a generated 16x16 with Eternity II's colour counts. e2par does not ship the
    real tiles.

    \b
    Example:
      e2par sweep e2.txt --clues official --time 2h
    """
    with Watch(options, note="" if puzzle else STAND_IN) as watch:
        watch.finish(
            api.sweep(puzzle or stand_in(), progress=watch.progress, stop=watch.stop, **options), as_json
        )
