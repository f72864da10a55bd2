import tempfile

import pytest
from runs.folders import PLAIN, RUN
from runs.support import SMALL, Inline

import e2par
from e2par.running import invocation, loop
from e2par.runs import coordinator


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temp")))  # where a rescue may go


@pytest.fixture
def inline(monkeypatch):
    """The library runs its leases in this process, and calls `progress` before each."""
    monkeypatch.setattr(invocation, "open_driver", Inline)
    monkeypatch.setattr(loop, "PROGRESS_SECONDS", 0)
    return Inline


@pytest.fixture
def unfinished():
    return e2par.sweep(SMALL, out=RUN, placements=150, **PLAIN)


@pytest.fixture
def eager(inline, monkeypatch):
    """Short leases, and a checkpoint after each."""
    monkeypatch.setattr(inline, "round_trip", 2.5e-10)
    monkeypatch.setattr(coordinator, "SAVE_SECONDS", 0)
