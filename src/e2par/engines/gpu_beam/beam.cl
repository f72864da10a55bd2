/* A level of the beam, with a work-item for each board. engines/beam/plan.py defines moves and ranks.
 *
 * Children are appended in whatever order the device finds them. No choice depends on that order: noise, ties
 * and samples all go by a hash of the board's moves. So every device finds the same board.
 *
 * tables.py defines LABELS, SLOTS and the other constants, and mirrors the structs.
 */
enum { NORTH, EAST, SOUTH, WEST };
enum { EXACT, ONE_BREAK, MORE_BREAKS };  /* the classes of move, which are tried in turn */
enum { PROBE, SAMPLE, BUILD };
enum { MADE, SAMPLED, PROBED, GAINS };   /* counters */

typedef struct { uint word[8]; } TileSet;
typedef struct { uint before; ushort moves[TRAIL]; } Trail;  /* the last moves, and where the earlier ones are */
typedef struct {
    TileSet free;
    int promise, rank;
    uint hash, breaks;
    Trail trail;
    ushort tallies[LABELS];
    uchar frontier[SLOTS];
} Board;
typedef struct { uchar labels[4]; ushort shape, twin; } Move;
typedef struct {
    int shape, fixed[4], slots[4], spent[4], met[4], noise;
    int fitting, by_north, by_west;  /* where its tile sets start: by both labels, and by each alone */
    int values;  /* where its table starts: each tally's ways and credit */
    int shadow_weight, mismatch, no_fit;
    int handicap;  /* its weight, times the cells of its line */
    int shadows, shadows_end, ahead, ahead_end;  /* its two sweeps, among the looks */
    int carried;  /* the side by which a move leads into the second */
} Step;

/* One cell of a sweep, which passes a label from one side to the side `onward`. */
typedef struct {
    int slot, fixed;  /* of the label that the frontier shows it */
    int starts;       /* where its moves' lists start, by that label */
    int onward, clues[4];
    int from;         /* the slot that meets it, 0 if it takes any label, or CHAINED to the look before */
} Look;
enum { CHAINED = -1, SHOWING = 0, MATCHING = 1, POSSIBLE = 2, FREE = 3 };

/* What the host decides for one launch. */
typedef struct {
    uint first, end;   /* of the boards, or of the list of samples */
    int listed;
    int floor;         /* boards below this rank are left out */
    int mode, depth, breaks;
    int base, bar;     /* the rank of bin 0, and the lowest bin that is kept */
    uint cut;          /* in that bin, only hashes up to this are */
    int reach[3];      /* by class: what a board's best move may be expected to gain */
    uint room, sample_cut, probe_cut, seed;
} Launch;

/* Not `mix`, which is built in: older compilers refuse a function of that name. */
uint stir(uint hash, uint value)
{
    hash = (hash ^ value) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    return hash ^ hash >> 13;
}

int bin_of(int rank, int base) { return clamp((rank - base) >> BIN_SHIFT, 0, BINS - 1); }

/* A move changes eight tallies at most: those that the step meets, and its own. They may share labels. */
int changed(__global const Board *board, const int *labels, const int *changes, int n, int label)
{
    int tally = board->tallies[label];
    for (int i = 0; i < n; i++) tally += labels[i] == label ? changes[i] : 0;
    return tally;
}

int gain(__global const int *values, __global const Board *board, const int *labels, const int *changes, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        bool first = true;
        for (int k = 0; k < i; k++) first &= labels[k] != labels[i];
        if (first) sum += values[changed(board, labels, changes, n, labels[i])] - values[board->tallies[labels[i]]];
    }
    return sum;
}

int lowest_tile(int word, uint tiles) { return 32 * word + popcount(~tiles & (tiles - 1)); }

/* Return what the cheapest way to fill some cells costs, and leave what more it costs to end in each label. */
int sweep(__global const Look *look, __global const Look *end, __global const Step *step, __global const Board *board, const uint *free,
          __global const Move *moves, __global const ushort *lists, __global const short *excess, int price, short *costs)
{
    int sum = 0;
    for (int label = 0; label < LABELS; label++) costs[label] = 0;
    for (; look < end; look++) {
        short after[LABELS];
        for (int label = 0; label < LABELS; label++) {
            after[label] = step->no_fit;
            if (look->from != CHAINED) costs[label] = look->from && label != board->frontier[look->from] ? step->mismatch : 0;
        }
        int least = step->no_fit;
        __global const ushort *start = lists + look->starts + (board->frontier[look->slot] | look->fixed);
        for (int at = start[0]; at < start[1]; at++) {
            const int move = lists[at];
            if (!(free[move >> 7] >> (move >> 2 & 31) & 1)) continue;
            __global const uchar *labels = moves[move].labels;
            int cost = costs[labels[look->onward ^ 2]];
            for (int side = 0; side < 4; side++)
                if (look->clues[side]) cost += look->clues[side] == labels[side] ? 0 : price;
                else cost += excess[(side == EAST || side == SOUTH ? SHOWING : MATCHING) * LABELS + labels[side]];
            after[labels[look->onward]] = min(cost, (int)after[labels[look->onward]]);
            least = min(least, cost);
        }
        for (int label = 0; label < LABELS; label++) costs[label] = min(after[label] - least, step->mismatch);
        sum += least;
    }
    return sum;
}

/* The mean excess of a board's free tiles, with their twins, in 16ths. */
int stock_cost(const uint *free, __global const Move *moves, __global const short *excess)
{
    int sum = 0, tiles = 0;
    for (int w = 0; w < 8; w++)
        for (uint bits = free[w]; bits; bits &= bits - 1) {
            int tile = lowest_tile(w, bits);
            do {
                __global const uchar *labels = moves[4 * tile].labels;
                for (int side = 0; side < 4; side++) sum += excess[SHOWING * LABELS + labels[side]] + excess[MATCHING * LABELS + labels[side]];
                tiles++;
            } while ((tile = moves[4 * tile].twin));
        }
    return sum * 16 / (2 * tiles);
}

/* Over the boards whose hashes are within `probe_cut`, sum what it costs to show each label and then to match it, and count
 * those that could, and the free tiles' sides that have it. `changes` has those two changes to each label's tally. */
__kernel void survey(const Launch launch, __global const Board *boards, __global const uint *samples, __global const Step *steps,
                     __global const Move *moves, __global const int *all_values, __global const int *changes, __global int *sums)
{
    const uint index = launch.first + get_global_id(0);
    if (index >= launch.end) return;
    __global const Board *board = boards + (launch.listed ? samples[index] : index);
    if (board->rank < launch.floor || stir(board->hash, 2) > launch.probe_cut) return;
    for (int w = 0; w < 8; w++)
        for (uint tiles = board->free.word[w]; tiles; tiles &= tiles - 1)
            for (int side = 0; side < 4; side++) atomic_inc(sums + FREE * LABELS + moves[4 * lowest_tile(w, tiles)].labels[side]);
    for (int label = 1; label < LABELS; label++) {
        __global const int *value = all_values + steps[launch.depth].values + board->tallies[label];
        const int shown = value[changes[SHOWING * LABELS + label]], joined = value[changes[MATCHING * LABELS + label]];
        if (*value - joined > 8 * NAT) continue;
        atomic_add(sums + SHOWING * LABELS + label, *value - shown), atomic_add(sums + MATCHING * LABELS + label, shown - joined);
        atomic_inc(sums + POSSIBLE * LABELS + label);
    }
}

/* PROBE sums what single breaks gain, SAMPLE counts one class of children by rank, and BUILD makes those that
 * clear the bar. */
__kernel void expand(const Launch launch, __global const Board *boards, __global const uint *samples,
                     __global const Step *steps, __global const Move *moves, __global const TileSet *sets,
                     __global const int *all_values, __global const Look *looks, __global const ushort *lists,
                     int price, __global const short *excess, __global uint *histogram, __global uint *counters,
                     __global Board *children, __global uint *next_samples)
{
    const uint index = launch.first + get_global_id(0);
    if (index >= launch.end) return;
    __global const Board *board = boards + (launch.listed ? samples[index] : index);
    if (board->rank < launch.floor || (launch.mode == PROBE && stir(board->hash, 2) > launch.probe_cut)) return;
    __global const Step *step = steps + launch.depth;

    /* The board was valued by the step before, whose credits may differ. */
    __global const int *values = all_values + step->values, *earlier = all_values + steps[max(launch.depth - 1, 0)].values;
    int revalued = board->promise;
    for (int label = 1; values != earlier && label < LABELS; label++)
        revalued += values[board->tallies[label]] - earlier[board->tallies[label]];

    uint free[8];
    int labels[8], changes[8], *own = labels + 4;
    for (int w = 0; w < 8; w++) free[w] = board->free.word[w];
    for (int side = 0; side < 4; side++) {
        labels[side] = step->fixed[side] | (side == NORTH || side == WEST ? board->frontier[step->slots[side]] : 0);
        changes[side] = step->met[side], changes[4 + side] = step->spent[side];
    }
    short ahead[LABELS];
    const int shadows = sweep(looks + step->shadows, looks + step->shadows_end, step, board, free, moves, lists, excess, price, ahead);
    const int rest = sweep(looks + step->ahead, looks + step->ahead_end, step, board, free, moves, lists, excess, price, ahead);
    const int in_sight = shadows * step->shadow_weight / NAT + rest - (int)((long)stock_cost(free, moves, excess) * step->handicap / (16 * NAT));
    const int hope = revalued - in_sight + gain(values, board, labels, changes, 4);
    __global const TileSet *exact = sets + step->fitting + labels[NORTH] * LABELS + labels[WEST];
    __global const TileSet *north = sets + step->by_north + labels[NORTH], *west = sets + step->by_west + labels[WEST];

    int best = INT_MIN;
    const int last = launch.mode == BUILD ? MORE_BREAKS : launch.breaks;
    for (int kind = launch.breaks; kind <= last; kind++) {
        if (kind != EXACT && bin_of(hope + launch.reach[kind], launch.base) < launch.bar) continue;
        for (int w = 0; w < 8; w++) {
            uint tiles = board->free.word[w];
            tiles &= kind == EXACT ? exact->word[w] : kind == ONE_BREAK ? north->word[w] | west->word[w] : ~0u;
            for (; tiles; tiles &= tiles - 1) {
                const int tile = lowest_tile(w, tiles);
                for (int move = 4 * tile; move < 4 * tile + 4; move++) {
                    int breaks = 0;
                    for (int side = 0; side < 4; side++) {
                        own[side] = moves[move].labels[side];
                        breaks += labels[side] && labels[side] != own[side];
                    }
                    if (moves[move].shape != step->shape || min(breaks, (int)MORE_BREAKS) != kind) continue;

                    const uint hash = stir(board->hash, move);
                    const int noise = (int)mul_hi(stir(stir(launch.seed, launch.depth), move), (uint)step->noise);
                    const int promise = revalued + gain(values, board, labels, changes, 8) - price * breaks - noise;
                    const int rank = promise - in_sight - (step->slots[step->carried] ? ahead[own[step->carried]] : 0);
                    const int bin = bin_of(rank, launch.base);
                    best = max(best, rank);
                    if (launch.mode == SAMPLE && bin >= launch.bar) atomic_inc(histogram + bin);
                    if (launch.mode != BUILD || bin < launch.bar || (bin == launch.bar && stir(hash, 0) > launch.cut)) continue;

                    const uint place = atomic_inc(counters + MADE);
                    if (place >= launch.room) continue;
                    if (stir(hash, 1) <= launch.sample_cut) {
                        const uint sample = atomic_inc(counters + SAMPLED);
                        if (sample < MOST_SAMPLES) next_samples[sample] = place;
                    }
                    __global Board *child = children + place;
                    const int twin = moves[move].twin;
                    *child = *board;
                    child->free.word[w] ^= 1u << (tile & 31);
                    if (twin) child->free.word[twin >> 5] |= 1u << (twin & 31);
                    child->promise = promise, child->rank = rank, child->hash = hash, child->breaks += breaks;
                    child->trail.moves[launch.depth % TRAIL] = move;
                    for (int i = 0; i < 8; i++) child->tallies[labels[i]] = changed(board, labels, changes, 8, labels[i]);
                    if (step->slots[EAST]) child->frontier[step->slots[EAST]] = own[EAST];
                    if (step->slots[SOUTH]) child->frontier[step->slots[SOUTH]] = own[SOUTH];
                }
            }
        }
    }
    if (launch.mode == PROBE && best > INT_MIN) atomic_inc(counters + PROBED), atomic_add(counters + GAINS, best - hope);
}

/* When the boards' trails are full, the earlier trails that any still descends from are packed for the host... */
__kernel void keep_trails(uint first, uint end, __global const Board *boards, __global const Trail *trails,
                          __global uint *moved_to, __global Trail *kept, __global uint *counters)
{
    const uint index = first + get_global_id(0);
    if (index >= end) return;
    const uint before = boards[index].trail.before;
    if (atomic_cmpxchg(moved_to + before, ~0u, 0) != ~0u) return;
    const uint place = atomic_inc(counters + MADE);
    kept[place] = trails[before];
    atomic_xchg(moved_to + before, place);
}

/* ...and each board starts a new one. */
__kernel void start_trails(uint first, uint end, __global Board *boards, __global Trail *trails,
                           __global const uint *moved_to)
{
    const uint index = first + get_global_id(0);
    if (index >= end) return;
    trails[index] = boards[index].trail;
    trails[index].before = moved_to[boards[index].trail.before];
    boards[index].trail.before = index;
}
