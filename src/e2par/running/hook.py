"""--on-best: the user's command for each new best board. It has a thread, so the search never waits."""

import os
import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from e2par.errors import InputError
from e2par.formats.e2rs import clues_text
from e2par.formats.source import printable
from e2par.formats.viewer import viewer_link
from e2par.puzzle.model import Puzzle
from e2par.runs.summary import BEST
from e2par.search.goal import Find
from e2par.system import native
from e2par.system.clocks import monotonic
from e2par.system.files import cause_of, write_atomically

if TYPE_CHECKING:
    from subprocess import Popen

PATIENCE_SECONDS = 30.0  # after which a command is slow, and gives way to the next board's
PARTING_SECONDS = 2.0  # the same, once the run has ended
POLL_SECONDS = 0.02


def command_words(given: Any) -> tuple[str, ...]:
    """Text is split as the system's shell would split it. A program may pass the words."""
    try:
        words = tuple(native.split_command(given) if isinstance(given, str) else map(os.fsdecode, given))
    except (TypeError, ValueError) as error:
        raise InputError(f"{given!r:.60} is not a command: {str(error).lower()}") from None
    if not (words and words[0]):
        raise InputError("the command is empty")
    return words


class BestHook:
    """One command runs at a time. Of the boards that come meanwhile, the last is next."""

    def __init__(self, words: Sequence[str], puzzle: Puzzle, run: Path, known: int) -> None:
        """A board is news if it is worth more than `known`."""
        self._words, self._puzzle, self._folder = words, puzzle, run.absolute() / BEST
        self._worth = known
        self._change = threading.Condition()
        self._waiting: Find | None = None
        self._closed_at: float | None = None
        self._trouble, self._told = "", False  # only the first
        if not shutil.which(words[0]):  # the next best board may be days away
            self._note("could not be run: there is no such program")
        self._thread = threading.Thread(target=self._serve, name="e2par-on-best", daemon=True)
        self._thread.start()

    def offer(self, best: Find) -> None:
        if best.worth > self._worth:
            with self._change:
                self._worth, self._waiting = best.worth, best
                self._change.notify()

    @property
    def troubled(self) -> bool:
        return bool(self._trouble)

    def news(self) -> list[str]:
        """What went wrong, once in all."""
        if self._told or not self._trouble:
            return []
        self._told = True
        return [printable(f"--on-best: {self._words[0]} {self._trouble}")]

    def close(self) -> None:
        """Returns once the last board's command has ended, or has had its moment and is left to run."""
        with self._change:
            self._closed_at = monotonic()
            self._change.notify()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._waiting or self._closed_at is not None)
                find, self._waiting = self._waiting, None
            if not find:
                return
            try:
                with tempfile.TemporaryFile() as errors:
                    self._attend(self._start(find, errors), errors)
            except (OSError, ValueError) as error:
                self._note(f"could not be run: {cause_of(error)}")

    def _start(self, find: Find, errors: IO[bytes]) -> "Popen[bytes]":
        # The run's own file may be replaced before the command reads it.
        file, link = self._folder / f"record-{find.worth}.clues", ""
        self._folder.mkdir(exist_ok=True)
        write_atomically(file, clues_text(find.board, self._puzzle.real_clues).encode())
        with suppress(InputError):  # the viewer has too few colours
            link = viewer_link(self._puzzle, find.board)
        told = {"E2PAR_SCORE": str(find.score), "E2PAR_BOARD": str(file), "E2PAR_LINK": link}
        program, *arguments = self._words
        return native.start_command([shutil.which(program) or program, *arguments], os.environ | told, errors)

    def _attend(self, process: "Popen[bytes]", errors: IO[bytes]) -> None:
        from subprocess import TimeoutExpired

        began = monotonic()
        while process.returncode is None:
            with suppress(TimeoutExpired):
                process.wait(POLL_SECONDS)
                break
            now, closed_at = monotonic(), self._closed_at
            parting = closed_at is not None and now > max(began, closed_at) + PARTING_SECONDS
            if not (parting or now > began + PATIENCE_SECONDS):
                continue
            if self._waiting:
                self._note("is slow, so it was ended to make way for a better board")
                native.end_command(process)
                return
            self._note("is slow, and is still running")
            if parting:
                threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
                return
        if process.returncode:
            errors.seek(max(errors.seek(0, os.SEEK_END) - 200, 0))
            said = errors.read().decode(errors="replace").strip().splitlines()[-1:]
            self._note(": ".join([f"failed with status {process.returncode}", *said]))

    def _note(self, trouble: str) -> None:
        self._trouble = self._trouble or trouble
