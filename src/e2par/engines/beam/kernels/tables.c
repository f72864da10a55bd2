/* The tables that the kernels read, which are made afresh for each line. */
#include <string.h>

#include "state.h"

static uint64_t mix(uint64_t bits) { /* SplitMix64's finaliser */
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* A bit for each grey side. -1 for a rotation that repeats an earlier one. */
static int shape_of(const BeamTile *tile, int rotation) {
    const uint8_t *labels = tile->labels;
    int shape = 0;
    if (labels[0] == labels[2] && labels[1] == labels[3] && rotation > (labels[0] != labels[1])) return -1;
    for (int side = 0; side < 4; side++) shape |= !labels[(rotation + side) % 4] << side;
    return shape;
}

void prepare_tiles(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    memset(beam->flips, 0, sizeof beam->flips);
    for (int move = 0; move < 4 * plan->n_steps; move++) beam->shapes[move] = (int8_t)shape_of(plan->tiles + move / 4, move % 4);
    for (int tile = 0; tile < plan->n_steps; tile++) {
        flip_tile(beam->flips + tile, tile);
        if (plan->tiles[tile].twin) flip_tile(beam->flips + tile, plan->tiles[tile].twin);
    }
}

/* Value the tallies with the line's credits. */
static void revalue(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    const int tallies = plan->n_tallies;
    int32_t *values = memset(beam->values, 0, (size_t)tallies * sizeof *values);
    for (int kind = 0; kind < CREDITS; kind++) {
        const int32_t *credits = plan->credits[kind], weight = beam->line->credits[kind];
        for (int tally = 0; tally < tallies; tally++) values[tally] += weight * credits[tally];
    }
    for (int tally = 0; tally < tallies; tally++) {
        values[tally] = plan->ways[tally] + values[tally] / NAT;
        beam->costs[tally] = (int16_t)(-values[tally] / UNIT);
    }
    beam->n_changes = 0;
}

/* Its table is made on first use. */
static Change change_by(Beam *beam, int by) {
    const int tallies = beam->plan->n_tallies;
    int which = 0;
    while (which < beam->n_changes && beam->changes[which] != by) which++;
    int16_t *RESTRICT costs = beam->change_costs + which * tallies;
    if (which == beam->n_changes) {
        beam->changes[beam->n_changes++] = by;
        for (int tally = 0; tally < tallies; tally++) costs[tally] = (int16_t)cost_of(beam->costs, tally, by);
    }
    return (Change){by, costs};
}

static int clue_breaks(const BeamPlan *plan, int move, const int *clues) {
    int breaks = 0;
    for (int side = 0; side < 4; side++) breaks += clues[side] && clues[side] != label_of(plan, move, side);
    return breaks;
}

/* What a move is expected to add to a board's cost, plus a constant. */
static int move_cost(const Beam *beam, const Survey *survey, int move, const int *clues) {
    int cost = USUAL_MOVE;
    for (int side = 0; side < 4; side++)
        if (!clues[side]) cost += survey->excess[side == EAST || side == SOUTH ? SHOWING : MATCHING][label_of(beam->plan, move, side)];
    return within(cost, 2 * USUAL_MOVE) + clue_breaks(beam->plan, move, clues) * beam->price;
}

/* Moves that would need too many layers are left out. */
static const Sorting *sorting_for(Beam *beam, const Survey *survey, CellKind kind) {
    const BeamPlan *plan = beam->plan;
    Sorting *sorting = beam->sortings;
    for (; sorting < beam->sortings + beam->n_sortings; sorting++)
        if (!memcmp(&sorting->kind, &kind, sizeof kind)) return sorting;
    beam->n_sortings++, sorting->kind = kind;
    uint8_t filled[MAX_LABELS][HALVES * LANES];
    memset(filled, 0, (size_t)plan->n_labels * sizeof *filled);
    memset(sorting->layers, 0, sizeof sorting->layers);
    int usual_layers = 1, used[MAX_LAYERS + 1] = {0};
    for (int i = 0; i < survey->n_moves; i++) {
        const int move = survey->moves[i], tile = move / 4;
        if (beam->shapes[move] != kind.shape) continue;
        const int label = label_of(plan, move, kind.known), passed = label_of(plan, move, kind.onward);
        const int at = tile / (8 * LANES) * LANES + beam->lanes[passed], depth = filled[label][at];
        if (depth == MAX_LAYERS) continue;
        Layer *layer = sorting->by_label + label * MAX_LAYERS + filled[label][at]++;
        if (depth == sorting->layers[label]) memset(layer, 0, sizeof *layer), sorting->layers[label]++;
        layer->bytes[at] = (uint8_t)(tile / 8 % LANES), layer->bits[at] = (uint8_t)(1 << tile % 8);
        layer->from[at] = beam->lanes[label_of(plan, move, kind.onward ^ 2)];
        layer->costs[at] = (uint8_t)within(move_cost(beam, survey, move, kind.clues), DEAD);
    }
    /* Empty layers cost less than a loop whose length cannot be predicted. */
    for (int label = 0; label < plan->n_labels; label++) used[sorting->layers[label]]++;
    for (int layers = MAX_LAYERS, deeper = 0; layers && usual_layers == 1; layers--)
        if ((deeper += used[layers]) * 6 > plan->n_labels - used[0]) usual_layers = layers;
    for (int label = 0; label < plan->n_labels; label++)
        while (sorting->layers[label] < usual_layers) memset(sorting->by_label + label * MAX_LAYERS + sorting->layers[label]++, 0, sizeof(Layer));
    return sorting;
}

static Look look_at(Beam *beam, const Survey *survey, int depth, int known, int onward, int chained) {
    const BeamStep *step = beam->plan->steps + depth;
    CellKind kind = {step->shape, known, onward, {0}};
    for (int side = 0; side < 4; side++) kind.clues[side] = side == known ? 0 : step->fixed[side];
    return (Look){sorting_for(beam, survey, kind), chained};
}

static void sort_moves(const Beam *beam, const uint16_t *moves, const int *costs, int count, int by_known, Buckets *to) {
    const int labels = beam->plan->n_labels;
    int keys[MAX_MOVES];
    memset(to->starts, 0, (size_t)(labels * labels + 1) * sizeof *to->starts);
    for (int i = 0; i < count; i++) {
        const Sides sides = beam->sides[moves[i]];
        to->starts[keys[i] = by_known ? sides.known * labels + sides.carried_in : sides.carried_in * labels + sides.known]++;
    }
    for (int key = 0; key < labels * labels; key++) to->starts[key + 1] += to->starts[key];
    for (int i = count; i--;) {
        const Sides sides = beam->sides[moves[i]];
        const int at = --to->starts[keys[i]];
        const uint32_t tile = moves[i] / 4u, second = by_known ? sides.carried_in : sides.known;
        to->entries[at] = (uint32_t)costs[i] << 16 | moves[i];
        to->lookups[at] = (31 - tile % 32) << 27 | (uint32_t)beam->lanes[sides.carried] << 16 | second << 8 | tile / 32;
    }
}

static void prepare_looks(Beam *beam, const Survey *survey, int place) {
    const BeamLine *line = beam->line;
    const int depth = line->first + place, known = line->side, in = NORTH + WEST - known;
    const BeamStep *step = beam->plan->steps + depth;
    Level *level = beam->levels + place;
    level->backward = level->forward = (Look){0};
    if (place) level->backward = look_at(beam, survey, depth, known, in, place + 1 < line->count && step[1].chained);
    if (step->shadow < 0) return;
    level->forward = look_at(beam, survey, step->shadow, known, in ^ 2, step->shadow_chained);
    if (!place && step->shadow_chained) beam->shadow_start = source_of(beam->plan->steps + step->shadow, in);
}

static void prepare_level(Beam *beam, const Survey *survey, int place) {
    const BeamPlan *plan = beam->plan;
    const int depth = beam->line->first + place, known = beam->line->side, in = NORTH + WEST - known;
    const BeamStep *step = plan->steps + depth;
    Level *level = beam->levels + place;
    level->known = source_of(step, known), level->carried = source_of(step, in);
    level->chained = step->chained;
    for (int broken = EXACT; broken <= BOTH_BROKEN; broken++)
        level->can_break[broken] = !(broken & KNOWN_BROKEN && step->shape >> known & 1) && !(broken & CARRIED_BROKEN && step->shape >> in & 1);
    const int changes[4] = {step->met[known] + step->spent[known], step->met[in] + step->spent[in], step->spent[in ^ 2], step->spent[known ^ 2]};
    level->plain = !step->fixed[EAST] && !step->fixed[SOUTH] && !step->noise && beam->node_stride == USUAL_NODE;
    for (int i = 0; level->plain && i < 4; i++) level->changes[i] = change_by(beam, changes[i]);

    const uint64_t salt = mix(mix(beam->seed) + (uint64_t)depth);
    const int clues[4] = {[EAST] = step->fixed[EAST], [SOUTH] = step->fixed[SOUTH]};
    uint16_t moves[MAX_MOVES];
    int costs[MAX_MOVES], count = 0;
    for (int i = 0; i < survey->n_moves; i++) {
        const int move = survey->moves[i];
        if (beam->shapes[move] != step->shape) continue;
        const int breaks = clue_breaks(plan, move, clues);
        const int noise = ((int)((mix(salt + (uint64_t)move) >> 32) * (uint64_t)step->noise >> 32) + UNIT / 2) / UNIT;
        level->clue_breaks[move] = (uint8_t)breaks, level->noises[move] = (uint16_t)noise;
        costs[count] = noise + move_cost(beam, survey, move, clues), moves[count++] = (uint16_t)move;
    }
    sort_moves(beam, moves, costs, count, 1, &level->by_known);
    sort_moves(beam, moves, costs, count, 0, &level->by_carried);
}

void prepare_line(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    const BeamLine *line = beam->line;
    const int known = line->side, in = NORTH + WEST - known;
    if (line == plan->lines || at_fork(beam) || memcmp(line->credits, line[-1].credits, sizeof line->credits)) revalue(beam);
    Survey survey;
    take_survey(beam, &survey);
    for (int label = 1; label < plan->n_labels; label++) {
        memset(beam->only + label, within(line->mismatch / UNIT, DEAD), sizeof(Vector));
        beam->only[label].costs[beam->lanes[label]] = 0;
    }
    for (int move = 0; move < 4 * plan->n_steps; move++)
        beam->sides[move] = (Sides){(uint8_t)label_of(plan, move, known), (uint8_t)label_of(plan, move, in),
                                    (uint8_t)label_of(plan, move, in ^ 2), (uint8_t)label_of(plan, move, known ^ 2)};
    beam->n_sortings = 0, beam->shadow_start = (Source){0};
    for (int place = 0; place < line->count; place++) prepare_level(beam, &survey, place), prepare_looks(beam, &survey, place);
    for (int place = 0; place < line->n_flank; place++) beam->flank[place] = look_at(beam, &survey, line->flank[place], in, known, line->flank_chained[place]);
}
