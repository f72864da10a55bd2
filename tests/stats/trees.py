"""Trees that are small enough to count."""

from e2par._core import Search
from e2par.engines.batch.plan import plan_of
from e2par.methods import BACKTRACK
from e2par.search.order import scan
from e2par.search.settings import Settings
from e2par.search.trees import trees_of


def by_rows(puzzle, **options):
    return Settings(BACKTRACK, "rows", scan(puzzle, "rows"), 1, **options)


def exact_sizes(puzzle, **options):
    sizes = {}
    for tree in trees_of(puzzle, by_rows(puzzle, **options)):
        if tree.derived_from is None:
            search, sizes[tree.id] = Search(plan_of(tree), 0, "portable"), 0
            while not search.exhausted:
                sizes[tree.id] += search.step(10**6)
    return sizes
