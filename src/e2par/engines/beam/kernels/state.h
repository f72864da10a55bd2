/* What the beam's files share. */
#ifndef E2PAR_BEAM_STATE_H
#define E2PAR_BEAM_STATE_H

#include "../../../system/compiler.h"
#include "beam.h"
#include "lookahead.h"

enum {
    PAGE = 128,                  /* boards that are built and expanded together, in the first-level cache */
    LIST = 4 * MAX_MOVES,        /* moves that are ranked together */
    BINS = 8192, BIN_SHIFT = 2,  /* ranks are compared in 64ths of a nat */
    HEADROOM = 32 * NAT,         /* from the best rank in a sample of the parents up to the last bin */
    NO_RANK = -(1 << 30),
    TRAIL = 8,                   /* a board carries its last moves, up to this many */
    MIN_STRIDE = 128,            /* bytes in a board, unless it needs more */
    MAX_CHANGES = 11,            /* different amounts by which a tally can change, with 0 */
    SEEN = 1 << 13,              /* boards that are remembered, to know their repeats */
    GAIN_UNIT = 8,               /* of the gains in `NextMoves` */
    SHAPES = 16,
    SLACK = 16                   /* entries past the end of a list that a vector may touch */
};

/* Which of a cell's north and west sides a move breaks. */
enum { EXACT, NORTH_BROKEN, WEST_BROKEN, BOTH_BROKEN };

typedef struct { uint8_t bytes[MAX_TILES / 8]; } TileSet;
typedef struct { uint16_t moves[TRAIL]; } Trail; /* by depth, modulo TRAIL */

/* A board's tallies are followed by its frontier, a label in each slot.
 * The edges that face its next cell have already left its tallies and its promise. */
typedef struct {
    TileSet free;
    Trail trail;
    uint32_t before; /* the node of the history that holds the moves before the trail */
    int32_t promise; /* its tallies' values, less the price of its breaks */
    int16_t matching; /* what the north and west sides of an exact move will add to that */
    int16_t dominoes; /* the sum over the pairs that count */
    uint16_t tallies[];
} Board;

/* A move as one step ranks it. What a side adds to the promise is `Beam.gains[tally of its label + gains[side]]`,
 * where the offset picks a table, and allows for the sides before it that have the same label. North comes after
 * west, west after north, east after both, and south last. */
typedef struct {
    uint32_t gains[4];    /* modulo 2^32, so that an index needs no widening */
    uint32_t row;         /* what it adds to the start of a child's row of the window */
    uint8_t labels[4];
    int16_t bonus;       /* the part of a child's rank that depends on the move alone */
    int16_t clue_cost;   /* the price of its breaks against clues to the east and south */
    uint16_t tile_at;    /* its tile's set, in `single_tiles` */
    uint16_t fitting;    /* what the label that it shows the next cell adds to an index of `Beam.fitting` */
} Option;

/* The moves of one shape of cell, sorted by two sides' labels. Key k has moves[starts[k]] up to moves[starts[k + 1]]. */
typedef struct { uint16_t *starts, moves[MAX_MOVES + SLACK]; } Buckets;
typedef struct { Buckets by_north, by_west; int count; } Shape;

/* Where a board finds the label that meets one side of a cell: frontier[slot] | fixed. */
typedef struct { int slot; uint8_t fixed; } Source;

/* One step's tables. The sources leave out what the move itself shows the next cell. */
typedef struct {
    Option *options;                       /* by move */
    int north_gains, west_gains, met_gains[4]; /* offsets in `Beam.gains`, for a side that comes first */
    Source north, west, next_north, next_west;
} Level;

/* A child that has been ranked and not built. Its `move` has its kind of break times MAX_MOVES added. */
typedef struct { uint32_t parent; uint16_t move, bin; } Offer;

/* The best `want` offers are those in bins above `cut`, and the first `ties` of those in it. */
typedef struct {
    Offer *offers;
    size_t count, room;
    uint32_t want, ties;
    uint32_t kept; /* offers in `cut` and above */
    int cut;
    int32_t base;  /* the rank of bin 0 */
    uint32_t in_bin[BINS];
} Offers;

/* What ranking needs of each board in the page at hand. */
typedef struct {
    int32_t hopes[4][PAGE]; /* by kind of break: the part of their rank that its children have in common */
    uint32_t fitting[PAGE], rows[PAGE]; /* their parts of an index of `Beam.fitting`, and of the window */
    uint8_t north[PAGE], west[PAGE];
} Parents;

/* Where a child looks next: the bytes of its tiles that fit there, its index of `Beam.fitting`, and its row of the window. */
typedef struct { uint32_t fits, key, row; } Look;

/* For each byte of a set of fitting tiles, the `NextMove` of one of them. */
typedef struct { uint8_t columns[sizeof(TileSet)]; int8_t gains[sizeof(TileSet)]; } NextMoves;

typedef struct { uint64_t hash; int32_t promise; } Seen;

/* The trails that boards have filled, as a tree. Node 0 is its root, and a node comes after the one before it. */
typedef struct {
    Trail *trails;
    uint32_t *before;
    uint64_t *live;    /* a bit for each node that some board descends from */
    uint32_t *renamed; /* for each word of `live`, the live nodes in earlier words */
    uint32_t count, room;
    uint32_t unmarked, packed, words; /* how far a collection has got, in words of `live` */
} History;

typedef struct {
    /* Build the offers' boards in `page`, with the options of step `depth`. */
    void (*build)(const Beam *beam, const Offer *offers, int count, char *page);
    /* Get a page of new boards ready for the two below. */
    void (*meet)(Beam *beam, char *page, int count);
    /* Offer the children of a page's boards. The first is board `first` of the pool. */
    void (*expand)(Beam *beam, const char *page, int count, uint32_t first);
    /* Set `reach` and the offers' `base` from a page's boards. */
    void (*probe)(Beam *beam, const char *page, int count);
} Kernel;

/* The beam builds the `chosen` offers of step `depth`, a page at a time, and at once ranks their children. */
struct Beam {
    const BeamPlan *plan;
    const Kernel *kernel;
    void *memory;
    uint64_t seed;
    int depth;
    enum { STARTING, COLLECTING, SAMPLING, BUILDING } phase;

    size_t stride, frontier_at; /* bytes in a board, and before its frontier */
    char *pool, *scratch;
    uint32_t *spare, n_spare;   /* a stack of pages, so that a page is reused while it is in the cache */
    uint32_t *parent_pages, n_parent_pages, released, *child_pages, n_child_pages;

    Offers *chosen, *offered;
    size_t scanned;
    Offer picks[PAGE + 1];
    int n_picks, last_count;

    Shape *shapes[SHAPES];     /* by the cell's grey sides */
    Level *building, *ranking; /* steps `depth` and `depth + 1` */
    char *keep, *rows;         /* a board's bits that outlast step `depth`, and what each move adds to them */
    int32_t *values, *shifts;  /* by tally: its ways and credits, and how those changed at this level */
    int shifted;               /* whether they did */
    /* Tables by tally, which give the change in value for each of `changes`. The first change is 0. */
    int16_t *gains;
    int changes[MAX_CHANGES], n_changes;
    Lookahead *ahead;
    TileSet *fitting;          /* by north and west label: the tiles that fit the cell of step `depth + 2` */
    NextMoves *next_moves;     /* likewise */
    TileSet *watched;          /* by watch and label: the tiles that fit its cell */
    int32_t by_fits[MAX_FITS + 1];
    uint8_t single_tiles[8 * 64]; /* one bit in the middle of each 64 bytes, so any tile's set is 32 of them */
    int32_t reach[4];          /* by kind of break: how far above its hope a board's best such child may rank */

    Parents parents;
    uint32_t hopeful[PAGE + SLACK];
    uint32_t list[LIST + SLACK]; /* board << 16 | move */
    int32_t ranks[LIST + SLACK];
    Look looks_at[LIST];

    double gauged;
    int n_finalists;
    Seen *seen;
    History history;
};

/* memory.c */
Beam *allocate_beam(const BeamPlan *plan);

/* tables.c */
void prepare_tables(Beam *beam);
void prepare_building(Beam *beam, int depth);
void prepare_ranking(Beam *beam, int depth);
void prepare_looking(Beam *beam, int depth, const Survey *survey);

/* offers.c */
void open_offers(Offers *offers, uint32_t want, int cut);
void count_offers(Offers *offers, size_t count);
void close_offers(Offers *offers);
void want_fewer(Offers *offers, uint32_t want);

/* repeats.c */
int drop_repeats(Beam *beam, char *page, int count);

/* history.c */
void unmark_history(History *history);
void start_collection(History *history);
int collect_history(History *history, uint32_t words);
void store_trail(History *history, Board *board);
void read_history(const History *history, const Board *board, int depth, uint16_t *moves);

extern const Kernel portable_kernel;
#ifdef HAVE_X86_KERNELS
extern const Kernel avx2_kernel, avx512_kernel;
#endif

static inline int32_t larger(int32_t one, int32_t other) { return one > other ? one : other; }
/* Whether the children being ranked are full boards. Only the best are kept, so no estimate may prune them. */
static inline int ranks_full_boards(const Beam *beam) { return beam->depth + 2 == beam->plan->n_steps; }
static inline void flip_tile(TileSet *set, int tile) { set->bytes[tile / 8] ^= (uint8_t)(1 << tile % 8); }
static inline void mark_node(History *history, uint32_t node) { history->live[node / 64] |= (uint64_t)1 << node % 64; }

static inline int count_ones(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* Whether an offer is among the best. It uses up a tie, so ask once for each, in order. */
static inline int is_chosen(Offer offer, int cut, uint32_t *ties) {
    const int tie = (offer.bin == cut) & (*ties > 0);
    *ties -= (uint32_t)tie;
    return (offer.bin > cut) | tie;
}

#endif
