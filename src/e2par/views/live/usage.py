"""The CPU and memory that this process and its children use."""

import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SHARE_OF_A_CORE = 0.0003  # that measuring should take
SHORTEST_GAP, LONGEST_GAP = 1.9, 10.0  # seconds between readings
CENSUS_GAP = 60.0  # and between searches for children


class Usage(NamedTuple):
    cores: float | None  # CPU seconds per second; None until there have been two readings
    memory: int  # resident bytes, with shared pages counted in each process


class UsageMeter:
    def __init__(self) -> None:
        self._usage: Usage | None = None
        self._family: list[psutil.Process] = []
        self._cpu: dict[int, float] = {}  # seconds, by process id
        self._read_at = self._next = self._next_census = 0.0
        self._workers = 0

    def read(self, workers: int = 0) -> Usage | None:
        """The latest reading, taken afresh if one is due. None where the system will not say."""
        if (now := time.monotonic()) < self._next:
            return self._usage
        # To find the children is to read every process on the machine.
        if now >= self._next_census or workers != self._workers:
            self._next_census, self._workers = now + CENSUS_GAP, workers
            with suppress(psutil.Error, OSError):
                this = psutil.Process()
                self._family = [this, *this.children(recursive=True)]
        cpu, memory, started = {}, 0, time.thread_time()
        for process in self._family:
            try:
                cpu[process.pid] = sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
            except (psutil.Error, OSError):  # another may have taken its place
                self._next_census = now
        used = sum(max(0, seconds - self._cpu.get(pid, seconds)) for pid, seconds in cpu.items())
        self._usage = Usage(used / (now - self._read_at) if self._cpu else None, memory) if cpu else None
        self._next = now + min(
            max(SHORTEST_GAP, (time.thread_time() - started) / SHARE_OF_A_CORE), LONGEST_GAP
        )
        self._cpu, self._read_at = cpu, now
        return self._usage
