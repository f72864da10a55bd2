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
    int shape, fixed[4], slots[4], spent[4], met[4], choice, noise;
    int fitting, by_north, by_west;  /* where its tile sets start: by both labels, and by each alone */
    int n_watches;
    int values;  /* where its table starts: each tally's ways and credit */
    int watched_slots[WATCHES], watched_sets[WATCHES];
} Step;

/* These mirror engines/beam/kernels/lookahead.h, whose code makes each level's tables on the host. */
enum { MAX_TILES = 256, MAX_LABELS = 128, MAX_SLOTS = 64, WINDOW_SLOTS = 3 };
typedef struct { int free[MAX_TILES], scarcity[MAX_LABELS], counted[MAX_LABELS]; } Survey;
typedef struct { short column, gain; } NextMove;
typedef struct { int slot, steps[2], change; } Pair;
typedef struct {
    int by_move[4 * MAX_TILES], by_slot[WINDOW_SLOTS][MAX_LABELS];
    NextMove next[4 * MAX_TILES];
    int slots[WINDOW_SLOTS], broken, labels;
    Pair pairs[MAX_SLOTS];
} LookaheadIndex;

/* What the host decides for one launch. */
typedef struct {
    uint first, end;   /* of the boards, or of the list of samples */
    int listed;
    int floor;         /* boards below this rank are left out */
    int mode, depth, breaks;
    int base, bar;     /* the rank of bin 0, and the lowest bin that is kept */
    uint cut;          /* in that bin, only hashes up to this are */
    int reach[3];      /* by class: what a board's best move may be expected to gain */
    uint room, sample_cut, probe_cut;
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

int count_fits(const uint *free, __global const TileSet *set)
{
    int fits = 0;
    for (int w = 0; w < 8; w++) fits += popcount(free[w] & set->word[w]);
    return min(fits, MOST_FITS);
}

int lowest_tile(int word, uint tiles) { return 32 * word + popcount(~tiles & (tiles - 1)); }

/* A child's row of the window, at its best fit or its break. `above` and `left` meet the `next` step. */
int window_worth(const uint *free, int taken, __global const TileSet *set, int above, int left, __global const Step *next,
                 __global const Move *moves, __global const LookaheadIndex *ahead, __global const short *row,
                 __global const int *log_fits)
{
    int fits = 0, best = INT_MIN / 2;
    for (int w = 0; w < 8; w++)
        for (uint tiles = free[w] & set->word[w]; tiles; tiles &= tiles - 1) {
            const int tile = lowest_tile(w, tiles);
            if (tile == taken) continue;
            fits++;
            for (int move = 4 * tile; move < 4 * tile + 4; move++)
                if (moves[move].shape == next->shape && moves[move].labels[NORTH] == above && moves[move].labels[WEST] == left)
                    best = max(best, ahead->next[move].gain + row[ahead->next[move].column]);
        }
    return max(best + next[-1].choice * log_fits[min(fits, MOST_FITS)] / NAT, (int)row[ahead->broken]);
}

/* The label that meets a side of the next step, once a move with these labels is made. */
int next_meets(__global const Step *step, __global const Board *board, const int *own, int side)
{
    const int slot = step[1].slots[side];
    if (!slot) return step[1].fixed[side];
    return slot == step->slots[EAST] ? own[EAST] : slot == step->slots[SOUTH] ? own[SOUTH] : board->frontier[slot];
}

/* Sum the boards whose hashes are within `probe_cut`. */
__kernel void survey(const Launch launch, __global const Board *boards, __global const uint *samples,
                     __global const int *scarcity, __global Survey *sums)
{
    const uint index = launch.first + get_global_id(0);
    if (index >= launch.end) return;
    __global const Board *board = boards + (launch.listed ? samples[index] : index);
    if (board->rank < launch.floor || stir(board->hash, 2) > launch.probe_cut) return;
    for (int w = 0; w < 8; w++)
        for (uint tiles = board->free.word[w]; tiles; tiles &= tiles - 1) atomic_inc(sums->free + lowest_tile(w, tiles));
    for (int label = 1; label < LABELS; label++) {
        const int value = scarcity[board->tallies[label]];
        if (value) atomic_add(sums->scarcity + label, value), atomic_inc(sums->counted + label);
    }
}

/* PROBE sums what single breaks gain, SAMPLE counts one class of children by rank, and BUILD makes those that
 * clear the bar. */
__kernel void expand(const Launch launch, __global const Board *boards, __global const uint *samples,
                     __global const Step *steps, __global const Move *moves, __global const TileSet *sets,
                     __global const int *all_values, __global const int *scarcity, __global const int *log_fits,
                     int price, int watchfulness, __global const LookaheadIndex *ahead, __global const short *window,
                     __global const short *dominoes, __global uint *histogram, __global uint *counters,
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
    int looks = 0;
    for (int i = 0; i < step->n_watches; i++) {
        const int label = board->frontier[step->watched_slots[i]];
        const int fits = count_fits(free, sets + step->watched_sets[i] + label);
        looks += watchfulness * (log_fits[fits] + scarcity[board->tallies[label]]) / NAT;
    }
    for (int slot = 1; slot < SLOTS && slot < MAX_SLOTS; slot++)
        if (ahead->pairs[slot].slot && ahead->pairs[slot].change >= 0)
            looks += dominoes[(slot * ahead->labels + board->frontier[ahead->pairs[slot].slot]) * ahead->labels + board->frontier[slot]];
    for (int i = 0; i < WINDOW_SLOTS; i++) window += ahead->by_slot[i][board->frontier[ahead->slots[i]]];
    const int hope = revalued + looks + gain(values, board, labels, changes, 4);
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
                    const int promise = revalued + gain(values, board, labels, changes, 8) - price * breaks;
                    const int above = next_meets(step, board, own, NORTH), left = next_meets(step, board, own, WEST);
                    const int rank = promise + looks + (int)mul_hi(hash, (uint)step->noise)
                                   + window_worth(free, tile, sets + step[1].fitting + above * LABELS + left, above, left, step + 1,
                                                  moves, ahead, window + ahead->by_move[move], log_fits);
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
