"""A benchmark's figures, as JSON and back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from statistics import quantiles
from typing import Any, NamedTuple, Self, TypeVar

from e2par.formats.source import read_source
from e2par.puzzle.model import Puzzle

JSON_FORMAT = 1
K = TypeVar("K")


class Spread(NamedTuple):
    """The median of the rounds, and their quartiles."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, rounds: Sequence[float]) -> Self:
        low, median, high = quantiles(rounds, method="inclusive")
        return cls(median, low, high)


class Speed(NamedTuple):
    rate: Spread  # placements per CPU second for a kernel; per second of the clock for workers
    ratio: Spread  # round by round: to the classic backtracker, or to one worker

    def to_json(self) -> dict[str, Any]:
        return {"rate": self.rate._asdict(), "ratio": self.ratio._asdict()}


@dataclass(frozen=True)
class Saved:
    """What a comparison needs of an earlier result."""

    file: str
    version: str
    cpu: str
    compiler: str
    classic: float
    kernels: dict[str, float]  # median rates
    scaling_kernel: str
    scaling: dict[int, float]


@dataclass(frozen=True)
class Bench:
    version: str
    cpu: str
    cpus: int  # that this process may use
    compiler: str
    puzzle: Puzzle
    small_tree: bool
    signature: int
    seconds: float
    classic: Spread
    kernels: dict[str, Speed]
    scaling_kernel: str
    scaling: dict[int, Speed]  # by the number of workers
    saved: Saved | None = None

    def changes(self) -> tuple[dict[str, float], dict[int, float]]:
        """Each rate over the saved one, for the kernels and the numbers of workers that both measured."""
        if not self.saved:
            return {}, {}
        alike = self.saved.scaling_kernel == self.scaling_kernel
        classic = {"classic": self.classic.median / self.saved.classic}
        scaling = _changes(self.scaling, self.saved.scaling) if alike else {}
        return classic | _changes(self.kernels, self.saved.kernels), scaling

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, and that `read_saved` reads."""
        puzzle, (kernels, scaling) = self.puzzle, self.changes()

        def change(changes: Mapping[K, float], key: K) -> dict[str, float]:
            return {"change": changes[key]} if key in changes else {}

        names = ("file", "version", "cpu", "compiler")
        compared = {"compared": {name: getattr(self.saved, name) for name in names}} if self.saved else {}
        return {
            "format": JSON_FORMAT,
            "signature": self.signature,
            "version": self.version,
            "cpu": self.cpu,
            "cpus": self.cpus,
            "compiler": self.compiler,
            "seconds": round(self.seconds, 3),
            "puzzle": {
                "name": puzzle.name,
                "columns": puzzle.columns,
                "rows": puzzle.rows,
                "digest": _digest(puzzle),
                "small_tree": self.small_tree,
            },
            "classic": {"rate": self.classic._asdict()} | change(kernels, "classic"),
            "kernels": [{"kernel": k} | s.to_json() | change(kernels, k) for k, s in self.kernels.items()],
            "scaling_kernel": self.scaling_kernel,
            "scaling": [{"workers": n} | s.to_json() | change(scaling, n) for n, s in self.scaling.items()],
        } | compared


def read_saved(path: str | Path, puzzle: Puzzle) -> Saved:
    """A saved `--json` result. It must be of the same tiles and clues, since rates depend on them."""
    source = read_source(path)
    advice = "save one with: e2par bench --json > FILE"

    def field(parent: Any, name: str, kind: Any) -> Any:
        value = parent.get(name) if isinstance(parent, dict) else None
        if not isinstance(value, kind) or isinstance(value, bool):
            raise source.error(f"this is not a result of bench: its {name!r} is missing or wrong; {advice}")
        return value

    def rate(entry: Any) -> float:
        median = field(field(entry, "rate", dict), "median", int | float)
        if not 1 <= median < 1e18:
            raise source.error("a rate is out of range: it must be from 1 to 1e18 placements a second")
        return float(median)

    try:
        data = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise source.error(f"this is not JSON; {advice}", getattr(error, "lineno", None)) from None
    if field(data, "format", int) != JSON_FORMAT:
        raise source.error(f"this result is in another format; this version reads format {JSON_FORMAT}")
    saved = Saved(
        str(path),
        field(data, "version", str),
        field(data, "cpu", str),
        field(data, "compiler", str),
        rate(field(data, "classic", dict)),
        {field(entry, "kernel", str): rate(entry) for entry in field(data, "kernels", list)},
        field(data, "scaling_kernel", str),
        {field(entry, "workers", int): rate(entry) for entry in field(data, "scaling", list)},
    )
    if field(field(data, "puzzle", dict), "digest", str) != _digest(puzzle):
        raise source.error("this result is of other tiles or clues; give the PUZZLE and --clues that it used")
    return saved


def _changes(now: Mapping[K, Speed], before: Mapping[K, float]) -> dict[K, float]:
    return {key: speed.rate.median / before[key] for key, speed in now.items() if key in before}


def _digest(puzzle: Puzzle) -> str:
    numbers = [puzzle.columns, *(n for group in (*puzzle.tiles, *sorted(puzzle.clues)) for n in group)]
    return blake2b(" ".join(map(str, numbers)).encode(), digest_size=8).hexdigest()
