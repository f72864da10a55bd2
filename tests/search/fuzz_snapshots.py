"""Fuzz snapshot restore with forgeries that pass the checksum and inflate, so that they reach the C code.

A forgery must be refused with SnapshotError, or else give a search that steps, snapshots and splits, and
that shows only legal boards. Run it under the sanitizers:

    .ci/sanitize tests/search/fuzz_snapshots.py --cases 200000
"""

import argparse
import random
import re
import struct
import zlib
from collections import Counter

from e2par._core import KERNELS, MAX_WIDTH, SEARCH_VERSION, Search
from e2par.engines.batch.plan import Plan
from e2par.engines.batch.snapshot import SnapshotError, restore, snapshot, split
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.score import check_board
from e2par.search.order import scan

HEADER = struct.Struct("<HIHH")  # after the checksum: search version, fingerprint, depths, levels
FORGERIES_PER_SNAPSHOT = 25


def plans() -> list[Plan]:
    shapes = [(2, 2, 1, 1), (4, 4, 2, 3), (6, 6, 3, 5), (6, 5, 1, 1), (9, 9, 2, 2), (40, 2, 6, 6)]
    puzzles = [generate(c, r, frame_colours=frame, inner_colours=inner)[0] for c, r, frame, inner in shapes]
    outwards = sorted(range(36), key=lambda cell: abs(cell % 6 - 2) + abs(cell // 6 - 2))
    return [Plan(puzzles[2], outwards), *(Plan(p, scan(p, "rows")) for p in [*puzzles, stand_in()])]


def mutated(data: bytes, rng: random.Random) -> bytes:
    at, n = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 8, 200])
    if rng.random() < 0.4:  # the last level's bits can change without moving all the others
        at = max(0, len(data) - rng.randint(1, 4))
    head, span, tail = data[:at], data[at : at + n], data[at + n :]
    flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in span)
    same_size = [flipped, flipped, bytes(len(span)), b"\xff" * len(span), rng.randbytes(len(span))]
    return head + rng.choice([*same_size, b"", span + rng.randbytes(n)]) + tail


def forged(search: Search, state: tuple, rng: random.Random) -> list[bytes]:
    """One forgery; or, since few lengths of its bits can be right, the same forgery at several."""
    placed, ancestors, bits = list(state[0]), list(state[1]), state[2]
    sizes = [None]
    for kind in rng.choices(range(7), [5, 2, 2, 1, 1, 2, 1], k=rng.choice([1, 1, 2, 3])):
        if kind == 0:
            bits = mutated(bits, rng)
        elif kind == 1:
            placed[rng.randrange(len(placed))] = rng.choice([0, 1, 2**32, 2**62, 2**63 - 1, 2**64 - 1])
        elif kind == 2 and ancestors:
            at = rng.randrange(len(ancestors))
            near = [max(0, ancestors[at] - 1), min(65535, ancestors[at] + 1)]
            ancestors[at] = rng.choice([*near, 0, 1, MAX_WIDTH, MAX_WIDTH + 1, 65535])
        elif kind == 3:
            ancestors.insert(rng.randint(0, len(ancestors)), rng.choice([0, 1, 2]))
        elif kind == 4:
            ancestors = [*ancestors[: rng.randint(0, len(ancestors))], 0]
        elif kind == 5:  # from nothing: batches of any size, and ancestors with no descendant
            growth, levels = rng.choice([1, 2, 4]), rng.randint(0, rng.choice([3, len(placed)]))
            ancestors = [*(min(growth**depth, MAX_WIDTH) for depth in range(levels)), 0]
            bits = bytes(rng.getrandbits(8) | rng.choice([0, 255, 255]) for _ in range(64)) * 8192
            sizes = [fitting_size(search, placed, ancestors, bits)]
        elif kind == 6:
            sizes = [max(0, len(bits) + change) for change in (-2, -1, 1, 2)]
    forgeries = []
    for size in sizes:
        body = struct.pack(f"<{len(placed)}Q{len(ancestors)}H", *placed, *ancestors)
        body += bits if size is None else bits[:size].ljust(size, b"\xff")
        header = SEARCH_VERSION, search.fingerprint, len(placed), len(ancestors)
        data = HEADER.pack(*header) + zlib.compress(mutated(body, rng) if rng.random() < 0.05 else body, 1)
        data = mutated(data, rng) if rng.random() < 0.05 else data
        forgeries.append(struct.pack("<I", zlib.crc32(data)) + data)
    return forgeries


def fitting_size(search: Search, placed: list[int], ancestors: list[int], bits: bytes) -> int:
    """Bisect on the core's complaints for the number of bytes that it would read."""
    low, high = 0, len(bits)
    while low < high:
        middle = (low + high) // 2
        try:
            search.restore(placed, ancestors, bits[:middle])
        except ValueError as error:
            if "too soon" in str(error):
                low = middle + 1
                continue
        high = middle
    return low


def exercise(search: Search, rng: random.Random) -> None:
    """Use a search that accepted a forgery."""
    if search.placements > 2**63 - 10**6:  # a step would pass the most that a snapshot may count
        search.step(100)
        return
    plan, held, data = search.plan, search.held(), snapshot(search)
    restore(search, data)
    assert (search.held(), snapshot(search)) == (held, data), "its own snapshot does not come back"
    search.step(rng.choice([0, 1, 100, 5000]), wanted=rng.choice([0, 3]))
    for path in [search.current_path(), search.best_path(), *search.found()]:
        assert check_board(plan.puzzle, plan.board(path)).flawless, "a board is illegal"
    held, shares = search.held(), 0
    for data, _ in split(search, rng.randint(2, 4)):
        restore(search, data)
        shares += search.held()
        search.step(100)
    assert shares == held, "a split changes the backtracks"


def fuzz(cases: int, seed: int) -> Counter[str]:
    """How many forgeries were accepted, and how many were refused for each cause."""
    rng, outcomes, choices = random.Random(seed), Counter[str](), plans()
    search = Search(choices[0], None, KERNELS[0])
    while outcomes.total() < cases:
        search.begin(
            rng.choice(choices), rng.getrandbits(53), rng.choice(KERNELS), rng.choice([1, 5, 1024, 1024])
        )
        search.step(int(10 ** rng.uniform(0, 5.3)))
        state = (rng.random() < 0.3 and search.split()) or search.snapshot()
        for _ in range(FORGERIES_PER_SNAPSHOT):
            for data in forged(search, state, rng):
                try:
                    restore(search, data)
                except SnapshotError as error:
                    outcomes[re.sub(r"(Error -|unpack_from).*", "it does not unpack", str(error))] += 1
                    search.step(10)  # a refusal leaves it usable
                    continue
                try:
                    if rng.random() < 0.5:  # before a round trip tidies it
                        search.split()
                        search.step(rng.choice([1, 100]))
                    exercise(search, rng)
                except Exception as error:
                    error.add_note(f"seed {seed}, case {outcomes.total()}: {data.hex()}")
                    raise
                outcomes["accepted"] += 1
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for outcome, times in fuzz(options.cases, options.seed).most_common():
        print(f"{times:9,}  {outcome}")
