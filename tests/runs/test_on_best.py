"""--on-best. Its commands are Python scripts, so that they run on every system."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from runs.support import command, gone, puzzle_file, scrambled, until

import e2par
from e2par.running import hook

pytestmark = pytest.mark.usefixtures("inline")

HARD, SOLUTION = e2par.generate(10, 10, seed=1, clues=2)
PYTHON = getattr(sys, "_base_executable", sys.executable)  # on Windows, a virtual environment's is a launcher
NOTING = """
import json, os, sys, time
told = {name: os.environ["E2PAR_" + name] for name in ("SCORE", "BOARD", "LINK")}
with open("told.txt", "a") as file:
    print(json.dumps(told | {"pid": os.getpid(), "words": sys.argv[1:]}), file=file)
"""


def script(then=""):
    Path("my script.py").write_text(NOTING + then)
    return [PYTHON, "-S", "my script.py"]


def climb(**options):
    """A burst of better boards."""
    return e2par.improve(HARD, scrambled(HARD, SOLUTION), width=1, passes=3, seed=1, **options)


def told():
    lines = Path("told.txt").read_text().splitlines(keepends=True) if Path("told.txt").exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """So that a busy machine does not make a command slow."""
    monkeypatch.setattr(hook, "PARTING_SECONDS", 30)


def test_it_hears_of_new_boards_in_order_and_of_the_last():
    summary = climb(on_best=script())
    scores = [int(each["SCORE"]) for each in told()]
    assert len(summary.records) > 2 and scores == sorted(set(scores)) and scores[-1] == summary.best_score
    for score, each in zip(scores, told(), strict=True):
        board = e2par.load_board(HARD, each["BOARD"])
        assert board == e2par.load_board(HARD, each["LINK"]) and e2par.check_board(HARD, board).score == score
    assert not summary.incidents


def test_it_is_never_stored_and_an_old_board_is_no_news():
    summary = climb(on_best=script(), placements=1)
    assert not any(b"script" in file.read_bytes() for file in summary.run.rglob("*") if file.is_file())
    Path("told.txt").unlink()
    assert e2par.resume(summary.run, placements=1e9).best_score > summary.best_score
    e2par.improve(HARD, summary.run, keep=True, on_best=script())
    assert not told()


def test_one_that_hangs_holds_up_neither_the_search_nor_the_last_board(monkeypatch):
    def progress(summary):
        if summary.records[1:]:
            until(told)  # the first command hangs while all the other passes are made

    monkeypatch.setattr(hook, "PARTING_SECONDS", 0.05)
    summary = climb(on_best=script("time.sleep(120)"), progress=progress)
    until(lambda: len(told()) == 2)
    first, last = told()
    try:
        assert int(first["SCORE"]) < int(last["SCORE"]) == summary.best_score and summary.passes == 3
        assert not psutil.pid_exists(first["pid"]) or gone(psutil.Process(first["pid"]))
        (incident,) = summary.incidents
        assert "is slow" in incident
    finally:
        psutil.Process(last["pid"]).kill()


def test_one_that_fails_or_is_missing_is_reported_once():
    seen = []
    failing = climb(on_best=script("sys.exit('no \\x1b network')"), progress=seen.append)
    (incident,) = failing.incidents
    assert incident.endswith("failed with status 1: no \\x1b network") and seen[-1].incidents == (incident,)
    assert int(told()[-1]["SCORE"]) == failing.best_score
    missing = climb(on_best="no-such-program-for-e2par", progress=lambda run: seen.insert(0, run))
    assert [run for run in seen if run.run == missing.run][-1].incidents  # at once, before any board
    assert len(missing.incidents) == 1 and "could not be run" in missing.incidents[0] and missing.passes == 3


@pytest.mark.parametrize("text", ["", "  ", '""', 7, *["echo 'open"] * (sys.platform != "win32")])
def test_what_is_no_command_is_refused_before_the_run(text):
    with pytest.raises(e2par.InputError, match="command"):
        climb(on_best=text)
    assert not list(Path().iterdir())


def test_the_command_line_splits_it_with_no_shell_in_a_folder_with_spaces_and_quotes():
    folder = "Ann's run; $HOME" + ("" if sys.platform == "win32" else ' "best"')
    script("print('noise')")
    text = f'"{PYTHON}" -S "my script.py" "a \\"b\\"" $HOME > %PATH%'
    line = command(f"solve {puzzle_file(HARD)} --goal score --width 1 --passes 1 --workers 1 --json")
    done = subprocess.run([*line, "--out", folder, "--on-best", text], capture_output=True, timeout=100)
    (each,) = until(told)
    assert int(each["SCORE"]) == json.loads(done.stdout)["best_score"]
    assert each["words"] == ['a "b"', "$HOME", ">", "%PATH%"]
    assert Path(each["BOARD"]).is_absolute() and Path(each["BOARD"]).parent.samefile(Path(folder, "best"))
    assert e2par.load_board(HARD, each["BOARD"]) == e2par.read_run(folder).summary.best
