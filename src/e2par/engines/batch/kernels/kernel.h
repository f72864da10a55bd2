/* What every kernel shares: the layout of boards, moves and tables.
 * docs/internals/backtracker.md explains the method. */
#ifndef E2PAR_KERNEL_H
#define E2PAR_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#include "../../../system/compiler.h"

/* A candidate, from bit 0:  word:3 | rotation:2 | first colour:6 | second colour:6 | bit:5.
 * A move is a candidate with its parent board's index in the top ten bits.
 * Tile t is free while the top bit of `word[t % 8] << t / 8` is set. Those are its `word` and `bit`. */
enum { ROTATION_AT = 3, COLOUR_AT = 5, COLOUR_BITS = 6, COLOUR_MASK = 63, BIT_AT = 17, PARENT_AT = 22 };

enum {
    NO_CANDIDATE = 32 << BIT_AT,  /* padding: a vector shift by 32 gives zero, so it is never free */
    GROUP = 8,                    /* lanes for one board's candidates, or for two boards' */
    HALF = GROUP / 2,
    KEY_BITS = 512,               /* enough for 22 colours; with more, keys share bits, which only costs time */
    MAX_BOARDS = 1 << (32 - PARENT_AT),
    SLACK = 48,                   /* a kernel may touch this many entries past the end of any array */
    COLUMN = MAX_BOARDS + SLACK,  /* the distance between the columns of a frontier */
    MAX_KERNELS = 3
};

typedef struct { uint32_t word[8]; } TileSet;
typedef struct { uint32_t key, candidate; } Entry;
typedef struct { uint32_t lane[GROUP]; } Group;
typedef struct { uint32_t first, length; } Span;

/* Two bits for each key, modulo KEY_BITS. With k = key % 16, word `key / 16` shifted left by k has bit 15 set
 * if the bucket needs a first half of a group, and bit 31 if it needs a second. */
typedef struct { uint32_t word[KEY_BITS / 16]; } Needs;

/* How long a table's buckets run, which decides how they are best tested. */
typedef enum { MOSTLY_HALVES, ALL_GROUPS, MOSTLY_GROUPS, LONG } Lengths;

/* The candidates of one kind of cell, in a bucket for each key. The spare key `n_keys` has an empty one. */
typedef struct {
    int n_keys;
    int longest;       /* bucket, with every tile free */
    Lengths lengths;
    Needs needs;
    Group *heads;      /* by key: the first group of the bucket, which is usually all of it */
    Span *spans;       /* by key: the whole bucket, within `lanes` */
    uint32_t *lanes;   /* each bucket padded to a multiple of two groups */
} Table;

/* `source >> shift & mask`. A key of fewer than two colours has fields with an empty mask. */
typedef struct { uint32_t shift, mask; } Field;

/* One word of the frontier:  child = parent & ~mask | move rotated left & mask */
typedef struct { uint32_t word, rotate, mask; } Store;

/* How to make one depth's moves, and look up the cell that comes next: key = high * colours + low. */
enum { FROM_MOVE = -1 };
typedef struct {
    Store *stores;  /* one for each word of the frontier */
    int words;
    Field high;     /* of the parent's word `stores[0].word` */
    Field low;      /* of the parent's word `low_word`, or else the move's first colour */
    int low_word;
    uint32_t colours;
    const Table *table;
} Step;

/* Free tiles are rows, and the frontier is columns: word w of board i is `frontier[w * COLUMN + i]`.
 * Both have room for COLUMN boards, and are aligned to 64 bytes. */
typedef struct { TileSet *free; uint32_t *frontier; } Boards;

/* What some moves give. A kernel may leave out a board that has no move, and may list one twice in a row, with
 * its moves shared between the two. So the boards' numbers differ between kernels, and nothing else does. */
typedef struct {
    Boards boards;
    const uint32_t *made;  /* the move that made each board: the caller's own list, or one within `sifted` */
    int n_boards;
    uint32_t *moves;       /* every legal move, by board and then in bucket order */
    int n_moves;
    uint32_t sifted[1 + 2 * MAX_BOARDS + SLACK];
} Batch;

/* Make n moves, 1 to MAX_BOARDS, sorted by parent. The caller supplies `to->boards`, and `to->moves` with room
 * for n of the table's longest bucket. */
typedef void Expand(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to);

/* One batch of a count by dominoes, in the types of dominoes.h. */
struct Desk;
struct Bucket;
struct Pool;
typedef struct Placed Advance(struct Desk *desk, const struct Bucket *table, struct Pool *from, size_t at,
                              struct Pool *to);

typedef struct { const char *name; Expand *expand; Advance *advance; /* or NULL */ } Kernel;

/* Fill `found` with the kernels that this CPU can run, the fastest first, and return how many. */
int find_kernels(Kernel *found);

/* A table with room for these entries, sorted by key. Release it with `free`. NULL if there is no memory. */
Table *new_table(const Entry *entries, int n_entries, int n_keys);

/* Put in those of its entries whose tiles are in `free`. Within a key they may come in any order. */
void fill_table(Table *table, const Entry *entries, int n_entries, const TileSet *free);

/* `find_kernels` fills these. Row b of `single_tiles` is zero but for bit b of word 7,
 * so the eight words from 7 - w on are the set of one tile, in a quarter of the cache of 256 whole sets. */
extern ALIGNED(64) uint32_t single_tiles[32][16];
extern uint8_t set_lanes[256][8]; /* for each mask, the numbers of its lanes */

Expand expand_avx512, expand_avx2, expand_neon, expand_portable;
Advance advance_avx512, advance_avx2;

static inline uint32_t pack_tile(uint32_t tile) { return tile % 8 | tile / 8 << BIT_AT; }
static inline uint32_t tile_of(uint32_t move) { return (move & 7) | (move >> (BIT_AT - 3) & 0xf8); }
static inline uint32_t bit_of(uint32_t move) { return 0x80000000u >> (move >> BIT_AT & 31); }
static inline void take_tile(TileSet *free, uint32_t move) { free->word[move & 7] &= ~bit_of(move); }

#endif
