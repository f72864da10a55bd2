"""OpenCL devices: finding them, and saying what is missing when that fails.

pyopencl is optional and slow to import, so it is imported by the calls that need it.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from e2par.errors import InputError, RunError
from e2par.system.console import installing

DRIVERS = (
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
        raise InputError(f"pyopencl cannot load OpenCL ({error}); {DRIVERS}") from None
    return pyopencl


def handles() -> list[Any]:
    cl = library()
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        raise InputError(f"no OpenCL driver was found; {DRIVERS}") from None
    found = []
    for platform in platforms:
        with suppress(cl.Error):  # a driver whose card is gone
            found += platform.get_devices()
    if not found:
        raise InputError(f"OpenCL found no device; {DRIVERS}")
    return found


def _describe(number: int, handle: Any) -> Device:
    is_gpu = handle.type & library().device_type.GPU
    memory = 0 if handle.host_unified_memory else handle.global_mem_size
    return Device(number, handle.name.strip(), "gpu" if is_gpu else "cpu", memory)


def list_devices() -> list[Device]:
    """Every OpenCL device. If there is none, an InputError says what to install."""
    return [_describe(number, handle) for number, handle in enumerate(handles())]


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
        raise InputError(f"OpenCL has no GPU, only {listing}; name one with --device, or {DRIVERS}")
    return [device for device in devices if device.id in ids or (gpu and device.kind == "gpu")]
