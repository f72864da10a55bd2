/* Sweeping, ranking and building, a batch at a time. Each loop goes over the batch for one cell, so that its turns
 * can overlap. The including file defines TARGET and the other primitives of portable.c. */

static ALWAYS_INLINE size_t label_at(const Beam *beam, const Board *board, Source source) {
    return ((const uint8_t *)board)[beam->frontier_at + (size_t)source.slot] | source.fixed;
}

/* One cell of a sweep, for a node whose frontier shows it `label`. */
TARGET static ALWAYS_INLINE int look(const Sorting *sorting, const Limits *limits, const Node *node, size_t label, const Vector *before, Vector *after) {
    return sweep(sorting->by_label + label * MAX_LAYERS, sorting->layers[label], &node->free, before, limits, after);
}

TARGET static ALWAYS_INLINE Limits limits_for(const BeamLine *line) {
    return limits_of(within(USUAL_MOVE + line->no_fit / UNIT, DEAD), within(line->mismatch / UNIT, DEAD));
}

static ALWAYS_INLINE int32_t stock_cost(const Beam *beam, const TileSet *free) {
    int32_t sum = 0;
    for (size_t byte = 0; byte < sizeof *free; byte++) sum += beam->stock_costs[byte][free->bytes[byte]];
    return sum;
}

TARGET static void open_roots(Beam *beam, uint32_t count) {
    const int cells = beam->line->count, price = beam->plan->price;
    const size_t tally_bytes = beam->frontier_at - offsetof(Board, tallies);
    const int64_t handicap = beam->line->handicap * cells * 128 / (beam->plan->n_steps - beam->line->first); /* in 2^-16ths */
    Source known[MAX_LINE];
    for (int place = 0; place < cells; place++) known[place] = beam->levels[place].known;
    for (uint32_t i = 0; i < count; i++) {
        const char *coming = (const char *)beam->roots[i + 8 < count ? i + 8 : i].board;
        PREFETCH(coming), PREFETCH(coming + 64), PREFETCH(coming + 128);
        const char *beside = (const char *)beam->roots[i].board + beam->stride; /* most likely in the next batch */
        PREFETCH(beside + 48), PREFETCH(beside + 112);
        Root *RESTRICT root = beam->roots + i;
        Node *RESTRICT node = node_at(beam, i);
        const Board *board = root->board;
        const uint8_t *frontier = (const uint8_t *)board + beam->frontier_at;
        for (int place = 0; place < cells; place++) root->known[place] = frontier[known[place].slot] | known[place].fixed;
        root->rest[cells - 1] = 0;
        copy_blocks(node->tallies, board->tallies, tally_bytes);
        node->free = board->free, node->root = (uint32_t)(i * sizeof *root), node->breaks = board->breaks;
        node->cost = (board->breaks * price - sum_over_tallies(beam, board, beam->values)) / UNIT + board->noise;
        node->cost -= (int32_t)(stock_cost(beam, &board->free) * handicap / 65536);
        node->carried = (uint8_t)label_at(beam, board, beam->levels->carried);
    }
}

TARGET static void sweep_backward(Beam *beam, uint32_t count) {
    const Limits limits = limits_for(beam->line);
    const size_t stride = beam->node_stride;
    for (size_t place = (size_t)beam->line->count - 1; place > 0; place--) {
        const Look cell = beam->levels[place].backward;
        const char *node = beam->nodes;
        for (Root *root = beam->roots, *end = root + count; root < end; root++, node += stride) {
            const int cost = look(cell.sorting, &limits, (const Node *)node, root->known[place], cell.chained ? root->ahead + place : &beam->none, root->ahead + place - 1);
            root->rest[place - 1] = (uint16_t)(root->rest[place] + cost);
        }
    }
}

TARGET static void sweep_flank(Beam *beam, uint32_t count) {
    const BeamLine *line = beam->line;
    const Limits limits = limits_for(line);
    const size_t stride = beam->node_stride;
    const int weight = line->flank_weight;
    for (int place = 0; place < line->n_flank; place++) {
        const Look cell = beam->flank[place];
        const Source source = source_of(beam->plan->steps + line->flank[place], NORTH + WEST - line->side);
        char *at = beam->nodes;
        for (Root *root = beam->roots, *end = root + count; root < end; root++, at += stride) {
            Node *node = (Node *)at;
            node->cost += look(cell.sorting, &limits, node, label_at(beam, root->board, source), cell.chained ? &root->flank : &beam->none, &root->flank) * weight >> 8;
        }
    }
}

TARGET static void open_batch(Beam *beam, uint32_t count) {
    open_roots(beam, count);
    sweep_flank(beam, count);
    sweep_backward(beam, count);
    if (!beam->base) { /* `| 1` keeps it from being 0, which means unset */
        beam->base = INT32_MIN;
        for (uint32_t i = 0; i < count; i++) beam->base = larger(beam->base, (USUAL_COST - node_at(beam, i)->cost) | 1);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Root *root = beam->roots + i;
        Node *node = node_at(beam, i);
        node->cost += beam->base;
        beam->bests[i] = node->hope = within(node->cost + root->rest[0], MOST_COST);
        node->shadow = beam->only[label_at(beam, root->board, beam->shadow_start)];
    }
}

/* Where a level finds what the cells to come will cost, by the label that a move carries on. A root's offset is masked and added.
 * Before a clue or the line's end, every label has the same future. */
typedef struct { const char *at; size_t mask; } Ahead;

static ALWAYS_INLINE Ahead ahead_of(const Beam *beam, int place) {
    if (place + 1 < beam->line->count && beam->levels[place + 1].chained) return (Ahead){(const char *)(beam->roots->ahead + place), SIZE_MAX};
    return (Ahead){(const char *)&beam->none, 0};
}

static ALWAYS_INLINE const Vector *ahead_for(Ahead ahead, const Node *node) { return (const Vector *)(ahead.at + (node->root & ahead.mask)); }

TARGET static NEVER_INLINE void offer_exact(Beam *beam, int place, uint32_t *next, int cut, uint32_t most) {
    Level *level = beam->levels + place;
    const Buckets *buckets = &level->by_known;
    const uint16_t *starts = buckets->starts;
    const Ahead ahead = ahead_of(beam, place);
    const size_t labels = (size_t)beam->plan->n_labels, stride = beam->node_stride;
    const uint8_t *known = beam->roots->known + place;
    const char *nodes = beam->nodes;
    const uint32_t *hopeful = beam->hopeful + *next, *end = beam->hopeful + beam->n_hopeful;
    uint32_t *parents = level->offers.parents, *entries = level->offers.entries;
    size_t listed = level->offers.count;
    for (; hopeful < end && listed <= most; hopeful++) {
        const Node *node = (const Node *)(nodes + *hopeful * stride);
        const size_t key = known[node->root] * labels + node->carried;
        listed += list_moves(buckets, starts[key], starts[key + 1], &node->free, ahead_for(ahead, node), node->hope, cut, 0, *hopeful, parents + listed, entries + listed);
    }
    level->offers.count = (uint32_t)listed, *next = (uint32_t)(hopeful - beam->hopeful);
}

/* Breaks are listed at a hopeful price. Those that pass are then priced by the tallies of the labels that they leave unmatched. */
TARGET static ALWAYS_INLINE void offer_breaks(Beam *beam, int place, int broken, uint32_t *next, int cut, uint32_t most) {
    Level *level = beam->levels + place;
    const BeamStep *step = beam->plan->steps + beam->line->first + place;
    const Buckets *buckets = broken == KNOWN_BROKEN ? &level->by_carried : &level->by_known;
    const Ahead ahead = ahead_of(beam, place);
    const size_t labels = (size_t)beam->plan->n_labels;
    const int side = beam->line->side, in = NORTH + WEST - side, optimism = beam->line->optimism / UNIT;
    const int known_met = step->met[side], known_spent = step->spent[side], carried_met = step->met[in], carried_spent = step->spent[in];
    const int least = breaks_in(broken) * beam->price - optimism;
    const int16_t *costs = beam->costs;
    uint32_t *parents = level->offers.parents, *entries = level->offers.entries, listed = level->offers.count, at = *next;
    for (; at < beam->n_hopeful && listed <= most; at++) {
        const Node *node = node_at(beam, beam->hopeful[at]);
        const uint32_t known = root_of(beam, node)->known[place], second = broken == KNOWN_BROKEN ? known : node->carried;
        for (size_t label = broken == BOTH_BROKEN ? 1 : broken == KNOWN_BROKEN ? node->carried : known; label < labels; label++) {
            const size_t start = buckets->starts[label * labels], end = buckets->starts[(label + 1) * labels];
            if (broken != BOTH_BROKEN || (label != known && start < end))
                listed += (uint32_t)list_moves(buckets, start, end, &node->free, ahead_for(ahead, node), larger(node->hope + least, 0), cut, second,
                                               beam->hopeful[at], parents + listed, entries + listed);
            if (broken != BOTH_BROKEN) break;
        }
    }
    uint32_t kept = level->offers.count;
    for (uint32_t i = kept; i < listed; i++) {
        const Node *node = node_at(beam, parents[kept] = parents[i]);
        const uint32_t move = entries[i] & 0xffff;
        const Sides sides = beam->sides[move];
        int cost = (int)(entries[i] >> 16) + optimism;
        if (broken & KNOWN_BROKEN)
            cost += cost_of(costs, node->tallies[root_of(beam, node)->known[place]], known_met) + cost_of(costs, node->tallies[sides.known], known_spent)
                  - beam->usual_match[beam->plan->rim[sides.known]];
        if (broken & CARRIED_BROKEN)
            cost += cost_of(costs, node->tallies[node->carried], carried_met) + cost_of(costs, node->tallies[sides.carried_in], carried_spent)
                  - beam->usual_match[beam->plan->rim[sides.carried_in]];
        cost = within(cost, MOST_COST);
        entries[kept] = (uint32_t)cost << 16 | (uint32_t)broken * MAX_MOVES | move;
        kept += cost <= cut;
    }
    level->offers.count = kept, *next = at;
}

TARGET static void offer(Beam *beam, int place, int broken, uint32_t *next, int cut, uint32_t most) {
    if (broken == EXACT) offer_exact(beam, place, next, cut, most);
    else if (broken == KNOWN_BROKEN) offer_breaks(beam, place, KNOWN_BROKEN, next, cut, most);
    else if (broken == CARRIED_BROKEN) offer_breaks(beam, place, CARRIED_BROKEN, next, cut, most);
    else offer_breaks(beam, place, BOTH_BROKEN, next, cut, most);
}

/* Change a tally, and return what that costs, modulo 2^16. */
static ALWAYS_INLINE int change(const int16_t *costs, uint16_t *tally, ptrdiff_t by) {
    const ptrdiff_t before = *tally;
    *tally = (uint16_t)(before + by);
    return costs[before + by] - costs[before];
}

static ALWAYS_INLINE int make_change(Change change, uint16_t *tally) {
    const size_t before = *tally;
    *tally = (uint16_t)(before + (size_t)change.by);
    return change.costs[before];
}

/* Build the first `count` offers, which are exact moves of a plain level. */
TARGET static NEVER_INLINE void build_plain(Beam *beam, const Level *level, size_t count) {
    const Change known = level->changes[0], carried_in = level->changes[1], carried = level->changes[2], shown = level->changes[3];
    const uint32_t *parents = level->offers.parents, *entries = level->offers.entries;
    const char *nodes = beam->nodes;
    char *at = beam->children;
    for (size_t i = 0; i < count; i++, at += USUAL_NODE) {
        Node *child = (Node *)at;
        const size_t move = entries[i] & 0xffff;
        const Sides *sides = beam->sides + move;
        copy_node(child, (const Node *)(nodes + (size_t)parents[i] * USUAL_NODE), beam->flips + move / 4, USUAL_NODE);
        int cost = make_change(known, child->tallies + sides->known);
        cost += make_change(carried_in, child->tallies + sides->carried_in);
        cost += make_change(shown, child->tallies + (child->shown = sides->shown));
        child->cost += cost + make_change(carried, child->tallies + (child->carried = sides->carried));
    }
}

/* Build the rest. */
TARGET static NEVER_INLINE void build_others(Beam *beam, int place, size_t first) {
    const Level *level = beam->levels + place;
    const BeamStep step = beam->plan->steps[beam->line->first + place];
    const int16_t *costs = beam->costs;
    const int known = beam->line->side, in = NORTH + WEST - known, price = beam->price, by_clue = step.fixed[EAST] | step.fixed[SOUTH];
    const ptrdiff_t known_met = step.met[known], known_spent = step.spent[known], in_met = step.met[in], in_spent = step.spent[in];
    const ptrdiff_t showing = step.spent[known ^ 2], carrying = step.spent[in ^ 2];
    const uint32_t *parents = level->offers.parents, *entries = level->offers.entries;
    const size_t stride = beam->node_stride, end = level->offers.count;
    const char *nodes = beam->nodes;
    char *at = beam->children + first * stride;
    for (size_t i = first; i < end; i++, at += stride) {
        const Node *parent = (const Node *)(nodes + parents[i] * stride);
        Node *child = (Node *)at;
        const size_t move = entries[i] % MAX_MOVES;
        const int broken = (int)(entries[i] / MAX_MOVES % 4), breaks = breaks_in(broken) + level->clue_breaks[move];
        const Sides *sides = beam->sides + move;
        uint16_t *tallies = child->tallies;
        if (stride == USUAL_NODE) copy_node(child, parent, beam->flips + move / 4, USUAL_NODE);
        else copy_node(child, parent, beam->flips + move / 4, stride);
        int cost = change(costs, tallies + root_of(beam, parent)->known[place], known_met);
        cost += change(costs, tallies + parent->carried, in_met);
        cost += change(costs, tallies + sides->known, known_spent);
        cost += change(costs, tallies + sides->carried_in, in_spent);
        for (int side = EAST; RARELY(by_clue) && side <= SOUTH; side++) cost += change(costs, tallies + step.fixed[side], step.met[side]);
        cost += change(costs, tallies + (child->shown = sides->shown), showing);
        cost += change(costs, tallies + (child->carried = sides->carried), carrying);
        child->cost += (int16_t)cost + level->noises[move] + breaks * price, child->breaks += (uint16_t)breaks;
    }
}

/* Take the new nodes' shadows on by a cell, and work out their hopes. */
TARGET static ALWAYS_INLINE void sweep_forward(Beam *beam, int place, int shaded, int last) {
    const Look cell = beam->levels[place].forward;
    const Limits limits = limits_for(beam->line);
    const int weight = beam->line->shadow_weight;
    const size_t stride = beam->node_stride;
    const Ahead ahead = ahead_of(beam, place);
    const char *rests = (const char *)(beam->roots->rest + place);
    int32_t *best = beam->bests;
    for (char *at = beam->children, *end = at + beam->levels[place].offers.count * stride; at < end; at += stride) {
        Node *node = (Node *)at;
        int cost = node->cost;
        if (shaded) node->cost = cost += look(cell.sorting, &limits, node, node->shown, cell.chained ? &node->shadow : &beam->none, &node->shadow) * weight >> 8;
        const uint16_t *rest = (const uint16_t *)(rests + node->root);
        if (last) *best++ = cost;
        else node->hope = within(cost + rest[1], MOST_COST), *best++ = cost + rest[0] + ahead_for(ahead, node)->costs[beam->lanes[node->carried]];
    }
}

TARGET static NEVER_INLINE void look_on(Beam *beam, int place) {
    const int shaded = beam->levels[place].forward.sorting != NULL, last = place + 1 == beam->line->count;
    if (shaded && !last) sweep_forward(beam, place, 1, 0);
    else sweep_forward(beam, place, shaded, last);
}

static void join_flank(Beam *beam) {
    const int weight = beam->line->flank_weight;
    const size_t stride = beam->node_stride;
    for (char *at = beam->children, *end = at + beam->levels->offers.count * stride; at < end; at += stride) {
        Node *node = (Node *)at;
        node->cost += root_of(beam, node)->flank.costs[beam->lanes[node->shown]] * weight >> 8;
    }
}

TARGET static void build(Beam *beam, int place) {
    const Level *level = beam->levels + place;
    size_t plain = 0; /* exact moves come first */
    for (size_t end = level->plain ? level->offers.count : 0; plain < end;) {
        const size_t middle = (plain + end) / 2;
        if (level->offers.entries[middle] / MAX_MOVES % 4) end = middle;
        else plain = middle + 1;
    }
    build_plain(beam, level, plain);
    build_others(beam, place, plain);
    if (!place && beam->line->flank_joined) join_flank(beam);
    look_on(beam, place);
    if (place + 1 < beam->line->count && !level[1].chained)
        for (uint32_t i = 0; i < level->offers.count; i++) ((Node *)(beam->children + i * beam->node_stride))->carried = level[1].carried.fixed;
}
