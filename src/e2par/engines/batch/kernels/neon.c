/* NEON on 64-bit Arm. A vector is a pair of registers. */
#include "kernel.h"

#ifdef HAVE_NEON_KERNEL
#include <arm_neon.h>

#define TARGET
enum { LANES = 8 };
#include "batch.h"

typedef union { Row whole; Half half[2]; } Pair;

#define LOW(lanes) (((Pair){lanes}).half[0])
#define HIGH(lanes) (((Pair){lanes}).half[1])

/* `tbl` looks up bytes, so word w becomes bytes 4w to 4w + 3. */
INLINE uint8x16_t bytes_of(Half at) { return (uint8x16_t)(at * 0x04040404 + 0x03020100); }

INLINE Half permute(Lanes lanes, Half at) {
    return (Half)vqtbl2q_u8((uint8x16x2_t){{(uint8x16_t)LOW(lanes), (uint8x16_t)HIGH(lanes)}}, bytes_of(at & 7));
}

INLINE Lanes pick(const uint32_t *words, Lanes at) {
    const uint8x16x4_t window = vld1q_u8_x4((const uint8_t *)words);
    return join_halves((Half)vqtbl4q_u8(window, bytes_of(LOW(at) & 15)),
                       (Half)vqtbl4q_u8(window, bytes_of(HIGH(at) & 15)));
}
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at) {
    const Lanes second = -(at >> 4 & 1);
    return (pick(words, at) & ~second) | (pick(words + 16, at) & second);
}
INLINE Lanes gather(const uint32_t *words, Lanes at) {
    for (int lane = 0; lane < LANES; lane++) at[lane] = words[at[lane]];
    return at;
}

INLINE Lanes twice(Lanes lanes, uint32_t from) {
    const uint32x4_t half = (uint32x4_t)(from ? HIGH(lanes) : LOW(lanes));
    return join_halves((Half)vzip1q_u32(half, half), (Half)vzip2q_u32(half, half));
}

INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return lanes >> by; }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) { return lanes << by | lanes >> (-by & 31); }
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return lanes * by; }

INLINE uint32_t mask_of(uint16x8_t set) { return vaddvq_u16(set & (uint16x8_t){1, 2, 4, 8, 16, 32, 64, 128}); }

INLINE uint16x8_t signs(Half half, Half by) {
    return (uint16x8_t)vcltzq_s32(vshlq_s32((int32x4_t)half, (int32x4_t)by));
}
INLINE uint32_t top_bits(Lanes lanes, Lanes by) {
    return mask_of(vuzp1q_u16(signs(LOW(lanes), LOW(by)), signs(HIGH(lanes), HIGH(by))));
}
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by) {
    lanes <<= by;
    return mask_of(vcltzq_s16((int16x8_t)LOW(lanes))) | mask_of(vcltzq_s16((int16x8_t)HIGH(lanes))) << 8;
}

INLINE Lanes join(const Row *rows) { return rows[0]; }
INLINE Row join_halves(Half low, Half high) { return ((Pair){.half = {low, high}}).whole; }

INLINE Lanes words_by_group(Lanes free, Lanes candidates) { return words_by_half((Lanes[]){free, free}, candidates); }
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates) {
    return join_halves(permute(free[0], LOW(candidates)), permute(free[1], HIGH(candidates)));
}

INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out) {
    const uint16x8_t order = vmovl_u8(vld1_u8(set_lanes[mask]));
    (void)few;
    *(Half *)out = permute(lanes, (Half)vmovl_u16(vget_low_u16(order)));
    *(Half *)(out + HALF) = permute(lanes, (Half)vmovl_high_u16(order));
    return out + __builtin_popcount(mask);
}

void expand_neon(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    expand_batch(step, moves, n, from, to);
}
#endif
