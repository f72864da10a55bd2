"""Devices that go wrong, in this process or inside a real worker."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from threading import Timer
from unittest.mock import patch

from e2par.engines.gpu import pipeline
from e2par.engines.gpu.state import state_for
from e2par.engines.opencl import context
from e2par.engines.opencl.context import Context, context_for
from e2par.runs.lease import Lease


def forgetful():
    """The device's copy of the tables loses the end of every third bucket."""
    upload = Context.constant

    def constant(self, array):
        if array.dtype == "uint32" and array.ndim == 1 and array[-1] >> 31:
            array = array.copy()
            array[::3] |= 1 << 31
        return upload(self, array)

    return patch.object(Context, "constant", constant)


def hung():
    """A burst's last launch stays queued for ever."""
    launch = pipeline.Pipeline.launch

    def never_ending(self, *args, **keywords):
        launch(self, *args, **keywords)
        self._launches.finish()
        self._bursts[-1].end._status = lambda: 3
        context.HANG_SECONDS = 0.2

    return [patch.object(pipeline.Pipeline, "launch", never_ending)]


def out_of_memory():
    """The driver's own refusal, of a buffer that no device has room for."""

    def launch(self, *_, **__):
        self.context.buffer(1 << 60)

    return patch.object(pipeline.Pipeline, "launch", launch)


FAULTS = {
    "crashes": lambda: [patch.object(pipeline.Pipeline, "collect", lambda _: os._exit(70))],
    "hangs": hung,
    "miscounts": lambda: [forgetful()],
    "runs out of memory": lambda: [out_of_memory()],
}


@dataclass
class Sabotaged:
    """A lease whose device passes its first check, and then fails."""

    lease: Lease
    fault: str
    struck: Path

    def run(self, link):
        if link.processor.device is not None and not self.struck.exists():
            state_for(context_for(link.processor.device), link.processor.kernel)
            self.struck.touch()
            for patcher in FAULTS[self.fault]():
                patcher.start()
        return self.lease.run(link)


SOURCE = "__kernel void seven(__global uint *out) { *out = 7; }"


@dataclass
class SlowBuild:
    """A job on a driver whose compiler takes so long, in the build or in a kernel's first launch."""

    when: str
    seconds: float

    def run(self, link):
        device = context_for(link.processor.device)
        cl, queue, out = device.cl, device.queue(), device.buffer(4)
        device.launch(queue, device.build(SOURCE)["seven"], 1, 1, out)
        context.BEAT_SECONDS, context.HANG_SECONDS = 0.1, self.seconds / 2
        link.report("warm")
        if self.when == "build":
            build = cl.Program.build
            cl.Program.build = lambda *args, **keywords: time.sleep(self.seconds) or build(*args, **keywords)
        else:
            cl.enqueue_barrier(queue, wait_for=[compiled := cl.UserEvent(device.context)])
            Timer(self.seconds, compiled.set_status, [cl.command_execution_status.COMPLETE]).start()
        device.launch(queue, device.build(SOURCE)["seven"], 1, 1, out)
        return int(device.read(queue, out, 1)[0])
