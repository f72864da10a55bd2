/* Building and ranking, a page at a time. No branch in an inner loop depends on a board.
 * The including file defines TARGET, POPCOUNT, `copy_board` and `list_free`. */

#define BOARD(page, index) ((Board *)((page) + (size_t)(index) * stride))

/* Change a label's tally, and return what that adds to the promise. */
static inline int32_t retally(const BeamOdds *odds, Board *board, int label, int change) {
    const BeamOdds *old = odds + board->tallies[label];
    board->tallies[label] = (uint16_t)(board->tallies[label] + change);
    return old[change].ways - old->ways;
}

static inline int32_t gain(const BeamOdds *odds, const Board *board, int label, int change) {
    const BeamOdds *old = odds + board->tallies[label];
    return old[change].ways - old->ways;
}

TARGET static void build(const Beam *beam, const Offer *offers, int count, char *page) {
    const BeamStep *step = beam->plan->steps + beam->depth;
    const BeamOdds *odds = beam->plan->odds;
    const Option *options = beam->building;
    const size_t stride = beam->stride, frontier_at = beam->frontier_at;
    const char *pool = beam->pool;
    const Source north = {step->slots[NORTH], step->fixed[NORTH]}, west = {step->slots[WEST], step->fixed[WEST]};
    const int south_slot = step->slots[SOUTH], east_slot = step->slots[EAST];

    for (int i = 0; i < count; i++) copy_board(page + i * stride, pool + offers[i].parent * stride, stride);
    for (int i = 0; i < count; i++) {
        Board *board = BOARD(page, i);
        uint8_t *frontier = (uint8_t *)board + frontier_at;
        const unsigned move = offers[i].move;
        const Option *option = options + move;
        int32_t promise = board->promise;
        for (int side = 0; side < 4; side++) promise += retally(odds, board, option->labels[side], option->changes[side]);
        board->promise = promise;
        board->weight += option->weight;
        board->breaks = (uint16_t)(board->breaks + option->clue_breaks + (option->labels[NORTH] != (frontier[north.slot] | north.fixed))
                                   + (option->labels[WEST] != (frontier[west.slot] | west.fixed)));
        board->trail = board->trail << MOVE_BITS | move;
        board->free[move / 256] ^= (uint64_t)1 << move / 4 % 64;
        if (option->has_twin) board->free[option->twin / 64] |= (uint64_t)1 << option->twin % 64;
        frontier[south_slot] = option->south, frontier[east_slot] = option->east;
    }
}

/* Take the edges that face the next cell out of each board's tallies, and note what ranking needs. */
TARGET static void meet(Beam *beam, char *page, int count) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const BeamOdds *odds = beam->plan->odds;
    const size_t stride = beam->stride, frontier_at = beam->frontier_at;
    const Source north = beam->north, west = beam->west, next_north = beam->next_north, next_west = beam->next_west;
    const int met_north = step->met[NORTH], met_west = step->met[WEST], price = beam->plan->price, lean = step->lean;


    for (int side = EAST; side <= SOUTH; side++)
        for (int i = 0; step->fixed[side] && i < count; i++)
            BOARD(page, i)->promise += retally(odds, BOARD(page, i), step->fixed[side], step->met[side]);
    for (int i = 0; i < count; i++) {
        Board *board = BOARD(page, i);
        const uint8_t *frontier = (const uint8_t *)board + frontier_at;
        Parent parent;
        parent.north = (uint8_t)(frontier[north.slot] | north.fixed);
        parent.west = (uint8_t)(frontier[west.slot] | west.fixed);
        parent.next_north = (uint8_t)(frontier[next_north.slot] | next_north.fixed);
        parent.next_west = (uint8_t)(frontier[next_west.slot] | next_west.fixed);
        int32_t promise = board->promise + retally(odds, board, parent.north, met_north);
        board->promise = promise += retally(odds, board, parent.west, met_west);
        parent.rank = promise - board->breaks * price + (board->weight * lean >> 8);
        beam->parents[i] = parent;
    }
}

static inline int32_t larger(int32_t one, int32_t other) { return one > other ? one : other; }

/* Write the listed children that break just `broken` and rank in bin `cut` or above, and return how many. */
TARGET static ALWAYS_INLINE size_t rank_list(const Beam *beam, const char *page, const uint32_t *end, int broken, int cut, uint32_t first) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const BeamOdds *odds = beam->plan->odds;
    const int32_t *log_fits = beam->plan->log_fits;
    const size_t stride = beam->stride, labels = (size_t)beam->plan->n_labels;
    const int32_t cost = beam->plan->price * (broken - broken / 2) + beam->offered->base, look = step->look, crowd = step->crowd, dead = step->dead;
    Offer *const start = beam->offered->offers + beam->offered->count, *out = start;

    for (const uint32_t *entry = beam->list; entry < end; entry++) {
        const uint32_t index = *entry >> 16, move = *entry & 0xffff;
        const Board *board = BOARD(page, index);
        const Parent *parent = beam->parents + index;
        const Option *option = beam->ranking + move;
        int32_t rank = parent->rank + option->bonus - cost;
        for (int side = 0; side < 4; side++) rank += gain(odds, board, option->labels[side], option->changes[side]);

        /* The next cell's fits are counted in the sum of four words, which seldom carries. */
        const size_t north = parent->next_north | option->next_north, west = parent->next_west | option->next_west;
        const uint64_t *fitting = beam->fitting[north * labels + west], *free = board->free;
        const int fits = POPCOUNT((fitting[0] & free[0]) + (fitting[1] & free[1]) + (fitting[2] & free[2]) + (fitting[3] & free[3])
                                  - (fitting[move / 256] & (uint64_t)1 << move / 4 % 64));
        const int16_t *changes = beam->changes + move * labels;
        const BeamOdds *above = odds + board->tallies[north] + changes[north], *left = odds + board->tallies[west] + changes[west];
        rank += look * larger(log_fits[fits] + above->match + left->match + crowd, larger(above->miss, left->miss)) >> 8;
        rank -= fits ? 0 : dead;

        int bin = larger(rank >> BIN_SHIFT, 0);
        bin = bin < BINS ? bin : BINS - 1;
        *out = (Offer){first + index, (uint16_t)move, (uint16_t)bin};
        out += (bin >= cut) & (!broken || (option->labels[NORTH] != parent->north) + 2 * (option->labels[WEST] != parent->west) == broken);
    }
    return (size_t)(out - start);
}

/* List the free moves of a board that include all those with these breaks. */
TARGET static ALWAYS_INLINE uint32_t *list_moves(const Beam *beam, const Shape *shape, const Board *board, int index, int broken, uint32_t *out) {
    const Parent parent = beam->parents[index];
    const int labels = beam->plan->n_labels;
    const Buckets *buckets = broken == NORTH_BROKEN ? &shape->by_west : &shape->by_north;
    const int key = broken == BOTH_BROKEN ? 0 : broken == NORTH_BROKEN ? parent.west * labels : parent.north * labels + (broken ? 0 : parent.west);
    const int keys = broken == BOTH_BROKEN ? labels * labels : broken ? labels : 1;
    return list_free(buckets->moves + buckets->starts[key], buckets->starts[key + keys] - buckets->starts[key], board->free, (uint32_t)index << 16, out);
}

/* What a board's children with these breaks have in common: its rank, with the other side matched. */
TARGET static ALWAYS_INLINE int32_t hope(const Beam *beam, const Board *board, int index, int broken) {
    const Parent *parent = beam->parents + index;
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    if (broken == BOTH_BROKEN) return parent->rank;
    const int label = broken == NORTH_BROKEN ? parent->west : parent->north;
    const BeamOdds *odds = beam->plan->odds + board->tallies[label];
    const int change = step->spent[broken == NORTH_BROKEN ? WEST : NORTH];
    return parent->rank + (board->tallies[label] + change >= 0 ? odds[change].ways - odds->ways : 0);
}

static int can_break(const BeamStep *step, int broken) { return !(broken & NORTH_BROKEN && step->shape >> NORTH & 1) && !(broken & WEST_BROKEN && step->shape >> WEST & 1); }

TARGET static ALWAYS_INLINE void offer(Beam *beam, const char *page, int count, int broken, uint32_t first) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const Shape *shape = beam->shapes[step->shape];
    const size_t stride = beam->stride;
    Offers *offered = beam->offered;
    uint8_t hopeful[PAGE];
    if (broken) {
        if (!can_break(step, broken)) return;
        const int32_t needed = offered->cut ? (offered->cut << BIN_SHIFT) - beam->reach[broken] : INT32_MIN;
        const int boards = count;
        count = 0;
        for (int i = 0; i < boards; i++) hopeful[count] = (uint8_t)i, count += hope(beam, BOARD(page, i), i, broken) >= needed;
    }
    for (int i = 0; i < count;) {
        uint32_t *end = beam->list;
        for (; i < count && end <= beam->list + LIST - MAX_MOVES; i++) {
            const int index = broken ? hopeful[i] : i;
            end = list_moves(beam, shape, BOARD(page, index), index, broken, end);
        }
        count_offers(offered, rank_list(beam, page, end, broken, offered->cut, first));
    }
}

TARGET static void expand(Beam *beam, const char *page, int count, uint32_t first) {
    offer(beam, page, count, EXACT, first);
    offer(beam, page, count, NORTH_BROKEN, first);
    offer(beam, page, count, WEST_BROKEN, first);
    offer(beam, page, count, BOTH_BROKEN, first);
}

TARGET static void probe(Beam *beam, const char *page, int count) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const Offer *offers = beam->offered->offers + beam->offered->count;
    const size_t stride = beam->stride;
    int32_t top = INT32_MIN;
    for (int i = 0; i < count; i++) top = larger(top, beam->parents[i].rank);
    beam->offered->base = top + HEADROOM - (BINS << BIN_SHIFT);
    for (int broken = NORTH_BROKEN; broken <= BOTH_BROKEN; broken++) {
        int32_t total = 0, boards = 0;
        for (int i = 0; i < count && can_break(step, broken); i += broken == BOTH_BROKEN ? 32 : 4) {
            const uint32_t *end = list_moves(beam, beam->shapes[step->shape], BOARD(page, i), i, broken, beam->list);
            size_t children = rank_list(beam, page, end, broken, 0, 0);
            int best = 0;
            if (!children) continue;
            while (children--) best = larger(best, offers[children].bin);
            total += (best << BIN_SHIFT) - hope(beam, BOARD(page, i), i, broken), boards++;
        }
        beam->reach[broken] = boards ? total / boards + beam->plan->optimism : HEADROOM - top + (BINS << BIN_SHIFT);
    }
}
