# Handing boards to another searcher, and taking one over. An orientation is 4 * tile + rotation.

cdef enum:
    # The words of a job, as in engines/gpu/search.cl. Its path has 16 bits to a depth.
    JOB_DEPTH = 0
    JOB_USED = 4
    JOB_PATH = 12
    DEALING_WIDTH = 64  # wide enough for the kernels, and no wider, since snapshots grow with it
    DEALING_PLACEMENTS = 1 << 16  # in one call


cdef struct Trail:
    # The last board dealt. Boards are sorted by ancestor, so the next differs from it only near its end.
    int depth
    uint32_t moves[MAX_DEPTH]  # each names its parent, so a move that is the same has the same ancestors
    uint32_t used[8]
    uint16_t path[MAX_DEPTH]


cdef inline uint32_t orientation_of(uint32_t move) noexcept nogil:
    return 4 * tile_of(move) + rotation_of(move)


cdef inline void toggle(Trail *trail, uint32_t move) noexcept nogil:
    trail.used[tile_of(move) >> 5] ^= 1U << (tile_of(move) & 31)


cdef void follow(
    Trail *trail, const Level *levels, int depth, uint32_t move, const uint16_t *codes
) noexcept nogil:
    """Turn the trail into the board that a move of `depth` gives."""
    while True:
        if depth < trail.depth:
            if trail.moves[depth] == move:
                break
            toggle(trail, trail.moves[depth])
        toggle(trail, move)
        trail.moves[depth], trail.path[depth] = move, codes[depth * ORIENTATIONS + orientation_of(move)]
        if not depth:
            break
        move = levels[depth].batch.made[move >> PARENT_AT]
        depth -= 1


cdef tuple deal_jobs(
    Search search, uint32_t[:, ::1] jobs, const uint16_t[:, ::1] codes, const double[::1] sizes, int cut,
    int cap, double wanted,
):
    cdef Trail trail
    cdef Level *level
    cdef uint32_t *job
    cdef uint64_t before = search.placements
    cdef int depth, n, n_jobs = 0
    cdef double work = 0
    if not 0 < cut < cap <= min(search.plan.depths, codes.shape[0], sizes.shape[0]):
        raise ValueError("the cut or the cap is out of range")
    if codes.shape[1] != ORIENTATIONS or 2 * (jobs.shape[1] - JOB_PATH) < cap:
        raise ValueError("an array is too narrow")
    memset(&trail, 0, sizeof(trail))
    search.n_found = 0
    with nogil:
        if search.base:
            search.unthin()
        while 0 <= search.depth < cap - 1 and n_jobs < jobs.shape[0] and work < wanted:
            if search.placements - before >= DEALING_PLACEMENTS:
                break
            depth = search.depth
            level = search.levels + depth
            if depth >= search.deepest:
                search.deepest = search.n_best = depth + 1
                search.trace(depth, level.n_made, search.best)
            if depth + 1 < cut:
                n = <int>min(1 + level.placed // DEALING_WIDTH, <uint64_t>DEALING_WIDTH)
                n = min(n, level.max_width, pending(level))
                search.make(n)
                shorten(&trail, depth + 1)  # the batches below are new
            else:
                n = 1
                shorten(&trail, depth + 1)
                follow(&trail, search.levels, depth, level.batch.moves[level.n_made], &codes[0, 0])
                trail.depth = depth + 1
                job = &jobs[n_jobs, 0]
                memset(job, 0, JOB_USED * sizeof(uint32_t))
                job[JOB_DEPTH] = depth + 1
                memcpy(job + JOB_USED, trail.used, sizeof(trail.used))
                memcpy(job + JOB_PATH, trail.path, (depth + 1) * sizeof(uint16_t))
                n_jobs += 1
                work += sizes[depth + 1]
                level.n_made += 1
                if not pending(level):
                    search.release(level)
            level.placed += n
            search.placements += n
            work += n
            search.back_up()
    return n_jobs, work


cdef inline void shorten(Trail *trail, int depth) noexcept nogil:
    while trail.depth > depth:
        trail.depth -= 1
        toggle(trail, trail.moves[trail.depth])


cdef plant_board(Search search, const uint16_t[::1] path):
    cdef Batch *batch
    cdef int depth, i
    if path.shape[0] > search.plan.depths:
        raise ValueError("the board is too full")
    search.reset()
    search.n_found = 0
    for depth in range(path.shape[0]):
        batch, i = &search.levels[depth].batch, 0
        while search.depth == depth and i < batch.n_moves and orientation_of(batch.moves[i]) != path[depth]:
            i += 1
        if search.depth != depth or i == batch.n_moves:
            search.depth = -1
            raise ValueError(f"tile {path[depth] // 4 + 1} does not fit at depth {depth + 1}")
        batch.moves[0], batch.n_moves = batch.moves[i], 1
        search.make(1)
    search.back_up()
