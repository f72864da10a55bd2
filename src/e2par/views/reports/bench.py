"""A benchmark's result as text."""

from e2par.bench.result import Bench, DeviceCheck, Spread
from e2par.bench.workload import Entry
from e2par.views import units
from e2par.views.text import aligned, paragraphs, plain


def bench_text(bench: Bench) -> str:
    puzzle, saved = bench.puzzle, bench.saved
    facts = {
        "Version": f"e2par {bench.version}",
        "Date": bench.date,
        "Signature": f"{bench.signature:,} placements, as it should be",
        "CPU": f"{bench.cpu}, {bench.cpus} usable",
        "System": bench.system,
        "Compiler": bench.compiler,
        "Puzzle": f"{puzzle.name}, {puzzle.columns}x{puzzle.rows}, by rows",
    }
    if saved:
        facts["Saved"] = saved.origin

    def change(line: Entry | int | None) -> list[str]:
        return ["-" if (ratio := bench.change(line)) is None else f"{ratio - 1:+.1%}"] if saved else []

    last = ["vs saved"] if saved else []
    rows = [
        [entry.engine, plain(entry.runs_on), *_rate(rate), _times(ratio), *change(entry)]
        for entry, (rate, ratio) in bench.engines.items()
    ]
    rows.append(["classic", "", *_rate(bench.classic), "1.00x", *change(None)])
    tables = [aligned(["engine", "on", "per second", "spread", "vs classic", *last], rows, ("engine", "on"))]
    notes = [
        "Rates are in placements: the median of the rounds, and the spread of their middle half.",
        "An engine's second is one core's CPU time, or a device's time by the clock.",
        "The classic backtracker searches one board at a time.",
    ]
    if not all(entry.backtracks for entry in bench.engines):
        notes.append("A beam's placements are boards built, so they cannot be compared with a backtracker's.")
    if bench.scaling:
        rows = [
            [str(n), *_rate(rate), _times(ratio), f"{ratio.median / n:.0%}" if ratio else "-", *change(n)]
            for n, (rate, ratio) in bench.scaling.items()
        ]
        tables.append(aligned(["workers", "per second", "spread", "vs one", "each", *last], rows))
        notes.append(f"The workers backtrack with {bench.scaling_kernel}, and are timed by the clock.")
    if bench.small_tree:
        notes.append("This puzzle's tree is so small that the rates mostly measure starting it over.")
    headings = [
        "\n".join(f"{label:11}{plain(fact)}" for label, fact in each.items())
        for each in (facts, *map(_device_facts, bench.devices))
    ]
    return "\n\n".join([*headings, *tables, paragraphs(notes)])


def _device_facts(check: DeviceCheck) -> dict[str, str]:
    device = check.device
    facts = {
        f"Device {device.id}": device.name,
        "Driver": device.driver,
        "Memory": f"{device.global_bytes >> 20:,} MiB{'' if device.memory else ', shared with the host'}; "
        f"{device.buffer_bytes >> 20:,} MiB in one buffer",
        "Units": f"{device.units}, with {device.local_bytes >> 10:,} KiB of local memory for a work-group",
    }
    if check.geometry:
        launch = "{groups:,} groups of {group_size} and {local_bytes:,} bytes; {rounds:,} rounds of {kernel}"
        facts["Launch"] = launch.format_map(check.geometry)
    passed = "the backtracker's count and the beam's board are as they should be"
    return facts | {"Check": f"FAILED: {check.failure}" if check.failure else passed}


def _times(ratio: Spread | None) -> str:
    return f"{ratio.median:.2f}x" if ratio else "-"


def _rate(rate: Spread) -> list[str]:
    return [units.count(rate.median), f"{units.count(rate.low)} to {units.count(rate.high)}"]
