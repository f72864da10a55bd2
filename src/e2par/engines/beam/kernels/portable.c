/* The kernel for any CPU. Its few primitives say what those on vectors must do. */
#include <string.h>

#include "state.h"

#define TARGET
#if defined(__GNUC__) || defined(__clang__)
#define PREFETCH __builtin_prefetch
#else
#define PREFETCH (void)
#endif

/* child = (parent & keep) + row, in 16-bit lanes. */
static inline void add_row(char *child, const char *parent, const char *keep, const char *row, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 16) {
        uint16_t lanes[8], kept[8], added[8];
        memcpy(lanes, parent + at, 16), memcpy(kept, keep + at, 16), memcpy(added, row + at, 16);
        for (int lane = 0; lane < 8; lane++) lanes[lane] = (uint16_t)((lanes[lane] & kept[lane]) + added[lane]);
        memcpy(child + at, lanes, 16);
    }
}

/* Write `tag | move` for each of the moves whose tile is free. */
static inline uint32_t *list_free(const uint16_t *moves, size_t count, const uint8_t *free, uint32_t tag, uint32_t *out) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t move = moves[i];
        *out = tag | move;
        out += free[move / 32] >> move / 4 % 8 & 1;
    }
    return out;
}

/* Write the index of each hope that is as high as needed, and return how many. */
static inline int list_hopeful(const int32_t *hopes, int count, int32_t needed, uint32_t *out) {
    int listed = 0;
    for (int i = 0; i < count; i++) out[listed] = (uint32_t)i, listed += hopes[i] >= needed;
    return listed;
}

/* A bit for each byte with a tile that is free, not taken, and fitting. The plan seldom puts two such in one. */
static inline uint32_t fitting_bytes(const uint8_t *free, const uint8_t *taken, const uint8_t *fitting) {
    static const uint8_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    const uint64_t ones = 0x0101010101010101u;
    uint32_t mask = 0;
    for (int at = 0; at < 32; at += 8) {
        uint64_t tiles, tile, fits, places;
        memcpy(&tiles, free + at, 8), memcpy(&tile, taken + at, 8), memcpy(&fits, fitting + at, 8), memcpy(&places, bits, 8);
        fits &= tiles & ~tile;
        fits = (((fits & 127 * ones) + 127 * ones) | fits) >> 7 & ones;
        mask |= (uint32_t)((255 * fits & places) * ones >> 56) << at;
    }
    return mask;
}

static inline size_t count_bits(uint32_t bits) { return (size_t)count_ones(bits); }

/* Write an offer for each listed child in bin `cut` or above, with `common` added to it, and return how many. */
static inline size_t keep_ranked(const uint32_t *list, const int32_t *ranks, size_t count, int32_t base, int cut, Offer common, Offer *out) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t bin = larger(ranks[i] - base, 0) >> BIN_SHIFT;
        out[kept] = (Offer){common.parent + (list[i] >> 16), (uint16_t)(common.move + list[i]), (uint16_t)(bin < BINS ? bin : BINS - 1)};
        kept += (bin >= cut) & (ranks[i] > NO_RANK);
    }
    return kept;
}

#include "kernel.h"

const Kernel portable_kernel = {build, meet, expand, probe};
