"""A whole method outside the package: each pass lays the tiles at random, with grey outside."""

from random import Random

from e2par.engines.protocol import Walker
from e2par.puzzle.model import Clue
from e2par.runs.schedule import Schedule
from e2par.search.goal import SCORE
from e2par.search.method import Method
from e2par.search.walk import Walk


class Scatter(Walker):
    placements, solutions, worth, ended = 0, 0, -1, False

    def __init__(self, course):
        self.puzzle, self.dice, self.board = course.tree.puzzle, Random(course.seed), ()

    @property
    def placements_by_depth(self):
        return [int(self.ended)] * (len(self.puzzle.tiles) - len(self.puzzle.clues))

    def step(self, budget, limit=0, wanted=0):
        puzzle, board = self.puzzle, list(self.puzzle.clues)
        tiles = sorted(set(range(1, len(puzzle.tiles) + 1)) - {clue.tile for clue in board})
        self.dice.shuffle(tiles)
        for cell in sorted(set(range(len(puzzle.tiles))) - set(map(puzzle.cell, board))):
            row, column = divmod(cell, puzzle.columns)
            outside = [puzzle.neighbour(cell, side) is None for side in range(4)]
            ways = (
                Clue(tile=tile, column=column + 1, row=row + 1, rotation=rotation)
                for tile in tiles
                for rotation in range(4)
            )
            board.append(next(way for way in ways if [not edge for edge in puzzle.edges(way)] == outside))
            tiles.remove(board[-1].tile)
        self.board, self.ended = tuple(sorted(board, key=puzzle.cell)), True
        self.worth, self.placements = SCORE.appraise(puzzle, self.board).worth, sum(self.placements_by_depth)
        return self.placements

    def found(self):
        return []

    def best(self):
        return self.board

    def held(self):
        return 0


class ScatterEngine:
    name, version = __name__, 1

    def walk(self, settings):
        return Walk("scatter", self.version, complete=False)

    def start(self, course, processor):
        return Scatter(course)


class OnePassEach(Schedule):
    def lend(self, worker):
        seat, settings = self.seats[worker], self.ledger.settings
        walk = seat.engine.walk(settings)
        for account in self.ledger.active:
            done = account.tracks[walk].totals.passes if walk in account.tracks else 0
            if done < settings.passes and not self._lent[account.tree.id][walk]:
                return self._lease(seat, self._take_part(account, walk, 1), 1, 60)
        return None


ENGINE = ScatterEngine()
SCATTER = Method(
    "scatter",
    SCORE,
    asked_by="e2par scatter",
    engine=__name__,
    schedule=OnePassEach,
    figures=("passes", "placements", "best_score", "scores", "breaks", "records"),
    options=("passes",),
)
