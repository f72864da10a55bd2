"""How many workers this machine has room for, and where they go."""

import math
import os
import tempfile
from collections import Counter
from contextlib import ExitStack

from e2par.system import native


def default_workers() -> int:
    """One for each CPU that the affinity mask and any quota allow."""
    return math.ceil(min(len(native.allowed_cpus()), native.cpu_quota(), native.MAX_CHILDREN))


def workers_at_once(workers: int | None) -> int:
    """How many of these local workers can search at the same time. None is the default number."""
    cpus = default_workers()
    return min(workers or cpus, cpus)


def cores_first(cpus: list[int]) -> list[int]:
    """The CPUs, with one thread of every physical core before the second thread of any."""
    seen: Counter[object] = Counter()
    rank = {}
    for cpu in cpus:
        core = native.core_of(cpu)
        rank[cpu] = seen[core]
        seen[core] += 1
    return sorted(cpus, key=rank.__getitem__)


def claim_cpus(wanted: int, claims: ExitStack) -> list[int]:
    """Up to so many CPUs on which no other run has pinned a worker. They are ours until `claims` closes."""
    cpus: list[int] = []
    for cpu in cores_first(native.allowed_cpus()):
        if len(cpus) < wanted and _claim(cpu, claims):
            cpus.append(cpu)
    return cpus


def _claim(cpu: int, claims: ExitStack) -> bool:
    try:
        lock = os.open(os.path.join(tempfile.gettempdir(), f"e2par-cpu-{cpu}"), os.O_RDWR | os.O_CREAT, 0o666)
        claims.callback(os.close, lock)
        return native.lock(lock)
    except OSError:  # another user's file, which says nothing of whether they are running
        return True
