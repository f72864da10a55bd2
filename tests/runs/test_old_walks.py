"""Score runs of the first version of the beam go on with this one, and their passes stay apart."""

import json
import shutil

import pytest
from runs.folders import FIXTURES, RUN

import e2par
from e2par.engines import engine_named
from e2par.views.passes import scores_by_walk


@pytest.mark.usefixtures("inline")
@pytest.mark.parametrize("name", ["score", "score-shard-1", "improve"])
def test_new_passes_are_of_a_new_walk(name):
    shutil.copytree(FIXTURES / "format-2" / name, RUN)
    before = e2par.read_run(RUN).summary.passes_by_walk
    summary = e2par.resume(RUN, **json.loads((RUN / "expected.json").read_text())["limits"])
    after = e2par.read_run(RUN).summary.passes_by_walk
    assert {walk: after[walk] for walk in before} == before
    (old,), (new,) = before, after.keys() - before
    assert old.version == 1 < new.version == engine_named(old.engine).version
    names = {line.partition(":")[0] for line in scores_by_walk(summary)}
    assert len(names) == 2 and all("version" in name for name in names)
