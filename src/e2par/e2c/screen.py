"""The screen of `e2par e2c`: what E2C showed, when its configuration says to show it."""

from dataclasses import fields
from pathlib import Path

from e2par.e2c.config import E2cConfig
from e2par.formats.e2c import code
from e2par.puzzle.model import Board, Puzzle
from e2par.runs.lease import LivePass
from e2par.runs.summary import Summary
from e2par.views.live.log_lines import Events
from e2par.views.terminal import BADGE, BOLD, CYAN, DIM, RED, YELLOW, Terminal, fit

NO_PASS = LivePass(0.0, 0, 0, 0, (), ())
LOG = Terminal(colours=None, blocks=False)


class E2cScreen:
    """The pass shown is one worker's; the pass count, lifetime record and rate are the whole run's."""

    def __init__(self, config: E2cConfig) -> None:
        self._config = config
        self._events = Events()
        self._next = -float("inf")
        self._seen: Summary | None = None
        self._record = False  # whether a new record called for the latest frame

    def due(self, summary: Summary, now: float) -> bool:
        if summary is self._seen and (now < self._next or not self._config.displayafter):
            return False
        before, live = self._seen and self._seen.live_pass, summary.live_pass
        self._seen = summary
        # A pass's record only rises, so a lower one is a new pass's.
        changed = live is not None and (before is None or live.max_placed != before.max_placed)
        record = changed and (live or NO_PASS).max_placed >= self._config.showafter
        started = live is not None and before is None  # or "workers: 0" would stand for a whole interval
        if not (record or started) and now < self._next:
            return False
        self._record, self._next = record, now + self._config.displayafter
        return True

    def press(self, key: str, summary: Summary) -> None:
        """E2C has one view."""

    def frame(self, summary: Summary, terminal: Terminal) -> list[str]:
        stats, grid, settings = self._blocks(summary, terminal)
        title = f"{terminal.paint(' e2par e2c ', BADGE)} workers: {summary.workers}, kernel: {summary.kernel}"
        title += "  " + terminal.paint("paused: p goes on" if summary.paused else "p pause, q quit", DIM)
        if summary.workers_lost or summary.incidents:
            trouble = ": ".join([f"{summary.workers_lost} lost", *summary.incidents[-1:]])
            title += "  " + terminal.paint(terminal.safe(trouble), RED)
        gap = [""] * (len(stats + grid + settings) + 4 <= terminal.height)
        lines = [title, *gap, *stats, *gap, *grid, *gap, *settings] + [""] * terminal.height
        return [fit(line, terminal.width) for line in lines[: terminal.height]]

    def log(self, summary: Summary, now: float) -> list[str]:
        first, lines = self._seen is None, []
        if self.due(summary, now):
            stats, grid, settings = self._blocks(summary, LOG)
            lines = [*(settings if first else []), "", *stats, *grid]
        return lines + self._events.lines(summary)

    def _blocks(self, summary: Summary, terminal: Terminal) -> tuple[list[str], list[str], list[str]]:
        config, live, paint = self._config, summary.live_pass or NO_PASS, terminal.paint
        entries = {
            "Run Time": f"({summary.passes + 1:,}) {live.seconds:,.2f} [{summary.seconds:,.2f}]",
            "Solve Proc": f"{live.placements:,} ({live.backtracks:,})",
            "Max placed": f"{live.max_placed} ({max(summary.max_placed, live.max_placed)})",
            "Placed/Sec": f"{summary.rate:,.0f}",
        }
        notes = ("(pass) pass time [total]", "placements (backtracks)", "this pass (ever)", "all workers")
        stats = [
            f"{label:<10}: {paint(f'{value:<42}', BOLD)} {paint(note, DIM)}"
            for (label, value), note in zip(entries.items(), notes, strict=True)
        ]
        if live.max_placed < config.showafter:
            grid = [paint(f"The board is shown once {config.showafter} tiles are placed (showafter).", DIM)]
        else:
            partial = config.displaypartial and not self._record
            grid = _grid(summary.puzzle, live.current if partial else live.best, terminal)
        values = {field.name: getattr(config, field.name) for field in fields(config)}
        settings = [paint(f"{key}=", DIM) + terminal.safe(_setting(value)) for key, value in values.items()]
        return stats, grid, terminal.wrap(settings, terminal.width, len(settings))


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.name if isinstance(value, Path) else str(value)


def _grid(puzzle: Puzzle, board: Board, terminal: Terminal) -> list[str]:
    cells = [terminal.paint("   .", DIM)] * len(puzzle.tiles)
    for placed in board:
        style = f"{BOLD};{YELLOW}" if placed in puzzle.clues else CYAN
        cells[puzzle.cell(placed)] = terminal.paint(f"{code(placed):>4}", style)
    return [" ".join(cells[start : start + puzzle.columns]) for start in range(0, len(cells), puzzle.columns)]
