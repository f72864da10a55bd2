import subprocess
import sys

from runs.support import e2par_json

from e2par._core import KERNELS
from e2par.bench.device import BEAM_SIGNATURE, beam_signature
from e2par.bench.workload import Entry
from e2par.methods import METHODS
from e2par.workers.driver import Device


def test_bench_has_a_line_for_each_engine_of_a_device(device):
    result = e2par_json(f"bench --time 1 --workers 0 --kernel portable --device {device}")
    lines = [line for line in result["engines"] if line["device"] == device]
    assert {line["engine"] for line in lines} == {
        method.device_engine for method in METHODS.values() if method.device_engine
    }
    assert all(line["rate"]["low"] > 0 and bool(line["ratio"]) == (line["goal"] == "solve") for line in lines)
    assert ([line["kernel"] for line in result["kernels"]], result["scaling"]) == (["portable"], [])
    (check,) = result["devices"]
    assert check["driver"] and check["geometry"]["groups"] and not check["failure"]


def test_the_beams_signature_is_current(device):
    assert beam_signature(Entry("score", KERNELS[0], Device(device, "", 0))) == BEAM_SIGNATURE


def test_a_wrong_board_fails_the_bench_after_its_report(device):
    program = (
        "from e2par.bench import device; device.BEAM_SIGNATURE = 'x'; import e2par.__main__ as m; m.main()"
    )
    line = f"bench --time 0.2 --workers 0 --kernel portable --device {device}".split()
    done = subprocess.run([sys.executable, "-c", program, *line], capture_output=True, text=True)
    assert done.returncode == 1 and "failed its check" in done.stderr
    assert f"FAILED: wrong signature: the beam's board is {BEAM_SIGNATURE}, not x" in done.stdout
