"""Every figure of expected.json, per corner and per depth."""

import json
from dataclasses import replace

import pytest

import e2par
from e2par._core import KERNELS

PLAIN = {"order": "rows", "symmetry": False, "find_all": True, "keep_solutions": 4}


@pytest.fixture
def cases(reference_data):
    def puzzle_of(case):
        puzzle = e2par.load_puzzle(reference_data / "puzzles" / case["puzzle"])
        return replace(puzzle, clues=tuple(e2par.Clue(*clue) for clue in case["clues"]))

    expected = json.loads((reference_data / "expected.json").read_text())
    return {name: (puzzle_of(case), case) for name, case in expected.items()}


def assert_published(puzzle, case, **options):
    whole = e2par.solve(puzzle, **PLAIN, **options).to_json()
    corners = e2par.sweep(puzzle, **PLAIN, **options).to_json()["corners"]
    for found, published in zip([whole, *corners], [case["unsplit"], *case["corners"]], strict=True):
        assert {name: found[name] for name in published} == published
        assert (found["status"], found["backtracks"]) == ("exhausted", published["placements"])


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("workers", [1, 2, 30])
def test_every_figure_from_every_kernel_and_number_of_workers(cases, inline, monkeypatch, kernel, workers):
    monkeypatch.setattr(inline, "round_trip", 2.5e-6)  # short leases, so that 30 workers split these trees
    for puzzle, case in cases.values():
        assert_published(puzzle, case, kernel=kernel, workers=workers, seed=workers)


@pytest.mark.parametrize("workers", [1, 2, 30])
def test_the_6x6_on_real_processes(cases, workers):
    assert_published(*cases["owen_06x06"], workers=workers, seed=workers)


def test_symmetry_gives_the_6x6_for_under_a_third_of_the_placements(cases, inline):
    puzzle, case = cases["owen_06x06"]
    summary = e2par.sweep(puzzle, find_all=True, seed=1)
    assert [corner.solutions for corner in summary.corners] == [c["solutions"] for c in case["corners"]]
    assert len({file.read_text() for file in summary.solution_files}) == summary.solutions == 260
    assert 3 * summary.placements < sum(corner["placements"] for corner in case["corners"])
