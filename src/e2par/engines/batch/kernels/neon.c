/* NEON on 64-bit Arm. A vector is a pair of registers. */
#include "kernel.h"

#ifdef HAVE_NEON_KERNEL
#include <arm_neon.h>

#define TARGET
enum { LANES = 8 };
typedef uint32x4_t Half;
typedef struct { Half low, high; } Lanes, Row;
#include "batch.h"

#define ON_BOTH(operation, a, b) (Lanes){operation((a).low, (b).low), operation((a).high, (b).high)}
#define BYTES vreinterpretq_u8_u32
#define WORDS vreinterpretq_u32_u8

INLINE Row load_halves(const void *low, const void *high) {
    return (Row){vld1q_u32((const uint32_t *)low), vld1q_u32((const uint32_t *)high)};
}
INLINE Lanes load(const void *from) { return load_halves(from, (const uint32_t *)from + HALF); }
INLINE void store(void *to, Lanes lanes) {
    vst1q_u32((uint32_t *)to, lanes.low);
    vst1q_u32((uint32_t *)to + HALF, lanes.high);
}
INLINE Row load_row(const void *from) { return load(from); }
INLINE void store_row(void *to, Row row) { store(to, row); }

INLINE Lanes all(uint32_t value) { return (Lanes){vdupq_n_u32(value), vdupq_n_u32(value)}; }
INLINE Lanes add(Lanes a, Lanes b) { return ON_BOTH(vaddq_u32, a, b); }
INLINE Lanes subtract(Lanes a, Lanes b) { return ON_BOTH(vsubq_u32, a, b); }
INLINE Lanes bit_and(Lanes a, Lanes b) { return ON_BOTH(vandq_u32, a, b); }
INLINE Lanes bit_or(Lanes a, Lanes b) { return ON_BOTH(vorrq_u32, a, b); }
INLINE Lanes bit_xor(Lanes a, Lanes b) { return ON_BOTH(veorq_u32, a, b); }
INLINE Row xor_rows(Row a, Row b) { return bit_xor(a, b); }
INLINE Lanes where_equal(Lanes a, Lanes b, uint32_t value) { return masked(ON_BOTH(vceqq_u32, a, b), value); }

/* To the left, or by a negative count to the right. */
INLINE Half shift(Half half, Half by) { return vshlq_u32(half, vreinterpretq_s32_u32(by)); }
INLINE Lanes left(Lanes lanes, int by) { return ON_BOTH(shift, lanes, all(by)); }
INLINE Lanes right(Lanes lanes, int by) { return left(lanes, -by); }

/* `tbl` looks up bytes, so word w becomes bytes 4w to 4w + 3. */
INLINE uint8x16_t bytes_of(Half at, uint32_t mask) {
    return BYTES(vmlaq_u32(vdupq_n_u32(0x03020100), vandq_u32(at, vdupq_n_u32(mask)), vdupq_n_u32(0x04040404)));
}

INLINE Half permute(Lanes lanes, Half at) {
    const uint8x16x2_t table = {{BYTES(lanes.low), BYTES(lanes.high)}};
    return WORDS(vqtbl2q_u8(table, bytes_of(at, 7)));
}

INLINE Lanes pick(const uint32_t *words, Lanes at) {
    const uint8x16x4_t window = vld1q_u8_x4((const uint8_t *)words);
    return (Lanes){WORDS(vqtbl4q_u8(window, bytes_of(at.low, 15))), WORDS(vqtbl4q_u8(window, bytes_of(at.high, 15)))};
}
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at) {
    const Lanes first = pick(words, at), second = pick(words + 16, at), later = ON_BOTH(vtstq_u32, at, all(16));
    return (Lanes){vbslq_u32(later.low, second.low, first.low), vbslq_u32(later.high, second.high, first.high)};
}
INLINE Lanes gather(const uint32_t *words, Lanes at) {
    uint32_t lanes[LANES];
    store(lanes, at);
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = words[lanes[lane]];
    return load(lanes);
}

INLINE Lanes twice(Lanes lanes, uint32_t from) {
    const Half half = from ? lanes.high : lanes.low;
    return (Lanes){vzip1q_u32(half, half), vzip2q_u32(half, half)};
}

INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return right(lanes, by); }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) { return bit_or(left(lanes, by), right(lanes, 32 - by)); }
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return ON_BOTH(vmulq_u32, lanes, all(by)); }

/* The top bits of eight 16-bit lanes. */
INLINE uint32_t signs(uint16x8_t shorts) {
    static const uint16_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u16(vandq_u16(vcltzq_s16(vreinterpretq_s16_u16(shorts)), vld1q_u16(bits)));
}
INLINE uint16x8_t shifted(Half half, Half by) { return vreinterpretq_u16_u32(shift(half, by)); }
INLINE uint32_t top_bits(Lanes lanes, Lanes by) {
    return signs(vuzp2q_u16(shifted(lanes.low, by.low), shifted(lanes.high, by.high)));
}
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by) {
    return signs(shifted(lanes.low, by.low)) | signs(shifted(lanes.high, by.high)) << 8;
}

INLINE Lanes join(const Row *rows) { return rows[0]; }

INLINE Lanes words_by_group(Lanes free, Lanes candidates) {
    return (Lanes){permute(free, candidates.low), permute(free, candidates.high)};
}
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates) {
    return (Lanes){permute(free[0], candidates.low), permute(free[1], candidates.high)};
}

INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out) {
    const uint16x8_t order = vmovl_u8(vld1_u8(set_lanes[mask]));
    (void)few;
    store(out, (Lanes){permute(lanes, vmovl_u16(vget_low_u16(order))), permute(lanes, vmovl_high_u16(order))});
    return out + vget_lane_u8(vcnt_u8(vcreate_u8(mask)), 0);
}

void expand_neon(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    expand_batch(step, moves, n, from, to);
}
#endif
