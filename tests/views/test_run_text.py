from dataclasses import replace
from pathlib import Path

import pytest
from views.synthetic import summary_of, with_corners, with_settings

from e2par.e2c.config import E2cConfig
from e2par.e2c.screen import E2cScreen
from e2par.formats.e2c import code
from e2par.runs.lease import LivePass
from e2par.views.live.log_lines import Events, Log
from e2par.views.reports.summary import summary_text
from e2par.views.terminal import Terminal


def result(summary):
    return summary_text(summary, picture=None, link=None)


def test_exhausted_says_what_it_covers():
    assert "the puzzle has no solution" in result(summary_of(status="exhausted"))
    text = result(with_settings(summary_of(clues=5, status="exhausted"), corners=(1, 5)))
    assert "only corner placements 1, 5, and only boards that hold the 5 clues" in text
    assert "the puzzle has" not in text


def test_a_stopped_run_says_how_to_go_on():
    summary = summary_of(status="stopped", run=Path("my run"))
    assert result(summary).endswith("e2par resume 'my run'")
    assert "my run/best/corner-01.clues" in result(summary)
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
