"""A benchmark's figures, as JSON and back."""

import json
import platform
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from statistics import quantiles
from typing import Any, NamedTuple, Self

from e2par.bench.workload import Entry
from e2par.engines.opencl import Device
from e2par.formats.source import read_source
from e2par.puzzle.model import Puzzle

JSON_FORMAT = 1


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
    rate: Spread  # placements per CPU second on a core; per second of the clock for a device or workers
    ratio: Spread | None  # to the classic backtracker, or to one worker. None for a beam

    def to_json(self) -> dict[str, Any]:
        return {"rate": self.rate._asdict(), "ratio": self.ratio and self.ratio._asdict()}


@dataclass
class DeviceCheck:
    """As far as the device got."""

    device: Device
    engines: dict[Entry, Speed] = field(default_factory=dict)
    geometry: dict[str, Any] | None = None
    failure: str | None = None

    def to_json(self) -> dict[str, Any]:
        return self.device._asdict() | {"geometry": self.geometry, "failure": self.failure}


class Saved(NamedTuple):
    """What a comparison needs of an earlier result."""

    origin: str
    rates: dict[object, float]  # medians: by engine and processor, kernel and workers, or None (classic)


@dataclass(frozen=True)
class Bench:
    version: str
    cpu: str
    cpus: int  # that this process may use
    compiler: str
    puzzle: Puzzle
    small_tree: bool
    signature: int
    classic: Spread
    engines: dict[Entry, Speed]
    scaling_kernel: str
    scaling: dict[int, Speed]  # by the number of workers
    devices: Sequence[DeviceCheck] = ()
    saved: Saved | None = None
    system: str = field(default_factory=lambda: platform.platform(aliased=True))
    date: str = field(default_factory=lambda: time.strftime("%Y-%m-%d"))

    def change(self, line: Entry | int | None) -> float | None:
        """A rate over the saved one, if both measured it: an entry's, so many workers', or the classic's."""
        rates = self.saved.rates if self.saved else {}
        if isinstance(line, Entry):
            rate, before = self.engines[line].rate, rates.get((line.engine, line.runs_on))
        elif line:
            rate, before = self.scaling[line].rate, rates.get((self.scaling_kernel, line))
        else:
            rate, before = self.classic, rates.get(None)
        return before and rate.median / before

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints, and that `read_saved` reads."""

        def change(line: Entry | int | None) -> dict[str, float]:
            return {} if (ratio := self.change(line)) is None else {"change": ratio}

        def about(entry: Entry) -> dict[str, Any]:
            device = entry.device.id if entry.device else None
            return {"engine": entry.engine, "goal": entry.goal, "on": entry.runs_on, "device": device}

        figures = {entry: speed.to_json() | change(entry) for entry, speed in self.engines.items()}
        kernels = [entry for entry in figures if entry.backtracks and not entry.device]
        return {
            "format": JSON_FORMAT,
            "signature": self.signature,
            "version": self.version,
            "cpu": self.cpu,
            "cpus": self.cpus,
            "system": self.system,
            "date": self.date,
            "compiler": self.compiler,
            "puzzle": {"name": self.puzzle.name, "digest": _digest(self.puzzle)},
            "classic": {"rate": self.classic._asdict()} | change(None),
            "kernels": [{"kernel": entry.kernel} | figures[entry] for entry in kernels],
            "engines": [about(entry) | figures[entry] for entry in figures],
            "devices": [check.to_json() for check in self.devices],
            "scaling_kernel": self.scaling_kernel,
            "scaling": [{"workers": n} | s.to_json() | change(n) for n, s in self.scaling.items()],
        }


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
    version, cpu, compiler = (field(data, name, str) for name in ("version", "cpu", "compiler"))
    rates: dict[object, float] = {None: rate(field(data, "classic", dict))}
    for line in field(data, "engines", list):
        rates |= {(field(line, "engine", str), field(line, "on", str)): rate(line)}
    for line in field(data, "scaling", list):
        rates[field(data, "scaling_kernel", str), field(line, "workers", int)] = rate(line)
    if field(field(data, "puzzle", dict), "digest", str) != _digest(puzzle):
        raise source.error("this result is of other tiles or clues; give the PUZZLE and --clues that it used")
    return Saved(f"{path}: e2par {version}, {cpu}, {compiler}", rates)


def _digest(puzzle: Puzzle) -> str:
    numbers = [puzzle.columns, *(n for group in (*puzzle.tiles, *sorted(puzzle.clues)) for n in group)]
    return blake2b(" ".join(map(str, numbers)).encode(), digest_size=8).hexdigest()
