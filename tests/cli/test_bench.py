import json
import subprocess
import sys
from dataclasses import replace

import pytest

from e2par import __version__
from e2par._core import KERNELS
from e2par.bench import measure
from e2par.bench.result import Bench, Speed, Spread, read_saved
from e2par.bench.workload import Entry, tree_to_time
from e2par.engines.beam._beam import KERNELS as BEAM_KERNELS
from e2par.errors import InputError, RunError
from e2par.formats.e2rs import tiles_text
from e2par.puzzle.generate import generate, stand_in
from e2par.views.reports.bench import bench_text

PUZZLE = generate(4, 4, seed=1)[0]
AVX512, AVX2, PORTABLE = (Entry("solve", kernel) for kernel in ("avx512", "avx2", "portable"))
BEAM = Entry("score", "avx2")


def e2par(*arguments):
    command = [sys.executable, "-m", "e2par", "bench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def speed(rate, ratio):
    return Speed(Spread(rate, 0.9 * rate, 1.1 * rate), ratio and Spread(ratio, ratio, ratio))


RESULT = Bench(
    version="0.1.0",
    cpu="Some CPU",
    cpus=2,
    compiler="gcc 12",
    puzzle=PUZZLE,
    small_tree=False,
    signature=1234,
    classic=Spread(1e8, 9e7, 1.1e8),
    engines={AVX2: speed(4e8, 4), PORTABLE: speed(1.5e8, 1.5), BEAM: speed(8e6, None)},
    scaling_kernel="avx2",
    scaling={1: speed(4e8, 1), 2: speed(7.6e8, 1.9)},
)


def saved_file(tmp_path, **changes):
    path = tmp_path / "saved.json"
    path.write_text(json.dumps(RESULT.to_json() | changes))
    return path


def test_a_result_can_be_saved_and_compared(tmp_path):
    done = e2par("--time", "0.5s", "--workers", 3, "--json")
    assert done.returncode == 0
    assert [line.split(":")[0] for line in done.stderr.splitlines()] == ["Signature", "Kernels", "Workers"]
    result = json.loads(done.stdout)
    assert (result["signature"], result["puzzle"]["name"]) == (measure.SIGNATURE, "stand-in")
    assert result["cpu"] and result["compiler"] and result["scaling_kernel"] == KERNELS[0]
    assert tuple(entry["kernel"] for entry in result["kernels"]) == KERNELS
    assert [entry["workers"] for entry in result["scaling"]] == [1, 2, 3]
    lines = [(entry["engine"], entry["on"], bool(entry["ratio"])) for entry in result["engines"]]
    assert lines == [*(("batch", kernel, True) for kernel in KERNELS), ("beam", BEAM_KERNELS[-1], False)]
    for entry in (result["classic"], *result["kernels"], *result["engines"], *result["scaling"]):
        assert 0 < entry["rate"]["low"] <= entry["rate"]["median"] <= entry["rate"]["high"]

    (tmp_path / "saved.json").write_text(done.stdout, encoding="utf-16")  # as PowerShell would
    done = e2par("--time", 0.1, "--workers", 1, "--kernel", "portable", "--compare", tmp_path / "saved.json")
    (row,) = (line.split() for line in done.stdout.splitlines() if line.startswith("batch"))
    assert {"Version", "Date", "CPU", "System"} <= {
        line.partition(" ")[0] for line in done.stdout.splitlines()
    }
    assert f"e2par {__version__}" in done.stdout and row[1] == "portable" and row[-1].endswith("%")


def test_a_tiny_puzzle_is_timed_with_a_warning(tmp_path):
    (tmp_path / "tiny.txt").write_text(tiles_text(PUZZLE))
    done = e2par(tmp_path / "tiny.txt", "--time", 0.1, "--workers", 1)
    assert done.returncode == 0 and "4x4" in done.stdout and "so small" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--workers", 0], "only with a device"),
        (["--kernel", "sse"], "no kernel"),
        (["--compare", "."], "be read"),
    ],
)
def test_bad_options_are_refused_before_anything_is_timed(arguments, cause):
    done = e2par(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr


def test_a_wrong_signature_stops_the_benchmark(monkeypatch):
    monkeypatch.setattr(measure, "SIGNATURE", measure.SIGNATURE + 1)
    with pytest.raises(RunError, match="wrong signature"):
        measure.bench(PUZZLE)


def test_the_timed_tree_has_its_corners_pinned():
    tree, small = tree_to_time(stand_in())
    assert (len(tree.clues), small) == (9, False)
    with pytest.raises(InputError, match="nothing to time"):
        tree_to_time(generate(3, 3, clues=9)[0])


def test_ratios_are_taken_round_by_round():
    noise, order = iter([1, 1, 10, 10, 4, 4]), []

    def rate(key, seconds):
        order.append(key)
        return {"slow": 2, "fast": 6}[key] * next(noise)

    speeds = measure._take_turns(["slow", "fast"], rate, 0, 0, lambda: None)
    assert order == ["slow", "fast", "fast", "slow", "slow", "fast"]
    assert speeds["fast"] == Speed(Spread(24, 15, 42), Spread(3, 3, 3))


def test_a_comparison_gives_each_rate_over_the_saved_one(tmp_path):
    saved = read_saved(saved_file(tmp_path, cpu="Old\x1b[2J"), PUZZLE)
    engines = {AVX512: speed(6e8, 6), AVX2: speed(5e8, 5), BEAM: speed(4e6, None)}
    now = replace(RESULT, engines=engines, scaling={1: speed(2e8, 1), 4: speed(6e8, 3)}, saved=saved)
    assert [now.change(line) for line in (None, *engines, 1, 4)] == [1, None, 1.25, 0.5, 0.5, None]
    assert [entry.get("change") for entry in now.to_json()["kernels"]] == [None, 1.25]
    assert replace(now, scaling_kernel="avx512").change(1) is None
    text = bench_text(now)
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "batch avx2 500M 450M to 550M 5.00x +25.0%" in rows and "4 600M 540M to 660M 3.00x 75% -" in rows
    assert "\x1b" not in text and any(
        row.startswith("beam avx2") and row.endswith(" - -50.0%") for row in rows
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "another format"),
        ({"cpu": None}, "'cpu' is missing or wrong"),
        ({"engines": [{"engine": "beam", "rate": {"median": 5}}]}, "'on' is missing or wrong"),
        ({"engines": [3]}, "'engine' is missing or wrong"),
        ({"classic": {"rate": {"median": "fast"}}}, "'median' is missing or wrong"),
        ({"classic": {"rate": {"median": 0}}}, "out of range"),
        ({"classic": {"rate": {"median": float("nan")}}}, "out of range"),
        ({"classic": {"rate": {"median": 10**400}}}, "out of range"),
        ({"puzzle": {"digest": "0"}}, "other tiles or clues"),
    ],
)
def test_results_that_cannot_be_compared(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"saved.json: .*{cause}"):
        read_saved(saved_file(tmp_path, **changes), PUZZLE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not JSON"),
        (b"{\n\nx", "line 3"),
        (b"[" * 10**5, "not JSON"),
        (b"[]", "not a result"),
        (b"\1", "binary"),
    ],
    ids=["empty", "broken", "nested", "list", "binary"],
)
def test_files_that_are_not_results(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_saved(tmp_path / "file", PUZZLE)
