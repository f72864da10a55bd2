/* The vector kernels' one algorithm: a pass over the frontier's columns, then one over the free sets' rows.
 * A kernel defines the following, includes this file, and supplies the operations declared below.
 *
 *   LANES   boards in a vector of the first pass     WINDOW  parents that one `pick` reaches
 *   STRIDE  boards in a round of the second pass     TARGET  the attribute that enables its instructions
 */
#include <string.h>

#include "kernel.h"

#define INLINE TARGET static inline __attribute__((always_inline))

typedef uint32_t Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t Row __attribute__((vector_size(32), aligned(4), may_alias)); /* a TileSet or a Group */
typedef uint32_t Round __attribute__((vector_size(32 * STRIDE), aligned(4), may_alias));

/* `column[at]` in each lane. For `pick`, `at` is below WINDOW. */
INLINE Lanes pick(const uint32_t *column, Lanes at);
INLINE Lanes gather(const uint32_t *column, Lanes at);
INLINE Lanes shift_right(Lanes lanes, uint32_t by);
INLINE Lanes rotate_left(Lanes lanes, uint32_t by);
INLINE Lanes multiply(Lanes lanes, uint32_t by); /* both below 2^15 */
/* STRIDE rows, side by side. */
INLINE Round join(const Row *rows);
/* The mask of the candidates whose tiles are in the free set beside them. */
INLINE uint32_t test(Round free, Round candidates);
/* Write the legal lanes to `out`, and return their end. */
INLINE uint32_t *append(Round moves, uint32_t legal, uint32_t *out);

#define AT(type, base, bytes) (*(const type *)((const char *)(base) + (bytes)))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* What the first pass leaves for the second, all as byte offsets. */
typedef struct {
    uint32_t bucket[COLUMN]; /* into the table's `heads` */
    uint32_t source[COLUMN]; /* high half: into the parents' free sets; low half: into `single_tiles` */
} __attribute__((aligned(64))) Offsets;

/* The frontiers and keys of one vector of boards. Only the first `stored` words may take a new colour. */
INLINE void advance(const Step *step, int stored, Lanes move, size_t first, int near, const uint32_t *from,
                    uint32_t *to, uint32_t *bucket) {
    const Lanes parent = move >> PARENT_AT;
#define FETCH(word) (near ? pick(from + (size_t)(word) * COLUMN + first, parent - (uint32_t)first) \
                          : gather(from + (size_t)(word) * COLUMN, parent))
    /* A group is 2^COLOUR_AT bytes, so the move's first colour is an offset where it stands. */
    Lanes low = step->low_word == FROM_MOVE ? move : shift_right(FETCH(step->low_word), step->low.shift) << COLOUR_AT;
    low &= step->low.mask << COLOUR_AT;
    for (int w = 0; w < step->words; w++) {
        const Store store = step->stores[w];
        Lanes word = FETCH(store.word);
        if (w == 0) {
            const Lanes high = shift_right(word, step->high.shift) & step->high.mask;
            *(Lanes *)bucket = multiply(high, step->colours * sizeof(Group)) + low;
        }
        if (w < stored) word ^= (word ^ rotate_left(move, store.rotate)) & store.mask;
        *(Lanes *)(to + (size_t)store.word * COLUMN) = word;
    }
}

/* Moves come sorted by parent, so one window nearly always serves a whole vector. Lanes past the last move
 * hold leftovers, which do no harm: any ten bits name a board that is in bounds. */
INLINE void pass_columns(const Step *step, int stored, const uint32_t *moves, size_t n, const uint32_t *from,
                         uint32_t *to, Offsets *offsets) {
    for (size_t i = 0; i < n; i += LANES) {
        const size_t first = moves[i] >> PARENT_AT, last = moves[i + LANES < n ? i + LANES - 1 : n - 1] >> PARENT_AT;
        const Lanes move = *(const Lanes *)(moves + i);
        *(Lanes *)(offsets->source + i) =
            (move >> (BIT_AT - 6) & 31 << 6) | (~(move << 2) & 7 << 2) | move >> PARENT_AT << 21;
        if (RARELY(last - first >= WINDOW)) advance(step, stored, move, first, 0, from, to + i, offsets->bucket + i);
        else advance(step, stored, move, first, 1, from, to + i, offsets->bucket + i);
    }
}

/* A step of a plain scan stores into the word that it reads. With a constant `words`, it lives in registers. */
INLINE int try_scan(int words, const Step *step, const uint32_t *moves, size_t n, const uint32_t *from,
                    uint32_t *to, Offsets *offsets) {
    if (step->words != words || step->low_word != FROM_MOVE) return 0;
    Store stores[3];
    memcpy(stores, step->stores, words * sizeof(Store));
    for (int w = 1; w < words; w++)
        if (stores[w].mask) return 0;
    const Step constant = {stores, words, step->high, step->low, FROM_MOVE, step->colours, NULL};
    pass_columns(&constant, 1, moves, n, from, to, offsets);
    return 1;
}

#define FREE_SET(i) (AT(Row, from, offsets->source[i] >> 16) ^ AT(Row, single_tiles, offsets->source[i] & 0xffff))
#define SPAN(i) AT(Span, spans, offsets->bucket[i] / (sizeof(Group) / sizeof(Span)))

/* The second pass for boards `i` to `end`, one at a time, against buckets of any length. */
INLINE uint32_t *pass_spans(const Table *table, const Offsets *offsets, size_t i, size_t end, const TileSet *from,
                            TileSet *to, uint32_t *out) {
    const Span *spans = table->spans;
    const uint32_t *lanes = table->lanes;
    for (; i < end; i++) {
        const Span span = SPAN(i);
        Row copies[STRIDE];
        for (int k = 0; k < STRIDE; k++) copies[k] = FREE_SET(i);
        *(Row *)(to + i) = copies[0];
        uint32_t lane = 0;
        do {
            const Round candidates = *(const Round *)(lanes + span.first + lane);
            out = append(candidates | (uint32_t)i << PARENT_AT, test(join(copies), candidates), out);
        } while ((lane += STRIDE * GROUP) < span.length);
    }
    return out;
}

typedef struct { Round moves; uint32_t legal; } Tested;

/* Take the tiles of STRIDE moves, and test the heads of their buckets. */
INLINE Tested test_round(const Group *heads, const Offsets *offsets, size_t i, Round index, const TileSet *from,
                         TileSet *to) {
    Row rows[STRIDE], groups[STRIDE];
    for (int k = 0; k < STRIDE; k++) rows[k] = FREE_SET(i + k), groups[k] = AT(Row, heads, offsets->bucket[i + k]);
    const Round free = *(Round *)(to + i) = join(rows), candidates = join(groups);
    return (Tested){candidates | index, test(free, candidates)};
}

/* The second pass. Appending trails testing by two rounds, which hides the latency between them. */
INLINE uint32_t *pass_heads(const Table *table, int any_long, const Offsets *offsets, size_t n, const TileSet *from,
                            TileSet *to, uint32_t *out) {
    const Group *heads = table->heads;
    const Span *spans = table->spans;
    Tested first = {{0}, 0}, second = first;
    Round index = {0};
    for (uint32_t lane = 0; lane < STRIDE * GROUP; lane++) index[lane] = lane / GROUP << PARENT_AT;
#pragma GCC unroll 2
    for (size_t i = 0; i < n; i += 2 * STRIDE, index += 2 * STRIDE << PARENT_AT) {
        out = append(first.moves, first.legal, out);
        first = test_round(heads, offsets, i, index, from, to);
        out = append(second.moves, second.legal, out);
        second = test_round(heads, offsets, i + STRIDE, index + (STRIDE << PARENT_AT), from, to);
        int is_long = 0;
        for (int k = 0; any_long && k < 2 * STRIDE; k++) is_long |= SPAN(i + k).length > GROUP;
        if (RARELY(is_long)) {
            out = pass_spans(table, offsets, i, i + 2 * STRIDE, from, to, out);
            first.legal = second.legal = 0;
        }
    }
    return append(second.moves, second.legal, append(first.moves, first.legal, out));
}

TARGET static __attribute__((noinline)) uint32_t *pass_rows(const Table *table, const Offsets *offsets, size_t n,
                                                            const TileSet *from, TileSet *to, uint32_t *out) {
    if (table->longest <= GROUP) return pass_heads(table, 0, offsets, n, from, to, out);
    if (table->mostly_long) return pass_spans(table, offsets, 0, n, from, to, out);
    return pass_heads(table, 1, offsets, n, from, to, out);
}

INLINE int expand_batch(const Step *step, const uint32_t *moves, size_t n, Boards from, Boards to, uint32_t *out) {
    Offsets offsets;
    if (!try_scan(3, step, moves, n, from.frontier, to.frontier, &offsets) &&
        !try_scan(2, step, moves, n, from.frontier, to.frontier, &offsets))
        pass_columns(step, step->words, moves, n, from.frontier, to.frontier, &offsets);
    for (int k = 0; k < 2 * STRIDE - 1; k++) offsets.bucket[n + k] = step->table->n_keys * sizeof(Group);
    return (int)(pass_rows(step->table, &offsets, n, from.free, to.free, out) - out);
}
