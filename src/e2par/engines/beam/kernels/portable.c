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

/* The tiles that are free, not taken, and fitting. Those in one byte count as one, which is seldom wrong. */
static inline size_t count_fits(const uint8_t *free, const uint8_t *taken, const uint8_t *fitting) {
    const uint64_t ones = 0x0101010101010101u;
    uint64_t sums = 0;
    for (int at = 0; at < 32; at += 8) {
        uint64_t tiles, tile, fits;
        memcpy(&tiles, free + at, 8), memcpy(&tile, taken + at, 8), memcpy(&fits, fitting + at, 8);
        fits &= tiles & ~tile;
        sums += (((fits & 127 * ones) + 127 * ones) | fits) >> 7 & ones;
    }
    return (size_t)(sums * ones >> 56);
}

/* Write an offer for each listed child in bin `cut` or above, with `common` added to it, and return how many. */
static inline size_t keep_ranked(const uint32_t *list, const int32_t *ranks, size_t count, int32_t base, int cut, Offer common, Offer *out) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t bin = larger(ranks[i] - base, 0) >> BIN_SHIFT;
        out[kept] = (Offer){common.parent + (list[i] >> 16), (uint16_t)(common.move + list[i]), (uint16_t)(bin < BINS ? bin : BINS - 1)};
        kept += (bin >= cut) & (ranks[i] != NO_RANK);
    }
    return kept;
}

#include "kernel.h"

const Kernel portable_kernel = {build, meet, expand, probe};
