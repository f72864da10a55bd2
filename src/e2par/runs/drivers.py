"""Opens the driver that the caller asked for."""

from typing import Any

from e2par.runs.cpus import default_workers
from e2par.runs.driver import Driver
from e2par.runs.pool import Pool
from e2par.search.kernels import choose_kernel


def open_driver(
    workers: int | None = None,
    kernel: str = "auto",
    scheduler: Any = None,
    *,
    pin: bool = False,
    nice: bool = False,
) -> Driver:
    return Pool(default_workers() if workers is None else workers, choose_kernel(kernel), pin, nice)
