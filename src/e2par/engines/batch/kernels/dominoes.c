/* A count's tables and pools, the choice of the next batch, and the way back to a record. */
#include "dominoes.h"

#include <stdlib.h>
#include <string.h>

enum {
    SITE_KEYS = DOMINO_COLOURS * DOMINO_COLOURS,
    FIRST_SPARE = DOMINO_COLOURS << SINGLE_AT, /* the keys from here to END are for links */
    END = 1 << 16,
    MOST_HALVES = 4 * 256 + SITE_KEYS + 8,     /* every orientation, a blank for every key, and slack */
    LONGEST_RUN = 256,                         /* of dominoes with one key; so many are best walked */
    MOST_STAGES = 256,                         /* lines of one cell, each with its spare site */
    MOST_IDLE = 1 << 16,                       /* boards tested beyond one for each placement */
    FIRST_REVIEW = 1 << 16,                    /* placements before a count's size is first forecast */
    MOST_WITNESSES = 64                        /* one for each bit of a mask */
};

/* A pair of sites. Pairs that ask the same of their tiles share the first one's table. */
typedef struct Stage {
    const Site *sites;
    struct Stage *owner;
    Bucket *table;
    int fresh;     /* the table is filled from `free` */
    uint64_t done; /* boards of this count that have left the pool */
    Pool pool;
} Stage;

/* The boards of the batches that placed a count's deepest tiles. Every way to those passes through one. */
typedef struct {
    TileSet used[MOST_WITNESSES];
    size_t n; /* which may be more than were kept */
    const Site *sites; /* the pair that they were about to fill */
    int deepest;
} Witnesses;

struct Counter {
    Desk desk;
    Witnesses witnesses;
    void *block;
    void *blocks[MOST_STAGES]; /* for tables; the first `n_tables` are taken */
    int n_tables, room;        /* for stages */
    int n_stages, line, colours;
    TileSet free;
    unsigned spent; /* the place of a used tile, which swaps labels with place 0 */
    Stage stages[]; /* and one more, for full boards */
};

static void *aligned(void *block) { return (void *)(((uintptr_t)block + 63) & ~(uintptr_t)63); }

/* ---- Tiles and colours ---- */

/* The number of a tile's bit in a TileSet. */
static unsigned place_of(unsigned tile) { return tile % 8 * 32 + 31 - tile / 8; }
static int has(const TileSet *set, unsigned place) { return set->word[place / 32] >> place % 32 & 1; }

static unsigned label_of(const Counter *counter, uint32_t move) {
    const unsigned place = place_of(tile_of(move));
    return place ? place : counter->spent;
}

static TileSet used_labels(const Counter *counter, const TileSet *free) {
    TileSet used;
    for (int w = 0; w < 8; w++) used.word[w] = ~free->word[w];
    if (has(free, 0)) used.word[counter->spent / 32] ^= 1u << counter->spent % 32;
    used.word[0] |= 1;
    return used;
}

static unsigned east_of(const Site *site, uint32_t move) {
    return site->joins & EAST ? move >> COLOUR_AT & COLOUR_MASK : 0;
}

static unsigned south_of(const Site *site, uint32_t move) {
    return site->joins & SOUTH ? move >> (COLOUR_AT + (site->joins & EAST ? COLOUR_BITS : 0)) & COLOUR_MASK : 0;
}

static uint16_t code_of(unsigned first, unsigned second, unsigned single) {
    return (uint16_t)((first * DOMINO_COLOURS + second) << PAIR_AT | single << SINGLE_AT);
}

/* ---- Tables ---- */

/* A site's free candidates, as halves of dominoes: an OR of `tiles` and a sum of `codes` makes a whole. Those of a
 * key run from `start[key]` to `start[key + 1]`. A clue has one, unlabelled. */
typedef struct {
    uint16_t tiles[MOST_HALVES], codes[MOST_HALVES], start[SITE_KEYS + 1];
    uint8_t east[MOST_HALVES];
} Halves;

/* Beside a clue, the one tile stands for both. A second site has at least a label of 0 for every key. */
static void list_halves(const Counter *counter, const Site *pair, int second, Halves *to) {
    const Site *site = pair + second;
    const unsigned spread = pair[!second].depth < 0 ? 0x0101 : second ? 0x0100 : 0x0001;
    uint16_t n = 0;
    for (int key = 0, i = 0; key < SITE_KEYS; key++) {
        const uint16_t start = to->start[key] = n;
        to->tiles[n] = to->codes[n] = to->east[n] = 0;
        for (; i < site->n_entries && (int)site->entries[i].key == key; i++) {
            const uint32_t move = site->entries[i].candidate;
            const unsigned east = to->east[n] = (uint8_t)east_of(site, move), south = south_of(site, move);
            to->tiles[n] = (uint16_t)(label_of(counter, move) * spread);
            to->codes[n] = second ? code_of(0, south, east) : code_of(south, 0, 0);
            n += has(&counter->free, place_of(tile_of(move)));
        }
        if (n == start && (second || site->depth < 0)) to->tiles[n] = to->codes[n] = 0, n++;
        if (second) to->codes[start] |= COUNTS;
    }
    to->start[SITE_KEYS] = n;
    memset(to->tiles + n, 0, sizeof(uint16_t[8])), memset(to->codes + n, 0, sizeof(uint16_t[8]));
}

static int key_of(const Counter *counter, const Site *site, int north, int west) {
    return site->joins & WEST ? north * counter->colours + west : north;
}

/* All of one key's dominoes. They are written eight at a time, which spares a branch on their number. */
typedef struct { uint16_t tiles[LONGEST_RUN + 8], codes[LONGEST_RUN + 8]; size_t n; } Run;

/* Add the dominoes that start with one tile, leaving out any that would place it twice. */
static void extend_singly(Run *run, uint16_t tile, uint16_t code, const Halves *seconds, size_t start, size_t end) {
    const size_t before = run->n;
    run->tiles[before] = tile, run->codes[before] = 0;
    for (size_t i = start; i < end; i++) {
        if (seconds->tiles[i] == (uint16_t)(tile << 8)) continue;
        run->tiles[run->n] = seconds->tiles[i] | tile;
        run->codes[run->n++] = (uint16_t)((seconds->codes[i] & ~COUNTS) + code);
    }
    run->codes[before] |= COUNTS;
    run->n += run->n == before;
}

/* The same, by four lanes to an integer. False if the run is too long. */
static inline int extend(Run *run, uint16_t tile, uint16_t code, const Halves *seconds, int key) {
    const size_t start = seconds->start[key], n = seconds->start[key + 1] - start;
    const uint64_t each = 0x0001000100010001;
    uint64_t tiles[2], codes[2], twice = 0;
    if (run->n + n > LONGEST_RUN) return 0;
    for (int k = 0; k < 2; k++) {
        memcpy(tiles + k, seconds->tiles + start + 4 * k, 8), memcpy(codes + k, seconds->codes + start + 4 * k, 8);
        const uint64_t differences = tiles[k] ^ each * (uint16_t)(tile << 8);
        twice |= (differences - each) & ~differences & each << 15; /* nonzero if any lane is zero */
        tiles[k] |= each * tile, codes[k] += each * code;
        memcpy(run->tiles + run->n + 4 * k, tiles + k, 8), memcpy(run->codes + run->n + 4 * k, codes + k, 8);
    }
    if (RARELY(twice || n > 8)) extend_singly(run, tile, code, seconds, start, start + n);
    else run->n += n;
    return 1;
}

/* Put a run in its key's bucket, and any more in spare ones. False if those run out. */
static inline int lay(Bucket *table, unsigned key, const Run *run, unsigned *spare) {
    for (size_t at = 0;; at += 7, key = *spare, *spare += KEY_STEP) {
        Bucket *bucket = table + key / KEY_STEP;
        memcpy(bucket->tiles, run->tiles + at, sizeof bucket->tiles);
        memcpy(bucket->codes, run->codes + at, sizeof bucket->codes);
        if (run->n - at <= 8) return 1;
        if (*spare == END) return 0;
        bucket->tiles[7] = LINK, bucket->codes[7] = (uint16_t)*spare;
    }
}

static Bucket *empty_table(Counter *counter) {
    void **block = counter->blocks + counter->n_tables;
    if (*block) memset(aligned(*block), 0, FIRST_SPARE / KEY_STEP * sizeof(Bucket));
    else if (!(*block = calloc(END / KEY_STEP * sizeof(Bucket) + 64, 1))) return NULL;
    counter->n_tables++;
    return aligned(*block);
}

static int fill(Counter *counter, Stage *stage) {
    const Site *one = stage->sites, *two = one + 1;
    const Entry clue = {0, 0}, *entries = one->depth < 0 ? &clue : one->entries;
    const int n_entries = one->depth < 0 ? 1 : one->n_entries;
    const int norths = two->joins & NORTH ? counter->colours : 1, base = one->joins & WEST ? counter->colours : 1;
    unsigned spare = FIRST_SPARE;
    Halves firsts, seconds;
    Run runs[DOMINO_COLOURS];
    if (!stage->table && !(stage->table = empty_table(counter))) return 0;
    list_halves(counter, one, 0, &firsts);
    list_halves(counter, one, 1, &seconds);
    for (int i = 0; i < n_entries; i++) { /* the keys that no tile fits stay empty */
        const int key = entries[i].key;
        if (i && key == (int)entries[i - 1].key) continue;
        for (int north = 0; north < norths; north++) runs[north].n = 0;
        for (int k = firsts.start[key]; k < firsts.start[key + 1]; k++)
            for (int north = 0; north < norths; north++) {
                const int next = key_of(counter, two, north, firsts.east[k]);
                if (!extend(runs + north, firsts.tiles[k], firsts.codes[k], &seconds, next)) return 0;
            }
        for (Run *run = runs; run < runs + norths; run++)
            memset(run->tiles + run->n, 0, sizeof(uint16_t[8])), memset(run->codes + run->n, 0, sizeof(uint16_t[8]));
        for (int north = 0; north < norths; north++)
            if (!lay(stage->table, code_of(key / base, north, key % base), runs + north, &spare)) return 0;
    }
    return stage->fresh = 1;
}

/* ---- The counter ---- */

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
        else if ((within = stage->owner->fresh || fill(counter, stage->owner))) {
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

/* ---- The way to a record ---- */

/* A plain backtracker, which keeps to the tiles of the witnesses in `mask`, and so hardly branches. */
static int descend(const Counter *counter, const Site *site, TileSet free, uint64_t mask, const Table *const *tables,
                   uint32_t *path) {
    const Witnesses *witnesses = &counter->witnesses;
    while (site->depth < 0) site++;
    const Site *above = site->joins & NORTH ? site - counter->line : NULL, *left = site->joins & WEST ? site - 1 : NULL;
    const int north = above ? south_of(above, path[above->depth]) : 0;
    const Table *table = tables[site->depth];
    const Span span = table->spans[key_of(counter, site, north, left ? east_of(left, path[left->depth]) : 0)];
    for (uint32_t lane = span.first; lane < span.first + span.length; lane++) {
        const uint32_t move = path[site->depth] = table->lanes[lane];
        if (!has(&free, place_of(tile_of(move)))) continue;
        if (site->depth + 1 == witnesses->deepest) return 1;
        uint64_t kept = mask;
        for (size_t i = 0; site < witnesses->sites && i < witnesses->n; i++)
            kept &= ~((uint64_t)!has(witnesses->used + i, label_of(counter, move)) << i);
        TileSet rest = free;
        take_tile(&rest, move);
        if (kept && descend(counter, site + 1, rest, kept, tables, path)) return 1;
    }
    return 0;
}

int find_record(const Counter *counter, int site, const TileSet *free, const Table *const *tables, uint32_t *path) {
    const TileSet used = used_labels(counter, free);
    uint64_t mask = 0;
    for (size_t i = 0; i < counter->witnesses.n; i++) {
        uint32_t missing = 0;
        for (int w = 0; w < 8; w++) missing |= used.word[w] & ~counter->witnesses.used[i].word[w];
        mask |= (uint64_t)!missing << i;
    }
    return mask && descend(counter, counter->stages[site / 2].sites, *free, mask, tables, path);
}
