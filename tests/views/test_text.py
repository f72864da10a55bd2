import os
import shutil
import subprocess
from pathlib import Path

import pytest

from e2par.views.live.progress_bar import progress_bar
from e2par.views.text import aligned, many, shell_word


def test_plurals():
    assert [many(n, "clue") for n in (0, 1, 1000)] == ["0 clues", "1 clue", "1,000 clues"]
    assert many(0, "clue", zero="no") == "no clues"


def test_a_table_with_a_heading_of_two_lines_and_a_column_set_left():
    table = aligned(["state", "max\nplaced"], [["exhausted", "7"], ["from 1", "256"]], left=["state"])
    assert table.splitlines() == [
        "              max",
        "state      placed",
        "exhausted       7",
        "from 1        256",
    ]


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs a POSIX bash")
@pytest.mark.parametrize("name", ["run[old] é", "it's", "a\x1b[1mb\\n'é", "tab\tbed", "caf\udce9", "-x"])
def test_a_shell_reads_a_word_back_as_its_path(name):
    word = shell_word(Path(name))
    read = subprocess.run(["bash", "-c", f"printf %s {word}"], capture_output=True, check=True).stdout
    assert word.isprintable()
    assert Path(os.fsdecode(read)) == Path(name)
    assert not read.startswith(b"-")


def test_off_a_terminal_a_bar_is_a_line_for_each_stage(capsys):
    with progress_bar() as show:
        for stage, done in [("Kernels", 0), ("Kernels", 0.25), ("Workers", 0.5)]:
            show(stage, done)
    assert capsys.readouterr().err.split() == ["Kernels:", "0%", "Workers:", "50%"]
