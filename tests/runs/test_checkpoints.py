"""The two database files, and reading them while they change."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import product
from pathlib import Path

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
from runs.support import ENDLESS, MEDIUM, SMALL, counts, posix_only

import e2par
from e2par.folder import checkpoints, reading
from e2par.folder.store import save_picture
from e2par.system.locked_folder import LockedFolder

pytestmark = pytest.mark.usefixtures("eager")

LATEST = RUN / checkpoints.LATEST
PASSES = {"corners": [1, 2], "restart": 64, "seed": 1, "order": "rows"}


@pytest.fixture
def long_history(monkeypatch):
    """Most checkpoints go to latest.sqlite, as those of a large run do."""
    monkeypatch.setattr(checkpoints, "SHORT_HISTORY", -100_000)


def facts(run):
    record = e2par.read_run(run)
    assert len(record.passes) == record.summary.passes
    return counts(record.summary), record.passes


def test_any_copy_of_the_two_files_is_a_checkpoint(long_history):
    bases, latests, known = set(), set(), []

    def progress(summary):
        bases.add(DATABASE.read_bytes())
        latests.update([LATEST.read_bytes()] if LATEST.exists() else [])
        known.append(facts(RUN))
        glanced = reading.read_summary(RUN)
        assert glanced.placements == summary.placements and glanced.passes == len(known[-1][1])

    e2par.sweep(ENDLESS, out=RUN, placements=350, progress=progress, **PASSES)
    assert len(latests) > len(bases) > 1 and not LATEST.exists()
    for base, latest in product(bases, latests):
        DATABASE.write_bytes(base)
        LATEST.write_bytes(latest)
        assert facts(RUN) in known


def test_a_run_killed_with_both_files_ends_as_a_calm_one(long_history):
    calm = e2par.sweep(ENDLESS, out="calm", placements=640, **PASSES)

    def copy(summary):
        if summary.passes >= 3 and LATEST.exists() and not Path("killed").exists():
            shutil.copytree(RUN, "killed")

    e2par.sweep(ENDLESS, out=RUN, placements=640, progress=copy, **PASSES)
    e2par.resume("killed", progress=lambda _: facts("killed"))
    assert facts("killed") == facts(calm.run)


def test_the_cost_of_a_checkpoint_does_not_grow_with_the_history(monkeypatch):
    e2par.sweep(ENDLESS, out=RUN, placements=640, **PASSES)
    with closing(image := checkpoints.Image(checkpoints.read(RUN).rows)):
        small, row = image.size, checkpoints.read(RUN).rows["passes"][0]
        image.update({"passes": [row | {"id": 1000 + n, "profile": bytes(4000)} for n in range(300)]})
        DATABASE.write_bytes(bytes(image))
    sizes, write = [], LockedFolder.write

    def counted(self, name, data, **options):
        sizes.extend([len(data)] * str(name).endswith(".sqlite"))
        write(self, name, data, **options)

    monkeypatch.setattr(LockedFolder, "write", counted)
    e2par.resume(RUN, placements=2500)
    assert max(sizes) > 20 * small and sum(sizes[:-1]) < 3 * small * len(sizes) and len(sizes) > 30


@pytest.mark.parametrize("held", [checkpoints.DATABASE, checkpoints.LATEST])
def test_a_file_that_a_reader_holds_on_windows_stops_no_checkpoint(long_history, monkeypatch, held):
    def write(self, name, data, **options):
        if name == held:
            raise PermissionError
        real(self, name, data, **options)

    real = LockedFolder.write
    e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], placements=50, **PLAIN)
    monkeypatch.setattr(LockedFolder, "write", write)
    assert_finishes_exactly()
    assert e2par.read_run(RUN).summary.status == "exhausted"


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


def test_a_brief_read_refuses_an_edit_and_the_small_file_alone_is_no_run(long_history):
    e2par.sweep(
        ENDLESS, out=RUN, placements=200, progress=on_call(2, lambda: shutil.copy(LATEST, "l")), **PASSES
    )
    with closing(sqlite3.connect(DATABASE)) as connection:
        connection.executescript("UPDATE corners SET exhausted = 1")
    with pytest.raises(e2par.InputError, match="edited"):
        reading.read_summary(RUN)
    shutil.copy("l", DATABASE)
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
    assert save_picture(unfinished, "one") is None and not (RUN / "best.svg").exists()
