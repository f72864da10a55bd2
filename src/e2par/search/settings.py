"""What defines a run. How many workers search it, and with which kernel, does not.

A setting's one declaration gives its flag, its keyword, its checks, its stored form and its part in pooling.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, NamedTuple

from e2par.errors import InputError
from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.search.goal import GOALS, SOLVE, Goal
from e2par.search.method import Method
from e2par.search.options import Option, as_given, numbers, switch, whole, word_or
from e2par.search.order import searched
from e2par.search.restart import Restart

KEPT_SOLUTIONS = 1000
MAX_KEPT_SOLUTIONS = 100_000
KEPT_BOARDS = 1000
MAX_KEPT_BOARDS = 100_000
MAX_SHARES = 100
KEPT_PASSES = 2000  # per corner and walk; later passes count only in the sums and histograms


class Shard(NamedTuple):
    number: int  # from 1
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


def _setting(
    default: Any = MISSING,
    option: Option | None = None,
    *,
    dump: Callable[[Any], Any] = as_given,
    load: Callable[[Any], Any] = as_given,
    trait: str | None = None,
    limit: bool = False,
) -> Any:
    """`dump` and `load` give and take JSON. Runs are pooled only if they agree in every `trait`.

    A `limit` says only where a run stops or how much it keeps, so `resume` may replace it.
    """
    about = {"option": option, "dump": dump, "load": load, "trait": trait, "limit": limit}
    return field(default=default, metadata=about)


def _shard(value: Any) -> Shard:
    pair = value.split("/") if isinstance(value, str) else value
    if not isinstance(pair, Sequence) or len(pair) != 2 or not all(str(n).strip().isdecimal() for n in pair):
        raise InputError(f"{value!r} is not a shard such as 2/3")
    shares = whole("the number of shards", 1, MAX_SHARES)(pair[1])
    return Shard(whole("the shard", 1, shares)(pair[0]), shares)


def _goal(name: Any) -> Goal:
    if str(name) not in GOALS:
        raise InputError(f"the goal must be {' or '.join(GOALS)}, not {name!r}")
    return GOALS[str(name)]


def _width(value: Any) -> int | None:
    return None if isinstance(value, str) and value == "auto" else whole("the width", 1)(value)


def _pass_length(value: Any) -> Restart | int:
    return value if isinstance(value, Restart) else whole("the pass length", 1)(value)


@dataclass(frozen=True)
class Settings:
    """Where an option allows "auto", its method has decided."""

    method: Method = _setting(dump=lambda method: method.name, trait="method")
    order: str = _setting(  # the name of a scan, or "custom"
        option=Option(
            "--order ORDER",
            "auto; rows or columns, alone or with -top-right, -bottom-left or -bottom-right; "
            "or a file of cells.",
            as_given,
            default="auto",
        )
    )
    cells: tuple[int, ...] = _setting(load=tuple)  # the fill order
    seed: int = _setting(
        option=Option(
            "--seed N", "Seeds the shuffles. Default: a random one.", whole("the seed", 0, 2**64 - 1)
        )
    )
    by_corner: bool = _setting(True, trait="kind (sweep or solve)")  # otherwise one tree, as in `solve`
    corners: tuple[int, ...] | None = _setting(
        None,
        Option(
            "--corners 1,5-8", "Search only these corner placements.", numbers("a corner placement", 1, 24)
        ),
        load=tuple,
    )
    goal: Goal = _setting(
        SOLVE,
        Option(
            "--goal solve|score",
            "solve: look for a solution. score: the full board with the most matching joins.",
            _goal,
            default=SOLVE,
        ),
        dump=str,
        load=_goal,
    )
    find_all: bool = _setting(
        False, Option("--all", "Go on after the first solution, and count them all.", switch, default=False)
    )
    keep_solutions: int = _setting(
        KEPT_SOLUTIONS,
        Option(
            "--keep-solutions N",
            "With --all, write only the first N solutions.",
            whole("the solutions to keep", 0, MAX_KEPT_SOLUTIONS),
            default=KEPT_SOLUTIONS,
        ),
    )
    symmetry: bool = _setting(  # derive turns and copies; only with no clue and no passes
        False,
        Option("--no-symmetry", "Also search placements that are turns or copies of others.", switch, True),
    )
    restart: Restart | None = _setting(
        None,
        Option(
            "--restart N|never|auto",
            "Search in reshuffled passes of N placements. auto: 1e8 if the tree is too big to exhaust.",
            word_or(("auto", "never"), _pass_length),
            default="auto",
        ),
        dump=Restart.to_json,
        load=Restart.from_json,
        trait="pass length",
    )
    placements: int | None = _setting(
        None,
        Option(
            "--placements N",
            "The budget of each corner over the whole run, as in 1e9.",
            whole("the placement budget", 1),
        ),
        limit=True,
    )
    width: int | None = _setting(  # None: each invocation fits it to its time and memory
        None,
        Option(
            "--width N|auto",
            "For a score: the boards in the beam. Default: auto, which fits the time and the memory.",
            _width,
        ),
    )
    passes: int | None = _setting(
        None,
        Option("--passes N", "For a score: stop after N passes for each corner.", whole("the passes", 1)),
        limit=True,
    )
    target: int | None = _setting(
        None,
        Option("--target 466", "For a score: stop at a board that scores this much.", whole("the target", 1)),
        limit=True,
    )
    keep_boards: int | None = _setting(
        None,
        Option(
            "--keep-boards N",
            f"Keep the best N boards, for `e2par boards`. Default: {KEPT_BOARDS:,}.",
            whole("the boards to keep", 1, MAX_KEPT_BOARDS),
        ),
        limit=True,
    )
    shard: Shard | None = _setting(
        None,
        Option("--shard 2/3", "Search this machine's share only. `e2par merge` joins the shares.", _shard),
        load=_shard,
    )
    shares: int = _setting(1)  # that each tree is dealt into. A run with no `shard` searches them all
    # The trees that a merge took over, with their seeds. Symmetry derives the others from these.
    adopted: tuple[tuple[int, int], ...] = _setting((), load=lambda pairs: tuple(map(tuple, pairs)))
    start: Board | None = _setting(  # the board that `improve` began with
        None, load=lambda board: tuple(Clue(*clue) for clue in board), trait="starting board"
    )
    keep: bool = _setting(
        False,
        Option("--keep", "Hold the board's tiles in place, and only fill its gaps.", switch, False),
        trait="--keep",
    )
    region: tuple[int, int, int, int] | None = _setting(  # left, top, right and bottom, from 1
        None,
        Option(
            "--region 1,13-16,16", "Rebuild only this rectangle: two opposite cells, as column,row.", as_given
        ),
        load=tuple,
        trait="--region",
    )
    made_by: str = _setting("")  # a command that takes its settings from elsewhere than flags
    shuffle_first_pass: bool = _setting(True, trait="shuffling")
    shuffle_top_left: bool = _setting(True, trait="shuffling")

    def __post_init__(self) -> None:
        self.__dict__["goal"] = self.method.goal  # the option only chooses a method

    @property
    def in_passes(self) -> bool:
        """Each tree is walked again and again, with a new seed."""
        return self.restart is not None or not self.method.complete

    @property
    def pool_size(self) -> int:
        return self.keep_boards or KEPT_BOARDS

    @property
    def own_shares(self) -> frozenset[int]:
        return frozenset([self.shard.number] if self.shard else range(1, self.shares + 1))

    def traits(self, puzzle: Puzzle) -> list[tuple[str, object]]:
        """What runs must agree in before their counts are added, each with its name for a message."""
        return [
            ("puzzle", (puzzle.columns, puzzle.rows, puzzle.tiles)),
            ("clues", set(puzzle.clues)),
            ("goal", self.goal),
            *((f.metadata["trait"], getattr(self, f.name)) for f in fields(self) if f.metadata["trait"]),
            ("use of symmetry", self.symmetry and not self.by_corner),
            ("fill order", searched(puzzle, self.cells)),
        ]

    def to_json(self) -> dict[str, Any]:
        return _converted(vars(self), "dump")

    @classmethod
    def from_json(cls, stored: dict[str, Any], methods: Mapping[str, Method]) -> "Settings":
        """A setting that an older run lacks has its default."""
        return cls(**_converted(stored | {"method": methods[stored["method"]]}, "load"))


LIMITS = tuple(f.name for f in fields(Settings) if f.metadata["limit"])


def first_difference(ours: list[tuple[str, object]], theirs: list[tuple[str, object]]) -> str | None:
    return next((name for (name, one), (_, other) in zip(ours, theirs, strict=True) if one != other), None)


def _converted(values: dict[str, Any], way: str) -> dict[str, Any]:
    convert = {f.name: f.metadata[way] for f in fields(Settings)}
    return {name: None if value is None else convert[name](value) for name, value in values.items()}
