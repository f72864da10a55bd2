"""e2par estimate"""

import json
from typing import Any

from e2par.cli.options import takes
from e2par.cli.puzzle_options import notice, reads_puzzle
from e2par.puzzle.model import Puzzle
from e2par.views.clues import clue_lines
from e2par.views.text import plain


@reads_puzzle
@takes(
    *("order", "seconds", "seed", "workers", "memory", "kernel", "scheduler"),
    goal="solve: the trees' sizes, and the time to search them. score: the time to reach each score.",
    seconds="Sample for so long. For a score, the default is 20s.",
)
def estimate(puzzle: Puzzle, options: dict[str, Any], as_json: bool) -> None:
    """Estimate the solutions, the tree sizes and the time to exhaust a puzzle, before any search.

    Each corner placement's tree is sampled until its 95% interval is within 10%, or else for --time.
    With --goal score, short passes at several widths forecast the time that each score will take.

    \b
    Example:
      e2par estimate e2.txt --clues centre --time 60s
      e2par estimate e2.txt --goal score --memory 16G
    """
    from e2par import api
    from e2par.estimates.estimate import Estimate, EstimateProgress
    from e2par.views.live.progress_bar import progress_bar
    from e2par.views.reports import score_forecast
    from e2par.views.reports.estimate import estimate_text

    def progress(state: EstimateProgress) -> None:
        for text in state.notices:
            notice(plain(text))
        show("Sampling", state.done)

    with progress_bar() as show:
        result = api.estimate(puzzle, progress=progress, notify=notice, **options)
    if as_json:
        print(json.dumps(result.to_json()))
    elif isinstance(result, Estimate):
        suspects = clue_lines(puzzle) * (result.seconds_to_first_solution is None)
        print(estimate_text(result), *suspects, sep="\n")
    else:
        print(score_forecast.estimate_text(result))
