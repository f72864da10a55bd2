import random

from e2par.puzzle.model import Clue
from e2par.runs.boards import BoardPool
from e2par.search.goal import WORTHLESS, Claim, Find


def test_the_pool_holds_the_best_distinct_boards_and_each_corners_best_in_any_order():
    for seed in range(200):
        dice, start = random.Random(seed), Find((), WORTHLESS, 0, False)
        boards = [(n % 3, Find((Clue(256 - n, 1, 256, n % 4),), n * 7 % 5, 0, False)) for n in range(20)]
        offers, capacity = dice.choices(boards, k=dice.randrange(1, 40)), dice.randrange(1, 12)
        pool = BoardPool(capacity, range(3), start)
        for corner, find in offers:
            before, wanted = (list(pool.ranked), dict(pool.bests)), pool.wants(corner, Claim(*find[:2]))
            pool.add(corner, find)
            assert wanted == (before != (pool.ranked, pool.bests))
        ranked = sorted(set(offers), key=lambda each: (-each[1].worth, each[0], each[1].board))
        kept = [(each.corner, Find(each.board, each.worth, 0, False)) for each in pool.ranked]
        assert kept == ranked[:capacity] and pool.top == ranked[0][1]
        assert pool.bests == dict.fromkeys(range(3), start) | dict(reversed(ranked))
