"""Depth-first search for a board with no break."""

from e2par.methods.backtrack.schedule import LevelSchedule
from e2par.methods.backtrack.settings import decide
from e2par.search.goal import SOLVE
from e2par.search.method import Method

BACKTRACK = Method(
    "backtrack",
    SOLVE,
    asked_by="--goal solve",
    engine="batch",
    device_engine="gpu",
    schedule=LevelSchedule,
    figures=(
        "placements",
        "backtracks",
        "max_placed",
        "solutions",
        "passes",
        "exhausted",
        "depths",
        "kernel",
    ),
    measure="deep arrivals",
    complete=True,
    options=("order", "restart", "find_all"),
    decide=decide,
)
