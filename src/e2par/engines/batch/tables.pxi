# One search's own tables: shuffled by its seed, and thinned as it goes.


@cython.final
cdef class Tables:
    """Thinning leaves out tiles that all the boards to come have used. It never changes a move list."""

    cdef Plan plan
    cdef Candidates *shuffled
    cdef Table *laid_out[MAX_DEPTH]
    cdef bint fresh[MAX_DEPTH]  # the table is filled from `free`; the others wait until they are needed
    cdef TileSet free

    def __cinit__(self, Plan plan not None):
        cdef const Candidates *table
        cdef int i
        self.plan = plan
        self.shuffled = <Candidates *>allocate(plan.n_tables * sizeof(Candidates))
        for i in range(plan.n_tables):
            table = plan.tables + i
            self.laid_out[i] = new_table(table.entries, table.n_entries, table.n_keys)
            if not self.laid_out[i]:
                raise MemoryError

    def __dealloc__(self):
        cdef int i
        for i in range(MAX_DEPTH):
            free(self.laid_out[i])
        free(self.shuffled)

    cdef uint32_t shuffle(self, uint64_t state, int first_shuffled) noexcept:
        """Returns a fingerprint of the new order."""
        cdef uint32_t fingerprint = self.plan.depths
        cdef Entry *entries
        cdef int table, i, n
        for table in range(self.plan.n_tables):
            entries = self.shuffled[table].entries
            n = self.shuffled[table].n_entries = self.plan.tables[table].n_entries
            memcpy(entries, self.plan.tables[table].entries, n * sizeof(Entry))
            if table >= first_shuffled:
                shuffle_buckets(entries, n, &state)
            for i in range(n):
                fingerprint = (fingerprint ^ entries[i].candidate) * 16777619U + entries[i].key
        self.free_all()
        return fingerprint

    cdef void free_all(self) noexcept nogil:
        """Undo the thinning. To thin again, take tiles out of `free` straight after."""
        memset(&self.free, 0xFF, sizeof(TileSet))
        memset(self.fresh, 0, self.plan.n_tables * sizeof(bint))

    cdef inline const Table *get(self, int i) noexcept nogil:
        if not self.fresh[i]:
            fill_table(self.laid_out[i], self.shuffled[i].entries, self.shuffled[i].n_entries, &self.free)
            self.fresh[i] = True
        return self.laid_out[i]


cdef inline uint32_t random_below(uint64_t *state, uint32_t bound) noexcept nogil:
    """From SplitMix64 (Steele, Lea and Flood). Stored runs depend on this exact sequence."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = state[0]
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL
    return <uint32_t>(((z ^ z >> 31) >> 32) * bound >> 32)


cdef void shuffle_buckets(Entry *entries, int n, uint64_t *state) noexcept nogil:
    cdef int i, j, first = 0
    for i in range(1, n):
        if entries[i].key != entries[first].key:
            first = i
            continue
        j = first + random_below(state, i - first + 1)
        entries[i], entries[j] = entries[j], entries[i]
