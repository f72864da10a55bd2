"""Forecasts from `estimate --goal score`, against the real median CPU time of `solve --goal score --target`.

    python benchmarks/forecast_calibration.py --minutes 30 [--official TILES] [--log FILE]

The cases are generated 16x16s and, with the official tiles, both clue sets. Each gets estimates, and then
runs in turn with the others until the time is spent. One run gives the first time to every score up to its
target. It stops once it has passed the scores that are judged, or has taken 3 times their forecasts, so a
median may be known only to be above a bound. Run it again with the same log to add runs, and with --minutes 0
for the table alone. Delete the log when the beam or the machine changes.

Runs have --workers each (1), and as many go side by side as the CPUs allow, each with --memory (2G).
"""

import argparse
import json
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from math import inf
from pathlib import Path
from statistics import median_high, median_low
from tempfile import TemporaryDirectory
from time import monotonic

import e2par
from e2par.workers.cpus import default_workers

FACTOR = 3
FEWEST_RUNS = 3  # for a verdict


def cases(options: argparse.Namespace) -> dict[str, e2par.Puzzle]:
    found = {f"generated {seed}": e2par.generate(16, 16, seed=seed)[0] for seed in options.generated}
    for clues in ("centre", "official") if options.official else ():
        found[f"official, {clues}"] = e2par.load_puzzle(options.official, clues=clues)
    return found


class Calibration:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.cases = options, cases(options)
        self.log = list(map(json.loads, options.log.read_text().splitlines())) if options.log.exists() else []
        self.resources = {"goal": "score", "workers": options.workers, "memory": options.memory}
        self.lock = threading.Lock()

    def logged(self, case: str, kind: str) -> list[dict]:
        return [entry for entry in self.log if (entry["case"], entry["kind"]) == (case, kind)]

    def note(self, **entry: object) -> None:
        with self.lock, self.options.log.open("a") as file:
            self.log.append(entry)
            print(json.dumps(entry), file=file)

    def judged(self, estimate: dict) -> dict[int, dict[str, float]]:
        least, most = self.options.between
        times = {each["score"]: each["cpu_seconds"] for each in estimate["scores"]}
        return {score: time for score, time in times.items() if least <= time["estimate"] <= most}

    def estimate(self, case: str, seed: int) -> None:
        result = e2par.estimate(self.cases[case], seconds=self.options.estimate, seed=seed, **self.resources)
        self.note(case=case, kind="estimate", **result.to_json())

    def run(self, case: str, seed: int, deadline: float) -> None:
        wanted = [item for each in self.logged(case, "estimate") for item in self.judged(each).items()]
        if not wanted or monotonic() > deadline:
            return
        stop, first, reached = threading.Event(), {}, [0.0]

        def progress(summary: e2par.Summary) -> None:
            # A time limit would change the widths. The clock stands in for CPU time not yet booked.
            reached[0] = summary.seconds * self.options.workers
            open_ = [time["estimate"] for score, time in wanted if score > summary.best_score]
            if reached[0] > 1.1 * FACTOR * max(open_, default=inf) or monotonic() > deadline:
                stop.set()

        with TemporaryDirectory() as scratch:
            target = max(score for score, _ in wanted)
            options = {"target": target, "seed": seed, "out": scratch, "progress": progress, "stop": stop}
            summary = e2par.solve(self.cases[case], **options, **self.resources)
        cpu_a_second = summary.cpu_seconds / summary.seconds
        until = reached[0] / self.options.workers if stop.is_set() else summary.seconds
        for record in summary.records:
            if record.seconds <= until:  # a later board is of a pass that was cut short
                first[record.worth] = record.seconds * cpu_a_second
        self.note(case=case, kind="run", seed=seed, first=list(first.items()), until=until * cpu_a_second)

    def work(self) -> None:
        options = self.options
        deadline = monotonic() + 60 * options.minutes
        side_by_side = max(default_workers() // options.workers, 1)
        done = {(entry["case"], entry["kind"], entry["seed"]) for entry in self.log}
        seeds = range(1, 1 + options.estimates)
        missing = [(c, seed) for seed in seeds for c in self.cases if (c, "estimate", seed) not in done]
        last = max((seed for _, kind, seed in done if kind == "run"), default=1000)
        runs = ((case, seed) for seed in count(last + 1) for case in self.cases)

        def keep_running(_: int) -> None:
            while monotonic() < deadline:
                with self.lock:
                    case, seed = next(runs)
                self.run(case, seed, deadline)

        with ThreadPoolExecutor(side_by_side) as threads:
            list(threads.map(lambda job: monotonic() < deadline and self.estimate(*job), missing))
            if any(self.judged(entry) for entry in self.log if entry["kind"] == "estimate"):
                list(threads.map(keep_running, range(side_by_side)))

    def real_median(self, case: str, score: int) -> tuple[float, float, int]:
        """Its least and greatest value, and the runs. One that was stopped early only bounds its time."""
        bounds = []
        for run in self.logged(case, "run"):
            if (took := min((at for worth, at in run["first"] if worth >= score), default=None)) is not None:
                bounds.append((took, took))
            else:
                bounds.append((run["until"], inf))
        if not bounds:
            return 0, inf, 0
        low, high = ((median_low(side) * median_high(side)) ** 0.5 for side in zip(*bounds, strict=True))
        return low, high, len(bounds)

    def table(self) -> Iterator[str]:
        yield f"{'case':20}{'score':>6}{'forecast':>10}{'interval':>16}{'real median':>16}{'runs':>6}"
        verdicts = []
        for case in self.cases:
            for estimate in self.logged(case, "estimate"):
                for score, time in self.judged(estimate).items():
                    forecast, low, high = time["estimate"], time["low"], time["high"]
                    least, most, runs = self.real_median(case, score)
                    near = verdict(least, most, forecast / FACTOR, forecast * FACTOR)
                    verdicts += [(near, verdict(least, most, low, high))] * (runs >= FEWEST_RUNS)
                    real = f"{least:.0f}" + ("" if least == most else f" to {most:.0f}")
                    interval = f"{low:.0f} to {high:.0f}"
                    yield f"{case:20}{score:6}{forecast:10.0f}{interval:>16}{real:>16}{runs:6}  {near}"
        names = f"Within {FACTOR} times the forecast", "Inside its 90% interval"
        for name, column in zip(names, zip(*verdicts, strict=True), strict=False):
            yield f"{name}: {column.count('yes')} yes, {column.count('no')} no, {column.count('open')} open"
        yield f"Times are CPU seconds. A row counts with {FEWEST_RUNS} runs; a median of few is itself noisy."


def verdict(least: float, most: float, low: float, high: float) -> str:
    return "yes" if low <= least and most <= high else "no" if most < low or least > high else "open"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--official", type=Path, help="the official tile file")
    parser.add_argument("--generated", type=int, nargs="*", default=[2001, 2002], metavar="SEED")
    parser.add_argument("--log", type=Path, default=Path("forecast-calibration.jsonl"))
    parser.add_argument("--estimates", type=int, default=3, help="for each case")
    parser.add_argument("--estimate", type=float, default=20, metavar="SECONDS", help="of each")
    parser.add_argument("--between", type=float, nargs=2, default=(30, 300), help="the forecasts to judge")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--memory", default="2G")
    calibration = Calibration(parser.parse_args())
    calibration.work()
    print(*calibration.table(), sep="\n")


if __name__ == "__main__":
    main()
