"""How to get an OpenCL driver on this system."""

import platform
from contextlib import suppress
from pathlib import Path

_CONTAINER_MARKS = "/.dockerenv", "/run/.containerenv"
_INTEL = "for Intel, `apt install intel-opencl-icd`"
ADVICE = {
    "Windows": "install the current graphics driver from NVIDIA, AMD or Intel, which includes OpenCL",
    "Darwin": "update macOS, which includes OpenCL",
    "wsl": "run e2par on Windows itself, since NVIDIA's driver offers no OpenCL inside WSL2",
    "container": (
        "for NVIDIA, start the container with `--gpus all`, and in it run `mkdir -p /etc/OpenCL/vendors && "
        "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd`; for Intel or AMD, start it with "
        "`--device /dev/dri` (AMD also `--device /dev/kfd`), and install the maker's OpenCL driver in it"
    ),
    "ubuntu": (
        "for NVIDIA, run `ubuntu-drivers install`; for AMD, install ROCm with AMD's "
        f"`amdgpu-install --usecase=opencl`; {_INTEL}"
    ),
    "debian": (
        "for NVIDIA, enable contrib and non-free, and `apt install nvidia-driver nvidia-opencl-icd`; for "
        f"AMD, `apt install rocm-opencl-icd` on Debian 13, or AMD's own ROCm packages on 12; {_INTEL}"
    ),
}


def driver_advice() -> str:
    systems = [platform.system()]
    if "microsoft" in platform.release().lower():  # Docker Desktop's containers too
        systems.append("wsl")
    if any(Path(mark).exists() for mark in _CONTAINER_MARKS):
        systems.append("container")
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next(
        (ADVICE[each] for each in systems if each in ADVICE), "install your GPU maker's OpenCL driver"
    )
