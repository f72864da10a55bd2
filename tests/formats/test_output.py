"""A write that fails part way leaves the old file as it was."""

import os
import subprocess
import sys

import pytest

from e2par.formats.e2rs import tiles_text
from e2par.puzzle.generate import generate

resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("convert tiles --to e2rs --out out/tiles", "tiles"),
        ("generate --size 9x9 --out out", "puzzle.txt"),
        ("corners tiles --out out", "corner-01.clues"),
    ],
)
def test_a_full_disk_spoils_no_file(tmp_path, command, name):
    (tmp_path / "tiles").write_text(tiles_text(generate(9, 9)[0]))
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("good")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "e2par", *command.split(), "--force"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
    )
    assert (done.returncode, "cannot be written" in done.stderr) == (2, True)
    assert os.listdir(tmp_path / "out") == [name]
    assert (tmp_path / "out" / name).read_text() == "good"
