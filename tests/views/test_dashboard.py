import re
from pathlib import Path

import pytest
from rich.color import ColorSystem
from views.synthetic import beam_walk, scored, summary_of, with_corners, with_settings

from e2par.methods import IMPROVE
from e2par.puzzle.model import EAST
from e2par.puzzle.score import check_board
from e2par.runs.summary import DeviceUse, Host
from e2par.views.boards.terminal import board_picture
from e2par.views.clues import described
from e2par.views.live.dashboard import dashboard
from e2par.views.live.dashboard_screen import DashboardScreen
from e2par.views.live.keys import Choices, keys_in
from e2par.views.live.outlook import Outlook
from e2par.views.live.progress import corner_progress, run_progress
from e2par.views.live.usage import Usage, UsageMeter
from e2par.views.passes import corner_means
from e2par.views.terminal import STYLE, Terminal, length

ASCII = {"colours": None, "blocks": False}
TROUBLE = {"workers_lost": 2, "incidents": ("old", "\x1b[2J日本"), "hosts": (Host("nœud\n", 4, 2e9),) * 40}
DEVICES = (DeviceUse("Card \x1b™", 7_000, 58e9),)


def text(summary, terminal):
    return STYLE.sub("", "\n".join(dashboard(summary, {}, Usage(1.98, 120_000_000), terminal)))


@pytest.mark.parametrize("shape", [(2, 2), (7, 7), (16, 16), (128, 2), (2, 128)])
@pytest.mark.parametrize(
    "look", [{}, ASCII, {"colours": None}, {"colours": ColorSystem.STANDARD, "blocks": False}]
)
def test_every_frame_fits(shape, look):
    sizes = [(1, 1), (12, 5), (40, 12), (30, 70), (80, 24), (120, 40), (200, 60), (300, 9)]
    for summary, trees, choices in (
        (summary_of(*shape, **TROUBLE), {1: 1e11}, Choices(corner=2, sort="best")),
        (summary_of(*shape, by_corner=False, placed=0, rate=0), {1: 1e11}, Choices()),
        (scored(*shape, swapped=min(shape) > 2, devices=DEVICES * 9), {}, Choices(sort="mean")),
        (summary_of(*shape, run=Path("日本\n" * 30)), {}, Choices(help=True)),
    ):
        for width, height in sizes:
            lines = dashboard(summary, trees, None, Terminal(width, height, **look), ["é" * 99], choices)
            assert len(lines) == height
            assert max(map(length, lines)) <= width
            bare = STYLE.sub("", "".join(lines)) if look.get("colours", True) else "".join(lines)
            assert bare.isprintable()
            assert bare.isascii() or look.get("blocks", True)


@pytest.mark.parametrize("changes", [{}, TROUBLE])
def test_80x24_shows_every_corner_and_the_board(changes):
    summary = with_settings(summary_of(placed=192, **changes), placements=10**11)
    screen = text(summary, Terminal(**ASCII))
    for corner in summary.corners:
        assert re.search(
            " +".join(map(str, (corner.id, *corner.tiles))) + r" +(running|waiting) +5\d\.\dG", screen
        )
    assert [line[-16:] for line in screen.split("\n")[1:10]] == ["Best: 192 tiles "] + ["#" * 16] * 6 + [
        "." * 16
    ] * 2
    for fact in ("50m 00s", f"{summary.placements:,}", "412M/s", "192 of 256", "198%", "120 MB", "? help"):
        assert fact in screen
    assert ("2 workers lost" in screen) == ("2.00G/s" in screen) == bool(changes)
    assert ("seed 7" in screen) != bool(changes)


def test_a_large_window_shows_tile_numbers_and_exact_counts():
    summary = summary_of()
    screen = text(summary, Terminal(200, 60))
    assert all(f"{corner.placements:,}" in screen for corner in summary.corners)
    assert re.search(r"\D+".join(str(placed.tile) for placed in summary.best[:16]), screen)


@pytest.mark.parametrize("shape", [(128, 2), (2, 128)])
def test_a_long_board_is_folded_whole(shape):
    summary = summary_of(*shape, placed=256)
    picture = board_picture(summary.puzzle, summary.best, Terminal(70, 30, **ASCII))
    assert sorted(map(int, " ".join(picture.lines).split())) == list(range(1, 257))


def test_progress_is_of_the_tree_then_the_budget_then_the_tiles():
    summary = with_corners(summary_of(rate=24.0), placements=250)
    budgeted = with_settings(summary, placements=500)
    sizes = dict.fromkeys(range(1, 25), 1000.0)
    assert str(run_progress(budgeted, sizes)) == "25% of the tree, about 12m 30s left"
    assert corner_progress(budgeted, sizes)[0] == ("tree", 0.25, "25%", 750)
    assert str(run_progress(budgeted, {})) == "50% of the budget, 4m 10s left"
    assert str(run_progress(summary, {})) == "204/256 tiles"


def test_only_an_exhausted_tree_is_complete():
    summary, sizes = summary_of(), dict.fromkeys(range(1, 25), 10.0)
    assert {(row.label, row.seconds_left) for row in corner_progress(summary, sizes)} == {("99%", None)}
    assert str(run_progress(summary, sizes)) == "99% of the tree"
    assert str(run_progress(with_corners(summary, status="exhausted"), sizes)) == "100% of the tree"


def test_usage_is_read_no_more_often_than_needed():
    meter = UsageMeter()
    first = meter.read()
    assert first.cores is None and first.memory > 5e6
    assert meter.read() is first


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
def test_notes_are_shown_without_costing_a_corner(size):
    summary, note = summary_of(), "word " * 20 + "end"
    screen = "\n".join(dashboard(summary, {}, None, Terminal(*size, **ASCII), [note]))
    assert "word end" in screen
    for corner in summary.corners:
        assert re.search(" +".join(map(str, (corner.id, *corner.tiles))), screen)


@pytest.mark.parametrize("by_corner", [True, False])
@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_a_score_run_shows_its_score_its_passes_and_those_under_way(size, by_corner):
    summary = scored(by_corner=by_corner, devices=DEVICES)
    screen, score = text(summary, Terminal(*size)), summary.best_score
    for fact in (f"{score} of 480", f"width 4,096: {score}", "width 65,536 43%", "58.0G/s Card"):
        assert fact in screen
    assert re.search(f"Breaks +{480 - score} ", screen) and score < 480
    assert not re.search("exhaust|backtrack|solution", screen, re.IGNORECASE)
    assert "a solution" in text(scored(by_corner=by_corner, swapped=False), Terminal(*size))


@pytest.mark.parametrize("look", [{}, {"colours": None}, ASCII])
@pytest.mark.parametrize("size", [(16, 8), (32, 16), (64, 16), (64, 32), (96, 48), (160, 80)])
def test_every_break_is_marked_at_its_tile_by_a_character(size, look):
    def marked(summary):
        picture = board_picture(summary.puzzle, summary.best, Terminal(*size, **look))
        across, down = picture.width / 16, len(picture.lines) / 16
        lines = [STYLE.sub("", line) for line in picture.lines]
        spots = [(x, y) for y, line in enumerate(lines) for x, c in enumerate(line) if c in "X|_+"]
        return {(x // across, y // max(down, 1)) for x, y in spots}, min(down, 1)

    summary = scored()
    found, squeeze = marked(summary)
    breaks = check_board(summary.puzzle, summary.best).mismatches
    firsts, seconds = ({(b[i].column - 1, (b[i].row - 1) * squeeze // 1) for b in breaks} for i in (0, 1))
    assert firsts and found in (firsts, firsts | seconds)
    assert not marked(scored(swapped=False))[0]


def test_the_marks_in_ascii_say_which_side_is_broken():
    summary = scored()
    lines = board_picture(summary.puzzle, summary.best, Terminal(64, 16, **ASCII)).lines
    for each in check_board(summary.puzzle, summary.best).mismatches:
        mark = lines[each.first.row - 1][each.first.column * 4 - 1]
        assert mark in ("|+" if each.side == EAST else "_+")


def test_means_are_of_one_walk_that_every_corner_has_tried():
    common, rare = beam_walk(256), beam_walk(1 << 20)
    summary = with_corners(scored(), passes_by_walk={common: {450: 2, 452: 2}})
    summary = with_corners(summary, [3], passes_by_walk={common: {455: 1}, rare: {470: 1}})
    means, deviation = corner_means(summary), (4 / 3) ** 0.5
    student = 1.995  # at 69 degrees of freedom
    assert means[1] == (451, pytest.approx(student * deviation / 2, rel=1e-3))
    assert means[3] == (455, pytest.approx(student * deviation, rel=1e-3))
    rows = re.findall(r" (45\d\.0) +(-*o-*)", text(summary, Terminal(160, 50, **ASCII)))
    assert len(rows) == 24 and rows[2][0] == "455.0" and len(rows[2][1]) > len(rows[0][1])


def test_bars_are_drawn_only_where_they_differ():
    def bars(sizes):
        frame = dashboard(summary_of(), sizes, None, Terminal(160, 50, **ASCII))
        return sum(bool(re.search(r"ing .*#\.+ +\d+%", line)) for line in frame)

    assert bars(dict.fromkeys(range(1, 25), 5e11)) == 0
    assert bars({id: 1e11 + id * 1e10 for id in range(1, 25)}) == 24


def test_keys_choose_the_board_and_the_order():
    summary, screen = summary_of(rate=0), DashboardScreen(Outlook())

    def after(keys):
        for key in keys:
            screen.press(key, summary)
        frame = "\n".join(screen.frame(summary, Terminal(160, 50, **ASCII)))
        return frame, [int(id) for id in re.findall(r"^[ >]([ \d]\d)  ", frame, re.MULTILINE)]

    assert "Best board, corner 1: 204 of 256 tiles" in after("")[0]
    assert f"Corner 3: {summary.corners[2].max_placed} of 256" in after("jj")[0]
    assert "Corner 24: " in after("kkk")[0] and ">24" in after("")[0]
    frame, order = after("bs")
    placed = [summary.corners[id - 1].max_placed for id in order]
    assert len(order) == 24 and placed == sorted(placed, reverse=True) and "sorted by best" in frame
    assert f"Corner {order[1]}: " in after("j")[0]
    assert "Save and stop" in after("?")[0] and "Save and stop" not in after("?")[0]
    assert after("sss")[1] == list(range(1, 25))


def test_a_command_typed_ahead_presses_no_key():
    assert [keys_in(typed) for typed in ("Q", "jjh", "e2par stats\n", "p\n")] == ["q", "jj?", "", ""]


def test_improving_an_empty_board_is_titled_so():
    assert " e2par improve " in text(
        with_settings(scored(by_corner=False), method=IMPROVE, start=()), Terminal(80, 24)
    )


def test_an_exhausted_corner_brings_up_the_clues_until_there_is_a_solution():
    running, small, large = summary_of(clues=5), Terminal(80, 24), Terminal(200, 60)
    barren = with_corners(running, [2], status="exhausted")
    clues, helped = list(map(described, running.puzzle.clues)), Choices(help=True)
    assert "? lists the clues" in text(barren, small)
    for screen in (text(barren, large), "".join(dashboard(barren, {}, None, small, choices=helped))):
        assert all(clue in screen for clue in clues)
    for summary in (running, with_corners(barren, [1], solutions=1)):
        assert clues[0] not in text(summary, large)
