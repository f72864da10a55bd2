"""The CPUs that this process may use."""

import math
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path


def allowed_cpus() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def default_workers(root: Path = Path("/")) -> int:
    """One for each CPU that the affinity mask and the cgroup quotas allow."""
    return min([len(allowed_cpus()), *(math.ceil(quota) for quota in _quotas(root))])


def workers_at_once(workers: int | None) -> int:
    """How many of these local workers can search at the same time. None is the default number."""
    cpus = default_workers()
    return min(workers or cpus, cpus)


def _quotas(root: Path) -> list[float]:
    """In CPUs, from cgroup v2 or v1. A quota on any ancestor binds too."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return []
    quotas = []
    for _, controllers, name in (line.split(":", 2) for line in memberships):
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(name.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / controllers / level for level in (group, *group.parents)):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = (int(word) for file in files for word in (folder / file).read_text().split())
                quotas += [quota / period] if quota > 0 else []
    return quotas


def cores_first(cpus: list[int], root: Path = Path("/")) -> list[int]:
    """The CPUs, with one thread of every physical core before the second thread of any."""
    seen: Counter[str] = Counter()
    rank = {}
    for cpu in cpus:
        try:
            core = (root / f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
        except OSError:
            core = str(cpu)
        rank[cpu] = seen[core]
        seen[core] += 1
    return sorted(cpus, key=rank.__getitem__)
