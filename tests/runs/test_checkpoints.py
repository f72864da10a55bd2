"""The database and its journal, and reading them while they change."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from threading import Event

import pytest
from runs.folders import (
    DATABASE,
    FIXTURES,
    PLAIN,
    RUN,
    assert_finishes_exactly,
    contents,
    on_call,
)
from runs.support import ENDLESS, MEDIUM, SMALL, Inline, counts, posix_only

import e2par
from e2par.folder import checkpoints, reading
from e2par.folder.store import save_picture
from e2par.system import files, native
from e2par.system.locked_folder import LockedFolder

pytestmark = pytest.mark.usefixtures("eager")

JOURNAL = RUN / checkpoints.JOURNAL
PASSES = {"corners": [1, 2], "restart": 64, "seed": 1, "order": "rows"}


@pytest.fixture
def short_journals(monkeypatch):
    """A few checkpoints go through all that hours of them would."""
    monkeypatch.setattr(checkpoints, "RECORDS", 2)
    monkeypatch.setattr(checkpoints, "FOLD_RATIO", 0.3)


@contextmanager
def in_use(monkeypatch, *names):
    """As on Windows, while a scanner has these files open."""

    def refusing(real):
        def change(self, name, *arguments, **options):
            if name in names and (self.path / name).exists():
                raise PermissionError(13, "Access is denied", name)
            real(self, name, *arguments, **options)

        return change

    with monkeypatch.context() as patch:
        patch.setattr(native, "is_in_use", lambda error: isinstance(error, PermissionError))
        patch.setattr(files, "PAUSES", ())
        for method in ("write", "append", "remove"):
            patch.setattr(LockedFolder, method, refusing(getattr(LockedFolder, method)))
        yield


def facts(run):
    record = e2par.read_run(run)
    assert len(record.passes) == record.summary.passes
    return counts(record.summary), record.passes


def test_any_copy_of_the_two_files_is_a_checkpoint(short_journals):
    bases, journals, known = set(), set(), []

    def progress(summary):
        bases.add(DATABASE.read_bytes())
        journals.update([JOURNAL.read_bytes()] if JOURNAL.exists() else [])
        known.append(facts(RUN))
        brief = reading.read_summary(RUN)
        assert brief.placements == summary.placements and brief.passes == len(known[-1][1])

    e2par.sweep(ENDLESS, out=RUN, placements=350, progress=progress, **PASSES)
    assert len(journals) > len(bases) > 1 and not JOURNAL.exists()
    for base, journal in product(bases, journals):
        DATABASE.write_bytes(base)
        JOURNAL.write_bytes(journal)
        assert facts(RUN) in known


@pytest.mark.parametrize("kills", [1, 3])
def test_a_killed_run_ends_as_a_calm_one(kills):
    calm = e2par.sweep(ENDLESS, out="calm", placements=640, **PASSES)
    e2par.sweep(ENDLESS, out="0", placements=64, **PASSES)
    for n in range(kills):
        stop = Event()
        kill = on_call(4, partial(lambda n, stop: (shutil.copytree(f"{n}", f"{n + 1}"), stop.set()), n, stop))
        e2par.resume(f"{n}", placements=640, progress=kill, stop=stop)
        assert Path(f"{n + 1}", JOURNAL.name).exists()
    e2par.resume(f"{kills}", progress=lambda _: facts(f"{kills}"))
    assert facts(f"{kills}") == facts(calm.run)


@pytest.mark.parametrize("held", [DATABASE.name, JOURNAL.name])
def test_a_file_that_a_reader_holds_on_windows_stops_no_checkpoint(short_journals, monkeypatch, held):
    def progress(summary):
        assert e2par.read_run(RUN).summary.placements == summary.placements

    e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], placements=50, **PLAIN)
    with in_use(monkeypatch, held):
        e2par.resume(RUN, placements=1e9, progress=progress)
    assert e2par.read_run(RUN).summary.status == "exhausted"
    assert_finishes_exactly()


@pytest.mark.parametrize("fixture", ["format-2/killed", "format-1/restarts"])
def test_a_run_that_cannot_yet_be_migrated_goes_on_in_its_journal(monkeypatch, fixture):
    for folder in (RUN, "calm"):
        shutil.copytree(FIXTURES / fixture, folder)
    monkeypatch.setattr(Inline, "round_trip", 1e-8)
    before = DATABASE.read_bytes()
    with in_use(monkeypatch, DATABASE.name):
        e2par.resume(RUN, placements=15_000)
    assert DATABASE.read_bytes() == before and facts(RUN) != facts("calm")
    assert facts(e2par.resume(RUN, placements=19_000).run) == facts(
        e2par.resume("calm", placements=19_000).run
    )
    assert [path.name for path in RUN.iterdir() if path.name in checkpoints.FILES] == [DATABASE.name]


def test_checkpoints_that_were_put_off_are_not_lost(monkeypatch):
    lags = []

    def progress(summary):
        if len(lags) in (2, 6):
            scanner.close() if lags[2:] else scanner.enter_context(in_use(monkeypatch, *checkpoints.FILES))
        lags.append(summary.placements - e2par.read_run(RUN).summary.placements)

    with ExitStack() as scanner:
        e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], progress=progress, **PLAIN)
    assert lags[6] and lags[7:] and not any(lags[7:])
    assert_finishes_exactly()


@pytest.mark.parametrize(
    "mishap", [JOURNAL.unlink, lambda: JOURNAL.write_bytes(b"")], ids=["gone", "emptied"]
)
def test_a_live_run_writes_a_lost_journal_again(mishap):
    strike = on_call(4, mishap)

    def progress(summary):
        assert e2par.read_run(RUN).summary.placements == summary.placements
        strike(summary)

    e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], progress=progress, **PLAIN)


@pytest.mark.parametrize("step", range(1, 6))
def test_a_kill_during_a_migration_leaves_the_run_whole(monkeypatch, step):
    shutil.copytree(FIXTURES / "killed-with-log", RUN)
    calls, real = [], Path.replace

    def replace(self, target):
        moved = real(self, target)
        calls.extend([self] * self.name.startswith(checkpoints.DATABASE))
        if len(calls) == step and not Path("killed").exists():
            shutil.copytree(RUN, "killed")
        return moved

    monkeypatch.setattr(Path, "replace", replace)
    e2par.resume(RUN, placements=100)
    assert e2par.read_run("killed").summary.placements >= 32
    with closing(sqlite3.connect("killed/run.sqlite")) as outsider:
        assert outsider.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert_finishes_exactly(Path("killed"))


def test_a_brief_read_refuses_an_edit_and_the_small_file_of_format_2_is_no_run(unfinished):
    with closing(sqlite3.connect(DATABASE)) as connection:
        connection.executescript("UPDATE corners SET exhausted = 1")
    with pytest.raises(e2par.InputError, match="edited"):
        reading.read_summary(RUN)
    shutil.copy(FIXTURES / "format-2/killed/latest.sqlite", DATABASE)
    with pytest.raises(e2par.InputError, match="only part of a run"):
        e2par.read_run(RUN)


def test_reading_a_live_run_changes_nothing_and_tells_that_it_runs():
    def look():
        before = contents(RUN)
        assert reading.is_running(RUN) and reading.read_summary(RUN).status == "running"
        assert e2par.list_runs(".")[0].summary.placements == e2par.read_run(RUN).summary.placements > 0
        assert contents(RUN) == before

    summary = e2par.sweep(
        SMALL, out=RUN, corners=[1, 2, 3], placements=150, progress=on_call(5, look), **PLAIN
    )
    assert not reading.is_running(RUN) and reading.read_summary(RUN).to_json() == summary.to_json()


@posix_only("format 1 was never written on Windows")
def test_the_lock_of_format_1_is_seen_and_respected_both_ways(unfinished):
    lock = (
        "import sqlite3, sys; c = sqlite3.connect('run/run.lock', timeout=0);"
        "c.executescript('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;'); print(flush=True); sys.stdin.read()"
    )
    line = [sys.executable, "-c", lock]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert reading.is_running(RUN)
        with pytest.raises(e2par.InputError, match="another e2par process"):
            e2par.resume(RUN)
    with LockedFolder(RUN, checkpoints.LOCK):
        assert b"database is locked" in subprocess.run(line, input=b"", capture_output=True).stderr


def test_a_file_system_with_no_locks_is_refused(monkeypatch):
    def lock(fd):
        raise OSError(37, "No locks available")

    monkeypatch.setattr("e2par.system.native.lock", lock)
    with pytest.raises(e2par.InputError, match=r"cannot lock a run \(No locks available\). Keep"):
        e2par.sweep(SMALL, out=RUN)


def test_the_picture_goes_only_to_its_own_run(unfinished):
    assert save_picture(unfinished, "one").read_text() == "one"
    shutil.rmtree(RUN)
    e2par.sweep(MEDIUM, out=RUN, corners=[1], placements=50)
    assert save_picture(unfinished, "one") is None and (RUN / "best.svg").read_text() != "one"
