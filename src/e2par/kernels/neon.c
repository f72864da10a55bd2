/* NEON on 64-bit Arm: four frontiers to a vector, and the bucket of one board to two. */
#include "kernel.h"

#ifdef HAVE_NEON_KERNEL
#include <arm_neon.h>

#define TARGET
enum { LANES = 4, WINDOW = 8, STRIDE = 1 };
#include "batch.h"

/* `tbl` over two registers. It looks up bytes, so word w becomes bytes 4w to 4w + 3. */
INLINE Lanes pick(const uint32_t *column, Lanes at) {
    const Lanes *halves = (const Lanes *)column;
    const uint8x16x2_t words = {{(uint8x16_t)halves[0], (uint8x16_t)halves[1]}};
    return (Lanes)vqtbl2q_u8(words, (uint8x16_t)((at & 7) * 0x04040404 + 0x03020100));
}
INLINE Lanes gather(const uint32_t *column, Lanes at) {
    return (Lanes){column[at[0]], column[at[1]], column[at[2]], column[at[3]]};
}
INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return lanes >> by; }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) { return lanes << by | lanes >> (-by & 31); }
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return lanes * by; }

INLINE Round join(const Row *rows) { return rows[0]; }

/* All ones in the lanes whose tile is free. */
INLINE uint16x8_t test_half(const Round *free, Lanes candidates) {
    const Lanes word = pick((const uint32_t *)free, candidates);
    return (uint16x8_t)vcltzq_s32(vshlq_s32((int32x4_t)word, (int32x4_t)(candidates >> BIT_AT)));
}

INLINE uint32_t test(Round free, Round candidates) {
    const Lanes *halves = (const Lanes *)&candidates;
    const uint16x8_t legal = vuzp1q_u16(test_half(&free, halves[0]), test_half(&free, halves[1]));
    return vaddvq_u16(vandq_u16(legal, (uint16x8_t){1, 2, 4, 8, 16, 32, 64, 128}));
}

INLINE uint32_t *append(Round moves, uint32_t legal, uint32_t *out) {
    const uint16x8_t order = vmovl_u8(vld1_u8(set_lanes[legal]));
    *(Lanes *)out = pick((const uint32_t *)&moves, (Lanes)vmovl_u16(vget_low_u16(order)));
    *(Lanes *)(out + 4) = pick((const uint32_t *)&moves, (Lanes)vmovl_high_u16(order));
    return out + __builtin_popcount(legal);
}

int expand_neon(const Step *step, const uint32_t *moves, int n, Boards from, Boards to, uint32_t *out) {
    return expand_batch(step, moves, n, from, to, out);
}
#endif
