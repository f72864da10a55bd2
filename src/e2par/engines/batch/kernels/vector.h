/* The operations that a vector kernel supplies, and that batch.h is written in. The kernel first defines:
 *
 *   LANES   32-bit lanes in a vector: 8 or 16       TARGET  the attribute that enables its instructions
 *   Lanes   a vector                                Row     eight lanes, which hold a TileSet or a Group
 */
#include "kernel.h"

#define INLINE TARGET static ALWAYS_INLINE

enum { WINDOW = 2 * LANES, ROWS = LANES / GROUP };

/* No address need be aligned. `load_halves` reads four lanes from each. */
INLINE Lanes load(const void *from);
INLINE void store(void *to, Lanes lanes);
INLINE Row load_row(const void *from);
INLINE Row load_halves(const void *low, const void *high);
INLINE void store_row(void *to, Row row);

/* C's operators, lane by lane, which MSVC lacks. The shifts are by constants. */
INLINE Lanes all(uint32_t value);
INLINE Lanes add(Lanes a, Lanes b);
INLINE Lanes subtract(Lanes a, Lanes b);
INLINE Lanes bit_and(Lanes a, Lanes b);
INLINE Lanes bit_or(Lanes a, Lanes b);
INLINE Lanes bit_xor(Lanes a, Lanes b);
INLINE Row xor_rows(Row a, Row b);
INLINE Lanes left(Lanes lanes, int by);
INLINE Lanes right(Lanes lanes, int by);
INLINE Lanes where_equal(Lanes a, Lanes b, uint32_t value); /* and zero elsewhere */

INLINE Lanes masked(Lanes lanes, uint32_t mask) { return bit_and(lanes, all(mask)); }

/* In each lane: `words[at % WINDOW]`, `words[at % 32]`, and `words[at]`. */
INLINE Lanes pick(const uint32_t *words, Lanes at);
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at);
INLINE Lanes gather(const uint32_t *words, Lanes at);

/* Half of the lanes, from one on, each twice. */
INLINE Lanes twice(Lanes lanes, uint32_t from);

INLINE Lanes shift_right(Lanes lanes, uint32_t by);
INLINE Lanes rotate_left(Lanes lanes, uint32_t by);
INLINE Lanes multiply(Lanes lanes, uint32_t by); /* both below 2^15 */

/* After a left shift, bit 31 of each lane; and bits 15 and 31 of each. A shift by 32 or more gives zero. */
INLINE uint32_t top_bits(Lanes lanes, Lanes by);
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by);

/* ROWS rows, side by side. */
INLINE Lanes join(const Row *rows);

/* The word of a free set that each candidate names. Each set serves a group of lanes, or each a half. */
INLINE Lanes words_by_group(Lanes free, Lanes candidates);
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates);

/* Write the lanes of `mask` to `out`, and return their end. `few` says that they seldom exceed a group. */
INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out);
