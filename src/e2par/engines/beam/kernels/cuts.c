/* Keeping each level to its width, though its nodes are made a batch at a time. */
#include "state.h"

enum { BINS = 1024, EARLY = 3, FINE = 256, LEAST_SPREAD = 2 * FINE, MOST_SPREAD = 16 * FINE };

static uint32_t bin_of(uint32_t entry, uint32_t least) { return (entry >> 16) - least < BINS ? (entry >> 16) - least : BINS - 1; }

/* The list has at least `want` offers. Keep so many, in their order, and return the greatest cost that might be kept. */
int keep_cheapest(Offers *offers, uint32_t want) {
    uint32_t in_bin[BINS] = {0}, least = UINT32_MAX, last = 0, ties = want, kept = 0;
    uint32_t *entries = offers->entries, *parents = offers->parents;
    const uint32_t count = offers->count;
    for (uint32_t i = 0; i < count; i++) least = entries[i] < least ? entries[i] : least;
    least >>= 16;
    for (uint32_t i = 0; i < count; i++) in_bin[bin_of(entries[i], least)]++;
    while (in_bin[last] < ties) ties -= in_bin[last++];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t bin = bin_of(entries[kept] = entries[i], least), tie = (bin == last) & (ties > 0);
        parents[kept] = parents[i];
        ties -= tie, kept += (bin < last) | tie;
    }
    offers->count = kept;
    return (int)(least + last);
}

int greatest_cost(Cut cut) { return cut.fine / FINE; }

/* Start from one batch's choice. Its costs thin out below the cut by a factor of e for each `spread`. */
void settle_cut(Cut *cut, const Offers *offers, int greatest) {
    int64_t room = 0;
    for (uint32_t i = 0; i < offers->count; i++) room += greatest - (int)(offers->entries[i] >> 16);
    cut->fine = greatest * FINE;
    cut->spread = LEAST_SPREAD + within((int32_t)(room * FINE / offers->count) - LEAST_SPREAD, MOST_SPREAD - LEAST_SPREAD);
}

/* Robbins and Monro's method, with steps that shrink slowly, since the cuts before this one are moving too. */
void steer_cut(Cut *cut, uint32_t made, uint32_t quota, uint32_t batches) {
    if (batches < EARLY && made < quota / 16) { /* one outstanding root set the cut, so the next batch sets it afresh */
        *cut = (Cut){0};
        return;
    }
    int64_t root = 1;
    while (root * root < batches) root += 1 + root / 8;
    const int64_t miss = (int64_t)quota - (made < 8 * (uint64_t)quota ? made : 8 * (int64_t)quota);
    cut->fine = within(cut->fine + (int32_t)(cut->spread * miss / (2 * root * quota)), NO_CUT * FINE);
}
