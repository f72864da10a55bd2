"""Whole runs with a device give the counts that cores give."""

import json
import os
import subprocess
import threading
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from runs.support import (
    MEDIUM,
    Inline,
    Line,
    command,
    counts,
    e2par_json,
    plain_sweep,
    puzzle_file,
    saved_solutions,
    until,
    workers_of,
)

import e2par
from e2par.engines.protocol import Processor
from e2par.running import invocation, loop
from e2par.workers.driver import Device, Joined, Returned
from e2par.workers.pool import Pool

pytest.importorskip("pyopencl")

PLAIN = {"order": "rows", "symmetry": False, "find_all": True, "seed": 1}
LARGE = e2par.generate(6, 6, seed=3, frame_colours=4, inner_colours=5)[0]
ENDLESS = e2par.generate(12, 12, seed=1)[0]


class DeviceLine(Line):
    device = None

    @property
    def processor(self):
        return Processor(self.kernel, self.device)


class Mixed(Inline):
    """Cores and devices take turns in this process."""

    def __init__(self, workers=None, kernel="auto", *_, devices=(), **__):
        super().__init__(1, kernel)
        seats = [*(Device(number, "device", 1 << 30) for number in devices), *[None] * workers]
        self.joining = self.expected = [Joined(n, self.kernel, device=seat) for n, seat in enumerate(seats)]

    def poll(self, timeout):
        if self.joining:
            return super().poll(timeout)
        worker, job = self.jobs.popleft()
        line, seat = DeviceLine(self.kernel, self.recalls.get(worker, 0)), self.expected[worker]
        line.device = seat.device and seat.device.id
        return [Returned(worker, job.run(line))]


@pytest.fixture
def inline(monkeypatch):
    monkeypatch.setattr(invocation, "open_driver", Mixed)
    monkeypatch.setattr(loop, "PROGRESS_SECONDS", 0)


def offloaded(summary):
    return sum(device.placements for device in summary.devices)


def test_every_published_figure(inline, device, reference_data):
    for name, case in json.loads((reference_data / "expected.json").read_text()).items():
        puzzle = e2par.load_puzzle(reference_data / "puzzles" / case["puzzle"])
        puzzle = replace(puzzle, clues=tuple(e2par.Clue(*clue) for clue in case["clues"]))
        for search, expected in (e2par.solve, [case["unsplit"]]), (e2par.sweep, case["corners"]):
            summary = search(puzzle, workers=0, devices=[device], keep_solutions=4, **PLAIN)
            found = summary.to_json()["corners"] if search is e2par.sweep else [summary.to_json()]
            for ours, published in zip(found, expected, strict=True):
                assert {key: ours[key] for key in published} == published, name
                assert (ours["status"], ours["backtracks"]) == ("exhausted", published["placements"])
            assert offloaded(summary) >= 0.8 * summary.placements, name


@pytest.mark.parametrize(("workers", "devices"), [(0, 1), (0, 2), (3, 1)])
def test_a_generated_puzzle_with_any_mix_of_workers(inline, device, workers, devices):
    summary = e2par.sweep(MEDIUM, workers=workers, devices=[device] * devices, keep_solutions=10**5, **PLAIN)
    exact = plain_sweep(MEDIUM)
    for corner in summary.corners:
        assert (corner.placements_by_depth, corner.max_placed) == exact[corner.id][::2]
        assert (corner.solutions, corner.backtracks) == (len(exact[corner.id].solutions), corner.placements)
    assert sorted(saved_solutions(summary.run)) == sorted(
        s for each in exact.values() for s in each.solutions
    )
    assert offloaded(summary) > (0.1 if workers else 0.9) * summary.placements


def test_symmetry_and_the_first_solution(inline, device):
    for search in e2par.solve, e2par.sweep:
        options = {"find_all": True, "seed": 1, "keep_solutions": 0}
        assert counts(search(MEDIUM, workers=0, devices=[device], **options)) == counts(
            search(MEDIUM, workers=1, **options)
        )
    solved = e2par.solve(LARGE, workers=0, devices=[device], seed=1)
    assert solved.status == "solved" and offloaded(solved)
    assert e2par.check_board(LARGE, e2par.load_board(LARGE, solved.solution_files[0])).solved


def test_a_solution_in_work_that_is_undone_still_ends_the_search(inline, device, monkeypatch):
    stop = threading.Event()

    def failed(epoch):
        if epoch.solutions:
            stop.set()
        return stop.is_set()

    with monkeypatch.context() as patch:
        patch.setattr("e2par.engines.gpu.epoch.Epoch.failed", property(failed))
        patch.setattr("e2par.engines.gpu.walker.SLICE", 0)
        patch.setattr(DeviceLine, "recalled", lambda _: int(stop.is_set()))
        patch.setattr("e2par.runs.lease.RECALL_SECONDS", 0)
        summary = e2par.solve(LARGE, workers=0, devices=[device], seed=1, stop=stop)
    assert (summary.status, summary.solutions) == ("solved", 4)  # with its turns
    assert e2par.check_board(LARGE, e2par.load_board(LARGE, summary.to_json()["best_board"])).solved
    assert e2par.resume(summary.run, workers=0, devices=[device]).status == "solved"


def test_a_run_moves_between_a_device_and_cores_at_any_checkpoint(inline, device):
    expected = e2par.solve(LARGE, workers=1, keep_solutions=0, **PLAIN)
    step, on_device = expected.placements // 7, {"workers": 0, "devices": [device]}
    summary, turns = e2par.solve(LARGE, placements=step, keep_solutions=0, **PLAIN, **on_device), 1
    while summary.status != "exhausted":
        options = {"workers": 3, "gpu": False} if turns % 2 else on_device
        before, summary = summary, e2par.resume(summary.run, placements=summary.placements + step, **options)
        assert turns % 2 or offloaded(summary) > (summary.placements - before.placements) / 2
        turns += 1
    assert counts(summary) == counts(expected) and turns > 3


def test_device_passes_are_a_walk_of_their_own(inline, device):
    options = {"corners": [1, 2], "restart": 2000, "seed": 1, "placements": 1_500_000}
    summary = e2par.sweep(ENDLESS, workers=0, devices=[device], **options)
    summary = e2par.resume(
        summary.run, workers=1, gpu=False, placements=max(c.placements for c in summary.corners) + 10**5
    )
    for corner in summary.corners:
        assert {(walk.engine, walk.length) for walk in corner.passes_by_walk} == {
            ("gpu", 200_000),
            ("batch", 2000),
        }
        assert corner.placements == sum(corner.placements_by_depth) and corner.status == "stopped"
    passes = e2par.read_run(summary.run).passes
    lengths = [sum(each.placements_by_depth) for each in passes]
    assert all(length == 2000 or length >= 200_000 for length in lengths) and max(lengths) > 200_000
    assert len({(each.corner, each.seed) for each in passes}) == len(passes)


def test_a_restarting_pass_that_covers_its_tree_exhausts_it(inline, device):
    exact = plain_sweep(MEDIUM)
    barren = [corner for corner in exact if not exact[corner].solutions]
    summary = e2par.sweep(MEDIUM, corners=barren, restart=1000, order="rows", workers=0, devices=[device])
    assert summary.status == "exhausted"
    assert [c.placements_by_depth for c in summary.corners] == [exact[corner].by_depth for corner in barren]


def test_real_processes_are_killed_and_resumed(device):
    """First the device's worker is killed, then the whole run. A core and the device finish it together."""
    puzzle = e2par.generate(6, 6, seed=2, frame_colours=3, inner_colours=5)[0]
    expected = e2par.sweep(puzzle, workers=1, keep_solutions=0, **PLAIN)
    line = (
        f"sweep {puzzle_file(puzzle)} --all --no-symmetry --order rows --seed 1 --keep-solutions 0 --out run"
    )
    first = e2par_json(f"{line} --workers 0 --device {device} --placements 1e5")
    assert first["status"] == "stopped" and 2 * first["devices"][0]["placements"] > first["placements"]

    stop, killed = threading.Event(), []

    def kill_the_worker(summary):
        if summary.placements > first["placements"] and not killed:
            killed.extend(workers_of(os.getpid()))
            killed[0].kill()
        if summary.workers_lost:
            stop.set()

    options = {"placements": 10**12, "devices": [device]}
    summary = e2par.resume("run", workers=0, progress=kill_the_worker, stop=stop, **options)
    assert (summary.status, summary.workers_lost) == ("stopped", 1)

    resuming = command(f"resume run --workers 0 --device {device}")
    with subprocess.Popen(resuming, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        with suppress(psutil.NoSuchProcess):  # a fast device may finish first
            until(lambda: process.poll() is not None or seconds_worked(process.pid) > 1.2)
        process.kill()
    assert counts(e2par.resume("run", workers=1, **options)) == counts(expected)


def seconds_worked(pid):
    return sum(sum(worker.cpu_times()[:2]) for worker in workers_of(pid))


def test_a_stop_saves_the_lease_in_flight(device, monkeypatch):
    monkeypatch.setattr(Pool, "job_seconds", 1000.0)
    monkeypatch.setattr(loop, "RECALL_SECONDS", 60)
    stop = threading.Event()
    options = {"restart": "never", "workers": 0, "devices": [device], "stop": stop}
    summary = e2par.solve(ENDLESS, progress=lambda live: live.placements and stop.set(), **options)
    assert e2par.read_run(summary.run).summary.placements == summary.placements > summary.backtracks > 0
