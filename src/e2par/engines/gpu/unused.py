"""Noticing a GPU that a run does not use.

A child process runs this file to look, so a driver that crashes or hangs costs nothing. It calls OpenCL
itself, because those who most need telling have no pyopencl.
"""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes.util import find_library

DELAY_SECONDS = 3.0  # a shorter run has no use for a GPU, and its start stays quick
DEVICE_TYPE = 4  # CL_DEVICE_TYPE_GPU
_DEVICE_NAME = 0x102B  # CL_DEVICE_NAME


@contextmanager
def unused_gpu() -> Iterator[Callable[[], str | None]]:
    """Gives a function to poll during a run with no device. It returns a notice once, if ever."""
    with ExitStack() as stack:
        search = _search(stack, time.monotonic() + DELAY_SECONDS)
        yield lambda: next(search, None)


def _search(stack: ExitStack, due: float) -> Iterator[str | None]:
    while time.monotonic() < due:
        yield None
    with suppress(OSError):
        command, quiet = [sys.executable, "-I", "-S", __file__, str(DEVICE_TYPE)], subprocess.DEVNULL
        child = stack.enter_context(
            subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
        )
        stack.callback(child.kill)
        while child.poll() is None:
            yield None
        name = child.communicate()[0].decode(errors="replace").strip()
        if name and not child.returncode:
            yield f"{name} is not being used; add --gpu"


def _first_name(device_type: int) -> bytes:
    opencl = ctypes.CDLL(find_library("OpenCL") or "libOpenCL.so.1")
    platforms, count = (ctypes.c_void_p * 16)(), ctypes.c_uint()
    device, name = ctypes.c_void_p(), ctypes.create_string_buffer(1024)
    opencl.clGetPlatformIDs(len(platforms), platforms, ctypes.byref(count))
    for platform in map(ctypes.c_void_p, platforms[: count.value]):
        if not opencl.clGetDeviceIDs(platform, ctypes.c_uint64(device_type), 1, ctypes.byref(device), None):
            opencl.clGetDeviceInfo(device, _DEVICE_NAME, ctypes.c_size_t(len(name)), name, None)
            break
    return name.value


if __name__ == "__main__":
    sys.stdout.buffer.write(_first_name(int(sys.argv[1])))
