"""What the benchmark asks of a device's worker, beyond its rates."""

from hashlib import blake2b
from typing import Any

from e2par.bench.workload import Entry
from e2par.puzzle.generate import generate
from e2par.search.restart import UNLIMITED

BEAM_SIGNATURE = "dd2432a3790bd626"
"""What `beam_signature` gives on a sound device. Renew it when the beam's rank changes."""

_WIDTH = 10_000  # enough for a level's bar to be set from a sample


def beam_signature(entry: Entry) -> str:
    """A digest of a fixed pass's board, and of how many boards each level built."""
    walker = entry.start(generate(14, 14, seed=1, clues=1)[0], width=_WIDTH)  # large enough for two tails
    while not walker.ended:
        walker.step(UNLIMITED)
    numbers = [*(n for placed in walker.best() for n in placed), *walker.placements_by_depth]
    return blake2b(" ".join(map(str, numbers)).encode(), digest_size=8).hexdigest()


def geometry(device: int, kernel: str) -> dict[str, Any]:
    """The launch that the backtracker has tuned itself to."""
    from e2par.engines.gpu.state import state_for
    from e2par.engines.opencl.context import context_for

    pipeline = state_for(context_for(device), kernel).pipeline
    _, group_size, groups, local_bytes = pipeline.geometry
    return {
        "group_size": group_size,
        "groups": groups,
        "local_bytes": sum(local_bytes),
        "rounds": pipeline.tuner.rounds,
        "kernel": pipeline.tuner.variant(),
    }
