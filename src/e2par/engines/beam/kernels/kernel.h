/* Building and ranking, a page at a time. No branch in an inner loop depends on a board.
 * The including file defines TARGET, PREFETCH and the other primitives of portable.c. */

#define BOARD(page, index) ((Board *)((page) + (size_t)(index) * stride))
#define GAIN(board, option, side) gains[(board)->tallies[(option)->labels[side]] + (option)->gains[side]]

TARGET static void build(const Beam *beam, const Offer *offers, int count, char *page) {
    const Level *level = beam->building;
    const int16_t *gains = beam->gains, *north_gains = gains + level->north_gains;
    const size_t stride = beam->stride;
    const char *pool = beam->pool, *rows = beam->rows, *keep = beam->keep;
    const int32_t price = beam->plan->price, costs[4] = {0, price, price, 2 * price};

    for (int i = 0; i < count; i++) {
        const Board *parent = BOARD(pool, offers[i].parent);
        const size_t move = offers[i].move % MAX_MOVES;
        const Option *option = level->options + move;
        const int32_t promise = parent->promise - costs[offers[i].move / MAX_MOVES] - option->clue_cost
                              + north_gains[parent->tallies[option->labels[NORTH]]] + GAIN(parent, option, WEST)
                              + GAIN(parent, option, EAST) + gains[parent->tallies[option->labels[SOUTH]] + option->plain_gains];
        add_row(page + i * stride, (const char *)parent, keep, rows + move * stride, stride);
        BOARD(page, i)->promise = promise;
    }
}

/* Add to each board's hopes for the tiles that it has left for a cell beside a clue. */
TARGET static void watch(Beam *beam, const char *page, int count, BeamWatch watch, const TileSet *by_label) {
    static const TileSet none = {{0}};
    const BeamPlan *plan = beam->plan;
    const size_t stride = beam->stride, at = beam->frontier_at + (size_t)plan->steps[watch.depth].slots[watch.side];
    int32_t looks[PAGE];
    for (int i = 0; i < count; i++) {
        const Board *board = BOARD(page, i);
        const int label = ((const uint8_t *)board)[at];
        const int fits = count_fits(board->free.bytes, none.bytes, by_label[label].bytes);
        looks[i] = (plan->log_fits[fits] + plan->scarcity[board->tallies[label]]) * plan->watchfulness / NAT;
    }
    for (int broken = 0; broken < 4; broken++)
        for (int i = 0; i < count; i++) beam->parents.hopes[broken][i] += looks[i];
}

/* Take the edges that face the next cell out of each board's tallies, and rank what its children have in common. */
TARGET static void meet(Beam *beam, char *page, int count) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const Level level = *beam->ranking;
    const int16_t *gains = beam->gains, *looks = gains + beam->looks;
    const size_t stride = beam->stride, labels = (size_t)beam->plan->n_labels;
    const int met_north = step->met[NORTH], met_west = step->met[WEST], spent_north = step->spent[NORTH];
    const size_t frontier_at = beam->frontier_at;
    const int n_picks = beam->n_picks;
    const char *pool = beam->pool;
    Parents *parents = &beam->parents;

    for (int side = EAST; side <= SOUTH; side++)
        for (int i = 0; step->fixed[side] && i < count; i++) {
            uint16_t *tally = BOARD(page, i)->tallies + step->fixed[side];
            BOARD(page, i)->promise += gains[level.met_gains[side] + *tally];
            *tally = (uint16_t)(*tally + step->met[side]);
        }
    for (int i = 0; i < count; i++) {
        if (i < n_picks) { /* the next page's parents */
            const char *coming = pool + beam->picks[i].parent * stride;
            PREFETCH(coming), PREFETCH(coming + 64);
        }
        Board *board = BOARD(page, i);
        const uint8_t *frontier = (const uint8_t *)board + frontier_at;
        const size_t north = frontier[level.north.slot] | level.north.fixed, west = frontier[level.west.slot] | level.west.fixed;
        const size_t next_north = frontier[level.next_north.slot] | level.next_north.fixed;
        const size_t next_west = frontier[level.next_west.slot] | level.next_west.fixed;
        const int same = -(north == west), above = board->tallies[north], left = board->tallies[west] + (same & met_north);
        const int above_after = above + met_north + (same & met_west), left_after = left + met_west;
        const int32_t promise = board->promise + gains[level.met_gains[NORTH] + above] + gains[level.met_gains[WEST] + left];
        const int32_t rank = promise + looks[board->tallies[next_north]] + looks[board->tallies[next_west]];
        const int32_t north_matched = rank + gains[level.north_gains + above_after];
        board->promise = promise;
        board->tallies[north] = (uint16_t)above_after, board->tallies[west] = (uint16_t)left_after;
        parents->hopes[EXACT][i] = north_matched + gains[level.west_gains + left_after + (same & spent_north)];
        parents->hopes[NORTH_BROKEN][i] = rank + gains[level.west_gains + left_after];
        parents->hopes[WEST_BROKEN][i] = north_matched;
        parents->hopes[BOTH_BROKEN][i] = rank;
        parents->fitting[i] = (uint32_t)(next_north * labels + next_west);
        parents->north[i] = (uint8_t)north, parents->west[i] = (uint8_t)west;
    }
    for (int i = 0; i < step->n_watches; i++) watch(beam, page, count, step->watches[i], beam->watched + i * labels);
}

/* Rank the listed children, but for the price of their breaks. One with other breaks than these gets NO_RANK. */
TARGET static ALWAYS_INLINE void rank_list(Beam *beam, const char *page, size_t count, int broken) {
    const Option *options = beam->ranking->options;
    const int16_t *gains = beam->gains, *north_gains = gains + beam->ranking->north_gains;
    const TileSet *fitting = beam->fitting;
    const size_t stride = beam->stride;
    for (size_t i = 0; i < count; i++) {
        const size_t index = beam->list[i] >> 16;
        const Board *board = BOARD(page, index);
        const Option *option = options + (beam->list[i] & 0xffff);
        const int fits = count_fits(board->free.bytes, beam->single_tiles + option->tile_at, fitting[beam->parents.fitting[index] + option->fitting].bytes);
        int32_t rank = beam->parents.hopes[broken][index] + option->bonus + beam->by_fits[fits] + GAIN(board, option, EAST) + GAIN(board, option, SOUTH);
        if (broken == NORTH_BROKEN) rank += GAIN(board, option, NORTH);
        if (broken == BOTH_BROKEN) rank += north_gains[board->tallies[option->labels[NORTH]]];
        if (broken & WEST_BROKEN) rank += GAIN(board, option, WEST);
        const int matches = (broken & NORTH_BROKEN && option->labels[NORTH] == beam->parents.north[index])
                          | (broken & WEST_BROKEN && option->labels[WEST] == beam->parents.west[index]);
        beam->ranks[i] = matches ? NO_RANK : rank;
    }
}

/* List a board's free moves that match it on the sides that are not broken. */
TARGET static ALWAYS_INLINE uint32_t *list_moves(const Beam *beam, const Shape *shape, const Board *board, int index, int broken, uint32_t *out) {
    const int labels = beam->plan->n_labels, north = beam->parents.north[index], west = beam->parents.west[index];
    const Buckets *buckets = broken == NORTH_BROKEN ? &shape->by_west : &shape->by_north;
    const int key = broken == EXACT ? north * labels + west : broken == WEST_BROKEN ? north * labels : broken == NORTH_BROKEN ? west * labels : 0;
    const int keys = broken == EXACT ? 1 : broken == BOTH_BROKEN ? labels * labels : labels;
    const int start = buckets->starts[key];
    return list_free(buckets->moves + start, buckets->starts[key + keys] - start, board->free.bytes, (uint32_t)index << 16, out);
}

/* A side that faces the outside cannot break. */
static int can_break(const BeamStep *step, int broken) {
    return !(broken & NORTH_BROKEN && step->shape >> NORTH & 1) && !(broken & WEST_BROKEN && step->shape >> WEST & 1);
}

TARGET static ALWAYS_INLINE void offer(Beam *beam, const char *page, int count, int broken, uint32_t first) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const Shape *shape = beam->shapes[step->shape];
    const size_t stride = beam->stride;
    Offers *offered = beam->offered;
    const int32_t base = offered->base + beam->plan->price * (broken - broken / 2);
    uint32_t *hopeful = beam->hopeful;
    if (broken) {
        if (!can_break(step, broken)) return;
        const int32_t needed = offered->cut ? base + (offered->cut << BIN_SHIFT) - beam->reach[broken] : INT32_MIN + 1;
        count = list_hopeful(beam->parents.hopes[broken], count, needed, hopeful);
    }
    for (int i = 0; i < count;) {
        uint32_t *end = beam->list;
        for (; i < count && end <= beam->list + LIST - MAX_MOVES; i++) {
            const int index = broken ? (int)hopeful[i] : i;
            end = list_moves(beam, shape, BOARD(page, index), index, broken, end);
        }
        const size_t listed = (size_t)(end - beam->list);
        rank_list(beam, page, listed, broken);
        const Offer common = {first, (uint16_t)(broken * MAX_MOVES), 0};
        count_offers(offered, keep_ranked(beam->list, beam->ranks, listed, base, offered->cut, common, offered->offers + offered->count));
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
    const size_t stride = beam->stride;
    int32_t top = NO_RANK;
    for (int i = 0; i < count; i++) top = larger(top, beam->parents.hopes[BOTH_BROKEN][i]);
    beam->offered->base = top + HEADROOM - (BINS << BIN_SHIFT);

    for (int broken = NORTH_BROKEN; broken <= BOTH_BROKEN; broken++) {
        int32_t total = 0, boards = 0;
        for (int i = 0; i < count && can_break(step, broken); i += broken == BOTH_BROKEN ? 32 : 4) {
            size_t listed = (size_t)(list_moves(beam, beam->shapes[step->shape], BOARD(page, i), i, broken, beam->list) - beam->list);
            int32_t best = NO_RANK;
            rank_list(beam, page, listed, broken);
            while (listed--) best = larger(best, beam->ranks[listed]);
            if (best > NO_RANK) total += best - beam->parents.hopes[broken][i], boards++;
        }
        beam->reach[broken] = boards && !ranks_full_boards(beam) ? total / boards + beam->plan->optimism : HEADROOM;
    }
}
