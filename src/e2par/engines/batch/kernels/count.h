/* The vector kernels' one way to advance a count, in four passes over a batch with no branch for a board:
 *
 *   test          looks each bucket's tiles up in its board's set, and counts the first tiles that are free
 *   list          lists the legal dominoes, and the boards whose buckets go on
 *   build         makes a child for each of those dominoes
 *   follow_links  keeps those boards for another round
 *
 * A vector gives each board 16 bytes, which is as far as a byte shuffle reaches. The kernel first defines:
 *
 *   BOARDS     in a vector: 2 or 4             TARGET  the attribute that enables its instructions
 *   PIPELINED  it has the registers to work    Bytes   a vector
 *              on three vectors at once
 */
#include <string.h>

#include "dominoes.h"

#define INLINE TARGET static ALWAYS_INLINE
#define PASS TARGET static NEVER_INLINE
#define AT(base, bytes) ((const char *)(base) + (bytes))

/* ---- What the kernel supplies ---- */

INLINE void prefetch(const void *address);
INLINE void store(void *to, Bytes bytes);
INLINE Bytes load_each(const void *const from[BOARDS]); /* 16 bytes for each board */
INLINE Bytes load_for_all(const void *from);            /* the same 16 */
INLINE Bytes spread(const uint16_t *words);             /* a word for each board, eight times */

INLINE Bytes all(uint16_t word);
INLINE Bytes add(Bytes a, Bytes b);    /* by words */
INLINE Bytes excess(Bytes a, Bytes b); /* of each byte of a over that of b, or zero */
INLINE Bytes bit_and(Bytes a, Bytes b);
INLINE Bytes bit_or(Bytes a, Bytes b);
INLINE Bytes shuffle(Bytes bytes, Bytes at); /* within each board's; a top bit gives zero */

typedef struct { Bytes tiles, codes; } Buckets;
INLINE Buckets load_buckets(const void *const from[BOARDS]);

/* For each label, a byte that is zero if its board has not used the tile. */
INLINE Bytes look_up(const TileSet *used, Bytes labels);

/* Store each parent's set with the two tiles of its domino added. */
INLINE void add_tiles(const void *const parents[BOARDS], const uint16_t *tiles, TileSet *to);

/* `record` notes how the boards from `i` on fared; `board` has i in every byte. It may list their dominoes at
 * once, or leave that to `list`. Each takes the number of dominoes listed so far, and returns the new one. */
INLINE size_t record(Desk *desk, size_t i, Bytes board, Buckets buckets, Bytes taken, size_t listed);
PASS size_t list(Desk *desk, const Bucket *table, const Front *front, size_t n, size_t listed, size_t *n_linked);

/* ---- The passes ---- */

enum {
    ROUND = 4, /* boards in a round of a loop, so that up to three spare ones follow the last */
    AHEAD = 32 /* boards; a table fits only the second-level cache */
};

INLINE Buckets buckets_of(const Bucket *table, const Front *front) {
    const void *buckets[BOARDS];
    for (size_t k = 0; k < BOARDS; k++) {
        prefetch(bucket_at(table, front[AHEAD + k].code[0]));
        buckets[k] = bucket_at(table, front[k].code[0]);
    }
    return load_buckets(buckets);
}

PASS size_t test(Desk *desk, const Bucket *table, const TileSet *used, const Front *front, size_t n, size_t *firsts) {
    Bytes sums = all(0), board = all(0);
    Buckets next = buckets_of(table, front), after = buckets_of(table, front + BOARDS);
    Bytes next_taken = look_up(used, next.tiles);
    size_t listed = 0;
    for (size_t round = 0; round < n; round += ROUND)
        for (size_t vector = 0; vector < ROUND; vector += BOARDS) {
            const size_t i = round + vector;
            const Buckets buckets = PIPELINED ? next : buckets_of(table, front + i);
            const Bytes taken = PIPELINED ? next_taken : look_up(used + i, buckets.tiles);
            if (PIPELINED) {
                next = after, after = buckets_of(table, front + i + 2 * BOARDS);
                next_taken = look_up(used + i + BOARDS, next.tiles);
            }
            sums = add(sums, excess(bit_and(buckets.codes, all(COUNTS)), taken));
            listed = record(desk, i, board, buckets, taken, listed);
            board = add(board, all(0x0101 * BOARDS));
        }
    uint16_t words[8 * BOARDS], total = 0;
    store(words, sums);
    for (size_t k = 0; k < 8 * BOARDS; k++) total += words[k];
    *firsts = total;
    return listed;
}

PASS void build(Desk *desk, const TileSet *used, const Front *front, size_t n, TileSet *to_used, Front *to_front) {
    const Bytes shift = load_for_all(&desk->shift), keep = load_for_all(&desk->keep);
    memset(desk->parents + n, 0, ROUND * sizeof(uint16_t));
    for (size_t round = 0; round < n; round += ROUND)
        for (size_t vector = 0; vector < ROUND; vector += BOARDS) {
            const size_t i = round + vector;
            const void *sets[BOARDS], *fronts[BOARDS];
            for (size_t k = 0; k < BOARDS; k++) {
                const size_t parent = desk->parents[i + k];
                sets[k] = AT(used, 8 * parent), fronts[k] = AT(front, 4 * parent);
            }
            add_tiles(sets, desk->tiles + i, to_used + i);
            store(to_front + i, bit_or(shuffle(load_each(fronts), shift), bit_and(spread(desk->codes + i), keep)));
        }
}

/* Move to the front the boards whose buckets go on, with their new keys. */
INLINE void follow_links(const Desk *desk, const Bucket *table, TileSet *used, Front *front, size_t n_linked) {
    for (size_t i = 0; i < n_linked; i++) {
        const size_t board = desk->linked[i];
        const Front *own = (const Front *)AT(front, 4 * board);
        const uint16_t link = bucket_at(table, own->code[0])->codes[7];
        used[i] = *(const TileSet *)AT(used, 8 * board), front[i] = *own;
        front[i].code[0] = link;
    }
}

INLINE Placed advance_batch(Desk *desk, const Bucket *table, Pool *from, size_t at, Pool *to) {
    TileSet *used = from->used + at;
    Front *front = from->front + at;
    const size_t n = from->n - at;
    size_t firsts, n_linked;
    memset(used + n, 0xff, (ROUND - 1) * sizeof(TileSet)); /* the spare boards can place nothing */
    memset(front + n, 0, (ROUND + 2 * BOARDS) * sizeof(Front));
    const size_t dominoes = list(desk, table, front, n, test(desk, table, used, front, n, &firsts), &n_linked);
    build(desk, used, front, dominoes, to->used + to->n, to->front + to->n);
    follow_links(desk, table, used, front, n_linked);
    to->n += dominoes;
    from->n = at + n_linked;
    return (Placed){{firsts, dominoes}};
}
