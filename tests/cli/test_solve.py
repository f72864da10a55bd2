from pathlib import Path

from runs.support import SMALL, e2par_json, plain_search, puzzle_file

import e2par


def test_all_counts_the_whole_tree(tmp_path):
    tiles, exact = puzzle_file(SMALL, tmp_path / "tiles.txt"), plain_search(SMALL)
    result = e2par_json(f"solve {tiles} --all --order rows --no-symmetry --workers 2 --out {tmp_path}/run")
    assert (result["status"], result["corners"]) == ("exhausted", [])
    assert (tuple(result["placements_by_depth"]), result["solutions"]) == (
        exact.by_depth,
        len(exact.solutions),
    )


def test_the_first_solution_is_written_in_both_formats(tmp_path):
    tiles = puzzle_file(SMALL, tmp_path / "tiles.txt")
    result = e2par_json(f"solve {tiles} --no-symmetry --kernel portable --workers 1 --out {tmp_path}/run")
    assert (result["status"], result["solutions"], result["kernel"]) == ("solved", 1, "portable")
    files = sorted(Path(result["run"], "solutions").iterdir())
    assert [file.name for file in files] == ["solution-0001.E2O", "solution-0001.txt"]
    assert all(e2par.load_board(SMALL, file) in plain_search(SMALL).solutions for file in files)
