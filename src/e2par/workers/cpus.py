"""How many workers this machine has room for, and where they go."""

import math
from collections import Counter

from e2par.system import processes


def default_workers() -> int:
    """One for each CPU that the affinity mask and any quota allow."""
    return math.ceil(min(len(processes.allowed_cpus()), processes.cpu_quota(), processes.MAX_CHILDREN))


def workers_at_once(workers: int | None) -> int:
    """How many of these local workers can search at the same time. None is the default number."""
    cpus = default_workers()
    return min(workers or cpus, cpus)


def cores_first(cpus: list[int]) -> list[int]:
    """The CPUs, with one thread of every physical core before the second thread of any."""
    seen: Counter[object] = Counter()
    rank = {}
    for cpu in cpus:
        core = processes.core_of(cpu)
        rank[cpu] = seen[core]
        seen[core] += 1
    return sorted(cpus, key=rank.__getitem__)
