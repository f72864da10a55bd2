/* What a line's roots have in common. A sample of them sets the labels' lanes and average costs. */
#include "state.h"

enum { SURVEYED = 64 };

static void sample_roots(const Beam *beam, Survey *survey) {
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

/* A free tile stands for its later twins too. */
static void weigh_stocks(Beam *beam, const Survey *survey) {
    int costs[MAX_TILES] = {0};
    for (int tile = beam->plan->n_steps; tile--;) {
        const BeamTile *each = beam->plan->tiles + tile;
        if (each->twin) costs[tile] = costs[each->twin];
        for (int side = 0; side < 4; side++) costs[tile] += survey->excess[SHOWING][each->labels[side]] + survey->excess[MATCHING][each->labels[side]];
    }
    for (size_t byte = 0; byte < sizeof(TileSet); byte++)
        for (int bit = 0; bit < 8; bit++)
            for (int lower = 0; lower < 1 << bit; lower++) beam->stock_costs[byte][1 << bit | lower] = beam->stock_costs[byte][lower] + costs[8 * byte + (size_t)bit];
}

void take_survey(Beam *beam, Survey *survey) {
    sample_roots(beam, survey);
    for (int rim = 0; rim < 2; rim++) assign_lanes(beam, survey, rim), weigh_labels(beam, survey, rim);
    weigh_stocks(beam, survey);
}
