/* The operations that a vector kernel supplies, and that batch.h is written in. The kernel first defines:
 *
 *   LANES   32-bit lanes in a vector: 8 or 16       TARGET  the attribute that enables its instructions
 */
#include "kernel.h"

#define INLINE TARGET static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum { WINDOW = 2 * LANES, ROWS = LANES / GROUP };

typedef uint32_t Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t Row __attribute__((vector_size(4 * GROUP), aligned(4), may_alias)); /* a TileSet or a Group */
typedef uint32_t Half __attribute__((vector_size(4 * HALF), aligned(4), may_alias));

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

/* Side by side: ROWS rows, and two halves. */
INLINE Lanes join(const Row *rows);
INLINE Row join_halves(Half low, Half high);

/* The word of a free set that each candidate names. Each set serves a group of lanes, or each a half. */
INLINE Lanes words_by_group(Lanes free, Lanes candidates);
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates);

/* Write the lanes of `mask` to `out`, and return their end. `few` says that they seldom exceed a group. */
INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out);
