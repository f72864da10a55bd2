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
        (-2.6, 0.4),
        (-1.6, 0.7),
        (-0.8, 0.878),
        (-0.3, 1.0),
        (0.05, 0.435),
        (0.4, 0.266),
        (0.65, 0.139),
        (0.9, 0.031),
    ),
    taper=((-1.8, -0.036), (-0.6, -0.148), (-0.1, 0.4), (0.5, -0.666)),
    kept=((-2, 0.65), (-1.2, 0.415), (-0.5, 0.463), (-0.1, 0.408), (0.5, 0.609), (0.9, 0.488)),
    frontier_credit=(
        (-1.6, 0.287),
        (-0.8, 0.257),
        (-0.3, 0.108),
        (0.05, 0.603),
        (0.4, 0.3),
        (0.65, 1.002),
        (0.9, 0.819),
    ),
    waiting_credit=((-0.8, -0.039), (0.05, -0.086), (0.65, -0.464)),
    rim_credit=((-1.6, 0.192), (-0.5, -0.219), (0.4, 0.618), (0.9, 0.567)),
    shadow_weight=((-2, 0.75), (-0.9, 0.75), (-0.3, 0.412), (0.1, 0.468), (0.5, 0.273), (0.9, 0.338)),
    flank_weight=((-2, 0.621), (-1.2, 0.447), (-0.5, 0.42), (0.7, 0.15)),
    handicap=((-1.2, 0.753), (-0.4, 1.281), (0, 1.914), (0.7, 2.787)),
    mismatch=((-1.2, 5.669), (-0.5, 5.481), (0.3, 6.27)),
    no_fit=((-2, 7.786), (-1.2, 7.567), (-0.5, 8.513), (0.3, 9.559)),
    caution=((-1.2, 0.019), (-0.3, 0.441)),
    optimism=((-0.8, 0.024), (0.3, 0.724)),
    noise=0.2,
    price=6.816,
    head=0.174,
    tail=0.29,
    clue_join=1,
)
