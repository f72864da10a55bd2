/* The tables that the kernels read, which are made afresh for each line. */
#include <string.h>

#include "state.h"

enum { SURVEYED = 64, SHOWING = 0, MATCHING = 1 };

/* Sums over some of the roots. */
typedef struct {
    int free[MAX_TILES], halves[MAX_LABELS];
    int costs[2][MAX_LABELS], counted[MAX_LABELS]; /* to show a label and then to match it, over the boards that can */
    uint16_t moves[MAX_MOVES];                     /* whose tiles some root may place */
    int n_moves;
    int excess[2][MAX_LABELS];                     /* of those costs over the usual ones */
} Survey;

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

static Source source_of(const BeamStep *step, int side) { return (Source){step->slots[side], (uint8_t)step->fixed[side]}; }

void prepare_tables(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    beam->price = plan->price / UNIT;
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

static void take_survey(const Beam *beam, Survey *survey) {
    const BeamPlan *plan = beam->plan;
    const Boards *pool = &beam->parents;
    const uint32_t size = pool->count < SURVEYED ? pool->count : SURVEYED;
    memset(survey, 0, sizeof *survey);
    for (uint32_t i = 0; i < size; i++) {
        const Board *board = board_at(beam, pool->places[(uint64_t)i * pool->count / size]);
        for (int tile = 0; tile < plan->n_steps; tile++) survey->free[tile] += has_tile(&board->free, tile);
        for (int label = 1; label < plan->n_labels; label++) {
            const int rim = beam->plan->rim[label], tally = board->tallies[label], joined = cost_of(beam->costs, tally, plan->joined[rim]);
            if (joined > DEAD / 2) continue;
            const int shown = cost_of(beam->costs, tally, plan->shown[rim]);
            survey->costs[SHOWING][label] += shown, survey->costs[MATCHING][label] += joined - shown, survey->counted[label]++;
        }
    }
    TileSet placeable = pool->free;
    for (int tile = 0; tile < plan->n_steps; tile++) { /* a twin comes after the tile that frees it */
        const int twin = plan->tiles[tile].twin;
        if (!has_tile(&placeable, tile)) continue;
        if (twin && !has_tile(&placeable, twin)) flip_tile(&placeable, twin);
        for (int side = 0; side < 4; side++) survey->halves[plan->tiles[tile].labels[side]] += 1 + 4 * survey->free[tile];
    }
    /* Those that are seldom free come last, so they are the ones that a sorting may leave out. */
    for (int quarter = 4; quarter >= 0; quarter--)
        for (int tile = 0; tile < plan->n_steps; tile++)
            if (has_tile(&placeable, tile) && (4 * survey->free[tile] + (int)size - 1) / (int)size == quarter)
                for (int move = 4 * tile; move < 4 * tile + 4; move++) survey->moves[survey->n_moves++] = (uint16_t)move;
}

static int mean_cost(const Survey *survey, int use, int label) { return survey->costs[use][label] / larger(survey->counted[label], 1); }

/* The commonest labels of a kind each lead a lane. Any others join the least common, where false fits are fewest. */
static void assign_lanes(Beam *beam, const Survey *survey, int rim) {
    int labels[MAX_LABELS], count = 0;
    for (int label = 1; label < beam->plan->n_labels; label++) {
        if (beam->plan->rim[label] != rim) continue;
        int at = count++;
        for (; at && survey->halves[labels[at - 1]] < survey->halves[label]; at--) labels[at] = labels[at - 1];
        labels[at] = label;
    }
    for (int at = 0; at < count; at++) beam->lanes[labels[at]] = (uint8_t)(at < LANES ? at : LANES - 1 - at % LANES);
}

/* A label that is out of reach of every board counts as usual. Its cost matters little, since hardly a path can use it. */
static void weigh_labels(Beam *beam, Survey *survey, int rim) {
    const int labels = beam->plan->n_labels;
    for (int use = SHOWING; use <= MATCHING; use++) {
        int sum = 0, halves = 0;
        for (int label = 1; label < labels; label++)
            if (beam->plan->rim[label] == rim && survey->counted[label])
                sum += mean_cost(survey, use, label) * survey->halves[label], halves += survey->halves[label];
        const int usual = sum / larger(halves, 1);
        if (use == MATCHING) beam->usual_match[rim] = usual;
        for (int label = 1; label < labels; label++)
            if (beam->plan->rim[label] == rim && survey->counted[label]) survey->excess[use][label] = mean_cost(survey, use, label) - usual;
    }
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

/* A cell that comes after step `earlier` in a sweep, which may be -1. */
static Look look_at(Beam *beam, const Survey *survey, int depth, int known, int onward, int earlier) {
    const BeamStep *step = beam->plan->steps + depth;
    CellKind kind = {step->shape, known, onward, {0}};
    for (int side = 0; side < 4; side++) kind.clues[side] = side == known ? 0 : step->fixed[side];
    return (Look){sorting_for(beam, survey, kind), earlier >= 0 && step->across[onward ^ 2] == earlier};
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
    const int shadow = step->across[known ^ 2];
    Level *level = beam->levels + place;
    level->backward = level->forward = (Look){0};
    if (place) level->backward = look_at(beam, survey, depth, known, in, place + 1 < line->count ? depth + 1 : -1);
    if (shadow < 0) return;
    level->forward = look_at(beam, survey, shadow, known, in ^ 2, place ? step[-1].across[known ^ 2] : -1);
    const BeamStep *beside = beam->plan->steps + shadow;
    if (!place && beside->slots[in] && beside->across[in] < depth) /* it is in a corner of the frontier */
        beam->shadow_start = source_of(beside, in), level->forward.chained = 1;
}

static void prepare_level(Beam *beam, const Survey *survey, int place) {
    const BeamPlan *plan = beam->plan;
    const int depth = beam->line->first + place, known = beam->line->side, in = NORTH + WEST - known;
    const BeamStep *step = plan->steps + depth;
    Level *level = beam->levels + place;
    level->known = source_of(step, known), level->carried = source_of(step, in);
    level->chained = place && step->across[in] == depth - 1;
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
    if (line == plan->lines || memcmp(line->credits, line[-1].credits, sizeof line->credits)) revalue(beam);
    Survey survey;
    take_survey(beam, &survey);
    for (int rim = 0; rim < 2; rim++) assign_lanes(beam, &survey, rim), weigh_labels(beam, &survey, rim);
    for (int label = 1; label < plan->n_labels; label++) {
        memset(beam->only + label, within(line->mismatch / UNIT, DEAD), sizeof(Vector));
        beam->only[label].costs[beam->lanes[label]] = 0;
    }
    for (int move = 0; move < 4 * plan->n_steps; move++)
        beam->sides[move] = (Sides){(uint8_t)label_of(plan, move, known), (uint8_t)label_of(plan, move, in),
                                    (uint8_t)label_of(plan, move, in ^ 2), (uint8_t)label_of(plan, move, known ^ 2)};
    beam->n_sortings = 0, beam->shadow_start = (Source){0};
    for (int place = 0; place < line->count; place++) prepare_level(beam, &survey, place), prepare_looks(beam, &survey, place);
}
