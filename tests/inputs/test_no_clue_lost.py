"""Every way to hand over a board or a run, against every source of clues."""

from dataclasses import replace
from pathlib import Path

import pytest

import e2par
from e2par import Clue, InputError
from e2par.formats import e2c
from e2par.formats.e2rs import clues_text
from e2par.puzzle.symmetry import turn_board

pytestmark = pytest.mark.usefixtures("inline")
BRIEF = {"passes": 1, "width": 1, "seed": 1, "workers": 1}
FLAGS = [word for name, value in BRIEF.items() for word in (f"--{name}", value)]


def saved(name, board):
    Path(name).write_text(clues_text(board))
    return name


def run_with(e2, clues, **options):
    """A run whose best is the set's board."""
    return e2par.improve(replace(e2.puzzle, clues=clues, clues_chosen=True), e2.board, keep=True, **options)


def source(name, e2):
    """The tile file, the board, the keywords, and the clues that must come of them."""
    own, board = (e2.board[40], e2.board[250]), saved("board.clues", e2.board)
    match name:
        case "official":
            return e2.file, board, {"clues": "official"}, e2.clues
        case "clue file":
            return e2.file, board, {"clues": saved("own.clues", own)}, own
        case "E2C board":
            Path("e2c.txt").write_text(e2c.board_text(replace(e2.puzzle, clues=own)))
            return e2.file, board, {"board": "e2c.txt"}, own
        case "tile file":
            extra = {c.tile: (c.column - 1, c.row - 1, -c.rotation % 4) for c in own}
            rows = [(*edges, *extra.get(n, (0, 0, 0))) for n, edges in enumerate(e2.puzzle.tiles, 1)]
            Path("both.csv").write_text("16\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
            return "both.csv", board, {}, own
        case "run":
            return e2.file, run_with(e2, own).run, {}, own
        case "run and more":
            return e2.file, run_with(e2, own).run, {"clues": "centre"}, (*own, e2.clues[0])
        case "run's best file":
            return e2.file, run_with(e2, own).best_board, {}, own
        case "run's link file":
            return e2.file, run_with(e2, own).run / "best-link.txt", {}, own
        case "held":
            return e2.file, e2par.viewer_link(e2.puzzle, e2.board), {}, e2.clues
        case "held, turned":
            board = saved("turned.clues", turn_board(e2.puzzle, e2.board, 1))
            return e2.file, board, {}, turn_board(e2.puzzle, e2.clues, 1)


SOURCES = ["official", "run and more", "held, turned", "held", "clue file", "E2C board", "tile file"]
SOURCES += ["run", "run's best file", "run's link file"]


@pytest.mark.parametrize(
    ("e2", "name"),
    [("pretend", name) for name in SOURCES] + [("real", name) for name in SOURCES[:4]],
    indirect=["e2"],
)
def test_no_clue_is_lost(e2, cli, name):
    tiles, board, keywords, clues = source(name, e2)
    flags = [word for name, value in keywords.items() for word in (f"--{name}", value)]
    start, nothing = [tiles, *flags, "--start-from", board], ["--free", "1,1-16,16"]

    def of(*words):
        return [Clue(**clue) for clue in cli.json(*words)["clues"]]

    def searched(*words):
        summary = e2par.read_run(cli.json(*words)["run"]).summary
        return set(summary.puzzle.clues) & set(summary.best)

    improved = e2par.improve(e2par.load_puzzle(tiles, **keywords), board, keep=True)
    found = {
        "improve": searched("improve", tiles, board, *flags, "--keep"),
        "solve": searched("solve", *start, "--first", 3, "--placements", 1),
        "sweep": searched("sweep", *start, *nothing, "--placements", 1, "--corners", 1),
        "corners": of("corners", *start, *nothing),
        "check --start-from": of("check", *start, "--first", 0),
        "load_puzzle()": e2par.load_puzzle(tiles, start_from=board, first=0, **keywords).clues,
        "improve()": improved.puzzle.clues,
        "improve(Summary)": e2par.improve(e2.file, improved, keep=True).puzzle.clues,
        "load_puzzle(Summary)": e2par.load_puzzle(e2.file, start_from=improved, first=0).clues,
        "resume()": e2par.resume(improved.run).puzzle.clues,
    }
    cli("convert", *start, *nothing, "--to", "clues", "--out", "converted.clues")
    found["convert --start-from"] = e2par.load_board(e2.puzzle, "converted.clues")
    held = cli.json("check", tiles, board, *flags)["board"]["clues_held"]
    assert {clue.tile for clue in clues} <= set(held)
    assert [way for way, kept in found.items() if not set(clues) <= set(kept)] == []


def test_a_run_is_a_board_with_its_clues(pretend, cli):
    run = run_with(pretend, pretend.clues[1:3])
    assert e2par.load_board(pretend.puzzle, run.run) == e2par.load_board(pretend.puzzle, run) == pretend.board
    report = cli.json("check", pretend.file, run.run)
    assert (report["board"]["score"], len(report["clues"])) == (run.best_score, 2)
    picture = cli("convert", pretend.file, run.run, "--to", "svg").stdout
    assert picture == e2par.board_svg(run.puzzle, run.best) != e2par.board_svg(pretend.puzzle, run.best)
    with pytest.raises(InputError, match="another puzzle"):
        e2par.load_board(e2par.generate(16, 16, seed=4)[0], run.run)


def test_improve_moves_tiles_but_no_clue():
    puzzle, _ = e2par.generate(12, 12, seed=1, clues=4)
    poor = e2par.solve(puzzle, goal="score", **BRIEF)
    better = e2par.improve(replace(puzzle, clues=()), poor, **BRIEF | {"width": 64})
    assert better.best_score > poor.best_score and set(puzzle.clues) <= set(better.best)


def test_clues_that_conflict_with_a_runs_are_refused_or_chosen(pretend, cli):
    run, told = run_with(pretend, pretend.clues), []
    other = saved("other.clues", [pretend.clues[1]._replace(column=5)])
    with pytest.raises(InputError, match="conflict"):
        e2par.improve(pretend.file, run, clues=other)
    with pytest.raises(InputError, match="conflict"):
        e2par.load_puzzle(pretend.file, clues=other, start_from=run.run, first=1)
    assert cli("check", pretend.file, run.run, "--clues", other).exit_code == 1
    bare = e2par.improve(pretend.file, run, clues="none", keep=True, notify=told.append)
    assert bare.puzzle.clues == () and "drops the run's 5 clues" in told[0]
    assert e2par.improve(pretend.file, bare.run, keep=True).puzzle.clues == ()


def test_a_second_start_frees_the_tiles_of_the_first_but_not_its_clues(pretend):
    first = e2par.load_puzzle(pretend.file, start_from=saved("board.clues", pretend.board), first=30)
    run = e2par.solve(first, placements=1)
    assert set(e2par.load_puzzle(pretend.file, start_from=run.run, first=0).clues) == set(pretend.clues)
    assert set(e2par.load_puzzle(pretend.file, start_from=run.run).clues) >= set(first.clues)


def test_the_best_file_of_a_damaged_run_still_reads(pretend):
    run, told = run_with(pretend, pretend.board[:1]), []
    for file in run.run.glob("*.*"):
        file.write_bytes(b"damaged")
    again = e2par.improve(pretend.file, run.best_board, keep=True, notify=told.append)
    assert again.best == pretend.board and "its run cannot be read" in told[0]


def test_a_score_pins_the_centre_unless_told_otherwise(e2, cli):
    def clues(puzzle, **options):
        summary = e2par.solve(puzzle, goal="score", **BRIEF, **options)
        assert set(summary.puzzle.clues) <= set(summary.best)
        return summary.puzzle.clues

    assert clues(e2.file) == clues(e2par.load_puzzle(e2.file)) == e2.clues[:1]
    assert clues(e2.file, clues="none") == clues(e2par.load_puzzle(e2.file, clues="none")) == ()
    assert clues(e2.file, clues=saved("own.clues", e2.board[:1])) == e2.board[:1]
    assert e2par.solve(e2.file, placements=1).puzzle.clues == ()
    for command in (["solve"], ["sweep", "--corners", 1]):
        done = cli(*command, e2.file, "--goal", "score", *FLAGS)
        assert "pinning the mandatory centre clue" in done.stderr and "1 clue (centre)" in done.stdout
    assert cli.json("solve", e2.file, "--goal", "score", "--clues", "none", *FLAGS)["clues"] == []


def test_a_run_without_the_centre_resumes_without_it(pretend):
    run = e2par.solve(pretend.file, goal="score", clues="none", **BRIEF)
    assert e2par.resume(run.run, passes=2).puzzle.clues == ()


def test_a_board_without_the_centre_gets_it_only_if_there_is_room(pretend):
    board = tuple(c._replace(rotation=c.rotation ^ 1) if c in pretend.clues else c for c in pretend.board)
    assert e2par.improve(pretend.file, board, keep=True).puzzle.clues == ()
    assert e2par.improve(pretend.file, board[:32], keep=True, **BRIEF).puzzle.clues == pretend.clues[:1]
    for start, room in ((pretend.board[:20], True), ([pretend.clues[0]._replace(column=12)], False)):
        puzzle = e2par.load_puzzle(pretend.file, start_from=saved("start.clues", start))
        assert (pretend.clues[0] in e2par.solve(puzzle, goal="score", **BRIEF).puzzle.clues) == room


def test_check_fails_a_board_that_contradicts_a_clue_but_not_one_that_lacks_it(e2, cli):
    def code(board, *flags):
        return cli("check", e2.file, saved("board.clues", board), *flags).exit_code

    clue, others = e2.clues[1], [tile for tile in e2.board if tile != e2.clues[1]]
    askew = [*others, clue._replace(rotation=clue.rotation ^ 2)]
    for sound in (e2.board, others, turn_board(e2.puzzle, e2.board, 3)):
        assert code(sound, "--clues", "official") == 0
    for broken in (askew, [clue._replace(column=5)], [clue._replace(tile=e2.clues[2].tile)]):
        assert code(broken, "--clues", "official") == 1
    assert code(askew) == code(askew, "--clues", "centre") == 0


def test_the_470_holds_only_the_centre_clue(real, reference_data, cli):
    record = reference_data / "wild/record_470_blackwood.url.txt"
    done = cli("check", real.file, record, "--clues", "official")
    assert (done.exit_code, done.stdout.count("is contradicted")) == (1, 4)
    assert len(e2par.improve(real.file, record, keep=True).puzzle.clues) == 1
