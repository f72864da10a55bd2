import pytest

import e2par

PUZZLE, SOLUTION = e2par.generate(5, 5, seed=1)


def test_a_comment_that_names_another_convention_is_never_passed_over(tmp_path):
    clue = next(clue for clue in SOLUTION if clue.rotation == 1 and 1 < clue.column < 5 and 1 < clue.row < 5)
    (file := tmp_path / "clues.txt").write_text("# turns are clockwise\n{} {} {} 3\n".format(*clue))
    with pytest.raises(e2par.InputError, match=r"line 1.*give --clockwise, or else --anticlockwise"):
        e2par.load_puzzle(PUZZLE, clues=file)
    assert e2par.load_puzzle(PUZZLE, clues=file, clockwise=True).clues == (clue,)
    assert e2par.load_puzzle(PUZZLE, clues=file, clockwise=False).clues == (clue._replace(rotation=3),)
