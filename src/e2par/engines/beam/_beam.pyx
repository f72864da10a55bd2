# cython: language_level=3, boundscheck=False, wraparound=False
"""The beam's C, for `search.py`."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset


cdef extern from "beam.h" nogil:
    enum:
        MAX_TILES

    ctypedef struct BeamTile:
        uint8_t labels[4]
        int twin

    ctypedef struct BeamStep:
        int shape
        int fixed[4]
        int slots[4]
        int spent[4]
        int met[4]
        int chained, shadow, shadow_chained, noise
        uint32_t width

    ctypedef struct BeamLine:
        int first, count, side
        int n_flank, flank_joined
        int *flank
        int *flank_chained
        int credits[3]
        int shadow_weight, flank_weight, handicap, mismatch, no_fit, optimism, caution
        uint32_t kept

    ctypedef struct BeamPlan:
        int n_steps, n_lines, n_labels, n_slots, n_tallies, price, gauged_line, fork
        const BeamPlan *mirror
        int shown[2]
        int joined[2]
        BeamStep *steps
        BeamLine *lines
        BeamTile *tiles
        uint16_t *tallies
        uint8_t *rim
        const int32_t *ways
        const int32_t **credits

    ctypedef struct BeamFinalist:
        const BeamPlan *plan
        int breaks
        uint16_t *moves

    ctypedef struct Beam:
        pass

    int beam_best_kernel()
    uint64_t beam_bytes(const BeamPlan *plan)
    Beam *beam_new(const BeamPlan *plan, uint64_t seed, int kernel)
    void beam_free(Beam *beam)
    void beam_step(Beam *beam, uint64_t budget, uint64_t *by_depth)
    void beam_narrow(Beam *beam)
    const BeamPlan *beam_plan(const Beam *beam)
    int beam_lines(const Beam *beam)
    double beam_fraction(const Beam *beam)
    const BeamFinalist *beam_finalist(const Beam *beam, int place)
    double beam_gauged(const Beam *beam)


cdef enum:
    ROUTES = 2  # a plan, and then its mirror

KERNELS = ("portable", "avx2")[:beam_best_kernel() + 1]  # the fastest is last


cdef const int32_t *start_of(const int32_t[::1] table) noexcept:
    return &table[0]


cdef int copy_widths(BeamPlan *to, widths) except -1:
    for depth, width in enumerate(widths.steps):
        to.steps[depth].width = width
    for index, kept in enumerate(widths.lines):
        to.lines[index].kept = kept
    return 0


cdef int copy_sizes(BeamPlan *to, plan, widths) except -1:
    memset(to, 0, sizeof(BeamPlan))
    to.n_steps, to.n_lines, to.n_labels = len(plan.steps), len(plan.lines), len(plan.tallies)
    to.n_slots, to.n_tallies, to.fork = plan.slots, len(plan.odds.ways), plan.lines_before_fork
    to.mirror = to + 1 if plan.mirror else NULL
    return copy_widths(to, widths)


cdef int copy_line(BeamPlan *to, BeamLine *row, line, stage) except -1:
    cdef BeamStep *step
    row.first, row.count, row.side = line.first, line.cells, line.side
    row.credits, row.shadow_weight, row.caution = stage.credits, stage.shadow_weight, stage.caution
    row.flank_weight, row.handicap = stage.flank_weight, stage.handicap
    row.n_flank, row.flank_joined = len(line.flank.depths), line.flank.joined
    for place, (depth, chained) in enumerate(zip(line.flank.depths, line.flank.chained)):
        row.flank[place], row.flank_chained[place] = depth, chained
    row.mismatch, row.no_fit, row.optimism = stage.mismatch, stage.no_fit, stage.optimism
    for depth, link, noise in zip(line.depths, line.links, stage.noises):
        step = &to.steps[depth]
        step.chained, step.shadow, step.shadow_chained = link
        step.noise = noise
    return 0


cdef int copy_plan(BeamPlan *to, plan, widths, int gauged_depth) except -1:
    cdef BeamStep *row
    copy_sizes(to, plan, widths)
    for depth, step in enumerate(plan.steps):
        row = &to.steps[depth]
        row.shape, row.fixed, row.slots = step.shape, step.fixed, step.slots
        row.spent, row.met = step.spent, step.met
    for index, (line, stage) in enumerate(zip(plan.lines, plan.stages)):
        copy_line(to, &to.lines[index], line, stage)
    for index, tile in enumerate(plan.tiles):
        to.tiles[index].labels, to.tiles[index].twin = tile.labels, tile.twin
    for label, tally in enumerate(plan.tallies):
        to.tallies[label], to.rim[label] = tally, plan.on_rim[label]
    to.price, to.shown, to.joined, to.ways = plan.price, plan.shown, plan.joined, start_of(plan.odds.ways)
    for index, credit in enumerate(plan.odds.credits):
        to.credits[index] = start_of(credit)
    to.gauged_line = max(sum([line.depths.stop <= gauged_depth for line in plan.lines]) - 1, 0)
    return 0


def native_bytes(plan, widths):
    """The memory that `NativeBeam` allocates."""
    cdef BeamPlan sizes[ROUTES]
    for index, route in enumerate(plan.routes):
        copy_sizes(&sizes[index], route, widths[index])
    return sizeof(sizes) + beam_bytes(sizes)


cdef class NativeBeam:
    """One pass over a plan. It frees its memory as soon as it is done."""

    cdef BeamPlan plans[ROUTES]
    cdef object odds  # the plans point into them
    cdef Beam *beam
    cdef bint stepping
    cdef uint64_t by_depth[MAX_TILES]
    cdef readonly int route  # that it is on
    cdef readonly int lines  # of that, which are finished
    cdef readonly double fraction  # of the next one
    cdef readonly double gauged
    cdef readonly list finalists  # each one's breaks, route and moves

    def __cinit__(self, plan, widths, uint64_t seed, str kernel, int gauged_depth):
        for index, route in enumerate(plan.routes):
            copy_plan(&self.plans[index], route, widths[index], gauged_depth)
        self.odds = plan.odds
        self.finalists = [] if plan.steps else [(0, 0, [])]
        if plan.steps:
            self.beam = beam_new(self.plans, seed, KERNELS.index(kernel))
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
            self.lines, self.fraction = beam_lines(self.beam), beam_fraction(self.beam)
        self.stepping = False
        self.route = beam_plan(self.beam) - &self.plans[0]
        if self.lines == self.plans[self.route].n_lines:
            self.finish()

    cdef int finish(self) except -1:
        cdef const BeamFinalist *found = beam_finalist(self.beam, 0)
        while found:
            moves = [found.moves[depth] for depth in range(found.plan.n_steps)]
            self.finalists.append((found.breaks, found.plan - &self.plans[0], moves))
            found = beam_finalist(self.beam, len(self.finalists))
        self.gauged = beam_gauged(self.beam)
        beam_free(self.beam)
        self.beam = NULL
        return 0

    def narrow(self, widths):
        """No step may be wider than it was."""
        self.check_idle()
        for index, each in enumerate(widths):
            copy_widths(&self.plans[index], each)
        if self.beam:
            beam_narrow(self.beam)
            self.fraction = beam_fraction(self.beam)

    @property
    def done(self):
        return not self.beam

    @property
    def placements_by_depth(self):
        return [self.by_depth[depth] for depth in range(self.plans[0].n_steps)]
