/* AVX2: eight frontiers, or the bucket of one board, to a vector. */
#include "kernel.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,popcnt")))
enum { LANES = 8, WINDOW = 16, STRIDE = 1 };
#include "batch.h"

#define ALL _mm256_set1_epi32

INLINE __m256i permute(Lanes lanes, Lanes at) { return _mm256_permutevar8x32_epi32((__m256i)lanes, (__m256i)at); }

INLINE Lanes pick(const uint32_t *column, Lanes at) {
    const Lanes *halves = (const Lanes *)column;
    return (Lanes)_mm256_blendv_ps((__m256)permute(halves[0], at), (__m256)permute(halves[1], at), (__m256)(at << 28));
}
INLINE Lanes gather(const uint32_t *column, Lanes at) {
    return (Lanes)_mm256_i32gather_epi32((const int *)column, (__m256i)at, 4);
}
INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return (Lanes)_mm256_srlv_epi32((__m256i)lanes, ALL(by)); }
INLINE Lanes rotate_left(Lanes lanes, uint32_t by) {
    return (Lanes)_mm256_sllv_epi32((__m256i)lanes, ALL(by)) | shift_right(lanes, 32 - by);
}
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return (Lanes)_mm256_madd_epi16((__m256i)lanes, ALL(by)); }

INLINE Round join(const Row *rows) { return rows[0]; }

INLINE uint32_t test(Round free, Round candidates) {
    return _mm256_movemask_ps((__m256)_mm256_sllv_epi32(permute(free, candidates), (__m256i)(candidates >> BIT_AT)));
}

INLINE uint32_t *append(Round moves, uint32_t legal, uint32_t *out) {
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)set_lanes[legal]));
    _mm256_storeu_si256((__m256i *)out, permute(moves, (Lanes)order));
    return out + _mm_popcnt_u64(legal);
}

TARGET int expand_avx2(const Step *step, const uint32_t *moves, int n, Boards from, Boards to, uint32_t *out) {
    return expand_batch(step, moves, n, from, to, out);
}
#endif
