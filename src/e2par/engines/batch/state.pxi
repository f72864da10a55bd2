# Snapshots and splits.
#
# A move is live if it is pending, or is an ancestor of one that is. A snapshot holds, for each level:
#   - a bit for each legal move out of the live boards, set if that move is live;
#   - how many of the live moves, the first ones, are ancestors, and for each a bit if it is borrowed.
# Restoring replays the ancestors through a kernel, so any bits at all describe only legal boards.


@cython.final
cdef class Liveness:
    """Which moves of each level are live."""

    cdef uint8_t *block
    cdef uint8_t *live[MAX_DEPTH]
    cdef int owned, n_moves

    def __cinit__(self, Search search):
        cdef const Level *level
        cdef uint8_t *parents
        cdef int origins[MAX_BOARDS]
        cdef int depth, i
        for depth in range(search.depth + 1):
            self.n_moves += search.levels[depth].batch.n_moves
        parents = self.block = <uint8_t *>allocate(self.n_moves)
        for depth in range(search.depth + 1):
            level = search.levels + depth
            self.live[depth] = parents
            memset(parents + level.n_made, 1, level.batch.n_moves - level.n_made)
            parents += level.batch.n_moves
        for depth in range(search.depth, 0, -1):
            level = search.levels + depth
            parents = self.live[depth - 1] + level.first
            find_origins(level, origins)
            for i in range(level.batch.n_moves):
                parents[origins[level.batch.moves[i] >> PARENT_AT]] |= self.live[depth][i]
            for i in range(search.levels[depth - 1].n_made - level.first):
                self.owned += parents[i] & ~(level.any_borrowed & level.borrowed[i])

    def __dealloc__(self):
        free(self.block)


cdef void find_origins(const Level *level, int *origins) noexcept:
    """For each of a level's boards, which move from `first` on made it."""
    cdef const uint32_t *moves = (level - 1).batch.moves + level.first
    cdef int board, at = 0
    for board in range(level.batch.n_boards):
        while moves[at] != level.batch.made[board]:
            at += 1
        origins[board] = at


cdef tuple export(Search search, Liveness liveness, Liveness rival):
    """The snapshot of the live moves. Ancestors that `rival` also needs stay with it, and are borrowed."""
    cdef uint32_t made[COLUMN]  # the live ancestors, with their parents numbered among the live boards
    cdef uint32_t rank[2][MAX_BOARDS]
    cdef int origins[MAX_BOARDS]
    cdef Boards *buffers = search.spare + search.n_spare - 2
    cdef Batch *legal = &search.scratch  # from the portable kernel, which gives every move one board
    cdef const Level *level
    cdef uint32_t move
    cdef int depth, i, at, n_made, n_legal
    cdef bint borrowed
    cdef size_t n_bits = 0
    cdef bytearray packed = bytearray((search.depth + 1) * (MAX_MOVES + MAX_BOARDS) // 8)
    cdef uint8_t *bits = packed
    ancestors = []
    memset(made, 0, sizeof(made))
    rank[0][0] = origins[0] = 0
    legal.boards = buffers[0]
    search.list_root(legal)
    if search.base:
        search.unthin()
    for depth in range(search.depth + 1):
        level = search.levels + depth
        at, n_made, n_legal = 0, 0, legal.n_moves
        if depth:
            find_origins(level, origins)
        for i in range(level.batch.n_moves):
            if not liveness.live[depth][i]:
                continue
            move = level.batch.moves[i]
            move = move & CANDIDATE | rank[depth & 1][origins[move >> PARENT_AT]] << PARENT_AT
            while legal.moves[at] != move:  # the live moves are a subsequence of the legal ones
                at += 1
            bits[(n_bits + at) >> 3] |= 1 << ((n_bits + at) & 7)
            if i < level.n_made:
                borrowed = level[1].any_borrowed and level[1].borrowed[i - level[1].first]
                borrowed |= rival is not None and rival.live[depth][i]
                bits[(n_bits + n_legal + n_made) >> 3] |= borrowed << ((n_bits + n_legal + n_made) & 7)
                rank[~depth & 1][i - level[1].first] = n_made
                made[n_made] = move
                n_made += 1
        ancestors.append(n_made)
        n_bits += n_legal + n_made
        if n_made:
            legal.boards = buffers[~depth & 1]
            search.expand(PORTABLE, depth, made, n_made, buffers[depth & 1], legal)
    return search.placements_by_depth, ancestors, bytes(packed[:(n_bits + 7) // 8])


cdef replay(Search search, placed, ancestors, const uint8_t[::1] bits):
    cdef Level *level
    cdef int depth, i, n_live, n_made
    cdef size_t at = 0, n_bits = 8 * bits.shape[0]
    if len(placed) != search.plan.depths or len(ancestors) > search.plan.depths:
        raise ValueError("its depths are not the plan's")
    search.reset()
    search.placements = search.deepest = search.n_best = search.n_found = 0
    try:
        for depth in range(search.plan.depths):
            search.levels[depth].placed = placed[depth]
            search.placements += search.levels[depth].placed
            if search.levels[depth].placed:
                search.deepest = depth + 1
        for depth in range(len(ancestors)):
            level, n_made, n_live = search.levels + depth, ancestors[depth], 0
            if not 0 <= n_made <= level.max_width or (n_made == 0) != (depth == len(ancestors) - 1):
                raise ValueError("a batch is out of range")
            if search.depth != depth or at + level.batch.n_moves + n_made > n_bits:
                raise ValueError("it ends too soon")
            for i in range(level.batch.n_moves):
                level.batch.moves[n_live] = level.batch.moves[i]
                n_live += bits[at >> 3] >> (at & 7) & 1
                at += 1
            if n_live < max(n_made, 1):
                raise ValueError("a level lacks moves")
            level.batch.n_moves = n_live
            if n_made:
                search.make(n_made)
                level[1].any_borrowed = True
                for i in range(n_made):
                    level[1].borrowed[i] = bits[at >> 3] >> (at & 7) & 1
                    at += 1
        if (at + 7) // 8 != n_bits // 8:
            raise ValueError("it has bits left over")
    except BaseException:
        search.reset()
        raise
    if not ancestors:
        search.depth = -1


cdef give_away(Search search):
    cdef int depth = 0, deepest = search.depth
    cdef Level *level = search.levels
    if deepest < 0:
        return None
    while not pending(level):
        level += 1
        depth += 1
    cdef int n_made = level.n_made, n_moves = level.batch.n_moves
    cdef int cut = n_made + (n_moves - n_made) // 2
    if cut == n_made and depth == deepest:
        return None
    try:
        level.batch.n_moves = cut
        kept = Liveness(search)
        level.n_made, level.batch.n_moves, search.depth = cut, n_moves, depth
        gift = export(search, Liveness(search), kept)
        n_moves = cut
    finally:
        level.n_made, level.batch.n_moves, search.depth = n_made, n_moves, deepest
    if cut == n_made:
        search.release(level)
    return gift
