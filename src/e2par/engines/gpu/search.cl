/* One plain backtracker on each work-item. OpenCL 1.2.
 *
 * A job is a board, and stands for all that lies below it. A work-item takes one, exhausts it and takes the next.
 * A launch of `search` is a bounded number of rounds; each work-item then saves its job as it stands, and goes
 * on with it in the next. Between two of those, `share` breaks pieces off long jobs and leaves them in a pool.
 * No work-item ever waits for another, and within a launch none reads a job that another wrote.
 *
 * structs.py mirrors the structs, and tables.py explains the tables. The host defines LAUNCHES and RECEIPTS, and:
 *   SCAN          every cell meets only the cell just before it and one other, as in a fill by rows
 *   LOCAL_TABLES  the tables fit in local memory
 */

/* Jobs lie `stride` bytes apart, which leaves room for only as much of a path as the cap allows. */
typedef struct {
    uint depth;       /* tiles on the board */
    uint index;       /* the next candidate to try. 0: none is left, or in a fresh job, none has been tried */
    uint floor;       /* the choices at lesser depths are other jobs' */
    uint made;        /* placements since it was taken or last shared */
    uint used[8];
    ushort path[256]; /* the candidate at each depth */
} Job;

typedef struct {
    uint stride;
    uint base, cap;   /* a stack has a row for each depth from `base` on. No board on it has `cap` tiles */
    uint words;       /* of a used set */
    uint colours;
    uint n_candidates, n_buckets; /* that those depths need */
    uint ring_size, pool_size, deep_size;
} Shape;

typedef struct { int pieces; uint taken; } Queues; /* pieces in the pool; fresh jobs taken, modulo 2^32 */

/* The host bounds work-items times rounds below 2^32, so nothing here can wrap. */
typedef struct {
    uint idle;        /* work-items that ran out of work */
    uint running, resident; /* groups: now, and the most at once */
    uint made;        /* counted apart from `counts`, as a check on them */
    uint counts[256]; /* placements by row */
} Tally;

/* What a burst of launches did. It starts as zeros. */
typedef struct {
    uint deep;        /* boards that reached the cap, in `boards` from slot 256 on */
    uint deepest;     /* tiles on a record board, if there was one, in slot `deepest - 1` */
    uint busy;        /* work-items that hold a job at the end */
    uint pieces, taken;
    uint padding[3];
    Tally tallies[LAUNCHES];
    Job receipts[RECEIPTS]; /* fresh jobs that were done whole, for the host to recount */
} Report;

#define JOB(jobs, i) ((__global Job *)((jobs) + (size_t)(i) * shape->stride))

#if LOCAL_TABLES
#define TABLES __local
#else
#define TABLES __global
#endif

#if SCAN
typedef uint Candidate, Step;
#define HEAD(candidate) (candidate)
#else
typedef uint2 Candidate, Step;
#define HEAD(candidate) (candidate).x
#endif
#define TILE_WORD(head) ((head) >> 5 & 7)
#define TILE_BIT(head) (1u << ((head) & 31))
#define AFTER(index, head) ((head) >> 31 ? 0 : (index) + 1)

enum { BLOCK = 256 }; /* rounds between looks at how many work-items are idle */

/* A launch ends early once this holds, so that `share` can find work for the idle. */
#define STARVED(idle) ((idle) > get_global_size(0) / 16)

/* The first candidate for the cell at `row`. `stack` is one work-item's column; `previous` is its top. */
static inline uint first_candidate(Step step, uint previous, uint colours, __local const ushort *stack,
                                   uint threads, TABLES const Candidate *candidates,
                                   TABLES const ushort *buckets)
{
#if SCAN
    const uint far = candidates[stack[(step >> 8 & 255) * threads]] >> 8 & 63;
    return buckets[(step >> 16) + far * (step & 255) + (previous >> 16 & 63)];
#else
    uint key = 0;
    for (uint side = 0; side < 4; side++)
        if (step.x >> (28 + side) & 1) {
            const uint edges = candidates[stack[(step.y >> 8 * side & 255) * threads]].y;
            key = key * colours + (edges >> 8 * (side ^ 2) & 63);
        }
    return buckets[(step.x & 0xfffffff) + key];
#endif
}

static inline void copy_path(__global Job *to, __global const Job *from, uint depth)
{
    for (uint i = 0; 8 * i < depth; i++)
        ((__global ushort8 *)to->path)[i] = ((__global const ushort8 *)from->path)[i];
}

/* Write out the board on a stack, with one more candidate on top. */
static inline void write_board(__global Job *to, __global const Job *state, uint base,
                               __local const ushort *stack, uint threads, uint row, uint index)
{
    for (uint depth = 0; depth < base; depth++) to->path[depth] = state->path[depth];
    for (uint i = 0; i < row; i++) to->path[base + i] = stack[i * threads];
    to->path[base + row] = index;
    to->depth = base + row + 1;
}

/* Take the next value of a counter, unless it has reached `end`. One that has, never falls back below it. */
static inline bool claim(volatile __global uint *counter, uint end, uint *value)
{
    *value = atomic_inc(counter);
    if (as_int(*value - end) < 0) return true;
    atomic_dec(counter);
    return false;
}

/* Only arrays in which no work-item touches another's may be `restrict`: it lets accesses cross a barrier. */
#define PARAMETERS \
    __constant Shape *shape, __global const Candidate *all_candidates, __global const ushort *all_buckets, \
    __global const Step *all_steps, __global uchar *states, __global uchar *ring, __global uchar *pool, \
    volatile __global Queues *queues, __local Candidate *local_candidates, \
    __local ushort *local_buckets, __local Step *steps, __local uint *counts, \
    __local uint *restrict all_used, __local ushort *restrict stacks, __global Report *report, \
    __global uchar *boards, uint launch, uint rounds, uint fed, uint record, uint hand_back, uint auditor

/* fed        fresh jobs that the host has put in the ring, modulo 2^32
 * record     tiles on the fullest board that the host knows
 * hand_back  0 if boards at the cap are only counted, being solutions that nobody wants
 * auditor    one of the work-items that write receipts
 * With no rounds, a launch only finds how many groups run at once. */
static inline __attribute__((always_inline)) void search(const uint pops, const uint tests, PARAMETERS)
{
    const uint item = get_local_id(0), threads = get_local_size(0);
    const uint base = shape->base, rows = shape->cap - base, words = shape->words, colours = shape->colours;
    volatile __global Tally *tally = report->tallies + launch;

    /* Each of 32 neighbouring work-items has a bank to itself, whatever rows they are at. */
    __local uint *used = all_used + item;
    __local ushort *stack = stacks + (threads % 64 ? item : (item & ~63u) + (item & 31) * 2 + (item >> 5 & 1));
#if LOCAL_TABLES
    __local const Candidate *candidates = local_candidates;
    __local const ushort *buckets = local_buckets;
    for (uint i = item; i < shape->n_candidates; i += threads) local_candidates[i] = all_candidates[i];
    for (uint i = item; i < shape->n_buckets; i += threads) local_buckets[i] = all_buckets[i];
#else
    __global const Candidate *candidates = all_candidates;
    __global const ushort *buckets = all_buckets;
#endif
    for (uint i = item; i < rows; i += threads) steps[i] = all_steps[i], counts[i] = 0;
    if (!rounds && !item) {
        atomic_max(&tally->resident, atomic_inc(&tally->running) + 1);
        for (uint i = 0; i < 1000; i++) atomic_inc(&tally->made); /* linger until the others have started */
        atomic_dec(&tally->running);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (rounds) {
        __global Job *state = JOB(states, get_global_id(0));
        uint row = 0, floor = 0, index = 0, made = 0, began = -state->made;
        if (state->depth) {
            row = state->depth - base, floor = state->floor - base, index = state->index;
            for (uint i = 0; i < words; i++) used[i * threads] = state->used[i];
            for (uint i = 0; i < row; i++) stack[i * threads] = state->path[base + i];
        }
        const uint spacing = (get_global_size(0) + RECEIPTS - 1) / RECEIPTS;
        const bool audited = get_global_id(0) % spacing == auditor % spacing;
        bool whole = false, pool_dry = false, idle = false;
        uint watch = clamp(record, base, shape->cap - 1) - base; /* a placement from this row on is news */

        for (uint done = 0; done < rounds && !idle; done += BLOCK) {
            if (done && STARVED(tally->idle)) break; /* a stale value costs only time */
            for (uint round = 0; round < BLOCK; round++) {
                if (!index && row == floor) {
                    if (whole) {
                        __global Job *receipt = report->receipts + get_global_id(0) / spacing;
                        if (made - began >= receipt->made) {
                            copy_path(receipt, state, base + floor);
                            receipt->depth = base + floor, receipt->made = made - began;
                        }
                    }
                    /* Pieces come first, so that old jobs end before new ones begin. */
                    int piece = 0;
                    uint fresh = 0;
                    if (!pool_dry && (piece = atomic_dec(&queues->pieces)) <= 0) {
                        atomic_inc(&queues->pieces);
                        pool_dry = true;
                    }
                    if (pool_dry && !claim(&queues->taken, fed, &fresh)) {
                        idle = true;
                        break;
                    }
                    __global const Job *job = pool_dry ? JOB(ring, fresh & (shape->ring_size - 1))
                                                       : JOB(pool, piece - 1);
                    row = floor = job->depth - base, index = job->index;
                    began = made, whole = audited && pool_dry;
                    copy_path(state, job, base + row);
                    for (uint i = 0; i < words; i++) used[i * threads] = job->used[i];
                    for (uint i = 0; i < row; i++) stack[i * threads] = job->path[base + i];
                    if (!index)
                        index = first_candidate(steps[row], HEAD(candidates[stack[(row - 1) * threads]]),
                                                colours, stack, threads, candidates, buckets);
                }

                /* All work-items go through the same three phases, so none waits for a deep neighbour. */
                for (uint pop = 0; pop < pops; pop++)
                    if (!index && row > floor) {
                        const uint taken_back = stack[--row * threads], head = HEAD(candidates[taken_back]);
                        used[TILE_WORD(head) * threads] ^= TILE_BIT(head);
                        index = AFTER(taken_back, head);
                    }
                uint head = 0, word = 0;
                bool fits = false;
                for (uint test = 0; test < tests; test++)
                    if (index && !fits) {
                        head = HEAD(candidates[index]);
                        word = used[TILE_WORD(head) * threads];
                        fits = !(word & TILE_BIT(head));
                        if (!fits) index = AFTER(index, head);
                    }
                if (fits && row >= watch) {
                    const uint tiles = base + row + 1;
                    if (row + 1 == rows && hand_back) {
                        uint slot;
                        if (!claim(&report->deep, shape->deep_size, &slot)) {
                            idle = true; /* nothing is placed or counted until a later burst has room */
                            break;
                        }
                        write_board(JOB(boards, 256 + slot), state, base, stack, threads, row, index);
                    }
                    if (tiles > record) { /* at most one work-item raises `deepest` to any one value */
                        record = atomic_max(&report->deepest, tiles);
                        if (record < tiles)
                            write_board(JOB(boards, tiles - 1), state, base, stack, threads, row, index);
                        record = max(record, tiles);
                        watch = min(record - base, rows - 1);
                    }
                    if (row + 1 == rows) {
                        atomic_inc(&counts[row]);
                        made++;
                        index = AFTER(index, head);
                        fits = false;
                    }
                }
                if (fits) {
                    used[TILE_WORD(head) * threads] = word | TILE_BIT(head);
                    atomic_inc(&counts[row]);
                    made++;
                    stack[row++ * threads] = index;
                    index = first_candidate(steps[row], head, colours, stack, threads, candidates, buckets);
                }
            }
            if (idle) atomic_inc(&tally->idle);
        }

        const bool busy = index || row > floor;
        state->depth = busy ? base + row : 0;
        if (busy) {
            state->index = index, state->floor = base + floor, state->made = made - began;
            for (uint i = 0; i < words; i++) state->used[i] = used[i * threads];
            for (uint i = floor; i < row; i++) state->path[base + i] = stack[i * threads];
        }
        if (made) atomic_add(&tally->made, made);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < rows; i += threads)
        if (counts[i]) atomic_add(&tally->counts[i], counts[i]);
}

/* The best number of take-backs and tests to a round depends on the device and the puzzle. */
#define SEARCH(pops, tests) \
    __kernel void search_##pops##_##tests(PARAMETERS) \
    { \
        search(pops, tests, shape, all_candidates, all_buckets, all_steps, states, ring, pool, queues, \
               local_candidates, local_buckets, steps, counts, all_used, stacks, report, boards, launch, \
               rounds, fed, record, hand_back, auditor); \
    }
SEARCH(1, 2)
SEARCH(2, 3)

/* Give away the shallowest pending choices of jobs that have made `share_after` placements, or of all jobs if
 * work-items are idle. A piece is the rest of one bucket. While the pool is full, jobs just stay whole. */
__kernel void share(__constant Shape *shape, __global const Candidate *candidates, __global uchar *states,
                    __global uchar *pool, volatile __global Queues *queues, __global Report *report,
                    uint launch, uint share_after)
{
    __global Job *state = JOB(states, get_global_id(0));
    if (launch == LAUNCHES - 1) {
        /* `pieces` is changing, but only if some work-item is busy. */
        if (!get_global_id(0)) report->pieces = atomic_add(&queues->pieces, 0), report->taken = queues->taken;
        if (state->depth) atomic_inc(&report->busy);
    }
    if (!state->depth) return;
    const uint idle = report->tallies[launch].idle, others = max((uint)get_global_size(0) - idle, 1u);
    uint pieces = STARVED(idle) ? 1 + 8 * idle / others : 0;
    if (state->made >= share_after) pieces = max(pieces, 8u);
    if (!pieces) return;

    uint used[8], floor = state->floor;
    for (uint i = 0; i < shape->words; i++) used[i] = state->used[i];
    for (uint depth = floor; depth < state->depth; depth++) {
        const uint head = HEAD(candidates[state->path[depth]]);
        used[TILE_WORD(head)] ^= TILE_BIT(head);
    }
    for (; pieces && floor < state->depth; floor++) {
        const uint placed = HEAD(candidates[state->path[floor]]);
        uint index = AFTER(state->path[floor], placed), slot;
        while (index) {
            const uint head = HEAD(candidates[index]);
            if (!(used[TILE_WORD(head)] & TILE_BIT(head))) break;
            index = AFTER(index, head);
        }
        if (index) {
            if (!claim((volatile __global uint *)&queues->pieces, shape->pool_size, &slot)) break;
            __global Job *piece = JOB(pool, slot);
            piece->depth = floor, piece->index = index;
            for (uint i = 0; i < shape->words; i++) piece->used[i] = used[i];
            copy_path(piece, state, floor);
            pieces--;
        }
        used[TILE_WORD(placed)] |= TILE_BIT(placed);
    }
    state->floor = floor, state->made = 0;
    if (floor == state->depth && !state->index) state->depth = 0;
}

/* Drop every job. */
__kernel void clear(__constant Shape *shape, __global uchar *states, __global Queues *queues)
{
    __global Job *state = JOB(states, get_global_id(0));
    state->depth = state->made = 0;
    if (!get_global_id(0)) queues->pieces = queues->taken = 0;
}
