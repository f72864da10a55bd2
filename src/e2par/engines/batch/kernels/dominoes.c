/* A count's tables and pools, the choice of the next batch, and the way back to a record. */
#include "dominoes.h"

#include <stdlib.h>
#include <string.h>

enum {
    SITE_KEYS = DOMINO_COLOURS * DOMINO_COLOURS,
    FIRST_SPARE = DOMINO_COLOURS << SINGLE_AT, /* the keys from here to END are for links */
    END = 1 << 16,
    ORIENTATIONS = 4 * 256,
    MOST_IDLE = 1 << 16,                       /* boards tested beyond one for each placement */
    MOST_WITNESSES = 64                        /* one for each bit of a mask */
};

/* A pair of sites. Pairs that ask the same of their tiles share the first one's table. */
typedef struct Stage {
    const Site *sites;
    struct Stage *owner;
    void *block;
    Bucket *table;
    int fresh; /* the table is filled from `free` */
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

typedef struct { uint8_t label, east, south; } Choice;

/* A site's free candidates. Those of a key run from `start[key]` to `start[key + 1]`. A clue has one, unlabelled. */
typedef struct { Choice choices[ORIENTATIONS]; uint16_t start[SITE_KEYS + 1]; } Choices;

static void list_choices(const Counter *counter, const Site *site, Choices *to) {
    uint16_t n = 0;
    to->choices[0] = (Choice){0, 0, 0};
    for (int key = 0, i = 0; key <= SITE_KEYS; key++) {
        to->start[key] = n;
        n += site->depth < 0 && !key;
        for (; i < site->n_entries && (int)site->entries[i].key == key; i++) {
            const uint32_t move = site->entries[i].candidate;
            if (!has(&counter->free, place_of(tile_of(move)))) continue;
            to->choices[n++] = (Choice){(uint8_t)label_of(counter, move), (uint8_t)east_of(site, move),
                                        (uint8_t)south_of(site, move)};
        }
    }
}

static int key_of(const Counter *counter, const Site *site, int north, int west) {
    return site->joins & WEST ? north * counter->colours + west : north;
}

/* Writes one key's dominoes. Once the spare keys run out, it goes on harmlessly, with `spare` past END. */
typedef struct { Bucket *table, *bucket; int lane; unsigned spare; } Writer;

static inline void put(Writer *w, unsigned first, unsigned second, uint16_t code) {
    if (w->lane == 8) {
        Bucket *full = w->bucket, *next = w->table + (w->spare < END ? w->spare : FIRST_SPARE) / KEY_STEP;
        *next = (Bucket){{full->tiles[7]}, {full->codes[7]}};
        full->tiles[7] = LINK, full->codes[7] = (uint16_t)w->spare;
        w->bucket = next, w->lane = 1, w->spare += KEY_STEP;
    }
    w->bucket->tiles[w->lane] = (uint16_t)(first | second << 8);
    w->bucket->codes[w->lane++] = code;
}

/* The dominoes that start with one choice. Beside a clue, the one tile stands for both. */
static inline void put_dominoes(Writer *w, Choice first, const Choice *second, const Choice *end) {
    unsigned counts = COUNTS;
    for (; second < end; second++) {
        if (second->label == first.label) continue;
        const unsigned code = code_of(first.south, second->south, second->east) | counts;
        put(w, first.label ? first.label : second->label, second->label ? second->label : first.label, (uint16_t)code);
        counts = 0;
    }
    if (counts && first.label) put(w, first.label, 0, COUNTS);
}

static int fill(const Counter *counter, Stage *stage) {
    const Site *one = stage->sites, *two = one + 1;
    const Entry clue = {0, 0}, *entries = one->depth < 0 ? &clue : one->entries;
    const int colours = counter->colours, n_entries = one->depth < 0 ? 1 : one->n_entries;
    Choices firsts, seconds;
    if (!stage->block && !(stage->block = calloc(END / KEY_STEP * sizeof(Bucket) + 64, 1))) return 0;
    Writer w = {stage->table = aligned(stage->block), NULL, 0, FIRST_SPARE};
    list_choices(counter, one, &firsts);
    list_choices(counter, two, &seconds);
    for (int i = 0; i < n_entries; i++) { /* the keys that no tile fits stay empty */
        const int key = entries[i].key, base = one->joins & WEST ? colours : 1;
        if (i && key == (int)entries[i - 1].key) continue;
        for (int north = 0; north < (two->joins & NORTH ? colours : 1); north++) {
            w.bucket = w.table + code_of(key / base, north, key % base) / KEY_STEP, w.lane = 0;
            memset(w.bucket, 0, sizeof(Bucket));
            for (int k = firsts.start[key]; k < firsts.start[key + 1]; k++) {
                const uint16_t *start = seconds.start + key_of(counter, two, north, firsts.choices[k].east);
                put_dominoes(&w, firsts.choices[k], seconds.choices + start[0], seconds.choices + start[1]);
            }
            if (w.spare > END) return 0;
        }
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

Counter *new_counter(const Site *sites, int n_sites, int line, int colours) {
    void *block = malloc(64 + sizeof(Counter) + (n_sites / 2 + 1) * sizeof(Stage));
    if (!block) return NULL;
    Counter *counter = aligned(block);
    counter->block = block, counter->n_stages = n_sites / 2, counter->line = line, counter->colours = colours;
    set_desk(&counter->desk, line / 2);
    for (int i = 0; i <= counter->n_stages; i++) {
        Stage *stage = counter->stages + i, *owner = counter->stages;
        stage->sites = sites + 2 * i, stage->block = NULL, stage->pool.n = 0;
        while (i < counter->n_stages && !alike(owner->sites, stage->sites)) owner++;
        stage->owner = owner;
    }
    return counter;
}

void free_counter(Counter *counter) {
    if (!counter) return;
    for (int i = 0; i < counter->n_stages; i++) free(counter->stages[i].block);
    free(counter->block);
}

void thin_counter(Counter *counter, const TileSet *free) {
    counter->free = *free;
    for (counter->spent = 0; has(free, counter->spent);) counter->spent++;
    for (int i = 0; i < counter->n_stages; i++) counter->stages[i].fresh = 0;
}

void add_board(Counter *counter, int site, const TileSet *free, const uint32_t *path) {
    Stage *stage = counter->stages + site / 2;
    stage->pool.used[stage->pool.n] = used_labels(counter, free);
    Front *front = stage->pool.front + stage->pool.n++;
    memset(front, 0, sizeof *front);
    for (int back = 1; back <= counter->line && back <= site; back++) {
        const Site *other = stage->sites - back;
        if (other->depth < 0) continue;
        const unsigned south = south_of(other, path[other->depth]), at = counter->line - back;
        front->code[at / 2] += at % 2 ? code_of(0, south, 0) : code_of(south, 0, 0);
        if (back == 1) front->code[0] += code_of(0, 0, east_of(other, path[other->depth]));
    }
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

int count_below(Counter *counter, Advance *advance, int site, int horizon, int record, uint64_t most, Tally *tally) {
    Stage *const top = counter->stages + site / 2, *const end = counter->stages + counter->n_stages;
    Stage *stage = top, *last = top; /* the pools after `last` are empty */
    Witnesses *witnesses = &counter->witnesses;
    int within = 1;
    memset(tally, 0, sizeof *tally);
    witnesses->n = 0, witnesses->deepest = record;
    while (within && stage <= last && stage < end) {
        Pool *pool = &stage->pool;
        const Site *sites = stage->sites;
        const size_t at = pool->n < FULL ? 0 : pool->n - FULL;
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
        /* Next is the deepest full pool, which bounds them all; or else the shallowest, which may fill the rest. */
        end->pool.n = 0;
        if (stage + 1 > last) last = stage + 1;
        for (stage++; stage > top && stage->pool.n < FULL;) stage--;
        while (stage <= last && !stage->pool.n) stage++;
    }
    for (stage = top; stage <= last; stage++) stage->pool.n = 0;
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
