"""benchmarks/tune_beam.py, which must keep up with the table that it writes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from e2par.engines.beam.plan import make_plan
from e2par.engines.beam.tuning import TUNED, Tuning
from e2par.puzzle.generate import stand_in

TUNER = Path(__file__).parents[1] / "benchmarks" / "tune_beam.py"


def test_it_moves_its_stages_values_and_goes_on_from_its_folder(tmp_path):
    pytest.importorskip("cma")

    def tuned(minutes):
        line = [sys.executable, TUNER, tmp_path, "early", "--width", "50", "--minutes", minutes]
        subprocess.run(line, check=True, capture_output=True)
        return Tuning(**json.loads((tmp_path / "table.json").read_text()))

    table = tuned("0.01")
    assert table.handicap[-1][1] != TUNED.handicap[-1][1] and table.price == TUNED.price
    assert make_plan(stand_in(), table).steps
    assert tuned("0") == table
