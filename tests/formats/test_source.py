import pytest

from e2par import load_puzzle
from e2par.formats.e2rs import tiles_text
from e2par.puzzle.generate import generate

PUZZLE, _ = generate(6, 6, seed=5, clues=1)
CLUE = " ".join(map(str, PUZZLE.clues[0]))
UNICODE = ["utf-8", "utf-8-sig", "utf-16"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLUE,
        CLUE.replace(" ", "\xa0") + "\n",
        f"# é\n{CLUE}\n",
        f"{CLUE} # 90°",
        "pièce,x,y,turns\n" + ",".join(f"\u201c{value}\u201d" for value in CLUE.split()),
    ],
    ids=range(5),
)
def test_a_short_file_reads_the_same_in_any_encoding(saved, text, encoding):
    assert load_puzzle(saved(tiles_text(PUZZLE)), clues=saved(text.encode(encoding))) == PUZZLE


@pytest.mark.parametrize(
    ("comment", "encoding"), [("подсказки", "cp1251"), ("提示", "gbk"), ("提示", "utf-16")]
)
def test_a_comment_in_another_script(saved, comment, encoding):
    clues = saved(f"# {comment}\n{CLUE}".encode(encoding))
    assert load_puzzle(saved(tiles_text(PUZZLE)), clues=clues) == PUZZLE


def test_a_multiplication_sign_in_a_code_page(saved):
    text = tiles_text(PUZZLE).replace(" ", "\u00d7", 1)
    assert load_puzzle(saved(text.encode("cp1252"))).tiles == PUZZLE.tiles
