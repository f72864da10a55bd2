import sys
from pathlib import Path

import pytest

from e2par.system import native
from e2par.workers import cpus

V1 = "sys/fs/cgroup/cpu"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these are files of Linux's")


@pytest.fixture(autouse=True)
def _an_empty_root(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(native, "ROOT", tmp_path)


def lay(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")


@pytest.mark.parametrize(
    ("membership", "files", "workers"),
    [
        (None, {}, 8),
        ("0::/", {"sys/fs/cgroup/cpu.max": "max 100000"}, 8),
        ("0::/", {"sys/fs/cgroup/cpu.max": "250000 100000"}, 3),
        ("0::/", {"sys/fs/cgroup/cpu.max": "1000 100000"}, 1),
        ("0::/", {"sys/fs/cgroup/cpu.max": "6400000 100000"}, 8),
        ("0::/a/b:c", {"sys/fs/cgroup/a/cpu.max": "200 100", "sys/fs/cgroup/a/b:c/cpu.max": "400 100"}, 2),
        ("3:cpu,cpuacct:/docker/1", {f"{V1}/cpu.cfs_quota_us": "400", f"{V1}/cpu.cfs_period_us": "100"}, 4),
        (
            "3:cpu,cpuacct:/\n2:cpuset:/",
            {f"{V1}/cpu.cfs_quota_us": "-1", f"{V1}/cpu.cfs_period_us": "100"},
            8,
        ),
    ],
)
def test_the_default_number_of_workers_keeps_to_affinity_and_quotas(monkeypatch, membership, files, workers):
    monkeypatch.setattr(native, "allowed_cpus", lambda: list(range(8)))
    lay(files | ({"proc/self/cgroup": membership} if membership else {}))
    assert cpus.default_workers() == workers


def test_physical_cores_come_before_second_threads():
    siblings = ["0-1", "0-1", "2-3", "2-3", "4", "5,6", "5,6"]
    lay({f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": s for n, s in enumerate(siblings)})
    assert cpus.cores_first(list(range(8))) == [0, 2, 4, 5, 7, 1, 3, 6]
    assert cpus.cores_first([1, 2, 3]) == [1, 2, 3]
