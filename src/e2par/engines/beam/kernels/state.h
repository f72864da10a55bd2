/* What the beam's files share. Here a rank is a **cost**, so lower is better. */
#ifndef E2PAR_BEAM_STATE_H
#define E2PAR_BEAM_STATE_H

#include <string.h>

#include "../../../system/compiler.h"
#include "beam.h"

#if defined(__GNUC__) || defined(__clang__)
#define PREFETCH __builtin_prefetch
#elif defined(HAVE_X86_KERNELS)
#include <xmmintrin.h>
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define PREFETCH (void)
#endif

enum {
    UNIT = NAT / 16,        /* of a cost, so that those of one cell fit in a byte */
    LANES = 16, HALVES = 2, /* labels that a sweep tells apart; and the parts of a tile set that it reads side by side */
    MAX_LAYERS = 8,         /* for a label. Only a puzzle with very few colours has more moves than fit */
    MAX_SORTINGS = 3 * MAX_LINE,
    USUAL_MOVE = 64,        /* what a sweep charges for a move whose labels are as scarce as usual */
    MAX_CHANGES = 20,       /* amounts by which an exact move can change a tally. The kinds of half-edge allow 15 */
    DEAD = 255,             /* the cost of a move whose tile is not free */
    BATCH = 1024,           /* nodes that a level of a batch aims at, so that it stays in the cache */
    BATCH_ROOTS = 512,
    BATCH_ROOM = 16 * BATCH, /* for a batch with a large family */
    USUAL_COST = 1 << 13,   /* that of the best root in a line's first batch */
    MOST_COST = 30000,      /* so that a child's still fits in 15 bits */
    NO_CUT = INT16_MAX,
    USUAL_NODE = 128,       /* bytes, unless it needs more */
    SLACK = 8               /* entries past the end of a list that a vector may touch */
};

/* Which of a cell's two incoming sides a move breaks: the one from the root's frontier, or the one along the line. */
enum { EXACT, KNOWN_BROKEN, CARRIED_BROKEN, BOTH_BROKEN };

typedef struct { uint8_t bytes[MAX_TILES / 8]; } TileSet;
typedef struct { uint8_t costs[LANES]; } Vector;
typedef struct { uint16_t moves[MAX_LINE]; } Trail; /* of one line */

/* A board at the end of a line. Its tallies are followed by its frontier, a label in each slot. */
typedef struct {
    TileSet free;
    Trail trail;
    uint32_t before; /* the node of the history that holds the moves before the trail */
    uint16_t breaks, noise, cost; /* the last is as its line ended */
    uint16_t tallies[];
} Board;

/* A board whose next line is being filled. */
typedef struct {
    const Board *board;
    uint32_t past;             /* its node of the history, or 0 until it needs one */
    uint16_t rest[MAX_LINE];   /* the least that the cells after each one will cost */
    uint8_t known[MAX_LINE];   /* the label that meets each cell from the frontier */
    Vector ahead[MAX_LINE];    /* by the label that a move carries on: what those cells will cost beyond `rest` */
    Vector flank;              /* likewise, by the label that the line's first move shows: beyond what the flank has been charged */
} Root;

/* A root and the moves so far along the line. */
typedef struct {
    TileSet free;
    Vector shadow;  /* the forward sweep so far */
    int32_t cost;   /* of its promise, its noise and its shadow */
    int32_t hope;   /* that, and the `rest` after the next cell: what its children's costs have in common */
    uint32_t root;  /* in bytes from the batch's first */
    uint8_t carried, shown; /* by its last move: along the line, and across it */
    uint16_t breaks;
    uint16_t tallies[];
} Node;

/* Children that have been ranked and not built. An entry is cost << 16 | kind of break << 10 | move. */
typedef struct { uint32_t *parents, *entries, count; } Offers;

/* The greatest cost that a level takes. It is steered so that the batches make their quotas on average. */
typedef struct { int32_t fine, spread; } Cut; /* in 256ths of a cost */

/* Up to 32 moves that show the same label to the frontier. Each is in the lane of the label that it passes on, in the half
 * that holds its tile. It has that tile's byte and bit, the lane of the label that it takes over, and its own cost. */
typedef struct { uint8_t bytes[HALVES * LANES], bits[HALVES * LANES], from[HALVES * LANES], costs[HALVES * LANES]; } Layer;

/* What a sweep must know of a cell, to sort and price its moves. */
typedef struct { int shape, known, onward, clues[4]; } CellKind; /* `known` and `onward` are sides */

typedef struct {
    CellKind kind;
    uint8_t layers[MAX_LABELS];
    Layer *by_label; /* MAX_LAYERS apart */
} Sorting;

/* Where a board finds the label that meets one side of a cell: frontier[slot] | fixed. */
typedef struct { int slot; uint8_t fixed; } Source;

/* One cell of a sweep. */
typedef struct {
    const Sorting *sorting;  /* NULL if there is no such cell */
    int chained;             /* whether it goes on from the cell before */
} Look;

/* One step's moves, sorted by two labels. Key k has those from starts[k] up to starts[k + 1]. */
typedef struct {
    uint16_t *starts;
    uint32_t entries[MAX_MOVES + SLACK];  /* as in `Offers`, with the cost of the move alone */
    uint32_t lookups[MAX_MOVES + SLACK];  /* (31 - tile % 32) << 27 | the lane that it carries on << 16 | second label << 8 | tile / 32 */
} Buckets;

/* A move as a line sees it. */
typedef struct { uint8_t known, carried_in, carried, shown; } Sides;

/* What is added to a tally, and what that costs, by the tally before. */
typedef struct { int by; const int16_t *costs; } Change;

/* One step of the line at hand. */
typedef struct {
    Buckets by_known, by_carried;
    uint8_t clue_breaks[MAX_MOVES];
    uint16_t noises[MAX_MOVES];
    Source known, carried;       /* the second is used unless it is `chained` to the step before */
    int chained, can_break[4];   /* by kind of break */
    int plain;                   /* whether its exact moves need only the `changes` */
    Change changes[4];           /* that an exact move makes, in the order of `Sides` */
    Look backward, forward;
    Offers offers;
    Cut cut;
} Level;

/* The trails that boards have filled, as a tree. Node 0 is a stub, and a node comes after the one before it. */
typedef struct {
    Trail *trails;
    uint32_t *before;
    uint64_t *live;    /* a bit for each node that some board descends from */
    uint32_t *renamed; /* for each word of `live`, the live nodes in earlier words */
    uint32_t count, room;
    uint32_t pinned;   /* nodes that no collection touches, since the boards at the fork hang from them. They fill whole words */
    uint32_t newest;   /* the first node of the line at hand */
    uint32_t unmarked, packed, words; /* how far a collection has got, in words of `live` */
} History;

enum { SHOWING, MATCHING };

/* Sums over some of the roots. */
typedef struct {
    int free[MAX_TILES], halves[MAX_LABELS];
    int costs[2][MAX_LABELS], counted[MAX_LABELS]; /* to show a label and then to match it, over the boards that can */
    uint16_t moves[MAX_MOVES];                     /* whose tiles some root may place */
    int n_moves;
    int excess[2][MAX_LABELS];                     /* of those costs over the usual ones */
} Survey;

/* Boards, by their places in the pool. Those of the line at hand are marked, and then listed in the pool's order as the next one's parents. */
typedef struct { uint32_t *places, count; TileSet free; /* in any of them */ } Boards;
typedef struct { uint64_t *marks; uint32_t listed; /* words of those */ uint32_t count; TileSet free; } Kept;
typedef struct { uint32_t tag, breaks; } Seen;
typedef struct { uint32_t pool, history; } Rooms;

typedef struct {
    /* Make a node for each of the batch's roots, and sweep their line backward. */
    void (*open)(Beam *beam, uint32_t count);
    /* Offer the children of the `hopeful` nodes from `*next` on that have one kind of break, until the list is `most` long. */
    void (*offer)(Beam *beam, int place, int broken, uint32_t *next, int cut, uint32_t most);
    /* Build the offers in `children`. */
    void (*build)(Beam *beam, int place);
} Kernel;

struct Beam {
    const BeamPlan *plan;
    const Kernel *kernel;
    void *memory;
    uint64_t seed;
    const BeamLine *line;
    enum { COLLECTING, FILLING } phase;

    size_t stride, frontier_at; /* bytes in a board, and before its frontier */
    char *pool;                 /* a board takes the place of a spent root, while that is in the cache */
    uint32_t pool_room, fresh;  /* the places from `fresh` on were never used */
    uint32_t *spare, n_spare;
    Boards parents;
    Kept kept;
    Kept forked;                /* the boards at the fork, while the mirror has still to start from them */
    Rooms tail_rooms;           /* that the pool and the history gain at the fork, so that those boards cannot fill them */
    BeamFinalist *finalists;    /* with the best first */
    uint32_t n_finalists;
    Seen *seen;                 /* one for each place */
    History history;

    /* The line at hand's parents are dealt into batches */
    uint32_t batch, batches;
    uint32_t quotas[MAX_LINE + 1]; /* for all the batches, at each level; and then of the boards that are kept */
    double fraction;               /* of the line that was done before they were dealt */
    int32_t base;                  /* added to every cost; 0 until the first batch sets it */
    Cut kept_cut;

    uint32_t room, root_room;    /* of a batch: at a level, and for roots */
    Root *roots;
    uint32_t root_places[BATCH_ROOTS];
    size_t node_stride;
    char *nodes, *children;
    int32_t *bests;              /* by node: what its best child may be expected to cost */
    uint32_t *hopeful, n_hopeful;
    uint64_t *hashes;            /* by finished node */
    Offers finished;

    /* The line's tables */
    int32_t *values;              /* by tally: its ways and credits */
    int16_t *costs;               /* likewise, modulo 2^16 */
    int16_t *change_costs;        /* such a table for each of `changes` */
    int changes[MAX_CHANGES], n_changes, price;
    uint8_t lanes[MAX_LABELS];
    int usual_match[2];           /* inside, and along the rim */
    Vector none, only[MAX_LABELS]; /* where a sweep starts: from any label, or from one */
    Sides sides[MAX_MOVES];
    int8_t shapes[MAX_MOVES];
    int32_t stock_costs[sizeof(TileSet)][256]; /* by the bytes of a tile set: the sum of its tiles' excesses, in half UNITs */
    TileSet flips[MAX_TILES];      /* what placing a tile does to a set */
    Sorting sortings[MAX_SORTINGS];
    int n_sortings;
    Level *levels;
    Look flank[MAX_LINE];
    Source shadow_start;           /* the label that meets the first cell of the shadow, if one does */

    double gauged;
};

/* memory.c */
Beam *allocate_beam(const BeamPlan *plan);

/* survey.c */
void take_survey(Beam *beam, Survey *survey);

/* tables.c */
void prepare_tiles(Beam *beam);
void prepare_line(Beam *beam);

/* cuts.c */
int keep_cheapest(Offers *offers, uint32_t want);
int greatest_cost(Cut cut);
void settle_cut(Cut *cut, const Offers *offers, int greatest);
void steer_cut(Cut *cut, uint32_t made, uint32_t quota, uint32_t batches);

/* boards.c */
void plant_board(Beam *beam);
int list_parents(Beam *beam, uint32_t words);
void drop_parents(Beam *beam, uint32_t want);
uint32_t keep_boards(Beam *beam);

/* history.c */
void pin_history(History *history);
void start_collection(History *history);
int collect_history(History *history, uint32_t words);
uint32_t store_trail(History *history, const Board *board);
void read_history(const Beam *beam, const Board *board, uint16_t *moves);

extern const Kernel portable_kernel;
#ifdef HAVE_X86_KERNELS
extern const Kernel avx2_kernel;
#endif

static inline int32_t larger(int32_t one, int32_t other) { return one > other ? one : other; }
static inline int32_t within(int32_t value, int32_t most) { return value < 0 ? 0 : value < most ? value : most; }
static inline int breaks_in(int broken) { return broken - broken / 2; }
static inline int label_of(const BeamPlan *plan, int move, int side) { return plan->tiles[move / 4].labels[(move + side) & 3]; }
static inline Source source_of(const BeamStep *step, int side) { return (Source){step->slots[side], (uint8_t)step->fixed[side]}; }
static inline int has_tile(const TileSet *set, int tile) { return set->bytes[tile / 8] >> tile % 8 & 1; }
static inline void flip_tile(TileSet *set, int tile) { set->bytes[tile / 8] ^= (uint8_t)(1 << tile % 8); }
static inline Board *board_at(const Beam *beam, size_t place) { return (Board *)(beam->pool + place * beam->stride); }
static inline Node *node_at(const Beam *beam, size_t index) { return (Node *)(beam->nodes + index * beam->node_stride); }
static inline int is_last(const Beam *beam) { return beam->line + 1 == beam->plan->lines + beam->plan->n_lines; }
static inline int at_fork(const Beam *beam) { return beam->line == beam->plan->lines + beam->plan->fork; }
static inline int holds_roots(const Beam *beam) { return at_fork(beam) && beam->plan->mirror; }
static inline Root *root_of(const Beam *beam, const Node *node) { return (Root *)((char *)beam->roots + node->root); }

/* What a change to a tally adds to the cost. */
static inline int cost_of(const int16_t *costs, ptrdiff_t tally, ptrdiff_t change) { return (int16_t)(costs[tally + change] - costs[tally]); }

/* There are at least 16 bytes. */
static inline void copy_blocks(void *RESTRICT to, const void *RESTRICT from, size_t bytes) {
    for (size_t at = 0; at + 16 < bytes; at += 16) memcpy((char *)to + at, (const char *)from + at, 16);
    memcpy((char *)to + bytes - 16, (const char *)from + bytes - 16, 16);
}

static inline int32_t sum_over_tallies(const Beam *beam, const Board *board, const int32_t *table) {
    int32_t sum = 0;
    for (int label = 1; label < beam->plan->n_labels; label++) sum += table[board->tallies[label]];
    return sum;
}

static inline int count_ones(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

static inline void set_bit(uint64_t *words, uint32_t bit) { words[bit / 64] |= (uint64_t)1 << bit % 64; }
static inline void clear_bit(uint64_t *words, uint32_t bit) { words[bit / 64] &= ~((uint64_t)1 << bit % 64); }
static inline uint32_t lowest_bit(uint32_t word, uint64_t bits) { return 64 * word + (uint32_t)count_ones(~bits & (bits - 1)); }

#endif
