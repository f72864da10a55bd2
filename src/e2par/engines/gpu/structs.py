"""The structs of search.cl, as numpy sees them."""

import numpy as np

LAUNCHES = 4  # in a burst
RECEIPTS = 16  # likewise
BLOCK = 256  # a launch runs a whole number of these rounds
RECORD_SLOTS = 256  # of a burst's boards; the deep ones follow

_WORD = np.uint32


def _words(*names: str) -> list[tuple[str, type[np.uint32]]]:
    return [(name, _WORD) for name in names]


def job(cap: int) -> np.dtype[np.void]:
    """With room for `cap` tiles, in a whole number of 16-byte vectors."""
    path = ("path", np.uint16, (-(-cap // 8) * 8,))
    return np.dtype([*_words("depth", "index", "floor", "made"), ("used", _WORD, (8,)), path])


TALLY = np.dtype([*_words("idle", "running", "resident", "made"), ("counts", _WORD, (256,))])
REPORT = np.dtype(
    [
        *_words("deep", "deepest", "busy", "pieces", "taken"),
        ("padding", _WORD, (3,)),
        ("tallies", TALLY, (LAUNCHES,)),
        ("receipts", job(256), (RECEIPTS,)),
    ]
)
