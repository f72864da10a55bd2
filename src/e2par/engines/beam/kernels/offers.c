/* Choosing a level's best offers by a histogram of their ranks, with no sorting. */
#include <string.h>

#include "state.h"

/* Start an empty list that takes nothing below `cut`. */
void open_offers(Offers *offers, uint32_t want, int cut) {
    memset(offers->in_bin, 0, sizeof offers->in_bin);
    offers->count = offers->kept = 0;
    offers->want = want, offers->cut = cut;
}

static void raise_cut(Offers *offers) {
    uint32_t kept = offers->kept;
    int cut = offers->cut;
    while (kept - offers->in_bin[cut] >= offers->want) kept -= offers->in_bin[cut++];
    offers->kept = kept, offers->cut = cut;
}

static uint32_t ties_wanted(const Offers *offers) { return offers->want - (offers->kept - offers->in_bin[offers->cut]); }

static void drop_the_rest(Offers *offers) {
    const int cut = offers->cut;
    uint32_t ties = ties_wanted(offers), count = 0;
    for (size_t i = 0; i < offers->count; i++) {
        const Offer offer = offers->offers[count] = offers->offers[i];
        count += (uint32_t)is_chosen(offer, cut, &ties);
    }
    offers->in_bin[cut] -= offers->kept - count;
    offers->count = offers->kept = count;
}

/* Take in `count` offers that were written at the end of the list, and leave room for LIST more. */
void count_offers(Offers *offers, size_t count) {
    const Offer *added = offers->offers + offers->count;
    for (size_t i = 0; i < count; i++) offers->in_bin[added[i].bin]++;
    offers->count += count, offers->kept += (uint32_t)count;
    raise_cut(offers);
    if (offers->count + LIST + SLACK >= offers->room) drop_the_rest(offers);
}

void close_offers(Offers *offers) { offers->ties = ties_wanted(offers); }

/* The list may be open, or closed and partly built. */
void want_fewer(Offers *offers, uint32_t want) {
    const int cut = offers->cut;
    if (want >= offers->want) return;
    offers->want = want;
    raise_cut(offers);
    if (offers->cut > cut || ties_wanted(offers) < offers->ties) close_offers(offers);
}
