"""A benchmark's result as text."""

from collections.abc import Mapping
from typing import TypeVar

from e2par.bench.result import Bench, Spread
from e2par.views import units
from e2par.views.text import aligned, paragraphs, plain

K = TypeVar("K")


def bench_text(bench: Bench) -> str:
    puzzle, saved, (kernel_changes, worker_changes) = bench.puzzle, bench.saved, bench.changes()
    facts = {
        "Signature": f"{bench.signature:,} placements, as it should be",
        "CPU": f"{bench.cpu}, {bench.cpus} usable",
        "Compiler": bench.compiler,
        "Puzzle": f"{puzzle.name}, {puzzle.columns}x{puzzle.rows}, by rows",
    }
    if saved:
        facts["Saved"] = f"{saved.file}: e2par {saved.version}, {saved.cpu}, {saved.compiler}"

    def change(changes: Mapping[K, float], key: K) -> list[str]:
        return [f"{changes[key] - 1:+.1%}" if key in changes else "-"] if saved else []

    last = ["vs saved"] if saved else []
    kernels = aligned(
        ["kernel", "per CPU second", "spread", "vs classic", *last],
        [
            *(
                [name, *_rate(speed.rate), f"{speed.ratio.median:.2f}x", *change(kernel_changes, name)]
                for name, speed in bench.kernels.items()
            ),
            ["classic", *_rate(bench.classic), "1.00x", *change(kernel_changes, "classic")],
        ],
    )
    workers = aligned(
        ["workers", "per second", "spread", "vs one", "each", *last],
        (
            [
                str(n),
                *_rate(rate),
                f"{ratio.median:.2f}x",
                f"{ratio.median / n:.0%}",
                *change(worker_changes, n),
            ]
            for n, (rate, ratio) in bench.scaling.items()
        ),
    )
    notes = [
        "Rates are in placements: the median of the rounds, and the spread of their middle half.",
        f"The classic backtracker searches one board at a time. The workers use {bench.scaling_kernel}.",
    ]
    if bench.small_tree:
        notes.append("This puzzle's tree is so small that the rates mostly measure starting it over.")
    heading = "\n".join(f"{label:11}{plain(fact)}" for label, fact in facts.items())
    return "\n\n".join([heading, kernels, workers, paragraphs(notes)])


def _rate(rate: Spread) -> list[str]:
    return [units.count(rate.median), f"{units.count(rate.low)} to {units.count(rate.high)}"]
