"""What may happen round a live run: its folder is moved, replaced, copied, read or left behind."""

import gc
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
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
from runs.support import ENDLESS, MEDIUM, SMALL, command, counts, e2par_run, posix_only, saved_solutions

import e2par

pytestmark = pytest.mark.usefixtures("inline")

FEW = {"corners": [1, 2, 3], **PLAIN}
movable = posix_only("Windows neither moves nor deletes a folder with a file open in it")

MISHAPS = {
    "moved": lambda: RUN.rename("moved"),
    "deleted": lambda: shutil.rmtree(RUN),
    "emptied": lambda: subprocess.run("rm -r run/*", shell=True, check=True),
}


@movable
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_run_whose_name_is_used_again_touches_nothing_and_loses_nothing(eager, mishap):
    seen = {}

    def progress(summary):
        if summary.solutions and not seen:
            MISHAPS[mishap]()
            e2par.sweep(MEDIUM, out=RUN, placements=100, corners=[1], **PLAIN)
            seen.update(other=contents(RUN), summary=summary)

    with pytest.raises(e2par.RunError, match="moved or deleted") as failure:
        e2par.sweep(SMALL, out=RUN, progress=progress, **FEW)
    after = contents(RUN)
    assert after.keys() == seen["other"].keys() and all(after[n] == seen["other"][n] for n in after)
    rescued = Path(re.search("saved in (.*), ready", str(failure.value))[1])
    saved = e2par.read_run(rescued).summary
    assert saved.placements >= seen["summary"].placements
    assert len(saved.solution_files) >= seen["summary"].solutions and saved.best_board.exists()
    assert_finishes_exactly(rescued)


def test_a_run_whose_database_is_replaced_leaves_it_alone(eager):
    other = (e2par.sweep(MEDIUM, out="other", corners=[1], placements=100).run / DATABASE.name).read_bytes()
    with pytest.raises(e2par.RunError, match="or replaced"):
        e2par.sweep(SMALL, out=RUN, progress=on_call(5, lambda: DATABASE.write_bytes(other)), **FEW)
    assert DATABASE.read_bytes() == other
    assert_finishes_exactly(Path("run-rescued"))


def test_a_copy_made_in_the_process_opens_and_frees_no_lock(eager):
    def copy():
        shutil.copytree(RUN, "copy")
        assert "another e2par process" in e2par_run("resume run").stderr
        before = e2par.read_run(RUN).summary.placements
        assert e2par_run("stats run --json").returncode == 0
        assert e2par.read_run("copy").summary.placements == before > 0

    e2par.sweep(SMALL, out=RUN, progress=on_call(5, copy), **FEW)
    for run in (RUN, Path("copy")):
        assert_finishes_exactly(run)
        assert not list(run.glob(".*"))


def test_a_backup_of_a_live_run_resumes_and_overwrites_nothing(eager):
    def progress(summary):
        if summary.solutions and not Path("saved").exists():
            before = contents(RUN)
            copy = e2par.read_run(e2par.back_up(RUN, "saved/monday")).summary
            assert counts(copy)[0][2] == counts(summary)[0][2] and contents(RUN) == before
            assert len(copy.solution_files) == summary.solutions
            with pytest.raises(e2par.InputError, match="already holds"):
                e2par.back_up("saved/monday", RUN)

    e2par.sweep(SMALL, out=RUN, progress=progress, **FEW)
    assert_finishes_exactly(Path("saved/monday"))


def test_changing_the_current_folder_in_a_callback_does_no_harm(eager):
    home = Path.cwd()
    Path("elsewhere").mkdir()
    summary = e2par.sweep(SMALL, out=RUN, progress=on_call(5, lambda: os.chdir("elsewhere")), **FEW)
    assert summary.run.samefile(home / RUN) and not list(Path().iterdir())
    assert len(summary.solution_files) == summary.solutions and all(map(Path.exists, summary.solution_files))
    assert_finishes_exactly(summary.run)


@pytest.mark.parametrize("fixture", ["unfinished-sweep", "killed-with-log", None])
def test_resuming_beside_an_open_outside_reader(fixture):
    if fixture:
        shutil.copytree(FIXTURES / fixture, RUN)
    else:
        e2par.sweep(SMALL, out=RUN, placements=150, **FEW)
    with closing(sqlite3.connect(DATABASE)) as browser:
        browser.executescript("BEGIN; SELECT * FROM parts;")
        assert_finishes_exactly()
    assert_finishes_exactly()


@pytest.mark.parametrize("left", [(), ("run.sqlite-shm",)], ids=["whole", "with no index"])
def test_reading_a_killed_run_of_format_1_changes_nothing(left):
    shutil.copytree(FIXTURES / "killed-with-log", RUN, ignore=shutil.ignore_patterns(*left))
    before = contents(RUN)
    assert e2par.read_run(RUN).summary.placements == 32  # all of them in the log
    assert contents(RUN) == before
    assert_finishes_exactly()
    assert not list(RUN.glob("run.sqlite-*"))


def test_a_format_1_run_with_a_rollback_journal_is_recovered():
    """A kill could leave one, as SQLite turned its log on or off."""
    shutil.copytree(FIXTURES / "unfinished-sweep", RUN)
    whole = counts(e2par.read_run(RUN).summary)
    crash = (
        "import os, sqlite3; c = sqlite3.connect('run/run.sqlite'); c.execute('PRAGMA cache_size = 1');"
        "c.execute('UPDATE parts SET snapshot = zeroblob(99999)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", crash], check=True)
    before = contents(RUN)
    assert counts(e2par.read_run(RUN).summary) == whole
    assert contents(RUN) == before and Path("run.sqlite-journal") in before
    assert_finishes_exactly()


@pytest.mark.skipif(not shutil.which("unshare"), reason="only Linux has private mounts")
def test_a_killed_run_that_was_read_once_opens_on_read_only_media():
    shutil.copytree(FIXTURES / "killed-with-log", RUN)
    e2par.read_run(RUN)
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -o bind,ro run run && "$@"', "sh"]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a private mount")
    done = subprocess.run([*mounted, *command("resume run")], capture_output=True, text=True)
    assert done.returncode == 2 and "cannot write to the run folder" in done.stderr


def test_a_kept_solution_takes_little_memory():
    tracemalloc.start()
    from e2par.runs.work import Solution

    solution = e2par.generate(16, 16, seed=1)[1]
    before = tracemalloc.get_traced_memory()[0]
    kept = [Solution(1, tuple(clue._replace() for clue in solution)) for _ in range(50)]
    gc.collect()  # which empties the interpreter's free lists
    each = (tracemalloc.get_traced_memory()[0] - before) / len(kept)
    tracemalloc.stop()
    assert each < 3000 and kept[0].board == solution


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")
@pytest.mark.parametrize(
    ("megabytes", "line"), [(22, "sweep --time 1s"), (32, "runs"), (50, "stats run --html report.html")]
)
def test_a_memory_cap_gives_one_line(megabytes, line):
    shutil.copytree(FIXTURES / "unfinished-passes", RUN)
    capped = ["sh", "-c", f'ulimit -v {megabytes << 10} && exec "$@"', "sh", *command(line)]
    done = subprocess.run(capped, capture_output=True, text=True, timeout=100)
    assert "Traceback" not in done.stderr
    assert done.returncode == 0 or (done.stderr.count("\n") == 1 and "memory" in done.stderr)


@pytest.mark.parametrize("options", [{"placements": 200}, {"goal": "score", "width": 4, "passes": 12}])
def test_the_best_board_and_its_link_are_on_disk_as_soon_as_they_are_known(eager, monkeypatch, options):
    monkeypatch.setattr("e2par.runs.coordinator.SAVE_SECONDS", 1e9)
    worths = set()

    def progress(summary):
        if summary.best != ENDLESS.clues and summary.best_corner.worth not in worths:
            link = (RUN / "best-link.txt").read_text()
            assert link == e2par.viewer_link(ENDLESS, summary.best) + "\n"
            assert e2par.load_board(ENDLESS, summary.best_board) == summary.best
            worths.add(summary.best_corner.worth)

    e2par.sweep(ENDLESS, out=RUN, seed=1, corners=[1, 2], progress=progress, **options)
    assert len(worths) > 1


def test_there_is_no_link_where_the_viewer_has_too_few_colours():
    summary = e2par.solve(e2par.generate(7, 7, seed=1, inner_colours=30)[0], out=RUN)
    assert saved_solutions(RUN) and summary.best_board.exists() and not (RUN / "best-link.txt").exists()
