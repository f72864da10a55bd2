/* Plain C99, with no branch for each candidate: list the buckets end to end, then keep the free tiles. */
#include "kernel.h"

static inline uint32_t rotate_left(uint32_t word, uint32_t by) { return word << by | word >> (-by & 31); }

static void pass_columns(const Step *step, const uint32_t *moves, size_t n, const uint32_t *from, uint32_t *to,
                         uint32_t *keys) {
    for (int w = 0; w < step->words; w++) {
        const Store store = step->stores[w];
        const uint32_t *parents = from + store.word * COLUMN;
        uint32_t *children = to + store.word * COLUMN;
        /* Apart from the look-up, these loops are simple enough for a compiler to vectorise. */
        for (size_t i = 0; i < n; i++) children[i] = parents[moves[i] >> PARENT_AT];
        if (w == 0) {
            const Field high = step->high;
            const uint16_t colours = (uint16_t)step->colours;
            for (size_t i = 0; i < n; i++) keys[i] = (uint16_t)((children[i] >> high.shift & high.mask) * colours);
        }
        if (store.mask)
            for (size_t i = 0; i < n; i++)
                children[i] ^= (children[i] ^ rotate_left(moves[i], store.rotate)) & store.mask;
    }
    const Field low = step->low;
    if (step->low_word == FROM_MOVE) {
        for (size_t i = 0; i < n; i++) keys[i] += moves[i] >> COLOUR_AT & low.mask;
    } else {
        const uint32_t *parents = from + step->low_word * COLUMN;
        for (size_t i = 0; i < n; i++) keys[i] += parents[moves[i] >> PARENT_AT] >> low.shift & low.mask;
    }
}

int expand_portable(const Step *step, const uint32_t *moves, int n, Boards from, Boards to, uint32_t *out) {
    const Table table = *step->table;
    uint32_t keys[MAX_BOARDS];
    size_t listed = 0, legal = 0;
    pass_columns(step, moves, n, from.frontier, to.frontier, keys);
    for (uint32_t i = 0, index = 0; i < (uint32_t)n; i++, index += 1u << PARENT_AT) {
        const uint32_t move = moves[i];
        const Span span = table.spans[keys[i]];
        Group group = table.heads[keys[i]];
        to.free[i] = from.free[move >> PARENT_AT];
        to.free[i].word[move & 7] ^= 0x80000000u >> (move >> BIT_AT & 31);
        for (int lane = 0; lane < GROUP; lane++) out[listed + lane] = group.lane[lane] | index;
        for (uint32_t lane = GROUP; lane < span.length; lane++) out[listed + lane] = table.lanes[span.first + lane] | index;
        listed += span.length;
    }
    for (size_t i = 0; i < listed; i++) {
        const uint32_t move = out[legal] = out[i];
        legal += to.free[move >> PARENT_AT].word[move & 7] << (move >> BIT_AT & 31) >> 31;
    }
    return (int)legal;
}
