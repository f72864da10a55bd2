"""A parallel Eternity II solver. The names in `__all__` are the public API; see docs/python-api.md.

They load on first use, because every worker process imports this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from e2par.api import estimate as estimate
    from e2par.api import improve as improve
    from e2par.api import list_runs as list_runs
    from e2par.api import merge as merge
    from e2par.api import read_run as read_run
    from e2par.api import resume as resume
    from e2par.api import solve as solve
    from e2par.api import sweep as sweep
    from e2par.api.boards import kept_boards as kept_boards
    from e2par.api.comparing import compare_corners as compare_corners
    from e2par.engines.opencl import list_devices as list_devices
    from e2par.errors import E2parError as E2parError
    from e2par.errors import InputError as InputError
    from e2par.errors import RunError as RunError
    from e2par.folder.creation import back_up as back_up
    from e2par.formats.svg import board_svg as board_svg
    from e2par.formats.viewer import viewer_link as viewer_link
    from e2par.inputs.resolve import load_board as load_board
    from e2par.inputs.resolve import load_puzzle as load_puzzle
    from e2par.puzzle.corners import corner_placements as corner_placements
    from e2par.puzzle.generate import generate as generate
    from e2par.puzzle.model import Board as Board
    from e2par.puzzle.model import Clue as Clue
    from e2par.puzzle.model import Puzzle as Puzzle
    from e2par.puzzle.score import check_board as check_board
    from e2par.runs.summary import CornerSummary as CornerSummary
    from e2par.runs.summary import Summary as Summary
    from e2par.views.reports.html import write_report as write_report

__version__ = "0.1.0"

_HOMES = {
    "api": ("estimate", "improve", "list_runs", "merge", "read_run", "resume", "solve", "sweep"),
    "engines.opencl": ("list_devices",),
    "errors": ("E2parError", "InputError", "RunError"),
    "inputs.resolve": ("load_board", "load_puzzle"),
    "formats.viewer": ("viewer_link",),
    "puzzle.corners": ("corner_placements",),
    "puzzle.generate": ("generate",),
    "puzzle.model": ("Board", "Clue", "Puzzle"),
    "puzzle.score": ("check_board",),
    "folder.creation": ("back_up",),
    "runs.summary": ("CornerSummary", "Summary"),
    "api.boards": ("kept_boards",),
    "api.comparing": ("compare_corners",),
    "views.reports.html": ("write_report",),
    "formats.svg": ("board_svg",),
}

__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
