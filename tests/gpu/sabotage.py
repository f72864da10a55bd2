"""Devices that go wrong, in this process or inside a real worker."""

import os
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from e2par.engines.gpu import pipeline
from e2par.engines.gpu.state import state_for
from e2par.engines.opencl.context import Context, context_for
from e2par.runs.lease import Lease


def forgetful():
    """The device's copy of the tables loses the end of every third bucket."""
    upload = Context.constant

    def constant(context, array):
        if array.dtype == "uint32" and array.ndim == 1 and array[-1] >> 31:
            array = array.copy()
            array[::3] |= 1 << 31
        return upload(context, array)

    return patch.object(Context, "constant", constant)


def hung():
    """A burst's last launch stays queued for ever."""
    launch = pipeline.Pipeline.launch

    def never_ending(self, *args, **keywords):
        launch(self, *args, **keywords)
        self._launches.finish()
        self._bursts[-1].end = SimpleNamespace(command_execution_status=3)

    return patch.multiple(pipeline, HANG_SECONDS=0.2), patch.object(pipeline.Pipeline, "launch", never_ending)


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
