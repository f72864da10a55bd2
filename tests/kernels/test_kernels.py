"""The C kernels with no Python around them: NEON under an emulator, and AVX-512 in plain C, on any CPU."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from search.cases import AWKWARD, EVERYTHING, case_of, hopeless_plan, stepped

from e2par import _core
from e2par.engines.batch.plan import Plan
from e2par.puzzle.generate import generate, stand_in
from e2par.search.order import scan

HARNESS = Path(__file__).with_name("harness.c")
SOURCES = Path(__file__).parents[2] / "src/e2par/engines/batch/kernels"
ON_ARM = platform.machine() in ("aarch64", "arm64")


class Recorder(_core.Plan):
    def __init__(self, tables, steps, colours, lines):
        words = 1 + max((slot.word for step in steps for slot in step.writes if slot), default=0)
        self.numbers = [len(steps), colours, words]
        for step in steps:
            for slots in (step.reads, step.writes):
                self.numbers += [len(slots), *(n for slot in slots for n in slot or (-1, 0))]
            self.numbers.append(len(tables[step.table]))
            for key, tile, rotation, passed_on in tables[step.table]:
                self.numbers += [key, tile, rotation, *passed_on]


class Dump(Plan, Recorder):
    """What a Plan would hand to the core, as the numbers that harness.c reads."""


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def emulated_x86():
    if subprocess.run(["cc", "-E", "-"], input=b"#include <simde/hedley.h>", capture_output=True).returncode:
        pytest.skip("SIMDe's headers are not installed")
    unmarked = ["-DTARGET_AVX2=", "-DTARGET_AVX512=", "-DTARGET_VBMI2="]
    return [
        "cc",
        "-O1",
        "-I",
        HARNESS.with_name("emulated"),
        *unmarked,
        "-D__builtin_cpu_supports(feature)=1",
    ]


@pytest.fixture(scope="module", params=["native"] if ON_ARM else ["native", "qemu", "simde"])
def harness(request, tmp_path_factory):
    """The command that runs it, and the kernels that it has."""
    compiler, emulator, kernels = ["cc", "-O3"], [], _core.KERNELS
    if request.param == "qemu":
        compiler, emulator = ["aarch64-linux-gnu-gcc", "-O3", "-static"], ["qemu-aarch64"]
        kernels = ("neon", "portable")
    need(compiler[0], *emulator)
    if request.param == "simde":
        compiler, kernels = emulated_x86(), ("avx512", "avx2", "portable")
    program = tmp_path_factory.mktemp("harness") / "harness"
    sources = [*HARNESS.parent.glob("*.c"), *SOURCES.glob("*.c")]
    subprocess.run([*compiler, "-I", SOURCES, *sources, "-o", program], check=True)
    return [*emulator, program], kernels


@pytest.fixture
def walk(harness):
    """Walk a plan in the harness, which compares the kernels' move lists, and return the counts by depth."""
    command, kernels = harness

    def run(plan, placements, thin=0):
        dump = " ".join(map(str, Dump(plan.puzzle, plan.cells).numbers))
        done = subprocess.run(
            [*command, str(placements), str(thin)], input=dump, text=True, capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        names, counts = done.stdout.splitlines()
        assert tuple(names.split()) == kernels
        return list(map(int, counts.split()))

    return run


@pytest.mark.parametrize("name", AWKWARD)
def test_counts_and_move_lists(walk, name):
    case = case_of(AWKWARD[name])
    assert walk(case.plan, 10**9) == case.tree.placements_by_depth
    assert sum(walk(hopeless_plan(AWKWARD[name]), 100_000)) > 0


def test_a_tree_of_millions(walk):
    puzzle, _ = generate(6, 6, seed=3, frame_colours=3, inner_colours=6)
    plan = Plan(puzzle, scan(puzzle, "rows"))
    assert walk(plan, 10**9) == stepped(plan, 0, "portable", EVERYTHING).placements_by_depth


@pytest.mark.parametrize("thin", [0, 0x11111111], ids=["whole groups", "half groups"])
def test_an_official_size_puzzle(walk, thin):
    assert sum(walk(Plan(stand_in(), scan(stand_in(), "rows")), 10**6, thin)) >= 10**6


def test_each_kernel_advances_a_count_as_plain_c_does(harness):
    command, kernels = harness
    done = subprocess.run(command, text=True, capture_output=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.split() == [kernel for kernel in kernels if kernel.startswith("avx")]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_portable_kernel_is_strict_c99(compiler, tmp_path):
    need(compiler)
    strict = [compiler, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-c"]
    subprocess.run([*strict, SOURCES / "portable.c", SOURCES / "table.c"], cwd=tmp_path, check=True)
