/* A beam's memory: one block, laid out by the code that also measures it. */
#include "../../../system/huge_pages.h"

#include <stdlib.h>
#include <string.h>

#include "state.h"

enum { LINE = 64, ROOMY = 1 << 16 };

typedef struct { char *start; uint64_t used; } Block;

static void *take(Block *block, uint64_t count, size_t size) {
    const uint64_t at = block->used;
    block->used += (count * size + LINE - 1) / LINE * LINE;
    return block->start ? block->start + at : NULL;
}

static uint64_t smaller(uint64_t one, uint64_t other) { return one < other ? one : other; }

static void lay_out_tables(Beam *beam, Block *block) {
    const BeamPlan *plan = beam->plan;
    const uint64_t labels = (uint64_t)plan->n_labels, moves = 4 * (uint64_t)plan->n_steps;
    beam->frontier_at = offsetof(Board, tallies) + (size_t)plan->n_labels * sizeof(uint16_t);
    beam->stride = (size_t)larger(((int32_t)beam->frontier_at + plan->n_slots + 31) / 32 * 32, MIN_STRIDE);
    int shapes = 0;
    for (int depth = 0; depth < plan->n_steps; depth++) shapes |= 1 << plan->steps[depth].shape;
    for (int grey = 0; grey < SHAPES; grey++) {
        if (!(shapes >> grey & 1)) continue;
        Shape *shape = beam->shapes[grey] = take(block, 1, sizeof *shape);
        uint16_t *starts = take(block, 2 * (labels * labels + 1), sizeof *starts);
        if (shape) shape->by_north.starts = starts, shape->by_west.starts = starts + labels * labels + 1;
    }
    for (int i = 0; i < 2; i++) {
        Level *level = *(i ? &beam->building : &beam->ranking) = take(block, 1, sizeof *level);
        Option *options = take(block, moves, sizeof *options);
        if (level) level->options = options;
    }
    void *ahead = take(block, 1, (size_t)lookahead_bytes(plan));
    if (ahead) beam->ahead = lookahead_new(plan, ahead);
    beam->keep = take(block, 1, beam->stride);
    beam->rows = take(block, moves, beam->stride);
    beam->values = take(block, (uint64_t)plan->n_tallies, sizeof *beam->values);
    beam->shifts = take(block, (uint64_t)plan->n_tallies, sizeof *beam->shifts);
    beam->gains = take(block, MAX_CHANGES * (uint64_t)plan->n_tallies, sizeof *beam->gains);
    beam->fitting = take(block, labels * labels, sizeof *beam->fitting);
    beam->next_moves = take(block, labels * labels, sizeof *beam->next_moves);
    beam->watched = take(block, MAX_WATCHES * labels, sizeof *beam->watched);
    beam->seen = take(block, SEEN, sizeof *beam->seen);
    beam->chosen = take(block, 1, sizeof(Offers));
    beam->offered = take(block, 1, sizeof(Offers));
}

/* Children take over their parents' pages, and the history is collected, so a wide beam needs only a margin
 * for each. Should one run out, the level is narrower. A narrow beam gets a wider margin. */
static void lay_out_levels(Beam *beam, Block *block) {
    const BeamPlan *plan = beam->plan;
    uint64_t width = 1, trails = MAX_TILES;
    for (int depth = 0; depth < plan->n_steps; depth++) {
        if (plan->steps[depth].width > width) width = plan->steps[depth].width;
        if ((depth + 1) % TRAIL == 0) trails += plan->steps[depth].width;
    }
    beam->n_spare = (uint32_t)((width + smaller(width, width / 4 + ROOMY)) / PAGE + 3);
    beam->spare = take(block, beam->n_spare, sizeof(uint32_t));
    beam->parent_pages = take(block, beam->n_spare, sizeof(uint32_t));
    beam->child_pages = take(block, beam->n_spare, sizeof(uint32_t));
    beam->scratch = take(block, PAGE, beam->stride);
    beam->pool = take(block, (uint64_t)beam->n_spare * PAGE, beam->stride);

    for (int i = 0; i < 2; i++) {
        Offers *offers = i ? beam->chosen : beam->offered;
        const uint64_t room = width + width / 2 + 2 * LIST;
        Offer *list = take(block, room, sizeof *list);
        if (offers) offers->offers = list, offers->room = (size_t)room;
    }

    History *history = &beam->history;
    history->room = (uint32_t)smaller(trails, 2 * width + 8 * ROOMY);
    history->trails = take(block, history->room, sizeof *history->trails);
    history->before = take(block, history->room, sizeof *history->before);
    history->live = take(block, history->room / 64 + 1, sizeof *history->live);
    history->renamed = take(block, history->room / 64 + 1, sizeof *history->renamed);
}

uint64_t beam_bytes(const BeamPlan *plan) {
    Beam beam = {.plan = plan};
    Block block = {NULL, 0};
    take(&block, 1, sizeof beam);
    lay_out_tables(&beam, &block);
    lay_out_levels(&beam, &block);
    return block.used + LINE;
}

/* A beam that is zero but for its plan, its sizes and its arrays. The levels' arrays are not cleared. */
Beam *allocate_beam(const BeamPlan *plan) {
    const uint64_t bytes = beam_bytes(plan);
    char *memory = bytes <= SIZE_MAX / 2 ? malloc((size_t)bytes) : NULL;
    if (!memory) return NULL;
    prefer_huge_pages(memory, (size_t)bytes);
    Block block = {memory + (LINE - (uintptr_t)memory % LINE), 0};
    Beam *beam = take(&block, 1, sizeof *beam);
    memset(beam, 0, sizeof *beam);
    beam->plan = plan, beam->memory = memory;
    lay_out_tables(beam, &block);
    memset(beam->values, 0, (size_t)(block.start + block.used - (char *)beam->values));
    lay_out_levels(beam, &block);
    return beam;
}

void beam_free(Beam *beam) {
    if (beam) free(beam->memory);
}
