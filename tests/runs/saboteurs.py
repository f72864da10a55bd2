"""Jobs that go wrong inside a real worker, or tell of it."""

import ctypes
import os
import sys
import time
from dataclasses import dataclass


@dataclass
class Misfortune:
    kind: str
    ballast: bytes = b""

    def run(self, link):
        if self.kind == "bulky":
            return self.ballast * 2
        if self.kind == "raises":
            raise MemoryError("none left")
        if self.kind == "dies":
            os._exit(9)
        if self.kind == "stalls in a message":
            link.channel.socket.send((1000).to_bytes(8) + b"half")
        time.sleep(100)
        return None


class Whereabouts:
    """The CPUs that the thread may run on, and the process's priority."""

    def run(self, link=None):
        if sys.platform != "win32":
            return sorted(os.sched_getaffinity(0)), os.nice(0)
        affinity, kernel32 = (ctypes.c_uint64 * 2)(), ctypes.windll.kernel32
        assert kernel32.GetThreadGroupAffinity(ctypes.c_void_p(-2), affinity)
        cpus = [64 * affinity[1] + bit for bit in range(64) if affinity[0] >> bit & 1]
        return cpus, kernel32.GetPriorityClass(ctypes.c_void_p(-1))
