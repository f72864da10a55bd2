"""What is missing or broken is said briefly, and a device that goes wrong changes no count."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gpu.walkers import finish, spend, tree_of, walker
from runs.support import command, counts, until

import e2par
from e2par._core import KERNELS
from e2par.engines import opencl
from e2par.engines.batch.plan import plan_of
from e2par.engines.gpu import unused
from e2par.engines.opencl.advice import driver_advice
from e2par.workers.pool import Pool

pytest.importorskip("pyopencl")
from gpu.sabotage import FAULTS, Sabotaged, forgetful

from e2par.engines.gpu.state import DeviceState
from e2par.engines.opencl.context import Context

PUZZLE = e2par.generate(6, 6, seed=3, frame_colours=4, inner_colours=5)[0]
WHOLE = {"find_all": True, "symmetry": False, "seed": 1, "keep_solutions": 0}


def run(line, **variables):
    return subprocess.run(command(line), capture_output=True, text=True, env=os.environ | variables)


def test_devices_are_listed(device):
    listed = json.loads(run("devices --json").stdout)["devices"]
    assert [each["id"] for each in listed] == list(range(len(listed)))
    assert listed[device]["kind"] in ("cpu", "gpu")
    assert listed[device]["name"] in run("devices").stdout


def test_with_no_pyopencl(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyopencl", None)
    with pytest.raises(e2par.InputError, match=r'pip install "e2par\[gpu\]"'):
        e2par.solve(PUZZLE, gpu=True)
    assert not os.listdir()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the loader finds its drivers in other ways")
@pytest.mark.parametrize("line", ["devices", "sweep --gpu"])
def test_with_no_driver(line, tmp_path):
    done = run(line, OCL_ICD_VENDORS=str(tmp_path), PYOPENCL_HOME=str(tmp_path))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"e2par: no OpenCL driver was found; {driver_advice()}\n"


def test_with_no_such_device(device):
    with pytest.raises(e2par.InputError, match=r"there is no device 99; OpenCL has 0 \("):
        e2par.solve(PUZZLE, devices=[99])


def test_a_failed_build_names_its_cause(state):
    with pytest.raises(opencl.DeviceError, match=r"cannot build the kernel \(.*oops.*\)") as raised:
        state.context.build("__kernel void k(void) { oops; }")
    assert "\n" not in str(raised.value)


def test_a_device_that_miscounts_fails_its_first_check(device):
    with forgetful(), pytest.raises(opencl.DeviceError, match="miscounted a known tree"):
        DeviceState(Context(device), KERNELS[0])


def test_a_sample_of_jobs_is_recounted(state):
    tree, before = tree_of(e2par.generate(8, 8, seed=1)[0]), state.checker.recounted
    spend(walker(tree, state), 1_000_000)
    assert state.checker.recounted > before
    state.pipeline.tables = None
    with forgetful(), pytest.raises(opencl.DeviceError, match=r"miscounted: [\d,]+ placements in a job of"):
        finish(walker(tree, state))


def test_a_false_board_is_caught(state):
    with pytest.raises(opencl.DeviceError, match=r"false board: tile \d+ does not fit at depth 2"):
        plan = plan_of(tree_of(PUZZLE))
        state.checker.plant(plan, np.array(plan.orientations(0)[:1] * 2, np.uint16))


CAUSES = {"crashes": "exited with code 70", "hangs": "hung", "miscounts": "miscounted"}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_device_that_goes_wrong_costs_one_lease(device, monkeypatch, fault):
    """The core's leases are held back until the device has been lost, so that it cannot finish first."""
    expected, struck = counts(e2par.sweep(PUZZLE, workers=1, **WHOLE)), Path("struck").resolve()
    lend, poll, waiting, lost = Pool.lend, Pool.poll, [], []

    def lending(pool, worker, lease):
        if pool.expected[pool._workers[worker].seat].device:
            lend(pool, worker, Sabotaged(lease, fault, struck))
        else:
            waiting.append((worker, lease))

    def polling(pool, timeout):
        while lost and waiting:
            lend(pool, *waiting.pop())
        events = poll(pool, timeout)
        lost.extend(event for event in events if hasattr(event, "cause"))
        return events

    monkeypatch.setattr(Pool, "lend", lending)
    monkeypatch.setattr(Pool, "poll", polling)
    summary = e2par.sweep(PUZZLE, workers=1, devices=[device], **WHOLE)
    assert (summary.status, summary.workers_lost) == ("exhausted", 1)
    assert CAUSES.get(fault, "INVALID_BUFFER_SIZE") in summary.incidents[0]
    assert counts(summary) == expected


def test_an_unused_gpu_is_mentioned_once(device, monkeypatch):
    if opencl.list_devices()[device].kind != "cpu":
        pytest.skip("it looks for a CPU device")
    monkeypatch.setattr(unused, "DELAY_SECONDS", 0)
    monkeypatch.setattr(unused, "DEVICE_TYPE", 2)  # PoCL stands in for a GPU
    with unused.unused_gpu() as poll:
        assert until(poll) == f"{opencl.list_devices()[device].name} is not being used; add --gpu"
        assert poll() is None


def test_a_short_run_does_not_look_for_a_gpu(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    with unused.unused_gpu() as poll:
        assert poll() is None
