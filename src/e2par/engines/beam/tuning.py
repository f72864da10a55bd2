"""The beam's tuned values. `benchmarks/tune_beam.py` writes the table. A change to it is a new walk."""

from typing import NamedTuple

Curve = tuple[tuple[float, float], ...]
"""Points to join with straight lines. It is level before the first and after the last."""


class Tuning(NamedTuple):
    """Ranks are in nats, and curves are by plenty (see `schedule.py`)."""

    breadth: Curve  # the fraction of the width that is kept
    frontier_credit: Curve  # the weights of the credits in `odds.py`
    waiting_credit: Curve
    rim_credit: Curve
    choice: Curve  # the weight of the log of the count of the next cell's fits
    dead: Curve  # a break's cost below the usual worth of the next cell's fits; `lookahead` scales later ones
    lookahead: Curve  # the weight of the window
    temperature: Curve  # at 1 all the ways to fill the window count alike; lower, the best count for more
    dominoes: Curve  # the weight of the pairs beyond it, up to 1
    noise: Curve  # the most that a seed adds to a move's rank
    scatter: Curve  # more of it in the first cells, where it is cheap, which sets the seeds' passes apart
    price: float  # of a break
    no_fit: float  # what a watched cell with no fit is worth, as a part of a fit
    optimism: float  # a board's breaks are tried if a usual best one, plus this, would be kept
    watchfulness: float  # the weight of the look at a cell beside a clue
    head: float  # of the board's width: the rows that go column by column at the start
    tail: float  # and those that end in Ls
    clue_join: float  # what a join with a clue counts for, in choosing the board's turn


TUNED = Tuning(
    breadth=(
        (-1.6, 0.44),
        (-0.8, 1.0),
        (-0.3, 0.811),
        (0.05, 0.672),
        (0.4, 0.422),
        (0.65, 0.386),
        (0.9, 0.038),
    ),
    frontier_credit=(
        (-1.6, 0.241),
        (-0.8, 0.0),
        (-0.3, 0.138),
        (0.05, 0.338),
        (0.4, 0.514),
        (0.65, 0.782),
        (0.9, 1.05),
    ),
    waiting_credit=((-0.8, 0.07), (0.05, -0.046), (0.65, -0.508)),
    rim_credit=((-0.8, -0.338), (0.4, 0.442)),
    choice=((-0.3, 0.363), (0.3, 0.134)),
    dead=((-0.8, 2.636), (0.3, 2.9)),
    lookahead=((-1.2, 0.465), (-0.3, 0.654), (0.5, 0.696)),
    temperature=((-0.5, 0.881), (0.3, 0.244)),
    dominoes=((-0.5, 0.56), (0.3, 0.601)),
    noise=((-0.3, 0.266), (0.3, 0.01)),
    scatter=((-0.3, 0.65), (0.3, 1.066)),
    price=5.288,
    no_fit=0.038,
    optimism=0.856,
    watchfulness=0.436,
    head=0.174,
    tail=0.274,
    clue_join=1,
)
