/* The pass, line by line. It can pause after any batch. */
#include <math.h>

#include "state.h"

int beam_best_kernel(void) { return cpu_has_avx2() ? AVX2_KERNEL : PORTABLE_KERNEL; }

static uint32_t rounded_up(uint64_t number, uint64_t divisor) { return (uint32_t)((number + divisor - 1) / divisor); }

/* Deal out the parents, which are a `share` of the line's work. After a narrowing, they may be far too many. */
static void deal_batches(Beam *beam, double share) {
    const BeamLine *line = beam->line;
    const uint32_t planned = line == beam->plan->lines ? 1 : (uint32_t)ceil(line[-1].kept * share);
    if (beam->parents.count / 2 > planned) drop_parents(beam, planned);
    uint32_t widest = 1;
    for (int place = 0; place < line->count; place++) {
        beam->quotas[place] = (uint32_t)ceil(beam->plan->steps[line->first + place].width * share);
        if (beam->quotas[place] > widest) widest = beam->quotas[place];
        beam->levels[place].cut = (Cut){0};
    }
    beam->quotas[line->count] = (uint32_t)ceil(line->kept * share), beam->kept_cut = (Cut){0};
    const uint32_t roots = beam->parents.count, by_roots = rounded_up(roots, beam->root_room), by_nodes = rounded_up(widest, BATCH);
    beam->batch = 0, beam->batches = by_nodes < by_roots ? by_roots : by_nodes < roots ? by_nodes : roots;
    beam->fraction = 1 - share;
}

static void start_line(Beam *beam) {
    beam->phase = FILLING, beam->base = 0;
    deal_batches(beam, 1);
    prepare_line(beam);
}

static void hold_fork(Beam *beam) {
    memcpy(beam->forked.marks, beam->kept.marks, (beam->fresh / 64 + 1) * sizeof *beam->kept.marks);
    beam->forked.free = beam->kept.free;
    pin_history(&beam->history);
    beam->pool_room += beam->tail_rooms.pool, beam->history.room += beam->tail_rooms.history;
}

static void return_to_fork(Beam *beam) {
    const Kept none = beam->kept;
    beam->kept = beam->forked, beam->forked = none;
    beam->history.newest = beam->history.count = beam->history.pinned;
    beam->plan = beam->plan->mirror, beam->line = beam->plan->lines + beam->plan->fork;
    prepare_tiles(beam);
}

static void end_line(Beam *beam) {
    const int last = is_last(beam);
    beam->phase = COLLECTING, beam->line++;
    if (last && !beam->plan->mirror) return;
    if (last) return_to_fork(beam);
    else if (holds_roots(beam)) hold_fork(beam);
    start_collection(&beam->history);
}

/* A batch's roots are spread over all the parents, so each batch is a fair sample of them. */
static uint32_t gather_roots(Beam *beam) {
    uint32_t count = 0;
    for (size_t at = beam->batch; at < beam->parents.count; at += beam->batches, count++)
        beam->roots[count].board = board_at(beam, beam->root_places[count] = beam->parents.places[at]), beam->roots[count].past = 0;
    return count;
}

static uint32_t quota_of(const Beam *beam, int place, uint32_t roots) {
    const uint32_t quota = rounded_up((uint64_t)beam->quotas[place] * roots, beam->parents.count);
    return quota < beam->room ? quota : beam->room;
}

/* Until a level has a cut, it keeps its best offers. The first batch that has too many sets one. */
static uint32_t most_offers(const Beam *beam, Cut cut, uint32_t quota) { return cut.spread ? beam->room : quota; }
static int cut_at(Cut cut) { return cut.spread ? greatest_cost(cut) : NO_CUT; }

/* List the nodes that may have a child with this kind of break. They are among those listed for the kind before. */
static void list_hopeful(Beam *beam, int broken, int cut) {
    const uint32_t count = beam->n_hopeful;
    uint32_t *RESTRICT hopeful = beam->hopeful, listed = 0;
    if (broken == EXACT) {
        const int32_t *RESTRICT bests = beam->bests, needed = cut + beam->line->optimism / UNIT;
        for (uint32_t i = 0; i < count; i++) hopeful[listed] = i, listed += bests[i] <= needed;
    } else {
        const int needed = cut - breaks_in(broken) * beam->price - USUAL_MOVE - beam->line->caution / UNIT;
        for (uint32_t i = 0; i < count; i++) listed += node_at(beam, hopeful[listed] = hopeful[i])->hope <= needed;
    }
    beam->n_hopeful = listed;
}

/* Make the level's nodes from those of the one before. Its exact moves come first, so the cut is low before breaks are tried. */
static void fill_level(Beam *beam, int place, uint32_t nodes, uint32_t quota) {
    Level *level = beam->levels + place;
    Offers *offers = &level->offers;
    const uint32_t most = most_offers(beam, level->cut, quota);
    int cut = cut_at(level->cut);
    offers->count = 0, beam->n_hopeful = nodes;
    for (int broken = EXACT; broken <= BOTH_BROKEN; broken++) {
        if (!level->can_break[broken]) continue;
        list_hopeful(beam, broken, cut);
        for (uint32_t next = 0; next < beam->n_hopeful;) {
            beam->kernel->offer(beam, place, broken, &next, cut, 2 * most);
            if (offers->count > most) cut = keep_cheapest(offers, most);
        }
    }
    if (level->cut.spread) steer_cut(&level->cut, offers->count, quota, beam->batch);
    else if (cut < NO_CUT) settle_cut(&level->cut, offers, cut);
    beam->kernel->build(beam, place);
    char *spent = beam->nodes;
    beam->nodes = beam->children, beam->children = spent;
}

/* Choose the nodes that are to become boards. Full boards are ranked by their breaks alone. */
static void finish_nodes(Beam *beam, uint32_t nodes, uint32_t quota) {
    Offers *finished = &beam->finished;
    const int last = is_last(beam), cut = cut_at(beam->kept_cut), steered = beam->kept_cut.spread;
    uint32_t count = 0;
    for (uint32_t i = 0; i < nodes; i++) {
        const int cost = last ? node_at(beam, i)->breaks : within(beam->bests[i], MOST_COST);
        finished->parents[count] = i, finished->entries[count] = (uint32_t)cost << 16;
        count += cost <= cut;
    }
    finished->count = count;
    if (last && count > beam->line->kept) keep_cheapest(finished, beam->line->kept);
    if (!last && !steered && count > quota) settle_cut(&beam->kept_cut, finished, keep_cheapest(finished, quota));
    const uint32_t made = keep_boards(beam);
    if (steered) steer_cut(&beam->kept_cut, made, quota, beam->batch);
}

/* Return about how many placements' time it took. */
static uint64_t fill_batch(Beam *beam, uint64_t *by_depth) {
    const BeamLine *line = beam->line;
    const uint32_t roots = gather_roots(beam);
    uint64_t work = roots;
    uint32_t nodes = roots;
    beam->kernel->open(beam, roots);
    for (int place = 0; place < line->count; place++) {
        fill_level(beam, place, nodes, is_last(beam) ? beam->room : quota_of(beam, place, roots));
        work += nodes = beam->levels[place].offers.count;
        by_depth[line->first + place] += nodes;
    }
    finish_nodes(beam, nodes, quota_of(beam, line->count, roots));
    for (uint32_t i = 0; i < roots && !holds_roots(beam); i++) beam->spare[beam->n_spare++] = beam->root_places[i];
    if (++beam->batch == beam->batches) end_line(beam);
    return work;
}

void beam_step(Beam *beam, uint64_t budget, uint64_t *by_depth) {
    for (uint64_t work = 0; work < budget && beam_lines(beam) < beam->plan->n_lines;) {
        if (beam->phase == FILLING) work += fill_batch(beam, by_depth);
        else if (collect_history(&beam->history, BATCH / 16) && list_parents(beam, BATCH / 16)) start_line(beam);
        else work += BATCH;
    }
}

/* The roots of the batches to come are dealt again. */
void beam_narrow(Beam *beam) {
    if (beam->phase != FILLING) return;
    const double share = 1 - beam_fraction(beam);
    Boards *parents = &beam->parents;
    uint32_t left = 0;
    for (size_t row = 0; row < parents->count; row += beam->batches)
        for (size_t at = row + beam->batch; at < row + beam->batches && at < parents->count; at++) parents->places[left++] = parents->places[at];
    parents->count = left;
    deal_batches(beam, share);
}

Beam *beam_new(const BeamPlan *plan, uint64_t seed, int kernel) {
    Beam *beam = allocate_beam(plan);
    if (!beam) return NULL;
    beam->kernel = &portable_kernel;
#ifdef HAVE_X86_KERNELS
    if (kernel == AVX2_KERNEL) beam->kernel = &avx2_kernel;
#endif
    (void)kernel;
    beam->seed = seed, beam->gauged = -HUGE_VAL, beam->price = plan->price / UNIT;
    prepare_tiles(beam);
    plant_board(beam);
    beam->line = plan->lines;
    start_collection(&beam->history);
    return beam;
}

const BeamPlan *beam_plan(const Beam *beam) { return beam->plan; }

int beam_lines(const Beam *beam) { return (int)(beam->line - beam->plan->lines); }

double beam_fraction(const Beam *beam) { return beam->phase == FILLING ? beam->fraction + (1 - beam->fraction) * beam->batch / beam->batches : 0; }

const BeamFinalist *beam_finalist(const Beam *beam, int place) { return (uint32_t)place < beam->n_finalists ? beam->finalists + place : NULL; }

double beam_gauged(const Beam *beam) { return beam->gauged; }
