/* Lays a cell's candidates out for the kernels. */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { PAIR = 2 * GROUP };

Table *new_table(const Entry *entries, int n_entries, int n_keys) {
    /* Keys with no entry share the padding at the head of `lanes`. */
    const size_t keys = n_keys + 1, buckets = n_entries < n_keys ? n_entries : n_keys;
    const size_t lanes = (n_entries / PAIR + buckets + 1) * PAIR;
    Table *table = malloc(sizeof(Table) + 64 + lanes * sizeof(uint32_t) + keys * (sizeof(Group) + sizeof(Span)));
    if (!table) return NULL;
    table->n_keys = n_keys;
    table->longest = 0;
    table->lanes = (uint32_t *)(((uintptr_t)(table + 1) + 63) & ~(uintptr_t)63);
    table->heads = (Group *)(table->lanes + lanes);
    table->spans = (Span *)(table->heads + keys);
    for (size_t lane = 0; lane < lanes + keys * GROUP; lane++) table->lanes[lane] = NO_CANDIDATE;
    memset(table->spans, 0, keys * sizeof(Span));
    for (int i = 0, next = PAIR; i < n_entries; i++) {
        Span *span = table->spans + entries[i].key;
        if (!span->length) span->first = next;
        if (span->length++ % PAIR == 0) next += PAIR;
        if ((int)span->length > table->longest) table->longest = span->length;
    }
    return table;
}

void fill_table(Table *table, const Entry *entries, int n_entries, const TileSet *free) {
    int buckets = 0, over_half = 0, over_group = 0;
    table->needs = (Needs){{0}};
    for (int i = 0; i < n_entries; buckets++) {
        const uint32_t key = entries[i].key;
        uint32_t *bucket = table->lanes + table->spans[key].first, length = 0;
        for (uint32_t lane = 0; i < n_entries && entries[i].key == key; i++, lane++) {
            const uint32_t candidate = entries[i].candidate;
            const uint32_t is_free = !!(free->word[candidate & 7] & bit_of(candidate));
            bucket[lane] = NO_CANDIDATE;
            bucket[length] = is_free ? candidate : NO_CANDIDATE;
            length += is_free;
        }
        memcpy(table->heads + key, bucket, sizeof(Group));
        table->spans[key].length = length;
        const uint32_t needs = (length > 0) * 0x8000u | (length > HALF) * 0x80000000u;
        table->needs.word[key % KEY_BITS / 16] |= needs >> key % 16;
        over_half += length > HALF;
        over_group += length > GROUP;
    }
    /* The shares at which the next way of testing measures as fast. */
    if (over_group) table->lengths = over_group * 16 > buckets ? LONG : MOSTLY_GROUPS;
    else table->lengths = over_half * 8 > buckets ? ALL_GROUPS : MOSTLY_HALVES;
}
