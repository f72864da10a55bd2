import csv
import html
import json
import re
import shlex
import subprocess
import sys

import pytest

from e2par.api import solve, sweep
from e2par.puzzle.generate import generate, stand_in
from e2par.search.order import scan


def e2par(*arguments, cwd, code=0):
    command = [sys.executable, "-m", "e2par", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert result.returncode == code, result.stderr
    assert "Traceback" not in result.stderr
    return result


def stats(*arguments, cwd):
    return json.loads(e2par("stats", *arguments, "--repeats", 0, "--format", "json", cwd=cwd).stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Sweeps of 6 passes and a half a corner; "longer" repeats the seed of "one"."""
    folder, puzzle = tmp_path_factory.mktemp("runs"), stand_in()
    (folder / "order.txt").write_text(
        "".join(f"{c % 16 + 1} {c // 16 + 1}\n" for c in scan(puzzle, "columns"))
    )
    for name, seed, budget in (("one", 1, 65_000), ("two", 2, 65_000), ("longer", 1, 80_000)):
        options = {"seed": seed, "placements": budget, "order": folder / "order.txt"}
        sweep(puzzle, restart=10_000, workers=1, out=folder / name, **options)
    sweep(generate(4, 4, seed=1)[0], find_all=True, workers=1, out=folder / "small")
    solve(generate(4, 4, seed=1)[0], workers=1, out=folder / "whole")
    loose = generate(7, 7, seed=1)[0]
    sweep(loose, goal="score", width=8, passes=6, seed=1, workers=1, out=folder / "e2par-runs" / "scores")
    return folder


def test_runs_merge_without_counting_a_seed_twice(folder):
    one, merged = stats("one", cwd=folder), stats("one", "two", "longer", "one", cwd=folder)
    assert [(corner["id"], corner["passes"]) for corner in one["corners"]] == [(n, 6) for n in range(1, 25)]
    assert all(65_000 <= corner["placements"] < 70_000 for corner in one["corners"])
    assert {corner["passes"] for corner in merged["corners"]} == {6 + 8}
    assert merged["verdict"]["differ"] == (merged["verdict"]["p_value"] < 0.05)
    assert len(merged["verdict"]["twins"]["pairs"]) == 12


def test_every_pass_has_its_own_seed(folder):
    rows = list(csv.DictReader(e2par("stats", "one", "two", "--per", "pass", cwd=folder).stdout.splitlines()))
    assert len({row["seed"] for row in rows}) == len(rows) == 2 * 24 * 6
    assert {row["placements"] for row in rows} == {"10000"}


def test_an_exhausted_sweep_shows_exact_and_derived_rows(folder):
    text = e2par("stats", "small", cwd=folder).stdout
    assert (text.count("  exhausted\n"), text.count("derived from")) in {(n, 24 - n) for n in range(1, 7)}
    assert "the counts are exact" in text


def test_the_newest_run_is_the_default_and_its_advice_can_be_followed(folder):
    result = e2par("stats", "--repeats", 32, cwd=folder)
    assert "scores" in result.stderr and "by the score of a pass" in " ".join(result.stdout.split())
    back = stats(cwd=folder)["ranking"]["back"]
    e2par(*shlex.split(result.stdout.splitlines()[-1])[1:], "--workers", 1, cwd=folder)
    passes = {corner["id"]: corner["passes"] for corner in stats(cwd=folder)["corners"]}
    assert passes == {corner: 12 if corner in back else 6 for corner in range(1, 25)}


def test_one_tree_has_no_verdict_but_has_a_page(folder):
    assert stats("whole", "--html", "whole.html", cwd=folder)["verdict"]["outcome"] == "one tree"
    assert "e2par solve PUZZLE" in (folder / "whole.html").read_text(encoding="utf-8")


def test_the_page_alone_repeats_the_run(folder, tmp_path):
    before = stats("one", "--html", tmp_path / "page.html", cwd=folder)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for name, text in re.findall(r"The file (\w+)</summary><pre>(.*?)</pre>", page, re.DOTALL):
        (tmp_path / name).write_text(html.unescape(text))
    command = shlex.split(re.search("<pre>e2par (.*)</pre>", page)[1])
    e2par(*command, "--workers", 1, "--out", "again", cwd=tmp_path)
    assert stats("again", cwd=tmp_path)["verdict"] == before["verdict"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("one small", "they differ in puzzle"),
        ("one --walk 2", "there is no walk 2"),
        ("one --repeats 5", "the repeats"),
        ("one --per score", "only for a run with --goal score"),
        ("nowhere", "not a run folder"),
        ("one --format json --per pass", "choose one format"),
        ("small --html order.txt", "is not a report"),
    ],
)
def test_refusals(folder, arguments, message):
    result = e2par("stats", *arguments.split(), cwd=folder, code=2)
    assert message in result.stderr and not result.stdout
