/* A level of the beam. It follows boards.cl, and engines/beam/plan.py defines moves and ranks.
 *
 * Each work-item takes a board into local memory, sweeps it, and lists its likely moves as **offers**. The group then
 * shares out the offers, so that ranking and building keep every work-item busy however few boards have children.
 *
 * Children are appended in whatever order the device finds them. No choice depends on that order: noise, ties
 * and samples all go by a hash of the board's moves. So every device finds the same board.
 */
enum { EXACT, ONE_BREAK, TWO_BREAKS }; /* with the frontier: the classes of move, which are tried in turn */
enum { PROBE, SAMPLE, BUILD };
enum { OFFERS = 4 * GROUP };

/* One cell of a sweep. Its sorting is by the label that the frontier shows it. */
typedef struct {
    int slot, fixed; /* of that label */
    int sorting;
    int from;        /* the lane that meets it is the one of this slot; any, if 0; or CHAINED to the look before */
} Look;

typedef struct {
    int fixed[4], slots[4], spent[4], met[4];
    int known;               /* the side that the frontier meets; the line comes in by the other of north and west */
    int by_known, by_carried; /* its sortings */
    int carries;             /* whether the next cell of its line meets it */
    int last;                /* whether it fills the board, so that only breaks count */
    int noise, values;       /* where its table starts: each tally's ways and credit */
    int opens, handicap;     /* whether it is its line's first; the weight, in 2^-16ths, of its free tiles' prices */
    int shadow_weight, flank_weight;
    int joins_flank;         /* the slot of the label by which the move before has met the flank, or 0 */
    int mismatch, no_fit;
    int shadow, shadow_end, flank, flank_end, far, far_end, near, near_end; /* its sweeps, among the looks. `far` is -1 within a stretch */
} Step;

/* An entry of a sorting: see sortings.py. */
#define TILE(entry) ((entry) & 255)
#define MOVE(entry) (4 * TILE(entry) + ((entry) >> 12 & 3))
#define FROM(entry) ((entry) >> 8 & 15)
#define TO(entry) ((entry) >> 16 & 255)
#define COST(entry) (int)((entry) >> 24)
#define IS_FREE(board, entry) ((board)->free[(entry) >> 5 & 7] >> ((entry) & 31) & 1)

/* One work-item's part of local memory. It is an odd number of words, so that neighbours use different banks. */
typedef struct {
    Words own;
    Costs near, spare; /* the rest of the line, by the label that a move carries on */
    int in_sight, hope; /* what the sweeps take off every child's rank; its promise, less that */
    uint index;
} Desk;

typedef struct {
    __global const Step *step;
    __global const Move *moves;
    __global const int *values;
    __global const uint *starts, *entries;
    __global const uchar *lanes;
} Tables;

#define INLINE static inline __attribute__((always_inline))

/* The moves that show `label` on a sorting's first side start here, by the label on its second. */
INLINE __global const uint *row_of(const Tables *tables, int sorting, int label) { return tables->starts + (sorting * LABELS + label) * (LABELS + 1); }

INLINE void fill(__local Costs *costs, int cost)
{
    for (int i = 0; i < LANES / 4; i++) costs->words[i] = cost * 0x01010101u;
}

/* Take the costs on through some cells, and return what the cheapest path adds. */
INLINE int sweep(const Tables *tables, __global const Look *look, __global const Look *end, __local Desk *desk, __local Costs *costs)
{
    __local const Board *board = &desk->own.board;
    __local uchar *after = desk->spare.lanes;
    const int mismatch = tables->step->mismatch, no_fit = tables->step->no_fit;
    int sum = 0;
    for (; look < end; look++) {
        if (look->from != CHAINED) {
            fill(costs, look->from ? mismatch : 0);
            costs->lanes[tables->lanes[board->frontier[look->from]]] = 0;
        }
        fill(&desk->spare, no_fit);
        int least = no_fit;
        __global const uint *row = row_of(tables, look->sorting, board->frontier[look->slot] | look->fixed);
        for (uint at = row[0], last = row[LABELS]; at < last; at += 4) {
            uint four[4];
            vstore4(((__global const uint4 *)tables->entries)[at / 4], 0, four);
            for (int i = 0; i < 4; i++)
                if (IS_FREE(board, four[i])) {
                    const int cost = costs->lanes[FROM(four[i])] + COST(four[i]);
                    after[TO(four[i])] = min(cost, (int)after[TO(four[i])]);
                    least = min(least, cost);
                }
        }
        for (int i = 0; i < LANES / 4; i++)
            costs->quads[i] = min(as_uchar4(desk->spare.words[i] - least * 0x01010101u), (uchar4)((uchar)mismatch));
        sum += least - USUAL_MOVE;
    }
    return sum;
}

/* A line has credits and prices of its own. */
INLINE void open_line(const Tables *tables, __global const int *earlier, __global const int *prices, __local Board *board)
{
    int gain = 0, stock = 0;
    for (int label = 1; label < LABELS; label++) gain += tables->values[board->tallies[label]] - earlier[board->tallies[label]];
    for (int w = 0; w < 8; w++)
        for (uint tiles = board->free[w]; tiles; tiles &= tiles - 1) stock += prices[lowest_tile(w, tiles)];
    board->promise += gain, board->sight = -(long)stock * tables->step->handicap / (65536 * UNIT);
}

INLINE int bin_of(int rank, int base) { return clamp((rank - base) >> BIN_SHIFT, 0, BINS - 1); }

/* What a move is expected to cost, in UNITs, if it breaks nothing. */
INLINE int estimate_of(__local const Desk *desk, uint entry) { return COST(entry) + desk->near.lanes[FROM(entry)]; }

INLINE int hope_with(const Launch *launch, __local const Desk *desk, int breaks) { return desk->hope + (breaks == ONE_BREAK ? launch->reach[0] : launch->reach[1]); }

/* The label that a step meets on a side, or 0. */
INLINE int met_by(__global const Step *step, __local const Board *board, int side)
{
    return step->fixed[side] | (side == NORTH || side == WEST ? board->frontier[step->slots[side]] : 0);
}

/* Sweep the desk's board, and take the half-edges that its next cell meets off its tallies. */
INLINE void prepare(const Tables *tables, __global const Look *looks, __local Desk *desk)
{
    __global const Step *step = tables->step;
    __local Board *board = &desk->own.board;
    /* The flank's costs wait in the shadow's place, which is free until the line's second step. */
    const int flank = step->joins_flank ? board->shadow.lanes[tables->lanes[board->frontier[step->joins_flank]]]
                                        : sweep(tables, looks + step->flank, looks + step->flank_end, desk, &board->shadow);
    board->sight += flank * step->flank_weight / NAT;
    board->sight += sweep(tables, looks + step->shadow, looks + step->shadow_end, desk, &board->shadow) * step->shadow_weight / NAT;
    if (step->far >= 0) board->far_cost = sweep(tables, looks + step->far, looks + step->far_end, desk, &board->far);
    desk->near = board->far;
    desk->in_sight = UNIT * (board->sight + board->far_cost + sweep(tables, looks + step->near, looks + step->near_end, desk, &desk->near));
    if (!step->carries) fill(&desk->near, 0);
    desk->hope = board->promise - desk->in_sight;
    for (int side = 0; side < 4; side++) {
        __local ushort *tally = board->tallies + met_by(step, board, side);
        board->promise += tables->values[*tally + step->met[side]] - tables->values[*tally];
        *tally += step->met[side];
    }
}

typedef struct {
    __global const Trail *trails;
    __global uint *histogram, *counters, *next_samples;
    __global uint4 *children;
    __global Trail *next_trails;
    int price;
} Outputs;

INLINE __global uchar *byte_of(__global uint4 *planes, uint room, uint offset) { return (__global uchar *)(planes + (size_t)(offset / 16) * room) + offset % 16; }

/* Rank an offer, which is its entry's place and its desk. PROBE sums what ranks gain on estimates, SAMPLE counts children by
 * rank, and BUILD makes those that clear the bar. */
INLINE void consider(const Launch *launch, const Tables *tables, const Outputs *out, __local const Desk *desks, uint offer)
{
    __global const Step *step = tables->step;
    __local const Desk *desk = desks + offer % GROUP;
    __local const Board *board = &desk->own.board;
    const uint entry = tables->entries[offer / GROUP], move = MOVE(entry), hash = stir(board->hash, move);
    const Move made = tables->moves[move];
    int tallies[4], breaks = 0, kind = EXACT, promise = board->promise;
    for (int side = 0; side < 4; side++) {
        const int label = made.labels[side], met = met_by(step, board, side);
        int tally = board->tallies[label];
        for (int other = 0; other < side; other++) tally = made.labels[other] == label ? tallies[other] : tally;
        tallies[side] = tally + step->spent[side];
        promise += tables->values[tallies[side]] - tables->values[tally];
        breaks += met && met != label, kind += met && met != label && (side == NORTH || side == WEST);
    }
    promise -= out->price * breaks + (int)mul_hi(stir(stir(launch->seed, launch->depth), move), (uint)step->noise);
    const int rank = promise - desk->in_sight - UNIT * desk->near.lanes[FROM(entry)];
    /* A break ranks no higher than the bar at which it would be offered, so a sample counts what a build makes. */
    const int hoped = kind ? hope_with(launch, desk, kind) - UNIT * max(estimate_of(desk, entry), USUAL_MOVE) : INT_MAX;
    const int bin = step->last ? BINS - 1 - board->breaks - breaks : bin_of(min(rank, hoped), launch->base);

    if (launch->mode == PROBE) atomic_inc(out->counters + PROBED), atomic_add(out->counters + GAINS, rank - desk->hope + UNIT * estimate_of(desk, entry));
    if (launch->mode == SAMPLE && bin >= launch->bar) atomic_inc(out->histogram + bin);
    if (launch->mode != BUILD || bin < launch->bar || (bin == launch->bar && stir(hash, 0) > launch->cut)) return;

    const uint place = atomic_inc(out->counters + MADE);
    if (place >= launch->most) return;
    if (stir(hash, 1) <= launch->sample_cut) {
        const uint sample = atomic_inc(out->counters + SAMPLED);
        if (sample < MOST_SAMPLES) out->next_samples[sample] = place;
    }
    Trail trail = out->trails[desk->index];
    trail.bin = bin, trail.older = trail.older << 10 | trail.moves >> 54, trail.moves = trail.moves << 10 | move;
    out->next_trails[place] = trail;

    Words child = desk->own;
    child.board.promise = promise, child.board.hash = hash;
    __global uint4 *planes = out->children + place;
    for (int plane = 0; plane < PLANES; plane++) planes[(size_t)plane * launch->room] = vload4(plane, child.words);
    /* Registers cannot be indexed, so the rest is changed where it lies. */
#define CHILD(type, field) *(__global type *)byte_of(planes, launch->room, (__local const uchar *)&board->field - (__local const uchar *)board)
    CHILD(uint, free[move >> 7]) = board->free[move >> 7] ^ 1u << (move >> 2 & 31);
    if (breaks) CHILD(ushort, breaks) = board->breaks + breaks;
    if (made.twin) CHILD(uint, free[made.twin >> 5]) |= 1u << (made.twin & 31);
    for (int side = 0; side < 4; side++) CHILD(ushort, tallies[made.labels[side]]) = tallies[side];
    for (int side = NORTH; side <= WEST; side += WEST - NORTH) /* so that equal frontiers have equal bytes */
        if (step->slots[side] != step->slots[EAST] && step->slots[side] != step->slots[SOUTH]) CHILD(uchar, frontier[step->slots[side]]) = 0;
    for (int side = EAST; side <= SOUTH; side++)
        if (step->slots[side]) CHILD(uchar, frontier[step->slots[side]]) = made.labels[side];
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void expand(LEVEL, __global const Step *steps, __global const Look *looks, __global const Move *moves, __global const int *values, int price,
            __global const uint *starts, __global const uint *entries, __global const uchar *lanes, __global const int *prices,
            __global uint *histogram, __global uint *counters, __global uint4 *children, __global Trail *next_trails, __global uint *next_samples)
{
    __local Desk desks[GROUP];
    __local uint offers[OFFERS], offered;
    __global const Step *step = steps + launch.depth;
    const Tables tables = {step, moves, values + step->values, starts, entries, lanes};
    const Outputs out = {trails, histogram, counters, next_samples, children, next_trails, price};
    __local Desk *desk = desks + get_local_id(0);
    __local Board *board = &desk->own.board;
    const int index = chosen(&launch, samples, trails);
    if (index >= 0) LOAD(desk->own, boards, launch.room, index);
    if (!get_local_id(0)) offered = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (index >= 0 && (launch.mode != PROBE || stir(board->hash, 2) <= launch.probe_cut)) {
        desk->index = index;
        if (step->opens) open_line(&tables, values + step[launch.depth ? -1 : 0].values, prices, board);
        prepare(&tables, looks, desk);
        const int known = met_by(step, board, step->known), carried = met_by(step, board, NORTH + WEST - step->known);
        for (int breaks = EXACT; breaks <= TWO_BREAKS; breaks++) {
            /* Breaks are tried only if a usual move with so many would be kept. */
            const int most = breaks && launch.bar ? (hope_with(&launch, desk, breaks) - launch.base - (launch.bar << BIN_SHIFT)) / UNIT : INT_MAX;
            if (most < USUAL_MOVE || (launch.mode != BUILD && breaks != launch.breaks)) continue;
            for (int i = 0; i < (breaks == TWO_BREAKS ? LABELS : breaks + 1); i++) {
                const bool crossed = breaks == ONE_BREAK && i;
                if (breaks == TWO_BREAKS && i == known) continue;
                __global const uint *row = crossed ? row_of(&tables, step->by_carried, carried) : row_of(&tables, step->by_known, breaks == TWO_BREAKS ? i : known);
                const uint fitting = row[crossed ? known : carried], beyond = row[(crossed ? known : carried) + 1];
                for (uint at = breaks ? row[0] : fitting, end = breaks ? row[LABELS] : beyond; at < end; at++) {
                    const uint entry = entries[at];
                    if (!IS_FREE(board, entry) || estimate_of(desk, entry) > most || (breaks && fitting <= at && at < beyond)) continue;
                    const uint offer = at * GROUP + get_local_id(0), place = atomic_inc(&offered);
                    if (place < OFFERS) offers[place] = offer;
                    else consider(&launch, &tables, &out, desks, offer);
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < min(offered, (uint)OFFERS); i += GROUP) consider(&launch, &tables, &out, desks, offers[i]);
}
