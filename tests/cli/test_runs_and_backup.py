import os
import shutil
from pathlib import Path

import pytest
from runs.folders import FIXTURES, contents
from runs.support import e2par_json, e2par_run
from views.synthetic import scored, with_corners

import e2par
from e2par.cli import runs as command

RUNS = Path("e2par-runs")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def runs():
    """Oldest first."""
    for age, (name, fixture) in enumerate(
        {"z": "killed-with-log", "b": "unfinished-sweep", "m": "unfinished-passes"}.items()
    ):
        shutil.copytree(FIXTURES / fixture, RUNS / name)
        if name == "b":
            (RUNS / name / "run.sqlite").write_text("not a database")
        for file in (RUNS / name).iterdir():
            os.utime(file, (1e9 + age, 1e9 + age))
    (RUNS / "notes.txt").touch()


def test_runs_are_listed_newest_first_and_left_as_they_are(runs):
    before = contents(RUNS)
    listed = [(Path(one["run"]).name, one["status"], one["placements"]) for one in e2par_json("runs")["runs"]]
    assert listed == [
        ("m", "stopped", e2par.read_run(RUNS / "m").summary.placements),
        ("b", "unreadable", 0),
        ("z", "stopped", 32),
    ]
    done = e2par_run("runs e2par-runs")
    assert [line.split()[1] for line in done.stdout.splitlines()[1:]] == ["stopped", "unreadable", "stopped"]
    assert "damaged" in done.stderr and contents(RUNS) == before


def test_with_no_run_the_list_is_empty_and_there_is_nothing_to_resume():
    assert e2par.list_runs() == [] and not RUNS.exists()
    with pytest.raises(e2par.InputError, match="cannot list"):
        e2par.list_runs("nowhere")
    done = e2par_run("resume")
    assert done.returncode == 2 and "no run under e2par-runs" in done.stderr


def test_resume_and_backup_take_the_newest_run_and_say_so(runs):
    for line in ("backup --out copy", "resume"):
        done = e2par_run(line)
        assert done.returncode == 0 and f"The newest run is {RUNS / 'm'}" in done.stderr
    assert e2par.read_run("copy").passes == e2par.read_run(RUNS / "m").passes


@pytest.mark.parametrize(("worth", "shown"), [(-1, "no full board"), (0, "score 0")])
def test_a_score_is_listed_only_for_a_full_board(runs, monkeypatch, capsys, worth, shown):
    listed = e2par.list_runs()[0]._replace(summary=with_corners(scored(), worth=worth, best_score=0))
    monkeypatch.setattr(command, "list_runs", lambda folder: [listed])
    command.runs()
    assert shown in capsys.readouterr().out
