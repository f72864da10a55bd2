/* AVX2. */
#include "kernel.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,popcnt")))
enum { LANES = 8 };
#include "batch.h"

#define ALL _mm256_set1_epi32

INLINE __m256i permute(Lanes lanes, Lanes at) { return _mm256_permutevar8x32_epi32((__m256i)lanes, (__m256i)at); }

INLINE Lanes pick(const uint32_t *words, Lanes at) {
    const Lanes *halves = (const Lanes *)words;
    return (Lanes)_mm256_blendv_ps((__m256)permute(halves[0], at), (__m256)permute(halves[1], at), (__m256)(at << 28));
}
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at) {
    return (Lanes)_mm256_blendv_ps((__m256)pick(words, at), (__m256)pick(words + 16, at), (__m256)(at << 27));
}
INLINE Lanes gather(const uint32_t *words, Lanes at) {
    return (Lanes)_mm256_i32gather_epi32((const int *)words, (__m256i)at, 4);
}

INLINE Lanes twice(Lanes lanes, uint32_t from) { return (Lanes)permute(lanes, (Lanes){0, 0, 1, 1, 2, 2, 3, 3} + from); }

INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return (Lanes)_mm256_srlv_epi32((__m256i)lanes, ALL(by)); }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) {
    return (Lanes)_mm256_sllv_epi32((__m256i)lanes, ALL(by)) | shift_right(lanes, 32 - by);
}
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return (Lanes)_mm256_madd_epi16((__m256i)lanes, ALL(by)); }

INLINE uint32_t top_bits(Lanes lanes, Lanes by) {
    return _mm256_movemask_ps((__m256)_mm256_sllv_epi32((__m256i)lanes, (__m256i)by));
}
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by) {
    const __m256i shifted = (__m256i)(lanes << by); /* packing repeats each 128-bit half's eight signs */
    return (uint16_t)(_mm256_movemask_epi8(_mm256_packs_epi16(shifted, shifted)) >> 8);
}

INLINE Lanes join(const Row *rows) { return rows[0]; }
INLINE Row join_halves(Half low, Half high) { return (Row)_mm256_set_m128i((__m128i)high, (__m128i)low); }

INLINE Lanes words_by_group(Lanes free, Lanes candidates) { return (Lanes)permute(free, candidates); }
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates) {
    return (Lanes)_mm256_blend_epi32(permute(free[0], candidates), permute(free[1], candidates), 0xf0);
}

INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out) {
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)set_lanes[mask]));
    (void)few;
    _mm256_storeu_si256((__m256i *)out, permute(lanes, (Lanes)order));
    return out + _mm_popcnt_u64(mask);
}

TARGET void expand_avx2(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    expand_batch(step, moves, n, from, to);
}
#endif
