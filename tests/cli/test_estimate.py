import json
import subprocess
import sys

import pytest

from e2par.api import sweep
from e2par.formats.e2rs import tiles_text
from e2par.puzzle.generate import generate

PUZZLE = generate(5, 5, seed=1)[0]


@pytest.fixture
def estimate(tmp_path):
    (tmp_path / "puzzle.txt").write_text(tiles_text(PUZZLE))

    def run(*arguments):
        command = [sys.executable, "-m", "e2par", "estimate", "puzzle.txt", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


def test_the_sizes_are_those_that_a_sweep_counts(estimate, tmp_path):
    options = "--order", "columns", "--seed", "3", "--json"
    one, two = (json.loads(estimate(*options, "--workers", workers).stdout) for workers in "12")
    counted = sweep(PUZZLE, order="columns", find_all=True, symmetry=False, workers=1, out=tmp_path / "run")
    assert one["order"] == "columns"
    assert len(one["theory"]["placements_by_depth"]) == 25
    for row, again, corner in zip(one["corners"], two["corners"], counted.corners, strict=True):
        assert (row["id"], row["tiles"]) == (corner.id, list(corner.tiles))
        assert row["placements"]["estimate"] == pytest.approx(corner.placements, rel=0.02)
        assert row["placements"] == pytest.approx(again["placements"], rel=1e-9)


def test_the_text_says_how_long_it_would_take(estimate):
    result = estimate("--time", "0.2s", "--workers", "1")
    assert result.returncode == 0
    assert "Complex theory expects" in result.stdout
    assert "Exhausting it would take under a second" in result.stdout


@pytest.mark.parametrize("option", ["--order=spiral", "--kernel=none", "--workers=0", "--time=soon"])
def test_unusable_options_are_refused(estimate, option):
    result = estimate(option)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
