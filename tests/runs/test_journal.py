"""The journal: what a crash or damage leaves of it, and how much it writes."""

import json
import random
import sqlite3
from contextlib import closing

import pytest
from runs.folders import DATABASE, PLAIN, RUN
from runs.support import SMALL

import e2par
from e2par.folder import checkpoints
from e2par.folder.database import keyed
from e2par.folder.journal import PAGE
from e2par.folder.schema import TABLES
from e2par.system.locked_folder import LockedFolder

JOURNAL = RUN / checkpoints.JOURNAL
DICE = random.Random()


@pytest.fixture
def writer(inline):
    DICE.seed(1)
    e2par.sweep(SMALL, out=RUN, corners=[1], placements=100, **PLAIN)
    with LockedFolder(RUN, checkpoints.LOCK) as folder:
        writer = checkpoints.Writer(folder, checkpoints.read(RUN))
        with closing(writer.image):
            yield writer


def row(table, key, **values):
    columns = [column.split()[0] for column in TABLES[table].split(",")]
    return dict.fromkeys(columns) | {columns[0]: key} | values


def stored():
    return keyed(checkpoints.read(RUN).rows)


@pytest.fixture
def history(writer):
    """The journal's size and the run's rows after each of four checkpoints."""
    after = {}
    for number in range(4):
        writer.update({"parts": [row("parts", 100 + number, snapshot=DICE.randbytes(3000 * number))]}, [])
        writer.write()
        after[JOURNAL.stat().st_size] = stored()
    return after


def test_any_row_of_any_table_can_be_added_changed_and_deleted(writer, monkeypatch):
    monkeypatch.setattr(checkpoints, "RECORDS", 4)
    monkeypatch.setattr(checkpoints, "FOLD_RATIO", 0.7)
    model, bases = stored(), set()
    for _ in range(50):
        rows = {
            "run": [row("run", DICE.choice("abc"), value=f"é\n{DICE.random()}")],
            "passes": [row("passes", DICE.randrange(9), profile=DICE.randbytes(DICE.randrange(3)))],
            "boards": [row("boards", DICE.randrange(9), board=DICE.randbytes(9))],
            "solutions": [row("solutions", DICE.randrange(9), board=str(DICE.random()))],
        }
        deleted = DICE.sample(sorted(model | keyed(rows)), 2)
        model = {key: value for key, value in (model | keyed(rows)).items() if key not in deleted}
        writer.update(rows, deleted)
        writer.write()
        assert stored() == model
        bases.add(checkpoints.read(RUN, brief=True).base)
    assert 1 < len(bases) < 10  # so there were folds, and fresh journals without one


def test_a_crash_anywhere_in_an_append_leaves_the_last_checkpoint_or_the_one_before(history):
    data, (*_, before, after) = JOURNAL.read_bytes(), history
    for cut in [*range(before, before + 20), *DICE.sample(range(before, after), 20)]:
        rest = after - cut
        for tail in (b"", bytes(rest), DICE.randbytes(rest), bytes(PAGE) + data[cut + PAGE :]):
            JOURNAL.write_bytes(data[:cut] + tail)
            whole = (data[:cut] + tail).startswith(data.rstrip(b"\0"))
            assert stored() == history[after if whole else before]


def test_damage_before_the_last_record_is_refused(history):
    data, (first, second, third, _) = JOURNAL.read_bytes(), history
    used = [at for at in range(third) if data[at]]
    flipped = [*range(20), *range(first, first + 20), *DICE.sample(used, 100)]
    for damaged in [
        *(data[:at] + bytes([data[at] ^ 1 << DICE.randrange(8)]) + data[at + 1 :] for at in flipped),
        data[:first] + bytes(second - first) + data[second:],
        data[:first] + data[second:],
        data[first:],
        data[:40],
        b"",
    ]:
        JOURNAL.write_bytes(damaged)
        with pytest.raises(e2par.InputError, match=r"run\.journal: the run is damaged"):
            checkpoints.read(RUN, brief=True)
    JOURNAL.unlink()
    assert e2par.read_run(RUN).summary.placements >= 100


def test_an_edit_beneath_a_journal_is_refused(history):
    with closing(sqlite3.connect(DATABASE)) as connection:
        connection.executescript("UPDATE corners SET exhausted = 1")
    with pytest.raises(e2par.InputError, match="edited"):
        checkpoints.read(RUN)


def test_a_checkpoint_costs_what_has_changed_and_not_what_the_run_holds(writer, monkeypatch):
    """A week-old sweep: 24 corners of long counts, of which 6 move on, beside a long history."""
    written = []

    def counted(real):
        return lambda self, name, data, **rest: (written.append(len(data)), real(self, name, data, **rest))

    def corners(ids):
        for corner in ids:
            counts[corner] = [n + DICE.randrange(10**5) for n in counts[corner]]
        return [row("corners", corner, tracks=json.dumps(counts[corner])) for corner in ids]

    counts = [[DICE.randrange(10**12) for _ in range(200)] for _ in range(24)]
    passes = [row("passes", n, profile=DICE.randbytes(600)) for n in range(300)]
    writer.update({"corners": corners(range(24)), "passes": passes}, [])
    writer._fold()
    for method in ("write", "append"):
        monkeypatch.setattr(LockedFolder, method, counted(getattr(LockedFolder, method)))
    for number in range(checkpoints.RECORDS + 2):
        part = row("parts", 1, snapshot=DICE.randbytes(1500))
        writer.update({"corners": corners(range(number % 4, 24, 4)), "parts": [part]}, [])
        writer.write()
    assert max(written) > 20 * PAGE and sum(written) / len(written) < 3 * PAGE  # with one fold
