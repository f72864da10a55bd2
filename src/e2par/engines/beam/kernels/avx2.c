/* The kernel for AVX2, with the primitives of portable.c on vectors. */
#include "state.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX2
#define PREFETCH(address) _mm_prefetch(address, _MM_HINT_T1)
#define INLINE TARGET static ALWAYS_INLINE
#define ALL _mm256_set1_epi32

enum { LANES = 8 };

/* For each mask, the numbers of its lanes, a byte each. */
#define LANE(mask, lane, rest) ((mask) >> (lane) & 1 ? (rest) << 8 | (lane) : (rest))
#define HALF(mask, from) LANE(mask, from, LANE(mask, from + 1, LANE(mask, from + 2, LANE(mask, from + 3, (uint64_t)0))))
#define SET_1(mask) (HALF(mask, 0) | HALF(mask, 4) << 8 * (0x4332322132212110u >> 4 * ((mask) & 15) & 15))
#define SET_4(mask) SET_1(mask), SET_1(mask + 1), SET_1(mask + 2), SET_1(mask + 3)
#define SET_16(mask) SET_4(mask), SET_4(mask + 4), SET_4(mask + 8), SET_4(mask + 12)
#define SET_64(mask) SET_16(mask), SET_16(mask + 16), SET_16(mask + 32), SET_16(mask + 48)
static const uint64_t set_lanes[256] = {SET_64(0), SET_64(64), SET_64(128), SET_64(192)};

INLINE __m256i load(const void *from) { return _mm256_loadu_si256((const __m256i *)from); }
INLINE void store(void *to, __m256i lanes) { _mm256_storeu_si256((__m256i *)to, lanes); }
INLINE __m256i lanes_of(uint32_t mask) { return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(set_lanes + mask))); }
INLINE uint32_t top_bits(__m256i lanes) { return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(lanes)); }

/* A mask of the first `count` lanes, or of them all. */
INLINE uint32_t first_lanes(size_t count) {
    static const uint8_t masks[] = {0, 1, 3, 7, 15, 31, 63, 127, 255};
    return masks[count < LANES ? count : LANES];
}

INLINE void add_row(char *child, const char *parent, const char *keep, const char *row, size_t bytes) {
#define ADD_AT(at) store(child + (at), _mm256_add_epi16(_mm256_and_si256(load(parent + (at)), load(keep + (at))), load(row + (at))))
    ADD_AT(0), ADD_AT(32), ADD_AT(64), ADD_AT(96);
    for (size_t at = MIN_STRIDE; at < bytes; at += 32) ADD_AT(at);
}

INLINE uint32_t *list_free(const uint16_t *moves, size_t count, const uint8_t *free, uint32_t tag, uint32_t *out) {
    const __m256i words = load(free), tags = ALL((int)tag);
    for (;; moves += LANES, count -= LANES) {
        const __m256i group = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)moves));
        const __m256i word = _mm256_permutevar8x32_epi32(words, _mm256_srli_epi32(group, 7));
        const __m256i to_top = _mm256_andnot_si256(_mm256_srli_epi32(group, 2), ALL(31));
        const uint32_t mask = top_bits(_mm256_sllv_epi32(word, to_top)) & first_lanes(count);
        store(out, _mm256_permutevar8x32_epi32(_mm256_or_si256(group, tags), lanes_of(mask)));
        out += _mm_popcnt_u64(mask);
        if (!RARELY(count > LANES)) return out;
    }
}

INLINE int list_hopeful(const int32_t *hopes, int count, int32_t needed, uint32_t *out) {
    int listed = 0;
    for (int i = 0; i < count; i += LANES) {
        const uint32_t mask = top_bits(_mm256_cmpgt_epi32(load(hopes + i), ALL(needed - 1))) & first_lanes((size_t)(count - i));
        store(out + listed, _mm256_add_epi32(lanes_of(mask), ALL(i)));
        listed += _mm_popcnt_u32(mask);
    }
    return listed;
}

INLINE uint32_t fitting_bytes(const uint8_t *free, const uint8_t *taken, const uint8_t *fitting) {
    const __m256i fits = _mm256_and_si256(_mm256_andnot_si256(load(taken), load(free)), load(fitting));
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(fits, _mm256_setzero_si256()));
}

INLINE size_t count_bits(uint32_t bits) { return (size_t)_mm_popcnt_u64(bits); }

INLINE size_t keep_ranked(const uint32_t *list, const int32_t *ranks, size_t count, int32_t base, int cut, Offer common, Offer *out) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const __m256i rank = load(ranks + i), entries = load(list + i);
        const __m256i above_base = _mm256_max_epi32(_mm256_sub_epi32(rank, ALL(base)), _mm256_setzero_si256());
        const __m256i bins = _mm256_min_epi32(_mm256_srli_epi32(above_base, BIN_SHIFT), ALL(BINS - 1));
        const __m256i high = _mm256_and_si256(_mm256_cmpgt_epi32(rank, ALL(NO_RANK)), _mm256_cmpgt_epi32(bins, ALL(cut - 1)));
        const uint32_t mask = top_bits(high) & first_lanes(count - i);
        /* Unpacking works within halves, so the lanes are put in the order 0 1 4 5 2 3 6 7. */
        const __m256i order = _mm256_permute4x64_epi64(lanes_of(mask), 0xd8);
        const __m256i moves = _mm256_blend_epi16(_mm256_add_epi32(entries, ALL(common.move)), _mm256_slli_epi32(bins, 16), 0xaa);
        const __m256i parents = _mm256_add_epi32(_mm256_srli_epi32(entries, 16), ALL((int)common.parent));
        const __m256i firsts = _mm256_permutevar8x32_epi32(parents, order), seconds = _mm256_permutevar8x32_epi32(moves, order);
        store(out + kept, _mm256_unpacklo_epi32(firsts, seconds));
        store(out + kept + LANES / 2, _mm256_unpackhi_epi32(firsts, seconds));
        kept += (size_t)_mm_popcnt_u32(mask);
    }
    return kept;
}

#include "kernel.h"

const Kernel avx2_kernel = {build, meet, expand, probe};
#endif
