"""OpenCL devices: finding them, and saying what is missing when that fails.

pyopencl is optional and slow to import, so it is imported by the calls that need it.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple

from e2par.engines.opencl.advice import driver_advice
from e2par.errors import InputError, RunError
from e2par.system.console import installing

heartbeat: ContextVar[Callable[[], None]] = ContextVar("heartbeat", default=lambda: None)
"""Called every second while a driver compiles, which can take longer than a worker may be silent."""

_THIRD_PARTIES = "Mesa", "Microsoft", "The pocl project"  # whose platforms drive other makers' cards


class DeviceError(RunError):
    """A device cannot search, or failed, hung or miscounted. Nothing since its last pause can be trusted."""


class Device(NamedTuple):
    id: int  # from 0, over all platforms
    name: str
    kind: Literal["gpu", "cpu"]
    memory: int  # bytes of its own. 0 if it takes the host's, as built-in graphics do
    driver: str
    units: int  # compute units
    local_bytes: int  # for one work-group
    global_bytes: int
    buffer_bytes: int  # in its largest buffer
    same_as: int | None  # the device that is this card through a better driver


def library() -> Any:
    """The pyopencl module."""
    try:
        import pyopencl
    except ImportError as error:
        if error.name == "pyopencl":
            raise InputError(f"a GPU needs pyopencl; install it with: {installing('gpu')}") from None
        raise InputError(f"pyopencl cannot load OpenCL ({error}); {driver_advice()}") from None
    return pyopencl


def handles() -> list[Any]:
    cl = library()
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        raise InputError(f"no OpenCL driver was found; {driver_advice()}") from None
    found = []
    for platform in platforms:
        with suppress(cl.Error):  # a driver whose card is gone
            found += platform.get_devices()
    if not found:
        raise InputError(f"OpenCL found no device; {driver_advice()}")
    return found


def _third_party(handle: Any) -> bool:
    return bool(handle.platform.vendor.startswith(_THIRD_PARTIES))


def _duplicates(gpus: dict[int, Any]) -> dict[int, int]:
    """For each further listing of a card, the best: its maker's driver, or else the newest OpenCL.

    OpenCL 1.2 gives a card no identity, and drivers name it differently. So a third party's card is taken for
    one that a better platform lists of the same maker. That may leave a card out, which --device can name.
    """
    ranks = {n: (not _third_party(gpu), gpu.platform.version, -n) for n, gpu in gpus.items()}
    cards: list[int] = []
    same_as: dict[int, int] = {}
    for n in sorted(gpus, key=ranks.__getitem__, reverse=True):
        if twins := [card for card in cards if _may_be_one(gpus[card], gpus[n])]:
            same_as[n] = min(twins, key=list(same_as.values()).count)  # like cards pair off in order
        else:
            cards.append(n)
    return same_as


def _may_be_one(better: Any, other: Any) -> bool:
    if better.platform == other.platform:  # a driver that is registered twice is listed twice
        return bool(better == other)
    return bool(better.name == other.name or (better.vendor_id == other.vendor_id and _third_party(other)))


def list_devices() -> list[Device]:
    """Every OpenCL device. If there is none, an InputError says what to install."""
    found = dict(enumerate(handles()))
    gpus = {n: handle for n, handle in found.items() if handle.type & library().device_type.GPU}
    same_as = _duplicates(gpus)
    return [
        Device(
            id=n,
            name=handle.name.strip(),
            kind="gpu" if n in gpus else "cpu",
            memory=0 if handle.host_unified_memory else handle.global_mem_size,
            driver=f"{handle.platform.name} {handle.driver_version}".strip(),
            units=handle.max_compute_units,
            local_bytes=handle.local_mem_size,
            global_bytes=handle.global_mem_size,
            buffer_bytes=handle.max_mem_alloc_size,
            same_as=same_as.get(n),
        )
        for n, handle in found.items()
    ]


def choose(gpu: bool, ids: Iterable[int] = ()) -> list[Device]:
    """The devices with these ids, and with `gpu`, every other card once."""
    ids = set(ids)
    if not gpu and not ids:
        return []
    devices = list_devices()
    listing = ", ".join(f"{device.id} ({device.name})" for device in devices)
    if unknown := ids - {device.id for device in devices}:
        raise InputError(f"there is no device {unknown.pop()!r}; OpenCL has {listing}")
    if gpu and not any(device.kind == "gpu" for device in devices):
        raise InputError(
            f"OpenCL has no GPU, only {listing}; name one with --device. To use a GPU: {driver_advice()}"
        )
    if gpu:
        cards = {device.id for device in devices if device.kind == "gpu" and device.same_as is None}
        ids |= cards - {device.same_as for device in devices if device.id in ids}
    return [device for device in devices if device.id in ids]
