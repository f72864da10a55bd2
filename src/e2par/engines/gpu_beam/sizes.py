"""The memory that a beam takes on a device. The coordinator asks, so this needs no numpy."""

from e2par.engines.beam.plan import Plan

TRAIL = 8  # moves
TRAIL_BYTES = 16
HOST_BYTES = 300 << 20  # numpy, pyopencl and a driver's compiler
HISTORY_BYTES = 3 * TRAIL_BYTES  # on the host, for each board: the newest trails, and the thinned ones before
MAX_WIDTH = 1 << 30


def labels_of(plan: Plan) -> int:
    """Rounded up, as the slots are, so that a board fills its planes and most puzzles share one build."""
    return max(len(plan.tallies), 23) | 7


def slots_of(plan: Plan) -> int:
    return 20 + -(-max(plan.slots - 20, 0) // 32) * 32


def board_bytes(plan: Plan) -> int:
    return 78 + 2 * labels_of(plan) + slots_of(plan)


def room_for(width: int) -> int:
    """A level's bar is set from a sample, so it may let more than `width` boards through."""
    return (width + width // 16 + 256) & ~7  # so every plane starts on a cache line


def widest(plan: Plan, memory: int, device_memory: int | None) -> int:
    """`device_memory` is as in `workers.driver.Device`. The boards and their children take half of it."""
    board, shared = board_bytes(plan), (device_memory or 0) <= 0
    room = (memory - HOST_BYTES) // (HISTORY_BYTES + shared * (2 * board + 3 * TRAIL_BYTES))
    if device_memory:
        room = min(room, abs(device_memory) // 4 // board)
    margin = 2 * (room_for(0) + 1)  # each of two tails has its own, and its width is rounded up
    return min(max((room - margin) * 16 // 17, 0), MAX_WIDTH)
