import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from e2par.engines import opencl
from e2par.errors import InputError

# Two threads let groups really overlap, and leave a large machine's other cores alone.
os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "2")
os.environ.setdefault("POCL_CPU_MAX_CU_COUNT", "2")

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real puzzles and published counts, which the project does not ship."""
    folder = os.environ.get("E2PAR_REFERENCE_DATA")
    if not folder:
        pytest.skip("E2PAR_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def device():
    """OpenCL's first CPU device, such as PoCL. E2PAR_TEST_DEVICE names another, such as a real GPU."""
    if "E2PAR_TEST_DEVICE" in os.environ:
        return int(os.environ["E2PAR_TEST_DEVICE"])
    try:
        return next(device.id for device in opencl.list_devices() if device.kind == "cpu")
    except (InputError, StopIteration) as error:
        pytest.skip(f"no OpenCL device on the CPU: {error}")
