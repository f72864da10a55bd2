/* The way back to a count's fullest board. */
#include "counter.h"

/* A plain backtracker, which keeps to the tiles of the witnesses in `mask`, and so hardly branches. */
static int descend(const Counter *counter, const Site *site, TileSet free, uint64_t mask, const Table *const *tables,
                   uint32_t *path) {
    const Witnesses *witnesses = &counter->witnesses;
    while (site->depth < 0) site++;
    const Site *above = site->joins & NORTH ? site - counter->line : NULL, *left = site->joins & WEST ? site - 1 : NULL;
    const int north = above ? south_of(above, path[above->depth]) : 0;
    const Table *table = tables[site->depth];
    const Span span = table->spans[key_of(counter, site, north, left ? east_of(left, path[left->depth]) : 0)];
    for (uint32_t lane = span.first; lane < span.first + span.length; lane++) {
        const uint32_t move = path[site->depth] = table->lanes[lane];
        if (!has(&free, place_of(tile_of(move)))) continue;
        if (site->depth + 1 == witnesses->deepest) return 1;
        uint64_t kept = mask;
        for (size_t i = 0; site < witnesses->sites && i < witnesses->n; i++)
            kept &= ~((uint64_t)!has(witnesses->used + i, label_of(counter, move)) << i);
        TileSet rest = free;
        take_tile(&rest, move);
        if (kept && descend(counter, site + 1, rest, kept, tables, path)) return 1;
    }
    return 0;
}

int find_record(const Counter *counter, int site, const TileSet *free, const Table *const *tables, uint32_t *path) {
    const TileSet used = used_labels(counter, free);
    uint64_t mask = 0;
    for (size_t i = 0; i < counter->witnesses.n; i++) {
        uint32_t missing = 0;
        for (int w = 0; w < 8; w++) missing |= used.word[w] & ~counter->witnesses.used[i].word[w];
        mask |= (uint64_t)!missing << i;
    }
    return mask && descend(counter, counter->stages[site / 2].sites, *free, mask, tables, path);
}
