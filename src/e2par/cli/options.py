"""The options that several commands share, declared once."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

_NUMBER = r"(?:\d{1,20}(?:\.\d{0,8})?|\.\d{1,8})(?:e\+?\d{1,2})?"
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}


def parse_time(text: str) -> float:
    term = rf"({_NUMBER})\s*([smhdw])"
    spelled = text.strip().lower()
    spelled += "s" * bool(re.fullmatch(_NUMBER, spelled))
    if re.fullmatch(rf"(?:{term}\s*)+", spelled) and (
        seconds := sum(float(number) * _SECONDS[unit] for number, unit in re.findall(term, spelled))
    ):
        return seconds
    raise typer.BadParameter(f"{text!r} is not a time such as 90s, 10m, 2h30m or 7d")


def parse_count(text: str) -> int:
    spelled = text.strip().lower()
    if re.fullmatch(r"\d{1,3}([,_]\d{3})+", spelled):
        spelled = re.sub("[,_]", "", spelled)
    if match := re.fullmatch(rf"({_NUMBER})([kmgt]?)", spelled):
        value = Decimal(match[1]) * _MULTIPLES[match[2]]
        if value == int(value):
            return int(value)
    raise typer.BadParameter(f"{text!r} is not a whole number such as 5000, 1e9 or 250M")


def parse_restart(text: str) -> int | str:
    return text if text in ("auto", "never") else parse_count(text)


def parse_corners(text: str) -> list[int]:
    numbers: list[int] = []
    for piece in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?", piece)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise typer.BadParameter(f"{text!r} is not a list such as 1,5-8")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return numbers


Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", help="Worker processes. Default: the CPUs that e2par may use."),
]
Time = Annotated[
    float | None,
    typer.Option("--time", metavar="TIME", parser=parse_time, help="Stop after 90s, 10m, 2h or 7d."),
]
Placements = Annotated[
    int | None,
    typer.Option(
        "--placements",
        metavar="N",
        parser=parse_count,
        help="The budget of each corner over the whole run, as in 1e9.",
    ),
]
FindAll = Annotated[bool, typer.Option("--all", help="Go on after the first solution, and count them all.")]
KeepSolutions = Annotated[
    int, typer.Option("--keep-solutions", metavar="N", help="With --all, write only the first N solutions.")
]
Order = Annotated[
    str,
    typer.Option(
        "--order",
        metavar="ORDER",
        help="auto; rows or columns, alone or with -top-right, -bottom-left or -bottom-right; "
        "or a file of cells.",
    ),
]
Seed = Annotated[
    int | None, typer.Option("--seed", metavar="N", help="Seeds the shuffles. Default: a random one.")
]
PassLength = Annotated[
    str,
    typer.Option(
        "--restart",
        metavar="N|never|auto",
        parser=parse_restart,
        help="Search in reshuffled passes of N placements. auto: 1e8 if the tree is too big to exhaust.",
    ),
]
NoSymmetry = Annotated[
    bool, typer.Option("--no-symmetry", help="Also search placements that are turns or copies of others.")
]
Kernel = Annotated[
    str, typer.Option("--kernel", metavar="NAME", help="auto, portable, avx2, avx512 or neon.")
]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The run folder. Default: a new one under e2par-runs/."),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Use a Dask cluster in place of local processes."),
]
Pin = Annotated[bool, typer.Option("--pin", help="Keep each worker on one CPU, taking physical cores first.")]
Nice = Annotated[bool, typer.Option("--nice", help="Run the workers at the lowest priority.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
