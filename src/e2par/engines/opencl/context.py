"""An open device: its buffers, programs and launches."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from e2par.engines.opencl import DRIVERS, DeviceError, choose, handles, library
from e2par.errors import InputError

_opened = threading.local()


class Context:
    """Use it under `faults()`."""

    def __init__(self, number: int) -> None:
        (self.device,) = choose(False, [number])
        self.cl, self.handle = library(), handles()[number]
        self.program = cache(self._program)
        with self.faults():
            self.context = self.cl.Context([self.handle])
            self.units: int = self.handle.max_compute_units
            self.local_bytes: int = self.handle.local_mem_size  # for one work-group
            self.buffer_bytes: int = self.handle.max_mem_alloc_size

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
        """A new in-order queue, whose events carry their times."""
        timed = self.cl.command_queue_properties.PROFILING_ENABLE
        return self.cl.CommandQueue(self.context, properties=timed)

    def buffer(self, size: int) -> Any:
        return self.cl.Buffer(self.context, self.cl.mem_flags.READ_WRITE, size)

    def constant(self, array: Any) -> Any:
        """A buffer that holds a copy of the array, for kernels to read."""
        flags = self.cl.mem_flags.READ_ONLY | self.cl.mem_flags.COPY_HOST_PTR
        return self.cl.Buffer(self.context, flags, hostbuf=array)

    def read(self, queue: Any, buffer: Any, n: int, dtype: DTypeLike = "u4", first: int = 0) -> NDArray[Any]:
        array = np.empty(n, dtype)
        if n:
            self.cl.enqueue_copy(queue, array, buffer, src_offset=first * array.itemsize)
        return array

    def write(self, queue: Any, buffer: Any, array: NDArray[Any]) -> None:
        self.cl.enqueue_copy(queue, buffer, array)
        queue.finish()  # even a blocking write may return before another queue can see it

    def launch(self, queue: Any, kernel: Any, groups: int, group_size: int, *arguments: Any) -> Any:
        """Returns its event. A Python int is passed as a uint, modulo 2^32."""
        for i, argument in enumerate(arguments):
            kernel.set_arg(i, np.uint32(argument % 2**32) if isinstance(argument, int) else argument)
        return self.cl.enqueue_nd_range_kernel(queue, kernel, (groups * group_size,), (group_size,))

    def _program(self, path: str, **defines: int) -> dict[str, Any]:
        return self.build(files("e2par.engines").joinpath(path).read_text("utf-8"), **defines)

    def build(self, source: str, **defines: int) -> dict[str, Any]:
        """The kernels of an OpenCL 1.2 program, by name."""
        options = ["-cl-std=CL1.2", *(f"-D{name}={int(value)}" for name, value in defines.items())]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # some compilers chatter even when they succeed
                program = self.cl.Program(self.context, source).build(options, cache_dir=False)
                return {kernel.function_name: kernel for kernel in program.all_kernels()}
        except self.cl.RuntimeError as error:
            lines = str(error).splitlines()
            cause = next((line for line in lines[1:] if "error" in line.lower()), lines[0]).strip()
            raise InputError(f"{self.device.name} cannot build the kernel ({cause}); {DRIVERS}") from None


def context_for(device: int) -> Context:
    """Each thread has its own, since a kernel holds its arguments."""
    context: Context = vars(_opened).setdefault("cached", cache(Context))(device)
    return context
