"""Whole runs on a real cluster."""

import json
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest
from cluster.loopback import HOST, wait_for

import e2par
from e2par.methods.backtrack import schedule as levelling
from e2par.runs import schedule

EXACT = {"find_all": True, "order": "rows", "symmetry": False}


def counts(summary):
    return [(corner.tiles, corner.solutions, corner.placements_by_depth) for corner in summary.corners]


class Churn:
    """A progress callback that kills a busy worker, and starts another, a few times."""

    def __init__(self, cluster, kills):
        self.cluster, self.kills = cluster, kills
        self.workers = [cluster.add_worker(threads=2)]
        self.counted_at, self.lost_at = 0, -2

    def __call__(self, summary):
        busy = sum(corner.workers for corner in summary.corners)
        noticed = summary.workers_lost >= self.lost_at + 2  # until then, the dead may still look busy
        if self.kills and noticed and busy == 2 and summary.placements > self.counted_at + 500_000:
            self.kills -= 1
            self.counted_at, self.lost_at = summary.placements, summary.workers_lost
            self.cluster.kill(self.workers.pop())
            self.workers.append(self.cluster.add_worker(threads=2))


@pytest.fixture
def short_leases(monkeypatch):
    """Small puzzles then take many leases, and the progress callback sees most of them."""
    monkeypatch.setattr(levelling, "ASSUMED_RATE", 1 << 21)
    monkeypatch.setattr(schedule, "TIMED_SECONDS", float("inf"))
    monkeypatch.setattr("e2par.running.loop.PROGRESS_SECONDS", 0)


def test_published_counts_while_workers_are_killed_and_added(reference_data, empty, short_leases, tmp_path):
    cases = json.loads((reference_data / "expected.json").read_text())
    churn = Churn(empty, kills=2)
    for name, case in sorted(cases.items(), key=lambda item: -item[1]["unsplit"]["placements"]):
        loaded = e2par.load_puzzle(reference_data / "puzzles" / case["puzzle"])
        puzzle = replace(loaded, clues=tuple(e2par.Clue(*clue) for clue in case["clues"]))
        options = EXACT | {"scheduler": empty.address, "progress": churn, "keep_solutions": 4}
        swept = e2par.sweep(puzzle, out=tmp_path / name, **options)
        assert counts(swept) == [
            (tuple(c["tiles"]), c["solutions"], tuple(c["placements_by_depth"])) for c in case["corners"]
        ]
        assert swept.workers_lost == (4 if name == "owen_06x06" else 0)
        solved = e2par.solve(puzzle, out=tmp_path / f"{name}-whole", **options)
        whole = case["unsplit"]
        assert counts(solved) == [((), whole["solutions"], tuple(whole["placements_by_depth"]))]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A generated puzzle, and its counts on the local pool."""
    puzzle, _ = e2par.generate(6, 6, seed=1, frame_colours=3, inner_colours=5)
    summary = e2par.solve(puzzle, out=tmp_path_factory.mktemp("run"), workers=1, keep_solutions=4, **EXACT)
    assert summary.status == "exhausted" and summary.placements > 10**7
    return puzzle, counts(summary)


def test_a_run_outlives_workers_and_scheduler_and_moves_freely(small, empty, shared, short_leases, tmp_path):
    puzzle, expected = small
    part = sum(expected[0][2]) // 8
    e2par.solve(puzzle, out=tmp_path, workers=1, placements=part, keep_solutions=4, **EXACT)
    churn = Churn(empty, kills=1)

    def havoc(summary):
        churn(summary)
        if summary.workers_lost and summary.placements > 4 * part:
            empty.kill(empty.scheduler)

    with pytest.raises(e2par.RunError, match=f"lost the Dask scheduler at {empty.address}"):
        e2par.resume(tmp_path, scheduler=empty.address, placements=10**12, progress=havoc)
    saved = e2par.read_run(tmp_path).summary
    assert saved.status == "stopped" and saved.placements > 3 * part and saved.workers_lost == 2

    e2par.resume(tmp_path, scheduler=shared.client, placements=7 * part)
    assert shared.client.submit(abs, -1).result() == 1  # the caller's Client is still open
    final = e2par.resume(tmp_path, workers=1, placements=10**12)
    assert final.status == "exhausted" and counts(final) == expected


def test_an_estimate_is_the_same_as_the_local_one(shared):
    puzzle, _ = e2par.generate(5, 5, seed=1)
    there = e2par.estimate(puzzle, seed=1, scheduler=shared.address)
    assert there.corners == e2par.estimate(puzzle, seed=1, workers=1).corners and there.workers == 2


def sweeping(cluster, folder):
    words = [
        sys.executable,
        "-m",
        "e2par",
        "sweep",
        "--scheduler",
        cluster.address,
        "--out",
        folder,
        "--json",
    ]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_stop_recalls_the_leases_and_keeps_their_work(shared, monkeypatch, tmp_path):
    monkeypatch.setattr(levelling, "ASSUMED_RATE", 1 << 50)  # no lease ends by itself
    stop, seen = threading.Event(), []

    def watch(summary):
        if sum(corner.placements > 0 for corner in summary.corners) == 2:
            seen.append(summary)
            stop.set()

    puzzle, _ = e2par.generate(16, 16)
    summary = e2par.sweep(puzzle, out=tmp_path, scheduler=shared.address, progress=watch, stop=stop)
    assert [host.workers for host in seen[0].hosts] == [2]
    assert e2par.read_run(tmp_path).summary.placements == summary.placements >= seen[0].placements > 0


def test_the_command_listens_nowhere_and_exits_with_1_without_its_scheduler(empty, tmp_path):
    with sweeping(empty, tmp_path) as command:
        try:
            while "waiting for workers" not in (line := command.stderr.readline()):
                assert line
            assert not listeners(psutil.Process(command.pid))
            empty.scheduler.terminate()
            _, errors = command.communicate(timeout=60)
        finally:
            command.kill()
    assert command.returncode == 1 and errors.splitlines()[-1].startswith("e2par: lost the Dask scheduler")
    assert f"The run is saved in {tmp_path}" in errors
    assert "Traceback" not in errors and "distributed" not in errors
    assert e2par.read_run(tmp_path).summary.status == "stopped"


def test_jobs_stop_when_the_coordinator_is_killed(shared, tmp_path):
    script = f"""
from pathlib import Path
from cluster.jobs import Wait
from e2par.workers.drivers import open_driver
driver = open_driver(scheduler={shared.address!r})
while True:
    for event in driver.poll(0.1):
        if hasattr(event, "kernel"):
            driver.lend(event.worker, Wait(Path({str(tmp_path / "ended")!r})))
        elif hasattr(event, "progress"):
            print(flush=True)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], env=shared.environment, stdout=subprocess.PIPE
    ) as run:
        try:
            assert run.stdout.readline() and not (tmp_path / "ended").exists()
        finally:
            run.kill()
    wait_for((tmp_path / "ended").exists)


def listeners(process):
    return [each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN]


def test_the_test_cluster_is_on_loopback(shared):
    with socket.create_server((HOST, 0)):
        if not listeners(psutil.Process()):
            pytest.skip("this system, like Wine 8, does not list listening sockets")
    assert {ip for process in shared.family() for ip in listeners(process)} == {HOST}


def test_a_local_run_neither_imports_dask_nor_listens(tmp_path):
    script = f"""
import sys, psutil, e2par
from e2par.cli.commands import build_app
build_app()
heard = []
def look(summary):
    heard.extend(c for p in (psutil.Process(), *psutil.Process().children()) for c in p.net_connections())
e2par.sweep(e2par.generate(5, 5)[0], out={str(tmp_path)!r}, workers=1, progress=look)
print([c for c in heard if c.status == psutil.CONN_LISTEN or c.raddr[0] != {HOST!r}])
print([name for name in ("dask", "distributed") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n[]\n"


def test_a_score_run_gives_the_pools_boards_and_refuses_a_width_beyond_its_memory(shared, tmp_path):
    puzzle, options = e2par.generate(9, 9, seed=1)[0], {"goal": "score", "passes": 3, "seed": 1}
    remote = e2par.solve(puzzle, out=tmp_path / "a", scheduler=shared.address, width=50, **options)
    local = e2par.solve(puzzle, out=tmp_path / "b", workers=1, width=50, **options)
    assert remote.passes_by_worth == local.passes_by_worth and remote.passes == 3
    assert len(kept := e2par.kept_boards(remote)) > 3 and kept == e2par.kept_boards(local)
    with pytest.raises(e2par.InputError, match="the widest that fits"):
        e2par.solve(puzzle, out=tmp_path / "c", scheduler=shared.address, width=1e7, memory="200M", **options)


def test_a_host_offers_its_device_once(shared, tmp_path, device):
    puzzle = e2par.generate(6, 6, seed=1, frame_colours=3, inner_colours=6)[0]
    mixed = e2par.sweep(puzzle, out=tmp_path / "a", scheduler=shared.address, devices=[device], **EXACT)
    assert counts(mixed) == counts(e2par.sweep(puzzle, out=tmp_path / "b", workers=1, **EXACT))
    assert len(mixed.devices) == 1 and mixed.devices[0].placements > 0
    absent = e2par.solve(puzzle, out=tmp_path / "c", scheduler=shared.address, devices=[99])
    assert absent.status == "solved" and any("offers only its cores" in text for text in absent.incidents)
