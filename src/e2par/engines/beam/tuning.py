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
    look: Curve  # the weight of the look at the next cell
    dead: Curve  # the rank that is lost if nothing fits there
    noise: Curve  # the most that a seed adds to a move's rank
    scatter: Curve  # more of it in the first cells, where it is cheap, which sets the seeds' passes apart
    price: float  # of a break
    no_fit: float  # what a cell with no fit is worth, as a part of a fit
    optimism: float  # a board's breaks are tried if a usual best one, plus this, would be kept
    watchfulness: float  # the weight of the look at a cell beside a clue
    head: float  # of the board's width: the rows that go column by column at the start
    tail: float  # and those that end in Ls
    clue_join: float  # what a join with a clue counts for, in choosing the board's turn


TUNED = Tuning(
    breadth=((-1.6, 0.85), (-0.8, 0.91), (-0.3, 0.86), (0.05, 1), (0.4, 0.61), (0.65, 0.43), (0.9, 0.083)),
    frontier_credit=(
        (-1.6, 0),
        (-0.8, -0.06),
        (-0.3, 0.17),
        (0.05, 0.23),
        (0.4, 0.72),
        (0.65, 0.69),
        (0.9, 0.57),
    ),
    waiting_credit=((-0.8, -0.2), (0.05, -0.2), (0.65, -0.2)),
    rim_credit=((-0.8, 0), (0.4, 0.28)),
    look=((-1.2, 1), (-0.3, 1), (0.3, 0.2), (0.8, 0.2)),
    dead=((-0.3, 0), (0.3, 3)),
    noise=((-0.3, 0.2), (0.3, 0.014)),
    scatter=((-0.3, 0.5), (0.3, 2)),
    price=5.3,
    no_fit=0.055,
    optimism=0.75,
    watchfulness=0.7,
    head=0.19,
    tail=0.25,
    clue_join=1,
)
