/* The tables that the kernels read: sorted moves for each shape of cell, and options for each step. */
#include <string.h>

#include "state.h"

static int label_of(const BeamPlan *plan, int move, int side) { return plan->tiles[move / 4].labels[(move + side) % 4]; }

/* A bit for each grey side. -1 for a rotation that repeats an earlier one. */
int shape_of(const BeamTile *tile, int rotation) {
    const uint8_t *labels = tile->labels;
    int shape = 0;
    if (labels[0] == labels[2] && labels[1] == labels[3] && rotation > (labels[0] != labels[1])) return -1;
    for (int side = 0; side < 4; side++) shape |= !labels[(rotation + side) % 4] << side;
    return shape;
}

static void sort_by(const BeamPlan *plan, const uint16_t *moves, int count, int major, int minor, Buckets *to) {
    const int labels = plan->n_labels;
    int keys[MAX_MOVES];
    memset(to->starts, 0, (size_t)(labels * labels + 1) * sizeof *to->starts);
    memset(to->moves, 0, sizeof to->moves);
    for (int i = 0; i < count; i++) to->starts[keys[i] = label_of(plan, moves[i], major) * labels + label_of(plan, moves[i], minor)]++;
    for (int key = 0; key < labels * labels; key++) to->starts[key + 1] += to->starts[key];
    for (int i = count; i--;) to->moves[--to->starts[keys[i]]] = moves[i];
}

void sort_moves(Beam *beam, int grey) {
    const BeamPlan *plan = beam->plan;
    Shape *shape = beam->shapes[grey];
    uint16_t moves[MAX_MOVES];
    shape->count = 0;
    for (int move = 0; move < 4 * plan->n_steps; move++)
        if (shape_of(plan->tiles + move / 4, move % 4) == grey) moves[shape->count++] = (uint16_t)move;
    sort_by(plan, moves, shape->count, NORTH, WEST, &shape->by_north);
    sort_by(plan, moves, shape->count, WEST, NORTH, &shape->by_west);
}

static int clue_breaks(const BeamStep *step, const uint8_t *labels) {
    return (step->fixed[EAST] && step->fixed[EAST] != labels[EAST]) + (step->fixed[SOUTH] && step->fixed[SOUTH] != labels[SOUTH]);
}

static uint64_t mix(uint64_t bits) { /* SplitMix64's finaliser */
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Enter the tiles that fit a step's cell, or take them out again. */
static void set_fitting(Beam *beam, int depth, int fits) {
    const BeamPlan *plan = beam->plan;
    if (depth >= plan->n_steps) return;
    const BeamStep *step = plan->steps + depth;
    const Shape *shape = beam->shapes[step->shape];
    for (int i = 0; i < shape->count; i++) {
        const int move = shape->by_north.moves[i];
        uint8_t labels[4];
        for (int side = 0; side < 4; side++) labels[side] = (uint8_t)label_of(plan, move, side);
        uint64_t *word = beam->fitting[labels[NORTH] * plan->n_labels + labels[WEST]] + move / 256;
        *word = fits ? *word | (uint64_t)!clue_breaks(step, labels) << move / 4 % 64 : 0;
    }
}

/* Get ready to rank the moves of step `depth`. Steps come in order. */
void prepare_ranking(Beam *beam, int depth) {
    static const BeamStep none = {0};
    const BeamPlan *plan = beam->plan;
    const BeamStep *step = plan->steps + depth, *next = depth + 1 < plan->n_steps ? step + 1 : &none;
    const Shape *shape = beam->shapes[step->shape];
    const int next_is_south = step->slots[SOUTH] && step->slots[SOUTH] == next->slots[NORTH];
    const int next_is_east = step->slots[EAST] && step->slots[EAST] == next->slots[WEST];
    const uint64_t salt = mix(mix(beam->seed) + (uint64_t)depth);

    beam->north = (Source){step->slots[NORTH], step->fixed[NORTH]};
    beam->west = (Source){step->slots[WEST], step->fixed[WEST]};
    beam->next_north = (Source){next_is_south ? 0 : next->slots[NORTH], next->fixed[NORTH]};
    beam->next_west = (Source){next_is_east ? 0 : next->slots[WEST], next->fixed[WEST]};
    set_fitting(beam, depth, 0);
    set_fitting(beam, depth + 1, 1);

    for (int i = 0; i < shape->count; i++) {
        const int move = shape->by_north.moves[i];
        const BeamTile *tile = plan->tiles + move / 4;
        int16_t *changes = beam->changes + move * plan->n_labels;
        Option *option = beam->ranking + move;
        uint8_t *labels = option->labels;
        for (int side = 0; side < 4; side++) changes[labels[side] = (uint8_t)label_of(plan, move, side)] = 0;
        for (int side = 0; side < 4; side++) changes[labels[side]] += (int16_t)step->spent[side];
        option->changes[0] = changes[labels[0]];
        option->changes[1] = labels[1] == labels[0] ? 0 : changes[labels[1]];
        option->changes[2] = (labels[2] == labels[0]) | (labels[2] == labels[1]) ? 0 : changes[labels[2]];
        option->changes[3] = (labels[3] == labels[0]) | (labels[3] == labels[1]) | (labels[3] == labels[2]) ? 0 : changes[labels[3]];
        option->south = step->slots[SOUTH] ? labels[SOUTH] : 0;
        option->east = step->slots[EAST] ? labels[EAST] : 0;
        option->next_north = next_is_south ? labels[SOUTH] : 0;
        option->next_west = next_is_east ? labels[EAST] : 0;
        option->clue_breaks = (uint8_t)clue_breaks(step, labels);
        option->has_twin = tile->twin > 0, option->twin = (uint8_t)tile->twin;
        option->weight = (int16_t)tile->weight;
        const int noise = (int)((mix(salt + (uint64_t)move) >> 32) * (uint64_t)step->noise >> 32);
        option->bonus = (int16_t)(noise + tile->weight * step->lean / NAT - option->clue_breaks * plan->price);
    }
}
