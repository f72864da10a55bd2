/* The moves that led to each board. Most boards leave no descendants, so the tree is marked and compacted
 * before each line, and stays about as small as the pool. */
#include <string.h>

#include "state.h"

void pin_history(History *history) { history->pinned = history->newest = history->count = (history->count + 63) / 64 * 64; }

/* The last line's nodes are those that boards hang from. */
void start_collection(History *history) {
    history->unmarked = history->words = (history->count + 63) / 64;
    memset(history->live, 0, history->words * sizeof *history->live);
    for (uint32_t node = history->newest; node < history->count; node++) set_bit(history->live, node);
    history->count = history->pinned, history->packed = history->pinned / 64;
}

static uint32_t new_name(const History *history, uint32_t node) {
    if (node < history->pinned) return node;
    const uint64_t earlier = history->live[node / 64] & (((uint64_t)1 << node % 64) - 1);
    return history->renamed[node / 64] + (uint32_t)count_ones(earlier);
}

static void mark_ancestors(History *history, uint32_t word) {
    for (uint64_t seen = 0, bits; (bits = history->live[word] & ~seen) != 0;)
        for (seen |= bits; bits; bits &= bits - 1) set_bit(history->live, history->before[lowest_bit(word, bits)]);
}

static void pack(History *history, uint32_t word) {
    history->renamed[word] = history->count;
    for (uint64_t bits = history->live[word]; bits; bits &= bits - 1) {
        const uint32_t node = lowest_bit(word, bits);
        history->trails[history->count] = history->trails[node];
        history->before[history->count++] = new_name(history, history->before[node]);
    }
}

/* Go through up to `words` words of marks, and say whether the collection is over. */
int collect_history(History *history, uint32_t words) {
    for (; words && history->unmarked > history->pinned / 64; words--) mark_ancestors(history, --history->unmarked);
    for (; words && history->packed < history->words; words--) pack(history, history->packed++);
    history->newest = history->count;
    return history->packed == history->words;
}

/* The board's node is still named as it was before the collection. */
uint32_t store_trail(History *history, const Board *board) {
    history->trails[history->count] = board->trail;
    history->before[history->count] = new_name(history, board->before);
    return history->count++;
}

/* The board is full. */
void read_history(const Beam *beam, const Board *board, uint16_t *moves) {
    const Trail *trail = &board->trail;
    for (uint32_t node = board->before, at = (uint32_t)beam->plan->n_lines; at--; node = beam->history.before[node]) {
        const BeamLine *line = beam->plan->lines + at;
        memcpy(moves + line->first, trail->moves, (size_t)line->count * sizeof *moves);
        trail = beam->history.trails + node;
    }
}
