"""The table, the CSV and the page, on records whose contents are known."""

import csv
import html
import io
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from stats.records import LENGTH, PUZZLE, record, with_rows, with_summary

from e2par import compare_corners
from e2par.errors import InputError
from e2par.formats.viewer import viewer_link
from e2par.views.reports import plots
from e2par.views.reports.html import report_html, write_report
from e2par.views.reports.stats_csv import write_csv
from e2par.views.reports.stats_table import stats_table

RUN = record(passes=20, boost={1: 9, 2: 9}, unfinished=5)
AWKWARD = "<b>&\x1b[2J{{ x }}"


@pytest.fixture(scope="module")
def comparison():
    return compare_corners(with_summary(RUN, run=Path(AWKWARD), puzzle=replace(PUZZLE, name=AWKWARD)))


@pytest.fixture(scope="module")
def page(comparison):
    return report_html(comparison)


def rows_of(comparison, per):
    out = io.StringIO()
    write_csv(comparison, per, out)
    return list(csv.DictReader(io.StringIO(out.getvalue())))


def test_the_table_narrows_and_marks_the_corners_that_stand_out(comparison):
    text = stats_table(comparison, 100)
    assert "placements  backtracks  solutions" in text
    assert "back-" in stats_table(comparison, 60) and "back-" not in text
    assert max(len(line) for line in text.splitlines() if "e2par resume" not in line) < 80
    assert "\x1b" not in text
    assert [line.split()[0] for line in text.splitlines() if line.endswith(" high")] == ["1", "2"]
    assert "The corners differ beyond noise" in text


def exhausted_with_symmetry():
    run = record(passes=0, restart=None, symmetry=True, find_all=True)
    return with_rows(run, lambda row: {"status": "exhausted", "placements": 1_234_567})


def test_exhausted_and_derived_rows_are_exact_and_marked():
    text = stats_table(compare_corners(exhausted_with_symmetry()), 100)
    assert re.search(r"1,234,567 .* exhausted\n", text)
    assert (text.count("exhausted\n"), text.count("derived from")) == (6, 18)


def test_the_three_csvs_agree_with_the_record(comparison):
    corners, passes, depths = (rows_of(comparison, per) for per in ("corner", "pass", "depth"))
    assert [int(row["placements"]) for row in corners] == [20 * LENGTH + 5] * 24
    assert [int(row["seed"]) for row in passes] == [one.seed for one in RUN.passes]
    assert {int(row["placements"]) for row in passes} == {LENGTH}
    assert sum(int(row["placements"]) for row in depths) == RUN.summary.placements
    assert sum(int(row["passes_ending_here"]) for row in depths) == 480
    arrivals = sum(int(row["deep_arrivals"]) for row in passes if row["id"] == "1")
    assert float(corners[0]["deep_arrivals_per_billion"]) == pytest.approx(arrivals * 1e9 / (20 * LENGTH))


def test_the_page_needs_nothing_else_and_keeps_names_as_text(page):
    assert {url[:5] for url in re.findall(r'src="([^"]*)"', page)} == {"data:"}
    links = [html.unescape(url) for url in re.findall(r'href="([^"]*)"', page)]
    assert (
        len(links) == 24 and viewer_link(replace(PUZZLE, name=AWKWARD), RUN.summary.corners[0].best) in links
    )
    assert "<script" not in page and "<b>" not in page and "\x1b" not in page
    assert "&lt;b&gt;&amp;" in page
    assert page.count("<svg") == 24
    assert "e2par sweep PUZZLE --order rows --seed 1 --restart 1000000" in page


def test_the_ranking_is_the_same_everywhere(comparison, page):
    ranking = comparison.to_json()["ranking"]
    expected = [(str(row["rank"]), "=" * row["tied"], str(row["id"])) for row in ranking["corners"]]
    text = stats_table(comparison, 100)
    assert re.findall(r"(?m)^ +(\d+)(=?) +(\d+) ", text[text.index("rank  id") :]) == expected
    for markup in (page, comparison._repr_html_()):
        assert re.findall(r"<tr[^>]*><td>(\d+)(?:(=)| )</td><td>(\d+)<", markup) == expected
        assert ranking["advice"] in markup and "<b>&" not in markup and "\x1b" not in markup
    assert ranking["advice"] in " ".join(text.split())
    assert {(row["rank"], row["id"]) for row in rows_of(comparison, "corner")} == {
        (r, c) for r, _, c in expected
    }
    assert len(repr(comparison)) < 200


def test_a_run_that_has_searched_nothing_still_makes_a_page():
    run = with_summary(replace(record(passes=0), timeline=()), seconds=0.0)
    page = report_html(compare_corners(run, repeats=0))
    assert "too few passes" in page and "<img" not in page


def test_a_report_replaces_only_an_earlier_report(tmp_path):
    comparison, path = compare_corners(record(passes=0), repeats=0), tmp_path / "page.html"
    write_report(comparison, path)
    write_report(comparison, path)
    path.write_text("my notes")
    with pytest.raises(InputError, match="is not a report"):
        write_report(comparison, path)
    assert path.read_text() == "my notes"
    for unusable in (tmp_path, path / "page.html"):
        with pytest.raises(InputError, match="cannot be written"):
            write_report(comparison, unusable)
    write_report(comparison, tmp_path / "new" / "page.html")
    assert (tmp_path / "new" / "page.html").read_text(encoding="utf-8").startswith("<!DOCTYPE html>")


def test_derived_corners_are_not_plotted_as_empty_trees():
    (axes,) = plots.exact_sizes(compare_corners(exhausted_with_symmetry())).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == list("123456")


def test_throughput_does_not_end_in_a_cliff():
    total = RUN.summary.placements
    run = replace(RUN, timeline=((4.5, total // 2), (8.99, total)))
    (axes,) = plots.throughput(compare_corners(run)).axes
    assert list(axes.patches[0].get_data().values) == pytest.approx([total / 9] * 2)


PROBE = """<script>onload = () => {
  const drawn = [...document.images].filter(image => image.naturalWidth > 500).length;
  const board = document.querySelector("figure svg").getBoundingClientRect().width > 100;
  const fits = document.documentElement.scrollWidth <= innerWidth;
  const verdict = document.querySelector("#verdict strong").innerText.split(" in ")[0];
  document.title = [document.compatMode, drawn, board, fits, verdict].join("|");
}</script>"""


def test_chromium_draws_the_page(page, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    # The probe must come before the page's policy, which forbids scripts.
    path = tmp_path / "page.html"
    path.write_text(page.replace('<html lang="en">', f'<html lang="en">{PROBE}'), encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=600,900 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert (
        re.search("<title>(.*?)</title>", dom)[1] == "CSS1Compat|6|true|true|The corners differ beyond noise"
    )
