/* A count's tables and pools, and the choice of the next batch. */
#include "dominoes.h"

#include <stdlib.h>
#include <string.h>

enum {
    SITE_KEYS = DOMINO_COLOURS * DOMINO_COLOURS,
    FIRST_SPARE = DOMINO_COLOURS << SINGLE_AT, /* the keys from here to END are for links */
    END = 1 << 16,
    ORIENTATIONS = 4 * 256,
    MOST_IDLE = 1 << 16                        /* boards tested beyond one for each placement */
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

struct Counter {
    Desk desk;
    void *block;
    int n_stages, line, colours;
    TileSet free;
    unsigned spent; /* the place of a used tile, which swaps labels with place 0 */
    Stage stages[]; /* and one more, for full boards */
};

static void *aligned(void *block) { return (void *)(((uintptr_t)block + 63) & ~(uintptr_t)63); }

/* ---- Tiles and colours ---- */

/* Where a tile's bit is among the bytes of a TileSet, written as a label is. */
static unsigned place_of(unsigned tile) {
    const unsigned byte = tile % 8 * 4 + 3 - tile / 64, bit = 7 - tile / 8 % 8;
    return byte / 16 << 7 | bit << 4 | byte % 16;
}

static unsigned byte_at(unsigned place) { return place / 128 * 16 + place % 16; }
static uint8_t bit_at(unsigned place) { return (uint8_t)(1 << place / 16 % 8); }
static int has(const TileSet *set, unsigned place) { return ((const uint8_t *)set)[byte_at(place)] & bit_at(place); }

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
            const unsigned place = place_of(tile_of(move));
            if (!has(&counter->free, place)) continue;
            to->choices[n++] = (Choice){(uint8_t)(place ? place : counter->spent), (uint8_t)east_of(site, move),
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
        full->codes[7] = (uint16_t)(w->spare | ((uint8_t)full->tiles[7] == (uint8_t)full->tiles[6] ? REPEATS : 0));
        full->tiles[7] = LINK;
        w->bucket = next, w->lane = 1, w->spare += KEY_STEP;
    }
    w->bucket->tiles[w->lane] = (uint16_t)(first | second << 8);
    w->bucket->codes[w->lane++] = code;
}

/* The dominoes that start with one choice. Beside a clue, the one tile stands for both. */
static inline void put_dominoes(Writer *w, Choice first, const Choice *second, const Choice *end) {
    int any = 0;
    for (; second < end; second++) {
        if (second->label == first.label) continue;
        const unsigned label = first.label ? first.label : second->label;
        if ((!any || !first.label) && w->lane && (uint8_t)w->bucket->tiles[w->lane - 1] == label)
            put(w, 0, 0, 0); /* two rotations of a tile count twice, so they must not touch */
        put(w, label, second->label ? second->label : label, code_of(first.south, second->south, second->east));
        any = 1;
    }
    if (any || !first.label) return;
    if (w->lane && (uint8_t)w->bucket->tiles[w->lane - 1] == first.label) put(w, 0, 0, 0);
    put(w, first.label, 0, 0);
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

static void set_desk(Desk *desk, int pairs) {
    memset(desk, 0, sizeof *desk);
    for (unsigned i = 0; i < 256; i++) {
        desk->one_tile[i][byte_at(i)] = bit_at(i);
        for (int lane = 0; lane < 8; lane++) desk->pick_lanes[i][lane] = 0x0100 + 0x0202 * set_lanes[i][lane];
    }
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
    TileSet *used = stage->pool.used + stage->pool.n;
    Front *front = stage->pool.front + stage->pool.n++;
    for (int w = 0; w < 8; w++) used->word[w] = ~free->word[w];
    if (has(free, 0)) ((uint8_t *)used)[byte_at(counter->spent)] ^= bit_at(counter->spent);
    used->word[0] |= 1;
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

int count_below(Counter *counter, Advance *advance, int site, int horizon, uint64_t most, Tally *tally) {
    Stage *const top = counter->stages + site / 2, *const end = counter->stages + counter->n_stages;
    Stage *stage = top;
    int within = 1;
    memset(tally, 0, sizeof *tally);
    while (within && stage < end) {
        Pool *pool = &stage->pool;
        const size_t at = pool->n < FULL ? 0 : pool->n - FULL;
        if (stage->sites[0].depth < 0 && stage->sites[1].depth < 0) pass_by(pool, at, &stage[1].pool);
        else if ((within = stage->owner->fresh || fill(counter, stage->owner))) {
            tally->boards += pool->n - at;
            const Placed placed = advance(&counter->desk, stage->owner->table, pool, at, &stage[1].pool);
            for (int k = 0; k < 2; k++) {
                const int depth = stage->sites[k].depth;
                if (depth < 0) continue;
                tally->by_depth[depth] += placed.on[k];
                tally->placements += placed.on[k];
                within &= !(placed.on[k] && depth >= horizon);
            }
            within &= tally->placements <= most && tally->boards <= tally->placements + MOST_IDLE;
        }
        /* Next is the deepest full pool, which bounds them all; or else the shallowest, which may fill the rest. */
        end->pool.n = 0;
        for (stage++; stage > top && stage->pool.n < FULL;) stage--;
        while (stage < end && !stage->pool.n) stage++;
    }
    for (stage = top; stage < end; stage++) stage->pool.n = 0;
    return within;
}
