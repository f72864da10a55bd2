/* AVX-512 F, BW, DQ and VL. */
#include "kernel.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,popcnt")))
enum { LANES = 16 };
#include "batch.h"

#define ALL _mm512_set1_epi32

INLINE Lanes pick(const uint32_t *words, Lanes at) {
    return (Lanes)_mm512_permutex2var_epi32(_mm512_loadu_si512(words), (__m512i)at, _mm512_loadu_si512(words + 16));
}
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at) { return pick(words, at); }
INLINE Lanes gather(const uint32_t *words, Lanes at) { return (Lanes)_mm512_i32gather_epi32((__m512i)at, words, 4); }

INLINE Lanes twice(Lanes lanes, uint32_t from) {
    const Lanes at = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    return (Lanes)_mm512_permutexvar_epi32((__m512i)(at + from), (__m512i)lanes);
}

INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return (Lanes)_mm512_srlv_epi32((__m512i)lanes, ALL(by)); }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) { return (Lanes)_mm512_rolv_epi32((__m512i)lanes, ALL(by)); }
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return (Lanes)_mm512_madd_epi16((__m512i)lanes, ALL(by)); }

INLINE uint32_t top_bits(Lanes lanes, Lanes by) {
    return _cvtmask16_u32(_mm512_movepi32_mask(_mm512_sllv_epi32((__m512i)lanes, (__m512i)by)));
}
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by) { return _mm512_movepi16_mask((__m512i)(lanes << by)); }

INLINE Lanes join(const Row *rows) {
    return (Lanes)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)rows[0]), (__m256i)rows[1], 1);
}
INLINE Row join_halves(Half low, Half high) { return (Row)_mm256_set_m128i((__m128i)high, (__m128i)low); }

INLINE Lanes words_by_group(Lanes free, Lanes candidates) {
    const Lanes set = {0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8};
    return (Lanes)_mm512_permutexvar_epi32((__m512i)((candidates & 7) | set), (__m512i)free);
}
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates) {
    const Lanes set = {0, 0, 0, 0, 8, 8, 8, 8, 16, 16, 16, 16, 24, 24, 24, 24};
    return (Lanes)_mm512_permutex2var_epi32((__m512i)free[0], (__m512i)((candidates & 7) | set), (__m512i)free[1]);
}

/* Compress into a register, over its own input: Zen 4 is slow at the forms that store or zero.
 * Half a vector is less often split across two cache lines. */
INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out) {
    const __m512i packed = _mm512_mask_compress_epi32((__m512i)lanes, _cvtu32_mask16(mask), (__m512i)lanes);
    const size_t n = _mm_popcnt_u64(mask);
    if (few) _mm256_storeu_si256((__m256i *)out, _mm512_castsi512_si256(packed));
    if (!few || RARELY(n > GROUP)) _mm512_storeu_si512(out, packed);
    return out + n;
}

TARGET void expand_avx512(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    expand_batch(step, moves, n, from, to);
}
#endif
