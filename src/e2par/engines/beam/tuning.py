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
    noise: float  # the most that a seed adds to the cost of a first move, in a short run with 256 cells
    price: float  # of a break
    head: float  # of the board's width: the rows that go column by column at the start
    tail: float  # and those that end in Ls
    clued_tail: float  # instead, if a clue lies in them
    clue_join: float  # what a join with a clue counts for, in choosing the board's turn


TUNED = Tuning(
    breadth=(
        (-2.6, 0.4),
        (-1.6, 0.7),
        (-0.8, 0.878),
        (-0.3, 1.0),
        (0.05, 0.522),
        (0.4, 0.604),
        (0.65, 0.301),
        (0.9, 0.064),
    ),
    taper=((-1.8, -0.036), (-0.6, -0.148), (-0.1, 0.853), (0.5, -0.409)),
    kept=((-2, 0.65), (-1.2, 0.415), (-0.5, 0.463), (-0.1, 0.405), (0.5, 0.483), (0.9, 0.299)),
    frontier_credit=(
        (-1.6, 0.36),
        (-0.8, 0.33),
        (-0.3, 0.18),
        (0.05, 0.73),
        (0.4, 0.334),
        (0.65, 0.846),
        (0.9, 1.101),
    ),
    waiting_credit=((-0.8, -0.14), (0.05, -0.22), (0.65, -0.387)),
    rim_credit=((-1.6, 0.34), (-0.5, -0.07), (0.4, 0.589), (0.9, 0.351)),
    shadow_weight=((-2, 0.66), (-0.9, 0.75), (-0.3, 0.44), (0.1, 0.422), (0.5, 0.363), (0.9, 0.237)),
    flank_weight=((-2, 0.621), (-1.2, 0.447), (-0.5, 0.42), (0.7, 0.14)),
    handicap=((-1.2, 0.753), (-0.4, 1.281), (0, 1.575), (0.7, 4.213)),
    mismatch=((-1.2, 6.1), (-0.5, 6.08), (0.3, 7.432)),
    no_fit=((-2, 7.04), (-1.2, 7.05), (-0.5, 8.2), (0.3, 8.472)),
    caution=((-1.2, 0.019), (-0.3, 0.29)),
    optimism=((-0.8, 0.024), (0.3, 0.621)),
    noise=0.14,
    price=6.816,
    head=0.175,
    tail=0.26,
    clued_tail=0.29,
    clue_join=1,
)
