/* The kernel for AVX-512, with the primitives of portable.c on vectors. */
#include "state.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX512
#define PREFETCH(address) _mm_prefetch(address, _MM_HINT_T1)
#define INLINE TARGET static ALWAYS_INLINE
#define ALL _mm512_set1_epi32

enum { LANES = 16 };

INLINE __m256i load_half(const void *from) { return _mm256_loadu_si256((const __m256i *)from); }
INLINE __m512i lane_numbers(void) { return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15); }

static const __mmask16 first_masks[] = {0, 1, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 2047, 4095, 8191, 16383, 32767, 65535};
INLINE __mmask16 first_lanes(size_t count) { return first_masks[count < LANES ? count : LANES]; }

/* Compressing straight to memory is very slow on a Zen 4. */
INLINE size_t store_some(uint32_t *out, __mmask16 mask, __m512i lanes) {
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(lanes, mask, lanes));
    return (size_t)_mm_popcnt_u64(mask);
}

INLINE void add_row(char *child, const char *parent, const char *keep, const char *row, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64) {
        const __mmask32 mask = bytes - at < 64 ? 0xffff : 0xffffffff;
#define LOAD(from) _mm512_maskz_loadu_epi16(mask, (from) + at)
        _mm512_mask_storeu_epi16(child + at, mask, _mm512_add_epi16(_mm512_and_si512(LOAD(parent), LOAD(keep)), LOAD(row)));
    }
}

INLINE uint32_t *list_free(const uint16_t *moves, size_t count, const uint8_t *free, uint32_t tag, uint32_t *out) {
    const __m512i words = _mm512_castsi256_si512(load_half(free)), tags = ALL((int)tag);
    for (;; moves += LANES, count -= LANES) {
        const __m512i group = _mm512_cvtepu16_epi32(load_half(moves));
        const __m512i word = _mm512_permutexvar_epi32(_mm512_srli_epi32(group, 7), words);
        const __m512i bit = _mm512_rolv_epi32(ALL(1), _mm512_srli_epi32(group, 2));
        out += store_some(out, _mm512_mask_test_epi32_mask(first_lanes(count), word, bit), _mm512_or_si512(group, tags));
        if (!RARELY(count > LANES)) return out;
    }
}

INLINE int list_hopeful(const int32_t *hopes, int count, int32_t needed, uint32_t *out) {
    size_t listed = 0;
    for (int i = 0; i < count; i += LANES) {
        const __mmask16 mask = _mm512_mask_cmpge_epi32_mask(first_lanes((size_t)(count - i)), _mm512_loadu_si512(hopes + i), ALL(needed));
        listed += store_some(out + listed, mask, _mm512_add_epi32(lane_numbers(), ALL(i)));
    }
    return (int)listed;
}

INLINE uint32_t fitting_bytes(const uint8_t *free, const uint8_t *taken, const uint8_t *fitting) {
    return _mm256_test_epi8_mask(_mm256_andnot_si256(load_half(taken), load_half(free)), load_half(fitting));
}

INLINE size_t count_bits(uint32_t bits) { return (size_t)_mm_popcnt_u64(bits); }

INLINE size_t keep_ranked(const uint32_t *list, const int32_t *ranks, size_t count, int32_t base, int cut, Offer common, Offer *out) {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), high = _mm512_add_epi32(low, ALL(8));
    size_t kept = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const __m512i rank = _mm512_loadu_si512(ranks + i), entries = _mm512_loadu_si512(list + i);
        const __m512i above_base = _mm512_max_epi32(_mm512_sub_epi32(rank, ALL(base)), _mm512_setzero_si512());
        const __m512i bins = _mm512_min_epi32(_mm512_srli_epi32(above_base, BIN_SHIFT), ALL(BINS - 1));
        const __mmask16 ranked = _mm512_mask_cmpgt_epi32_mask(first_lanes(count - i), rank, ALL(NO_RANK));
        const __mmask16 mask = _mm512_mask_cmpge_epi32_mask(ranked, bins, ALL(cut));
        const __m512i moves = _mm512_mask_blend_epi16(0xaaaaaaaa, _mm512_add_epi32(entries, ALL(common.move)), _mm512_slli_epi32(bins, 16));
        const __m512i parents = _mm512_add_epi32(_mm512_srli_epi32(entries, 16), ALL((int)common.parent));
        const __m512i firsts = _mm512_mask_compress_epi32(parents, mask, parents), seconds = _mm512_mask_compress_epi32(moves, mask, moves);
        _mm512_storeu_si512(out + kept, _mm512_permutex2var_epi32(firsts, low, seconds));
        _mm512_storeu_si512(out + kept + LANES / 2, _mm512_permutex2var_epi32(firsts, high, seconds));
        kept += (size_t)_mm_popcnt_u32(mask);
    }
    return kept;
}

#include "kernel.h"

const Kernel avx512_kernel = {build, meet, expand, probe};
#endif
