"""The pool's boards as database rows, and back."""

import zlib
from collections.abc import Iterable
from hashlib import blake2b
from itertools import chain

from e2par.folder.database import Key
from e2par.folder.migrations import Row
from e2par.runs.boards import Pooled


def board_id(pooled: Pooled) -> int:
    """Made from its content, so it is the same in every run, and a row never changes."""
    return int.from_bytes(blake2b(pooled.packed, digest_size=6, salt=bytes([pooled.corner])).digest())


def board_row(pooled: Pooled) -> Row:
    planes = b"".join(pooled.packed[at::4] for at in range(4))  # so that the columns and rows shrink away
    board = zlib.compress(planes, 1)
    return {"id": board_id(pooled), "corner": pooled.corner, "worth": pooled.worth, "board": board}


def pooled_of(row: Row) -> Pooled:
    try:
        planes = zlib.decompress(row["board"])
    except zlib.error as error:
        raise ValueError(error) from None
    tiles = len(planes) // 4
    fours = zip(*(planes[at * tiles : (at + 1) * tiles] for at in range(4)), strict=True)
    return Pooled(-row["worth"], row["corner"], bytes(chain.from_iterable(fours)))


class SavedBoards:
    """The boards that a checkpoint has, so that the next writes only the difference."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._saved = set(map(pooled_of, rows))

    def update(self, pool: Iterable[Pooled]) -> tuple[list[Row], list[Key]]:
        """The rows to add, and those to delete."""
        before, self._saved = self._saved, set(pool)
        gone: list[Key] = [("boards", board_id(pooled)) for pooled in before - self._saved]
        return list(map(board_row, self._saved - before)), gone
