/* The buckets of dominoes for a pair of sites. */
#include <stdlib.h>
#include <string.h>

#include "counter.h"

enum {
    SITE_KEYS = DOMINO_COLOURS * DOMINO_COLOURS,
    FIRST_SPARE = DOMINO_COLOURS << SINGLE_AT, /* the keys from here to END are for links */
    MOST_HALVES = 4 * 256 + SITE_KEYS + 8,     /* every orientation, a blank for every key, and slack */
    LONGEST_RUN = 256                          /* of dominoes with one key; so many are best walked */
};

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

int fill_stage(Counter *counter, Stage *stage) {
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
