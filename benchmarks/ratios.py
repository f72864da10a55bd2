"""Reproduce the speed figures in docs/performance.md. Linux only; run it on a quiet machine.

    python benchmarks/ratios.py DATA [--baseline PROGRAM] [--against FOLDER]

DATA holds e2.txt, e2.clues, owen_08x08.txt and owen_10x10.txt, itself or under puzzles/.

search       As `kernels`, but each kernel makes four bare passes by rows, and nobody is charged for
             start-up. It goes by CPU time alone, so it also suits a busy machine.
kernels      The baseline and one e2par for each kernel all run at once on one core, so that they meet the
             same noise. e2par is charged all its CPU time: start-up, coordinator and worker. The baseline
             is charged what it reports, if it does, which leaves its start-up out. e2par chooses its own
             order. With --against, each kernel also runs from the e2par package in that folder.
start-up     CPU time: of `e2par --version`, and of all the processes of a sweep on 2 workers, until each
             worker has made a placement. Compile the bytecode first, as an installation does.
workers      A sweep on N workers, their start-up included, against N bare searches at once, without theirs.
coordinator  The CPU time of the main process while it draws the dashboard on a 120x40 terminal: in
             the first 30 s, from the first frame on, and then for as long again as --seconds says. One round.

The baseline is called as `PROGRAM PUZZLE CPU_SECONDS CLUES`, with a "tile column row rotation" line for
each clue. It searches by rows, and prints JSON with "placements". The default is the one in `e2par bench`.
"""

import argparse
import json
import os
import pty
import random
import select
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from e2par import load_puzzle
from e2par.bench.measure import cpu_name
from e2par.bench.workload import Classic, tree_to_time
from e2par.engines.batch.kernel_names import COMPILER, KERNELS
from e2par.engines.batch.plan import Plan, plan_of, search_for
from e2par.methods.backtrack.settings import AUTO_PASS
from e2par.methods.planning import settings_for
from e2par.puzzle.model import Clue, Puzzle
from e2par.search.order import scan
from e2par.search.trees import trees_of
from e2par.system import native
from e2par.workers.cpus import default_workers

Command = list[object]
CASES = {  # the command, the tiles and the clues
    "official": ("sweep", "e2.txt", None),
    "five-clues": ("sweep", "e2.txt", "e2.clues"),
    "owen-8x8": ("solve", "owen_08x08.txt", None),
    "owen-10x10": ("solve", "owen_10x10.txt", None),
}
AS_CLASSIC, AS_PASSES, AS_SEARCH = "--as-classic", "--as-passes", "--as-search"  # how it runs itself
PASSES = 4
EARLY_SECONDS = 30
# A sweep that ends when two leases of one placement are back. It imports nothing that e2par would not.
FIRST_PLACEMENTS = """
import os
from e2par.__main__ import main
from e2par.running import loop
from e2par.workers.pool import Pool, Returned

def poll(pool, timeout, poll=Pool.poll, back=[]):
    events = poll(pool, timeout)
    back += [event for event in events if isinstance(event, Returned)]
    if len(back) == 2:
        pool.close()
        print("{}", flush=True)
        os._exit(0)
    return [event for event in events if event not in back]

Pool.poll = poll
loop.PROGRESS_SECONDS = 1e9  # or on a busy machine the first frame comes before the first placement
main()
"""
STARTS = 9
DASHBOARD = b"\x1b[?1049h"  # the switch to the alternate screen


def with_clues(tiles: str, clues: str) -> Puzzle:
    given = tuple(Clue(*map(int, line.split())) for line in Path(clues).read_text().splitlines())
    return replace(load_puzzle(tiles), clues=given)


def be_classic(tiles: str, seconds: str, clues: str) -> None:
    contender = Classic(with_clues(tiles, clues))
    started, placements = time.process_time(), 0
    while (used := time.process_time() - started) < float(seconds):
        placements += contender.run(0.05)
    print(json.dumps({"placements": placements, "cpu_seconds": used}))


def be_passes(tiles: str, clues: str, kernel: str) -> None:
    puzzle = with_clues(tiles, clues)
    plan, started = Plan(puzzle, scan(puzzle, "rows")), time.process_time()
    placements = sum(search_for(plan, seed, kernel).step(AUTO_PASS) for seed in range(PASSES))
    print(json.dumps({"placements": placements, "cpu_seconds": time.process_time() - started}))


def be_search(tiles: str, seconds: str, clues: str) -> None:
    """The passes of a sweep, with nothing around them."""
    puzzle = load_puzzle(tiles, clues=clues)
    plans = [plan_of(tree) for tree in trees_of(puzzle, settings_for(puzzle, by_corner=True, order="rows"))]
    started, placements = time.monotonic(), 0
    while (used := time.monotonic() - started) < float(seconds):
        placements += search_for(random.choice(plans), random.getrandbits(53), KERNELS[0]).step(AUTO_PASS)
    print(json.dumps({"placements": placements, "seconds": used}))


def at_once(
    commands: list[Command], cpus: list[int], read: Callable = json.loads
) -> Iterator[tuple[dict, float]]:
    """Each command's output, and the CPU seconds of it and of the children that it waited for."""
    running = [
        subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, cpus),
        )
        for command in commands
    ]
    try:
        for process in running:
            output = process.stdout.read()
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                sys.exit(f"this failed: {' '.join(process.args)}")
            yield read(output), usage.ru_utime + usage.ru_stime
    finally:
        for process in running:
            process.terminate()
            process.wait()


def spread(values: list[float], style: str) -> str:
    return f"{median(values):{style}} ({min(values):{style}} to {max(values):{style}})"


class Experiments:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.runs = options, scratch, count(1)
        self.data = options.data / "puzzles" if (options.data / "puzzles").is_dir() else options.data

    def e2par(self, case: str, seconds: float, workers: int, *more: object) -> Command:
        verb, tiles, clues = CASES[case]
        number = next(self.runs)
        return [
            *(sys.executable, "-m", "e2par", verb, self.data / tiles, "--order", "rows", "--json"),
            *("--time", seconds, "--workers", workers, "--seed", number, "--out", self.scratch / str(number)),
            *(["--clues", self.data / clues] if clues else []),
            *(["--all", "--no-symmetry"] if verb == "solve" else []),
            *more,
        ]

    def baseline(self, case: str) -> Command:
        """Beside a sweep, it searches one corner placement."""
        verb, tiles, clues = CASES[case]
        puzzle = load_puzzle(self.data / tiles, clues=clues and self.data / clues)
        given = tree_to_time(puzzle)[0].clues if verb == "sweep" else puzzle.clues
        (self.scratch / "clues").write_text("".join(" ".join(map(str, clue)) + "\n" for clue in given))
        program = self.options.baseline
        start = [program.resolve()] if program else [sys.executable, __file__, AS_CLASSIC]
        return [*start, self.data / tiles, self.options.seconds, self.scratch / "clues"]

    def search(self) -> None:
        def passes(case: str, kernel: str) -> Command:
            return [
                sys.executable,
                __file__,
                AS_PASSES,
                self.data / CASES[case][1],
                self.scratch / "clues",
                kernel,
            ]

        self.table({kernel: partial(passes, kernel=kernel) for kernel in self.options.kernels}, whole=False)

    def kernels(self) -> None:
        def run(start: Command, kernel: str, case: str) -> Command:
            seconds = self.options.seconds * (1 + len(columns))  # of the clock, as they share a core
            return [*start, *self.e2par(case, seconds, 1, "--kernel", kernel, "--order", "auto")]

        kernels, other = self.options.kernels, self.options.against
        columns = {kernel: partial(run, [], kernel) for kernel in kernels}
        if other:
            start: Command = ["env", f"PYTHONPATH={other.resolve()}"]
            columns |= {f"{kernel}, other": partial(run, start, kernel) for kernel in kernels}
        self.table(columns, whole=True)

    def table(self, columns: dict[str, Callable[[str], Command]], whole: bool) -> None:
        print(f"\n| Puzzle | Baseline, M/s | {' | '.join(columns)} |\n|{' --- |' * (2 + len(columns))}")
        for case in self.options.cases:
            baselines, ratios = [], [[] for _ in columns]
            for _ in range(self.options.rounds):
                commands = [self.baseline(case), *(command(case) for command in columns.values())]
                (theirs, cpu), *ours = at_once(commands, native.allowed_cpus()[:1])
                baselines.append(theirs["placements"] / theirs.get("cpu_seconds", cpu))
                for rounds, (result, cpu) in zip(ratios, ours, strict=True):
                    rounds.append(
                        result["placements"] / (cpu if whole else result["cpu_seconds"]) / baselines[-1]
                    )
            cells = " | ".join(spread(rounds, ".2f") for rounds in ratios)
            print(f"| {case} | {median(baselines) / 1e6:.0f} | {cells} |", flush=True)

    def start_up(self) -> None:
        def sweep() -> Command:
            arguments = self.e2par("five-clues", 60, 2, "--order", "auto", "--placements", 1)[3:]
            return [sys.executable, "-c", FIRST_PLACEMENTS, *arguments]

        print()
        for name, command in (
            ("Python alone", lambda: [sys.executable, "-c", "pass"]),
            ("e2par --version", lambda: [sys.executable, "-m", "e2par", "--version"]),
            ("A sweep, to its first placements,", sweep),
        ):
            times = [
                cpu for _ in range(STARTS) for _, cpu in at_once([command()], native.allowed_cpus(), bytes)
            ]
            print(f"{name} takes {spread(times, '.3f')} CPU seconds.", flush=True)

    def workers(self) -> None:
        workers, seconds, shares = self.options.workers, self.options.seconds, []
        alone = [sys.executable, __file__, AS_SEARCH, self.data / "e2.txt", seconds, self.data / "e2.clues"]

        def rate(commands: list[Command]) -> float:
            return sum(
                run["placements"] / run["seconds"] for run, _ in at_once(commands, native.allowed_cpus())
            )

        for number in range(self.options.rounds):
            rivals = {"sweep": [self.e2par("five-clues", seconds, workers)], "bare": [alone] * workers}
            rates = {name: rate(rivals[name]) for name in sorted(rivals, reverse=bool(number % 2))}
            shares.append(rates["sweep"] / rates["bare"])
        print(f"\n{workers} workers make {spread(shares, '.1%')} of as many bare searches.", flush=True)

    def coordinator(self) -> None:
        windows = (EARLY_SECONDS, self.options.seconds)
        command = list(map(str, self.e2par("five-clues", sum(windows) + 10, 2)))
        pid, terminal = pty.fork()
        if not pid:
            termios.tcsetwinsize(0, (40, 120))
            os.execve(command[0], command, os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"})

        def read_for(seconds: float) -> bytes:
            end, output = time.monotonic() + seconds, b""
            with suppress(OSError):  # the program has ended
                while (left := end - time.monotonic()) > 0:
                    output += (
                        os.read(terminal, 1 << 16) if select.select([terminal], [], [], left)[0] else b""
                    )
            return output

        process, output, shares = psutil.Process(pid), b"", []
        while DASHBOARD not in output and process.status() != psutil.STATUS_ZOMBIE:
            output += read_for(0.05)
        opening = sum(process.cpu_times()[:2])
        for seconds in windows if DASHBOARD in output else ():
            before = sum(process.cpu_times()[:2])
            read_for(seconds)
            shares.append((sum(process.cpu_times()[:2]) - before) / seconds)
        with suppress(OSError):
            os.write(terminal, b"q")
        read_for(60)
        os.close(terminal)
        if os.waitpid(pid, 0)[1] or not shares:
            sys.exit(f"this failed, or drew no dashboard: {' '.join(command)}")
        print(
            f"\nWith 2 workers, the coordinator and dashboard take {opening:.2f} CPU seconds before the "
            f"first frame, {shares[0]:.2%} of a core in the {EARLY_SECONDS} s from then, "
            f"and {shares[1]:.2%} in the next {self.options.seconds:g} s."
        )


def main() -> None:
    parts = ("search", "kernels", "start-up", "workers", "coordinator")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--baseline", type=Path, metavar="PROGRAM")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="that holds another e2par, built")
    parser.add_argument("--seconds", type=float, default=20, help="for each process in a round (20)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=default_workers())
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=KERNELS)
    options = parser.parse_args()
    if options.against and not (options.against / "e2par").is_dir():
        parser.error(f"{options.against} holds no e2par package")
    print(f"{cpu_name()}, {COMPILER}. The median of {options.rounds} rounds, and their range.")
    with TemporaryDirectory() as scratch:
        experiments = Experiments(options, Path(scratch))
        for part in options.only:
            getattr(experiments, part.replace("-", "_"))()


ROLES = {AS_CLASSIC: be_classic, AS_PASSES: be_passes, AS_SEARCH: be_search}

if __name__ == "__main__":
    if role := ROLES.get("".join(sys.argv[1:2])):
        role(*sys.argv[2:])
    else:
        main()
