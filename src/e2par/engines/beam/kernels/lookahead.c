/* Counting ways by dynamic programming. The floats meet only +, *, / and their own bits, in a set order, and never
 * fused. So the tables are the same on every 64-bit machine. gcc takes no pragma for that, and setup.py tells it. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include "lookahead.h"

#include <string.h>

#include "moves.h"

enum {
    WINDOW = 5,          /* cells, at most */
    ENTRIES_A_BOARD = 4, /* so that a narrow level spends little of its time here */
    MAX_AXES = 2 * WINDOW,
    ONE = 127 << 23,     /* the bits of 1.0f. A float's bits are nearly its logarithm */
    LN_2 = 22713,        /* times 2^15 */
    OCTAVES = 20         /* either side of 1, beyond which weights and counts are not told apart */
};
static const float STRAY = 0.15f; /* of a pair's usual count, for the ways round it that have a break */

/* A table over the labels in some slots, with the last varying fastest. */
typedef struct { int count, size, slots[MAX_AXES], rim[MAX_AXES]; } Axes;

typedef struct Workspace {
    const BeamPlan *plan;
    int labels[2];                 /* inside, and along the rim */
    uint8_t rim[MAX_LABELS], places[MAX_LABELS]; /* a label's kind, and its place among those of that kind */
    uint8_t shown[MAX_MOVES][4];
    int8_t shapes[MAX_MOVES];

    const BeamStep *step;          /* whose children are ranked */
    const Survey *survey;
    int scarcity[MAX_LABELS];      /* over the mean of its kind */

    /* One cell's moves whose tiles are free in some board */
    int n_moves, moves[MAX_MOVES], gains[MAX_MOVES], outcomes[MAX_MOVES];
    float weights[MAX_MOVES];

    float *ways, *after, *sums;
    int32_t *offsets;
} Workspace;

/* About exp(rank / temperature). */
static float weight_of(int rank, int temperature) {
    const int32_t bits = ONE + clamped((int64_t)rank * ((int64_t)1 << 38) / (temperature * LN_2), OCTAVES << 23);
    float weight;
    memcpy(&weight, &bits, sizeof weight);
    return weight;
}

/* About scale * log(count), for a scale of up to 4 nats. */
static int rank_of(float count, int scale) {
    int32_t bits;
    memcpy(&bits, &count, sizeof bits);
    return clamped((bits >> 15) - (ONE >> 15), OCTAVES << 8) * (scale * LN_2 >> 7) / (1 << 16);
}

static int along_rim(const BeamStep *step, int side) { return (step->shape >> (side + 1) % 4 | step->shape >> (side + 3) % 4) & 1; }
static int labels_on(const Workspace *work, const BeamStep *step, int side) { return step->shape >> side & 1 ? 1 : work->labels[along_rim(step, side)]; }
static int writes(const BeamStep *step, int slot) { return slot == step->slots[EAST] || slot == step->slots[SOUTH]; }

static void take_survey(Workspace *work, const Survey *survey) {
    int sums[2] = {0}, counts[2] = {0};
    work->survey = survey;
    for (int label = 1; label < work->plan->n_labels; label++)
        if (survey->counted[label]) {
            sums[work->rim[label]] += work->scarcity[label] = survey->scarcity[label] / survey->counted[label];
            counts[work->rim[label]]++;
        }
    for (int label = 1; label < work->plan->n_labels; label++)
        work->scarcity[label] = survey->counted[label] ? work->scarcity[label] - sums[work->rim[label]] / counts[work->rim[label]] : 0;
}

/* Weigh a cell's moves by what they would add to a board's promise. A join adds its colour's scarcity: the credit
 * when its first half is laid, and the rest with its second. */
static void weigh_moves(Workspace *work, const BeamStep *cell, int temperature) {
    const int *credits = work->step->credits;
    int shares[4];
    for (int side = 0; side < 4; side++) {
        const int rim = along_rim(cell, side), credit = credits[rim ? RIM_CREDIT : FRONTIER_CREDIT];
        if (!cell->slots[side]) shares[side] = 0;
        else if (side == EAST || side == SOUTH) shares[side] = cell->spent[side] ? credit : 0;
        else shares[side] = NAT - (rim || !cell->shape ? credit : 0);
    }
    work->n_moves = 0;
    for (int move = 0; move < 4 * work->plan->n_steps; move++) {
        if (work->shapes[move] != cell->shape) continue;
        const uint8_t *shown = work->shown[move];
        int gain = 0;
        for (int side = 0; side < 4; side++) gain += shares[side] * work->scarcity[shown[side]];
        work->gains[move] = gain = gain / NAT - clue_breaks(cell, shown) * work->plan->price;
        if (!work->survey->free[move / 4]) continue;
        work->weights[move] = (float)work->survey->free[move / 4] * weight_of(gain, temperature);
        work->moves[work->n_moves++] = move;
    }
}

static void add_axis(const Workspace *work, Axes *axes, int slot, int rim) {
    axes->slots[axes->count] = slot, axes->rim[axes->count++] = rim;
    axes->size = clamped((int64_t)axes->size * work->labels[rim], 2 * MOST_ENTRIES);
}

/* Those of the axes that a cell does not write; and before them, if it is `met`, the slots that it reads. */
static Axes axes_before(const Workspace *work, const BeamStep *cell, const Axes *after, int met) {
    Axes axes = {.size = 1};
    for (int side = NORTH; met && side <= WEST; side += WEST - NORTH)
        if (cell->slots[side]) add_axis(work, &axes, cell->slots[side], along_rim(cell, side));
    for (int i = 0; i < after->count; i++)
        if (!writes(cell, after->slots[i])) add_axis(work, &axes, after->slots[i], after->rim[i]);
    return axes;
}

static int most_entries(uint32_t width) { return clamped((int64_t)ENTRIES_A_BOARD * width, MOST_ENTRIES); }

/* The kernel keeps a column in a byte, and has room for so many of the parent's slots. */
static int window_fits(const Workspace *work, const BeamStep *last) {
    const BeamStep *step = work->step;
    Axes axes = {.size = 1};
    for (const BeamStep *cell = last; cell > step + 1; cell--)
        if ((axes = axes_before(work, cell, &axes, 1)).size > most_entries(step->width)) return 0;
    const Axes rest = axes_before(work, step + 1, &axes, 0);
    return axes.size / rest.size <= (int)UINT8_MAX && axes_before(work, step, &rest, 0).count <= WINDOW_SLOTS;
}

static void add_scaled(float *RESTRICT to, const float *RESTRICT from, float scale, int count) {
    for (int i = 0; i < count; i++) to[i] += scale * from[i];
}

/* A move's **outcome** is what it writes to the axes of `ways`. Copy `ways` into `after`, as a row of `rest` entries
 * for each outcome, and add a row of their sum over the weighed moves. Return how many outcomes there are. */
static int split_by_outcome(Workspace *work, const BeamStep *cell, const Axes *axes, int rest) {
    int sizes[4] = {1, 1, 1, 1}, strides[4] = {0}, filled = 1;
    work->offsets[0] = 0;
    for (int i = axes->count - 1, stride = 1; i >= 0; stride *= work->labels[axes->rim[i--]]) {
        const int size = work->labels[axes->rim[i]], side = axes->slots[i] == cell->slots[EAST] ? EAST : SOUTH;
        if (writes(cell, axes->slots[i])) sizes[side] = size, strides[side] = stride;
        else {
            for (int at = filled; at < filled * size; at++) work->offsets[at] = work->offsets[at - filled] + stride;
            filled *= size;
        }
    }
    const int outcomes = sizes[EAST] * sizes[SOUTH];
    memset(work->sums, 0, (size_t)outcomes * sizeof *work->sums);
    for (int move = 0; move < 4 * work->plan->n_steps; move++) {
        const uint8_t *shown = work->shown[move];
        work->outcomes[move] = (sizes[EAST] > 1) * work->places[shown[EAST]] * sizes[SOUTH] + (sizes[SOUTH] > 1) * work->places[shown[SOUTH]];
    }
    for (int i = 0; i < work->n_moves; i++) work->sums[work->outcomes[work->moves[i]]] += work->weights[work->moves[i]];

    float *total = memset(work->after + outcomes * rest, 0, (size_t)rest * sizeof *total);
    for (int outcome = 0; outcome < outcomes; outcome++) {
        const float *from = work->ways + outcome / sizes[SOUTH] * strides[EAST] + outcome % sizes[SOUTH] * strides[SOUTH];
        float *row = work->after + outcome * rest;
        for (int at = 0; at < rest; at++) row[at] = from[work->offsets[at]];
        add_scaled(total, row, work->sums[outcome], rest);
    }
    return outcomes;
}

/* Extend `ways` back over one more cell. Its mean stays near 1. */
static Axes count_ways(Workspace *work, const BeamStep *cell, const Axes *after) {
    const Axes before = axes_before(work, cell, after, 1);
    const int rest = axes_before(work, cell, after, 0).size, temperature = work->step->temperature;
    const int wests = cell->slots[WEST] ? labels_on(work, cell, WEST) : 1, keys = labels_on(work, cell, NORTH) * labels_on(work, cell, WEST);
    weigh_moves(work, cell, temperature);
    const int outcomes = split_by_outcome(work, cell, after, rest);
    float sum = weight_of(-OCTAVES * NAT, NAT); /* never 0 */
    for (int outcome = 0; outcome < outcomes; outcome++) sum += work->sums[outcome];

    const float breaking = weight_of(-work->step->dead, temperature) / sum, fitting = (float)keys / sum;
    for (int at = 0; at < rest; at++) work->ways[at] = breaking * work->after[outcomes * rest + at];
    for (int at = rest; at < before.size; at *= 2)
        memcpy(work->ways + at, work->ways, (size_t)(at < before.size - at ? at : before.size - at) * sizeof *work->ways);
    for (int i = 0; i < work->n_moves; i++) {
        const int move = work->moves[i];
        const uint8_t *shown = work->shown[move];
        if (misses_clue(cell, shown, NORTH) || misses_clue(cell, shown, WEST)) continue;
        const int key = (cell->slots[NORTH] ? work->places[shown[NORTH]] * wests : 0) + (cell->slots[WEST] ? work->places[shown[WEST]] : 0);
        add_scaled(work->ways + key * rest, work->after + work->outcomes[move] * rest, fitting * work->weights[move], rest);
    }
    return before;
}

/* Say where a child's row is. The rows are laid out over these axes. */
static void index_window(Lookahead *ahead, const Axes *axes) {
    const Workspace *work = ahead->workspace;
    const BeamStep *step = work->step;
    for (int i = axes->count - 1, stride = ahead->index.broken + 1, slots = 0; i >= 0; stride *= work->labels[axes->rim[i--]]) {
        const int slot = axes->slots[i], side = slot == step->slots[EAST] ? EAST : SOUTH;
        if (writes(step, slot))
            for (int move = 0; move < 4 * work->plan->n_steps; move++)
                ahead->index.by_move[move] += (work->shapes[move] == step->shape) * stride * work->places[work->shown[move][side]];
        else {
            for (int label = 0; label < work->plan->n_labels; label++)
                ahead->index.by_slot[slots][label] = (work->rim[label] == axes->rim[i]) * stride * work->places[label];
            ahead->index.slots[slots++] = slot;
        }
    }
}

/* The kernel sees which tiles fit the first cell, so only the others are counted here. */
static void make_window(Lookahead *ahead, const BeamStep *last) {
    Workspace *work = ahead->workspace;
    const BeamStep *step = work->step, *first = step + 1;
    Axes axes = {.size = 1};
    work->ways[0] = 1;
    for (const BeamStep *cell = last; cell > first; cell--) axes = count_ways(work, cell, &axes);

    const Axes rest = axes_before(work, first, &axes, 0);
    weigh_moves(work, first, step->temperature);
    const int broken = ahead->index.broken = split_by_outcome(work, first, &axes, rest.size);
    const int scale = clamped(step->lookahead * step->temperature / NAT, 4 * NAT);
    int surveyed = 0;
    for (int tile = 0; tile < work->plan->n_steps; tile++) surveyed += work->survey->free[tile];
    const int left = work->plan->n_steps - (int)(step - work->plan->steps), boards = surveyed > left ? surveyed / left : 1;
    const int keys = labels_on(work, first, NORTH) * labels_on(work, first, WEST);
    const float mean = 1 / ((float)keys * (float)boards);

    for (int at = 0; at < rest.size; at++) {
        int16_t *row = ahead->window + at * (broken + 1);
        for (int column = 0; column < broken; column++) row[column] = (int16_t)rank_of(work->after[column * rest.size + at], scale);
        row[broken] = (int16_t)(rank_of(mean * work->after[broken * rest.size + at], scale) - step->dead);
    }
    ahead->entries = rest.size * (broken + 1);
    for (int move = 0; move < 4 * work->plan->n_steps; move++)
        if (work->shapes[move] == first->shape)
            ahead->index.next[move] = (NextMove){(int16_t)work->outcomes[move], (int16_t)(work->gains[move] * step->lookahead / NAT)};
    index_window(ahead, &rest);
}

/* Sum a cell's weights by the labels on two sides, into `table`. */
static void sum_by_labels(Workspace *work, const BeamStep *cell, int row, int column, float *table) {
    const int labels = work->plan->n_labels;
    weigh_moves(work, cell, NAT);
    memset(table, 0, (size_t)(labels * labels) * sizeof *table);
    for (int i = 0; i < work->n_moves; i++) {
        const uint8_t *shown = work->shown[work->moves[i]];
        if (!misses_clue(cell, shown, NORTH) && !misses_clue(cell, shown, WEST)) table[shown[row] * labels + shown[column]] += work->weights[work->moves[i]];
    }
}

/* The promise already has each label's own count, so only the excess over their product is new. */
static void count_dominoes(Workspace *work, const Pair *pair, int side, int16_t *values) {
    const int labels = work->plan->n_labels, along = NORTH + WEST - side;
    float *first = work->ways, *second = work->after, *counts = work->sums, rows[MAX_LABELS] = {0}, columns[MAX_LABELS] = {0}, total = 0;
    sum_by_labels(work, work->plan->steps + pair->steps[0], side, along ^ 2, first);
    sum_by_labels(work, work->plan->steps + pair->steps[1], along, side, second);
    memset(counts, 0, (size_t)(labels * labels) * sizeof *counts);
    for (int at = 0; at < labels * labels; at++)
        if (first[at] > 0) add_scaled(counts + at / labels * labels, second + at % labels * labels, first[at], labels);
    for (int at = 0; at < labels * labels; at++) rows[at / labels] += counts[at], columns[at % labels] += counts[at], total += counts[at];
    for (int at = 0; at < labels * labels; at++) {
        const float row = rows[at / labels], column = columns[at % labels];
        const float excess = row > 0 && column > 0 ? counts[at] / row * (total / column) : 1;
        values[at] = (int16_t)rank_of((1 - STRAY) * excess + STRAY, clamped(work->step->dominoes, NAT));
    }
}

/* A pair counts from when its labels are in the parents, until the window holds it or its first cell is filled. */
static void update_pairs(Lookahead *ahead, int depth, int last) {
    const BeamPlan *plan = ahead->workspace->plan;
    for (Pair *pair = ahead->index.pairs; pair < ahead->index.pairs + MAX_SLOTS; pair++) {
        if (pair->change < 0) pair->slot = 0;
        pair->change = -(pair->slot && (pair->steps[0] <= depth || pair->steps[1] <= last));
    }
    for (int side = NORTH; depth && side <= WEST; side += WEST - NORTH) {
        const int slot = plan->steps[depth - 1].slots[side ^ 2], along = NORTH + WEST - side;
        if (!slot || slot >= MAX_SLOTS) continue;
        int later = depth;
        while (plan->steps[later].slots[side] != slot) later++;
        const int between = plan->steps[later].slots[along];
        int earlier = later - 1;
        while (between && plan->steps[earlier].slots[along ^ 2] != between) earlier--;
        if (!between || earlier <= depth || later <= last || !plan->steps[earlier].slots[side]) continue;
        ahead->index.pairs[slot] = (Pair){plan->steps[earlier].slots[side], {earlier, later}, 1};
        count_dominoes(ahead->workspace, ahead->index.pairs + slot, side, ahead->dominoes + slot * plan->n_labels * plan->n_labels);
    }
}

void look_ahead(Lookahead *ahead, int depth, const Survey *survey) {
    Workspace *work = ahead->workspace;
    const BeamStep *steps = work->plan->steps;
    work->step = steps + depth;
    take_survey(work, survey);
    memset(&ahead->index, 0, offsetof(LookaheadIndex, labels));
    ahead->window[0] = 0, ahead->entries = 1;
    int last = depth;
    while (last + 1 < work->plan->n_steps && last < depth + WINDOW && window_fits(work, steps + last + 1)) last++;
    if (last > depth) make_window(ahead, steps + last);
    update_pairs(ahead, depth, last);
}

/* Of the largest table, which is a window's or a pair's. */
static size_t room_for(const BeamPlan *plan) {
    int room = plan->n_labels * plan->n_labels;
    for (int depth = 0; depth < plan->n_steps; depth++)
        if (most_entries(plan->steps[depth].width) > room) room = most_entries(plan->steps[depth].width);
    return (size_t)room;
}

uint64_t lookahead_bytes(const BeamPlan *plan) {
    const size_t room = room_for(plan), squared = (size_t)(plan->n_labels * plan->n_labels);
    return sizeof(Lookahead) + sizeof(Workspace) + (3 * room + squared) * sizeof(float) + room * sizeof(int32_t)
         + (2 * room + (size_t)plan->n_slots * squared) * sizeof(int16_t);
}

Lookahead *lookahead_new(const BeamPlan *plan, void *memory) {
    const size_t room = room_for(plan);
    Lookahead *ahead = memset(memory, 0, (size_t)lookahead_bytes(plan));
    Workspace *work = ahead->workspace = (Workspace *)(ahead + 1);
    work->plan = plan, ahead->index.labels = plan->n_labels;
    work->ways = (float *)(work + 1), work->after = work->ways + room, work->sums = work->after + 2 * room;
    work->offsets = (int32_t *)(work->sums + plan->n_labels * plan->n_labels);
    ahead->window = (int16_t *)(work->offsets + room), ahead->dominoes = ahead->window + 2 * room;

    uint8_t on_tiles[MAX_LABELS] = {0};
    for (int move = 0; move < 4 * plan->n_steps; move++) {
        uint8_t *shown = work->shown[move];
        for (int side = 0; side < 4; side++) shown[side] = (uint8_t)label_of(plan, move, side);
        work->shapes[move] = (int8_t)shape_of(plan->tiles + move / 4, move % 4);
        const int label = shown[NORTH];
        if (!label || on_tiles[label]) continue;
        on_tiles[label] = 1, work->rim[label] = !shown[EAST] || !shown[WEST];
        work->places[label] = (uint8_t)work->labels[work->rim[label]]++;
    }
    return ahead;
}
