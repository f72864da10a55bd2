"""The CPU and memory that this process and its children use."""

import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SHARE_OF_A_CORE = 0.002  # that measuring may take, however many children there are


class Usage(NamedTuple):
    cores: float | None  # CPU seconds per second; None until there have been two readings
    memory: int  # resident bytes, with shared pages counted in each process


class UsageMeter:
    def __init__(self) -> None:
        self._usage: Usage | None = None
        self._cpu: dict[int, float] = {}  # seconds, by process id
        self._read_at = self._next = 0.0

    def read(self) -> Usage | None:
        """The latest reading, taken afresh if one is due. None where the system will not say."""
        now, started = time.monotonic(), time.thread_time()
        if now < self._next:
            return self._usage
        cpu, memory = {}, 0
        with suppress(psutil.Error, OSError):
            this = psutil.Process()
            for process in (this, *this.children(recursive=True)):
                with suppress(psutil.Error):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    memory += process.memory_info().rss
        used = sum(max(0, seconds - self._cpu.get(pid, 0)) for pid, seconds in cpu.items())
        self._usage = Usage(used / (now - self._read_at) if self._cpu else None, memory) if cpu else None
        self._next = now + max(0.9, (time.thread_time() - started) / SHARE_OF_A_CORE)
        self._cpu, self._read_at = cpu, now
        return self._usage
