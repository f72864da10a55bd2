"""Builds can be slow, are kept, and need a driver."""

import os
import platform
import time
from contextlib import closing
from pathlib import Path

import pytest
from runs.support import until

from e2par.engines.opencl import DeviceError, advice
from e2par.workers import pool
from e2par.workers.driver import Device, Reported, Returned

pytest.importorskip("pyopencl")
import pyopencl as cl
from gpu.sabotage import SOURCE, SlowBuild

from e2par.engines.opencl import context


@pytest.mark.parametrize("slow", ["build", "first launch"])
def test_a_slow_compiler_is_not_taken_for_a_hung_worker(device, monkeypatch, slow):
    with closing(pool.Pool(0, "portable", devices=[Device(device, "card", 0)])) as driver:
        (joined,) = until(lambda: driver.poll(0.05))
        driver.lend(joined.worker, SlowBuild(slow, seconds=2.5))
        assert until(lambda: driver.poll(0.05)) == [Reported(joined.worker, "warm")]
        monkeypatch.setattr(pool, "HANG_SECONDS", 1.0)
        assert until(lambda: driver.poll(0.05)) == [Returned(joined.worker, 7)]


def test_a_build_that_never_ends_is_given_up(device, monkeypatch):
    monkeypatch.setattr(context, "BUILD_SECONDS", 0.05)
    monkeypatch.setattr(cl.Program, "build", lambda *_, **__: time.sleep(1))
    with pytest.raises(DeviceError, match="hung"):
        context.Context(device).build(SOURCE)


@pytest.fixture
def forgetful_driver(monkeypatch, tmp_path):
    """One that keeps no builds, as pyopencl says of AMD's. Gives what each look in the cache found."""
    from pyopencl import cache

    found, retrieve = [], cache.retrieve_from_cache
    monkeypatch.setattr("pyopencl.characterize.has_src_build_cache", lambda _: False, raising=False)
    monkeypatch.setattr(cache, "retrieve_from_cache", lambda *key: found.append(retrieve(*key)) or found[-1])
    monkeypatch.setattr(context, "user_cache_dir", lambda _: tmp_path)
    return found


def test_a_build_is_kept_even_past_a_killed_workers_lock(device, forgetful_driver):
    context.Context(device).build(SOURCE)
    Path("kernels/lock").touch()
    os.utime("kernels/lock", (0, 0))
    assert "seven" in context.Context(device).build(SOURCE)
    assert list(map(bool, forgetful_driver)) == [False, True]


def test_a_cache_that_cannot_be_written_costs_only_the_build(device, forgetful_driver):
    Path("kernels").touch()
    assert "seven" in context.Context(device).build(SOURCE)


@pytest.mark.parametrize(
    ("system", "release", "container", "linux", "expected"),
    [
        ("Windows", "10", False, None, "graphics driver from NVIDIA, AMD or Intel"),
        ("Linux", "6.1.0-18-amd64", False, {"ID": "debian"}, "non-free"),
        ("Linux", "6.8.0-generic", False, {"ID": "ubuntu", "ID_LIKE": "debian"}, "ubuntu-drivers"),
        ("Linux", "6.8.0-generic", False, {"ID": "linuxmint", "ID_LIKE": "ubuntu debian"}, "ubuntu-drivers"),
        ("Linux", "5.15.153.1-microsoft-standard-WSL2", True, {"ID": "ubuntu"}, "on Windows itself"),
        ("Linux", "6.8.0-generic", True, {"ID": "ubuntu"}, "/etc/OpenCL/vendors/nvidia.icd"),
        ("Linux", "6.9.1-arch1", False, {"ID": "arch"}, "GPU maker's OpenCL driver"),
    ],
)
def test_the_advice_suits_the_system(monkeypatch, system, release, container, linux, expected):
    def os_release():
        if not linux:
            raise FileNotFoundError
        return linux

    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "release", lambda: release)
    monkeypatch.setattr(platform, "freedesktop_os_release", os_release)
    monkeypatch.setattr(advice, "_CONTAINER_MARKS", [__file__] * container)
    assert expected in advice.driver_advice()
