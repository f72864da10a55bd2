from pathlib import Path

import pytest
from runs.support import ENDLESS, SMALL, e2par_json, e2par_run, plain_sweep, puzzle_file

from e2par.errors import InputError
from e2par.search.options import count, duration, numbers


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_holds_every_corners_exact_counts():
    result = e2par_json(f"sweep {puzzle_file(SMALL)} --all --order rows --no-symmetry --seed 7 --workers 2")
    exact = plain_sweep(SMALL)
    assert (result["format"], result["status"], result["order"], result["seed"]) == (
        1,
        "exhausted",
        "rows",
        7,
    )
    assert [(c["id"], tuple(c["placements_by_depth"]), c["solutions"]) for c in result["corners"]] == [
        (corner, tree.by_depth, len(tree.solutions)) for corner, tree in exact.items()
    ]
    assert result["placements"] == result["backtracks"] == sum(sum(tree.by_depth) for tree in exact.values())
    assert len({corner["seed"] for corner in result["corners"]}) == 24
    assert Path(result["run"]).parent == Path("e2par-runs") and Path(result["picture"]).is_file()


def test_the_summary_says_what_was_derived_and_what_was_not_written():
    done = e2par_run(f"sweep {puzzle_file(SMALL)} --all --keep-solutions 2 --workers 1")
    assert done.returncode == 0 and "\nExhausted: the whole tree" in done.stdout
    assert "Only the first 2 of the 36 solutions" in done.stdout and "from 1 " in done.stdout


def test_with_no_puzzle_it_searches_a_stand_in_until_the_time_is_up():
    done = e2par_run("sweep --time 0.3s --workers 1 --out run")
    assert done.returncode == 0 and "stand-in" in done.stderr
    assert "\nStopped: " in done.stdout and done.stdout.endswith("To go on: e2par resume run\n")


def test_a_sweep_with_passes_ends_with_their_statistics():
    done = e2par_run(f"sweep {puzzle_file(ENDLESS)} --restart 1k --placements 3k --corners 1,5-6 --workers 1")
    summary, _, statistics = done.stdout.partition("--placements 6000\n")
    assert done.returncode == 0 and "Placements    9,000" in summary and "passes" in statistics


@pytest.mark.parametrize(
    ("options", "message"),
    [("--time soon", "not a time"), ("--workers 0", "number of workers"), ("--out tiles.txt", "run folder")],
)
def test_a_bad_option_exits_with_2_and_leaves_nothing(options, message):
    done = e2par_run(f"sweep {puzzle_file(SMALL)} {options}")
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
    assert "Traceback" not in done.stderr and list(Path().iterdir()) == [Path("tiles.txt")]


@pytest.mark.parametrize(
    ("parse", "good", "bad"),
    [
        (
            duration,
            {"90": 90, "1.5m": 90, "2h 30M": 9000, "7d": 604800},
            ["", "0", "-1s", "nan", "5ms", "1h30"],
        ),
        (
            count,
            {"1e9": 10**9, "2.5k": 2500, "1,000,000": 10**6, "9007199254740993": 2**53 + 1},
            ["", "1.5", "-1", "1,5", "inf", "1e999", "9" * 5000],
        ),
        (numbers("a corner", 1, 24), {"3": (3,), "1, 5-7": (1, 5, 6, 7)}, ["", "1,", "7-5", "a", "1-99999"]),
    ],
    ids=["time", "count", "corners"],
)
def test_option_values(parse, good, bad):
    assert {text: parse(text) for text in good} == good
    for text in bad:
        with pytest.raises(InputError):
            parse(text)
