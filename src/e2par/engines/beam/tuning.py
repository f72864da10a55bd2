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
    breadth=(
        (-1.6, 0.581),
        (-0.8, 1.0),
        (-0.3, 0.842),
        (0.05, 0.963),
        (0.4, 0.535),
        (0.65, 0.471),
        (0.9, 0.062),
    ),
    frontier_credit=(
        (-1.6, 0.191),
        (-0.8, -0.057),
        (-0.3, 0.045),
        (0.05, 0.425),
        (0.4, 0.412),
        (0.65, 0.857),
        (0.9, 1.026),
    ),
    waiting_credit=((-0.8, -0.192), (0.05, -0.109), (0.65, -0.472)),
    rim_credit=((-0.8, -0.202), (0.4, 0.409)),
    look=((-1.2, 0.67), (-0.3, 0.812), (0.3, 0.201), (0.8, 0.256)),
    dead=((-0.3, 1.112), (0.3, 3.012)),
    noise=((-0.3, 0.276), (0.3, 0.014)),
    scatter=((-0.3, 0.474), (0.3, 1.304)),
    price=5.511,
    no_fit=0.032,
    optimism=0.376,
    watchfulness=0.434,
    head=0.169,
    tail=0.267,
    clue_join=1,
)
