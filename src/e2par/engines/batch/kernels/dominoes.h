/* Counts the placements below some boards of a scan, two cells a step. See docs/internals/backtracker.md.
 *
 * A count keeps no parents and no order, so it builds only every other depth, and a batch may gather boards
 * from many others. It gives up on reaching a depth whose boards the caller wants to see, but can find the way
 * to its deepest board afterwards. */
#ifndef E2PAR_DOMINOES_H
#define E2PAR_DOMINOES_H

#include "kernel.h"

/* ---- For the search ---- */

enum { DOMINO_LINE = 16, DOMINO_COLOURS = 22 }; /* at most */

/* A cell's joins to other searched cells, named as in a scan by rows from the top left. */
enum { NORTH = 1, WEST = 2, EAST = 4, SOUTH = 8 };

/* One cell of a scan. A clue's has a depth of -1, and nothing else. */
typedef struct { int depth, joins, n_entries; const Entry *entries; } Site;

typedef struct Counter Counter;

/* `line` sites, an even number, make a line of the scan. They must last while it counts. It takes over the memory
 * of an `old` counter, if that is not NULL, which saves a millisecond of page faults. NULL if no memory. */
Counter *new_counter(Counter *old, const Site *sites, int n_sites, int line, int colours);
void free_counter(Counter *counter);

/* From now on, all boards have used the tiles that are not in `free`. There must be at least one. */
void thin_counter(Counter *counter, const TileSet *free);

/* Add a board that fills the sites before `site`, which is even. `path` holds its moves by depth, for the last
 * line at least, and `free` its free tiles. Up to MAX_BOARDS boards may be added, all with the same `site`.
 * Moves above depth `changed` are those of the board added last; for the first it is 0. */
void add_board(Counter *counter, int site, const TileSet *free, const uint32_t *path, int changed);

typedef struct {
    uint64_t by_depth[256], placements, boards; /* tested, once for each bucket */
    int deepest;                                /* tiles on the fullest board, or `record` if that is more */
} Tally;

/* Count the placements below the boards added. Give up and return 0 at a placement of depth `horizon` or more, or
 * on course for more than `most` in all, or if the buckets are too long to hold or to get through, or if too many
 * boards beat the `record` to find the first. */
int count_below(Counter *counter, Advance *advance, int site, int horizon, int record, uint64_t most, Tally *tally);

/* After a count that beat its record: if a fullest board lies below this one, given as to `add_board`, extend
 * `path` to the first in the order of `tables`, which are by depth. Otherwise return 0. */
int find_record(const Counter *counter, int site, const TileSet *free, const Table *const *tables, uint32_t *path);

/* ---- For the kernel ---- */

/* A tile's label is the number of its bit in a set. Label 0 is a tile that is never free. */
enum { LINK = 0x100 };
#define BITS_OF_A_BYTE ((long long)0x8040201008040201ull)

/* A code is  flags:2 | pair of colours:9 | colour:5.  As a key it holds two norths and a west, and times 8 it is
 * the offset of a bucket. In a bucket it holds two souths and an east. */
enum { PAIR_AT = 2, SINGLE_AT = 11, KEY_STEP = 1 << PAIR_AT, COUNTS = 1 };

/* Eight dominoes, each with its first tile's label in the low byte. Of those that start with one placement, only
 * one COUNTS it, and a second of 0 makes a lane count that and no more. So a bucket of zeros is empty. If there
 * are more, the last lane is a LINK with the next bucket's key. */
typedef struct Bucket { uint16_t tiles[8], codes[8]; } Bucket;

/* A board's key, and then the pairs of norths of the rest of a line. */
typedef struct { uint16_t code[DOMINO_LINE / 2]; } Front;

enum {
    FULL = 256,                /* boards in a batch */
    ROOM = 9 * FULL + SLACK    /* in a pool: less than a batch, and the children of one; or MAX_BOARDS */
};

/* The boards that wait at one pair of sites. Here a set bit is a used tile. */
typedef struct Pool { ALIGNED(64) TileSet used[ROOM]; Front front[ROOM]; size_t n; } Pool;

/* A kernel's constants and scratch. It refers to board i of a batch as 4 * i. */
typedef struct Desk {
    ALIGNED(64) uint16_t pick_lanes[256][8];           /* by mask: the shuffle that packs its lanes */
    Front shift, keep;                                 /* child = shuffled parent | code in every lane & keep */
    uint16_t masks[FULL + SLACK];                      /* by board, as the kernel sees fit */
    uint16_t live[FULL + SLACK], picks[FULL + SLACK];  /* by board with a legal domino; offsets into `pick_lanes` */
    uint16_t linked[FULL + SLACK];                     /* the boards whose buckets go on */
    uint16_t tiles[ROOM], codes[ROOM], parents[ROOM];  /* by legal domino */
    uint8_t rough[ROOM];                               /* likewise: a parent, to a multiple of four boards */
} Desk;

void set_desk(Desk *desk, int pairs /* in a line */);

/* An `Advance` takes the boards of `from` from `at` on, and adds their children to `to`. It leaves in `from` those
 * whose buckets go on. It returns the tiles placed on each of the two sites. */
typedef struct Placed { size_t on[2]; } Placed;

static inline const Bucket *bucket_at(const Bucket *table, size_t key) {
    return (const Bucket *)((const char *)table + key * (sizeof(Bucket) / KEY_STEP));
}

#endif
