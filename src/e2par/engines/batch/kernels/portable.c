/* Plain C99, with no branch for each candidate: list the buckets end to end, then keep the free tiles.
 * The loops are shaped so that a compiler can use whatever vectors the baseline CPU has. */
#include <string.h>

#include "kernel.h"

enum { CHUNK = 512 };

static inline uint32_t rotate_left(uint32_t word, uint32_t by) { return word << by | word >> ((32 - by) & 31); }

/* Give each child its parent's frontier, and its parent's free set less the move's tile. */
static inline void inherit(int words, const uint32_t *moves, size_t n, Boards from, Boards to) {
    for (size_t i = 0; i < n; i++) {
        const size_t move = moves[i], parent = move >> PARENT_AT;
        TileSet free = from.free[parent];
        const uint32_t *taken = single_tiles[move >> BIT_AT & 31] + (~move & 7);
        for (int w = 0; w < 8; w++) free.word[w] ^= taken[w];
        to.free[i] = free;
        for (int w = 0; w < words; w++) to.frontier[w * COLUMN + i] = from.frontier[w * COLUMN + parent];
    }
}

/* Read the keys out of the inherited frontiers, and only then store the moves' colours. */
static void advance(const Step *step, const uint32_t *moves, size_t n, uint32_t *frontier, uint32_t *RESTRICT keys) {
    const Field high = step->high, low = step->low;
    const uint32_t *highs = frontier + step->stores[0].word * COLUMN;
    const uint32_t *lows = step->low_word == FROM_MOVE ? moves : frontier + step->low_word * COLUMN;
    const uint32_t low_shift = step->low_word == FROM_MOVE ? COLOUR_AT : low.shift;
    const uint16_t colours = (uint16_t)step->colours;
    for (size_t i = 0; i < n; i++)
        keys[i] = (uint16_t)((highs[i] >> high.shift & high.mask) * colours) + (lows[i] >> low_shift & low.mask);
    for (int w = 0; w < step->words; w++) {
        const Store store = step->stores[w];
        uint32_t *words = frontier + store.word * COLUMN;
        for (size_t i = 0; i < (store.mask ? n : 0); i++)
            words[i] ^= (words[i] ^ rotate_left(moves[i], store.rotate)) & store.mask;
    }
}

/* Copy `width` lanes of every bucket, whatever its length, and loop only over what is beyond them. */
static inline size_t list_candidates(size_t width, const Table *table, const uint32_t *keys, size_t n, uint32_t *out) {
    const Span *spans = table->spans;
    const Group *heads = table->heads;
    size_t listed = 0;
    for (size_t i = 0; i < n; i++) {
        const Span *span = spans + keys[i];
        const size_t length = span->length;
        const uint32_t index = (uint32_t)i << PARENT_AT;
        uint32_t moves[GROUP];
        for (size_t lane = 0; lane < width; lane++) moves[lane] = heads[keys[i]].lane[lane] | index;
        memcpy(out + listed, moves, width * sizeof *moves);
        for (size_t lane = width; lane < length; lane++) out[listed + lane] = table->lanes[span->first + lane] | index;
        listed += length;
    }
    return listed;
}

/* Write every candidate, but move on only past a free one. */
static uint32_t *keep_free(const uint32_t *moves, size_t n, const TileSet *free, uint32_t *out) {
    uint32_t word_at[CHUNK];
    size_t i;
    for (i = 0; i < n; i++) word_at[i] = moves[i] >> PARENT_AT << 3 | (moves[i] & 7);
#define KEEP(i) (*out = move = moves[i], out += ((const uint32_t *)free)[word_at[i]] << (move >> BIT_AT & 31) >> 31)
    uint32_t move;
    for (i = 0; i + 4 <= n; i += 4) KEEP(i), KEEP(i + 1), KEEP(i + 2), KEEP(i + 3);
    for (; i < n; i++) KEEP(i);
    return out;
}

void expand_portable(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    uint32_t keys[MAX_BOARDS], *const out = to->moves, *end = out;
    if (step->words == 3) inherit(3, moves, n, from, to->boards);
    else if (step->words == 2) inherit(2, moves, n, from, to->boards);
    else inherit(step->words, moves, n, from, to->boards);
    advance(step, moves, n, to->boards.frontier, keys);
    const size_t listed = step->table->lengths == MOSTLY_HALVES ? list_candidates(HALF, step->table, keys, n, out)
                                                                : list_candidates(GROUP, step->table, keys, n, out);
    for (size_t at = 0; at < listed; at += CHUNK)
        end = keep_free(out + at, listed - at < CHUNK ? listed - at : CHUNK, to->boards.free, end);
    to->made = moves;
    to->n_boards = n;
    to->n_moves = (int)(end - out);
}
