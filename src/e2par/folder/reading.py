"""Finding and reading runs. Nothing here locks, makes or changes a file in one."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from e2par.errors import InputError
from e2par.folder import checkpoints, finds, records
from e2par.folder.checkpoints import DATABASE, FILES, LOCK, Checkpoint
from e2par.folder.database import refusing
from e2par.folder.migrations import Rows
from e2par.runs.ledger import Ledger
from e2par.runs.summary import RunRecord, Summary
from e2par.system.files import cause_of
from e2par.system.locked_folder import is_locked

DEFAULT_PARENT = Path("e2par-runs")


class ListedRun(NamedTuple):
    run: Path
    saved: float  # when, in seconds since the epoch
    summary: Summary | None  # None if it cannot be read
    error: str | None = None


def read_run(path: str | os.PathLike[str]) -> RunRecord:
    """A live or finished run, as of its last checkpoint."""
    checkpoint, ledger = load(folder := folder_of(Path(path)))
    return records.record_of(_stored_summary(ledger, folder), ledger, checkpoint.rows)


def read_summary(path: Path) -> Summary:
    return read_progress(path)[0]


def read_progress(path: Path) -> tuple[Summary, list[tuple[float, int]]]:
    """The summary and the timeline, with no pass read. A locked run is "running"."""
    folder = folder_of(path)
    running = is_running(folder)  # first, so that a run which has ended shows its last checkpoint
    _, ledger = load(folder, brief=True)
    summary = _stored_summary(ledger, folder)
    if running and summary.status == "stopped":
        corners = (replace(c, status="running") if c.status == "stopped" else c for c in summary.corners)
        summary = replace(summary, status="running", corners=tuple(corners))
    return summary, ledger.timeline


def is_running(path: Path) -> bool:
    return is_locked(_unchecked_folder(path) / LOCK)


def modified_at(path: Path) -> float:
    """When a checkpoint's file last changed, in seconds since the epoch, or 0. It is cheap to poll."""
    stamps = checkpoints.stamps(_unchecked_folder(path)).values()
    return max((time for time, size, _ in stamps if size), default=0) / 1e9


def list_runs(folder: str | os.PathLike[str] | None = None) -> list[ListedRun]:
    """The runs in a folder, by default e2par-runs/. The one saved last comes first."""

    def listed(run: Path, saved: float) -> ListedRun:
        try:
            return ListedRun(run, saved, read_summary(run))
        except InputError as error:
            return ListedRun(run, saved, None, str(error))

    return [listed(*each) for each in _runs_in(None if folder is None else Path(folder)).items()]


def newest_run() -> Path:
    for run in _runs_in(None):
        return run
    raise InputError(f"there is no run under {DEFAULT_PARENT}/. Name a run folder")


def _runs_in(named: Path | None) -> dict[Path, float]:
    """With when each was saved, the latest first. A copy has its original's time, and comes after it."""
    parent = named or DEFAULT_PARENT
    if not (named or os.path.lexists(parent)):
        return {}
    try:
        runs = [path for path in (parent, *parent.iterdir()) if os.path.isfile(path / DATABASE)]
        runs.sort(key=lambda run: (os.path.getctime(run / DATABASE), run))  # which a plain copy does not keep
    except (OSError, ValueError) as error:
        raise InputError(f"{parent}: cannot list the folder: {cause_of(error)}") from None
    saved, first = {}, dict[str, float]()
    for run in runs:
        try:
            rows = checkpoints.read(run, brief=True).rows
            saved[run] = first.setdefault(repr(rows["run"]), saved_at(run, rows))
        except InputError:
            saved[run] = modified_at(run)
    return dict(sorted(saved.items(), key=lambda each: -each[1]))


def saved_at(run: Path, rows: Rows) -> float:
    """When a search wrote this checkpoint. Before format 3, only the files' times tell."""
    return next((float(row["value"]) for row in rows["run"] if row["name"] == "saved"), modified_at(run))


def summarise(ledger: Ledger, path: Path, solution_files: tuple[Path, ...]) -> Summary:
    return Summary(
        ledger.status,
        path,
        ledger.puzzle,
        ledger.settings,
        ledger.kernel,
        ledger.seconds,
        ledger.cpu_seconds,
        tuple(ledger.corner_summaries()),
        solution_files,
        workers_lost=ledger.workers_lost,
        records=tuple(ledger.records),
        devices_chosen="gpu" in ledger.resources,
        agendas=dict(ledger.agendas),
    )


def _stored_summary(ledger: Ledger, folder: Path) -> Summary:
    files = (finds.solution_path(folder, number + 1) for number in range(len(ledger.solutions)))
    return summarise(ledger, folder, tuple(filter(os.path.isfile, files)))


def load(folder: Path, *, brief: bool = False) -> tuple[Checkpoint, Ledger]:
    """A brief ledger is only fit to summarise."""
    checkpoint = checkpoints.read(folder, brief=brief)
    with refusing(folder / DATABASE):
        return checkpoint, records.ledger_of(checkpoint.rows | ({"boards": []} if brief else {}))


def _unchecked_folder(path: Path) -> Path:
    return path.parent if path.name in FILES else path


def folder_of(path: Path) -> Path:
    folder = _unchecked_folder(path)
    if not os.path.isfile(folder / DATABASE):
        cause = f"it holds no {DATABASE}" if os.path.isdir(folder) else "there is no such folder"
        raise InputError(f"{folder}: not a run folder: {cause}")
    return folder
