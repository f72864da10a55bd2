"""The run that a bare `resume`, `watch`, `stats` or `backup` takes: the one that was searched last."""

import os
import shutil
import time
from pathlib import Path

import pytest
from runs.folders import FIXTURES, PLAIN, on_call
from runs.support import SMALL

import e2par
from e2par.folder.reading import DEFAULT_PARENT as RUNS
from e2par.folder.reading import newest_run

pytestmark = pytest.mark.usefixtures("inline")

COPIERS = {
    "backup": e2par.back_up,
    "copy": lambda run, out: shutil.copytree(run, out, copy_function=shutil.copyfile),
    "copy with its times": shutil.copytree,
}


def later():
    time.sleep(0.02)  # a tick of the coarsest clock, which is Windows'


def creation_time_is_modified_time():
    Path("probe").touch()
    os.utime("probe", (1e9, 1e9))
    return os.path.getctime("probe") == 1e9


def start(name, released=False, **options):
    if released:
        shutil.copytree(FIXTURES / "format-2" / "sweep", RUNS / name)
        os.utime(RUNS / name / "run.sqlite")
    else:
        e2par.sweep(SMALL, out=RUNS / name, **{"corners": [1], "placements": 100, **PLAIN} | options)
    later()
    return RUNS / name


@pytest.mark.parametrize("released", [False, True], ids=["present format", "format 2"])
@pytest.mark.parametrize("copy", COPIERS.values(), ids=COPIERS)
def test_a_copy_is_not_the_newest_run_until_it_is_resumed(copy, released):
    if copy is shutil.copytree and creation_time_is_modified_time():
        pytest.skip("this system, like Wine 8, keeps no creation time")
    older, run = start("older", placements=50), start("m", released)
    for source, name in [(run, "a"), (run, "z"), (older, "of-older")]:
        copy(source, RUNS / name)
        assert newest_run() == e2par.list_runs()[0].run == run
    later()
    e2par.resume(RUNS / "a", placements=200)
    assert newest_run() == RUNS / "a"


@pytest.mark.parametrize("copy", COPIERS.values(), ids=COPIERS)
def test_a_copy_of_an_earlier_checkpoint_is_older_however_late_it_is_made(eager, copy):
    run = start("m", progress=on_call(2, lambda: copy(RUNS / "m", "elsewhere")))
    copy("elsewhere", RUNS / "z")
    assert newest_run() == run


def test_a_backup_that_was_moved_before_its_run_still_comes_after_it():
    run = e2par.sweep(SMALL, out="run").run
    e2par.back_up(run, RUNS / "backup")
    later()
    shutil.copytree(run, RUNS / "run")
    assert newest_run() == RUNS / "run"


@pytest.mark.parametrize("released", [False, True], ids=["present format", "format 2"])
def test_a_run_that_is_only_reported_again_stays_as_old_as_it_was(released):
    spent, run = start("spent", released), start("run", placements=50)
    e2par.resume(spent)
    assert newest_run() == run
