"""Running an E2C folder as it is."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from e2par.e2c.config import E2cConfig
from e2par.errors import RunError
from e2par.methods.planning import settings_for
from e2par.puzzle.model import Puzzle
from e2par.running.invocation import Invocation
from e2par.runs.summary import Summary
from e2par.search.restart import E2cRule


def run_e2c(
    puzzle: Puzzle, config: E2cConfig, *, sweep: bool = False, seed: int | None = None, **options: Any
) -> Summary:
    """Search by rows, shuffling and restarting as the config says. `options` are an Invocation's."""
    rule = E2cRule(config.resetafter or None, config.resetafterbacktrack)
    restart = "never" if rule == E2cRule() else rule
    settings = settings_for(puzzle, by_corner=sweep, order="rows", seed=seed, restart=restart, symmetry=False)
    # Unshuffled, placements that differ only in their far corners would all walk one tree.
    settings = replace(
        settings,
        made_by="e2c",
        shuffle_first_pass=config.initialrandomise or sweep,
        shuffle_top_left=config.shuffletl,
    )
    return Invocation(**options, watch=True).start(puzzle, settings)


def export_solution(summary: Summary, folder: Path) -> Path:
    """Copy a run's first solution into an E2C folder as `<date>-<time>-<size>.E2O`, replacing no file."""
    source, second = summary.solution_files[0].with_suffix(".E2O"), int(time.time())
    while True:
        path = (
            folder / f"{time.strftime('%Y%m%d-%H%M%S', time.localtime(second))}-{summary.puzzle.columns}.E2O"
        )
        try:
            with path.open("xb") as file:
                file.write(source.read_bytes())
        except FileExistsError:
            second += 1
        except OSError as error:
            raise RunError(
                f"{path}: cannot be written: {error.strerror}. The solution is in {source}"
            ) from None
        else:
            return path
