"""What a CPU's driver hides: races and bad accesses, and what GPUs' compilers refuse."""

import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from e2par.engines.beam.plan import make_plan
from e2par.puzzle.generate import stand_in

pytest.importorskip("pyopencl")
from e2par.engines.gpu.structs import LAUNCHES, RECEIPTS
from e2par.engines.gpu_beam import layout

OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
LIBCLC = Path("/usr/lib/clc")

# The one intended race, made atomic so that any report is a fault.
STALE_READ = "STARVED(tally->idle)", "STARVED(atomic_or(&tally->idle, 0))"
ENGINES = {"gpu": STALE_READ, "gpu_beam": ()}
# pyopencl asks every device for NVIDIA's properties, and expects the refusal.
PROBE = re.compile(r"Oclgrind - .*\s+Function: clGetDeviceInfo\s+Error: +CL_INVALID_VALUE\s+.*'param_name'")
RACES = {
    "gpu": ("atomic_add(&tally->made, made)", "tally->made += made"),
    "gpu_beam": ("atomic_inc(out->histogram + bin)", "out->histogram[bin]++"),
}


def simulate(engine, *changes):
    """Oclgrind's reports. The driver is named only to this child, so other tests keep their device."""
    if not OCLGRIND.exists():
        pytest.skip("Oclgrind is not installed")
    Path("oclgrind.icd").write_text(f"{OCLGRIND}\n")
    variables = {
        "OCL_ICD_VENDORS": os.getcwd(),
        "OCLGRIND_BUILD_OPTIONS": "-Drestrict=",  # it cannot run the intrinsic that `restrict` compiles to
        "OCLGRIND_DATA_RACES": "1",
        "OCLGRIND_CHECK_API": "1",
        "OCLGRIND_MAX_ERRORS": "20",
        "OCLGRIND_NUM_THREADS": "1",
        "PYOPENCL_NO_CACHE": "1",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    line = [sys.executable, "-m", "gpu.simulated", engine, *ENGINES[engine], *changes]
    done = subprocess.run(line, env=os.environ | variables, capture_output=True, text=True)
    assert done.stdout == "Oclgrind Simulator\n", done.stderr
    return PROBE.sub("", done.stderr).strip()


@pytest.mark.parametrize("engine", ENGINES)
def test_oclgrind_finds_no_fault(engine):
    assert simulate(engine) == ""


@pytest.mark.parametrize("engine", ENGINES)
def test_oclgrind_finds_a_planted_race(engine):
    reports = simulate(engine, *RACES[engine])
    assert "data race" in reports and RACES[engine][1] in reports


@pytest.mark.parametrize(
    ("target", "library"),
    [
        (["amdgcn--", "-mcpu=gfx906"], "gfx906-amdgcn--.bc"),
        (["nvptx64--nvidiacl"], "nvptx64--nvidiacl.bc"),
    ],
    ids=["amdgcn", "nvptx64"],
)
@pytest.mark.parametrize("program", ["scan", "any order", "beam"])
def test_the_kernels_compile_for_gpus(target, library, program):
    if not (shutil.which("clang-15") and (LIBCLC / library).exists()):
        pytest.skip("clang-15 and libclc-15 are not installed")
    if program == "beam":
        paths, defines, kernel = layout.SOURCES, layout.defines(make_plan(stand_in()), 64), "expand"
    else:
        defines = dict.fromkeys(["SCAN", "LOCAL_TABLES"], int(program == "scan"))
        paths, kernel = ["gpu/search.cl"], "search_2_3"
        defines |= {"LAUNCHES": LAUNCHES, "RECEIPTS": RECEIPTS}
    line = ["clang-15", "-target", *target, "-cl-std=CL1.2", "-O2", "-Werror", "-nogpulib", "-S", "-o", "-"]
    line += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(LIBCLC / library)]
    line += [*(f"-D{name}={value}" for name, value in defines.items()), "-x", "cl", "-"]
    source = "".join((files("e2par.engines") / path).read_text() for path in paths)
    done = subprocess.run(line, input=source, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and kernel in done.stdout
