/* Walks a plan with every kernel that this CPU has, side by side, so that kernels can be tested where there is
 * no Python, as under an emulator. It fails at the first move list that differs from the portable kernel's.
 *
 *   harness PLACEMENTS THIN < PLAN    prints the kernels' names, and then the placements at each depth
 *   harness                           runs advances.c
 *
 * THIN is a mask of the tiles in each word of a free set to leave out of the tables.
 *
 * test_kernels.py writes the plan. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { MAX_DEPTH = 256, ORIENTATIONS = 1024 };

typedef struct { int word, shift; } Slot; /* the word is -1 where the colour passes straight to the next cell */

typedef struct {
    Entry entries[ORIENTATIONS];
    uint8_t colours[ORIENTATIONS][4]; /* that each orientation passes on */
    int n_entries, n_reads, n_writes;
    Slot reads[2], writes[4];
    Step step; /* makes the previous cell's moves, and looks this one up */
    Batch batches[MAX_KERNELS];
    long placed;
} Cell;

static Cell cells[MAX_DEPTH];
static Kernel kernels[MAX_KERNELS];
static int n_kernels, depths, n_colours, words;
static long budget;
static TileSet kept;

static int number(void) {
    int n;
    if (scanf("%d", &n) != 1) exit(2);
    return n;
}

static int read_slots(Slot *slots) {
    const int n = number();
    for (int i = 0; i < n; i++) slots[i].word = number(), slots[i].shift = number() * COLOUR_BITS;
    return n;
}

static int orientation(uint32_t move) { return 4 * tile_of(move) + (move >> ROTATION_AT & 3); }

/* Full of rubbish, since no kernel may depend on what a buffer held before. */
static void *allocate(size_t size) {
    char *block = malloc(size + 64);
    for (size_t i = 0; i < size + 64; i += 61) memset(block + i, rand(), size + 64 - i < 61 ? size + 64 - i : 61);
    return block + (-(uintptr_t)block & 63);
}

static void read_cell(Cell *cell) {
    cell->n_reads = read_slots(cell->reads);
    cell->n_writes = read_slots(cell->writes);
    cell->n_entries = number();
    for (int i = 0; i < cell->n_entries; i++) {
        Entry *entry = cell->entries + i;
        entry->key = number();
        entry->candidate = pack_tile(number());
        entry->candidate |= number() << ROTATION_AT;
        for (int c = 0; c < cell->n_writes; c++) {
            const uint32_t colour = cell->colours[orientation(entry->candidate)][c] = number();
            if (c < 2) entry->candidate |= colour << (COLOUR_AT + c * COLOUR_BITS);
        }
    }
    const int n_keys = cell->n_reads == 2 ? n_colours * n_colours : cell->n_reads ? n_colours : 1;
    Table *table = new_table(cell->entries, cell->n_entries, n_keys);
    fill_table(table, cell->entries, cell->n_entries, &kept);
    cell->step.table = table;
    for (int k = 0; k < n_kernels; k++) {
        cell->batches[k].boards = (Boards){allocate(COLUMN * sizeof(TileSet)), allocate(COLUMN * words * 4)};
        cell->batches[k].moves = allocate((MAX_BOARDS * table->longest + SLACK) * 4);
    }
}

static void link_cells(const Cell *previous, Cell *cell) {
    Step *step = &cell->step;
    Store *stores = step->stores = calloc(words, sizeof(Store));
    int leading = 0, read = 0;
    step->words = words, step->low_word = FROM_MOVE, step->colours = 1;
    for (int w = 0; w < words; w++) stores[w].word = w;
    for (int c = 0; c < 2 && c < previous->n_writes; c++) {
        const Slot slot = previous->writes[c];
        if (slot.word < 0) continue;
        leading = slot.word;
        stores[leading].rotate = (slot.shift - COLOUR_AT - c * COLOUR_BITS) & 31;
        stores[leading].mask = (uint32_t)COLOUR_MASK << slot.shift;
    }
    if (cell->n_reads && cell->reads[0].word >= 0) {
        leading = cell->reads[0].word;
        step->high = (Field){cell->reads[read++].shift, COLOUR_MASK};
    }
    if (read < cell->n_reads) {
        step->colours = n_colours;
        step->low = (Field){cell->reads[read].shift, COLOUR_MASK};
        if (cell->reads[read].word >= 0) step->low_word = cell->reads[read].word;
    }
    const Store first = stores[leading];
    stores[leading] = stores[0], stores[0] = first;
}

/* Make a batch of moves with one kernel, and store the colours that do not fit in a move. */
static const Batch *expand(int k, Cell *cell, int first, int n) {
    Batch *batch = cell[1].batches + k;
    kernels[k].expand(&cell[1].step, cell->batches[k].moves + first, n, cell->batches[k].boards, batch);
    for (int c = 2; c < cell->n_writes; c++)
        for (int i = 0; i < batch->n_boards; i++) {
            const Slot slot = cell->writes[c];
            uint32_t *word = batch->boards.frontier + slot.word * COLUMN + i;
            *word &= ~(COLOUR_MASK << slot.shift);
            *word |= cell->colours[orientation(batch->made[i])][c] << slot.shift;
        }
    return batch;
}

/* The same candidates, on boards made by the same moves. The portable kernel gives move i board i. */
static int agree(const Batch *batch, const uint32_t *moves, const Batch *portable) {
    for (int i = 0; i < batch->n_moves && i < portable->n_moves; i++) {
        const uint32_t move = batch->moves[i], wanted = portable->moves[i];
        if ((move ^ wanted) << (32 - PARENT_AT) || batch->made[move >> PARENT_AT] != moves[wanted >> PARENT_AT]) return 0;
    }
    return batch->n_moves == portable->n_moves;
}

static void walk(int depth, int n_moves) {
    Cell *cell = cells + depth;
    for (int first = 0, n; first < n_moves && budget > 0; first += n) {
        n = rand() % 2 ? MAX_BOARDS : 1 + rand() % 70; /* full batches, and every remainder of a vector */
        if (n > n_moves - first) n = n_moves - first;
        cell->placed += n, budget -= n;
        if (depth + 1 == depths) continue;
        const Batch *portable = expand(n_kernels - 1, cell, first, n);
        for (int k = 0; k < n_kernels - 1; k++)
            if (!agree(expand(k, cell, first, n), cell->batches[k].moves + first, portable)) {
                fprintf(stderr, "%s differs from portable at depth %d, on %d boards\n", kernels[k].name, depth, n);
                exit(1);
            }
        walk(depth + 1, portable->n_moves);
    }
}

int check_advances(void);

int main(int argc, char **argv) {
    if (argc == 1) return check_advances();
    if (argc != 3) return 2;
    budget = atol(argv[1]);
    for (int w = 0; w < 8; w++) kept.word[w] = ~(uint32_t)atol(argv[2]);
    n_kernels = find_kernels(kernels);
    depths = number(), n_colours = number(), words = number();
    for (int depth = 0; depth < depths; depth++) read_cell(cells + depth);
    for (int depth = 1; depth < depths; depth++) link_cells(cells + depth - 1, cells + depth);
    for (int k = 0; k < n_kernels; k++) {
        memset(cells->batches[k].boards.free, 0xFF, sizeof(TileSet));
        for (int i = 0; i < cells->n_entries; i++) cells->batches[k].moves[i] = cells->entries[i].candidate;
        printf("%s%c", kernels[k].name, k + 1 < n_kernels ? ' ' : '\n');
    }
    walk(0, cells->n_entries);
    for (int depth = 0; depth < depths; depth++) printf("%ld ", cells[depth].placed);
    return 0;
}
