/* The vector kernels' one algorithm, in three passes over a batch:
 *
 *   sift     drops the moves whose next bucket is empty, and doubles those whose bucket needs two halves
 *   columns  makes the new boards' frontiers, and finds their buckets
 *   rows     makes their free sets, tests the buckets against them, and lists the moves
 *
 * A mask takes long to reach the scalar side, so each loop appends what it tested two rounds before.
 * Lanes past the last move hold leftovers. They do no harm: any ten bits name a board that is in bounds.
 */
#include <string.h>

#include "vector.h"

#define PASS TARGET static NEVER_INLINE
#define AT(base, bytes) ((const char *)(base) + (bytes))

/* A vector of moves. They come sorted by parent, so nearly always one window of a column holds all theirs. */
typedef struct { Lanes move; size_t first, last; } Moves;

INLINE Moves moves_at(const uint32_t *moves, size_t i, size_t n) {
    const size_t last = i + LANES < n ? i + LANES - 1 : n - 1;
    return (Moves){load(moves + i), moves[i] >> PARENT_AT, moves[last] >> PARENT_AT};
}

INLINE int scattered(Moves m) { return m.last - m.first >= WINDOW; }

INLINE Lanes fetch(const uint32_t *frontier, size_t word, Moves m, int far) {
    const uint32_t *column = frontier + word * COLUMN;
    const Lanes parent = right(m.move, PARENT_AT);
    return far ? gather(column, parent) : pick(column + m.first, subtract(parent, all((uint32_t)m.first)));
}

INLINE Lanes field(Lanes lanes, Field field) { return masked(shift_right(lanes, field.shift), field.mask); }

/* ---- Sift ---- */

enum { FEWEST_SIFTED = 24 }; /* a smaller batch saves less than the pass costs */

typedef struct { Lanes move; uint32_t needs; } Sifted; /* two bits a lane */

INLINE uint32_t *keep(Sifted s, uint32_t *out) {
    out = append(twice(s.move, 0), s.needs & ((1u << LANES) - 1), 0, out);
    return append(twice(s.move, LANES / 2), s.needs >> LANES, 0, out);
}

/* List each move once for every half of a group that its board's bucket needs, and return the total. */
PASS size_t pass_sift(const Step *shared, const uint32_t *moves, size_t n, const uint32_t *from, uint32_t *made) {
    const Step step = *shared;
    const size_t word = step.stores[0].word;
    const Needs needs = step.table->needs;
    Sifted older = {all(0), 0}, old = older;
    uint32_t *out = made;
    for (size_t i = 0; i < n; i += LANES) {
        const Moves m = moves_at(moves, i, n);
        const Lanes high = field(fetch(from, word, m, RARELY(scattered(m))), step.high);
        const Lanes key = add(multiply(high, step.colours), masked(right(m.move, COLOUR_AT), step.low.mask));
        out = keep(older, out);
        older = old;
        old = (Sifted){m.move, top_bits_of_halves(pick_of_32(needs.word, right(key, 4)), masked(key, 15))};
    }
    old.needs &= 0xffffffffu >> (30 - 2 * ((n - 1) % LANES)); /* not the leftovers */
    return keep(old, keep(older, out)) - made;
}

/* ---- Columns ---- */

/* What this pass leaves for the next, as byte offsets. */
typedef struct {
    uint32_t bucket[COLUMN]; /* into the table's `heads` */
    uint32_t source[COLUMN]; /* high half: into the parents' free sets; low half: into `single_tiles` */
} Offsets;

/* Store one vector of frontiers, and return their buckets. Only the first `stored` words may take a colour. */
INLINE Lanes advance(const Step *step, int stored, Moves m, int far, const uint32_t *from, uint32_t *to) {
    /* A group is 2^COLOUR_AT bytes, so the move's first colour is an offset where it stands. */
    Lanes bucket = masked(m.move, step->low.mask << COLOUR_AT);
    if (step->low_word != FROM_MOVE) bucket = left(field(fetch(from, step->low_word, m, far), step->low), COLOUR_AT);
    for (int w = 0; w < step->words; w++) {
        const Store slot = step->stores[w];
        Lanes word = fetch(from, slot.word, m, far);
        if (w == 0) bucket = add(bucket, multiply(field(word, step->high), step->colours * sizeof(Group)));
        if (w < stored) word = bit_xor(word, masked(bit_xor(word, rotate_left(m.move, slot.rotate)), slot.mask));
        store(to + (size_t)slot.word * COLUMN, word);
    }
    return bucket;
}

INLINE void columns(const Step *step, int stored, int sifted, const Batch *batch, const uint32_t *from,
                    Offsets *offsets) {
    const uint32_t *made = batch->made;
    uint32_t *to = batch->boards.frontier;
    for (size_t i = 0, n = batch->n_boards; i < n; i += LANES) {
        const Moves m = moves_at(made, i, n);
        const Lanes row = masked(right(m.move, BIT_AT - 6), 31 << 6);
        const Lanes word = bit_xor(masked(left(m.move, 2), 7 << 2), all(7 << 2));
        store(offsets->source + i, bit_or(bit_or(row, word), left(right(m.move, PARENT_AT), 21)));
        Lanes bucket = RARELY(scattered(m)) ? advance(step, stored, m, 1, from, to + i)
                                            : advance(step, stored, m, 0, from, to + i);
        if (sifted) /* the second of two twins takes the second half */
            bucket = add(bucket, where_equal(m.move, load(made + i - 1), sizeof(Group) / 2));
        store(offsets->bucket + i, bucket);
    }
}

/* A step of a plain scan stores into the word that it reads. With a constant `words`, it lives in registers. */
INLINE int try_scan(int words, const Step *step, int sifted, const Batch *batch, const uint32_t *from,
                    Offsets *offsets) {
    if (step->words != words || step->low_word != FROM_MOVE) return 0;
    Store stores[4];
    memcpy(stores, step->stores, words * sizeof(Store));
    for (int w = 1; w < words; w++)
        if (stores[w].mask) return 0;
    const Step constant = {stores, words, step->high, step->low, FROM_MOVE, step->colours, NULL};
    columns(&constant, 1, sifted, batch, from, offsets);
    return 1;
}

PASS void pass_columns(const Step *step, int sifted, const Batch *batch, const uint32_t *from, Offsets *offsets) {
    if (!try_scan(3, step, sifted, batch, from, offsets) && !try_scan(2, step, sifted, batch, from, offsets) &&
        !try_scan(4, step, sifted, batch, from, offsets))
        columns(step, step->words, sifted, batch, from, offsets);
    for (int k = 0; k < 4 * ROWS; k++) /* the last round's spare boards get the empty bucket */
        offsets->bucket[batch->n_boards + k] = step->table->n_keys * sizeof(Group);
}

/* ---- Rows ---- */

#define FREE_SET(i) \
    xor_rows(load_row(AT(from, offsets->source[i] >> 16)), load_row(AT(single_tiles, offsets->source[i] & 0xffff)))
#define SPAN(i) (*(const Span *)AT(spans, offsets->bucket[i] / (sizeof(Group) / sizeof(Span))))

/* Boards `i` to `end`, one at a time, against buckets of any length. */
INLINE uint32_t *rows_by_span(const Table *table, const Offsets *offsets, size_t i, size_t end, const TileSet *from,
                              TileSet *to, uint32_t *out) {
    const Span *spans = table->spans;
    const uint32_t *lanes = table->lanes;
    for (; i < end; i++) {
        const Span span = SPAN(i);
        Row copies[ROWS];
        for (int k = 0; k < ROWS; k++) copies[k] = FREE_SET(i);
        store_row(to + i, copies[0]);
        uint32_t lane = 0;
        do {
            const Lanes candidates = load(lanes + span.first + lane);
            const uint32_t legal = top_bits(words_by_group(join(copies), candidates), right(candidates, BIT_AT));
            out = append(bit_or(candidates, all((uint32_t)i << PARENT_AT)), legal, 0, out);
        } while ((lane += LANES) < span.length);
    }
    return out;
}

typedef struct { Lanes moves; uint32_t legal; } Tested;

/* One vector of candidates, `width` lanes to a board. */
INLINE Tested test_round(int width, const Group *heads, const Offsets *offsets, size_t i, Lanes index,
                         const TileSet *from, TileSet *to) {
    const uint32_t *bucket = offsets->bucket + i;
    Row rows[ROWS];
    Lanes free[2];
    for (int half = 0; half < GROUP / width; half++) {
        for (int k = 0; k < ROWS; k++) rows[k] = FREE_SET(i + half * ROWS + k);
        store(to + i + half * ROWS, free[half] = join(rows));
    }
    for (int k = 0; k < ROWS; k++)
        rows[k] = width == GROUP ? load_row(AT(heads, bucket[k]))
                                 : load_halves(AT(heads, bucket[2 * k]), AT(heads, bucket[2 * k + 1]));
    const Lanes candidates = join(rows);
    const Lanes words = width == GROUP ? words_by_group(free[0], candidates) : words_by_half(free, candidates);
    return (Tested){bit_or(candidates, index), top_bits(words, right(candidates, BIT_AT))};
}

INLINE uint32_t *rows_by_head(Lengths lengths, const Table *table, const Offsets *offsets, size_t n,
                              const TileSet *from, TileSet *to, uint32_t *out) {
    const int width = lengths == MOSTLY_HALVES ? HALF : GROUP, few = width == GROUP;
    const uint32_t boards = LANES / width; /* in a round */
    const Group *heads = table->heads;
    const Span *spans = table->spans;
    Tested first = {all(0), 0}, second = first;
    uint32_t owners[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) owners[lane] = lane / width << PARENT_AT;
    Lanes index = load(owners);
    for (size_t i = 0; i < n; i += 2 * boards, index = add(index, all(2 * boards << PARENT_AT))) {
        out = append(first.moves, first.legal, few, out);
        first = test_round(width, heads, offsets, i, index, from, to);
        out = append(second.moves, second.legal, few, out);
        second = test_round(width, heads, offsets, i + boards, add(index, all(boards << PARENT_AT)), from, to);
        int any_long = 0;
        for (size_t k = 0; lengths == MOSTLY_GROUPS && k < 2 * boards; k++) any_long |= SPAN(i + k).length > GROUP;
        if (RARELY(any_long)) {
            out = rows_by_span(table, offsets, i, i + 2 * boards, from, to, out);
            first.legal = second.legal = 0;
        }
    }
    return append(second.moves, second.legal, few, append(first.moves, first.legal, few, out));
}

PASS uint32_t *pass_rows(Lengths lengths, const Table *table, const Offsets *offsets, size_t n, const TileSet *from,
                         TileSet *to, uint32_t *out) {
    switch (lengths) { /* a copy of the loop for each */
    case MOSTLY_HALVES: return rows_by_head(MOSTLY_HALVES, table, offsets, n, from, to, out);
    case ALL_GROUPS: return rows_by_head(ALL_GROUPS, table, offsets, n, from, to, out);
    case MOSTLY_GROUPS: return rows_by_head(MOSTLY_GROUPS, table, offsets, n, from, to, out);
    default: return rows_by_span(table, offsets, 0, n, from, to, out);
    }
}

INLINE void expand_batch(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    ALIGNED(64) Offsets offsets;
    Lengths lengths = step->table->lengths;
    to->made = moves;
    to->n_boards = n;
    if (lengths == MOSTLY_HALVES) {
        const int worthwhile = n >= FEWEST_SIFTED && step->low_word == FROM_MOVE;
        const size_t needed = worthwhile ? pass_sift(step, moves, n, from.frontier, to->sifted + 1) : MAX_BOARDS + 1;
        to->sifted[0] = ~to->sifted[1]; /* the first board is no twin */
        if (needed > MAX_BOARDS) lengths = ALL_GROUPS;
        else to->made = to->sifted + 1, to->n_boards = (int)needed;
    }
    pass_columns(step, lengths == MOSTLY_HALVES, to, from.frontier, &offsets);
    uint32_t *const out = to->moves;
    to->n_moves = (int)(pass_rows(lengths, step->table, &offsets, to->n_boards, from.free, to->boards.free, out) - out);
}
