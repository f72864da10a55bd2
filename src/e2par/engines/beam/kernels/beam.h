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

typedef struct BeamPlan {
    int n_steps, n_lines, n_labels, n_slots, n_tallies, price; /* there are as many tiles as steps */
    int gauged_line;
    int fork;                      /* as a line */
    const struct BeamPlan *mirror; /* or NULL */
    int shown[2], joined[2];
    BeamStep steps[MAX_TILES];
    BeamLine lines[MAX_TILES];
    BeamTile tiles[MAX_TILES];
    uint16_t tallies[MAX_LABELS];
    uint8_t rim[MAX_LABELS];
    const int32_t *ways, *credits[CREDITS]; /* n_tallies of each */
} BeamPlan;

/* A full board. Each move is 4 * tile + rotation. */
typedef struct { const BeamPlan *plan; int breaks; uint16_t moves[MAX_TILES]; } BeamFinalist;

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

/* The plan at hand, which may be the mirror; its lines that are finished; and the fraction of the next one that is. */
const BeamPlan *beam_plan(const Beam *beam);
int beam_lines(const Beam *beam);
double beam_fraction(const Beam *beam);

/* Once all are. The best is in place 0. NULL if no board has that place. */
const BeamFinalist *beam_finalist(const Beam *beam, int place);

/* The measure that search.py describes. No choice depends on it. */
double beam_gauged(const Beam *beam);

#endif
