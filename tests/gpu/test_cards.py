"""The host's code against described cards, whose drivers are less kind than a CPU's."""

import json
import os
import re
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest
from gpu.walkers import finish, on_a_core, spend, tree_of
from runs.support import MEDIUM

import e2par
from e2par._core import KERNELS
from e2par.bench import measure
from e2par.engines import engine_named, opencl
from e2par.engines.protocol import Course, Processor
from e2par.methods import BACKTRACK, BEAM
from e2par.search.settings import Settings
from e2par.views.reports.bench import bench_text
from e2par.workers.pool import Pool

pytest.importorskip("pyopencl")
from gpu.described import AMD, APPLE, CLOVER, INTEL, MB, NVIDIA, OLD_INTEL, RUSTICL, OnCards, installed

ENDLESS = e2par.generate(12, 12, seed=1)[0]
CARDS = {"NVIDIA": NVIDIA, "AMD": AMD, "Intel": INTEL, "Apple": APPLE}
TINY = replace(NVIDIA, max_compute_units=1, blocks=1, block_items=256)


@pytest.fixture
def install(device, monkeypatch):
    """Puts cards in this process, and in the pool's workers."""

    def install(*cards):
        lend = Pool.lend
        monkeypatch.setattr(Pool, "lend", lambda pool, to, job: lend(pool, to, OnCards(job, cards, device)))
        return stack.enter_context(installed(cards, device))

    with ExitStack() as stack:
        yield install


def backtracker(tree, device=0):
    engine = engine_named("gpu")
    course = Course(tree, engine.walk(Settings(BACKTRACK, "custom", tree.cells, 0)))
    return engine.start(course, Processor(KERNELS[0], device))


def beam_board(device):
    engine, tree = engine_named("gpu_beam"), tree_of(MEDIUM)
    course = Course(tree, engine.walk(Settings(BEAM, "auto", (), 0), 200))
    finish(walker := engine.start(course, Processor(KERNELS[0], device)))
    return walker.best(), walker.placements_by_depth


@pytest.mark.parametrize("maker", CARDS)
def test_the_backtracker_is_exact_and_launches_the_groups_that_fit(install, maker):
    launches, tree = install(CARDS[maker]), tree_of(MEDIUM)
    expected, walker = on_a_core(tree), backtracker(tree)
    found = sorted(finish(walker))
    assert (walker.placements_by_depth, found) == expected
    assert walker.offloaded > 0.9 * walker.placements
    assert launches and all(launch.groups == launch.at_once for launch in launches)


@pytest.mark.parametrize(
    "card", [*CARDS.values(), replace(APPLE, max_work_group_size=32)], ids=[*CARDS, "small"]
)
def test_the_beam_finds_the_same_board_without_spinning(device, install, card):
    expected = beam_board(device)
    install(card)
    assert beam_board(0) == expected


@pytest.mark.parametrize("tick", [1 / 42, 0])
def test_launches_stay_short_whatever_the_drivers_timings_say(install, tick):
    install(replace(TINY, tick=tick))
    spend(walker := backtracker(tree_of(ENDLESS)), 30_000_000)
    assert walker.offloaded > 0.5 * walker.placements


@pytest.mark.parametrize("card", [NVIDIA, APPLE], ids=["own memory", "shared memory"])
def test_a_beam_keeps_within_the_largest_buffer(install, card):
    install(replace(card, max_mem_alloc_size=MB // 4))
    options = {"goal": "score", "gpu": True, "workers": 0, "memory": "1G", "passes": 1, "seed": 1}
    with pytest.raises(e2par.InputError, match="the widest that fits") as refusal:
        e2par.solve(ENDLESS, width=5000, **options)
    assert not os.listdir()
    widest = int(re.search(r"fits is ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    summary = e2par.solve(ENDLESS, width=widest if card is NVIDIA else None, **options)
    assert (summary.passes, summary.workers_lost) == (1, 0) and widest > 1000


def on(platform, card, name="AMD Radeon RX 550 (polaris12)"):
    return replace(card, platform=platform, name=name)


ARC = on(INTEL.platform._replace(name="Intel(R) OpenCL Graphics"), INTEL, "Intel(R) Arc(TM) A750")


@pytest.mark.parametrize(
    ("cards", "named", "chosen"),
    [
        ([on(CLOVER, AMD), AMD, on(RUSTICL, AMD)], [], [1]),
        ([on(CLOVER, AMD), on(RUSTICL, AMD)], [], [1]),
        ([AMD, AMD, on(RUSTICL, AMD), on(RUSTICL, AMD)], [], [0, 1]),
        ([AMD, AMD, on(RUSTICL, AMD), on(RUSTICL, AMD)], [3], [0, 3]),
        ([AMD, on(AMD.platform._replace(version="OpenCL 2.0"), AMD, AMD.name)], [], [0]),
        ([NVIDIA, on(RUSTICL, AMD), INTEL, ARC], [], [0, 1, 2, 3]),
    ],
)
def test_a_card_is_used_once_however_many_platforms_list_it(install, cards, named, chosen):
    install(*cards)
    assert [device.id for device in opencl.choose(True, named)] == chosen


def test_a_cpu_is_used_only_if_it_is_named(install):
    install(replace(INTEL, name="A CPU", type=2))
    assert [device.kind for device in opencl.choose(False, [0, 0])] == ["cpu"]
    with pytest.raises(e2par.InputError, match=r"no GPU, only 0 \(A CPU\); name one with --device"):
        opencl.choose(True)


@pytest.mark.parametrize(
    ("goal", "card", "cause"),
    [
        ("solve", OLD_INTEL, "cannot build the kernel"),
        ("score", OLD_INTEL, "cannot build the kernel"),
        ("solve", replace(INTEL, local_mem_size=1024), "bytes of local memory"),
    ],
)
def test_a_run_goes_on_without_a_card_that_cannot_search(install, goal, card, cause):
    install(card)
    stop = threading.Event()

    def progress(live):
        if live.workers_lost and live.placements:
            stop.set()

    summary = e2par.sweep(ENDLESS, goal=goal, gpu=True, workers=1, progress=progress, stop=stop)
    (incident,) = summary.incidents
    assert card.name in incident and cause in incident and "goes on without that device" in incident
    assert summary.status == "stopped"


def test_bench_reports_on_every_card_even_after_one_that_fails(install):
    install(OLD_INTEL, TINY)
    result = measure.bench(ENDLESS, seconds=0.3, workers=0, kernel="portable", gpu=True)
    failed, sound = json.loads(json.dumps(result.to_json()))["devices"]
    assert "cannot build the kernel" in failed["failure"] and not sound["failure"]
    assert (sound["driver"], sound["buffer_bytes"]) == ("NVIDIA CUDA 1.2.3", 512 * MB)
    assert sound["geometry"]["group_size"] * sound["geometry"]["groups"] == 256
    assert [entry.engine for entry in result.engines if entry.device] == ["gpu", "gpu_beam"]
    text = bench_text(result)
    assert all(part in text for part in ("NVIDIA CUDA 1.2.3", "512 MiB", "FAILED", "as they should be"))
