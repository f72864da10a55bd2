"""What a start must not import. Its time is measured by benchmarks/ratios.py."""

import subprocess
import sys

import pytest
from runs.support import SMALL

from e2par.formats.e2rs import tiles_text

HEAVY = {"distributed", "jinja2", "matplotlib", "numpy", "psutil", "pydantic", "pyopencl", "rich"}

# Prints the modules that are loaded when the command ends, or as it lends its first lease.
TO_THE_FIRST_LEASE = """
import atexit, sys
from e2par.__main__ import main

report = atexit.register(lambda: print(*sys.modules))
if sys.argv[1] != "--version":
    from e2par.running import loop
    from e2par.workers.pool import Pool

    loop.PROGRESS_SECONDS = 1e9  # or on a busy machine the first frame comes before the first lease
    Pool.lend = lambda *_: sys.exit()
main()
"""


def modules_of(program, *arguments, cwd=None):
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120, check=True)
    return set(done.stdout.split())


def test_the_version_needs_no_command_and_no_parser():
    modules = modules_of(TO_THE_FIRST_LEASE, "--version")
    assert "e2par.cli.app" in modules
    assert not modules & {*HEAVY, "typer", "e2par.formats", "e2par.runs"}


@pytest.mark.parametrize(
    "line", ["sweep p.txt --workers 1 --time 1h --out run --json", "solve p.txt --workers 1 --zero-based"]
)
def test_nothing_heavy_is_imported_before_the_first_lease(tmp_path, line):
    (tmp_path / "p.txt").write_text(tiles_text(SMALL))
    modules = modules_of(TO_THE_FIRST_LEASE, *line.split(), cwd=tmp_path)
    assert "e2par.engines.batch.engine" in modules
    assert not modules & {*HEAVY, "e2par.cli.results", "e2par.cli.stats", "e2par.views.live.view"}


def test_a_backtracking_worker_imports_no_settings_and_no_formats():
    needed = "e2par.workers.worker, e2par.runs.lease, e2par.engines.batch.engine"
    modules = modules_of(f"import sys, {needed}; print(*sys.modules)")
    assert "e2par._core" in modules
    assert not modules & {*HEAVY, "decimal", "hashlib", "sqlite3", "e2par.formats", "e2par.search.settings"}
