"""Reproduce the figures in docs/internals/platforms.md, after .ci/windows has installed the Windows wheel.

    (source .ci/wine/wine.sh; python benchmarks/wine.py DATA [PYTHON...])

DATA holds puzzles/owen_06x06.txt and puzzles/e2.txt. Each PYTHON is another build to time, such as a wheel's.

counts  The search of the 6x6 is killed twice and resumed twice, on the systems in each row.
speed   Each engine's AVX2 kernel, by CPU time. Every build runs at once on one core, to meet the same noise.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

PUBLISHED = {"placements": 69_284_103, "solutions": 260}
ROUTES = [("wine", "wine", "wine"), ("linux", "wine", "linux"), ("wine", "linux", "wine")]

LEG = """
import json, os, sys, e2par
from e2par.runs import coordinator
from e2par.running import loop
from e2par.folder.reading import read_summary
from e2par.workers.pool import Pool
coordinator.SAVE_SECONDS = loop.PROGRESS_SECONDS = Pool.job_seconds = 0.01  # the whole search takes a second
tiles, out, fatal = sys.argv[1:]

def progress(summary):
    if read_summary(summary.run).placements > float(fatal):
        os.kill(os.getpid(), 9)

options = {"workers": 2, "kernel": "portable", "progress": progress}
if os.path.exists(out):
    summary = e2par.resume(out, **options)
else:
    plain = {"order": "rows", "symmetry": False, "find_all": True}
    summary = e2par.solve(e2par.load_puzzle(tiles), out=out, **plain, **options)
print(json.dumps(summary.to_json()))
"""

SEARCH = """
import sys, time, e2par
from e2par.engines.batch.plan import plan_of, search_for
from e2par.engines.beam.search import Beam
from e2par.methods.planning import settings_for
from e2par.search.trees import trees_of
puzzle = e2par.load_puzzle(sys.argv[1])
plan = plan_of(trees_of(puzzle, settings_for(puzzle, by_corner=True, order="rows"))[0])
print("ready", flush=True)
sys.stdin.read()
started = time.process_time()
if sys.argv[2] == "beam":
    placements = Beam(puzzle, 300_000, 1).step(10**12)
else:
    placements = sum(search_for(plan, seed, "avx2").step(10**8) for seed in range(12))
print(placements / (time.process_time() - started))
"""


def start(python, program, *arguments):
    environment = dict(os.environ)
    if python != "linux":
        environment.pop("PYTHONPATH", None)
    wine = ["wine", f"{os.environ['E2PAR_WINDOWS']}/venv/Scripts/python.exe"]
    command = [*{"wine": wine, "linux": [sys.executable]}.get(python, [python]), "-c", program]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*command, *map(str, arguments)], env=environment, text=True, **pipes)


def counts(tiles, route):
    from e2par import read_run

    with TemporaryDirectory() as folder:
        out, kills = Path(folder, "a run, größer"), []
        for system, fatal in zip(route, (1e7, 3e7, "inf"), strict=True):
            output, errors = start(system, LEG, tiles, out, fatal).communicate()
            assert bool(output) == (fatal == "inf") and not errors, errors
            kills.append(read_run(out).summary.placements)
    found = {name: json.loads(output)[name] for name in PUBLISHED}
    print(f"{' > '.join(route):<20} killed at {kills[0]:,} and {kills[1]:,}: {found}")
    assert found == PUBLISHED and kills[0] < kills[1] < kills[2]


def speed(tiles, engine, pythons):
    print(engine)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rounds = []
    for _ in range(3):
        running = [start(python, SEARCH, tiles, engine) for python in pythons]
        for process in running:
            assert process.stdout.readline(), process.stderr.read()
        for process in running:
            process.stdin.close()
        rounds.append([float(process.stdout.read()) for process in running])
    for index, python in enumerate(pythons):
        ratios = [rates[index] / rates[0] for rates in rounds]
        rate = median(rates[index] for rates in rounds) / 1e6
        print(f"{rate:6.1f} M/s {median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f}) {python}")


if __name__ == "__main__":
    if len(sys.argv) < 2 or "E2PAR_WINDOWS" not in os.environ:
        sys.exit(__doc__)
    puzzles = Path(sys.argv[1], "puzzles").resolve()
    for route in ROUTES:
        counts(puzzles / "owen_06x06.txt", route)
    for engine in ("backtracker", "beam"):
        speed(puzzles / "e2.txt", engine, ["linux", "wine", *sys.argv[2:]])
