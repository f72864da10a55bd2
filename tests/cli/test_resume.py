import shutil
from pathlib import Path

import pytest
from runs.support import e2par_json, e2par_run

import e2par

FIXTURE = Path(__file__).parents[1] / "fixtures" / "unfinished-passes"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "run")


def test_a_spent_run_is_reported_and_a_larger_budget_extends_it(run):
    saved = e2par.read_run(run).summary.to_json()
    assert saved.items() <= e2par_json(f"resume {run}").items()
    extended = e2par_json(f"resume {run} --placements 80k --workers 2 --kernel portable")
    assert (extended["placements"], extended["passes"], extended["kernel"]) == (240_000, 12, "portable")
    assert extended["seconds"] > saved["seconds"] and extended["seed"] == saved["seed"]


def test_a_damaged_or_missing_run_exits_with_2(run):
    (run / "run.sqlite").write_bytes((run / "run.sqlite").read_bytes()[:5000])
    for folder, message in ((run, "damaged"), (run / "nowhere", "no such folder")):
        done = e2par_run(f"resume {folder}")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (
            2,
            "",
            1,
        ) and message in done.stderr
