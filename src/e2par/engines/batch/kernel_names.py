"""Choosing a kernel by name."""

from e2par._core import COMPILER, KERNELS
from e2par.errors import InputError

__all__ = ["COMPILER", "KERNELS", "KERNEL_NAMES", "choose_kernel"]

KERNEL_NAMES = ("auto", "portable", "avx2", "avx512", "neon")


def choose_kernel(name: str) -> str:
    """The kernel that `name` means on this CPU: for "auto", the fastest that it has."""
    if name not in KERNEL_NAMES:
        raise InputError(f"there is no kernel {name!r}; choose from {', '.join(KERNEL_NAMES)}")
    if name not in ("auto", *KERNELS):
        raise InputError(f"this CPU cannot run the {name} kernel; it has {', '.join(KERNELS)}")
    return KERNELS[0] if name == "auto" else name
