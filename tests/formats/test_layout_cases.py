"""A small example of each layout that other tools write, with the right result."""

import json

import pytest
import typer
from typer.testing import CliRunner

from e2par.cli.check import check
from e2par.errors import InputError

APP = typer.Typer()
APP.command()(check)


def within(expected, found):
    """Objects may have more keys, and lists come in any order."""
    if isinstance(expected, dict):
        return all(within(value, found[key]) for key, value in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(found) and all(any(within(e, f) for f in found) for e in expected)
    return expected == found


@pytest.mark.parametrize("folder", ["layouts", "layouts-2"])
def test_every_case(reference_data, monkeypatch, folder):
    monkeypatch.chdir(reference_data / folder)
    cases = json.loads((reference_data / folder / "cases.json").read_text())
    wrong = {}
    for case in cases:
        result = CliRunner().invoke(APP, [*case["args"], "--json"])
        if "expect_error" in case:
            right = isinstance(result.exception, InputError) and case["expect_error"] in str(result.exception)
        else:
            right = result.exit_code == 0 and within(case["expect"], json.loads(result.stdout))
        if not right:
            wrong[case["name"]] = result.exception or result.output
    assert cases
    assert wrong == {}
