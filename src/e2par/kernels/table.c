/* Lays a cell's candidates out for the kernels. */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { PAIR = 2 * GROUP };

Table *new_table(const Entry *entries, int n_entries, int n_keys) {
    /* Empty buckets share the padding at the head of `lanes`. */
    const size_t keys = n_keys + 1, buckets = n_entries < n_keys ? n_entries : n_keys;
    const size_t lanes = (n_entries / PAIR + buckets + 1) * PAIR;
    Table *table = malloc(sizeof(Table) + 64 + lanes * sizeof(uint32_t) + keys * (sizeof(Group) + sizeof(Span)));
    if (!table) return NULL;
    table->n_keys = n_keys;
    table->longest = 0;
    table->lanes = (uint32_t *)(((uintptr_t)(table + 1) + 63) & ~(uintptr_t)63);
    table->heads = (Group *)(table->lanes + lanes);
    table->spans = (Span *)(table->heads + keys);
    for (size_t lane = 0; lane < lanes; lane++) table->lanes[lane] = NO_CANDIDATE;
    for (size_t key = 0; key < keys; key++) memcpy(table->heads + key, table->lanes, sizeof(Group));
    memset(table->spans, 0, keys * sizeof(Span));
    int filled = 0, overfull = 0;
    for (int i = 0, next = PAIR; i < n_entries; i++) {
        Span *span = table->spans + entries[i].key;
        if (!span->length) span->first = next, filled++;
        overfull += span->length == GROUP;
        if (span->length++ % PAIR == 0) next += PAIR;
        if ((int)span->length > table->longest) table->longest = span->length;
    }
    table->mostly_long = 16 * overfull > filled;
    fill_table(table, entries, n_entries);
    return table;
}

void fill_table(Table *table, const Entry *entries, int n_entries) {
    for (int i = 0; i < n_entries;) {
        const uint32_t key = entries[i].key;
        uint32_t *bucket = table->lanes + table->spans[key].first;
        for (uint32_t lane = 0; lane < table->spans[key].length; lane++) bucket[lane] = entries[i++].candidate;
        memcpy(table->heads + key, bucket, sizeof(Group));
    }
}
