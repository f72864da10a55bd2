/* What the beam's files share. */
#ifndef E2PAR_BEAM_STATE_H
#define E2PAR_BEAM_STATE_H

#include "../../../system/compiler.h"
#include "beam.h"

enum {
    PAGE = 128,                  /* boards that are built and expanded together, in the first-level cache */
    LIST = 4 * MAX_MOVES,        /* moves that are ranked together */
    BINS = 8192, BIN_SHIFT = 2,  /* ranks are compared in 64ths of a nat */
    HEADROOM = 32 * NAT,         /* of the last bin over the best rank in a sample of the parents */
    MOVE_BITS = 10, TRAIL = 6,   /* a board carries its last moves, up to TRAIL of them */
    SHAPES = 16, LANES = 8
};

/* Which of a cell's north and west sides a move breaks. */
enum { EXACT, NORTH_BROKEN, WEST_BROKEN, BOTH_BROKEN };

/* A board's tallies are followed by its frontier, a label in each slot. Label 0 is grey, and slot 0 holds it.
 * The edges that face the board's next cell have already left its tallies and its promise. */
typedef struct {
    uint64_t free[MAX_TILES / 64];
    uint64_t trail;
    uint32_t before; /* the node of the history that holds the moves before the trail */
    int32_t promise;
    int32_t weight;
    uint16_t breaks;
    uint16_t tallies[];
} Board;

/* A move as one step makes it. */
typedef struct {
    uint8_t labels[4];
    int16_t changes[4]; /* to the labels' tallies; a repeated label has its whole change at its first side */
    int16_t bonus;      /* the part of a child's rank that depends on the move alone */
    int16_t weight;
    uint8_t south, east;           /* what it writes in the frontier */
    uint8_t next_north, next_west; /* what it shows the next cell, or 0 */
    uint8_t clue_breaks, twin, has_twin, unused[9];
} Option;

/* The moves of one shape of cell, sorted by two sides' labels. Key k has moves[starts[k]] up to moves[starts[k + 1]]. */
typedef struct { uint16_t *starts, moves[MAX_MOVES + LANES]; } Buckets;
typedef struct { Buckets by_north, by_west; int count; } Shape;

/* Where a board finds the label that meets one side of a cell: frontier[slot] | fixed. */
typedef struct { int slot, fixed; } Source;

/* A child that has been ranked and not built. */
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

/* What ranking needs of a board in the page at hand. */
typedef struct { int32_t rank; uint8_t north, west, next_north, next_west; } Parent;

/* The trails that boards have filled, as a tree. Node 0 is its root, and a node comes after the one before it. */
typedef struct {
    uint64_t *trails;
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
    /* Measure `reach` on a page's boards. */
    void (*probe)(Beam *beam, const char *page, int count);
} Kernel;

/* The beam builds the `chosen` offers of step `depth`, a page at a time, and at once ranks their children. */
struct Beam {
    const BeamPlan *plan;
    const Kernel *kernel;
    void *memory;
    uint64_t seed;
    uint32_t width;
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

    Shape *shapes[SHAPES];      /* by the cell's grey sides */
    Option *building, *ranking; /* by move: for step `depth`, and for the one after */
    int16_t *changes;           /* by move and label: `ranking`'s changes again */
    uint64_t (*fitting)[4];     /* by north and west label: the tiles that fit the cell after that */
    Source north, west, next_north, next_west;
    int32_t reach[4];           /* by kind of break: how far above its hope a board's best such child may rank */
    Parent parents[PAGE];
    uint32_t list[LIST + 2 * LANES]; /* board << 16 | move */

    History history;
};

/* memory.c */
Beam *allocate_beam(const BeamPlan *plan);

/* tables.c */
void sort_moves(Beam *beam, int shape);
void prepare_ranking(Beam *beam, int depth);
int shape_of(const BeamTile *tile, int rotation);

/* offers.c */
void open_offers(Offers *offers, uint32_t want, int cut);
void count_offers(Offers *offers, size_t count);
void close_offers(Offers *offers);
void want_fewer(Offers *offers, uint32_t want);

/* history.c */
void unmark_history(History *history);
void start_collection(History *history);
int collect_history(History *history, uint32_t words);
void store_trail(History *history, Board *board);
void read_history(const History *history, const Board *board, int depth, uint16_t *moves);

extern const Kernel portable_kernel;
#ifdef HAVE_X86_KERNELS
extern const Kernel avx2_kernel;
#endif

static inline void mark_node(History *history, uint32_t node) { history->live[node / 64] |= (uint64_t)1 << node % 64; }

/* Whether an offer is among the best. It uses up a tie, so ask once for each, in order. */
static inline int is_chosen(Offer offer, int cut, uint32_t *ties) {
    const int tie = (offer.bin == cut) & (*ties > 0);
    *ties -= (uint32_t)tie;
    return (offer.bin > cut) | tie;
}

static inline int count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

#endif
