/* Building and ranking, a page at a time. No branch in an inner loop depends on a board, so the time goes
 * by the count of instructions. Hence the unsigned indices, and the copies of a loop for the usual case.
 * The including file defines TARGET, PREFETCH and the other primitives of portable.c. */

#define BOARD(page, index) ((Board *)((page) + (size_t)(index) * stride))
#define GAIN(board, option, side) gains[(board)->tallies[(option)->labels[side]] + (option)->gains[side]]

TARGET static ALWAYS_INLINE void build_boards(const Beam *beam, const Offer *offers, int count, char *page, size_t stride) {
    const Option *options = beam->building->options;
    const int16_t *gains = beam->gains, *north_gains = gains + beam->building->north_gains;
    const char *pool = beam->pool, *rows = beam->rows, *keep = beam->keep;
    const int32_t price = beam->plan->price, costs[4] = {0, price, price, 2 * price};
    const unsigned matched = beam->shifted ? 0 : MAX_MOVES; /* a parent's `matching` is by the values before the shift */

    for (const Offer *offer = offers, *end = offers + count; offer < end; offer++, page += stride) {
        const Board *parent = BOARD(pool, offer->parent);
        const size_t move = offer->move % MAX_MOVES;
        const Option *option = options + move;
        int32_t promise = parent->promise - option->clue_cost + GAIN(parent, option, EAST) + GAIN(parent, option, SOUTH);
        if (offer->move < matched) promise += parent->matching; /* offers come in runs of one kind */
        else promise += north_gains[parent->tallies[option->labels[NORTH]]] + GAIN(parent, option, WEST) - costs[offer->move / MAX_MOVES];
        add_row(page, (const char *)parent, keep, rows + move * stride, stride);
        ((Board *)page)->promise = promise;
    }
}

TARGET static void build(const Beam *beam, const Offer *offers, int count, char *page) {
    if (beam->stride == MIN_STRIDE) build_boards(beam, offers, count, page, MIN_STRIDE);
    else build_boards(beam, offers, count, page, beam->stride);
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
        const size_t fits = count_bits(fitting_bytes(board->free.bytes, none.bytes, by_label[label].bytes));
        looks[i] = (plan->log_fits[fits] + plan->scarcity[board->tallies[label]]) * plan->watchfulness / NAT;
    }
    for (int broken = 0; broken < 4; broken++)
        for (int i = 0; i < count; i++) beam->parents.hopes[broken][i] += looks[i];
}

/* Bring each board's pairs up to date, and find its rows of the window. */
TARGET static void look_up(Beam *beam, char *page, int count) {
    const LookaheadIndex *index = &beam->ahead->index;
    const size_t stride = beam->stride, at = beam->frontier_at, labels = (size_t)beam->plan->n_labels;
    uint8_t *start = (uint8_t *)page + at, *end = start + (size_t)count * stride;
    for (size_t slot = 1; slot < (size_t)beam->plan->n_slots && slot < MAX_SLOTS; slot++) {
        const int change = index->pairs[slot].change, first = index->pairs[slot].slot;
        const int16_t *dominoes = beam->ahead->dominoes + slot * labels * labels;
        for (uint8_t *frontier = start; change && frontier < end; frontier += stride)
            ((Board *)(frontier - at))->dominoes += (int16_t)(change * dominoes[frontier[first] * labels + frontier[slot]]);
    }
    const size_t one = (size_t)index->slots[0], two = (size_t)index->slots[1], three = (size_t)index->slots[2];
    uint32_t *row = beam->parents.rows;
    for (const uint8_t *frontier = start; frontier < end; frontier += stride)
        *row++ = (uint32_t)(index->by_slot[0][frontier[one]] + index->by_slot[1][frontier[two]] + index->by_slot[2][frontier[three]]);
}

/* In the `usual` case no clue is near, and the move itself shows the next cell one of its two labels. */
TARGET static ALWAYS_INLINE void meet_boards(Beam *beam, char *page, size_t count, size_t stride, int usual) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const Level level = *beam->ranking;
    const int16_t *gains = beam->gains;
    const int16_t *north_met = gains + level.met_gains[NORTH], *west_met = gains + level.met_gains[WEST];
    const int16_t *north_gains = gains + level.north_gains, *west_gains = gains + level.west_gains;
    const ptrdiff_t met_north = step->met[NORTH], met_west = step->met[WEST], spent_north = step->spent[NORTH];
    const size_t labels = (size_t)beam->plan->n_labels, at = beam->frontier_at;
    const size_t north_at = at + (size_t)level.north.slot, west_at = at + (size_t)level.west.slot;
    const size_t next_north_at = at + (size_t)level.next_north.slot, next_west_at = at + (size_t)level.next_west.slot;
    const size_t next_at = next_north_at + next_west_at - at, scale = level.next_north.slot ? labels : 1;
    const char *pool = beam->pool;

    for (size_t i = 0; i < count; i++, page += stride) {
        const char *coming = pool + beam->picks[i].parent * stride; /* a parent of the next page */
        PREFETCH(coming), PREFETCH(coming + 64);
        Board *board = (Board *)page;
        const uint8_t *bytes = (const uint8_t *)page;
        const size_t next_north = bytes[next_north_at] | level.next_north.fixed, next_west = bytes[next_west_at] | level.next_west.fixed;
        beam->parents.fitting[i] = (uint32_t)(usual ? bytes[next_at] * scale : next_north * labels + next_west);
        const size_t north = bytes[north_at] | (usual ? 0 : level.north.fixed), west = bytes[west_at] | (usual ? 0 : level.west.fixed);
        beam->parents.north[i] = (uint8_t)north, beam->parents.west[i] = (uint8_t)west;
        const ptrdiff_t same = -(ptrdiff_t)(north == west), above = board->tallies[north], left = board->tallies[west] + (same & met_north);
        const ptrdiff_t above_after = above + met_north + (same & met_west), left_after = left + met_west;
        board->tallies[north] = (uint16_t)above_after, board->tallies[west] = (uint16_t)left_after;
        const int32_t hope = (board->promise += north_met[above] + west_met[left]) + board->dominoes;
        const int32_t north_matched = north_gains[above_after], matching = north_matched + west_gains[left_after + (same & spent_north)];
        board->matching = (int16_t)matching;
        beam->parents.hopes[EXACT][i] = hope + matching;
        beam->parents.hopes[NORTH_BROKEN][i] = hope + west_gains[left_after];
        beam->parents.hopes[WEST_BROKEN][i] = hope + north_matched;
        beam->parents.hopes[BOTH_BROKEN][i] = hope;
    }
}

/* Take the edges that face the next cell out of each board's tallies, and rank what its children have in common. */
TARGET static void meet(Beam *beam, char *page, int count) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    const Level *level = beam->ranking;
    const size_t stride = beam->stride;
    for (int side = EAST; side <= SOUTH; side++)
        for (int i = 0; step->fixed[side] && i < count; i++) {
            uint16_t *tally = BOARD(page, i)->tallies + step->fixed[side];
            BOARD(page, i)->promise += beam->gains[level->met_gains[side] + *tally];
            *tally = (uint16_t)(*tally + step->met[side]);
        }
    look_up(beam, page, count);
    const int by_clue = level->north.fixed | level->west.fixed | level->next_north.fixed | level->next_west.fixed;
    if (stride == MIN_STRIDE && !by_clue && !(level->next_north.slot && level->next_west.slot))
        meet_boards(beam, page, (size_t)count, MIN_STRIDE, 1);
    else meet_boards(beam, page, (size_t)count, stride, 0);
    for (int i = 0; i < step->n_watches; i++) watch(beam, page, count, step->watches[i], beam->watched + i * beam->plan->n_labels);
}

/* Rank the listed children, but for the price of their breaks. One with other breaks than these stays below NO_RANK. */
TARGET static ALWAYS_INLINE void rank_moves(Beam *beam, const char *page, size_t count, int broken) {
    const Option *options = beam->ranking->options;
    const int16_t *gains = beam->gains, *north_gains = gains + beam->ranking->north_gains;
    const TileSet *fitting = beam->fitting;
    const size_t stride = beam->stride;
    for (size_t i = 0; i < count; i++) {
        const size_t index = beam->list[i] >> 16;
        const Board *board = BOARD(page, index);
        const Option *option = options + (beam->list[i] & 0xffff);
        const size_t key = beam->parents.fitting[index] + option->fitting;
        beam->looks_at[i] = (Look){fitting_bytes(board->free.bytes, beam->single_tiles + option->tile_at, fitting[key].bytes), (uint32_t)key,
                                   beam->parents.rows[index] + option->row};
        int32_t rank = beam->parents.hopes[broken][index] + option->bonus + GAIN(board, option, EAST) + GAIN(board, option, SOUTH);
        if (broken == NORTH_BROKEN) rank += GAIN(board, option, NORTH);
        if (broken == BOTH_BROKEN) rank += north_gains[board->tallies[option->labels[NORTH]]];
        if (broken & WEST_BROKEN) rank += GAIN(board, option, WEST);
        const int matches = (broken & NORTH_BROKEN && option->labels[NORTH] == beam->parents.north[index])
                          | (broken & WEST_BROKEN && option->labels[WEST] == beam->parents.west[index]);
        beam->ranks[i] = matches ? 3 * (NO_RANK / 2) : rank;
    }
}

/* Add the window to the ranks. In one loop with the above, the chain of loads would be too long to overlap. */
TARGET static NEVER_INLINE void rank_windows(Beam *beam, size_t count) {
    const int16_t *window = beam->ahead->window, *broken = window + beam->ahead->index.broken;
    const NextMoves *by_key = beam->next_moves;
    for (size_t i = 0; i < count; i++) {
        const Look look = beam->looks_at[i];
        const int16_t *row = window + look.row;
        const NextMoves *next = by_key + look.key;
        /* Few cells have more than two fits, so the first and the last stand for all. With none, any will do. */
        const size_t first = lowest_bit(look.fits | 1u << 31), last = highest_bit(look.fits | 1);
        const int32_t best = larger(row[next->columns[first]] + GAIN_UNIT * next->gains[first], row[next->columns[last]] + GAIN_UNIT * next->gains[last]);
        beam->ranks[i] += larger(best + beam->by_fits[count_bits(look.fits)], broken[look.row]);
    }
}

/* List the free moves of some boards that match them on the sides that are not broken, until the list might
 * overflow. The boards are `hopeful` ones from `*next` on; for exact moves, they are all. */
TARGET static ALWAYS_INLINE size_t list_moves(Beam *beam, const char *page, size_t *next, size_t count, int broken) {
    const Shape *shape = beam->shapes[beam->plan->steps[beam->depth + 1].shape];
    const Buckets *buckets = broken == NORTH_BROKEN ? &shape->by_west : &shape->by_north;
    const size_t stride = beam->stride, labels = (size_t)beam->plan->n_labels;
    const size_t keys = broken == EXACT ? 1 : broken == BOTH_BROKEN ? labels * labels : labels;
    const uint16_t *starts = buckets->starts;
    uint32_t *out = beam->list;
    size_t i = *next;
    for (; i < count && out <= beam->list + LIST - MAX_MOVES; i++) {
        const size_t index = broken ? beam->hopeful[i] : i, north = beam->parents.north[index], west = beam->parents.west[index];
        const size_t key = broken == EXACT ? north * labels + west : broken == WEST_BROKEN ? north * labels : broken == NORTH_BROKEN ? west * labels : 0;
        const size_t start = starts[key];
        out = list_free(buckets->moves + start, starts[key + keys] - start, BOARD(page, index)->free.bytes, (uint32_t)index << 16, out);
    }
    *next = i;
    return (size_t)(out - beam->list);
}

/* Each kind gets functions of its own, since a loop that shares its registers spills them. */
#define FOR_KIND(kind) \
    TARGET static NEVER_INLINE size_t list_##kind(Beam *beam, const char *page, size_t *next, size_t count) { return list_moves(beam, page, next, count, kind); } \
    TARGET static NEVER_INLINE void rank_##kind(Beam *beam, const char *page, size_t count) { rank_moves(beam, page, count, kind); }
FOR_KIND(EXACT) FOR_KIND(NORTH_BROKEN) FOR_KIND(WEST_BROKEN) FOR_KIND(BOTH_BROKEN)
#define CALL(name, ...) \
    (broken == EXACT ? name##_EXACT : broken == NORTH_BROKEN ? name##_NORTH_BROKEN : broken == WEST_BROKEN ? name##_WEST_BROKEN : name##_BOTH_BROKEN)(__VA_ARGS__)

/* List and rank moves as those two do, and return how many. */
TARGET static size_t rank_list(Beam *beam, const char *page, size_t *next, size_t count, int broken) {
    const size_t listed = CALL(list, beam, page, next, count);
    CALL(rank, beam, page, listed);
    rank_windows(beam, listed);
    return listed;
}

/* A side that faces the outside cannot break. */
static int can_break(const BeamStep *step, int broken) {
    return !(broken & NORTH_BROKEN && step->shape >> NORTH & 1) && !(broken & WEST_BROKEN && step->shape >> WEST & 1);
}

TARGET static void expand(Beam *beam, const char *page, int count, uint32_t first) {
    Offers *offered = beam->offered;
    for (int broken = EXACT; broken <= BOTH_BROKEN; broken++) {
        if (!can_break(beam->plan->steps + beam->depth + 1, broken)) continue;
        const int32_t base = offered->base + beam->plan->price * (broken - broken / 2);
        const int32_t needed = offered->cut ? base + (offered->cut << BIN_SHIFT) - beam->reach[broken] : INT32_MIN + 1;
        const size_t boards = (size_t)(broken ? list_hopeful(beam->parents.hopes[broken], count, needed, beam->hopeful) : count);
        const Offer common = {first, (uint16_t)(broken * MAX_MOVES), 0};
        for (size_t next = 0; next < boards;) {
            const size_t listed = rank_list(beam, page, &next, boards, broken);
            count_offers(offered, keep_ranked(beam->list, beam->ranks, listed, base, offered->cut, common, offered->offers + offered->count));
        }
    }
}

TARGET static void probe(Beam *beam, const char *page, int count) {
    const BeamStep *step = beam->plan->steps + beam->depth + 1;
    int32_t top = NO_RANK;
    for (int i = 0; i < count; i++) top = larger(top, beam->parents.hopes[BOTH_BROKEN][i]);
    beam->offered->base = top + HEADROOM - (BINS << BIN_SHIFT);

    for (int broken = NORTH_BROKEN; broken <= BOTH_BROKEN; broken++) {
        int32_t total = 0, boards = 0;
        for (int i = 0; i < count && can_break(step, broken); i += broken == BOTH_BROKEN ? 32 : 4) {
            beam->hopeful[0] = (uint32_t)i;
            size_t next = 0, listed = rank_list(beam, page, &next, 1, broken);
            int32_t best = NO_RANK;
            while (listed--) best = larger(best, beam->ranks[listed]);
            if (best > NO_RANK) total += best - beam->parents.hopes[broken][i], boards++;
        }
        beam->reach[broken] = boards && !ranks_full_boards(beam) ? total / boards + beam->plan->optimism : HEADROOM;
    }
}
