"""Checkpoints: damage, rivals, readers, full disks, and runs that earlier versions wrote."""

import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from runs.folders import (
    DATABASE,
    FIXTURES,
    PLAIN,
    RUN,
    assert_finishes_exactly,
    files_up_to,
    on_call,
)
from runs.support import MEDIUM, SMALL, counts, posix_only, saved_solutions

import e2par
from e2par.engines.batch.engine import Batch
from e2par.folder import checkpoints, database, finds
from e2par.formats.e2rs import clues_text, solution_text
from e2par.runs import ledger
from e2par.workers.driver import Returned

pytestmark = pytest.mark.usefixtures("inline")


def test_a_format_1_run_finishes_with_exact_counts():
    shutil.copytree(FIXTURES / "unfinished-sweep", RUN)
    before = e2par.read_run(RUN).summary
    assert before.status == "stopped" and before.solutions and before.backtracks < before.placements
    assert_finishes_exactly()


def test_a_format_1_run_with_passes_goes_on_with_the_same_walk():
    shutil.copytree(FIXTURES / "unfinished-passes", RUN)
    before = e2par.read_run(RUN)
    assert (len(before.passes), before.summary.settings.restart.length) == (6, 20_000)
    resumed = e2par.resume(RUN, placements=100_000, workers=3)
    fresh = e2par.sweep(
        resumed.puzzle, corners=[1, 2, 3], order="rows", seed=1, restart=20_000, placements=1e5
    )
    assert counts(resumed) == counts(fresh) and (resumed.placements, resumed.passes) == (300_000, 15)
    assert e2par.read_run(RUN).passes == e2par.read_run(fresh.run).passes


@pytest.mark.parametrize(
    "name",
    ["é b#c %41", pytest.param("file:a?b/\udcff", marks=posix_only("Windows allows no such name"))],
    ids=ascii,
)
def test_the_database_alone_moves_a_run_anywhere(unfinished, name):
    Path(name).mkdir(parents=True)
    DATABASE.rename(Path(name, DATABASE.name))
    assert_finishes_exactly(Path(name))


def test_a_finished_run_is_reported_and_left_as_it_is():
    first = e2par.sweep(SMALL, out=RUN)
    data = DATABASE.read_bytes()
    first.solution_files[0].unlink()
    assert e2par.resume(DATABASE).to_json() == first.to_json()
    assert DATABASE.read_bytes() == data and first.solution_files[0].exists()


@pytest.mark.parametrize(
    "name", ["run.sqlite", "run.sqlite-wal", "run.journal", "latest.sqlite", "solutions", "best", "best.svg"]
)
def test_a_new_run_overwrites_nothing(name):
    RUN.mkdir()
    (RUN / name).write_text("mine")
    with pytest.raises(e2par.InputError, match="already holds"):
        e2par.sweep(SMALL, out=RUN)
    assert [(file.name, file.read_text()) for file in RUN.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize("out", ["file", "file/run", "nul\0"], ids=ascii)
def test_a_folder_that_cannot_be_made_is_refused(out):
    Path("file").touch()
    with pytest.raises(e2par.InputError, match="cannot make the run folder"):
        e2par.sweep(SMALL, out=out)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("DELETE FROM parts WHERE id = (SELECT max(id) FROM parts)", "edited"),
        ("DELETE FROM solutions", "edited"),
        ("UPDATE corners SET exhausted = 1", "edited"),
        ("UPDATE parts SET snapshot = NULL", "edited"),
        ("UPDATE run SET value = replace(value, '\"seed\":1', '\"seed\":2')", "edited"),
        ("INSERT INTO solutions SELECT number + 100, corner, board FROM solutions", "edited"),
        ("DELETE FROM seal", "edited"),
        ("DROP TABLE passes", "damaged"),
        ("PRAGMA user_version = 99", "a newer e2par"),
        ("PRAGMA application_id = 0", "not an e2par run"),
    ],
)
def test_an_edited_or_newer_database_is_refused(unfinished, edit, message):
    with closing(sqlite3.connect(DATABASE)) as connection:
        connection.executescript(edit)
    for read in (e2par.resume, e2par.read_run):
        with pytest.raises(e2par.InputError, match=message):
            read(RUN)


def test_another_search_version_is_read_but_not_resumed(unfinished, monkeypatch):
    monkeypatch.setattr(Batch, "version", 99)
    assert counts(e2par.read_run(RUN).summary) == counts(unfinished)
    with pytest.raises(e2par.InputError, match="search version"):
        e2par.resume(RUN)


def test_a_damaged_database_is_refused_or_reads_the_same(unfinished):
    data, rows, dice, refused = DATABASE.read_bytes(), database.read(DATABASE), random.Random(1), 0
    used = [at for at, byte in enumerate(data) if byte]
    variants = [data[:size] for size in (0, 1, 100, 4096, len(data) // 2, len(data) - 1)]
    for at in [*range(100), *dice.sample(used, 300), *dice.sample([at for at in used if at < 4096], 200)]:
        variants.append(data[:at] + bytes([data[at] ^ 1 << dice.randrange(8)]) + data[at + 1 :])
    for variant in variants:
        DATABASE.write_bytes(variant)
        try:
            assert database.read(DATABASE) == rows
        except e2par.InputError:
            refused += 1
    assert refused > 300


def test_a_live_run_refuses_a_rival_and_serves_readers(eager):
    read = []

    def progress(summary):
        if len(read) == 3:
            with pytest.raises(e2par.InputError, match="another e2par process"):
                e2par.resume(RUN)
        if not read:  # a reader that never lets go
            browser.append(sqlite3.connect(DATABASE))
            browser[0].executescript("BEGIN; SELECT * FROM parts;")
        read.append(e2par.read_run(RUN).summary.placements)
        assert read[-1] == summary.placements

    browser = []
    e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], progress=progress, **PLAIN)
    browser[0].close()
    assert len(set(read)) > 5
    assert_finishes_exactly()


@posix_only("Windows does not delete an open file")
def test_deleting_the_lock_lets_no_two_processes_write(eager):
    def rival():
        (RUN / checkpoints.LOCK).unlink()
        e2par.resume(RUN, placements=200)

    with pytest.raises(e2par.RunError, match="moved or deleted"):
        e2par.sweep(SMALL, out=RUN, progress=on_call(9, rival), **PLAIN)
    assert_finishes_exactly()


def test_a_run_whose_database_is_deleted_stops(eager):
    with pytest.raises(e2par.RunError, match="moved or deleted"):
        e2par.sweep(SMALL, out=RUN, progress=on_call(9, DATABASE.unlink), **PLAIN)


def test_an_exception_in_the_progress_callback_saves_the_run(inline, monkeypatch):
    monkeypatch.setattr(inline, "round_trip", 1e-9)
    shown = []

    def progress(summary):
        shown.append(summary.placements)
        if len(shown) == 9:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        e2par.sweep(SMALL, out=RUN, progress=progress, workers=3, **PLAIN)
    assert e2par.read_run(RUN).summary.placements >= shown[-1] > 0
    assert_finishes_exactly()


@pytest.mark.parametrize(("owner", "name"), [(ledger.Ledger, "_remove"), (database.Image, "update")])
@pytest.mark.parametrize("call", range(5, 12))
def test_an_exit_from_a_callers_signal_handler_cannot_tear_a_checkpoint(
    eager, monkeypatch, owner, name, call
):
    real, interrupt = getattr(owner, name), on_call(call, sys.exit)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(owner, name, lambda *arguments: (real(*arguments), interrupt(None)))
        e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], **PLAIN)
    assert_finishes_exactly()


def forge(result, **changes):
    result.claims[0] = result.claims[0]._replace(**changes)


@pytest.mark.parametrize(
    "falsify",
    [
        lambda result: result.solution_boards.append(result.solution_boards.pop()[:-1]),
        lambda result: result.solution_boards.append(
            (result.solution_boards[0][0]._replace(rotation=9), *result.solution_boards[0][1:])
        ),
        lambda result: forge(
            result, board=(result.claims[0].board[0]._replace(tile=1), *result.claims[0].board)
        ),
        lambda result: forge(result, worth=result.claims[0].worth + 1),
    ],
    ids=["short solution", "false solution", "false best board", "false claim"],
)
def test_a_false_board_fails_the_run_and_is_neither_counted_nor_written(inline, monkeypatch, falsify):
    def poll(self, timeout):
        events = real(self, timeout)
        if isinstance(events[0], Returned) and events[0].result.solution_boards:
            falsify(events[0].result)
        return events

    real = inline.poll
    with monkeypatch.context() as patch, pytest.raises(e2par.RunError, match="failed its recheck"):
        patch.setattr(inline, "poll", poll)
        e2par.sweep(SMALL, out=RUN, **PLAIN)
    assert not e2par.read_run(RUN).summary.solutions and not (RUN / "solutions").exists()
    assert_finishes_exactly()


@pytest.mark.parametrize("size", [0, 100, 3000])
def test_a_disk_that_fills_leaves_the_last_checkpoint_good(eager, size):
    with pytest.raises(e2par.RunError, match="cannot write to the run folder"), files_up_to(size) as fill:
        e2par.sweep(SMALL, out=RUN, corners=range(1, 9), progress=on_call(3, fill), **PLAIN)
    assert e2par.read_run(RUN).summary.placements and not list(RUN.rglob("*.draft"))
    assert_finishes_exactly()


def test_a_disk_with_room_for_only_a_short_journal_loses_nothing(eager):
    with files_up_to(10_000) as fill:
        summary = e2par.sweep(SMALL, out=RUN, corners=[1, 2, 3], progress=on_call(3, fill), **PLAIN)
    assert counts(e2par.read_run(RUN).summary) == counts(summary)
    assert_finishes_exactly()


def test_a_full_disk_refuses_a_new_run_and_a_resumed_one(unfinished):
    with files_up_to(0) as fill:
        fill()
        with pytest.raises(e2par.InputError, match="cannot write to the run folder"):
            e2par.sweep(SMALL, out="new")
        with pytest.raises(e2par.RunError, match="cannot write to the run folder"):
            e2par.resume(RUN, placements=1e9)
    assert e2par.sweep(SMALL, out="new").status == "solved"
    assert_finishes_exactly()


def test_a_full_disk_prints_the_cause_and_few_solutions():
    puzzle = e2par.generate(4, 4, seed=1, frame_colours=1, inner_colours=2)[0]
    with pytest.raises(e2par.RunError, match="File too large") as failure, files_up_to(0) as fill:
        e2par.sweep(puzzle, out=RUN, progress=on_call(1, fill), **PLAIN)
    assert "This solution could not" in str(failure.value) and str(failure.value).count("\n") < 100
    assert [path.name for path in Path().iterdir()] == ["run"]


def test_a_solution_that_cannot_be_written_is_in_the_message():
    board = saved_solutions(e2par.sweep(MEDIUM, seed=1).run)[0]
    with pytest.raises(e2par.RunError) as failure, files_up_to(0) as fill:
        e2par.sweep(MEDIUM, seed=1, progress=on_call(1, fill))
    assert solution_text(MEDIUM, board).strip() in str(failure.value)
    assert clues_text(board).strip() in str(failure.value)


def test_a_solution_that_was_written_is_named_when_its_checkpoint_fails():
    with (
        pytest.raises(e2par.RunError, match="a solution: run/solutions/solution-0001"),
        files_up_to(1000) as fill,
    ):
        e2par.sweep(MEDIUM, out=RUN, seed=1, progress=on_call(1, fill))
    assert e2par.check_board(MEDIUM, e2par.load_board(MEDIUM, finds.solution_path(RUN, 1))).solved


def test_an_unwritable_folder_reports_a_finished_run_and_refuses_another(unfinished):
    finished = e2par.sweep(SMALL, out="finished")
    for lock in (RUN / checkpoints.LOCK, finished.run / checkpoints.LOCK):
        lock.unlink()
        lock.mkdir()  # root may write anywhere, but not to this
    assert e2par.resume(finished.run).to_json() == finished.to_json()
    with pytest.raises(e2par.InputError, match="cannot write to the run folder"):
        e2par.resume(RUN, placements=1e9)


def test_the_timeline_keeps_its_size_and_its_ends():
    run = ledger.Ledger(SMALL, e2par.sweep(SMALL).settings)
    for second in range(2000):
        run.seconds = second // 2
        run.mark_time()
    times = [seconds for seconds, _ in run.timeline]
    assert times == sorted(set(times)) and (len(times), times[0], times[-1]) == (
        ledger.TIMELINE_POINTS,
        0,
        999,
    )
