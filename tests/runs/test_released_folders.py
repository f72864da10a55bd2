"""Folders that releases wrote. Beside each is what that release reported, before and after resuming it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import e2par
from e2par.runs.folder import checkpoints
from e2par.runs.folder.migrations import FORMAT_VERSION

FOLDERS = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*/*"))
RUN = Path("run")

pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture(params=FOLDERS, ids=lambda folder: f"{folder.parent.name} {folder.name}")
def expected(request):
    shutil.copytree(request.param, RUN)
    return json.loads((RUN / "expected.json").read_text())


def facts():
    record = e2par.read_run(RUN)
    totals = record.summary.to_json()
    names = ("status", "placements", "backtracks", "solutions", "placements_by_depth")
    return {name: totals[name] for name in names} | {
        "max_placed": [corner.max_placed for corner in record.summary.corners],
        "passes": [
            [*one[:4], sum(depth * n for depth, n in enumerate(one.placements_by_depth))]
            for one in record.passes
        ],
    }


def stored_format():
    with closing(sqlite3.connect(RUN / "run.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_reading_changes_nothing(expected):
    data = (RUN / "run.sqlite").read_bytes()
    assert facts() == expected["before"]
    assert (RUN / "run.sqlite").read_bytes() == data


def test_resuming_ends_as_the_release_did(expected):
    e2par.resume(RUN, placements=expected["budget"])
    assert facts() == expected["after"] and stored_format() == FORMAT_VERSION


def test_a_migration_that_fails_leaves_the_old_run_whole(expected, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("the disk is full")

    before = stored_format()
    monkeypatch.setattr(checkpoints.HeldFolder, "write", full_disk)
    with pytest.raises(e2par.RunError, match="disk is full"):
        e2par.resume(RUN, placements=expected["budget"])
    assert facts() == expected["before"] and stored_format() == before
