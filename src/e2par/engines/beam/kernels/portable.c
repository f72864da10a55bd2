/* The kernel for any CPU. Its few primitives say what those on vectors must do. */
#include <string.h>

#include "state.h"

#define TARGET

typedef struct { int no_fit, mismatch; } Limits;

static inline Limits limits_of(int no_fit, int mismatch) { return (Limits){no_fit, mismatch}; }
static inline int lesser(int one, int other) { return one < other ? one : other; }

static inline void copy_node(Node *to, const Node *from, const TileSet *flips, size_t bytes) {
    memcpy(to, from, bytes);
    for (size_t byte = 0; byte < sizeof *flips; byte++) to->free.bytes[byte] ^= flips->bytes[byte];
}

/* One cell of a sweep. A free move costs what `from` gives the lane that it takes over, and its own cost.
 * Return the least, up to `no_fit`. Each lane of `after` gets what its cheapest move costs beyond that, up to `mismatch`,
 * and no more than brings it to `no_fit`. */
static inline int sweep(const Layer *layer, size_t layers, const TileSet *free, const Vector *from, const Limits *limits, Vector *after) {
    int costs[LANES], least = limits->no_fit;
    for (int lane = 0; lane < LANES; lane++) costs[lane] = least;
    for (const Layer *end = layer + layers; layer < end; layer++)
        for (int half = 0; half < HALVES * LANES; half += LANES)
            for (int lane = 0, at = half; lane < LANES; lane++, at++) {
                const int taken = -!(free->bytes[half + layer->bytes[at]] & layer->bits[at]) & DEAD;
                costs[lane] = lesser(costs[lane], from->costs[layer->from[at]] + (layer->costs[at] | taken));
            }
    for (int lane = 0; lane < LANES; lane++) least = lesser(least, costs[lane]);
    for (int lane = 0; lane < LANES; lane++) after->costs[lane] = (uint8_t)lesser(costs[lane] - least, limits->mismatch);
    return least;
}

/* Offer those of a bucket's moves that are free, cost no more than `cut`, and lack the second label `unless`, if that is not 0.
 * Return how many. Up to SLACK more of the `parents` and `entries` may be written. */
static inline size_t list_moves(const Buckets *buckets, size_t start, size_t end, const TileSet *free, const Vector *ahead, int base, int cut,
                                uint32_t unless, uint32_t parent, uint32_t *parents, uint32_t *entries) {
    size_t listed = 0;
    for (size_t i = start; i < end; i++) {
        const uint32_t lookup = buckets->lookups[i], entry = buckets->entries[i] + ((uint32_t)(base + ahead->costs[lookup >> 16 & 0xff]) << 16);
        parents[listed] = parent, entries[listed] = entry;
        listed += (size_t)(has_tile(free, entry % MAX_MOVES / 4) & ((int)(entry >> 16) <= cut) & (!unless | ((lookup >> 8 & 0xff) != unless)));
    }
    return listed;
}

#include "kernel.h"

const Kernel portable_kernel = {open_batch, offer, build};
