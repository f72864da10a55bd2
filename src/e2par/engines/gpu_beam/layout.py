"""The constants and structs of the beam's kernels, as the host sees them."""

from typing import Any

import numpy as np

from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import Plan
from e2par.engines.gpu_beam.sizes import labels_of, slots_of

SOURCES = "gpu_beam/boards.cl", "gpu_beam/expand.cl"

BINS = 8192
BIN_SHIFT = NAT.bit_length() - 5  # 16 bins to a nat
MOST_SAMPLES = 1 << 18
FREE_COPIES = 64
LANES = 16  # of a sweep's costs. The scarcest labels share
UNIT = NAT // 16  # of a sweep's costs, so that one cell's fit in a byte
USUAL_MOVE = 64  # UNITs: what a sweep charges for a move whose labels are as scarce as usual
CHAINED = -1
PLANE_BYTES = 16


def _ints(names: str, kind: str = "i4") -> list[Any]:
    return [(name, kind) for name in names.split()]


TRAILS = np.dtype([("before", "u4"), ("bin", "i2"), ("older", "u2"), ("moves", "u8")])
MOVE = np.dtype([("labels", "u1", 4), ("twin", "u4")])
LOOK = np.dtype(_ints("slot fixed sorting from"))
STEP = np.dtype(
    [
        *_ints("fixed slots spent met", "4i4"),
        *_ints("known by_known by_carried carries last noise values opens handicap"),
        *_ints("shadow_weight flank_weight joins_flank mismatch no_fit"),
        *_ints("shadow flank far near", "2i4"),
    ]
)
LAUNCH = np.dtype(
    [
        *_ints("first end", "u4"),
        *_ints("listed floor mode depth breaks base bar"),
        ("cut", "u4"),
        ("reach", "2i4"),
        *_ints("room most sample_cut probe_cut seed", "u4"),
    ]
)


def board_type(plan: Plan) -> np.dtype[Any]:
    return np.dtype(
        [
            ("free", "8u4"),
            *_ints("shadow far", f"{LANES}u1"),
            ("promise", "i4"),
            ("hash", "u4"),
            *_ints("sight far_cost", "i2"),
            ("breaks", "u2"),
            ("tallies", "u2", labels_of(plan)),
            ("frontier", "u1", slots_of(plan)),
        ]
    )


def defines(plan: Plan, group_size: int) -> dict[str, int]:
    sizes = {"LABELS": labels_of(plan), "SLOTS": slots_of(plan), "GROUP": group_size, "LANES": LANES}
    sizes |= {"BINS": BINS, "MOST_SAMPLES": MOST_SAMPLES, "FREE_COPIES": FREE_COPIES, "CHAINED": CHAINED}
    return sizes | {"NAT": NAT, "UNIT": UNIT, "USUAL_MOVE": USUAL_MOVE, "BIN_SHIFT": BIN_SHIFT}
