/* What the cells to come are worth to a board, as tables that all of a level's boards share.
 *
 * Those boards are close kin, so they have much the same tiles left. The tables count the ways to fill some cells
 * from a survey of those tiles, and a board looks its frontier up in them. Cores and devices both use them. */
#ifndef E2PAR_BEAM_LOOKAHEAD_H
#define E2PAR_BEAM_LOOKAHEAD_H

#include "beam.h"

enum { WINDOW_SLOTS = 3, MOST_ENTRIES = 1 << 17, MAX_SLOTS = 64 };

/* Sums over some of a level's boards. */
typedef struct {
    int32_t free[MAX_TILES];
    int32_t scarcity[MAX_LABELS], counted[MAX_LABELS]; /* over the boards in which it is not 0 */
} Survey;

typedef struct { int16_t column, gain; } NextMove;

/* Two empty cells side by side, which the frontier meets on the same side. It is kept under the later one's slot. */
typedef struct {
    int slot, steps[2]; /* the earlier one's slot, or 0 if there is no pair; and the steps that fill them */
    int change;         /* 1 if it counts from this step on, and -1 if no longer */
} Pair;

/* The **window** is the next few cells. A child's row of it starts at `by_move[move]`, plus `by_slot[i][label]` for
 * the label in each of the parent's `slots`. A move that fits the first cell is then worth its `gain` and its `column`
 * of that row. Column `broken` is what a break there is worth. beam.cl mirrors this. */
typedef struct {
    int32_t by_move[MAX_MOVES], by_slot[WINDOW_SLOTS][MAX_LABELS];
    NextMove next[MAX_MOVES];
    int slots[WINDOW_SLOTS], broken;
    int labels; /* this and what follows outlast a step */
    Pair pairs[MAX_SLOTS];
} LookaheadIndex;

typedef struct {
    LookaheadIndex index;
    int entries; /* of the window: up to twice MOST_ENTRIES */
    int16_t *window;
    int16_t *dominoes; /* by a pair's slot and its two labels: how much more easily than usual a domino fits it */
    struct Workspace *workspace;
} Lookahead;

uint64_t lookahead_bytes(const BeamPlan *plan);

/* At the start of so many bytes, aligned as by malloc. */
Lookahead *lookahead_new(const BeamPlan *plan, void *memory);

/* Make the tables for the children of step `depth`, from a survey of their parents. Steps come in order.
 * One may come again only if its reader sums the pairs afresh, and does not go by their changes. */
void look_ahead(Lookahead *ahead, int depth, const Survey *survey);

#endif
