from runs.support import e2par_json

from e2par.engines import ENGINES


def test_bench_has_a_line_for_each_engine_of_a_device(device):
    result = e2par_json(f"bench --time 1 --workers 0 --kernel portable --device {device}")
    lines = [line for line in result["engines"] if line["device"] == device]
    assert {line["engine"] for line in lines} == {
        name for (task, kind), name in ENGINES.items() if kind == "device" and task != "improve"
    }
    assert all(line["rate"]["low"] > 0 and bool(line["ratio"]) == (line["goal"] == "solve") for line in lines)
    assert ([line["kernel"] for line in result["kernels"]], result["scaling"]) == (["portable"], [])
