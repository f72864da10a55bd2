/* The pool of boards that go from one line to the next. */
#include <math.h>
#include <string.h>

#include "state.h"

enum {
    GAUGE_PRICE = 5, /* nats for a break, in the gauge */
    SAMPLE = 2048,   /* boards that set the cut, when a narrowed beam drops some */
    ENDGAME = 32     /* cells. With more left, repeats are too rare to look for */
};

/* Of identical tiles, only the first is free. */
void plant_board(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    Board *board = board_at(beam, beam->fresh++);
    memcpy(board->tallies, plan->tallies, (size_t)plan->n_labels * sizeof *plan->tallies);
    for (int tile = 0; tile < plan->n_steps; tile++) {
        flip_tile(&board->free, tile);
        if (plan->tiles[tile].twin) flip_tile(&board->free, plan->tiles[tile].twin);
    }
    set_bit(beam->kept.marks, 0);
    beam->history.count = 1, beam->kept.free = board->free;
    beam->history.trails[0] = board->trail, beam->history.before[0] = 0;
}

/* Give each finished node a place in the pool while there is room, and make its board there, but for the line's moves.
 * A node's place takes over its entry. */
static void start_boards(Beam *beam) {
    History *history = &beam->history;
    Offers *finished = &beam->finished;
    const size_t frontier_at = beam->frontier_at, stride = beam->stride;
    const uint32_t reserved = (uint32_t)holds_roots(beam); /* for the next line, since this one frees no places */
    uint32_t count = 0;
    for (uint32_t i = 0; i < finished->count && beam->n_spare + (beam->pool_room - beam->fresh) > reserved; i++) {
        const Node *node = node_at(beam, finished->parents[count] = finished->parents[i]);
        Root *root = root_of(beam, node);
        if (!root->past && history->count >= history->room && history->count > history->newest) continue;
        if (!root->past) root->past = store_trail(history, root->board);

        const uint32_t place = beam->n_spare ? beam->spare[--beam->n_spare] : beam->fresh++;
        Board *board = board_at(beam, place);
        copy_blocks(board->tallies, node->tallies, frontier_at - offsetof(Board, tallies));
        copy_blocks((char *)board + frontier_at, (const char *)root->board + frontier_at, stride - frontier_at);
        board->free = node->free, board->before = root->past, board->noise = root->board->noise;
        board->breaks = node->breaks, board->cost = (uint16_t)(finished->entries[i] >> 16);
        finished->entries[count++] = place;
    }
    finished->count = count;
}

/* Follow the offers back to the roots, and write each move and what it leaves on the frontier. Any other slot of the line
 * is cleared, so that equal boards have equal bytes. */
static void trace_moves(Beam *beam) {
    const BeamLine *line = beam->line;
    const BeamStep *steps = beam->plan->steps + line->first;
    const size_t count = beam->finished.count, stride = beam->stride, frontier_at = beam->frontier_at;
    const uint32_t *RESTRICT places = beam->finished.entries;
    uint32_t *RESTRICT nodes = beam->finished.parents;
    char *RESTRICT pool = beam->pool;
    uint8_t settled[2 * MAX_TILES] = {1}; /* by slot */
    for (size_t place = (size_t)line->count; place--;) {
        const Level *level = beam->levels + place;
        const uint32_t *RESTRICT entries = level->offers.entries, *RESTRICT parents = level->offers.parents;
        const size_t across = (size_t)steps[place].slots[line->side ^ 2], along = (size_t)steps[place].slots[(NORTH + WEST - line->side) ^ 2];
        const int shows = !settled[across], carries = !settled[along], noisy = steps[place].noise;
        for (size_t i = 0; i < count; i++) {
            char *board = pool + places[i] * stride;
            const size_t move = ((Board *)board)->trail.moves[place] = (uint16_t)(entries[nodes[i]] % MAX_MOVES);
            nodes[i] = parents[nodes[i]];
            if (shows) board[frontier_at + across] = (char)beam->sides[move].shown;
            if (carries) board[frontier_at + along] = (char)beam->sides[move].carried;
            if (noisy) ((Board *)board)->noise += level->noises[move];
        }
        settled[across] = settled[along] = 1;
        for (int side = NORTH; side <= WEST; side += WEST - NORTH) {
            const size_t slot = (size_t)steps[place].slots[side];
            for (size_t i = 0; !settled[slot] && i < count; i++) pool[places[i] * stride + frontier_at + slot] = 0;
            settled[slot] = 1;
        }
    }
}

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t count) {
    for (size_t at = 0; at < count; at += 8) {
        uint64_t word;
        memcpy(&word, bytes + at, 8);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u, hash ^= hash >> 32;
    }
    return hash;
}

static Seen *seen_for(const Beam *beam, uint64_t hash) { return beam->seen + ((hash >> 32) * beam->pool_room >> 32); }

/* Near the end, most boards have the same free tiles and frontier as an earlier one. They are dropped unless they have
 * fewer breaks. The table is never cleared, since boards of other lines have other free tiles, and the two tails hash apart. */
static void drop_repeats(Beam *beam) {
    const size_t from = beam->frontier_at / 8 * 8; /* equal boards have equal tallies too */
    uint32_t *places = beam->finished.entries, count = 0;
    for (uint32_t i = 0; i < beam->finished.count; i++) {
        const char *board = (const char *)board_at(beam, places[i]);
        beam->hashes[i] = hash_bytes(hash_bytes(beam->plan->mirror != NULL, board, sizeof(TileSet)), board + from, beam->stride - from);
        PREFETCH(seen_for(beam, beam->hashes[i]));
    }
    for (uint32_t i = 0; i < beam->finished.count; i++) {
        const Seen mine = {(uint32_t)beam->hashes[i], board_at(beam, places[i])->breaks};
        Seen *seen = seen_for(beam, beam->hashes[i]);
        if ((count || beam->kept.count) && seen->tag == mine.tag && seen->breaks <= mine.breaks) beam->spare[beam->n_spare++] = places[i];
        else *seen = mine, places[count++] = places[i];
    }
    beam->finished.count = count;
}

static void add_tiles(TileSet *RESTRICT to, const TileSet *RESTRICT from) {
    for (size_t byte = 0; byte < sizeof *to; byte++) to->bytes[byte] |= from->bytes[byte];
}

static void gauge(Beam *beam, const Board *board) {
    const double promise = (double)sum_over_tallies(beam, board, beam->plan->ways) / NAT - GAUGE_PRICE * board->breaks;
    beam->gauged = fmax(beam->gauged, promise) + log1p(exp(-fabs(beam->gauged - promise)));
}

/* Full boards stay in order, and only a few stay. They leave the pool, since the history is soon the mirror's. */
static void rank_finalist(Beam *beam, uint32_t place) {
    const Board *board = board_at(beam, beam->spare[beam->n_spare++] = place);
    BeamFinalist *finalists = beam->finalists;
    uint32_t at = beam->n_finalists++;
    for (; at && finalists[at - 1].breaks > board->breaks; at--) finalists[at] = finalists[at - 1];
    if (at < beam->line->kept) finalists[at].plan = beam->plan, finalists[at].breaks = board->breaks, read_history(beam, board, finalists[at].moves);
    if (beam->n_finalists > beam->line->kept) beam->n_finalists = beam->line->kept;
}

/* Make boards of the `finished` nodes, and return how many were kept. */
uint32_t keep_boards(Beam *beam) {
    const BeamPlan *plan = beam->plan;
    const BeamLine *line = beam->line;
    Kept *kept = &beam->kept;
    start_boards(beam);
    trace_moves(beam);
    if (!is_last(beam) && plan->n_steps - line->first - line->count < ENDGAME) drop_repeats(beam);
    for (uint32_t i = 0; i < beam->finished.count; i++) {
        const uint32_t place = beam->finished.entries[i];
        add_tiles(&kept->free, &board_at(beam, place)->free);
        if (line == plan->lines + plan->gauged_line) gauge(beam, board_at(beam, place));
        if (is_last(beam)) rank_finalist(beam, place);
        else set_bit(kept->marks, place), kept->count++;
    }
    return beam->finished.count;
}

/* Go through up to `words` words of marks, and say whether all are listed. In this order a batch's roots lie beside
 * the last one's, in pages that the CPU has just looked up. */
int list_parents(Beam *beam, uint32_t words) {
    Kept *kept = &beam->kept;
    Boards *parents = &beam->parents;
    if (!kept->listed) parents->count = 0, parents->free = kept->free;
    for (; kept->listed <= beam->fresh / 64; kept->listed++) {
        if (!words--) return 0;
        for (uint64_t bits = kept->marks[kept->listed]; bits; bits &= bits - 1) parents->places[parents->count++] = lowest_bit(kept->listed, bits);
        kept->marks[kept->listed] = 0;
    }
    *kept = (Kept){.marks = kept->marks};
    return 1;
}

/* Keep about so many of the parents, and at least one. A sample sets the cut. */
void drop_parents(Beam *beam, uint32_t want) {
    Boards *parents = &beam->parents;
    const uint32_t count = parents->count, size = count < SAMPLE ? count : SAMPLE;
    uint32_t entries[SAMPLE], unused[SAMPLE] = {0};
    for (uint32_t i = 0; i < size; i++) entries[i] = (uint32_t)board_at(beam, parents->places[(uint64_t)i * count / size])->cost << 16;
    const int cut = keep_cheapest(&(Offers){unused, entries, size}, (uint32_t)((uint64_t)want * size / count) + 1);
    parents->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = parents->places[i];
        if (board_at(beam, place)->cost <= cut) parents->places[parents->count++] = place;
        else beam->spare[beam->n_spare++] = place, clear_bit(beam->forked.marks, place);
    }
}
