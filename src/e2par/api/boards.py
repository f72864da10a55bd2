"""A run's kept boards, rechecked, as values and as files."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from e2par.errors import InputError
from e2par.folder.pooled import board_id
from e2par.folder.reading import read_run
from e2par.formats.e2rs import clues_text
from e2par.formats.output import write_files
from e2par.formats.viewer import viewer_link
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import Board, Puzzle
from e2par.running.invocation import PathLike, read_path
from e2par.runs.summary import Summary
from e2par.search.options import whole


@dataclass(frozen=True)
class KeptBoard:
    puzzle: Puzzle
    board: Board
    score: int
    corner: int | None  # its corner placement, if it has all four corner tiles
    name: str  # for a file. A board has the same one in every export

    def __repr__(self) -> str:
        return f"<KeptBoard score={self.score} corner={self.corner}>"

    @property
    def link(self) -> str | None:
        with suppress(InputError):  # the viewer has too few colours
            return viewer_link(self.puzzle, self.board)
        return None

    def to_json(self) -> dict[str, Any]:
        return {"score": self.score, "link": self.link, "corner": self.corner, "placed": len(self.board)}


def kept_boards(
    run: PathLike | Summary, *, min_score: int | None = None, out: PathLike | None = None
) -> list[KeptBoard]:
    """A run's boards, distinct and best first. With `out`, each is also written to that folder."""
    least = whole("the least score", 0)(min_score or 0)
    record = read_run(run.run if isinstance(run, Summary) else read_path("the run")(run))
    puzzle, goal = record.summary.puzzle, record.summary.settings.goal
    placements, kept = corner_placements(puzzle), []
    for pooled in record.boards:
        if (find := goal.appraise(puzzle, pooled.board)).worth != pooled.worth:
            raise InputError(f"{record.summary.run}: the run is damaged: a kept board fails its recheck")
        if find.score >= least:
            laid = set(find.board)
            corner = next((each.id for each in placements if laid.issuperset(each.clues)), None)
            name = f"{find.score}-{board_id(pooled):012x}.clues"
            kept.append(KeptBoard(puzzle, find.board, find.score, corner, name))
    if out is not None:
        folder: Path = read_path("the folder")(out)
        write_files({folder / each.name: clues_text(each.board, puzzle.real_clues) for each in kept})
    return kept
