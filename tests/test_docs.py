"""The documented commands and examples work, and the help is complete."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import e2par
from e2par.cli.commands import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
OTHER_PROGRAMS_FLAGS = {"--baseline", "--gpus", "--memory-limit", "--no-dashboard", "--small"}
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page, languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def run(program, *arguments, cwd=None, **variables):
    command = [shutil.which(program, path=ENVIRONMENT["PATH"]), *arguments]  # Windows would search our own
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def helps():
    return {command: run("e2par", command, "--help") for command in COMMANDS}


@pytest.fixture(scope="module")
def one_folder(tmp_path_factory):
    """A reader pastes one page after another."""
    return tmp_path_factory.mktemp("docs")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, INTERPRETERS)], ids=lambda p: p.name)
def test_examples_run(page, one_folder):
    for language, code in blocks(page, INTERPRETERS):
        if language != "sh" or sys.platform != "win32":
            run(*INTERPRETERS[language], code, cwd=one_folder)
        elif re.fullmatch(r"(e2par [\w ./,=:>-]*(#.*)?\n)+", code):
            for line in code.splitlines():
                run("cmd", "/c", line.partition("#")[0], cwd=one_folder)
        else:
            pytest.skip("the rest of this page's examples are for bash")


def test_every_documented_flag_exists(helps):
    for text in [*(page.read_text("utf-8") for page in PAGES), *helps.values()]:
        for command, rest in re.findall(rf"e2par ({'|'.join(COMMANDS)})\b([^`#|'\n]*)", text):
            for flag in re.findall(r"--[a-z0-9-]+", rest):
                assert re.search(rf"^ +(-\w, )?{flag}\b", helps[command], re.MULTILINE), (command, flag)


def test_every_flag_named_alone_exists(helps):
    known = set(re.findall(r"--[a-z0-9-]+", " ".join(helps.values()))) | OTHER_PROGRAMS_FLAGS
    for page in PAGES:
        assert set(re.findall(r"`(--[a-z0-9-]+)", page.read_text("utf-8"))) <= known, page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_help_has_an_example(helps):
    for command, text in helps.items():
        assert re.search(rf"Examples?:\n +e2par {command}\b", text)
    assert set(COMMANDS) <= set(run("e2par", "--help").split())


def test_version():
    assert run("e2par", "--version") == f"e2par {e2par.__version__}\n"


@pytest.mark.parametrize(("words", "expected"), [("e2par sw", "sweep"), ("e2par sweep --wor", "--workers")])
def test_shell_completion(words, expected):
    position = str(len(words.split()) - 1)
    assert run("e2par", _E2PAR_COMPLETE="complete_bash", COMP_WORDS=words, COMP_CWORD=position).split() == [
        expected
    ]


def test_the_public_api_is_whole_and_documented():
    page = (ROOT / "docs" / "python-api.md").read_text("utf-8")
    for name in e2par.__all__:
        assert getattr(e2par, name)
        assert re.search(rf"`{name}\b", page), name
