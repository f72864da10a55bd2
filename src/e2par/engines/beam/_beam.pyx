# cython: language_level=3, boundscheck=False, wraparound=False
"""The beam's C, for `search.py`; and its lookahead alone, for a device's beam."""

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset


cdef extern from "beam.h" nogil:
    enum:
        MAX_TILES
        MAX_FITS
        MAX_WATCHES

    ctypedef struct BeamTile:
        uint8_t labels[4]
        int twin

    ctypedef struct BeamWatch:
        int depth, side

    ctypedef struct BeamStep:
        int shape
        int fixed[4]
        int slots[4]
        int spent[4]
        int met[4]
        int choice, dead, lookahead, temperature, dominoes, noise
        int credits[3]
        int n_watches
        BeamWatch *watches
        uint32_t width

    ctypedef struct BeamPlan:
        int n_steps, n_labels, n_slots, n_tallies, price, optimism, watchfulness, gauged_depth
        BeamStep *steps
        BeamTile *tiles
        uint16_t *tallies
        int32_t *log_fits
        const int32_t *ways
        const int32_t *scarcity
        const int32_t **credits

    ctypedef struct Beam:
        pass

    int beam_best_kernel()
    uint64_t beam_bytes(const BeamPlan *plan)
    Beam *beam_new(const BeamPlan *plan, uint64_t seed, int kernel)
    void beam_free(Beam *beam)
    void beam_step(Beam *beam, uint64_t budget, uint64_t *by_depth)
    void beam_narrow(Beam *beam)
    int beam_depth(const Beam *beam)
    int beam_finalist(const Beam *beam, int place, uint16_t *moves)
    double beam_gauged(const Beam *beam)


cdef extern from "lookahead.h" nogil:
    ctypedef struct Survey:
        pass

    ctypedef struct LookaheadIndex:
        pass

    ctypedef struct Lookahead:
        LookaheadIndex index
        int entries
        int16_t *window
        int16_t *dominoes

    uint64_t lookahead_bytes(const BeamPlan *plan)
    Lookahead *lookahead_new(const BeamPlan *plan, void *memory)
    void look_ahead(Lookahead *ahead, int depth, const Survey *survey)


SURVEY_BYTES = sizeof(Survey)
KERNELS = ("portable", "avx2", "avx512")[:beam_best_kernel() + 1]  # the fastest is last


cdef const int32_t *start_of(const int32_t[::1] table) noexcept:
    return &table[0]


cdef int copy_sizes(BeamPlan *to, plan, widths) except -1:
    memset(to, 0, sizeof(BeamPlan))
    to.n_steps, to.n_labels, to.n_slots = len(plan.steps), len(plan.tallies), plan.slots
    to.n_tallies = len(plan.odds.ways)
    for depth, (step, width) in enumerate(zip(plan.steps, widths, strict=True)):
        to.steps[depth].shape, to.steps[depth].width = step.shape, width
    return 0


cdef int copy_plan(BeamPlan *to, plan, widths) except -1:
    cdef BeamStep *row
    copy_sizes(to, plan, widths)
    for depth, step in enumerate(plan.steps):
        row = &to.steps[depth]
        row.fixed, row.slots, row.spent, row.met = step.fixed, step.slots, step.spent, step.met
        stage = step.stage
        row.choice, row.dead, row.noise = stage.choice, stage.dead, stage.noise
        row.lookahead, row.temperature, row.dominoes = stage.lookahead, stage.temperature, stage.dominoes
        row.credits = stage.credits
        row.n_watches = min(len(step.watches), MAX_WATCHES)
        for index, watch in enumerate(step.watches[:MAX_WATCHES]):
            row.watches[index] = BeamWatch(watch.depth, watch.side)
    for index, tile in enumerate(plan.tiles):
        to.tiles[index].labels, to.tiles[index].twin = tile.labels, tile.twin
    for label, tally in enumerate(plan.tallies):
        to.tallies[label] = tally
    for fits in range(MAX_FITS + 1):
        to.log_fits[fits] = plan.log_fits[fits]
    to.price, to.optimism = plan.price, plan.optimism
    to.watchfulness = plan.watchfulness
    to.ways, to.scarcity = start_of(plan.odds.ways), start_of(plan.odds.scarcity)
    for index, credit in enumerate(plan.odds.credits):
        to.credits[index] = start_of(credit)
    return 0


def native_bytes(plan, widths):
    """The memory that `NativeBeam` allocates."""
    cdef BeamPlan sizes
    copy_sizes(&sizes, plan, widths)
    return sizeof(BeamPlan) + beam_bytes(&sizes)


cdef class NativeBeam:
    """One pass over a plan. It frees its memory as soon as it is done."""

    cdef BeamPlan plan
    cdef object odds  # the plan points into them
    cdef Beam *beam
    cdef bint stepping
    cdef uint64_t by_depth[MAX_TILES]
    cdef readonly int depth
    cdef readonly double gauged
    cdef readonly list finalists  # each one's breaks and moves

    def __cinit__(self, plan, widths, uint64_t seed, str kernel, int gauged_depth):
        copy_plan(&self.plan, plan, widths)
        self.odds, self.plan.gauged_depth = plan.odds, gauged_depth
        self.finalists = [] if self.plan.n_steps else [(0, [])]
        if self.plan.n_steps:
            self.beam = beam_new(&self.plan, seed, KERNELS.index(kernel))
            if not self.beam:
                raise MemoryError

    def __dealloc__(self):
        beam_free(self.beam)

    cdef int check_idle(self) except -1:
        if self.stepping:
            raise RuntimeError("another thread is stepping this beam")
        return 0

    def step(self, uint64_t budget):
        self.check_idle()
        if not self.beam:
            return
        self.stepping = True
        with nogil:
            beam_step(self.beam, budget, self.by_depth)
            self.depth = beam_depth(self.beam)
        self.stepping = False
        if self.depth == self.plan.n_steps:
            self.finish()

    cdef int finish(self) except -1:
        cdef uint16_t moves[MAX_TILES]
        while (breaks := beam_finalist(self.beam, len(self.finalists), moves)) >= 0:
            self.finalists.append((breaks, [moves[depth] for depth in range(self.plan.n_steps)]))
        self.gauged = beam_gauged(self.beam)
        beam_free(self.beam)
        self.beam = NULL
        return 0

    def narrow(self, widths):
        """No step may be wider than it was."""
        self.check_idle()
        for depth, width in enumerate(widths):
            self.plan.steps[depth].width = width
        if self.beam:
            beam_narrow(self.beam)

    @property
    def placements_by_depth(self):
        return [self.by_depth[depth] for depth in range(self.plan.n_steps)]


cdef class NativeLookahead:
    """The tables of lookahead.h, for one pass."""

    cdef BeamPlan plan
    cdef Lookahead *ahead

    def __cinit__(self, plan, widths):
        copy_plan(&self.plan, plan, widths)  # it reads none of the odds
        cdef void *memory = malloc(lookahead_bytes(&self.plan))
        if not memory:
            raise MemoryError
        self.ahead = lookahead_new(&self.plan, memory)

    def __dealloc__(self):
        free(self.ahead)

    def tables(self, int depth, bytes survey):
        """The index, the window and the dominoes. Steps come in order, and one may come again."""
        cdef Survey sums
        if len(survey) != sizeof(Survey) or not 0 <= depth < self.plan.n_steps:
            raise ValueError("not a survey for a step of this plan")
        memcpy(&sums, <const char *>survey, sizeof(Survey))
        look_ahead(self.ahead, depth, &sums)
        cdef int dominoes = self.plan.n_slots * self.plan.n_labels * self.plan.n_labels
        return (
            (<char *>&self.ahead.index)[:sizeof(LookaheadIndex)],
            (<char *>self.ahead.window)[:self.ahead.entries * sizeof(int16_t)],
            (<char *>self.ahead.dominoes)[:dominoes * sizeof(int16_t)],
        )
