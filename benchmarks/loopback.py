"""A Dask cluster for the benchmarks."""

from distributed import SubprocessCluster

HOST = "127.0.0.1"


def loopback(workers, threads=1, worker_class="distributed.Nanny", **worker_options):
    """A scheduler and workers, each a process that listens on 127.0.0.1 only."""
    unseen = {"dashboard": False, "dashboard_address": f"{HOST}:0"}
    return SubprocessCluster(
        host=HOST,
        scheduler_kwargs=unseen,
        worker_class=worker_class,
        n_workers=workers,
        threads_per_worker=threads,
        worker_kwargs=unseen | worker_options,
    )
