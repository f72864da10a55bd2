"""A run keeps to its time, its share of the machine, and its promise of equal effort."""

import json
import subprocess
import sys
from collections import deque
from threading import Event

import pytest
from runs.support import ENDLESS, Inline, command, e2par_json, puzzle_file

import e2par
from e2par.engines import engine_named, opencl
from e2par.engines.beam.search import Beam
from e2par.engines.protocol import Course, Processor
from e2par.folder.reading import load
from e2par.methods.planning import settings_for
from e2par.running import invocation, loop
from e2par.runs.coordinator import Coordinator, Lend, Tick
from e2par.runs.lease import Result
from e2par.runs.ledger import Ledger
from e2par.runs.schedule import Terms
from e2par.runs.sharding import open_shares
from e2par.search.trees import trees_of
from e2par.system import clocks, native
from e2par.system.memory import free_memory
from e2par.workers.driver import Device, Joined, Returned

GIB = 1 << 30


@pytest.fixture
def taken(inline, monkeypatch):
    """What the last invocation took of a machine with 8 CPUs, 16 GiB free and one GPU."""
    seen = {}

    def open_driver(workers, kernel, scheduler, **options):
        seen.update(options, workers=workers)
        return Inline()

    def conduct(store, driver, terms, **options):
        seen["memory"] = terms.memory
        return loop.conduct(store, driver, terms, **options)

    monkeypatch.setattr(invocation, "open_driver", open_driver)
    monkeypatch.setattr(invocation, "conduct", conduct)
    monkeypatch.setattr(invocation, "default_workers", lambda: 8)
    monkeypatch.setattr(invocation, "free_memory", lambda: 16 * GIB)
    monkeypatch.setattr(native, "memory_quota", lambda: float("inf"))
    monkeypatch.setattr(opencl, "choose", lambda gpu, ids: ["a card"])
    return seen


def start(**resources):
    e2par.solve(ENDLESS, goal="score", width=2, passes=1, out="run", **resources)


def go_on(**resources):
    e2par.resume("run", passes=e2par.read_run("run").summary.passes + 1, **resources)


def test_resume_keeps_the_resources_until_they_are_given_again(taken):
    spared = {"workers": 3, "memory": GIB, "nice": True, "pin": False, "gpu": True, "devices": ()}
    start(**spared)
    go_on()
    assert taken == spared
    go_on(workers=5, nice=False, devices=[1])
    go_on()
    assert taken == spared | {"workers": 5, "nice": False, "gpu": False, "devices": [1]}


@pytest.mark.parametrize("workers", [0, 12])
def test_resources_that_do_not_fit_give_way_to_the_defaults_and_are_not_forgotten(
    taken, monkeypatch, workers
):
    def no_gpu(gpu, ids):
        raise e2par.InputError("OpenCL has no GPU")

    start(workers=workers, memory=20 * GIB, gpu=True)
    with monkeypatch.context() as smaller:
        smaller.setattr(opencl, "choose", no_gpu)
        go_on()
    assert (taken["workers"], taken["memory"], taken["gpu"]) == (8, 8 * GIB, False)
    monkeypatch.setattr(invocation, "default_workers", lambda: 16)
    monkeypatch.setattr(invocation, "free_memory", lambda: 64 * GIB)
    go_on()
    assert (taken["workers"], taken["memory"], taken["gpu"]) == (workers, 20 * GIB, True)


def test_the_command_line_keeps_and_withdraws_resources(tmp_path):
    e2par_json(f"solve {puzzle_file(ENDLESS)} --placements 1 --out run --workers 1 --nice")
    e2par_json("resume run --placements 1e4")
    assert load(tmp_path / "run")[1].resources == {"workers": 1, "nice": True}
    e2par_json("resume run --placements 1e5 --no-nice")
    assert load(tmp_path / "run")[1].resources == {"workers": 1, "nice": False}


@pytest.mark.skipif(sys.platform == "win32", reason="these are files of Linux's")
@pytest.mark.parametrize(
    "files",
    [
        {
            "memory.max": 3000,
            "memory.current": 900,
            "memory.stat": "anon 5\ninactive_file 300\nactive_file 100",
        },
        {"a/memory.high": 2600, "a/memory.current": 100, "a/b/memory.max": "max", "a/b/memory.current": 50},
        {"memory/memory.limit_in_bytes": 2900, "memory/memory.usage_in_bytes": 500}
        | {"memory/memory.stat": "inactive_file 7\ntotal_inactive_file 100"},
    ],
)
def test_free_memory_keeps_to_a_containers_limit(files, tmp_path, monkeypatch):
    monkeypatch.setattr(native, "ROOT", tmp_path)
    assert free_memory() > 2500
    for name, text in {"../../../proc/self/cgroup": "0::/a/b", **files}.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    assert free_memory() == 2500


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")
def test_the_widest_beam_under_ulimit_loses_no_worker():
    def capped(line):
        words = ["sh", "-c", f'ulimit -v {140 << 10} && exec "$@"', "sh", *command(line)]
        return subprocess.run(words, capture_output=True, text=True, timeout=100)

    line = f"solve {puzzle_file(ENDLESS)} --goal score --workers 1 --time 1s --json --width"
    refused = capped(f"{line} 1e7")
    widest = refused.stderr.partition("the widest that fits is ")[2].partition(".")[0]
    assert refused.returncode == 2 and widest, refused.stderr
    assert json.loads(capped(f"{line} {widest}").stdout)["workers_lost"] == 0


class FakeTime:
    """Each poll takes a second. An idle one takes `idle`."""

    def __init__(self, monkeypatch, idle):
        self.now, poll = 0.0, Inline.poll

        def timed(driver, timeout):
            busy = driver.jobs or driver.joining
            self.now += 1 if busy else idle
            return poll(driver, timeout) if busy else []

        monkeypatch.setattr(Inline, "poll", timed)
        monkeypatch.setattr(Inline, "round_trip", 1e-9)
        for module in (clocks, loop):
            monkeypatch.setattr(module, "monotonic", lambda: self.now)


def test_a_pause_uses_none_of_the_time_and_is_saved(inline, monkeypatch):
    fake, pause, at_rest = FakeTime(monkeypatch, idle=1), Event(), []

    def progress(summary):
        (pause.set if 3 <= fake.now < 100 else pause.clear)()
        if fake.now == 50:
            at_rest.extend([summary.placements, e2par.read_run("run").summary.placements])

    summary = e2par.sweep(ENDLESS, seconds=10, pause=pause, progress=progress, out="run")
    assert 10 <= summary.seconds <= 11 and fake.now > 105
    assert at_rest[0] == at_rest[1] > 0


def test_a_suspended_job_uses_none_of_the_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(clocks, "monotonic", lambda: now[0])
    monkeypatch.setattr(clocks, "thread_time", lambda: 0.0)
    clock = clocks.Stopwatch(7.0)
    for wait in (0.25, 3600, 0.25):
        now[0] += wait
        clock()
    now[0] += 10  # as in a slow callback
    clock.count_wait()
    assert clock() == 17.5


def test_a_pass_that_was_held_past_its_time_is_not_narrowed(monkeypatch):
    now, engine = [0.0], engine_named("beam")
    monkeypatch.setattr(clocks, "monotonic", lambda: now[0])
    monkeypatch.setattr("e2par.engines.beam.engine.STEP", 5000)
    settings = settings_for(ENDLESS, by_corner=False, goal="score")
    course = Course(trees_of(ENDLESS, settings)[0], engine.walk(settings, 2000), seconds=100)
    walker, step = engine.start(course, Processor("portable")), Beam.step

    def timed(beam, budget):
        now[0] += 1
        return step(beam, budget)

    monkeypatch.setattr(Beam, "step", timed)
    while not walker.ended:
        walker.step(1)
        now[0] += 3600
    assert now[0] > 10 * 3600 and not walker.cut_short


@pytest.mark.parametrize("seconds", [13, 30, 47])
@pytest.mark.parametrize(
    ("rates", "spread"), [([4e7], 0.2), ([4e7, 4e7], 0.1), ([3e8] * 4 + [1e8] * 4, 0.02), ([4e10], None)]
)
def test_a_timed_sweep_ends_with_its_corners_level(seconds, rates, spread):
    """Workers of steady rates, in simulated time. The fastest is a device, whose leases are long."""
    ledger = Ledger(ENDLESS, settings_for(ENDLESS, by_corner=True, restart="never", symmetry=False))
    open_shares(ledger)
    coordinator, due = Coordinator(ledger, Terms(4.0, 0.0002, ends_at=seconds)), []
    card = None if spread else Device(0, "card", GIB)
    events = deque(Joined(worker, "portable", device=card) for worker in range(len(rates)))
    while ledger.seconds < seconds:
        while events:
            for worker, lease in (c for c in coordinator.handle(events.popleft()) if isinstance(c, Lend)):
                took, made = lease.budget / rates[worker], [lease.budget] + [0] * 139
                due.append((ledger.seconds + took, worker, Result(made, [lease.part], seconds=took)))
        due.sort(key=lambda each: each[:2])
        now, worker, result = due.pop(0)
        coordinator.handle(Tick(now))
        events.append(Returned(worker, result))
    placements = [account.placements for account in ledger.searched]
    assert max(placements) - min(placements) <= (spread * max(placements) if spread else rates[0] * 0.6)
