/* The tables that the kernels read: sorted moves for each shape of cell, and options and rows for each step. */
#include <string.h>

#include "moves.h"
#include "state.h"

static void sort_by(const BeamPlan *plan, const uint16_t *moves, int count, int major, int minor, Buckets *to) {
    const int labels = plan->n_labels;
    int keys[MAX_MOVES];
    memset(to->starts, 0, (size_t)(labels * labels + 1) * sizeof *to->starts);
    memset(to->moves, 0, sizeof to->moves);
    for (int i = 0; i < count; i++) to->starts[keys[i] = label_of(plan, moves[i], major) * labels + label_of(plan, moves[i], minor)]++;
    for (int key = 0; key < labels * labels; key++) to->starts[key + 1] += to->starts[key];
    for (int i = count; i--;) to->moves[--to->starts[keys[i]]] = moves[i];
}

static void sort_moves(Beam *beam, int grey) {
    const BeamPlan *plan = beam->plan;
    Shape *shape = beam->shapes[grey];
    uint16_t moves[MAX_MOVES];
    shape->count = 0;
    for (int move = 0; move < 4 * plan->n_steps; move++)
        if (shape_of(plan->tiles + move / 4, move % 4) == grey) moves[shape->count++] = (uint16_t)move;
    sort_by(plan, moves, shape->count, NORTH, WEST, &shape->by_north);
    sort_by(plan, moves, shape->count, WEST, NORTH, &shape->by_west);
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
        const int key = labels[NORTH] * plan->n_labels + labels[WEST], byte = move / 32;
        const NextMove next = beam->ahead->index.next[move];
        if (!fits) beam->fitting[key].bytes[byte] = beam->next_moves[key].columns[byte] = 0;
        else if (!clue_breaks(step, labels)) {
            beam->fitting[key].bytes[byte] |= (uint8_t)(1 << move / 4 % 8);
            beam->next_moves[key].columns[byte] = (uint8_t)next.column;
            beam->next_moves[key].gains[byte] = (int8_t)clamped(next.gain / GAIN_UNIT, INT8_MAX);
        }
    }
}

static void set_watched(Beam *beam, BeamWatch watch, TileSet *by_label) {
    const BeamPlan *plan = beam->plan;
    const BeamStep *step = plan->steps + watch.depth;
    const Shape *shape = beam->shapes[step->shape];
    memset(by_label, 0, (size_t)plan->n_labels * sizeof *by_label);
    for (int i = 0; i < shape->count; i++) {
        const int move = shape->by_north.moves[i];
        int fits = 1;
        for (int side = 0; side < 4; side++) fits &= !step->fixed[side] | (step->fixed[side] == label_of(plan, move, side));
        by_label[label_of(plan, move, watch.side)].bytes[move / 32] |= (uint8_t)(fits << move / 4 % 8);
    }
}

/* The tallies from `first` up to `end` are those that are still in the table after a change. */
static int first_tally(int change) { return larger(-change, 0); }
static int end_tally(const Beam *beam, int change) { return beam->plan->n_tallies - larger(change, 0); }

static void fill_gains(Beam *beam, int table) {
    const int change = beam->changes[table], end = end_tally(beam, change);
    const int32_t *values = beam->values;
    int16_t *gains = beam->gains + table * beam->plan->n_tallies;
    for (int tally = first_tally(change); tally < end; tally++) gains[tally] = (int16_t)(values[tally + change] - values[tally]);
}

/* The offset of the table for this change to a tally. It is made on first use. */
static int gains_for(Beam *beam, int change) {
    int table = 0;
    while (table < beam->n_changes && beam->changes[table] != change) table++;
    if (table == beam->n_changes) beam->changes[beam->n_changes++] = change, fill_gains(beam, table);
    return table * beam->plan->n_tallies;
}

/* Value the tallies with a step's credits. The tables of gains keep their places. */
static void revalue(Beam *beam, const BeamStep *step) {
    const BeamPlan *plan = beam->plan;
    const int tallies = plan->n_tallies;
    int32_t *shifts = memset(beam->shifts, 0, (size_t)tallies * sizeof *shifts), *values = beam->values;
    for (int kind = 0; kind < CREDITS; kind++) {
        const int32_t *credits = plan->credits[kind], weight = step->credits[kind];
        for (int tally = 0; tally < tallies; tally++) shifts[tally] += weight * credits[tally];
    }
    for (int tally = 0; tally < tallies; tally++) {
        shifts[tally] = plan->ways[tally] + shifts[tally] / NAT - values[tally];
        values[tally] += shifts[tally];
    }
    for (int table = 0; table < beam->n_changes; table++) fill_gains(beam, table);
}

static int is_joined(const BeamStep *step, int side) { return step->slots[side] && step->slots[side] == step[1].slots[side ^ 2]; }

void prepare_tables(Beam *beam) {
    for (int shape = 0; shape < SHAPES; shape++)
        if (beam->shapes[shape]) sort_moves(beam, shape);
    for (int bit = 0; bit < 8; bit++) beam->single_tiles[64 * bit + 31] = (uint8_t)(1 << bit);
    revalue(beam, beam->plan->steps);
    gains_for(beam, 0); /* so a tally that dips below another table reads this one */
}

/* Get ready to rank the moves of step `depth`. Steps come in order. */
void prepare_ranking(Beam *beam, int depth) {
    static const BeamStep none = {0};
    const BeamPlan *plan = beam->plan;
    const BeamStep *step = plan->steps + depth, *next = depth + 1 < plan->n_steps ? step + 1 : &none;
    const Shape *shape = beam->shapes[step->shape];
    const int next_is_south = next != &none && is_joined(step, SOUTH), next_is_east = next != &none && is_joined(step, EAST);
    const int *spent = step->spent;
    beam->shifted = depth && memcmp(step->credits, step[-1].credits, sizeof step->credits);
    if (beam->shifted) revalue(beam, step);
    const int east_gains = gains_for(beam, spent[EAST]), south_gains = gains_for(beam, spent[SOUTH]);
    const uint64_t salt = mix(mix(beam->seed) + (uint64_t)depth);

    Level *level = beam->ranking;
    level->north_gains = gains_for(beam, spent[NORTH]), level->west_gains = gains_for(beam, spent[WEST]);
    for (int side = 0; side < 4; side++) level->met_gains[side] = gains_for(beam, step->met[side]);
    level->north = (Source){step->slots[NORTH], (uint8_t)step->fixed[NORTH]};
    level->west = (Source){step->slots[WEST], (uint8_t)step->fixed[WEST]};
    level->next_north = (Source){next_is_south ? 0 : next->slots[NORTH], (uint8_t)next->fixed[NORTH]};
    level->next_west = (Source){next_is_east ? 0 : next->slots[WEST], (uint8_t)next->fixed[WEST]};
    for (int i = 0; i < step->n_watches; i++) set_watched(beam, step->watches[i], beam->watched + i * plan->n_labels);

    for (int i = 0; i < shape->count; i++) {
        const int move = shape->by_north.moves[i], tile = move / 4;
        uint8_t labels[4];
        for (int side = 0; side < 4; side++) labels[side] = (uint8_t)label_of(plan, move, side);
#define AFTER(earlier, side) (labels[earlier] == labels[side]) * spent[earlier]
        const int noise = (int)((mix(salt + (uint64_t)move) >> 32) * (uint64_t)step->noise >> 32);
        const int clue_cost = clue_breaks(step, labels) * plan->price;
        level->options[move] = (Option){
            .gains = {level->north_gains + AFTER(WEST, NORTH), east_gains + AFTER(NORTH, EAST) + AFTER(WEST, EAST),
                      south_gains + AFTER(NORTH, SOUTH) + AFTER(WEST, SOUTH) + AFTER(EAST, SOUTH), level->west_gains + AFTER(NORTH, WEST)},
            .labels = {labels[NORTH], labels[EAST], labels[SOUTH], labels[WEST]},
            .bonus = (int16_t)(noise - clue_cost),
            .clue_cost = (int16_t)clue_cost,
            .tile_at = (uint16_t)(64 * (tile % 8) + 31 - tile / 8),
            .fitting = (uint16_t)(next_is_south * labels[SOUTH] * plan->n_labels + next_is_east * labels[EAST]),
        };
    }
}

/* And to rank what comes after those moves, once some of their parents have been surveyed. */
void prepare_looking(Beam *beam, int depth, const Survey *survey) {
    look_ahead(beam->ahead, depth, survey);
    set_fitting(beam, depth, 0);
    set_fitting(beam, depth + 1, 1);
    for (int fits = 0; fits <= MAX_FITS; fits++) beam->by_fits[fits] = fits ? beam->plan->steps[depth].choice * beam->plan->log_fits[fits] / NAT : NO_RANK;
    for (int move = 0; move < 4 * beam->plan->n_steps; move++) beam->ranking->options[move].row = (uint32_t)beam->ahead->index.by_move[move];
}

/* The 16-bit lane of a tile set that holds a tile, with only that tile in it. */
static uint16_t lane_of(int tile) {
    uint8_t bytes[2] = {0};
    uint16_t lane;
    bytes[tile / 8 % 2] = (uint8_t)(1 << tile % 8);
    memcpy(&lane, bytes, sizeof lane);
    return lane;
}

/* Get ready to build the boards of step `depth`. A row has the layout of a board. */
void prepare_building(Beam *beam, int depth) {
    const BeamPlan *plan = beam->plan;
    const BeamStep *step = plan->steps + depth;
    const Shape *shape = beam->shapes[step->shape];
    const size_t stride = beam->stride, east = beam->frontier_at + (size_t)step->slots[EAST], south = beam->frontier_at + (size_t)step->slots[SOUTH];
    Board *keep = memset(beam->keep, 0xff, stride);
    keep->trail.moves[depth % TRAIL] = 0;
    for (int side = 0; side < 4; side++) beam->keep[beam->frontier_at + (size_t)step->slots[side]] = 0;

    memset(beam->rows, 0, 4 * (size_t)plan->n_steps * stride);
    for (int i = 0; i < shape->count; i++) {
        const int move = shape->by_north.moves[i], tile = move / 4, twin = plan->tiles[tile].twin;
        char *bytes = beam->rows + (size_t)move * stride;
        Board *row = (Board *)bytes;
        uint16_t *lanes = (uint16_t *)bytes;
        lanes[tile / 16] -= lane_of(tile);
        if (twin) lanes[twin / 16] += lane_of(twin);
        row->trail.moves[depth % TRAIL] = (uint16_t)move;
        for (int side = 0; side < 4; side++) row->tallies[label_of(plan, move, side)] += (uint16_t)step->spent[side];
        if (step->slots[EAST]) bytes[east] = (char)label_of(plan, move, EAST);
        if (step->slots[SOUTH]) bytes[south] = (char)label_of(plan, move, SOUTH);
    }
}
