"""Folders that releases wrote. Beside each is what that release reported, before and after resuming it."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from fixtures.make_folders import facts
from runs.folders import FIXTURES, RUN, assert_finishes_exactly, contents

import e2par
from e2par.folder import checkpoints
from e2par.folder.migrations import FORMAT_VERSION

FOLDERS = sorted(FIXTURES.glob("format-*/*"))

pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture(params=FOLDERS, ids=lambda folder: f"{folder.parent.name} {folder.name}")
def expected(request):
    shutil.copytree(request.param, RUN)
    return json.loads((RUN / "expected.json").read_text())


def assert_reports(expected, but=()):
    found = facts(RUN)
    names = expected.keys() - set(but)
    assert {name: found[name] for name in names} == {name: expected[name] for name in names}


def limits(expected):
    return expected.get("limits") or {"placements": expected["budget"]}


def stored_format():
    with closing(sqlite3.connect(RUN / "run.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_reading_changes_nothing(expected):
    before = contents(RUN)
    assert_reports(expected["before"])
    assert contents(RUN) == before


def test_resuming_ends_as_the_release_did(expected):
    before = e2par.read_run(RUN).summary
    after = e2par.resume(RUN, **limits(expected))
    assert stored_format() == FORMAT_VERSION
    if before.goal == "solve":
        assert_reports(expected["after"], but=["boards"])  # of two equal boards, either may be kept
    else:  # a later beam may find other boards
        assert [c.passes for c in after.corners] == [row[-1] for row in expected["after"]["corners"]]
        assert Counter(after.passes_by_worth) > Counter(before.passes_by_worth)
    assert all(new.worth >= old.worth for new, old in zip(after.corners, before.corners, strict=True))
    assert after.puzzle == before.puzzle


@pytest.mark.parametrize("names", ["sweep", "merged", "shard-1 shard-2 shard-3", "shard-3 shard-1"])
def test_exhaustive_runs_merge_and_finish_with_the_counts_of_a_plain_search(names):
    runs = [FIXTURES / "format-2" / name for name in names.split()]
    e2par.merge(runs, out=RUN) if runs[1:] else e2par.back_up(runs[0], RUN)
    assert_finishes_exactly()


def test_a_migration_that_fails_leaves_the_old_run_whole(expected, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("the disk is full")

    before = stored_format()
    monkeypatch.setattr(checkpoints.LockedFolder, "write", full_disk)
    with pytest.raises(e2par.RunError, match="disk is full"):
        e2par.resume(RUN, **limits(expected))
    assert_reports(expected["before"])
    assert stored_format() == before
