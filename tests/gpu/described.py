"""Graphics cards, as limits and quirks laid over pyopencl. The real kernels still run, on the CPU's device.

Each is a small card of its kind, since the CPU must run all its work-items. None was read from hardware.
"""

from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from threading import local
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pyopencl as cl

from e2par.engines.gpu.structs import REPORT
from e2par.engines.opencl import context

KB, MB, GB = 1 << 10, 1 << 20, 1 << 30
FREEZING_ROUNDS = 1 << 16  # no CPU runs so many in the time that a launch should take
_REPORT, _ROUNDS = 14, 17  # among a search's arguments


class Platform(NamedTuple):
    name: str
    vendor: str
    version: str = "OpenCL 3.0"


@dataclass(frozen=True)
class Card:
    """A field that a pyopencl device has too bears pyopencl's name."""

    name: str
    platform: Platform
    vendor_id: int
    max_compute_units: int
    local_mem_size: int
    global_mem_size: int
    max_mem_alloc_size: int
    blocks: int  # of local memory
    block_bytes: int
    block_items: int  # that run at once
    host_unified_memory: bool = False
    max_work_group_size: int = 256
    tick: float = 1.0  # what its events' timings give for a nanosecond
    builds: bool = True
    type: int = cl.device_type.GPU
    driver_version: str = "1.2.3"

    def groups_at_once(self, group_size, local_bytes):
        return self.blocks * min(self.block_bytes // local_bytes, self.block_items // group_size)


NVIDIA = Card(
    "NVIDIA GeForce GT 1030", Platform("NVIDIA CUDA", "NVIDIA Corporation"), vendor_id=0x10DE,
    max_compute_units=3, local_mem_size=48 * KB, blocks=3, block_bytes=96 * KB, block_items=2048,
    global_mem_size=2 * GB, max_mem_alloc_size=512 * MB,
)  # fmt: skip
AMD = Card(
    "gfx803", Platform("AMD Accelerated Parallel Processing", "AMD", "OpenCL 2.1"), vendor_id=0x1002,
    max_compute_units=8, local_mem_size=32 * KB, blocks=8, block_bytes=64 * KB, block_items=1024,
    global_mem_size=2 * GB, max_mem_alloc_size=1740 * MB,
)  # fmt: skip
INTEL = Card(
    "Intel(R) UHD Graphics 620", Platform("Intel(R) OpenCL HD Graphics", "Intel"), vendor_id=0x8086,
    max_compute_units=24, local_mem_size=64 * KB, blocks=3, block_bytes=64 * KB, block_items=896,
    global_mem_size=6 * GB, max_mem_alloc_size=3 * GB, host_unified_memory=True,
)  # fmt: skip
APPLE = Card(
    "Apple M1", Platform("Apple", "Apple", "OpenCL 1.2"), vendor_id=0x1027F00,
    max_compute_units=7, local_mem_size=32 * KB, blocks=7, block_bytes=64 * KB, block_items=768,
    global_mem_size=5 * GB, max_mem_alloc_size=1 * GB, host_unified_memory=True, tick=1 / 42,
)  # fmt: skip
OLD_INTEL = replace(INTEL, name="Intel(R) HD Graphics 3000", builds=False)
CLOVER, RUSTICL = Platform("Clover", "Mesa", "OpenCL 1.1"), Platform("rusticl", "Mesa/X.org")


class _Listed(SimpleNamespace):
    """Two like cards are two devices."""

    __eq__, __hash__ = object.__eq__, object.__hash__


class _Event:
    def __init__(self, event, tick):
        self._event, self._tick = event, tick

    @property
    def command_execution_status(self):
        return self._event.command_execution_status

    @property
    def profile(self):
        times = self._event.profile
        return SimpleNamespace(start=times.start * self._tick, end=times.end * self._tick)


def _spin(*_):
    raise AssertionError("this call spins a core")


@contextmanager
def installed(cards, device):
    """OpenCL lists only these cards, which run on that real device. Gives a list of the search's launches."""
    real_device = [each for platform in cl.get_platforms() for each in platform.get_devices()][device]
    real = SimpleNamespace(**vars(cl), set_arg=cl.Kernel.set_arg, build=cl.Program.build)
    by_platform, card_of, arguments, launches = defaultdict(list), {}, defaultdict(dict), []
    for card in cards:
        by_platform[card.platform].append(_Listed(**vars(card), card=card))

    def open_context(handles):
        card_of[opened := real.Context([real_device])] = handles[0].card
        return opened

    def buffer(opened, flags, size=0, **keywords):
        too_large = size > card_of[opened].max_mem_alloc_size
        return real.Buffer(opened, flags, 1 << 60 if too_large else size, **keywords)

    def build(program, *options, **keywords):
        if not card_of[program._context].builds:
            program._source = "#error this driver has only OpenCL 1.1"
        return real.build(program, *options, **keywords)

    def set_arg(kernel, index, value):
        arguments[kernel][index] = value
        real.set_arg(kernel, index, value)

    def copy(queue, target, source, is_blocking=True, **span):
        if isinstance(target, np.ndarray) or isinstance(source, np.ndarray):
            span["is_blocking"] = is_blocking and _spin()
        return real.enqueue_copy(queue, target, source, **span)

    def launch(queue, kernel, items, group):
        card, given, groups = card_of[queue.context], arguments[kernel], items[0] // group[0]
        local_bytes = sum(each.size for each in given.values() if isinstance(each, cl.LocalMemory))
        assert group[0] <= card.max_work_group_size and local_bytes <= card.local_mem_size
        if kernel.function_name.startswith("search"):
            at_once = card.groups_at_once(group[0], local_bytes)
            if not given[_ROUNDS]:  # the trial that counts groups
                report = np.zeros(1, REPORT)
                report["tallies"]["resident"] = min(groups, at_once)
                return real.enqueue_copy(queue, given[_REPORT], report)
            assert given[_ROUNDS] < FREEZING_ROUNDS, "the desktop freezes"
            launches.append(SimpleNamespace(groups=groups, at_once=at_once))
        return _Event(real.enqueue_nd_range_kernel(queue, kernel, items, group), card.tick)

    platforms = [SimpleNamespace(get_devices=handles.copy) for handles in by_platform.values()]
    with ExitStack() as stack:
        for patcher in (
            patch.multiple(cl, Context=open_context, Buffer=buffer, get_platforms=platforms.copy),
            patch.multiple(cl, enqueue_copy=copy, enqueue_nd_range_kernel=launch),
            patch.object(cl.Program, "build", build),
            patch.object(cl.Kernel, "set_arg", set_arg),
            patch.object(cl.Kernel, "get_work_group_info", lambda _, __, handle: handle.max_work_group_size),
            patch.object(cl.CommandQueue, "finish", _spin),
            patch.object(context, "_opened", local()),
        ):
            stack.enter_context(patcher)
        yield launches


_in_a_worker = []


@dataclass
class OnCards:
    """A job whose worker has these cards."""

    job: object
    cards: list
    device: int

    def run(self, link):
        if not _in_a_worker:
            _in_a_worker.append(installed(self.cards, self.device))
            _in_a_worker[0].__enter__()
        return self.job.run(link)
