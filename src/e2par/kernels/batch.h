/* The vector kernels' one algorithm: a pass over the frontier's columns, then one over the free sets' rows.
 * A kernel defines the following, includes this file, and supplies the operations declared below.
 *
 *   LANES   boards in a vector of the first pass     WINDOW  parents that one `pick` reaches
 *   STRIDE  boards in a round of the second pass     INLINE  the attributes of every function
 */
#include <string.h>

#include "kernel.h"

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

enum { LAG = 2 }; /* rounds by which appending trails testing, to hide the latency between them */

/* What the first pass leaves for the second, all as byte offsets. */
typedef struct {
    uint32_t bucket[COLUMN];                          /* into the table's `heads` */
    struct { uint16_t tile, parent; } source[COLUMN]; /* into `single_tiles`, and the parents' free sets */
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

/* One board against a bucket of any length. */
INLINE uint32_t *append_span(const Table *table, Span span, const Row *row, size_t board, uint32_t *out) {
    Row copies[STRIDE];
    for (int k = 0; k < STRIDE; k++) copies[k] = *row;
    for (uint32_t lane = 0; lane < span.length; lane += STRIDE * GROUP) {
        const Round candidates = *(const Round *)(table->lanes + span.first + lane);
        out = append(candidates | (uint32_t)board << PARENT_AT, test(join(copies), candidates), out);
    }
    return out;
}

/* Take each move's tile, and test the next cell's bucket. `any_long` says whether one may exceed a group. */
INLINE uint32_t *pass_rows(const Table table, int any_long, const Offsets *offsets, size_t n, const TileSet *from,
                           TileSet *to, uint32_t *out) {
    Round index, moves[LAG] = {{0}};
    uint32_t legal[LAG] = {0};
    for (uint32_t lane = 0; lane < STRIDE * GROUP; lane++) index[lane] = lane / GROUP << PARENT_AT;
    for (size_t i = 0; i < n;)
#pragma GCC unroll 2
        for (int turn = 0; turn < LAG; turn++, i += STRIDE, index += STRIDE << PARENT_AT) {
            Row rows[STRIDE], heads[STRIDE];
            int is_long = 0;
#define SPAN(k) AT(Span, table.spans, offsets->bucket[i + (k)] / (sizeof(Group) / sizeof(Span)))
            for (int k = 0; k < STRIDE; k++) {
                rows[k] = AT(Row, from, offsets->source[i + k].parent) ^
                          AT(Row, single_tiles, offsets->source[i + k].tile);
                heads[k] = AT(Row, table.heads, offsets->bucket[i + k]);
                is_long |= any_long && SPAN(k).length > GROUP;
            }
            const Round free = *(Round *)(to + i) = join(rows), candidates = join(heads);
            out = append(moves[turn], legal[turn], out);
            moves[turn] = candidates | index;
            legal[turn] = test(free, candidates);
            if (RARELY(is_long)) {
                out = append(moves[!turn], legal[!turn], out);
                legal[0] = legal[1] = 0;
                for (int k = 0; k < STRIDE; k++) out = append_span(&table, SPAN(k), rows + k, i + k, out);
            }
        }
    return append(moves[1], legal[1], append(moves[0], legal[0], out));
}

INLINE int expand_batch(const Step *step, const uint32_t *moves, size_t n, Boards from, Boards to, uint32_t *out) {
    const Table table = *step->table;
    Offsets offsets;
    if (!try_scan(3, step, moves, n, from.frontier, to.frontier, &offsets) &&
        !try_scan(2, step, moves, n, from.frontier, to.frontier, &offsets))
        pass_columns(step, step->words, moves, n, from.frontier, to.frontier, &offsets);
    for (int k = 0; k < LAG * STRIDE - 1; k++) offsets.bucket[n + k] = table.n_keys * sizeof(Group);
    if (table.longest > GROUP) return (int)(pass_rows(table, 1, &offsets, n, from.free, to.free, out) - out);
    return (int)(pass_rows(table, 0, &offsets, n, from.free, to.free, out) - out);
}
