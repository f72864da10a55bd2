"""The beam's tuned values. `benchmarks/tune_beam.py` writes the table. A change to it is a new walk."""

from typing import NamedTuple

Curve = tuple[tuple[float, float], ...]
"""Points to join with straight lines. It is level before the first and after the last."""


class Tuning(NamedTuple):
    """Costs are in nats, and curves are by plenty (see `schedule.py`)."""

    breadth: Curve  # the fraction of the width that a level keeps
    taper: Curve  # the log of how much wider a line is at its end than at its start
    kept: Curve  # the fraction of a line's last level that a core takes on to the next line
    frontier_credit: Curve  # the weights of the credits in `odds.py`
    waiting_credit: Curve
    rim_credit: Curve
    shadow_weight: Curve
    flank_weight: Curve
    handicap: Curve  # its weight: see `plan.py`
    mismatch: Curve  # what a sweep charges for a break along its path
    no_fit: Curve  # and for one with the frontier, beyond a usual move's cost
    caution: Curve  # a core tries a board's breaks if a usual move with one, plus this, would be kept
    optimism: Curve  # and prices those that would be kept with this much off
    noise: float  # the most that a seed adds to the cost of one of the first moves, with 256 cells to fill
    price: float  # of a break
    head: float  # of the board's width: the rows that go column by column at the start
    tail: float  # and those that end in Ls
    clue_join: float  # what a join with a clue counts for, in choosing the board's turn


TUNED = Tuning(
    breadth=(
        (-2.6, 0.45),
        (-1.6, 0.55),
        (-0.8, 0.779),
        (-0.3, 1.0),
        (0.05, 0.54),
        (0.4, 0.33),
        (0.65, 0.173),
        (0.9, 0.038),
    ),
    taper=((-1.8, 0.05), (-0.6, 0.05), (-0.1, 0.4), (0.5, -0.666)),
    kept=((-2, 0.9), (-1.2, 0.376), (-0.5, 0.559), (-0.1, 0.408), (0.5, 0.609), (0.9, 0.488)),
    frontier_credit=(
        (-1.6, 0.185),
        (-0.8, 0.2),
        (-0.3, 0.042),
        (0.05, 0.603),
        (0.4, 0.3),
        (0.65, 1.002),
        (0.9, 0.819),
    ),
    waiting_credit=((-0.8, -0.163), (0.05, -0.086), (0.65, -0.464)),
    rim_credit=((-1.6, 0.1), (-0.5, 0.0), (0.4, 0.618), (0.9, 0.567)),
    shadow_weight=((-2, 0.85), (-0.9, 0.8), (-0.3, 0.522), (0.1, 0.468), (0.5, 0.273), (0.9, 0.338)),
    flank_weight=((-2, 0.5), (-1.2, 0.5), (-0.5, 0.5), (0.7, 0.15)),
    handicap=((-1.2, 0.7), (-0.4, 1.4), (0, 1.914), (0.7, 2.787)),
    mismatch=((-1.2, 6.0), (-0.5, 5.5), (0.3, 6.27)),
    no_fit=((-2, 7.5), (-1.2, 7.5), (-0.5, 7.5), (0.3, 9.559)),
    caution=((-1.2, 0.244), (-0.3, 0.552)),
    optimism=((-0.8, 0.218), (0.3, 0.724)),
    noise=0.2,
    price=6.406,
    head=0.174,
    tail=0.274,
    clue_join=1,
)
