"""e2par solve"""

from typing import Any

from e2par import api
from e2par.cli.options import SEARCH, takes
from e2par.cli.puzzle_options import notice, reads_puzzle
from e2par.cli.watching import Watch
from e2par.puzzle.model import Puzzle


@reads_puzzle
@takes(*SEARCH)
def solve(puzzle: Puzzle, options: dict[str, Any], as_json: bool) -> None:
    """Search a puzzle as one tree, shared among all cores.

    \b
    Example:
      e2par solve puzzle.txt --all
    """
    with Watch(options) as watch:
        watch.finish(api.solve(puzzle, notify=notice, **watch.controls, **options), as_json)
