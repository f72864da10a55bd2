"""The dashboard's keys, and what the user has chosen with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

PAUSE, QUIT = "p", "q"
SORTS = ("number", "best", "mean", "placements")
STEPS = {"j": 1, "k": -1}

# Each key, its word in the footer, and its line in the help.
_OF_THE_RUN = (
    (PAUSE, "pause", "Pause, or go on. A paused run is saved, and uses no CPU"),
    (QUIT, "quit", "Save and stop, as Ctrl-C does"),
)
_OF_A_WATCHER = ((QUIT, "quit", "Stop watching. The run goes on"),)
_OF_CORNERS = (
    ("j k", "corner", "Show the best board of the next corner, or of the one before"),
    ("b", "best", "Show the best board of all"),
    ("s", "sort", f"Sort the corners by {', '.join(SORTS[:-1])} or {SORTS[-1]}"),
)
_HELP = (("?", "help", "Show or hide this help"),)


def keys_on_offer(*, watching: bool, corners: bool) -> list[tuple[str, str, str]]:
    return [*(_OF_A_WATCHER if watching else _OF_THE_RUN), *(_OF_CORNERS if corners else ()), *_HELP]


def keys_in(typed: str) -> str:
    """Pasted text, or a command typed ahead, is not meant for the dashboard, though it has a p or a q."""
    keys = typed.lower().replace("h", "?")
    known = "".join(key for key, _, _ in keys_on_offer(watching=False, corners=True)).replace(" ", "")
    return keys if set(keys) <= set(known) else ""


@dataclass(frozen=True)
class Choices:
    corner: int | None = None  # whose board is shown. None follows the best
    sort: str = SORTS[0]
    help: bool = False
    watching: bool = False  # another process has the run

    def after(self, key: str, listed: Sequence[int], best: int) -> "Choices":
        """`listed` has the corners as the table orders them."""
        if key == "?" or self.help:
            return replace(self, help=not self.help)
        if key == "s":
            return replace(self, sort=SORTS[(SORTS.index(self.sort) + 1) % len(SORTS)])
        if key in STEPS:
            return replace(
                self, corner=listed[(listed.index(self.corner or best) + STEPS[key]) % len(listed)]
            )
        return replace(self, corner=None) if key == "b" else self
