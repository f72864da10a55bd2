/* AVX2. */
#include "kernel.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX2
#define MM(name) _mm256_##name
#define MM_BITS(name) _mm256_##name##_si256
enum { LANES = 8 };
typedef __m256i Lanes, Row;
#include "batch.h"
#include "x86.h"

#define FLOATS _mm256_castsi256_ps

INLINE Lanes where_equal(Lanes a, Lanes b, uint32_t value) { return masked(_mm256_cmpeq_epi32(a, b), value); }

INLINE Lanes permute(Lanes lanes, Lanes at) { return _mm256_permutevar8x32_epi32(lanes, at); }
INLINE Lanes by_top_bit(Lanes clear, Lanes set, Lanes bits) {
    return _mm256_castps_si256(_mm256_blendv_ps(FLOATS(clear), FLOATS(set), FLOATS(bits)));
}

INLINE Lanes pick(const uint32_t *words, Lanes at) {
    return by_top_bit(permute(load(words), at), permute(load(words + 8), at), left(at, 28));
}
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at) {
    return by_top_bit(pick(words, at), pick(words + 16, at), left(at, 27));
}
INLINE Lanes gather(const uint32_t *words, Lanes at) { return _mm256_i32gather_epi32((const int *)words, at, 4); }

INLINE Lanes twice(Lanes lanes, uint32_t from) {
    return permute(lanes, add(_mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3), all(from)));
}

INLINE Lanes rotate_left(Lanes lanes, uint32_t by) {
    return bit_or(_mm256_sllv_epi32(lanes, all(by)), shift_right(lanes, 32 - by));
}

INLINE uint32_t top_bits(Lanes lanes, Lanes by) { return _mm256_movemask_ps(FLOATS(_mm256_sllv_epi32(lanes, by))); }
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by) {
    const Lanes shifted = _mm256_sllv_epi32(lanes, by); /* packing repeats each 128-bit half's eight signs */
    return (uint16_t)(_mm256_movemask_epi8(_mm256_packs_epi16(shifted, shifted)) >> 8);
}

INLINE Lanes join(const Row *rows) { return rows[0]; }

INLINE Lanes words_by_group(Lanes free, Lanes candidates) { return permute(free, candidates); }
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates) {
    return _mm256_blend_epi32(permute(free[0], candidates), permute(free[1], candidates), 0xf0);
}

INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out) {
    (void)few;
    store(out, permute(lanes, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)set_lanes[mask]))));
    return out + _mm_popcnt_u64(mask);
}

TARGET void expand_avx2(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    expand_batch(step, moves, n, from, to);
}
#endif
