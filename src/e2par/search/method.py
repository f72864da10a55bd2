"""A method: one way to reach a goal. This is all that the rest of e2par knows of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from e2par.puzzle.model import Puzzle
from e2par.search.goal import Goal

if TYPE_CHECKING:
    from e2par.search.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Method:
    name: str  # that a run folder stores
    goal: Goal
    asked_by: str  # the words that choose it: "--goal score", or a command of its own, as "e2par improve"
    engine: str  # on a core: a folder of `engines`, or else the full name of a module with an ENGINE
    schedule: Callable[..., Any]  # a subclass of `runs.schedule.Schedule`
    figures: tuple[str, ...]  # that its runs show, in order, by their names in `views/figures.py`
    measure: str = "worth"  # of a pass, by which corners are compared: its name in `stats/measures.py`
    title: str = ""  # in the final summary, where there is no fill order to name. By default, `name`
    operands: tuple[str, ...] = ("PUZZLE",)  # of its command
    device_engine: str = ""
    complete: bool = False  # it can exhaust a tree, and save a pass at any moment
    least_memory: int = 0  # bytes that are worth starting a worker for. With 0, it needs no --memory
    options: tuple[str, ...] = ()  # the settings that it takes, besides those that every method does
    # Turns what its options left as "auto" into settings. It gets them all as they were chosen.
    decide: Callable[[Puzzle, "Settings", Mapping[str, Any]], "Settings"] | None = None

    def command(self, by_corner: bool) -> str:
        """The subcommand that starts a run of it."""
        own = self.asked_by.startswith("e2par ")
        return self.asked_by.split()[1] if own else "sweep" if by_corner else "solve"

    def __repr__(self) -> str:
        return f"<Method {self.name}>"
