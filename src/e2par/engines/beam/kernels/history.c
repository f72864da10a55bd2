/* The moves that led to each board. Most boards leave no descendants, so the tree is marked and compacted
 * before each level that adds to it, and stays little larger than one level. */
#include <string.h>

#include "state.h"

static uint32_t words_of(const History *history) { return (history->count + 63) / 64; }

/* Call this, then `mark_node` for every board of a level, and then collect. */
void unmark_history(History *history) { memset(history->live, 0, words_of(history) * sizeof *history->live); }

void start_collection(History *history) {
    history->unmarked = history->words = words_of(history);
    history->packed = history->count = 0;
}

static uint32_t new_name(const History *history, uint32_t node) {
    const uint64_t earlier = history->live[node / 64] & (((uint64_t)1 << node % 64) - 1);
    return history->renamed[node / 64] + (uint32_t)count_ones(earlier);
}

static uint32_t lowest_node(uint32_t word, uint64_t bits) { return 64 * word + (uint32_t)count_ones(~bits & (bits - 1)); }

static void mark_ancestors(History *history, uint32_t word) {
    for (uint64_t seen = 0, bits; (bits = history->live[word] & ~seen) != 0;)
        for (seen |= bits; bits; bits &= bits - 1) mark_node(history, history->before[lowest_node(word, bits)]);
}

static void pack(History *history, uint32_t word) {
    history->renamed[word] = history->count;
    for (uint64_t bits = history->live[word]; bits; bits &= bits - 1) {
        const uint32_t node = lowest_node(word, bits);
        history->trails[history->count] = history->trails[node];
        history->before[history->count++] = new_name(history, history->before[node]);
    }
}

/* Go through up to `words` words of marks, and say whether the collection is over. */
int collect_history(History *history, uint32_t words) {
    for (; words && history->unmarked; words--) mark_ancestors(history, --history->unmarked);
    for (; words && history->packed < history->words; words--) pack(history, history->packed++);
    return history->packed == history->words;
}

/* The board's node is still named as it was before the collection. */
void store_trail(History *history, Board *board) {
    history->trails[history->count] = board->trail;
    history->before[history->count] = new_name(history, board->before);
    board->before = history->count++;
}

/* The board has `depth` moves. The last level stores no trail. */
void read_history(const History *history, const Board *board, int depth, uint16_t *moves) {
    Trail trail = board->trail;
    for (uint32_t node = board->before; depth--;) {
        moves[depth] = trail.moves[depth % TRAIL];
        if (depth % TRAIL == 0) trail = history->trails[node], node = history->before[node];
    }
}
