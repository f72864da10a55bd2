# A shortcut through the walk: count all that lies below a batch at once.
#
# A walk that has finished with a batch keeps nothing of its descendants but their counts and any record,
# unless it met a solution or paused. Then the count is dropped and the batch walked, so that it never shows.

cdef enum:
    # All in placements.
    WARM_UP = 1 << 18  # before the first count, and more near a limit, so that a short pass fills no tables
    TABLE_LIFE = 1 << 23  # that the tables should serve, once the walk is that old
    SURVEY = 1 << 18  # between forecasts
    # The forecasts that are worth a count. Below the least, handing the boards over or the last half-empty
    # batches cost too much. Above the most, the truth is nearly always none, or so much that it is dropped.
    LEAST_A_MOVE = 1 << 4
    MOST_A_MOVE = 1 << 10
    LEAST_A_BATCH = 1 << 12
    MOST_A_BATCH = 1 << 21
    LONGEST = 1 << 24  # that a count may run to, since it cannot pause

cdef enum:
    MARGIN = 3  # times its forecast, that a count must have room for
    BREAK_EVEN = 70  # boards tested for 100 placements. Buckets so long as to need more are best walked
    MOST_DOUBLINGS = 12


@cython.final
cdef class Shortcut:
    """Decides which batches of one search to count, and counts them."""

    cdef Counter *counter
    cdef bint planned  # the counter is for the search's present plan
    cdef const Kernel *named  # the search's own kernel
    cdef Race race
    cdef uint64_t counted
    cdef uint64_t started, next_try, next_survey, next_thinning  # by the pass's placements
    cdef int setbacks  # counts that did not pay, less those since that did
    cdef TileSet free  # what the tables hold
    cdef double below[MAX_DEPTH]  # the placements to expect below a move

    def __dealloc__(self):
        free_counter(self.counter)

    cdef choose(self, int kernel):
        self.named, self.race = kernels + kernel, RACES[kernel]

    cdef void reset(self) noexcept nogil:
        self.counted = self.next_try = self.next_survey = self.next_thinning = self.setbacks = 0
        self.started = UINT64_MAX

    cdef inline bint take(self, Search search, int n, uint64_t room, int horizon) noexcept nogil:
        """Make the next n moves and all below them, if those fit in `room` and stay above `horizon`."""
        cdef int depth = search.depth
        if not search.plan.site_after[depth] or search.placements < self.next_try:
            return False
        if depth >= min(horizon, search.deepest):
            return False
        if search.placements >= self.next_survey:
            self.survey(search)
        return (
            LEAST_A_MOVE <= self.below[depth] <= MOST_A_MOVE
            and LEAST_A_BATCH <= n * self.below[depth] <= min(<uint64_t>MOST_A_BATCH, room // MARGIN)
            and self.prepare(search, room)
            and self.count(search, n, min(<uint64_t>LONGEST, room - n), horizon)
        )

    cdef void survey(self, Search search) noexcept nogil:
        cdef uint64_t deeper = 0
        cdef int depth
        for depth in range(search.plan.depths - 1, -1, -1):
            self.below[depth] = deeper / (search.levels[depth].placed + 1.0)
            deeper += search.levels[depth].placed
        self.started = min(self.started, search.placements)
        self.next_survey = search.placements + SURVEY
        # Where AVX2 counts best, the little walking that is left must not slow the clock.
        search.kernel = self.named
        if self.race.over and 2 * self.counted > search.placements - self.started:
            search.kernel = &kernels[self.race.entrant]

    cdef bint prepare(self, Search search, uint64_t room) noexcept nogil:
        """See that the tables hold every tile that the deepest level's boards have free."""
        cdef uint64_t age = search.placements - self.started
        cdef TileSet shared
        if age < WARM_UP or (age < 4 * WARM_UP and room < WARM_UP and not self.next_thinning):
            return False
        if not self.planned:
            self.counter = new_counter(
                self.counter, search.plan.sites, search.plan.n_sites, search.plan.line, search.plan.colours
            )
            self.planned = self.counter != NULL
        if search.placements < self.next_thinning:
            search.mask_prefix(search.depth, &shared)
            if is_subset(&shared, &self.free):
                return True
        cdef int base = search.long_lived(min(age // 2, <uint64_t>TABLE_LIFE))
        if not self.counter or not search.mask_prefix(base, &shared):
            self.back_off(search, 0)
            return False
        if not self.next_thinning or memcmp(&shared, &self.free, sizeof(TileSet)):
            self.free = shared
            thin_counter(self.counter, &shared)
        self.next_thinning = search.placements + min(3 * age, <uint64_t>TABLE_LIFE)
        return True

    cdef bint count(self, Search search, int n, uint64_t most, int horizon) noexcept nogil:
        cdef int i, changed, depth = search.depth
        cdef int site = search.plan.site_after[depth], record = search.deepest
        cdef Level *level = search.levels + depth
        cdef uint32_t path[MAX_DEPTH]
        cdef TileSet free
        cdef Tally tally
        for i in range(level.n_made, level.n_made + n):
            changed = search.follow(i, i > level.n_made, path, &free)
            add_board(self.counter, site, &free, path, changed)
        cdef int entrant = self.race.entrant
        cdef double started = 0 if self.race.over else now()
        if not count_below(self.counter, kernels[entrant].advance, site, horizon, record, most, &tally):
            self.back_off(search, tally.placements)
            return False
        if not self.race.over:
            self.report_lap(entrant, now() - started, tally.boards)
        if tally.deepest > record:
            self.note_record(search, n, tally.deepest)
        tally.by_depth[depth] = n
        for i in range(depth, search.plan.depths):
            search.levels[i].placed += tally.by_depth[i]
        search.placements += n + tally.placements
        search.pass_over(level, n)
        self.counted += tally.placements
        if tally.placements >= LEAST_A_BATCH and 100 * tally.boards > BREAK_EVEN * tally.placements:
            self.back_off(search, tally.placements)
        elif tally.placements >= LEAST_A_BATCH:
            self.setbacks = max(self.setbacks - 1, 0)
        return True

    cdef void report_lap(self, int entrant, double seconds, uint64_t boards) noexcept with gil:
        self.race.lap(entrant, seconds, boards)

    cdef void note_record(self, Search search, int n, int deepest) noexcept nogil:
        """Find the board that a walk would have kept, which is the first with that many tiles."""
        cdef int i, depth = search.depth, first = search.levels[depth].n_made
        cdef const Table *tables[MAX_DEPTH]
        cdef TileSet free
        for i in range(depth + 1, deepest):
            tables[i] = search.tables.get(search.plan.steps[i].table)
        search.deepest = search.n_best = deepest
        for i in range(first, first + n):
            search.follow(i, i > first, search.best, &free)
            if find_record(self.counter, search.plan.site_after[depth], &free, tables, search.best):
                return

    cdef void back_off(self, Search search, uint64_t spent) noexcept nogil:
        """Walk for twice as long after each setback, so that a tree that does not suit loses little."""
        self.next_try = search.placements + ((spent // 32 + LEAST_A_BATCH) << self.setbacks)
        self.setbacks = min(self.setbacks + 1, <int>MOST_DOUBLINGS)


cdef inline bint is_subset(const TileSet *part, const TileSet *whole) noexcept nogil:
    cdef int w
    for w in range(8):
        if part.word[w] & ~whole.word[w]:
            return False
    return True
