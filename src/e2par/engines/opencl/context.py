"""An open device: its buffers, programs and launches."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from platformdirs import user_cache_dir

from e2par.engines.opencl import DeviceError, handles, heartbeat, library, list_devices
from e2par.system.clocks import monotonic

HANG_SECONDS = 15.0
BUILD_SECONDS = 600.0
BEAT_SECONDS = 1.0
POLL_SECONDS = 0.0005
STALE_LOCK_SECONDS = 10  # pyopencl locks its cache only to read or write one file
_opened = threading.local()


class Pending:
    """Work that the driver is doing. It is polled: some drivers' own waits spin a core, and none gives up."""

    def __init__(self, context: "Context", status: Callable[[], int], compiling: bool = False) -> None:
        """`status` is an event's: above 0 while under way, and below 0 after an error."""
        self._context, self._status, self._compiling = context, status, compiling
        self.unfinished_at, self._waited = monotonic(), 0.0
        self._next_beat = 0.0

    def finished(self) -> bool:
        now, status = monotonic(), self._status()
        if status < 0:
            raise self._context.error(f"failed (a command ended with status {status})")
        if not status:
            return True
        self._waited += min(now - self.unfinished_at, 0.1)  # leaves out time while this process was stopped
        self.unfinished_at = now
        if self._waited > (limit := BUILD_SECONDS if self._compiling else HANG_SECONDS):
            raise self._context.error(f"hung for {limit:g} s")
        if self._compiling and self._waited >= self._next_beat:
            self._next_beat = self._waited + BEAT_SECONDS
            heartbeat.get()()
        return False

    def wait(self) -> None:
        """Most commands take microseconds, so the sleeps start short."""
        while not self.finished():
            time.sleep(min(self._waited / 8, 4 * POLL_SECONDS) if self._waited > POLL_SECONDS / 2 else 0)


class Context:
    """Use it under `faults()`."""

    def __init__(self, number: int) -> None:
        self.device, self.cl, self.handle = list_devices()[number], library(), handles()[number]
        self.program = cache(self._program)
        self._launched: set[object] = set()
        with self.faults():
            self.context = self.cl.Context([self.handle])

    def error(self, what_it_did: str) -> DeviceError:
        return DeviceError(f"{self.device.name} {what_it_did}")

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turn the driver's errors into DeviceError."""
        try:
            yield
        except self.cl.MemoryError as error:
            raise self.error(f"ran out of memory ({error})") from None
        except self.cl.Error as error:
            raise self.error(f"failed ({error})") from None

    def queue(self) -> Any:
        return self.cl.CommandQueue(self.context)

    def buffer(self, size: int) -> Any:
        return self.cl.Buffer(self.context, self.cl.mem_flags.READ_WRITE, size)

    def constant(self, array: Any) -> Any:
        """A buffer that holds a copy of the array, for kernels to read."""
        flags = self.cl.mem_flags.READ_ONLY | self.cl.mem_flags.COPY_HOST_PTR
        return self.cl.Buffer(self.context, flags, hostbuf=array)

    def watch(self, queue: Any, event: Any, compiling: bool = False) -> Pending:
        queue.flush()
        return Pending(self, lambda: event.command_execution_status, compiling)

    def read(self, queue: Any, buffer: Any, n: int, dtype: DTypeLike = "u4", first: int = 0) -> NDArray[Any]:
        array = np.empty(n, dtype)
        if n:
            self.copy(queue, array, buffer, src_offset=first * array.itemsize)
        return array

    def copy(self, queue: Any, target: Any, source: Any, **span: int) -> None:
        """To or from the host. Once it returns, another queue sees the result."""
        self.watch(queue, self.cl.enqueue_copy(queue, target, source, is_blocking=False, **span)).wait()

    def largest_group(self, kernels: Iterable[Any]) -> int:
        query = self.cl.kernel_work_group_info.WORK_GROUP_SIZE
        return int(min(kernel.get_work_group_info(query, self.handle) for kernel in kernels))

    def launch(self, queue: Any, kernel: Any, groups: int, group_size: int, *arguments: Any) -> Any:
        """Returns its event. A Python int is passed as a uint, modulo 2^32."""
        for i, argument in enumerate(arguments):
            kernel.set_arg(i, np.uint32(argument % 2**32) if isinstance(argument, int) else argument)
        event = self.cl.enqueue_nd_range_kernel(queue, kernel, (groups * group_size,), (group_size,))
        if (shape := (kernel, group_size, groups.bit_length())) not in self._launched:
            self._launched.add(shape)  # a driver may compile only now, and again for another shape of launch
            self.watch(queue, event, compiling=True).wait()
        return event

    def _program(self, *paths: str, **defines: int) -> dict[str, Any]:
        sources = [files("e2par.engines").joinpath(path).read_text("utf-8") for path in paths]
        return self.build("".join(sources), **defines)

    def build(self, source: str, **defines: int) -> dict[str, Any]:
        """The kernels of an OpenCL 1.2 program, by name."""
        options = ["-cl-std=CL1.2", *(f"-D{name}={int(value)}" for name, value in defines.items())]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # some compilers chatter even when they succeed
            program, thread = self.cl.Program(self.context, source), ThreadPoolExecutor(1)
            built = thread.submit(lambda: program.build(options, cache_dir=_build_cache()).all_kernels())
            thread.shutdown(wait=False)
            Pending(self, lambda: not built.done(), compiling=True).wait()
        try:
            return {kernel.function_name: kernel for kernel in built.result()}
        except self.cl.Error as error:
            lines = str(error).splitlines()
            cause = next((line for line in lines[1:] if "error" in line.lower()), lines[0]).strip()
            raise self.error(f"cannot build the kernel ({cause}), which needs OpenCL 1.2") from None


def _build_cache() -> str | bool:
    """Where pyopencl keeps binaries for drivers that keep none themselves, such as AMD's; or False."""
    # While this is unset, pyopencl 2026.1 answers any failure of its cache with a KeyError.
    os.environ.setdefault("PYOPENCL_CACHE_FAILURE_FATAL", "")
    lock = Path(user_cache_dir("e2par"), "kernels", "lock")
    # Every build would wait a minute for a lock that a killed worker left, or that cannot be made.
    with suppress(OSError):
        lock.parent.mkdir(parents=True, exist_ok=True)
        if time.time() - lock.stat().st_mtime > STALE_LOCK_SECONDS:
            lock.unlink()
    return lock.parent.is_dir() and os.access(lock.parent, os.W_OK) and str(lock.parent)


def context_for(device: int) -> Context:
    """Each thread has its own, since a kernel holds its arguments."""
    context: Context = vars(_opened).setdefault("cached", cache(Context))(device)
    return context
