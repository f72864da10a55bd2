/* A level's boards, and the kernels that survey them and keep their history.
 *
 * layout.py defines LABELS, SLOTS and the other constants, and mirrors the structs.
 */
enum { NORTH, EAST, SOUTH, WEST };
enum { MADE, SAMPLED, PROBED, GAINS };      /* counters */
enum { SHOWING, MATCHING, POSSIBLE, FREE }; /* a survey's sums */

/* What more than the least a sweep's paths cost, in UNITs, by the lane of the label that they end in. */
typedef union { uchar lanes[LANES]; uchar4 quads[LANES / 4]; uint words[LANES / 4]; } Costs;

typedef struct {
    uint free[8];
    Costs shadow, far;     /* its shadow so far; the cells of its line beyond its stretch */
    int promise;
    uint hash;
    short sight, far_cost; /* in UNITs: its shadow, flank and handicap; the least that those far cells cost */
    ushort breaks, tallies[LABELS];
    uchar frontier[SLOTS];
} Board;

/* A level is stored in planes, each with 16 bytes of every board, so that neighbours' accesses merge. */
enum { PLANES = sizeof(Board) / 16, FRONTIER = (sizeof(Board) - SLOTS) / 4 /* its first word */ };
typedef union { Board board; uint words[4 * PLANES]; } Words;

/* Where a board's earlier moves are, the bin of its rank, and its last TRAIL moves: ten bits each, the newest lowest. */
typedef struct { uint before; short bin; ushort older; ulong moves; } Trail;
enum { DROPPED = -1 }; /* a bin */
#define EMPTY (~0u)    /* in a table of indexes */

typedef struct { uchar labels[4]; uint twin; } Move;

/* What the host decides for one launch. */
typedef struct {
    uint first, end;   /* of the boards, or of the list of samples */
    int listed;
    int floor;         /* boards from lower bins are left out */
    int mode, depth, breaks;
    int base, bar;     /* the rank of bin 0, and the lowest bin that is kept */
    uint cut;          /* in that bin, only hashes up to this are */
    int reach[2];      /* with one break, and two: what a child's rank may be expected to gain on its estimate */
    uint room, most;   /* boards in a plane, and those that the next level may take */
    uint sample_cut, probe_cut, seed;
} Launch;

/* Not `mix`, which is built in: older compilers refuse a function of that name. */
uint stir(uint hash, uint value)
{
    hash = (hash ^ value) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    return hash ^ hash >> 13;
}

int lowest_tile(int word, uint tiles) { return 32 * word + popcount(~tiles & (tiles - 1)); }

#define LOAD(to, planes, room, index) \
    for (int plane = 0; plane < PLANES; plane++) vstore4((planes)[(size_t)plane * (room) + (index)], plane, (to).words)

/* The board that a work-item is to take, or -1. */
int chosen(const Launch *launch, __global const uint *samples, __global const Trail *trails)
{
    const uint place = launch->first + get_global_id(0);
    if (place >= launch->end) return -1;
    const uint index = launch->listed ? samples[place] : place;
    return trails[index].bin < launch->floor ? -1 : index;
}

#define LEVEL const Launch launch, __global const uint4 *boards, __global Trail *trails, __global const uint *samples

/* Of boards with the same free tiles and frontier, drop all but the most promising. Each seat of the table ends up with the best
 * of one such class, whatever the order of arrival. There are more seats than boards. */
__kernel void drop_repeats(LEVEL, volatile __global uint *table, uint seats)
{
    const uint index = launch.first + get_global_id(0);
    if (index >= launch.end) return;
    Words own, rival;
    LOAD(own, boards, launch.room, index);
    uint key = 0;
    for (int w = 0; w < 8; w++) key = stir(key, own.board.free[w]);
    for (int w = FRONTIER; w < 4 * PLANES; w++) key = stir(key, own.words[w]);
    uint seat = mul_hi(key, seats), holder = EMPTY, found;
    while ((found = atomic_cmpxchg(table + seat, holder, index)) != holder) {
        holder = found;
        LOAD(rival, boards, launch.room, holder);
        uint unlike = 0;
        for (int w = 0; w < 8; w++) unlike |= own.board.free[w] ^ rival.board.free[w];
        for (int w = FRONTIER; w < 4 * PLANES; w++) unlike |= own.words[w] ^ rival.words[w];
        if (unlike) {
            seat = (seat + 1) % seats, holder = EMPTY;
        } else if (upsample(rival.board.promise, rival.board.hash) > upsample(own.board.promise, own.board.hash)) {
            holder = index;
            break;
        }
    }
    if (holder != EMPTY) trails[holder].bin = DROPPED;
}

/* Gather the tiles that any board has free. */
__kernel void gather_free(LEVEL, volatile __global uint *tiles)
{
    __local uint found[8];
    for (int w = get_local_id(0); w < 8; w += GROUP) found[w] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int index = chosen(&launch, samples, trails);
    if (index >= 0) {
        uint free[8];
        vstore4(boards[index], 0, free), vstore4(boards[(size_t)launch.room + index], 1, free);
        for (int w = 0; w < 8; w++) atomic_or(found + w, free[w]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    /* Groups spread over many copies of the set, or they would queue for one. */
    for (int w = get_local_id(0); w < 8; w += GROUP) atomic_or(tiles + get_group_id(0) % FREE_COPIES * 8 + w, found[w]);
}

/* Over the boards whose hashes are within `probe_cut`, sum what it costs to show each label and then to match it, and count
 * those that could, and the free tiles' sides that have it. `changes` has those two changes to each label's tally. */
__kernel void survey(LEVEL, __global const Move *moves, __global const int *values, int table, __global const int *changes, __global int *sums)
{
    const int index = chosen(&launch, samples, trails);
    if (index < 0) return;
    Words own;
    LOAD(own, boards, launch.room, index);
    if (stir(own.board.hash, 2) > launch.probe_cut) return;
    for (int w = 0; w < 8; w++)
        for (uint tiles = own.board.free[w]; tiles; tiles &= tiles - 1)
            for (int side = 0; side < 4; side++) atomic_inc(sums + FREE * LABELS + moves[4 * lowest_tile(w, tiles)].labels[side]);
    for (int label = 1; label < LABELS; label++) {
        __global const int *value = values + table + own.board.tallies[label];
        const int shown = value[changes[SHOWING * LABELS + label]], joined = value[changes[MATCHING * LABELS + label]];
        if (*value - joined > 8 * NAT) continue;
        atomic_add(sums + SHOWING * LABELS + label, *value - shown), atomic_add(sums + MATCHING * LABELS + label, shown - joined);
        atomic_inc(sums + POSSIBLE * LABELS + label);
    }
}

/* When the boards' trails are full, the earlier trails that any still descends from are packed for the host... */
__kernel void keep_trails(uint first, uint end, __global const Trail *trails, __global const Trail *earlier,
                          __global uint *moved_to, __global Trail *kept, __global uint *counters)
{
    const uint index = first + get_global_id(0);
    if (index >= end) return;
    const uint before = trails[index].before;
    /* Relatives are mostly neighbours, and one claim is enough. */
    if ((index && trails[index - 1].before == before) || atomic_cmpxchg(moved_to + before, EMPTY, 0) != EMPTY) return;
    const uint place = atomic_inc(counters + MADE);
    kept[place] = earlier[before];
    atomic_xchg(moved_to + before, place);
}

/* ...and each board starts a new one. */
__kernel void start_trails(uint first, uint end, __global Trail *trails, __global Trail *earlier, __global const uint *moved_to)
{
    const uint index = first + get_global_id(0);
    if (index >= end) return;
    Trail trail = trails[index];
    trail.before = moved_to[trail.before];
    earlier[index] = trail;
    trails[index].before = index;
}
