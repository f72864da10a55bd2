"""These tests run the real kernel on PoCL, or on whatever else is OpenCL's first CPU device."""

import os

import pytest

from e2par._core import KERNELS
from e2par.engines import opencl
from e2par.errors import InputError

# Two threads let groups really overlap, and leave a large machine's other cores alone.
os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "2")
os.environ.setdefault("POCL_CPU_MAX_CU_COUNT", "2")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def device():
    """E2PAR_TEST_DEVICE names another, such as a real GPU."""
    if "E2PAR_TEST_DEVICE" in os.environ:
        return int(os.environ["E2PAR_TEST_DEVICE"])
    try:
        return next(device.id for device in opencl.list_devices() if device.kind == "cpu")
    except (InputError, StopIteration) as error:
        pytest.skip(f"no OpenCL device on the CPU: {error}")


@pytest.fixture
def rig(device):
    """The one that this thread's walkers use, as if it had met no puzzle yet."""
    from e2par.engines.gpu.rig import rig_for

    rig = rig_for(device, KERNELS[0])
    rig._sizes = rig.crew.tables = None
    return rig
