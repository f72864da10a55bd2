/* The kernel for any CPU. */
#include <string.h>

#include "state.h"

#define TARGET
#define POPCOUNT count_bits

static inline void copy_board(char *to, const char *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 16) memcpy(to + at, from + at, 16);
}

/* Write `tag | move` for each of the moves whose tile is free. */
static inline uint32_t *list_free(const uint16_t *moves, int count, const uint64_t *free, uint32_t tag, uint32_t *out) {
    for (int i = 0; i < count; i++) {
        const uint32_t move = moves[i];
        *out = tag | move;
        out += free[move / 256] >> move / 4 % 64 & 1;
    }
    return out;
}

#include "kernel.h"

const Kernel portable_kernel = {build, meet, expand, probe};
