/* A beam's memory: one block, laid out by the code that also measures it. */
#include "../../../system/huge_pages.h"

#include <stdlib.h>
#include <string.h>

#include "state.h"

enum { CACHE_LINE = 64, ROOMY = 1 << 14 };

typedef struct { char *start; uint64_t used; } Block;

static void *take(Block *block, uint64_t count, size_t size) {
    const uint64_t at = block->used;
    block->used += (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return block->start ? block->start + at : NULL;
}

static uint64_t smaller(uint64_t one, uint64_t other) { return one < other ? one : other; }

/* A list is cut back once it is twice its room, and one node may add every move before that is seen. */
static Offers take_offers(Block *block, uint64_t room) {
    uint32_t *parents = take(block, 2 * room + 2 * MAX_MOVES, sizeof *parents);
    return (Offers){parents, take(block, 2 * room + 2 * MAX_MOVES, sizeof *parents), 0};
}

/* An estimate may look up a tally that no board has, up to a table's length either side of it. */
static void lay_out_tables(Beam *beam, Block *block) {
    const BeamPlan *plan = beam->plan;
    const uint64_t labels = (uint64_t)plan->n_labels, tallies = (uint64_t)plan->n_tallies;
    beam->values = take(block, tallies, sizeof *beam->values);
    take(block, tallies, sizeof *beam->costs);
    beam->costs = take(block, 2 * tallies, sizeof *beam->costs);
    beam->change_costs = take(block, MAX_CHANGES * tallies, sizeof *beam->change_costs);
    beam->levels = take(block, MAX_LINE, sizeof *beam->levels);
    for (int i = 0; i < MAX_SORTINGS; i++) beam->sortings[i].by_label = take(block, labels * MAX_LAYERS, sizeof(Layer));
    for (int place = 0; place < MAX_LINE; place++) {
        uint16_t *starts = take(block, 2 * (labels * labels + 1), sizeof *starts);
        const Offers offers = take_offers(block, beam->room);
        if (!starts) continue;
        Level *level = beam->levels + place;
        level->by_known.starts = starts, level->by_carried.starts = starts + labels * labels + 1, level->offers = offers;
    }
}

/* For some of a plan's lines, with a margin over what is planned. Should one run out, the line is narrower. */
static Rooms rooms_for(const BeamPlan *plan, int first, int end) {
    uint64_t kept = 1;
    for (; plan; plan = plan->mirror)
        for (int line = first; line < end && line < plan->n_lines; line++)
            if (plan->lines[line].kept > kept) kept = plan->lines[line].kept;
    return (Rooms){(uint32_t)(kept + kept / 8 + smaller(kept, ROOMY) + BATCH_ROOTS + 1),
                   (uint32_t)(2 * kept + smaller(kept * MAX_TILES, 4 * ROOMY) + MAX_TILES)};
}

static void lay_out_boards(Beam *beam, Block *block) {
    const BeamPlan *plan = beam->plan;
    const Rooms rooms = rooms_for(plan, 0, plan->mirror ? plan->fork : MAX_TILES);
    History *history = &beam->history;
    if (plan->mirror) beam->tail_rooms = rooms_for(plan, plan->fork, MAX_TILES);
    beam->pool_room = rooms.pool, history->room = rooms.history;
    const uint64_t places = (uint64_t)rooms.pool + beam->tail_rooms.pool;
    beam->seen = take(block, places, sizeof *beam->seen);
    beam->spare = take(block, places, sizeof *beam->spare);
    beam->parents.places = take(block, places, sizeof *beam->parents.places);
    beam->kept.marks = take(block, places / 64 + 1, sizeof *beam->kept.marks);
    beam->forked.marks = take(block, places / 64 + 1, sizeof *beam->forked.marks);
    beam->finalists = take(block, plan->n_lines ? plan->lines[plan->n_lines - 1].kept + 1 : 0, sizeof *beam->finalists);
    beam->pool = take(block, places, beam->stride);
    /* A full history still takes one node for each line, and pinning rounds it up to a word. */
    const uint64_t nodes = (uint64_t)rooms.history + beam->tail_rooms.history + MAX_TILES + 64;
    history->trails = take(block, nodes, sizeof *history->trails);
    history->before = take(block, nodes, sizeof *history->before);
    history->live = take(block, nodes / 64 + 1, sizeof *history->live);
    history->renamed = take(block, nodes / 64 + 1, sizeof *history->renamed);
}

static void lay_out(Beam *beam, Block *block) {
    const BeamPlan *plan = beam->plan;
    uint64_t width = 1;
    for (const BeamPlan *route = plan; route; route = route->mirror)
        for (int depth = 0; depth < route->n_steps; depth++)
            if (route->steps[depth].width > width) width = route->steps[depth].width;
    /* `copy_blocks` needs 16 bytes of tallies and of frontier. */
    beam->frontier_at = offsetof(Board, tallies) + (size_t)larger(plan->n_labels, 8) * sizeof(uint16_t);
    beam->stride = (beam->frontier_at + (size_t)larger(plan->n_slots, 16) + 15) / 16 * 16;
    beam->node_stride = (sizeof(Node) + (size_t)plan->n_labels * sizeof(uint16_t) + USUAL_NODE - 1) / USUAL_NODE * USUAL_NODE;

    beam->room = (uint32_t)smaller(4 * width, BATCH_ROOM); /* each root may have four last moves */
    lay_out_tables(beam, block);
    beam->root_room = (uint32_t)smaller(beam->room, BATCH_ROOTS);
    beam->roots = take(block, beam->root_room, sizeof *beam->roots);
    beam->nodes = take(block, beam->room, beam->node_stride);
    beam->children = take(block, beam->room, beam->node_stride);
    beam->bests = take(block, beam->room, sizeof *beam->bests);
    beam->hashes = take(block, beam->room, sizeof *beam->hashes);
    beam->hopeful = take(block, beam->room, sizeof *beam->hopeful);
    beam->finished = take_offers(block, beam->room);
    lay_out_boards(beam, block);
}

uint64_t beam_bytes(const BeamPlan *plan) {
    Beam beam = {.plan = plan};
    Block block = {NULL, 0};
    take(&block, 1, sizeof beam);
    lay_out(&beam, &block);
    return block.used + CACHE_LINE;
}

/* A beam that is zero but for its plan, its sizes and its arrays. */
Beam *allocate_beam(const BeamPlan *plan) {
    const uint64_t bytes = beam_bytes(plan);
    char *memory = bytes <= SIZE_MAX / 2 ? calloc((size_t)bytes, 1) : NULL;
    if (!memory) return NULL;
    prefer_huge_pages(memory, (size_t)bytes);
    Block block = {memory + (CACHE_LINE - (uintptr_t)memory % CACHE_LINE), 0};
    Beam *beam = take(&block, 1, sizeof *beam);
    beam->plan = plan, beam->memory = memory;
    lay_out(beam, &block);
    return beam;
}

void beam_free(Beam *beam) {
    if (beam) free(beam->memory);
}
