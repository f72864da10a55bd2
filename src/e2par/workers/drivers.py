"""Opens the driver that the caller asked for."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from e2par.engines.batch.kernel_names import KERNEL_NAMES, choose_kernel
from e2par.errors import InputError
from e2par.system.console import installing
from e2par.workers.cpus import default_workers
from e2par.workers.driver import Driver, chosen_devices
from e2par.workers.pool import Pool


def open_driver(
    workers: int | None = None,
    kernel: str = "auto",
    scheduler: Any = None,
    *,
    gpu: bool = False,
    devices: Sequence[int] = (),
    pin: bool = False,
    nice: bool = False,
) -> Driver:
    if scheduler is None:
        chosen = chosen_devices(gpu, devices)
        if workers == 0 and not chosen:
            raise InputError("the number of workers may be 0 only with a device: add --gpu or --device")
        return Pool(
            default_workers() if workers is None else workers, choose_kernel(kernel), pin, nice, chosen
        )
    for option, given in (
        ("--workers", workers is not None),
        ("--pin", pin),
        ("--nice", nice),
    ):
        if given:
            raise InputError(
                f"{option} is for local processes; with --scheduler, set it where you start `dask worker`"
            )
    if kernel not in KERNEL_NAMES:  # a known name is for each worker's CPU to judge, not this one
        choose_kernel(kernel)
    if find_spec("distributed") is None:
        raise InputError(f"--scheduler needs Dask; install it with: {installing('cluster')}")
    from e2par.workers.cluster import Cluster

    return Cluster(scheduler, kernel, gpu, devices)
