"""Beam search for the full board with the fewest breaks."""

from e2par.methods.beam.schedule import WORKER_BYTES, WidthSchedule
from e2par.search.goal import SCORE
from e2par.search.method import Method

BEAM = Method(
    "beam",
    SCORE,
    asked_by="--goal score",
    engine="beam",
    device_engine="gpu_beam",
    schedule=WidthSchedule,
    figures=("passes", "scores", "best_score", "breaks", "found_at", "forecast", "records", "board"),
    title="goal score",
    least_memory=WORKER_BYTES + (16 << 20),
    options=("width", "passes", "target"),
)
