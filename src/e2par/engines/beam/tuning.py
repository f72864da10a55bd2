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
    look: Curve  # the weight of the scarcity of the colours that meet the next cell
    choice: Curve  # and of the log of the count of its fits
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
        (-1.6, 0.436),
        (-0.8, 1.0),
        (-0.3, 0.926),
        (0.05, 0.598),
        (0.4, 0.429),
        (0.65, 0.37),
        (0.9, 0.037),
    ),
    frontier_credit=(
        (-1.6, 0.222),
        (-0.8, 0.061),
        (-0.3, 0.16),
        (0.05, 0.349),
        (0.4, 0.591),
        (0.65, 0.801),
        (0.9, 1.096),
    ),
    waiting_credit=((-0.8, 0.092), (0.05, -0.035), (0.65, -0.54)),
    rim_credit=((-0.8, -0.38), (0.4, 0.488)),
    look=((-1.2, 0.445), (-0.3, 0.504), (0.5, 0.376)),
    choice=((-0.3, 0.292), (0.3, 0.121)),
    dead=((-0.8, 2.544), (0.3, 2.449)),
    lookahead=((-1.2, 0.455), (-0.3, 0.571), (0.5, 0.614)),
    temperature=((-0.5, 0.933), (0.3, 0.197)),
    dominoes=((-0.5, 0.545), (0.3, 0.599)),
    noise=((-0.3, 0.262), (0.3, 0.009)),
    scatter=((-0.3, 0.695), (0.3, 0.992)),
    price=5.194,
    no_fit=0.043,
    optimism=0.851,
    watchfulness=0.409,
    head=0.173,
    tail=0.27,
    clue_join=1,
)
