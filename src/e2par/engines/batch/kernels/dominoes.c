/* A count's pools, and the choice of the next batch. */
#include <stdlib.h>
#include <string.h>

#include "counter.h"

enum {
    MOST_IDLE = 1 << 16,   /* boards tested beyond one for each placement */
    FIRST_REVIEW = 1 << 16 /* placements before a count's size is first forecast */
};

void set_desk(Desk *desk, int pairs) {
    memset(desk, 0, sizeof *desk);
    for (unsigned i = 0; i < 256; i++)
        for (int lane = 0; lane < 8; lane++) desk->pick_lanes[i][lane] = 0x0100 + 0x0202 * set_lanes[i][lane];
    for (int lane = 0; lane < 8; lane++) desk->shift.code[lane] = lane + 1 < pairs ? 0x0302 + 0x0202 * lane : 0x8080;
    desk->keep.code[0] = END - (1 << SINGLE_AT);
    desk->keep.code[pairs - 1] |= (1 << SINGLE_AT) - KEY_STEP;
}

static int alike(const Site *a, const Site *b) {
    for (int k = 0; k < 2; k++)
        if (a[k].entries != b[k].entries || a[k].joins != b[k].joins) return 0;
    return 1;
}

Counter *new_counter(Counter *old, const Site *sites, int n_sites, int line, int colours) {
    Counter *counter = old;
    if (!old || old->room < n_sites / 2) {
        free_counter(old);
        void *block = malloc(64 + sizeof(Counter) + (n_sites / 2 + 1) * sizeof(Stage));
        if (!block) return NULL;
        counter = aligned(block);
        counter->block = block, counter->room = n_sites / 2;
        for (int i = 0; i < MOST_STAGES; i++) counter->blocks[i] = NULL;
    }
    counter->n_tables = 0, counter->n_stages = n_sites / 2, counter->line = line, counter->colours = colours;
    set_desk(&counter->desk, line / 2);
    for (int i = 0; i <= counter->n_stages; i++) {
        Stage *stage = counter->stages + i, *owner = counter->stages;
        stage->sites = sites + 2 * i, stage->table = NULL, stage->pool.n = 0, stage->done = 0;
        while (i < counter->n_stages && !alike(owner->sites, stage->sites)) owner++;
        stage->owner = owner;
    }
    return counter;
}

void free_counter(Counter *counter) {
    if (!counter) return;
    for (int i = 0; i < MOST_STAGES; i++) free(counter->blocks[i]);
    free(counter->block);
}

void thin_counter(Counter *counter, const TileSet *free) {
    counter->free = *free;
    for (counter->spent = 0; has(free, counter->spent);) counter->spent++;
    for (int i = 0; i < counter->n_stages; i++) counter->stages[i].fresh = 0;
}

static unsigned south_on(const Site *site, const uint32_t *path) {
    return site->depth < 0 ? 0 : south_of(site, path[site->depth]);
}

void add_board(Counter *counter, int site, const TileSet *free, const uint32_t *path, int changed) {
    Pool *pool = &counter->stages[site / 2].pool;
    const Site *last = counter->stages[site / 2].sites - 1, *pair = last - 1;
    Front *front = pool->front + pool->n;
    *front = changed ? front[-1] : (Front){{0}};
    for (int lane = counter->line / 2 - 1, left = site; lane >= 0 && left; lane--) {
        if (pair[1].depth >= 0 && pair[1].depth < changed) break;
        front->code[lane] = code_of(south_on(pair, path), south_on(pair + 1, path), 0);
        if (left -= 2) pair -= 2;
    }
    front->code[0] &= (1 << SINGLE_AT) - 1;
    front->code[0] |= code_of(0, 0, last->depth < 0 ? 0 : east_of(last, path[last->depth]));
    pool->used[pool->n++] = used_labels(counter, free);
}

/* Two clues place nothing, and hand on no colour. */
static void pass_by(Pool *from, size_t at, Pool *to) {
    for (size_t i = at; i < from->n; i++, to->n++) {
        to->used[to->n] = from->used[i];
        memset(to->front + to->n, 0, sizeof(Front));
        memcpy(to->front + to->n, from->front[i].code + 1, sizeof(Front) - sizeof(uint16_t));
    }
    from->n = at;
}

/* Advance one batch, and note its boards if it reached the deepest depth so far, beyond the record. */
static Placed advance_near_record(Witnesses *witnesses, int record, Desk *desk, Advance *advance, Stage *stage,
                                  size_t at) {
    TileSet before[MOST_WITNESSES]; /* following links overwrites them */
    const size_t n = stage->pool.n - at;
    memcpy(before, stage->pool.used + at, (n < MOST_WITNESSES ? n : MOST_WITNESSES) * sizeof(TileSet));
    const Placed placed = advance(desk, stage->owner->table, &stage->pool, at, &stage[1].pool);
    int deepest = 0;
    for (int k = 0; k < 2; k++)
        if (placed.on[k] && stage->sites[k].depth >= 0) deepest = stage->sites[k].depth + 1;
    if (deepest <= record || deepest < witnesses->deepest) return placed;
    if (deepest > witnesses->deepest) witnesses->n = 0, witnesses->sites = stage->sites, witnesses->deepest = deepest;
    if (witnesses->n + n <= MOST_WITNESSES) memcpy(witnesses->used + witnesses->n, before, n * sizeof(TileSet));
    witnesses->n += n;
    return placed;
}

/* The placements still to come, if the boards that wait fare as this count's others have. Sizes have a long tail,
 * and a count that is going to be too big had better be dropped early. */
static double forecast(const Stage *top, const Stage *last, const Tally *tally) {
    double below = 0, children = 0, total = 0; /* the mean below a board of the next stage, and how many it got */
    for (const Stage *stage = last;; stage--) {
        double placed = children * below;
        for (int k = 0; k < 2 && stage->done; k++)
            if (stage->sites[k].depth >= 0) placed += (double)tally->by_depth[stage->sites[k].depth];
        below = stage->done ? placed / (double)stage->done : 0;
        children = (double)(stage->done + stage->pool.n);
        total += (double)stage->pool.n * below;
        if (stage == top) return total;
    }
}

int count_below(Counter *counter, Advance *advance, int site, int horizon, int record, uint64_t most, Tally *tally) {
    Stage *const top = counter->stages + site / 2, *const end = counter->stages + counter->n_stages;
    Stage *stage = top, *last = top; /* the pools after `last` are empty */
    Witnesses *witnesses = &counter->witnesses;
    uint64_t review = FIRST_REVIEW;
    int within = 1;
    memset(tally, 0, sizeof *tally);
    witnesses->n = 0, witnesses->deepest = record;
    while (within && stage <= last && stage < end) {
        Pool *pool = &stage->pool;
        const Site *sites = stage->sites;
        const size_t waiting = pool->n, at = waiting < FULL ? 0 : waiting - FULL;
        if (sites[0].depth < 0 && sites[1].depth < 0) pass_by(pool, at, &stage[1].pool);
        else if ((within = stage->owner->fresh || fill_stage(counter, stage->owner))) {
            tally->boards += pool->n - at;
            const Placed placed = sites[0].depth < record && sites[1].depth < record
                                      ? advance(&counter->desk, stage->owner->table, pool, at, &stage[1].pool)
                                      : advance_near_record(witnesses, record, &counter->desk, advance, stage, at);
            for (int k = 0; k < 2; k++) {
                const int depth = sites[k].depth;
                if (depth < 0) continue;
                tally->by_depth[depth] += placed.on[k];
                tally->placements += placed.on[k];
                within &= !(placed.on[k] && depth >= horizon);
            }
            within &= tally->placements <= most && tally->boards <= tally->placements + MOST_IDLE;
        }
        stage->done += waiting - pool->n;
        end->pool.n = 0;
        if (stage + 1 > last) last = stage + 1;
        if (tally->placements >= review) {
            within &= (double)tally->placements + forecast(top, last, tally) <= (double)most;
            review += review / 2;
        }
        /* Next is the deepest full pool, which bounds them all; or else the shallowest, which may fill the rest. */
        for (stage++; stage > top && stage->pool.n < FULL;) stage--;
        while (stage <= last && !stage->pool.n) stage++;
    }
    for (stage = top; stage <= last; stage++) stage->pool.n = 0, stage->done = 0;
    tally->deepest = witnesses->deepest;
    return within && witnesses->n <= MOST_WITNESSES;
}
