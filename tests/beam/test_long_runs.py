"""A long run's passes must go on finding new boards."""

from e2par.bench.workload import Entry
from e2par.engines.beam._beam import KERNELS
from e2par.engines.beam.schedule import noise_for
from e2par.engines.beam.tuning import TUNED
from e2par.puzzle.generate import generate

PUZZLE, PASSES = generate(8, 8, seed=1, inner_colours=14)[0], 40


def repeats(first):
    """Among a run's passes from this number on."""
    boards = set()
    for number in range(first, first + PASSES):
        walker = Entry("score", KERNELS[-1], None).start(PUZZLE, number, width=5000)
        while not walker.ended:
            walker.step(0)
        boards.add(walker.best())
    return PASSES - len(boards)


def test_late_passes_repeat_each_other_less():
    assert 2 * repeats(2**40) < repeats(0)


def test_a_short_run_has_the_least_noise_and_width_counts_as_passes_do():
    assert noise_for(TUNED, 0, 8_000_000) == noise_for(TUNED, 4000, 65_536) == TUNED.noise
    assert TUNED.noise < noise_for(TUNED, 0, 10**8) < noise_for(TUNED, 1000, 10**8)
    assert noise_for(TUNED, 1000, 10**8) == noise_for(TUNED, 10**5, 10**6) < 0.28
