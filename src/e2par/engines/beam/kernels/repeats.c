/* Dropping boards that have the same free tiles and frontier as an earlier one, and no fewer breaks.
 * Near the end, most boards of a wide beam would be such repeats: a quarter with 20 cells left, and two thirds with 8.
 * They are close kin, so a small table finds nearly all. */
#include <string.h>

#include "state.h"

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t count) {
    for (size_t at = 0; at < count; at += 8) {
        uint64_t word;
        memcpy(&word, bytes + at, 8);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u, hash ^= hash >> 32;
    }
    return hash;
}

/* Close up a page, and return how many boards are left. Its first board always is.
 * The table is never cleared, since boards of other levels have other free tiles. */
int drop_repeats(Beam *beam, char *page, int count) {
    const size_t stride = beam->stride, frontier_at = beam->frontier_at / 8 * 8; /* equal boards have equal tallies too */
    uint64_t hashes[PAGE];
    for (int i = 0; i < count; i++) {
        const char *board = page + (size_t)i * stride;
        hashes[i] = hash_bytes(hash_bytes(0, board, sizeof(TileSet)), board + frontier_at, stride - frontier_at);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const Board *board = (const Board *)(page + (size_t)i * stride);
        Seen *seen = beam->seen + hashes[i] % SEEN;
        if (i && seen->hash == hashes[i] && seen->promise >= board->promise) continue;
        *seen = (Seen){hashes[i], board->promise};
        if (kept < i) memcpy(page + (size_t)kept * stride, board, stride);
        kept++;
    }
    return kept;
}
