# Stochastic enumeration: the batched search with the surplus thrown away.


cdef list sample_moves(Search search, uint64_t seed):
    """The choice is systematic: evenly spaced from a random start, which keeps the families in proportion."""
    cdef int found[MAX_DEPTH]
    cdef uint32_t kept[COLUMN]
    cdef Boards *buffers = search.spare + search.n_spare - 2
    cdef Batch *batch = &search.scratch
    cdef int depth, n, depths = search.plan.depths
    cdef uint64_t i, start
    memset(found, 0, sizeof(found))
    memset(kept, 0, sizeof(kept))
    with nogil:
        if search.base:
            search.unthin()
        batch.boards = buffers[0]
        search.list_root(batch)
        for depth in range(depths):
            found[depth] = batch.n_moves
            if not batch.n_moves or depth + 1 == depths:
                break
            n = min(batch.n_moves, MAX_BOARDS)
            if n == batch.n_moves:
                memcpy(kept, batch.moves, n * sizeof(uint32_t))
            else:
                start = random_below(&seed, batch.n_moves)
                for i in range(<uint64_t>MAX_BOARDS):
                    kept[i] = batch.moves[(start + i * batch.n_moves) // MAX_BOARDS]
            batch.boards = buffers[~depth & 1]
            search.expand(search.kernel, depth, kept, n, buffers[depth & 1], batch)
    return [found[depth] for depth in range(depths)]
