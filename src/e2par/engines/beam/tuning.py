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
    dead: Curve  # what a break in the window costs, below the usual worth of a cell's fits
    lookahead: Curve  # the weight of the window
    temperature: Curve  # at 0 only the best way to fill the window would count, and at 1 their sum
    dominoes: Curve  # the weight of the pairs beyond it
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
        (-1.6, 0.444),
        (-0.8, 1.0),
        (-0.3, 0.696),
        (0.05, 0.746),
        (0.4, 0.414),
        (0.65, 0.403),
        (0.9, 0.039),
    ),
    frontier_credit=(
        (-1.6, 0.26),
        (-0.8, -0.061),
        (-0.3, 0.115),
        (0.05, 0.327),
        (0.4, 0.438),
        (0.65, 0.763),
        (0.9, 1.005),
    ),
    waiting_credit=((-0.8, 0.049), (0.05, -0.058), (0.65, -0.477)),
    rim_credit=((-0.8, -0.295), (0.4, 0.396)),
    look=((-1.2, 0.387), (-0.3, 0.54), (0.5, 0.218)),
    choice=((-0.3, 0.434), (0.3, 0.148)),
    dead=((-0.8, 2.729), (0.3, 1.992)),
    lookahead=((-1.2, 0.475), (-0.3, 0.736), (0.5, 0.777)),
    temperature=((-0.5, 0.829), (0.3, 0.292)),
    dominoes=((-0.5, 0.575), (0.3, 0.604)),
    noise=((-0.3, 0.271), (0.3, 0.012)),
    scatter=((-0.3, 0.606), (0.3, 1.139)),
    price=5.382,
    no_fit=0.033,
    optimism=0.861,
    watchfulness=0.464,
    head=0.175,
    tail=0.278,
    clue_join=1,
)
