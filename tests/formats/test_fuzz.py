"""Any bytes give a usable result or a short, printable InputError."""

import json
import os
import random

import pytest
from formats.other_tools import LAYOUTS, Habits, colon, commented, compass, letters, row, sections, write
from formats.several import load_boards
from hypothesis import given, settings
from hypothesis import strategies as st

from e2par import load_puzzle
from e2par.e2c.config import read_config
from e2par.errors import InputError
from e2par.formats import e2c, e2rs
from e2par.formats.load import load_order
from e2par.formats.viewer import viewer_link
from e2par.puzzle.generate import generate
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import validate
from e2par.views.reports.check import check_text

PUZZLE, SOLUTION = generate(4, 4, clues=2)
SAMPLES = [
    e2rs.tiles_text(PUZZLE),
    "id,N,E,S,W\n" + "".join(f"{i},{n},{e},{s},{w}\n" for i, (n, e, s, w) in enumerate(PUZZLE.tiles, 1)),
    e2rs.solution_text(PUZZLE, SOLUTION),
    e2rs.clues_text(SOLUTION[:5]),
    e2rs.clues_text(SOLUTION[:3]).split("\n", 1)[1],
    e2c.e2o_text(PUZZLE, SOLUTION),
    viewer_link(PUZZLE, SOLUTION),
    *e2c.folder(PUZZLE).values(),
    "".join(f"{cell % 4 + 1} {cell // 4 + 1}\n" for cell in range(16)),
    *(write(layout, PUZZLE, SOLUTION, Habits()) for layout in LAYOUTS),
    *(each(PUZZLE, SOLUTION[:12], random.Random(0)) for each in (colon, compass, letters, row, sections)),
    commented(PUZZLE, PUZZLE.clues),
    json.dumps(
        {"width": 4, "height": 4, "pieces": PUZZLE.tiles, "hints": [{"pos": 5, "piece": 1, "rot": 0}]}
    ),
    ",".join("".join("xabcdefg"[colour] for colour in edges) for edges in PUZZLE.tiles),
    "",
]
SCRAPS = [*'0124,;\t\n "#-./=&xN\\\x1b\u0663', ",,,", "256", "9" * 30, "1111", "1e9", "row,col", "0 0 0 0\n"]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SAMPLES)).encode()
    scraps = st.sampled_from(SCRAPS).map(str.encode) | st.binary(max_size=4)
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(scraps) + data[start + draw(st.sampled_from([0, 0, 1, 2, 9, 999])) :]
    return data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz")
    (path / "tiles").write_text(SAMPLES[0])
    return path


@settings(max_examples=int(os.environ.get("E2PAR_FUZZ_EXAMPLES", 300)))
@given(damaged() | damaged() | st.binary(max_size=60))
def test_every_reader(folder, data):
    path, tiles = folder / "input", folder / "tiles"
    path.write_bytes(data)
    for read in (
        lambda: validate_loaded(path),
        lambda: validate_loaded(tiles, clues=path),
        lambda: validate_loaded(tiles, board=path),
        lambda: validate_loaded(tiles, start_from=path),
        lambda: check_text(load_puzzle(path, allow_unsolvable=True), []),
        lambda: check_text(PUZZLE, [check_board(PUZZLE, board) for board in load_boards(PUZZLE, path)]),
        lambda: load_order(PUZZLE, path),
        lambda: read_config(path, len),
    ):
        try:
            read()
        except InputError as error:
            assert str(error).startswith(str(folder))
            assert str(error).isprintable()
            assert len(str(error)) < 600


def validate_loaded(path, **options):
    puzzle = load_puzzle(path, **options)
    try:
        validate(puzzle)
    except InputError as error:
        pytest.fail(f"loaded an unusable puzzle: {error}")
