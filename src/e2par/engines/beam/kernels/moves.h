/* What a move shows, and where it can go. */
#ifndef E2PAR_BEAM_MOVES_H
#define E2PAR_BEAM_MOVES_H

#include "../../../system/compiler.h"
#include "beam.h"

static inline int clamped(int64_t value, int most) { return (int)(value < -most ? -most : value > most ? most : value); }

static inline int label_of(const BeamPlan *plan, int move, int side) { return plan->tiles[move / 4].labels[(move + side) % 4]; }

/* A bit for each grey side. -1 for a rotation that repeats an earlier one. */
static inline int shape_of(const BeamTile *tile, int rotation) {
    const uint8_t *labels = tile->labels;
    int shape = 0;
    if (labels[0] == labels[2] && labels[1] == labels[3] && rotation > (labels[0] != labels[1])) return -1;
    for (int side = 0; side < 4; side++) shape |= !labels[(rotation + side) % 4] << side;
    return shape;
}

static inline int misses_clue(const BeamStep *step, const uint8_t *labels, int side) { return step->fixed[side] && step->fixed[side] != labels[side]; }
static inline int clue_breaks(const BeamStep *step, const uint8_t *labels) { return misses_clue(step, labels, EAST) + misses_clue(step, labels, SOUTH); }

#endif
