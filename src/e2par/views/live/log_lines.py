"""Progress as plain lines, for a log file or a pipe."""

from e2par.runs.summary import Summary
from e2par.search.goal import WORTHLESS
from e2par.views.boards.terminal import board_text
from e2par.views.clues import clues_in_doubt
from e2par.views.figures import figures_of, worth_text
from e2par.views.live.progress import Sizes, run_progress
from e2par.views.passes import width_text
from e2par.views.records import record_news
from e2par.views.text import plain
from e2par.views.units import duration, rate

FIRST_GAP, GROWTH, LONGEST_GAP = 2.0, 1.5, 600.0  # seconds between lines


def progress_line(summary: Summary, sizes: Sizes) -> str:
    progress, figures = run_progress(summary, sizes), figures_of(summary)
    items = [
        *(figure.log(summary) for figure in figures if figure.headline),
        rate(summary.rate),
        *(figure.log(summary) for figure in figures if not figure.headline),
        _under_way(summary),
        str(progress) if progress.of != "tiles" else "",
        f"workers lost {summary.workers_lost}" if summary.workers_lost else "",
        *(f"{plain(source.name)} {rate(source.rate)}" for source in summary.devices),
        *(f"{plain(host.name)} {rate(host.rate)}" for host in summary.hosts),
    ]
    return f"[{duration(summary.seconds)}] " + ", ".join(filter(None, items))


def _under_way(summary: Summary) -> str:
    if not summary.under_way:
        return ""
    widest = max(summary.under_way, key=lambda one: (one.width or 0, one.fraction))
    return (
        f"{len(summary.under_way)} under way ({width_text(widest.width) or 'one'} at {widest.fraction:.0%})"
    )


def _new_board(summary: Summary, to_beat: int) -> bool:
    return summary.shows("board") and bool(summary.best_board) and summary.best_corner.worth > to_beat


class Events:
    """A line for each new incident and each better score, and one for the first solution.

    The first tree that is exhausted with no solution brings the clues, since a long run goes on from there.
    """

    def __init__(self) -> None:
        self._incidents: tuple[str, ...] = ()
        self._lost = 0
        self._solved = self._barren = False
        self._worth = WORTHLESS

    def lines(self, summary: Summary) -> list[str]:
        old, new = self._incidents, summary.incidents
        # The incidents are a sliding window, and may repeat word for word; each lost worker is one of them.
        most = len(new) - min(summary.workers_lost - self._lost, len(new))
        seen = next(n for n in range(min(most, len(old)), -1, -1) if old[len(old) - n :] == new[:n])
        texts = list(new[seen:])
        self._incidents, self._lost = new, summary.workers_lost
        if _new_board(summary, self._worth):
            self._worth = summary.best_corner.worth
            given = " (as given)" * summary.best_is_given
            texts.append(f"score {worth_text(summary)}{given}: {summary.best_board}")
            texts += filter(None, [record_news(summary.puzzle, summary.best, summary.best_score)])
        if not self._barren and (clues := clues_in_doubt(summary.puzzle, summary.corners)):
            self._barren = True
            texts += clues
        # A solution is announced only once it is rechecked and on disk.
        if not self._solved and summary.solution_files:
            self._solved = True
            texts.append(f"first solution: {summary.solution_files[0]}")
        return [f"[{duration(summary.seconds)}] {plain(text)}" for text in texts]


class Log:
    """Events as they happen, and a progress line at once and then ever less often.

    Where the method shows boards, the best board follows that line if it is a new one.
    """

    def __init__(self) -> None:
        self._events = Events()
        self._next = -float("inf")
        self._gap = FIRST_GAP
        self._drawn = WORTHLESS  # the worth of the last board

    def lines(self, summary: Summary, sizes: Sizes, now: float) -> list[str]:
        lines = self._events.lines(summary)
        if now >= self._next:
            self._next, self._gap = now + self._gap, min(self._gap * GROWTH, LONGEST_GAP)
            lines.insert(0, progress_line(summary, sizes))
            if _new_board(summary, self._drawn):
                self._drawn = summary.best_corner.worth
                lines += board_text(summary.puzzle, summary.best)
        return lines
