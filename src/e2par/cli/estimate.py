"""e2par estimate"""

import json
from typing import Any

from e2par.cli.options import takes
from e2par.cli.puzzle_options import notice, reads_puzzle
from e2par.puzzle.model import Puzzle
from e2par.views.clues import clue_lines
from e2par.views.text import plain


@reads_puzzle
@takes("order", "seconds", "seed", "workers", "kernel", "scheduler")
def estimate(puzzle: Puzzle, options: dict[str, Any], as_json: bool) -> None:
    """Estimate the solutions, the tree sizes and the time to exhaust a puzzle, before any search.

    Each corner placement's tree is sampled until its 95% interval is within 10%, or else for --time.

    \b
    Example:
      e2par estimate e2.txt --clues centre --time 60s
    """
    from e2par import api
    from e2par.estimates.estimate import EstimateProgress
    from e2par.views.live.progress_bar import progress_bar
    from e2par.views.reports.estimate import estimate_text

    def progress(state: EstimateProgress) -> None:
        for text in state.notices:
            notice(plain(text))
        show("Sampling", state.done)

    with progress_bar() as show:
        result = api.estimate(puzzle, progress=progress, **options)
    if as_json:
        print(json.dumps(result.to_json()))
    else:
        print(
            estimate_text(result), *clue_lines(puzzle) * (result.seconds_to_first_solution is None), sep="\n"
        )
