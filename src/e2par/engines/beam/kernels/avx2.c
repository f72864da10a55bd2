/* The kernel for AVX2, which tests eight moves at once. */
#include "state.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX2
#define POPCOUNT (int)_mm_popcnt_u64

/* For each mask, the numbers of its lanes, a byte each. */
#define LANE(mask, lane, rest) ((mask) >> (lane) & 1 ? (rest) << 8 | (lane) : (rest))
#define HALF(mask, from) LANE(mask, from, LANE(mask, from + 1, LANE(mask, from + 2, LANE(mask, from + 3, (uint64_t)0))))
#define SET_1(mask) (HALF(mask, 0) | HALF(mask, 4) << 8 * (0x4332322132212110u >> 4 * ((mask) & 15) & 15))
#define SET_4(mask) SET_1(mask), SET_1(mask + 1), SET_1(mask + 2), SET_1(mask + 3)
#define SET_16(mask) SET_4(mask), SET_4(mask + 4), SET_4(mask + 8), SET_4(mask + 12)
#define SET_64(mask) SET_16(mask), SET_16(mask + 16), SET_16(mask + 32), SET_16(mask + 48)
static const uint64_t set_lanes[256] = {SET_64(0), SET_64(64), SET_64(128), SET_64(192)};

TARGET static ALWAYS_INLINE void copy_board(char *to, const char *from, size_t bytes) {
    for (size_t at = 0; at + 32 < bytes; at += 32)
        _mm256_storeu_si256((__m256i *)(to + at), _mm256_loadu_si256((const __m256i *)(from + at)));
    _mm256_storeu_si256((__m256i *)(to + bytes - 32), _mm256_loadu_si256((const __m256i *)(from + bytes - 32)));
}

TARGET static ALWAYS_INLINE uint32_t *list_free(const uint16_t *moves, int count, const uint64_t *free, uint32_t tag, uint32_t *out) {
    const __m256i words = _mm256_loadu_si256((const __m256i *)free), tags = _mm256_set1_epi32((int)tag);
    do {
        const __m256i group = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)moves));
        const __m256i word = _mm256_permutevar8x32_epi32(words, _mm256_srli_epi32(group, 7));
        const __m256i to_top = _mm256_andnot_si256(_mm256_srli_epi32(group, 2), _mm256_set1_epi32(31));
        const uint32_t all = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sllv_epi32(word, to_top)));
        const uint32_t mask = all & ((1u << (count < LANES ? count : LANES)) - 1);
        const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(set_lanes + mask)));
        _mm256_storeu_si256((__m256i *)out, _mm256_permutevar8x32_epi32(_mm256_or_si256(group, tags), order));
        out += _mm_popcnt_u32(mask), moves += LANES, count -= LANES;
    } while (count > 0);
    return out;
}

#include "kernel.h"

const Kernel avx2_kernel = {build, meet, expand, probe};
#endif
