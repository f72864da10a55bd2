# A plan in the kernels' own terms. plan.py works one out, and explains its parts.

cdef enum:
    MAX_DEPTH = 256
    ORIENTATIONS = 4 * 256


cdef struct Spill:
    # A move has room for two colours. A cell with more neighbours to come looks the others up by tile.
    int word, shift
    uint8_t colour[ORIENTATIONS]


cdef struct Cell:
    Step step  # makes the previous cell's moves and looks this one up; each search supplies the table
    int table
    int n_spills
    Spill spills[2]


cdef struct Candidates:
    Entry entries[ORIENTATIONS]
    int n_entries, n_keys


cdef void *allocate(size_t size) except NULL:
    cdef void *block = calloc(size or 1, 1)
    if not block:
        raise MemoryError
    return block


cdef class Plan:
    """Candidate tables, and for each searched cell its table and the frontier slots that it uses."""

    cdef readonly int depths
    cdef int words, n_tables
    cdef Cell *steps
    cdef Candidates *tables
    cdef Store *stores
    # If the order ends with lines of a scan that dominoes can count, their cells are also sites.
    cdef Site *sites
    cdef int n_sites, line, colours
    cdef int site_after[MAX_DEPTH]  # where the next pair starts, or 0 if the depth does not end a pair

    def __init__(self, tables, steps, int colours, lines=()):
        cdef Candidates *table
        cdef int depth, i
        if self.steps or len(steps) > MAX_DEPTH or colours > COLOUR_MASK:
            raise ValueError("the plan is beyond the core's limits")
        self.words = 1 + max([slot.word for step in steps for slot in step.writes if slot], default=0)
        self.steps = <Cell *>allocate(len(steps) * sizeof(Cell))
        self.stores = <Store *>allocate(len(steps) * self.words * sizeof(Store))
        self.tables = <Candidates *>allocate(len(tables) * sizeof(Candidates))
        for i, candidates in enumerate(tables):
            table = self.tables + i
            for key, tile, rotation, passed_on in candidates:
                table.entries[table.n_entries] = Entry(key, pack(tile, rotation, passed_on))
                table.n_entries += 1
        for depth, step in enumerate(steps):
            self.steps[depth].table = step.table
            self.tables[<int>step.table].n_keys = colours ** len(step.reads)
            if depth:
                previous = steps[depth - 1]
                self.link(depth, previous.writes, tables[previous.table], step.reads, colours)
        self.n_tables, self.depths = len(tables), len(steps)
        if lines and len(lines[0]) <= DOMINO_LINE and colours <= DOMINO_COLOURS:
            self.colours = colours
            self.pair_up([[*line, *[None] * (len(line) % 2)] for line in lines])

    def __dealloc__(self):
        free(self.steps)
        free(self.stores)
        free(self.tables)
        free(self.sites)

    cdef pair_up(self, lines):
        """Make a site of each cell. An odd line has been given a spare one, which is like a clue's."""
        cdef Candidates *table
        cdef int i, last
        self.line, self.n_sites = len(lines[0]), len(lines) * len(lines[0])
        self.sites = <Site *>allocate(self.n_sites * sizeof(Site))
        depths = {(x, y): d for y, line in enumerate(lines) for x, d in enumerate(line) if d is not None}
        for i in range(self.n_sites):
            x, y = i % self.line, i // self.line
            self.sites[i].depth = depths.get((x, y), -1)
            if (x, y) in depths:
                table = self.tables + self.steps[self.sites[i].depth].table
                self.sites[i].entries, self.sites[i].n_entries = table.entries, table.n_entries
                across = (NORTH, x, y - 1), (WEST, x - 1, y), (EAST, x + 1, y), (SOUTH, x, y + 1)
                self.sites[i].joins = sum([side for side, u, v in across if (u, v) in depths])
        # Below a band in another order, the first line only supplies the norths of the second.
        for i in range(0 if len(depths) == self.depths else self.line - 2, self.n_sites, 2):
            last = max(self.sites[i].depth, self.sites[i + 1].depth)
            if last >= 0:
                self.site_after[last] = i + 2

    def orientations(self, int depth):
        """Each 4 * tile + rotation that the border, the clues and the anchor allow at a depth."""
        if not 0 <= depth < self.depths:
            raise IndexError(depth)
        cdef const Candidates *table = self.tables + self.steps[depth].table
        return tuple([orientation_of(table.entries[i].candidate) for i in range(table.n_entries)])

    cdef link(self, int depth, writes, candidates, reads, int colours):
        """Fill in the step that stores the previous cell's colours and reads this cell's key."""
        cdef Cell *cell = self.steps + depth
        cdef Step *step = &cell.step
        cdef Store *stores = self.stores + depth * self.words
        cdef Spill *spill
        cdef int i, shift, leading = 0
        step.stores, step.words, step.low_word, step.colours = stores, self.words, FROM_MOVE, 1
        for i in range(self.words):
            stores[i].word = i
        for i, slot in enumerate(writes):
            if slot is None:
                continue
            leading, shift = slot.word, slot.position * COLOUR_BITS
            if i < 2:
                stores[leading].rotate = (shift - COLOUR_AT - i * COLOUR_BITS) & 31
                stores[leading].mask = COLOUR_MASK << shift
                continue
            spill = cell.spills + cell.n_spills
            cell.n_spills += 1
            spill.word, spill.shift = leading, shift
            for _, tile, rotation, passed_on in candidates:
                spill.colour[<int>(4 * tile + rotation)] = passed_on[i]
        if reads and reads[0] is not None:
            leading = reads[0].word
            step.high = Field(reads[0].position * COLOUR_BITS, COLOUR_MASK)
            reads = reads[1:]
        if reads:
            step.colours, step.low.mask = colours, COLOUR_MASK
            if reads[0] is not None:
                step.low_word, step.low.shift = reads[0].word, reads[0].position * COLOUR_BITS
        stores[0], stores[leading] = stores[leading], stores[0]


cdef uint32_t pack(uint32_t tile, uint32_t rotation, tuple passed_on) except? 0:
    cdef uint32_t candidate = pack_tile(tile) | rotation << ROTATION_AT
    cdef int i
    for i in range(min(len(passed_on), 2)):
        candidate |= <uint32_t>passed_on[i] << (COLOUR_AT + i * COLOUR_BITS)
    return candidate


cdef inline uint32_t rotation_of(uint32_t move) noexcept nogil:
    return move >> ROTATION_AT & 3
