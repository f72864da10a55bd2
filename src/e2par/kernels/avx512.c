/* AVX-512 F, BW, DQ and VL: sixteen frontiers, or the buckets of two boards, to a vector. */
#include "kernel.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,popcnt")))
enum { LANES = 16, WINDOW = 32, STRIDE = 2 };
#include "batch.h"

#define ALL _mm512_set1_epi32

INLINE Lanes pick(const uint32_t *column, Lanes at) {
    return (Lanes)_mm512_permutex2var_epi32(_mm512_loadu_si512(column), (__m512i)at, _mm512_loadu_si512(column + 16));
}
INLINE Lanes gather(const uint32_t *column, Lanes at) { return (Lanes)_mm512_i32gather_epi32((__m512i)at, column, 4); }
INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return (Lanes)_mm512_srlv_epi32((__m512i)lanes, ALL(by)); }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) { return (Lanes)_mm512_rolv_epi32((__m512i)lanes, ALL(by)); }
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return (Lanes)_mm512_madd_epi16((__m512i)lanes, ALL(by)); }

INLINE Round join(const Row *rows) {
    return (Round)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)rows[0]), (__m256i)rows[1], 1);
}

INLINE uint32_t test(Round free, Round candidates) {
    const Round half = {0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8};
    const __m512i word = _mm512_permutexvar_epi32((__m512i)((candidates & 7) | half), (__m512i)free);
    return _cvtmask16_u32(_mm512_movepi32_mask(_mm512_sllv_epi32(word, (__m512i)(candidates >> BIT_AT))));
}

/* Compress into a register, over its own input: Zen 4 is slow at the forms that store or zero. Half a vector
 * nearly always holds the moves, and is less often split across two cache lines. */
INLINE uint32_t *append(Round moves, uint32_t legal, uint32_t *out) {
    const __m512i packed = _mm512_mask_compress_epi32((__m512i)moves, _cvtu32_mask16(legal), (__m512i)moves);
    const size_t n = _mm_popcnt_u64(legal);
    _mm256_storeu_si256((__m256i *)out, _mm512_castsi512_si256(packed));
    if (RARELY(n > 8)) _mm512_storeu_si512(out, packed);
    return out + n;
}

TARGET int expand_avx512(const Step *step, const uint32_t *moves, int n, Boards from, Boards to, uint32_t *out) {
    return expand_batch(step, moves, n, from, to, out);
}
#endif
