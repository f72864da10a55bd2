/* The pass, level by level. It can pause after any page. */
#include <math.h>
#include <string.h>

#include "state.h"

enum {
    SCAN = 32 * PAGE,   /* offers that are passed over in the time that a page takes */
    MAX_SAMPLE = 32 * PAGE,
    GAUGE_PRICE = 5,    /* nats for a break, in the gauge */
    ENDGAME = 32        /* cells. With more left, repeats are too rare to look for */
};

int beam_best_kernel(void) { return cpu_has_avx512() ? AVX512_KERNEL : cpu_has_avx2() ? AVX2_KERNEL : PORTABLE_KERNEL; }

static char *page_at(const Beam *beam, uint32_t page) { return beam->pool + (size_t)page * PAGE * beam->stride; }
static Board *board_at(const Beam *beam, char *page, int index) { return (Board *)(page + (size_t)index * beam->stride); }
static int is_last(const Beam *beam) { return beam->depth + 1 == beam->plan->n_steps; }

/* Whether the boards of step `depth` have a full trail, and more moves to come. */
static int stores_trails(const Beam *beam, int depth) { return (depth + 1) % TRAIL == 0 && depth + 1 < beam->plan->n_steps; }

static uint32_t next_width(const Beam *beam) { return beam->plan->steps[beam->depth + 1].width; }

static uint32_t new_page(Beam *beam) { return beam->child_pages[beam->n_child_pages++] = beam->spare[--beam->n_spare]; }

static int32_t sum_over_tallies(const Beam *beam, const Board *board, const int32_t *table) {
    int32_t sum = 0;
    for (int label = 1; label < beam->plan->n_labels; label++) sum += table[board->tallies[label]];
    return sum;
}

/* The parents were valued at the level before, so their children make up for any change since. */
static void build(Beam *beam, const Offer *offers, int count, char *page) {
    beam->kernel->build(beam, offers, count, page);
    for (int i = 0; beam->shifted && i < count; i++)
        board_at(beam, page, i)->promise += sum_over_tallies(beam, (const Board *)(beam->pool + offers[i].parent * beam->stride), beam->shifts);
}

static void gauge(Beam *beam, const Board *board) {
    const int breaks = (sum_over_tallies(beam, board, beam->values) - board->promise) / beam->plan->price;
    const double promise = (double)sum_over_tallies(beam, board, beam->plan->ways) / NAT - GAUGE_PRICE * breaks;
    beam->gauged = fmax(beam->gauged, promise) + log1p(exp(-fabs(beam->gauged - promise)));
}

/* Make the tables for ranking the next step, from some of the boards that it will extend. */
static void survey(Beam *beam, char *page, int count) {
    const BeamPlan *plan = beam->plan;
    Survey sums = {0};
    for (int i = 0; i < count; i++) {
        const Board *board = board_at(beam, page, i);
        for (int byte = 0; byte < (plan->n_steps + 7) / 8; byte++)
            for (int bit = 0; bit < 8; bit++) sums.free[8 * byte + bit] += (board->free.bytes[byte] & 1 << bit) != 0;
        for (int label = 1; label < plan->n_labels; label++) {
            const int32_t scarcity = plan->scarcity[board->tallies[label]];
            sums.scarcity[label] += scarcity, sums.counted[label] += scarcity != 0;
        }
    }
    prepare_looking(beam, beam->depth + 1, &sums);
}

static void end_level(Beam *beam) {
    Offers *offered = beam->offered;
    if (!is_last(beam) && !offered->count) { /* The cut was too high. With none, every board has a child. */
        const uint32_t page = beam->child_pages[beam->n_child_pages - 1];
        open_offers(offered, offered->want, 0);
        beam->kernel->expand(beam, page_at(beam, page), beam->last_count, page * PAGE);
    }
    close_offers(offered);
    /* The last bin holds every higher rank too, so the best full board may be any of those in it. */
    if (ranks_full_boards(beam) && offered->cut == BINS - 1) offered->ties = offered->kept;
    beam->offered = beam->chosen, beam->chosen = offered;

    uint32_t *pages = beam->parent_pages;
    while (beam->released < beam->n_parent_pages) beam->spare[beam->n_spare++] = pages[beam->released++];
    beam->parent_pages = beam->child_pages, beam->n_parent_pages = beam->n_child_pages;
    beam->child_pages = pages, beam->n_child_pages = beam->released = 0;
    beam->depth++, beam->phase = STARTING;
}

static void start_level(Beam *beam) {
    Level *level = beam->building;
    beam->building = beam->ranking, beam->ranking = level;
    prepare_building(beam, beam->depth);
    beam->scanned = 0, beam->shifted = 0;
    if (!is_last(beam)) prepare_ranking(beam, beam->depth + 1);
    if (stores_trails(beam, beam->depth + 1)) unmark_history(&beam->history);
    if (stores_trails(beam, beam->depth)) start_collection(&beam->history);
    beam->phase = stores_trails(beam, beam->depth) ? COLLECTING : SAMPLING;
}

static void collect(Beam *beam) {
    History *history = &beam->history;
    if (!collect_history(history, PAGE / 8)) return;
    /* Each later level is left a node at least. */
    want_fewer(beam->chosen, history->room - history->count - (uint32_t)(beam->plan->n_steps - beam->depth) / TRAIL);
    beam->phase = SAMPLING;
}

static uint64_t square_root(uint64_t number) {
    uint64_t root = 0;
    while (root * root < number) root++;
    return root;
}

/* Set the next level's cut from the children of a sample, so that few children are ranked in vain. It is set
 * a little low, and rises once the level is full. */
static void sample(Beam *beam) {
    const Offers *chosen = beam->chosen;
    const uint32_t boards = chosen->kept < chosen->want ? chosen->kept : chosen->want, width = next_width(beam);
    uint64_t size = boards < 16 * 32 ? 32 : boards < 16 * MAX_SAMPLE ? boards / 16 : MAX_SAMPLE;
    size = size < boards ? size : boards;
    const uint64_t looks = size * chosen->count / chosen->kept;
    const uint64_t most = (uint64_t)boards * (uint64_t)beam->shapes[beam->plan->steps[beam->depth + 1].shape]->count;
    const int cuts = most > width && boards > PAGE / 2 && !ranks_full_boards(beam);

    /* Each page is spread over the whole list, so the cut can start rising after the first. */
    const uint64_t pages = (size + PAGE - 1) / PAGE;
    open_offers(beam->offered, width, 0);
    for (uint64_t page = 0; page < pages; page++) {
        Offer picks[PAGE];
        int count = 0;
        for (uint64_t look = page; look < looks && count < PAGE; look += pages) {
            picks[count] = chosen->offers[look * chosen->count / looks];
            count += picks[count].bin >= chosen->cut;
        }
        if (!count) picks[count++] = chosen->offers[0];
        build(beam, picks, count, beam->scratch);
        if (!page) survey(beam, beam->scratch, count);
        beam->kernel->meet(beam, beam->scratch, count);
        if (!page) beam->kernel->probe(beam, beam->scratch, count);
        if (!cuts) break;
        const uint64_t expected = size * width / boards * (page + 1) / pages;
        const uint64_t want = expected + (page + 1 < pages ? 6 : 3) * square_root(expected) + 4;
        beam->offered->want = want < width ? (uint32_t)want : width;
        beam->kernel->expand(beam, beam->scratch, count, 0);
    }
    open_offers(beam->offered, width, beam->offered->cut);
}

/* Go on gathering a page of chosen offers. Say whether it is as full as it will get. */
static int pick(Beam *beam) {
    Offers *chosen = beam->chosen;
    const size_t end = chosen->count - beam->scanned < SCAN ? chosen->count : beam->scanned + SCAN;
    const Offer *offers = chosen->offers;
    const int cut = chosen->cut;
    uint32_t ties = chosen->ties;
    size_t at = beam->scanned;
    int count = beam->n_picks;
    while (at < end && count < PAGE) {
        const size_t stop = end - at < (size_t)(PAGE - count) ? end : at + (size_t)(PAGE - count);
        if (ties && ties < stop - at)
            for (; at < stop; at++) count += is_chosen(beam->picks[count] = offers[at], cut, &ties);
        else { /* the ties cannot run out on the way */
            const int bar = cut + !ties, before = count;
            for (; at < stop; at++) count += (beam->picks[count] = offers[at]).bin >= bar;
            for (int i = before; i < count; i++) ties -= beam->picks[i].bin == cut;
        }
    }
    beam->scanned = at, beam->n_picks = count, chosen->ties = ties;
    return count == PAGE || at == chosen->count;
}

/* The last level has no sample, so the scratch page is free to hold its best boards, in order. */
static void keep_finalists(Beam *beam, char *page, int count) {
    const uint32_t width = beam->plan->steps[beam->depth].width;
    const int most = width < PAGE ? (int)width : PAGE - 1;
    for (int i = 0; i < count; i++) {
        const Board *board = board_at(beam, page, i);
        int place = beam->n_finalists;
        while (place && board_at(beam, beam->scratch, place - 1)->promise < board->promise) place--;
        Board *at = board_at(beam, beam->scratch, place);
        memmove((char *)at + beam->stride, at, (size_t)(beam->n_finalists - place) * beam->stride);
        memcpy(at, board, beam->stride);
        beam->n_finalists += beam->n_finalists < most;
    }
}

/* Build and expand the picks, and return how many boards that made. */
static int build_page(Beam *beam) {
    const int built = beam->n_picks;
    beam->n_picks = 0;
    while (built && beam->parent_pages[beam->released] != beam->picks[0].parent / PAGE)
        beam->spare[beam->n_spare++] = beam->parent_pages[beam->released++];
    if (!built || !beam->n_spare) return 0;

    const uint32_t number = new_page(beam);
    char *page = page_at(beam, number);
    build(beam, beam->picks, built, page);
    const int keeps_all = is_last(beam) || beam->plan->n_steps - beam->depth > ENDGAME; /* full boards all look alike */
    const int count = beam->last_count = keeps_all ? built : drop_repeats(beam, page, built);
    if (stores_trails(beam, beam->depth + 1))
        for (int i = 0; i < count; i++) mark_node(&beam->history, board_at(beam, page, i)->before);
    if (stores_trails(beam, beam->depth))
        for (int i = 0; i < count; i++) store_trail(&beam->history, board_at(beam, page, i));
    if (beam->depth == beam->plan->gauged_depth)
        for (int i = 0; i < count; i++) gauge(beam, board_at(beam, page, i));
    if (is_last(beam)) keep_finalists(beam, page, count);
    else {
        pick(beam); /* now, so that their parents can be fetched meanwhile */
        beam->kernel->meet(beam, page, count);
        beam->kernel->expand(beam, page, count, number * PAGE);
    }
    return built;
}

void beam_step(Beam *beam, uint64_t budget, uint64_t *by_depth) {
    for (uint64_t work = 0; work < budget && beam->depth < beam->plan->n_steps;) {
        int effort = PAGE;
        if (beam->phase == STARTING) start_level(beam), effort = 0;
        else if (beam->phase == COLLECTING) collect(beam);
        else if (beam->phase == SAMPLING) {
            if (!is_last(beam)) sample(beam);
            beam->phase = BUILDING, effort = 0;
        } else if (pick(beam)) {
            by_depth[beam->depth] += (uint64_t)(effort = build_page(beam));
            if (beam->scanned == beam->chosen->count && !beam->n_picks) end_level(beam);
        }
        work += (uint64_t)effort;
    }
}

void beam_narrow(Beam *beam) {
    if (beam->depth == beam->plan->n_steps) return;
    want_fewer(beam->chosen, beam->plan->steps[beam->depth].width);
    if (beam->phase == BUILDING && !is_last(beam)) want_fewer(beam->offered, next_width(beam));
}

/* The empty board is built as by a step before the first. Of identical tiles, only the first is free. */
static void plant(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    beam->depth = -1;
    char *page = page_at(beam, new_page(beam));
    Board *board = memset(page, 0, beam->stride);
    memcpy(board->tallies, plan->tallies, (size_t)plan->n_labels * sizeof *plan->tallies);
    board->promise = sum_over_tallies(beam, board, beam->values);
    for (int tile = 0; tile < plan->n_steps; tile++) {
        flip_tile(&board->free, tile);
        if (plan->tiles[tile].twin) flip_tile(&board->free, plan->tiles[tile].twin);
    }
    beam->history.count = 1, beam->history.trails[0] = board->trail, beam->history.before[0] = 0;
    prepare_ranking(beam, 0);
    open_offers(beam->offered, next_width(beam), 0);
    survey(beam, page, 1);
    beam->kernel->meet(beam, page, beam->last_count = 1);
    beam->kernel->probe(beam, page, 1);
    end_level(beam);
}

Beam *beam_new(const BeamPlan *plan, uint64_t seed, int kernel) {
    Beam *beam = allocate_beam(plan);
    if (!beam) return NULL;
    beam->kernel = &portable_kernel;
#ifdef HAVE_X86_KERNELS
    if (kernel == AVX2_KERNEL) beam->kernel = &avx2_kernel;
    if (kernel == AVX512_KERNEL) beam->kernel = &avx512_kernel;
#endif
    (void)kernel;
    beam->seed = seed, beam->gauged = -HUGE_VAL;
    for (uint32_t i = 0; i < beam->n_spare; i++) beam->spare[i] = beam->n_spare - 1 - i;
    prepare_tables(beam);
    plant(beam);
    return beam;
}

int beam_depth(const Beam *beam) { return beam->depth; }

int beam_finalist(const Beam *beam, int place, uint16_t *moves) {
    if (place >= beam->n_finalists) return -1;
    const Board *board = board_at(beam, beam->scratch, place);
    read_history(&beam->history, board, beam->depth, moves);
    return -board->promise / beam->plan->price; /* every tally is empty, and has one way */
}

double beam_gauged(const Beam *beam) { return beam->gauged; }
