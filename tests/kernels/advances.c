/* Checks each kernel's `Advance` against plain C, on random buckets and boards, and prints the names of those that
 * have one. A search would give each only some of its batches, and never the fullest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dominoes.h"

enum { KEYS = 64, TRIALS = 300 };

static Bucket table[KEYS];
static Pool before, from, to, linked, children;
static Desk desk;

static int is_used(const TileSet *set, unsigned label) { return set->word[label / 32] >> label % 32 & 1; }
static void use(TileSet *set, unsigned label) { set->word[label / 32] |= 1u << label % 32; }
static void push(Pool *pool, TileSet used, Front front) { pool->used[pool->n] = used, pool->front[pool->n++] = front; }

/* With a `scarcity` of 0, nearly every domino is legal. */
static void deal(size_t n, int scarcity) {
    memset(table, 0, sizeof table);
    for (Bucket *bucket = table; bucket < table + KEYS; bucket++) {
        for (int lane = scarcity ? rand() % 9 : 8; lane--;) {
            bucket->tiles[lane] = (uint16_t)(1 + rand() % 255 + rand() % 256 * 256);
            bucket->codes[lane] = (uint16_t)rand();
        }
        if (rand() % 4 == 0) bucket->tiles[7] = LINK, bucket->codes[7] = rand() % KEYS * KEY_STEP;
    }
    for (before.n = 0; before.n < n;) {
        TileSet used = {{1}};
        Front front;
        for (int i = 0; i < 60 * scarcity; i++) use(&used, rand() % 256);
        for (int i = 0; i < 8; i++) front.code[i] = (uint16_t)((i ? rand() % 512 : rand() % KEYS) * KEY_STEP);
        push(&before, used, front);
    }
}

static Placed advance_plainly(size_t at, int pairs) {
    Placed placed = {{0, 0}};
    linked = before, linked.n = at;
    for (size_t i = at; i < before.n; i++) {
        const Bucket *bucket = table + before.front[i].code[0] / KEY_STEP;
        for (int lane = 0; lane < 8; lane++) {
            const unsigned first = bucket->tiles[lane] % 256, second = bucket->tiles[lane] / 256;
            const unsigned code = bucket->codes[lane];
            TileSet used = before.used[i];
            Front front = before.front[i];
            if (bucket->tiles[lane] == LINK) front.code[0] = (uint16_t)code, push(&linked, used, front);
            if (is_used(&used, first)) continue;
            placed.on[0] += code & COUNTS;
            if (is_used(&used, second)) continue;
            placed.on[1]++;
            use(&used, first), use(&used, second);
            for (int k = 0; k < 8; k++) front.code[k] = k + 1 < pairs ? before.front[i].code[k + 1] : 0;
            front.code[0] |= code >> SINGLE_AT << SINGLE_AT;
            front.code[pairs - 1] |= code % (1 << SINGLE_AT) / KEY_STEP * KEY_STEP;
            push(&children, used, front);
        }
    }
    return placed;
}

static int same(const Pool *a, const Pool *b) {
    return a->n == b->n && !memcmp(a->used, b->used, a->n * sizeof(TileSet)) &&
           !memcmp(a->front, b->front, a->n * sizeof(Front));
}

int check_advances(void) {
    Kernel kernels[MAX_KERNELS];
    for (int k = 0, n_kernels = find_kernels(kernels); k < n_kernels; k++) {
        if (!kernels[k].advance) continue;
        for (int trial = 0; trial < TRIALS; trial++) {
            const size_t at = rand() % 5, n = trial % 5 ? 1 + rand() % 70 : FULL;
            const int pairs = 1 + rand() % 8;
            if (trial % 10 == 0) memset(&from, rand(), sizeof from); /* no kernel may depend on what was there */
            deal(at + n, trial % 4);
            from.n = 0;
            for (size_t i = 0; i < before.n; i++) push(&from, before.used[i], before.front[i]);
            to.n = children.n = 0;
            for (int i = trial % 3 ? rand() % 5 : FULL - 1; i--;)
                push(&to, before.used[0], before.front[0]), push(&children, before.used[0], before.front[0]);
            set_desk(&desk, pairs);
            memset(desk.masks, rand(), sizeof desk.masks), memset(desk.parents, rand(), sizeof desk.parents);
            const Placed wanted = advance_plainly(at, pairs), placed = kernels[k].advance(&desk, table, &from, at, &to);
            if (memcmp(&placed, &wanted, sizeof placed) || !same(&from, &linked) || !same(&to, &children)) {
                fprintf(stderr, "%s differs from plain C in trial %d, on %d boards\n", kernels[k].name, trial, (int)n);
                return 1;
            }
        }
        puts(kernels[k].name);
    }
    return 0;
}
