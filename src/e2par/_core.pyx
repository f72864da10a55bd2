# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""The search over a plan: depth first, a batch of boards at a time.

The walk depends on the plan, the seed and the width alone. It is the same for every kernel, however it is
paused, and across a snapshot.
"""

cimport cython
from libc.stdint cimport UINT64_MAX, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy, memset

include "engines/batch/kernels.pxi"
include "engines/batch/plan.pxi"
include "engines/batch/tables.pxi"
include "engines/batch/state.pxi"
include "engines/batch/sample.pxi"
include "engines/batch/jobs.pxi"
include "engines/batch/race.pxi"
include "engines/batch/dominoes.pxi"

# Raise this with any change to the walk. Snapshots and passes of one version mean nothing to another.
SEARCH_VERSION = 1
MAX_WIDTH = SAMPLE_WIDTH = MAX_BOARDS

cdef enum:
    MAX_MOVES = 16 * MAX_BOARDS  # in a level; long buckets narrow the batch to fit
    # A depth's batches widen with its placements, and stay narrow while those are a tiny part of all. So the
    # shallow depths, which hardly move, hold few boards, and the deep ones share a long prefix.
    LANE_BITS = 3  # one more board for each 2^3 placements
    FRACTION_BITS = 20  # and one board only, up to a fraction of 2^-20
    LONG_LIVED = 1 << 19  # placements, over which thinning the tables pays for itself
    CANDIDATE = (1 << PARENT_AT) - 1


cdef struct Level:
    # One batch of boards with the same number of tiles, and the legal moves out of them. It was made by the
    # moves from `first` on of the level above, which stays put while this level lives.
    int first
    int n_made  # moves from here on are pending
    int max_width
    uint64_t placed  # moves made at this depth since the pass began
    uint64_t born  # the pass's placements when this batch was made
    bint any_borrowed
    Batch batch  # has boards only while moves are pending, so that a few hot buffers serve all the depths
    uint8_t borrowed[MAX_BOARDS]  # by move from `first`: since a split, it is another part's to take back


@cython.final
cdef class Search:
    """One pass over a plan's tree. A seed of None leaves the candidates in tile order."""

    cdef readonly Plan plan
    cdef readonly uint64_t placements  # in this pass
    cdef readonly int deepest  # tiles on the pass's fullest board, clues apart
    cdef readonly uint32_t fingerprint  # of the shuffled tables
    cdef const Kernel *kernel
    cdef Tables tables
    cdef Shortcut shortcut
    cdef int depth  # the deepest level with a pending move, or -1
    cdef int base  # the tables are thinned for the descendants of this level's batch
    cdef Level levels[MAX_DEPTH]
    cdef int n_best, n_found
    cdef uint32_t best[MAX_DEPTH]
    # Memory, which only grows from one plan to the next. Two buffers and `scratch` are for replays.
    cdef void *blocks[MAX_DEPTH + 2]
    cdef Boards spare[MAX_DEPTH + 2]
    cdef int n_spare, words
    cdef Batch scratch

    def __init__(self, Plan plan, seed, str kernel, int width=MAX_BOARDS, bint keep_first=False):
        self.begin(plan, seed, kernel, width, keep_first)

    def __dealloc__(self):
        cdef int i
        for i in range(MAX_DEPTH):
            free(self.levels[i].batch.moves)
        for i in range(MAX_DEPTH + 2):
            free(self.blocks[i])
        free(self.scratch.moves)

    def begin(self, Plan plan not None, seed, str kernel, int width=MAX_BOARDS, bint keep_first=False):
        """Start a pass at the root. `keep_first` leaves the first cell's table unshuffled."""
        cdef Level *level
        cdef int depth, longest
        self.kernel = kernels + <int>KERNELS.index(kernel)
        self.depth = -1
        if plan is not self.plan:
            self.adopt(plan)
        self.shortcut.choose(self.kernel - kernels)
        self.fingerprint = self.tables.shuffle(seed or 0, plan.n_tables if seed is None else keep_first)
        for depth in range(plan.depths):
            level = self.levels + depth
            longest = 1
            if depth + 1 < plan.depths:
                longest = self.tables.laid_out[plan.steps[depth + 1].table].longest
            level.max_width = max(1, min(width, MAX_BOARDS, MAX_MOVES // max(longest, 1)))
            level.placed = 0
        self.placements = self.deepest = self.n_best = self.n_found = 0
        self.reset()

    cdef adopt(self, Plan plan):
        cdef int i
        self.plan = None
        if not self.scratch.moves:
            self.scratch.moves = <uint32_t *>allocate((MAX_BOARDS * ORIENTATIONS + SLACK) * sizeof(uint32_t))
        for i in range(plan.depths + 2):
            if plan.words > self.words or not self.blocks[i]:
                free(self.blocks[i])
                self.blocks[i] = NULL
                self.blocks[i] = allocate(64 + COLUMN * (sizeof(TileSet) + max(plan.words, self.words) * 4))
        for i in range(plan.depths + 2, MAX_DEPTH + 2 if plan.words > self.words else 0):
            free(self.blocks[i])
            self.blocks[i] = NULL
        self.words = max(plan.words, self.words)
        for i in range(plan.depths):
            if not self.levels[i].batch.moves:
                self.levels[i].batch.moves = <uint32_t *>allocate((MAX_MOVES + SLACK) * sizeof(uint32_t))
        self.tables, self.shortcut = Tables(plan), self.shortcut or Shortcut()
        self.shortcut.planned = False
        self.plan = plan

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
        if self.base:
            self.unthin()
        self.shortcut.reset()
        if self.plan.depths:
            root.batch.boards = self.spare[self.n_spare - 1]
            self.list_root(&root.batch)
            self.open(0)

    cdef void list_root(self, Batch *batch) noexcept nogil:
        cdef const Candidates *table = self.tables.shuffled
        cdef int i
        memset(batch.boards.free, 0xFF, sizeof(TileSet))
        batch.n_moves = table.n_entries if self.plan.depths else 0
        for i in range(batch.n_moves):
            batch.moves[i] = table.entries[i].candidate

    cdef inline void open(self, int depth) noexcept nogil:
        """Go down to a level whose boards lie in the top spare buffer, if it has any move."""
        cdef Level *level = self.levels + depth
        level.n_made, level.any_borrowed, level.born = 0, False, self.placements
        if level.batch.n_moves:
            self.n_spare -= 1
            self.depth = depth

    cdef inline void expand(
        self, const Kernel *kernel, int depth, const uint32_t *moves, int n, Boards parents, Batch *batch
    ) noexcept nogil:
        """Make n moves of `depth`, and list the next depth's."""
        cdef const Cell *cell = self.plan.steps + depth + 1
        cdef Step step = cell.step
        cdef const Spill *spill
        cdef uint32_t *column
        cdef uint32_t colour
        cdef int s, i
        step.table = self.tables.get(cell.table)
        kernel.expand(&step, moves, n, parents, batch)
        for s in range(cell.n_spills):
            spill = cell.spills + s
            column = batch.boards.frontier + spill.word * COLUMN
            for i in range(batch.n_boards):
                colour = spill.colour[4 * tile_of(batch.made[i]) + rotation_of(batch.made[i])]
                column[i] = column[i] & ~(<uint32_t>COLOUR_MASK << spill.shift) | colour << spill.shift

    cdef inline void make(self, int n) noexcept nogil:
        """Make the next n moves of the deepest level, and go down to what they give."""
        cdef int depth = self.depth
        cdef Level *level = self.levels + depth
        cdef Level *child = level + 1
        cdef const uint32_t *moves = level.batch.moves + level.n_made
        if depth + 1 < self.plan.depths:
            child.first, child.batch.boards = level.n_made, self.spare[self.n_spare - 1]
            self.expand(self.kernel, depth, moves, n, level.batch.boards, &child.batch)
            self.open(depth + 1)
        self.pass_over(level, n)

    cdef inline void pass_over(self, Level *level, int n) noexcept nogil:
        level.n_made += n
        if not pending(level):
            self.release(level)

    cdef inline void release(self, Level *level) noexcept nogil:
        self.spare[self.n_spare] = level.batch.boards
        self.n_spare += 1

    cdef void unthin(self) noexcept nogil:
        self.base = 0
        self.tables.free_all()

    cdef void rebase(self) noexcept nogil:
        """Thin the tables by the tiles common to the deepest long-lived batch, which is likely to live on."""
        cdef int depth = self.long_lived(LONG_LIVED)
        if depth != self.base:
            self.unthin()
            self.base = depth
            self.mask_prefix(depth, &self.tables.free)

    cdef int long_lived(self, uint64_t age) noexcept nogil:
        cdef int depth = self.depth
        while depth and self.placements - self.levels[depth].born < age:
            depth -= 1
        return depth

    cdef bint mask_prefix(self, int depth, TileSet *others) noexcept nogil:
        """Set `others` to all tiles but the prefix that a level's boards share. False if they share none."""
        cdef const Batch *batch
        cdef int first = 0, last = self.levels[depth].batch.n_boards - 1
        cdef bint shared = False
        memset(others, 0xFF, sizeof(TileSet))
        # Boards are sorted by ancestor, so what the first and the last share, all share.
        while depth:
            batch = &self.levels[depth].batch
            if batch.made[first] == batch.made[last]:
                take_tile(others, batch.made[first])
                shared = True
            first, last = batch.made[first] >> PARENT_AT, batch.made[last] >> PARENT_AT
            depth -= 1
        return shared

    cdef inline void back_up(self) noexcept nogil:
        while self.depth >= 0 and not pending(self.levels + self.depth):
            self.depth -= 1

    def step(self, uint64_t budget, uint64_t limit=UINT64_MAX, int wanted=0, uint64_t pause=UINT64_MAX):
        """Search until `budget` more placements are made, give or take a batch, and return how many were.

        The pass never goes beyond `limit` placements. While `wanted` is positive, the step also ends at a
        batch of at most that many solutions, which `found` then lists. It ends early some time after
        `pause` placements, where it suits the kernel.
        """
        cdef uint64_t before = self.placements, rebased = 0, room
        cdef Level *level
        cdef int depth, n, width, batches, shift = LANE_BITS, last = self.plan.depths - 1
        cdef bint may_count = self.kernel.advance != NULL
        self.n_found, pause = 0, min(pause, budget)
        with nogil:
            while self.depth >= 0 and self.placements - before < pause and self.placements < limit:
                depth = self.depth
                level = self.levels + depth
                if depth < self.base or self.placements - rebased >= LONG_LIVED:
                    self.rebase()
                    rebased = self.placements
                while self.placements >> shift >> FRACTION_BITS:
                    shift += 1
                n, width = pending(level), <int>min(1 + (level.placed >> shift), <uint64_t>level.max_width)
                if n > width:  # equal batches, rather than full ones and a sliver
                    batches = (n + width - 1) // width
                    n = (n + batches - 1) // batches
                n = <int>min(<uint64_t>n, limit - self.placements)
                room = min(limit - self.placements, budget - (self.placements - before))
                if may_count and self.shortcut.take(self, n, room, last + (wanted <= 0)):
                    self.back_up()
                    continue
                if depth == last and wanted > 0:
                    self.n_found = n = min(n, wanted)
                if depth >= self.deepest:
                    self.deepest = self.n_best = depth + 1
                    self.trace(depth, level.n_made, self.best)
                level.placed += n
                self.placements += n
                self.make(n)
                self.back_up()
                if self.n_found:
                    break
        return self.placements - before

    cdef void trace(self, int depth, int index, uint32_t *path) noexcept nogil:
        """The moves from the root down to one move of a level."""
        path[depth] = self.levels[depth].batch.moves[index]
        while depth:
            path[depth - 1] = self.levels[depth].batch.made[path[depth] >> PARENT_AT]
            depth -= 1

    cdef inline int follow(self, int index, bint again, uint32_t *path, TileSet *left) noexcept nogil:
        """The path to a move of the deepest level, and the tiles left. Returns the first depth that changed.

        If `again`, `path` holds the way to another move. Neighbours share all but their last few moves.
        """
        cdef int depth = self.depth
        cdef uint32_t move = self.levels[depth].batch.moves[index]
        left[0] = self.levels[depth].batch.boards.free[move >> PARENT_AT]
        take_tile(left, move)
        while not again or path[depth] != move:
            path[depth] = move
            if not depth:
                return 0
            move = self.levels[depth].batch.made[move >> PARENT_AT]
            depth -= 1
        return depth + 1

    cdef list path_to(self, int depth, int index):
        cdef uint32_t path[MAX_DEPTH]
        self.trace(depth, index, path)
        return tiles_of(path, depth + 1)

    @property
    def exhausted(self):
        return self.depth < 0

    @property
    def counted(self):
        """The placements, since the pass began or was restored, that were counted without being walked."""
        return self.shortcut.counted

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
        """The state, as `restore` takes it. engines/batch/snapshot.py turns it into bytes."""
        return export(self, Liveness(self), None)

    def restore(self, placed, ancestors, const uint8_t[::1] bits not None):
        """Resume a snapshot of the same plan, seed and width. One that does not fit raises ValueError."""
        replay(self, placed, ancestors, bits)

    def split(self):
        """Give away half of the shallowest pending moves, as a snapshot. None if only one move is left."""
        return give_away(self)

    def sample(self, uint64_t seed):
        """The moves found at each depth when at most SAMPLE_WIDTH of them are made, each equally likely."""
        return sample_moves(self, seed)

    def deal(self, jobs not None, codes not None, sizes not None, int cut, int cap, double wanted):
        """Walk the top of the tree, and write boards of `cut` tiles or more to `jobs` unsearched.

        A job's path is `codes[depth, orientation]`, and a board of n tiles is worth `sizes[n]` placements.
        It stops once it has dealt `wanted`, after a moment, or at a move that would give `cap` tiles, which
        only `step` makes. Returns the number of jobs and their worth. Until what lies below them has been
        credited, the counts and the snapshot leave it out.
        """
        return deal_jobs(self, jobs, codes, sizes, cut, cap, wanted)

    def credit(self, placed):
        """Add placements, by depth, that were made below dealt boards."""
        cdef uint64_t n
        cdef int depth
        for depth, n in zip(range(self.plan.depths), placed):
            self.levels[depth].placed += n
            self.placements += n
            if n:
                self.deepest = max(self.deepest, depth + 1)

    def plant(self, const uint16_t[::1] path not None):
        """Leave pending only what lies below one board, given by orientations. The counts carry on.

        A board that is not in the tree raises ValueError.
        """
        plant_board(self, path)


cdef inline int pending(const Level *level) noexcept nogil:
    return level.batch.n_moves - level.n_made


cdef list tiles_of(const uint32_t *path, int n):
    return [(tile_of(path[i]), rotation_of(path[i])) for i in range(n)]
