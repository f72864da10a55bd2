"""How a launch is laid out on a device: its program, its local memory, and as many groups as run at once."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from e2par.engines.gpu.memory import LAUNCHES, RECEIPTS
from e2par.engines.gpu.tables import Tables
from e2par.engines.opencl import Context
from e2par.errors import InputError

VARIANTS = ("search_1_2", "search_2_3")
MOST_GROUPS_PER_UNIT = 32
_RESERVED_BYTES = 1024  # of local memory, for the driver's own use and for alignment


class Geometry(NamedTuple):
    kernels: dict[str, Any]
    threads: int  # work-items in a group
    groups: int
    local_bytes: tuple[int, ...]  # of each of a search's local arrays

    @property
    def items(self) -> int:
        return self.threads * self.groups


@cache
def _kernels(context: Context, scan: bool, local_tables: bool) -> dict[str, Any]:
    source = files(__package__).joinpath("search.cl").read_text(encoding="utf-8")
    defines = {"LAUNCHES": LAUNCHES, "RECEIPTS": RECEIPTS, "SCAN": scan, "LOCAL_TABLES": local_tables}
    return context.build(source, defines)


def fit(context: Context, tables: Tables, census: Callable[[Geometry], int]) -> Geometry:
    """The geometry with the most work-items at once. `census` says how many groups of one were running."""
    room, rows = context.local_bytes - _RESERVED_BYTES, tables.cap - tables.base
    shared = tables.candidates.nbytes, tables.buckets.nbytes
    local_tables = (
        sum(shared) <= room // 2
    )  # or else they are read through the cache, and the stacks get it all
    kernels = _kernels(context, tables.scan, local_tables)

    def local_bytes(threads: int) -> tuple[int, ...]:
        own = 4 * tables.words * threads, 2 * rows * threads
        return *(shared if local_tables else (8, 8)), tables.steps.nbytes, 4 * rows, *own

    query = context.cl.kernel_work_group_info.WORK_GROUP_SIZE
    most = min(kernel.get_work_group_info(query, context.handle) for kernel in kernels.values())
    # A CPU gains nothing from large groups, and compiles the kernel again for each size.
    sizes = (256, 192, 128, 64, 32, 16, 4, 1) if context.device.kind == "gpu" else (64, 32, 16, 4, 1)
    fitting = [threads for threads in sizes if threads <= most and sum(local_bytes(threads)) <= room]
    if not fitting:
        raise InputError(
            f"this search needs {sum(local_bytes(1)) + _RESERVED_BYTES:,} bytes of local memory, and "
            f"{context.device.name} has {context.local_bytes:,}; run it on the CPUs"
        )
    options = []
    for threads in [threads for threads in fitting if threads >= 64] or fitting[:1]:
        crowd = Geometry(kernels, threads, context.units * MOST_GROUPS_PER_UNIT, local_bytes(threads))
        options.append(crowd._replace(groups=max(census(crowd), context.units)))
    return max(options, key=lambda geometry: geometry.items)
