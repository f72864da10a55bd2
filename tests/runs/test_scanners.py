"""Other programs hold a run's files open, as virus scanners and sync clients do. Only Windows minds."""

import ctypes
import re
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from runs.folders import DATABASE, PLAIN, RUN, assert_finishes_exactly
from runs.support import SMALL

import e2par
from e2par.folder import checkpoints, store
from e2par.system import files, locked_folder

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file hinders nobody")

FEW = {"corners": [1, 2, 3], **PLAIN}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(files, "PAUSES", (0.01,))


def open_sharing(path, mode):
    """Returns what closes the file. Others may do nothing with it (mode 0), or only read it (1)."""
    kernel32, generic_read, open_existing = ctypes.WinDLL("kernel32"), ctypes.c_ulong(1 << 31), 3
    kernel32.CreateFileW.restype = ctypes.c_void_p
    handle = kernel32.CreateFileW(str(path), generic_read, mode, None, open_existing, 0, None)
    return lambda: kernel32.CloseHandle(ctypes.c_void_p(handle))


class Scanner(ExitStack):
    """A progress callback that opens the database and the journal, and holds them for so many calls."""

    def __init__(self, calls):
        super().__init__()
        self.calls, self.held, self.unsaved = calls, set(), 0

    def __call__(self, summary):
        self.calls -= 1
        if self.calls < 0:
            return self.close()
        for path in {DATABASE, *RUN.glob(checkpoints.JOURNAL)} - self.held:
            self.held.add(path)
            self.callback(open_sharing(path, 1))
        self.unsaved = summary.placements - e2par.read_run(RUN).summary.placements
        assert len(list(RUN.glob("solutions/*.txt"))) == summary.solutions
        return None


def test_a_run_outwaits_a_scanner_that_opens_every_new_file(inline, monkeypatch):
    def write_draft(draft, *arguments, **options):
        files.write_draft(draft, *arguments, **options)
        threading.Timer(0.03, draft.open("rb").close).start()

    monkeypatch.setattr(locked_folder, "write_draft", write_draft)
    summary = e2par.sweep(SMALL, out=RUN, seed=1)
    assert e2par.read_run(RUN).summary.solutions == len(summary.solution_files) > 0


def test_checkpoints_are_put_off_while_both_files_are_held(eager):
    with Scanner(calls=9) as scanner:
        summary = e2par.sweep(SMALL, out=RUN, progress=scanner, **FEW)
    assert scanner.unsaved and scanner.calls < 0
    assert e2par.read_run(RUN).summary.placements == summary.placements
    assert_finishes_exactly()


@pytest.mark.parametrize("seconds", [0, 1e9], ids=["for too long", "at the end"])
def test_a_run_that_stays_blocked_is_rescued(eager, impatient, monkeypatch, seconds):
    monkeypatch.setattr(store, "BLOCKED_SECONDS", seconds)
    with Scanner(calls=10**9) as scanner, pytest.raises(e2par.RunError, match="is in use") as failure:
        e2par.sweep(SMALL, out=RUN, progress=scanner, **FEW)
    rescued = Path(re.search("saved in (.*), ready", str(failure.value))[1])
    assert e2par.read_run(rescued).summary.status == ("exhausted" if seconds else "stopped")
    for run in (rescued, RUN):
        assert_finishes_exactly(run)


def test_a_database_that_nobody_else_may_read_is_not_called_damaged(unfinished, impatient):
    close = open_sharing(DATABASE, 0)
    with pytest.raises(e2par.InputError, match=f"{checkpoints.DATABASE} is in use by another program"):
        e2par.read_run(RUN)
    close()
    assert_finishes_exactly()
