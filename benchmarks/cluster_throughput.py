"""The same sweep on the local pool and on a loopback cluster, in turns, on the same cores.

The scheduler, the nannies and the coordinator share those cores with the workers.

    python benchmarks/cluster_throughput.py --workers 2 --seconds 20 --rounds 3
"""

import argparse
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from distributed import Client
from loopback import loopback

import e2par
from e2par.puzzle.generate import stand_in
from e2par.system import native


def others_seconds():
    """CPU time that other programs have had on our cores, from some origin. They spoil a comparison."""
    me, cpus = psutil.Process(), psutil.cpu_times(percpu=True)
    ours = sum(sum(each.cpu_times()[:4]) for each in (me, *me.children(recursive=True)))
    return sum(cpus[cpu].user + cpus[cpu].nice + cpus[cpu].system for cpu in native.allowed_cpus()) - ours


def sweep(name, seconds, **options):
    others = others_seconds()
    with TemporaryDirectory() as folder:
        summary = e2par.sweep(stand_in(), out=folder, seed=1, seconds=seconds, progress=id, **options)
    rate, advanced = summary.placements / summary.seconds, sum(c.placements > 0 for c in summary.corners)
    print(
        f"{name:8}{rate / 1e6:7.1f} M/s, {summary.cpu_seconds / summary.seconds:.2f} cores, "
        f"{advanced} corners advanced, stopped after {summary.seconds:.2f} s; "
        f"others took {(others_seconds() - others) / summary.seconds:.2f} cores",
        flush=True,
    )
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ratios = []
    for _ in range(options.rounds):
        local = sweep("pool", options.seconds, workers=options.workers)
        with loopback(options.workers) as cluster:
            with Client(cluster.scheduler_address) as client:
                client.wait_for_workers(options.workers)
            ratios.append(sweep("cluster", options.seconds, scheduler=cluster.scheduler_address) / local)
    print(f"cluster / pool: median {median(ratios):.1%}, from {min(ratios):.1%} to {max(ratios):.1%}")


if __name__ == "__main__":
    main()
