import os
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from runs.support import until
from views.synthetic import scored, summary_of, with_corners, with_settings

from e2par.e2c.config import E2cConfig
from e2par.e2c.screen import E2cScreen
from e2par.formats.e2c import code
from e2par.methods import IMPROVE
from e2par.puzzle.score import check_board
from e2par.runs.lease import LivePass
from e2par.runs.summary import DeviceUse, RunRecord
from e2par.search.settings import Shard
from e2par.views.boards.svg import run_svg
from e2par.views.boards.terminal import board_text
from e2par.views.clues import clue_lines
from e2par.views.live.log_lines import Events, Log
from e2par.views.live.outlook import Outlook
from e2par.views.reports.summary import Link, summary_text
from e2par.views.terminal import Terminal


def result(summary):
    return summary_text(summary, picture=None, link=None)


def test_exhausted_says_what_it_covers():
    assert "the puzzle has no solution" in result(summary_of(status="exhausted"))
    text = result(with_settings(summary_of(clues=5, status="exhausted"), corners=(1, 5)))
    assert "only corner placements 1, 5, and only boards that hold the 5 clues" in text
    assert "the puzzle has" not in text
    assert all(line in text for line in clue_lines(summary_of(clues=5).puzzle))
    assert "as they were understood" in result(summary_of(clues=5, status="stopped"))


def test_an_exhausted_shard_claims_only_its_share():
    text = result(with_settings(summary_of(status="exhausted"), shard=Shard(2, 3), shares=3))
    assert "covers only shard 2/3" in text and "the puzzle has" not in text and "e2par merge" in text


@pytest.mark.parametrize(
    ("status", "limits", "opening", "advice"),
    [
        ("stopped", {}, "Stopped", "first"),
        ("stopped", {"passes": 6}, "Stopped", "--passes 12"),
        ("reached", {"target": 400}, "Reached the target of 400", "--target {}"),
    ],
)
def test_a_score_run_ends_with_its_board_and_its_scores(status, limits, opening, advice):
    summary = with_settings(scored(status=status), **limits)
    text, score = result(summary), summary.best_score
    assert f"{opening}: the best score is {score} of 480, {480 - score} breaks." in text
    assert "\n".join(board_text(summary.puzzle, summary.best)) in text
    assert f"width 4,096: {score} x24, {score - 2} x72" in text
    assert text.endswith(advice.format(score + 1))
    assert not re.search("exhaust|complete|solution", text, re.IGNORECASE)


def test_a_score_run_with_no_break_has_a_solution_and_one_with_no_board_says_so():
    assert "Solved: the best board scores 480" in result(scored(swapped=False, status="solved"))
    empty = with_corners(scored(status="stopped"), best=(), worth=-1, best_score=0, passes_by_walk={})
    assert "before any full board" in result(empty) and "no full board" in Log().lines(empty, {}, 0)[0]


def test_a_score_log_has_each_record_and_its_board_once():
    log, summary = Log(), scored()
    first = log.lines(summary, {}, 0)
    assert f"best score {summary.best_score} of 480" in first[0] and "width 65,536 at 43%" in first[0]
    assert first[1].endswith("corner-01.clues") and first[2:] == board_text(summary.puzzle, summary.best)
    assert len(log.lines(summary, {}, 10)) == 1
    assert "480 of 480, a solution" in log.lines(scored(swapped=False), {}, 10)[0]


def test_devices_are_named_with_their_work():
    summary = summary_of(status="stopped", devices=(DeviceUse("Card\x1b", 7_000, 58e9),))
    assert "Card\\x1b: 7,000 placements" in result(summary)
    assert "Card\\x1b 58.0G/s" in Log().lines(summary, {}, 0)[0]


def test_the_link_is_never_printed_and_solutions_are_listed_once():
    summary = with_corners(
        summary_of(status="exhausted", solution_files=(Path("s/1"), Path("s/2"))), solutions=1
    )
    piped, shown = (summary_text(summary, picture=None, link=Link(Path("f"), url)) for url in (None, "u:x"))
    assert "Viewer link   f" in piped and "\x1b" not in piped and piped.count("Solutions") == 1
    assert "\x1b]8;;u:x\x1b\\f\x1b]8;;\x1b\\" in shown


def test_results_have_short_reprs():
    summary = scored()
    results = summary.corners[0], summary.puzzle, check_board(summary.puzzle, summary.best)
    assert all(len(repr(each)) < 200 for each in (summary, RunRecord(summary, {}, ()), *results))
    assert f"best_score={summary.best_score}" in repr(summary)


def test_a_notebook_gets_the_table_and_the_board_and_names_stay_text():
    summary, name = scored(status="stopped"), "<script>$x$&"
    summary = replace(summary, puzzle=replace(summary.puzzle, name=name), run=Path(name))
    html = summary._repr_html_()
    page = ElementTree.fromstring(html)
    assert len(page.findall(".//tbody/tr")) == 24 and "".join(page.itertext()).count(name) == 3
    assert run_svg(summary) in html and f"Scores at width 4,096: {summary.best_score} x24" in run_svg(summary)


def test_a_stopped_run_says_how_to_go_on():
    summary = summary_of(status="stopped", run=Path("my run"))
    assert result(summary).endswith('e2par resume "my run"' if os.name == "nt" else "e2par resume 'my run'")
    assert str(Path("my run/best/corner-01.clues")) in result(summary)
    assert all(f"{corner.placements:,}" in result(summary) for corner in summary.corners)


@pytest.mark.parametrize(("done", "advice"), [(100, 200), (130, 200), (1000, 1600)])
def test_the_budget_that_is_advised_lets_the_run_go_on(done, advice):
    summary = with_settings(with_corners(summary_of(status="stopped"), placements=done), placements=100)
    assert result(summary).endswith(f"--placements {advice}")


def test_unwritten_solutions_are_owned_up_to():
    summary = summary_of(status="exhausted", solution_files=(Path("s/1"), Path("s/2")))
    text = result(with_settings(with_corners(summary, solutions=10), keep_solutions=2))
    assert "Only the first 2 of the 240 solutions were written; --keep-solutions" in text


def test_log_lines_thin_out():
    log, summary = Log(), summary_of()
    assert [now for now in range(30) if log.lines(summary, {}, now)] == [0, 2, 5, 10, 17, 28]


def test_the_forecast_is_at_the_measured_rate_and_is_logged_once():
    outlook, summary = Outlook("printed"), summary_of()
    assert outlook.news(summary) == []
    later = replace(summary, seconds=summary.seconds + 2, rate=7e6)
    until(lambda: len(outlook.notes(later)) == 2)
    assert "at 7.00M/s" in outlook.news(later)[0] and outlook.news(later) == []


def test_each_event_is_logged_once():
    events = Events()

    def new(lost, *incidents, **changes):
        lines = events.lines(summary_of(workers_lost=lost, incidents=incidents, **changes))
        return [line.removeprefix("[50m 00s] ") for line in lines]

    assert new(2, "a", "b") == ["a", "b"]
    assert new(2, "a", "b") == []
    assert new(3, "b", "b") == ["b"]
    assert new(4, "b", "b") == ["b"]
    assert new(4, "b", "b", solution_files=(Path("x"),)) == ["first solution: x"]
    assert new(4, "b", "b", solution_files=(Path("x"), Path("y"))) == []


def watched(record):
    summary = summary_of(placed=record)
    return replace(summary, live_pass=LivePass(1014.64, 5000, 4000, record, summary.best, summary.best[:20]))


def test_e2c_redraws_on_time_and_for_records_past_showafter():
    screen = E2cScreen(E2cConfig(displayafter=30, showafter=60, displaypartial=True))

    def tiles_shown(record, now):
        lines = screen.log(watched(record), now)
        return (
            sum(
                word.isdigit()
                for line in lines[-16:]
                if ":" not in line[:11] and "showafter" not in line
                for word in line.split()
            )
            if lines
            else None
        )

    steps = [(40, 0), (59, 1), (60, 2), (60, 31), (60, 32), (70, 33)]
    assert [tiles_shown(*step) for step in steps] == [0, None, 60, None, 20, 70]


def test_e2c_screen_fits_80x24():
    summary = watched(256)
    text = "\n".join(E2cScreen(E2cConfig()).frame(summary, Terminal(colours=None)))
    assert " ".join(str(code(placed)) for placed in summary.best) in " ".join(text.split())
    assert "(1) 1,014.64 [3,000.00]" in text and "5,000 (4,000)" in text
    assert text.count("=") == 9


def test_improving_an_empty_board_is_named_so():
    assert "improve a board" in result(with_settings(scored(by_corner=False), method=IMPROVE, start=()))


def test_a_board_with_gaps_has_no_score_and_a_score_of_0_is_logged():
    summary = scored(by_corner=False, status="stopped")
    gaps = with_corners(summary, best=summary.best[:9], worth=-1, best_score=8)
    assert "before any full board" in result(gaps) and not Events().lines(gaps)
    assert len(Log().lines(gaps, {}, 0)) == 1
    assert "score 0 of 480" in Events().lines(with_corners(summary, worth=0, best_score=0))[0]
