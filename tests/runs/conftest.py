import tempfile

import pytest
from runs.support import Inline

from e2par import invocation
from e2par.runs import run


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temp")))  # where a rescue may go


@pytest.fixture
def inline(monkeypatch):
    """The library runs its leases in this process, and calls `progress` before each."""
    monkeypatch.setattr(invocation, "open_driver", Inline)
    monkeypatch.setattr(run, "PROGRESS_SECONDS", 0)
    return Inline
