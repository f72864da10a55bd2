"""These tests run the real kernel on PoCL, or on whatever else is OpenCL's first CPU device."""

import pytest

from e2par._core import KERNELS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def state(device):
    """The one that this thread's walkers use, as if it had met no puzzle yet."""
    from e2par.engines.gpu.state import state_for
    from e2par.engines.opencl.context import context_for

    state = state_for(context_for(device), KERNELS[0])
    state._sizes = state.pipeline.tables = None
    return state
