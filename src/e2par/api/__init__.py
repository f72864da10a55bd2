"""Starting and resuming runs. docs/python-api.md describes the keywords."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from e2par.api.notebook import show_in_notebooks
from e2par.engines.improve.regions import movable
from e2par.errors import InputError
from e2par.folder.creation import UnwritableError
from e2par.folder.reading import list_runs as list_runs
from e2par.folder.reading import read_run as read_run
from e2par.folder.store import Store
from e2par.inputs.boards import BoardLike, fit_to_improve, pool_of
from e2par.inputs.resolve import PuzzleKeywords, PuzzleLike, resolve
from e2par.inputs.start import Rectangle, rectangle
from e2par.methods import IMPROVE
from e2par.methods.backtrack.settings import Order, resolve_order
from e2par.methods.planning import check_choices, method_for, settings_for
from e2par.puzzle.model import Board, Puzzle, in_row_order
from e2par.puzzle.soundness import as_board
from e2par.running.invocation import Invocation, PathLike, read_path
from e2par.runs.merging import merged
from e2par.runs.sharding import open_shares
from e2par.runs.summary import Summary
from e2par.search.options import chosen
from e2par.search.settings import LIMITS, Settings

if TYPE_CHECKING:
    from e2par.estimates.estimate import Estimate, EstimateProgress
    from e2par.estimates.scores import ScoreEstimate

IMPROVE_SECONDS = 30

show_in_notebooks(Summary, "summary_html")


# These two are only for type checkers. The fields of Invocation and of Settings declare the options.
class ResumeOptions(TypedDict, total=False):
    workers: int | None
    seconds: float | str | None
    kernel: str
    scheduler: Any  # a Dask scheduler's address, or a Client
    pin: bool
    nice: bool
    progress: Callable[[Summary], None] | None
    stop: threading.Event | None
    pause: threading.Event | None
    gpu: bool
    devices: Iterable[int] | int
    memory: int | str | None
    placements: float | None
    passes: int | None
    target: int | None
    keep_boards: int | None
    on_best: str | Sequence[str] | None


class SearchOptions(ResumeOptions, total=False):
    clues: str | Path | None
    notify: Callable[[str], None] | None
    out: PathLike | None
    goal: Literal["solve", "score"]
    width: float | Literal["auto"]
    shard: str | tuple[int, int] | None
    find_all: bool
    order: Order
    seed: int | None
    restart: float | Literal["auto", "never"]
    symmetry: bool
    keep_solutions: int


class EstimateOptions(TypedDict, total=False):
    order: Order
    seconds: float | str | None
    seed: int | None
    workers: int | None
    kernel: str
    memory: int | str | None
    scheduler: Any
    progress: "Callable[[EstimateProgress], None] | None"
    clues: str | Path | None
    notify: Callable[[str], None] | None


def sweep(
    puzzle: PuzzleLike, *, corners: Iterable[int] | None = None, **options: Unpack[SearchOptions]
) -> Summary:
    """Search every placement of the corner tiles, or those numbered in `corners`, and return the totals."""
    return _search(puzzle, by_corner=True, corners=corners, **options)


def solve(puzzle: PuzzleLike, **options: Unpack[SearchOptions]) -> Summary:
    """Search the puzzle as one tree, shared among the workers, and return the totals."""
    return _search(puzzle, by_corner=False, **options)


def improve(
    puzzle: PuzzleLike,
    board: BoardLike,
    *,
    keep: bool = False,
    region: Rectangle | None = None,
    others: Iterable[Board] | None = None,
    **options: Unpack[SearchOptions],
) -> Summary:
    """Fill the gaps of a board, or of a run's best, and look for a better one near it. It is a score run.

    It works through `others` too, unless a `region` is named. By default they are the run's pool.
    """
    if board is None:
        raise InputError("improve needs a board")
    given = dict[str, Any](options)
    loaded, [laid] = resolve(puzzle, board, _reading(given), for_score=True)
    start = fit_to_improve(loaded, laid, keep)
    if keep and len(start) == len(loaded.tiles):  # nothing can change
        given["passes"] = 1
    if all(given.get(limit) is None for limit in ("seconds", "placements", "passes", "target")):
        given["seconds"] = IMPROVE_SECONDS
    if region is not None:
        given["region"] = rectangle(loaded, region, "--region")
        if not movable(replace(loaded, clues=start) if keep else loaded, given["region"]):
            raise InputError("--region holds no tile that may move")
        others = ()  # a region is chosen for one board
    boards = pool_of(board) if others is None else [in_row_order(as_board(each)) for each in others]
    return _start(loaded, boards, by_corner=False, method=IMPROVE, start=start, keep=keep, **given)


def merge(runs: Iterable[PathLike], *, out: PathLike | None = None) -> Summary:
    """Join shards or corner subsets into a new run folder. Whatever none has searched is left to search."""
    several = isinstance(runs, Iterable) and not isinstance(runs, str)
    ledger = merged([read_run(read_path("a run")(run)) for run in (runs if several else [runs])])
    with Store.create(Invocation.taken_from({"out": out}).out, ledger) as store:
        store.write_finds()
        return store.summary()


def _reading(options: dict[str, Any]) -> PuzzleKeywords:
    """Removes these keywords from `options`."""
    return {"clues": options.pop("clues", None), "notify": options.pop("notify", None)}


def _search(given: PuzzleLike, **options: Any) -> Summary:
    method = options.pop("method", None) or method_for(options.get("goal"))
    puzzle, _ = resolve(given, None, _reading(options), for_score=method.goal.by_the_rules)
    return _start(puzzle, method=method, **options)


def _start(puzzle: Puzzle, boards: Iterable[Board] = (), /, **options: Any) -> Summary:
    invocation = Invocation.taken_from(options)
    return invocation.start(puzzle, settings_for(puzzle, **options), boards)


def resume(
    run: PathLike, *, corners: Iterable[int] | None = None, **options: Unpack[ResumeOptions]
) -> Summary:
    """Go on from a run folder, with any new limit, such as `placements`. A finished run is only reported.

    With `corners`, this invocation is spent on those placements.
    """
    given = dict(options)
    limits = chosen(
        Settings, {name: given.pop(name) for name in LIMITS if name in given} | {"corners": corners}
    )
    misplaced = {"out"} & given.keys()
    invocation, folder = Invocation.taken_from(given), read_path("the run")(run)
    for name in (*misplaced, *given):
        raise TypeError(f"resume() got an unexpected keyword argument {name!r}")
    try:
        store = Store.open(folder)
    except UnwritableError:
        if (summary := read_run(folder).summary).status == "stopped":
            raise
        return summary
    with store:
        store.write_finds()
        check_choices(store.ledger.puzzle, store.ledger.settings.method, limits)
        store.ledger.extend(**{name: limits[name] for name in LIMITS if limits[name] is not None})
        if limits["corners"] is not None:
            store.ledger.focus(limits["corners"])
        if store.ledger.finished:
            return store.summary()
        open_shares(store.ledger)  # which may finish a small tree, and that too must be saved
        with invocation.driver(store.ledger) as driver:
            return invocation.conduct(store, driver)


@overload
def estimate(
    puzzle: PuzzleLike, *, goal: Literal["solve"] = ..., **options: Unpack[EstimateOptions]
) -> "Estimate": ...
@overload
def estimate(
    puzzle: PuzzleLike, *, goal: Literal["score"], **options: Unpack[EstimateOptions]
) -> "ScoreEstimate": ...
def estimate(
    puzzle: PuzzleLike, *, goal: str = "solve", **options: Unpack[EstimateOptions]
) -> "Estimate | ScoreEstimate":
    """The sizes of the trees and the time to search them or, with goal="score", the time to each score."""
    given, method = dict[str, Any](options), method_for(goal)
    for name in given.keys() - EstimateOptions.__annotations__.keys():
        raise TypeError(f"estimate() got an unexpected keyword argument {name!r}")
    loaded, _ = resolve(puzzle, None, _reading(given), for_score=method.goal.by_the_rules)
    if "forecast" in method.figures:
        return _estimate_scores(loaded, given)
    if given.pop("memory", None) is not None:
        raise InputError("--memory is only for --goal score")
    return _estimate_trees(loaded, **given)


def _estimate_scores(puzzle: Puzzle, options: dict[str, Any]) -> "ScoreEstimate":
    from e2par.estimates import scores
    from e2par.estimates.estimate import EstimateProgress
    from e2par.methods.beam.survey import SURVEY

    show_in_notebooks(scores.ScoreEstimate, "score_estimate_html")
    invocation = Invocation.taken_from(options)
    settings = settings_for(puzzle, by_corner=False, method=SURVEY, keep_boards=1, **options)
    progress = invocation.progress or (lambda _: None)
    return scores.from_the_start(
        invocation.survey(puzzle, settings, lambda *now: progress(EstimateProgress(*now)))
    )


def _estimate_trees(
    puzzle: Puzzle,
    *,
    order: Order = "auto",
    seconds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    kernel: str = "auto",
    scheduler: Any = None,
    progress: "Callable[[EstimateProgress], None] | None" = None,
) -> "Estimate":
    """Owen's theory, and each corner placement's tree sampled to within 10%, or for `seconds`."""
    from e2par.estimates import estimate as sampling

    show_in_notebooks(sampling.Estimate, "estimate_html")
    at_once = seconds == 0  # no run may have 0 seconds, but an estimate may
    given = {
        "workers": workers,
        "kernel": kernel,
        "progress": progress,
        "seconds": None if at_once else seconds,
    }
    invocation = Invocation.taken_from(given)
    name, cells = resolve_order(puzzle, order)
    return sampling.estimate(
        puzzle,
        order=name,
        cells=cells,
        seconds=0 if at_once else invocation.seconds,
        seed=chosen(Settings, {"seed": seed})["seed"],
        workers=invocation.workers,
        kernel=invocation.kernel,
        scheduler=scheduler,
        progress=progress,
    )
