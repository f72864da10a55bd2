"""Progress as plain lines, for a log file or a pipe."""

from e2par.runs.summary import Summary
from e2par.views.live.progress import Sizes, run_progress
from e2par.views.text import plain
from e2par.views.units import count, duration, rate

FIRST_GAP, GROWTH, LONGEST_GAP = 2.0, 1.5, 600.0  # seconds between lines


def progress_line(summary: Summary, sizes: Sizes) -> str:
    progress = run_progress(summary, sizes)
    exhausted = sum(corner.status == "exhausted" for corner in summary.corners)
    items = [
        f"{count(summary.placements)} placements",
        rate(summary.rate),
        f"{count(summary.backtracks)} backtracks",
        f"max placed {summary.max_placed}/{len(summary.puzzle.tiles)}",
        f"solutions {summary.solutions:,}",
        f"passes {summary.passes:,}" if summary.settings.restart else "",
        f"{exhausted}/{len(summary.corners)} corners exhausted" if summary.settings.by_corner else "",
        str(progress) if progress.of != "tiles" else "",
        f"workers lost {summary.workers_lost}" if summary.workers_lost else "",
        *(f"{plain(host.name)} {rate(host.rate)}" for host in summary.hosts),
    ]
    return f"[{duration(summary.seconds)}] " + ", ".join(filter(None, items))


class Events:
    """A line for each new incident, and one for the first solution."""

    def __init__(self) -> None:
        self._incidents: tuple[str, ...] = ()
        self._lost = 0
        self._solved = False

    def lines(self, summary: Summary) -> list[str]:
        old, new = self._incidents, summary.incidents
        # The incidents are a sliding window, and may repeat word for word; each lost worker is one of them.
        most = len(new) - min(summary.workers_lost - self._lost, len(new))
        seen = next(n for n in range(min(most, len(old)), -1, -1) if old[len(old) - n :] == new[:n])
        texts = list(new[seen:])
        self._incidents, self._lost = new, summary.workers_lost
        # A solution is announced only once it is rechecked and on disk.
        if not self._solved and summary.solution_files:
            self._solved = True
            texts.append(f"first solution: {summary.solution_files[0]}")
        return [f"[{duration(summary.seconds)}] {plain(text)}" for text in texts]


class Log:
    """Events as they happen, and a progress line at once and then ever less often."""

    def __init__(self) -> None:
        self._events = Events()
        self._next = -float("inf")
        self._gap = FIRST_GAP

    def lines(self, summary: Summary, sizes: Sizes, now: float) -> list[str]:
        lines = self._events.lines(summary)
        if now >= self._next:
            self._next, self._gap = now + self._gap, min(self._gap * GROWTH, LONGEST_GAP)
            lines.insert(0, progress_line(summary, sizes))
        return lines
