/* What the files of a count by dominoes share: its state, and how it labels tiles and codes colours. */
#ifndef E2PAR_COUNTER_H
#define E2PAR_COUNTER_H

#include "dominoes.h"

enum {
    END = 1 << 16,      /* of the keys */
    MOST_STAGES = 256,  /* lines of one cell, each with its spare site */
    MOST_WITNESSES = 64 /* one for each bit of a mask */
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

static inline void *aligned(void *block) { return (void *)(((uintptr_t)block + 63) & ~(uintptr_t)63); }

/* Make a stage's table from the counter's free tiles. False if its buckets are too long, or if no memory. */
int fill_stage(Counter *counter, Stage *stage);

/* The number of a tile's bit in a TileSet. */
static inline unsigned place_of(unsigned tile) { return tile % 8 * 32 + 31 - tile / 8; }
static inline int has(const TileSet *set, unsigned place) { return set->word[place / 32] >> place % 32 & 1; }

static inline unsigned label_of(const Counter *counter, uint32_t move) {
    const unsigned place = place_of(tile_of(move));
    return place ? place : counter->spent;
}

static inline TileSet used_labels(const Counter *counter, const TileSet *free) {
    TileSet used;
    for (int w = 0; w < 8; w++) used.word[w] = ~free->word[w];
    if (has(free, 0)) used.word[counter->spent / 32] ^= 1u << counter->spent % 32;
    used.word[0] |= 1;
    return used;
}

static inline unsigned east_of(const Site *site, uint32_t move) {
    return site->joins & EAST ? move >> COLOUR_AT & COLOUR_MASK : 0;
}

static inline unsigned south_of(const Site *site, uint32_t move) {
    return site->joins & SOUTH ? move >> (COLOUR_AT + (site->joins & EAST ? COLOUR_BITS : 0)) & COLOUR_MASK : 0;
}

static inline uint16_t code_of(unsigned first, unsigned second, unsigned single) {
    return (uint16_t)((first * DOMINO_COLOURS + second) << PAIR_AT | single << SINGLE_AT);
}

static inline int key_of(const Counter *counter, const Site *site, int north, int west) {
    return site->joins & WEST ? north * counter->colours + west : north;
}

#endif
