# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""The search over a plan: depth first, a batch of boards at a time.

The walk depends on the plan, the seed and the width alone. It is the same for every kernel, however it is
paused, and across a snapshot.
"""

cimport cython
from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

include "_kernels.pxi"
include "_plan.pxi"
include "_state.pxi"

# Raise this with any change to the walk. Snapshots and passes of one version mean nothing to another.
SEARCH_VERSION = 1
MAX_WIDTH = SAMPLE_WIDTH = MAX_BOARDS

cdef enum:
    MAX_MOVES = 16 * MAX_BOARDS  # in a level; long buckets narrow the batch to fit
    # A depth's batches widen with its placements, so the shallow depths, which hardly move, hold few boards.
    PLACEMENTS_PER_LANE = 8
    CANDIDATE = (1 << PARENT_AT) - 1


cdef struct Level:
    # One batch of boards with the same number of tiles, and the legal moves out of them.
    # Board i was made by move `first + i` of the level above, which stays put while this level lives.
    int first
    Boards boards  # held only while moves are pending, so that a few hot buffers serve all the depths
    uint32_t *moves
    int n_moves, n_made  # moves from `n_made` on are pending
    int max_width
    uint64_t placed  # moves made at this depth since the pass began
    bint any_borrowed
    uint8_t borrowed[MAX_BOARDS]  # since a split, the board's placement is another part's to take back


@cython.final
cdef class Search:
    """One pass over a plan's tree. A seed of None leaves the candidates in tile order."""

    cdef readonly Plan plan
    cdef readonly uint64_t placements  # in this pass
    cdef readonly int deepest  # tiles on the pass's fullest board, clues apart
    cdef readonly bint at_dead_end  # the last batch left no move
    cdef readonly uint32_t fingerprint  # of the shuffled tables
    cdef Kernel kernel
    cdef int depth  # the deepest level with a pending move, or -1
    cdef Level levels[MAX_DEPTH]
    cdef Step steps[MAX_DEPTH]
    cdef Table *tables[MAX_DEPTH]
    cdef Entry root[ORIENTATIONS]
    cdef int n_root, n_best, n_found
    cdef uint32_t best[MAX_DEPTH]
    # Memory, which only grows from one plan to the next. Two buffers and `scratch` are for replays.
    cdef void *blocks[MAX_DEPTH + 2]
    cdef Boards spare[MAX_DEPTH + 2]
    cdef int n_spare, words
    cdef uint32_t *scratch

    def __init__(self, Plan plan, seed, str kernel, int width=MAX_BOARDS, bint keep_first=False):
        self.begin(plan, seed, kernel, width, keep_first)

    def __dealloc__(self):
        cdef int i
        for i in range(MAX_DEPTH):
            free(self.levels[i].moves)
            free(self.tables[i])
        for i in range(MAX_DEPTH + 2):
            free(self.blocks[i])
        free(self.scratch)

    def begin(self, Plan plan not None, seed, str kernel, int width=MAX_BOARDS, bint keep_first=False):
        """Start a pass at the root. `keep_first` leaves the first cell's table unshuffled."""
        cdef Level *level
        cdef int depth, longest
        self.kernel = kernels[<int>KERNELS.index(kernel)]
        self.depth = -1
        if plan is not self.plan:
            self.adopt(plan)
        self.shuffle(seed or 0, plan.n_tables if seed is None else keep_first)
        for depth in range(plan.depths):
            level = self.levels + depth
            longest = self.steps[depth + 1].table.longest if depth + 1 < plan.depths else 1
            level.max_width = max(1, min(width, MAX_BOARDS, MAX_MOVES // max(longest, 1)))
            level.placed = 0
        self.placements = self.deepest = self.n_best = self.n_found = self.at_dead_end = 0
        self.reset()

    cdef adopt(self, Plan plan):
        cdef const Candidates *table
        cdef int i
        self.plan = None
        if not self.scratch:
            self.scratch = <uint32_t *>allocate((MAX_BOARDS * ORIENTATIONS + SLACK) * sizeof(uint32_t))
        for i in range(plan.depths + 2):
            if plan.words > self.words or not self.blocks[i]:
                free(self.blocks[i])
                self.blocks[i] = NULL
                self.blocks[i] = allocate(64 + COLUMN * (sizeof(TileSet) + max(plan.words, self.words) * 4))
        for i in range(plan.depths + 2, MAX_DEPTH + 2 if plan.words > self.words else 0):
            free(self.blocks[i])
            self.blocks[i] = NULL
        self.words = max(plan.words, self.words)
        for i in range(plan.n_tables):
            free(self.tables[i])
            table = plan.tables + i
            self.tables[i] = new_table(table.entries, table.n_entries, table.n_keys)
            if not self.tables[i]:
                raise MemoryError
        for i in range(plan.depths):
            self.steps[i] = plan.steps[i].step
            self.steps[i].table = self.tables[plan.steps[i].table]
            if not self.levels[i].moves:
                self.levels[i].moves = <uint32_t *>allocate((MAX_MOVES + SLACK) * sizeof(uint32_t))
        self.plan = plan

    cdef void shuffle(self, uint64_t state, int first_shuffled) noexcept:
        cdef Entry entries[ORIENTATIONS]
        cdef int table, i, n
        self.fingerprint = self.plan.depths
        for table in range(self.plan.n_tables):
            n = self.plan.tables[table].n_entries
            memcpy(entries, self.plan.tables[table].entries, n * sizeof(Entry))
            if table >= first_shuffled:
                shuffle_buckets(entries, n, &state)
            fill_table(self.tables[table], entries, n)
            for i in range(n):
                self.fingerprint = (self.fingerprint ^ entries[i].candidate) * 16777619U + entries[i].key
            if table == 0:
                memcpy(self.root, entries, n * sizeof(Entry))
                self.n_root = n

    cdef void reset(self) noexcept nogil:
        """Leave only the root's moves pending."""
        cdef Level *root = self.levels
        cdef Boards *boards
        cdef int i
        self.n_spare = self.plan.depths + 2
        for i in range(self.n_spare):
            boards = self.spare + self.n_spare - 1 - i
            boards.free = <TileSet *>((<uintptr_t>self.blocks[i] + 63) & ~<uintptr_t>63)
            boards.frontier = <uint32_t *>(boards.free + <int>COLUMN)
        self.depth = -1
        if self.plan.depths:
            root.boards = self.spare[self.n_spare - 1]
            self.open(0, self.list_root(root.boards, root.moves))

    cdef int list_root(self, Boards boards, uint32_t *out) noexcept nogil:
        cdef int i
        memset(boards.free, 0xFF, sizeof(TileSet))
        for i in range(self.n_root):
            out[i] = self.root[i].candidate
        return self.n_root

    cdef inline void open(self, int depth, int n_moves) noexcept nogil:
        """Go down to a level whose boards lie in the top spare buffer, if it has any move."""
        cdef Level *level = self.levels + depth
        level.n_moves, level.n_made, level.any_borrowed = n_moves, 0, False
        if n_moves:
            self.n_spare -= 1
            self.depth = depth

    cdef inline int expand(
        self, int depth, const uint32_t *moves, int n, Boards parents, Boards boards, uint32_t *out
    ) noexcept nogil:
        """Make n moves of `depth`, and list the next depth's."""
        cdef const Cell *cell = self.plan.steps + depth + 1
        cdef const Spill *spill
        cdef uint32_t *column
        cdef uint32_t colour
        cdef int s, i
        cdef int n_moves = self.kernel.expand(self.steps + depth + 1, moves, n, parents, boards, out)
        for s in range(cell.n_spills):
            spill = cell.spills + s
            column = boards.frontier + spill.word * COLUMN
            for i in range(n):
                colour = spill.colour[4 * tile_of(moves[i]) + rotation_of(moves[i])]
                column[i] = column[i] & ~(<uint32_t>COLOUR_MASK << spill.shift) | colour << spill.shift
        return n_moves

    cdef inline void make(self, int n) noexcept nogil:
        """Make the next n moves of the deepest level, and go down to what they give."""
        cdef int depth = self.depth
        cdef Level *level = self.levels + depth
        cdef Level *child = level + 1
        cdef const uint32_t *moves = level.moves + level.n_made
        if depth + 1 < self.plan.depths:
            child.first, child.boards = level.n_made, self.spare[self.n_spare - 1]
            self.open(depth + 1, self.expand(depth, moves, n, level.boards, child.boards, child.moves))
        level.n_made += n
        if level.n_made == level.n_moves:
            self.release(level)

    cdef inline void release(self, Level *level) noexcept nogil:
        self.spare[self.n_spare] = level.boards
        self.n_spare += 1

    cdef inline void back_up(self) noexcept nogil:
        while self.depth >= 0 and self.levels[self.depth].n_made == self.levels[self.depth].n_moves:
            self.depth -= 1

    def step(self, uint64_t budget, uint64_t limit=UINT64_MAX, int wanted=0, bint until_dead_end=False):
        """Search until `budget` more placements are made, give or take a batch, and return how many were.

        The pass never goes beyond `limit` placements. While `wanted` is positive, the step also ends at a
        batch of at most that many solutions, which `found` then lists.
        """
        cdef uint64_t before = self.placements
        cdef Level *level
        cdef int depth, n, width, batches, last = self.plan.depths - 1
        self.n_found = 0
        with nogil:
            while self.depth >= 0 and self.placements - before < budget and self.placements < limit:
                depth = self.depth
                level = self.levels + depth
                n = level.n_moves - level.n_made
                width = <int>min(1 + level.placed // PLACEMENTS_PER_LANE, <uint64_t>level.max_width)
                if n > width:  # equal batches, rather than full ones and a sliver
                    batches = (n + width - 1) // width
                    n = (n + batches - 1) // batches
                n = <int>min(<uint64_t>n, limit - self.placements)
                if depth == last and wanted > 0:
                    self.n_found = n = min(n, wanted)
                if depth >= self.deepest:
                    self.deepest = self.n_best = depth + 1
                    self.trace(depth, level.n_made, self.best)
                level.placed += n
                self.placements += n
                self.make(n)
                self.at_dead_end = self.depth == depth
                self.back_up()
                if self.n_found or until_dead_end and self.at_dead_end:
                    break
        return self.placements - before

    cdef void trace(self, int depth, int index, uint32_t *path) noexcept nogil:
        """The moves from the root down to one move of a level."""
        while depth >= 0:
            path[depth] = self.levels[depth].moves[index]
            index = self.levels[depth].first + (path[depth] >> PARENT_AT)
            depth -= 1

    cdef list path_to(self, int depth, int index):
        cdef uint32_t path[MAX_DEPTH]
        self.trace(depth, index, path)
        return tiles_of(path, depth + 1)

    @property
    def exhausted(self):
        return self.depth < 0

    @property
    def placements_by_depth(self):
        return [self.levels[depth].placed for depth in range(self.plan.depths)]

    def found(self):
        """The solutions at which the last step ended. A path is a (tile, rotation) for each depth."""
        cdef int last = self.plan.depths - 1
        return [self.path_to(last, self.levels[last].n_made - self.n_found + i) for i in range(self.n_found)]

    def best_path(self):
        """The pass's fullest board; empty if that was reached before the snapshot that was restored."""
        return tiles_of(self.best, self.n_best)

    def current_path(self):
        """The first board of the deepest open batch."""
        return self.path_to(self.depth - 1, self.levels[self.depth].first) if self.depth > 0 else []

    def held(self):
        """This part's placements that pending moves still descend from. All others were taken back."""
        return Liveness(self).owned

    def snapshot(self):
        """The state, as `restore` takes it. search/snapshot.py turns it into bytes."""
        return export(self, Liveness(self), None)

    def restore(self, placed, ancestors, const uint8_t[::1] bits not None):
        """Resume a snapshot of the same plan, seed and width. One that does not fit raises ValueError."""
        replay(self, placed, ancestors, bits)

    def split(self):
        """Give away half of the shallowest pending moves, as a snapshot. None if only one move is left."""
        return give_away(self)

    def sample(self, uint64_t seed):
        """The moves found at each depth when at most SAMPLE_WIDTH of them are made, each equally likely.

        The choice is systematic: evenly spaced from a random start, which keeps the families in proportion.
        """
        cdef int found[MAX_DEPTH]
        cdef uint32_t kept[COLUMN]
        cdef Boards *buffers = self.spare + self.n_spare - 2
        cdef int depth, n, n_moves
        cdef uint64_t i, start
        memset(found, 0, sizeof(found))
        memset(kept, 0, sizeof(kept))
        with nogil:
            n_moves = self.list_root(buffers[0], self.scratch)
            for depth in range(self.plan.depths):
                found[depth] = n_moves
                if not n_moves or depth + 1 == self.plan.depths:
                    break
                n = min(n_moves, MAX_BOARDS)
                if n == n_moves:
                    memcpy(kept, self.scratch, n * sizeof(uint32_t))
                else:
                    start = random_below(&seed, n_moves)
                    for i in range(<uint64_t>MAX_BOARDS):
                        kept[i] = self.scratch[(start + i * n_moves) // MAX_BOARDS]
                n_moves = self.expand(depth, kept, n, buffers[depth & 1], buffers[~depth & 1], self.scratch)
        return [found[depth] for depth in range(self.plan.depths)]


cdef list tiles_of(const uint32_t *path, int n):
    return [(tile_of(path[i]), rotation_of(path[i])) for i in range(n)]
