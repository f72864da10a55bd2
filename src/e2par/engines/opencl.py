"""OpenCL devices: finding them, building programs for them, and saying what is missing when that fails.

pyopencl is optional and slow to import, so it is imported by the calls that need it.
"""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Literal, NamedTuple

from e2par.errors import InputError, RunError
from e2par.system.console import installing

_DRIVERS = (
    "install the current driver from your GPU's maker, which includes OpenCL "
    "(on Debian or Ubuntu: nvidia-opencl-icd, rocm-opencl-icd or intel-opencl-icd; "
    "pocl-opencl-icd runs it on a CPU)"
)


class DeviceError(RunError):
    """A device failed, hung or miscounted. Nothing that it did since it last paused can be trusted."""


class Device(NamedTuple):
    id: int  # from 0, over all platforms
    name: str
    kind: Literal["gpu", "cpu"]
    memory: int  # bytes of its own. 0 if it takes the host's, as built-in graphics do


def library() -> Any:
    """The pyopencl module."""
    try:
        import pyopencl
    except ImportError as error:
        if error.name == "pyopencl":
            raise InputError(f"a GPU needs pyopencl; install it with: {installing('gpu')}") from None
        raise InputError(f"pyopencl cannot load OpenCL ({error}); {_DRIVERS}") from None
    return pyopencl


def _handles() -> list[Any]:
    cl = library()
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        raise InputError(f"no OpenCL driver was found; {_DRIVERS}") from None
    handles = []
    for platform in platforms:
        with suppress(cl.Error):  # a driver whose card is gone
            handles += platform.get_devices()
    if not handles:
        raise InputError(f"OpenCL found no device; {_DRIVERS}")
    return handles


def _describe(number: int, handle: Any) -> Device:
    is_gpu = handle.type & library().device_type.GPU
    memory = 0 if handle.host_unified_memory else handle.global_mem_size
    return Device(number, handle.name.strip(), "gpu" if is_gpu else "cpu", memory)


def list_devices() -> list[Device]:
    """Every OpenCL device. If there is none, an InputError says what to install."""
    return [_describe(number, handle) for number, handle in enumerate(_handles())]


def choose(gpu: bool, ids: Iterable[int] = ()) -> list[Device]:
    """The devices with these ids, and with `gpu`, every GPU."""
    ids = set(ids)
    if not gpu and not ids:
        return []
    devices = list_devices()
    listing = ", ".join(f"{device.id} ({device.name})" for device in devices)
    if unknown := ids - {device.id for device in devices}:
        raise InputError(f"there is no device {unknown.pop()!r}; OpenCL has {listing}")
    if gpu and not any(device.kind == "gpu" for device in devices):
        raise InputError(f"OpenCL has no GPU, only {listing}; name one with --device, or {_DRIVERS}")
    return [device for device in devices if device.id in ids or (gpu and device.kind == "gpu")]


class Context:
    """An open device. Use it under `faults()`."""

    def __init__(self, number: int) -> None:
        (self.device,) = choose(False, [number])
        self.cl = library()
        self.handle = _handles()[number]
        with self.faults():
            self.context = self.cl.Context([self.handle])
            self.units: int = self.handle.max_compute_units
            self.local_bytes: int = self.handle.local_mem_size  # for one group
            self.buffer_bytes: int = self.handle.max_mem_alloc_size

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turn the driver's errors into DeviceError."""
        try:
            yield
        except self.cl.MemoryError as error:
            raise DeviceError(f"{self.device.name} ran out of memory ({error})") from None
        except self.cl.Error as error:
            raise DeviceError(f"{self.device.name} failed ({error})") from None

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

    def build(self, source: str, defines: Mapping[str, int]) -> dict[str, Any]:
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
            raise InputError(f"{self.device.name} cannot build the kernel ({cause}); {_DRIVERS}") from None
