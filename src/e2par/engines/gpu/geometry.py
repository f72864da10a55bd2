"""How a launch is laid out on a device: its program, its local memory, and as many groups as run at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

from e2par.engines.gpu.structs import LAUNCHES, RECEIPTS
from e2par.engines.gpu.tables import Tables
from e2par.engines.opencl.context import Context
from e2par.errors import InputError

VARIANTS = ("search_1_2", "search_2_3")
MOST_GROUPS_PER_UNIT = 32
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
    room, rows = context.local_bytes - _RESERVED_BYTES, tables.cap - tables.base
    shared = tables.candidates.nbytes, tables.buckets.nbytes
    local_tables = sum(shared) <= room // 2  # else they are read through the cache, and the stacks get it all
    kernels = context.program(
        "gpu/search.cl", LAUNCHES=LAUNCHES, RECEIPTS=RECEIPTS, SCAN=tables.scan, LOCAL_TABLES=local_tables
    )

    def local_bytes(group_size: int) -> tuple[int, ...]:
        own = 4 * tables.words * group_size, 2 * rows * group_size
        return *(shared if local_tables else (8, 8)), tables.steps.nbytes, 4 * rows, *own

    query = context.cl.kernel_work_group_info.WORK_GROUP_SIZE
    most = min(kernel.get_work_group_info(query, context.handle) for kernel in kernels.values())
    # A CPU gains nothing from large groups, and compiles the kernel again for each size.
    sizes = (256, 192, 128, 64, 32, 16, 4, 1) if context.device.kind == "gpu" else (64, 32, 16, 4, 1)
    fitting = [size for size in sizes if size <= most and sum(local_bytes(size)) <= room]
    if not fitting:
        raise InputError(
            f"this search needs {sum(local_bytes(1)) + _RESERVED_BYTES:,} bytes of local memory, and "
            f"{context.device.name} has {context.local_bytes:,}; run it on the CPUs"
        )
    options = []
    for size in [size for size in fitting if size >= 64] or fitting[:1]:
        trial = Geometry(kernels, size, context.units * MOST_GROUPS_PER_UNIT, local_bytes(size))
        options.append(trial._replace(groups=max(occupancy(trial), context.units)))
    return max(options, key=lambda geometry: geometry.items)
