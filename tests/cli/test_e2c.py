import json
import re
import shutil
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

import e2par
from e2par.e2c.config import E2cConfig
from e2par.e2c.run import run_e2c
from e2par.e2c.screen import NO_PASS, E2cScreen
from e2par.formats.e2c import folder
from e2par.puzzle.generate import stand_in


def e2c(cwd, *arguments):
    command = [sys.executable, "-m", "e2par", "e2c", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


def make_folder(path, puzzle, config=""):
    for name, text in (folder(puzzle) | {"E2C.cfg": config}).items():
        (path / name).write_text(text)


@pytest.mark.parametrize("arguments", [[], ["--sweep"]])
def test_a_solution_lands_beside_the_config(tmp_path, arguments):
    puzzle, _ = e2par.generate(6, 6, seed=3, clues=1)
    make_folder(tmp_path, puzzle, "resetafter=0\r\nspeed=11\r\n")
    done = e2c(tmp_path, "--json", "--workers", "1", *arguments)
    assert json.loads(done.stdout)["status"] == "solved"
    assert "unknown key 'speed'" in done.stderr.replace('"', "'")
    (solution,) = tmp_path.glob("*.E2O")
    assert re.fullmatch(r"\d{8}-\d{6}-6\.E2O", solution.name)
    assert e2par.check_board(puzzle, e2par.load_board(puzzle, solution)).solved


def test_a_bad_value_is_refused_before_any_run(tmp_path):
    make_folder(tmp_path, e2par.generate(4, 4)[0], "resetafter=soon\n")
    done = e2c(tmp_path)
    assert (done.returncode, "line 1" in done.stderr) == (2, True)
    assert not (tmp_path / "e2par-runs").exists()


def test_only_initialrandomise_makes_the_first_pass_vary(tmp_path):
    puzzle, _ = e2par.generate(5, 5, seed=1, frame_colours=2, inner_colours=2)

    def boards(**keys):
        config = E2cConfig(resetafter=0, **keys)
        runs = (tmp_path / f"{keys}{seed}" for seed in range(4))
        return [run_e2c(puzzle, config, workers=1, seed=seed, out=out).best for seed, out in enumerate(runs)]

    assert len(set(boards())) == 1
    assert len(set(boards(initialrandomise=True))) == 4


@pytest.mark.parametrize(("shuffled", "corner_tiles"), [(False, 1), (True, 4)])
def test_a_dead_end_restarts_and_shuffletl_holds_the_first_tile(tmp_path, shuffled, corner_tiles):
    config = E2cConfig(resetafter=0, resetafterbacktrack=True, initialrandomise=True, shuffletl=shuffled)
    puzzle, _ = e2par.generate(10, 10, seed=1)
    firsts = set()
    for seed in range(corner_tiles * 3):
        out, stop = tmp_path / str(seed), threading.Event()
        summary = run_e2c(
            puzzle,
            config,
            workers=1,
            seed=seed,
            out=out,
            stop=stop,
            progress=lambda s, stop=stop: s.passes and stop.set(),
        )
        firsts.add(summary.best[0].tile)
        if len(firsts) > 1:
            break
    assert (len(firsts) > 1) == shuffled
    # With no backtracking, a pass places exactly one tile at each depth that it reaches.
    for one in e2par.read_run(out).passes:
        assert one.placements_by_depth == (1,) * one.max_placed + (0,) * (100 - one.max_placed)


def test_a_stalled_pass_restarts(tmp_path):
    stop, seen = threading.Event(), []

    def watch(summary):
        seen.append(summary)
        if summary.passes:
            stop.set()

    options = {"workers": 1, "seed": 1, "seconds": 120, "out": tmp_path, "progress": watch, "stop": stop}
    summary = run_e2c(stand_in(), E2cConfig(resetafter=1), **options)
    assert summary.passes >= 1
    assert summary.seconds >= 1
    live = seen[-1].live_pass
    assert e2par.check_board(summary.puzzle, live.current).flawless
    assert len(live.best) == live.max_placed


def test_the_screen_is_redrawn_as_soon_as_a_worker_reports():
    screen = E2cScreen(E2cConfig(displayafter=30, showafter=250))
    assert screen.due(SimpleNamespace(live_pass=None), 0)
    assert screen.due(SimpleNamespace(live_pass=NO_PASS), 1)
    assert not screen.due(SimpleNamespace(live_pass=NO_PASS), 2)


def test_the_8x8_in_e2cs_own_files(reference_data, tmp_path):
    """The whole search takes minutes, so the board file gets the first row of E2C's own solution as clues."""
    wild = reference_data / "wild"
    for source, name in [
        ("pieces8x8.txt", "pieces.txt"),
        ("board8x8.txt", "board.txt"),
        ("E2C.cfg", "E2C.cfg"),
    ]:
        shutil.copy(wild / f"e2c_{source}", tmp_path / name)
    size, cells = (tmp_path / "board.txt").read_text().split()
    clues = [f"-{code}" for code in (wild / "e2c_readme_example-8.E2O").read_text().split()[1].split(",")]
    (tmp_path / "board.txt").write_text(f"{size}\n" + ",".join(["0"] * 8 + clues + cells.split(",")[16:]))
    assert json.loads(e2c(tmp_path, "--json").stdout)["status"] == "solved"
    puzzle = e2par.load_puzzle(tmp_path / "pieces.txt")
    assert e2par.check_board(puzzle, e2par.load_board(puzzle, next(tmp_path.glob("*.E2O")))).score == 112
