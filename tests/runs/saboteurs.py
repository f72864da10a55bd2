"""Jobs that go wrong inside a real worker."""

import os
import signal
import struct
from dataclasses import dataclass


@dataclass
class Misfortune:
    kind: str

    def run(self, link):
        if self.kind == "bulky":
            return bytes(1 << 22)
        if self.kind == "raises":
            raise MemoryError("none left")
        if self.kind == "stalls in a message":
            os.write(link.pipe.fileno(), struct.pack("!i", 1000) + b"half")
        os.kill(os.getpid(), signal.SIGKILL if self.kind == "dies" else signal.SIGSTOP)
        return None
