import re

import pytest
from rich.color import ColorSystem
from views.synthetic import summary_of, with_corners, with_settings

from e2par.runs.summary import Host
from e2par.views.boards.terminal import board_picture
from e2par.views.live.dashboard import dashboard
from e2par.views.live.progress import corner_progress, run_progress
from e2par.views.live.usage import Usage, UsageMeter
from e2par.views.terminal import STYLE, Terminal, length

ASCII = {"colours": None, "blocks": False}
TROUBLE = {"workers_lost": 2, "incidents": ("old", "\x1b[2J日本"), "hosts": (Host("nœud\n", 4, 2e9),) * 40}


def text(summary, terminal):
    return STYLE.sub("", "\n".join(dashboard(summary, {}, Usage(1.98, 120_000_000), terminal)))


@pytest.mark.parametrize("shape", [(2, 2), (7, 7), (16, 16), (128, 2), (2, 128)])
@pytest.mark.parametrize(
    "look", [{}, ASCII, {"colours": None}, {"colours": ColorSystem.STANDARD, "blocks": False}]
)
def test_every_frame_fits(shape, look):
    for summary in (summary_of(*shape, **TROUBLE), summary_of(*shape, by_corner=False, placed=0, rate=0)):
        for width, height in [(1, 1), (12, 5), (40, 12), (30, 70), (80, 24), (120, 40), (200, 60), (300, 9)]:
            lines = dashboard(summary, {1: 1e11}, None, Terminal(width, height, **look))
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
    for fact in ("50m 00s", f"{summary.placements:,}", "412M/s", "192 of 256", "198%", "120 MB", "seed 7"):
        assert fact in screen
    assert ("2 workers lost" in screen) == ("2.00G/s" in screen) == bool(changes)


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
