"""A board is told against the record for the clues that it holds."""

from dataclasses import replace

import pytest

import e2par
from e2par.puzzle import records
from e2par.views.records import record_news
from e2par.views.reports.check import check_json, check_text
from e2par.views.reports.summary import verdict

PUZZLE, SOLUTION = e2par.generate(16, 16, seed=1)
CLUES = SOLUTION[100:105]


@pytest.mark.parametrize(
    ("held", "score", "news"),
    [
        (CLUES, 465, ""),
        (CLUES, 466, "EQUALS the known record with all five clues: 466"),
        (CLUES, 467, "BEATS the known record with all five clues: 466"),
        (CLUES, 470, "EQUALS the known record with the centre clue: 470"),
        (CLUES[:4], 469, ""),
        (CLUES[:1], 471, "BEATS the known record with the centre clue: 470"),
        (CLUES[1:], 471, ""),
    ],
)
def test_records_go_by_the_clues_that_the_board_holds(monkeypatch, held, score, news):
    assert not record_news(PUZZLE, held, score)  # these are not the official tiles
    monkeypatch.setattr(records, "official_clues", lambda *_: CLUES)
    said = record_news(PUZZLE, held, score)
    assert news in said and bool(said) == bool(news)


def test_the_real_record_board_equals_the_record(reference_data, tmp_path):
    puzzle = e2par.load_puzzle(reference_data / "puzzles/e2.txt")
    board = e2par.load_board(puzzle, reference_data / "wild/record_470_blackwood.url.txt")
    result = e2par.check_board(puzzle, board)
    assert "EQUALS the known record with the centre clue" in check_text(puzzle, [result])
    assert check_json(puzzle, [replace(result, repeated=(1,))])["board"]["record"] is None
    summary = e2par.improve(puzzle, board, keep=True, workers=1, out=tmp_path / "run")
    assert "EQUALS" in verdict(summary)
    assert summary.to_json()["record"] == {"score": 470, "clues": 1, "beaten": False}
