"""These tests run the real kernel on PoCL, or on whatever else is OpenCL's first CPU device."""

import pytest

from e2par._core import KERNELS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rig(device):
    """The one that this thread's walkers use, as if it had met no puzzle yet."""
    from e2par.engines.gpu.rig import rig_for

    rig = rig_for(device, KERNELS[0])
    rig._sizes = rig.crew.tables = None
    return rig
