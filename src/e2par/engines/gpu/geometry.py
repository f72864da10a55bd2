"""How a launch is laid out on a device: its program, its local memory, and as many groups as run at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

from e2par.engines.gpu.structs import LAUNCHES, RECEIPTS
from e2par.engines.gpu.tables import Tables
from e2par.engines.opencl.context import Context

VARIANTS = ("search_1_2", "search_2_3")
MOST_GROUPS_PER_UNIT = 32
INTEL = 0x8086  # its PCI vendor ID
_RESERVED_BYTES = 1024  # of local memory, for the driver's own use and for alignment


class Geometry(NamedTuple):
    kernels: dict[str, Any]
    group_size: int  # in work-items
    groups: int
    local_bytes: tuple[int, ...]  # of each of a search's local arrays

    @property
    def items(self) -> int:
        return self.group_size * self.groups


def fit(context: Context, tables: Tables, occupancy: Callable[[Geometry], int]) -> Geometry:
    """The geometry with the most work-items at once. `occupancy` says how many groups of one were running."""
    device = context.device
    room, rows = device.local_bytes - _RESERVED_BYTES, tables.cap - tables.base
    shared = tables.candidates.nbytes, tables.buckets.nbytes
    local_tables = sum(shared) <= room // 2  # else they are read through the cache, and the stacks get it all
    kernels = context.program(
        "gpu/search.cl", LAUNCHES=LAUNCHES, RECEIPTS=RECEIPTS, SCAN=tables.scan, LOCAL_TABLES=local_tables
    )

    def local_bytes(group_size: int) -> tuple[int, ...]:
        own = 4 * tables.words * group_size, 2 * rows * group_size
        return *(shared if local_tables else (8, 8)), tables.steps.nbytes, 4 * rows, *own

    most = context.largest_group(kernels.values())
    # A CPU gains nothing from large groups, and compiles the kernel again for each size.
    sizes = (256, 192, 128, 64, 32, 16, 4, 1) if device.kind == "gpu" else (64, 32, 16, 4, 1)
    fitting = [size for size in sizes if size <= most and sum(local_bytes(size)) <= room]
    if not fitting:
        needed = sum(local_bytes(1)) + _RESERVED_BYTES
        raise context.error(f"has {device.local_bytes:,} bytes of local memory; this search needs {needed:,}")
    # The count can miss groups, but a compute unit holds one at least. Not so the units of Intel's GPUs:
    # those are execution units, many to one block of local memory.
    least = 1 if device.kind == "gpu" and context.handle.vendor_id == INTEL else device.units
    options = []
    for size in [size for size in fitting if size >= 64] or fitting[:1]:
        trial = Geometry(kernels, size, device.units * MOST_GROUPS_PER_UNIT, local_bytes(size))
        options.append(trial._replace(groups=max(occupancy(trial), least)))
    return max(options, key=lambda geometry: geometry.items)
