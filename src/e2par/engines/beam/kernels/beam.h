/* One pass of the beam search. plan.py makes the plan, and docs/internals/beam.md explains the method.
 * A plan and a seed give one board on every machine. */
#ifndef E2PAR_BEAM_H
#define E2PAR_BEAM_H

#include <stddef.h>
#include <stdint.h>

enum { NORTH, EAST, SOUTH, WEST, MAX_TILES = 256, MAX_MOVES = 4 * MAX_TILES, MAX_LABELS = 128, MAX_LINE = 16, NAT = 256 };
enum { FRONTIER_CREDIT, WAITING_CREDIT, RIM_CREDIT, CREDITS };

/* These mirror the classes of plan.py and lines.py, which describe their fields. */
typedef struct { uint8_t labels[4]; int twin; } BeamTile;
typedef struct {
    int shape, fixed[4], slots[4], spent[4], met[4];
    int chained, shadow, shadow_chained, noise;
    uint32_t width;
} BeamStep;
typedef struct {
    int first, count, side;
    int n_flank, flank[MAX_LINE], flank_chained[MAX_LINE], flank_joined;
    int credits[CREDITS], shadow_weight, flank_weight, handicap, mismatch, no_fit, optimism, caution;
    uint32_t kept;
} BeamLine;

typedef struct {
    int n_steps, n_lines, n_labels, n_slots, n_tallies, price; /* there are as many tiles as steps */
    int gauged_line;
    int shown[2], joined[2];
    BeamStep steps[MAX_TILES];
    BeamLine lines[MAX_TILES];
    BeamTile tiles[MAX_TILES];
    uint16_t tallies[MAX_LABELS];
    uint8_t rim[MAX_LABELS];
    const int32_t *ways, *credits[CREDITS]; /* n_tallies of each */
} BeamPlan;

typedef struct Beam Beam;

/* This CPU can run that kernel, and those before it. */
enum { PORTABLE_KERNEL, AVX2_KERNEL };
int beam_best_kernel(void);

/* All the memory that `beam_new` asks for. It needs only the plan's sizes and widths. */
uint64_t beam_bytes(const BeamPlan *plan);

/* The plan has at least one step, and must outlive the beam. NULL if there is no memory. */
Beam *beam_new(const BeamPlan *plan, uint64_t seed, int kernel);
void beam_free(Beam *beam);

/* Work for as long as `budget` placements take, and add those made to `by_depth`. Where it pauses changes nothing. */
void beam_step(Beam *beam, uint64_t budget, uint64_t *by_depth);

/* Call this after lowering the plan's widths. They hold at once, even for the line at hand. */
void beam_narrow(Beam *beam);

/* The lines that are finished, and the fraction of the next one that is. */
int beam_lines(const Beam *beam);
double beam_fraction(const Beam *beam);

/* Once all are: write a full board's move at each step, as 4 * tile + rotation, and return its breaks.
 * The best is in place 0. -1 if no board has that place. */
int beam_finalist(const Beam *beam, int place, uint16_t *moves);

/* The measure that search.py describes. No choice depends on it. */
double beam_gauged(const Beam *beam);

#endif
