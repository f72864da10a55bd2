/* The kernel for AVX2, with the primitives of portable.c on vectors. */
#include "state.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>
#include <string.h>

#define TARGET TARGET_AVX2
#define INLINE TARGET static ALWAYS_INLINE
#define ALL _mm256_set1_epi32

enum { WORDS = 8 };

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
    return masks[count < WORDS ? count : WORDS];
}

INLINE __m128i load_half(const void *from) { return _mm_loadu_si128((const __m128i *)from); }
INLINE __m256i load_twice(const Vector *from) { return _mm256_broadcastsi128_si256(load_half(from)); }

typedef struct { __m128i no_fit, mismatch; } Limits;

INLINE Limits limits_of(int no_fit, int mismatch) { return (Limits){_mm_set1_epi8((char)no_fit), _mm_set1_epi8((char)mismatch)}; }

INLINE void copy_node(Node *to, const Node *from, const TileSet *flips, size_t bytes) {
    store(to, _mm256_xor_si256(load(from), load(flips)));
    for (size_t at = sizeof *flips; at < bytes; at += 32) store((char *)to + at, load((const char *)from + at));
}

INLINE __m256i costs_in(const Layer *layer, __m256i tiles, __m256i from) {
    const __m256i bits = _mm256_and_si256(_mm256_shuffle_epi8(tiles, load(layer->bytes)), load(layer->bits));
    const __m256i own = _mm256_or_si256(_mm256_cmpeq_epi8(bits, _mm256_setzero_si256()), load(layer->costs));
    return _mm256_adds_epu8(_mm256_shuffle_epi8(from, load(layer->from)), own);
}

INLINE int sweep(const Layer *layer, size_t layers, const TileSet *free, const Vector *from, const Limits *limits, Vector *after) {
    const __m256i tiles = load(free), froms = load_twice(from);
    __m256i best = costs_in(layer, tiles, froms);
    while (--layers) best = _mm256_min_epu8(best, costs_in(++layer, tiles, froms));
    const __m128i costs = _mm_min_epu8(_mm_min_epu8(_mm256_castsi256_si128(best), limits->no_fit), _mm256_extracti128_si256(best, 1));
    const __m128i least = _mm_minpos_epu16(_mm_min_epu8(costs, _mm_srli_epi16(costs, 8)));
    _mm_storeu_si128((__m128i *)after, _mm_min_epu8(_mm_sub_epi8(costs, _mm_broadcastb_epi8(least)), limits->mismatch));
    return _mm_cvtsi128_si32(least) & 0xff;
}

INLINE size_t list_moves(const Buckets *buckets, size_t start, size_t end, const TileSet *free, const Vector *ahead, int base, int cut,
                         uint32_t unless, uint32_t parent, uint32_t *parents, uint32_t *entries) {
    const __m256i words = load(free), aheads = load_twice(ahead), bases = _mm256_slli_epi32(ALL(base), 16);
    for (size_t listed = 0;; start += WORDS) {
        const __m256i lookups = load(buckets->lookups + start);
        __m256i wanted = _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(words, lookups), _mm256_srli_epi32(lookups, 27));
        if (unless) wanted = _mm256_andnot_si256(_mm256_slli_epi32(_mm256_cmpeq_epi8(lookups, _mm256_set1_epi8((char)unless)), 16), wanted);
        const __m256i onward = _mm256_shuffle_epi8(aheads, _mm256_or_si256(lookups, ALL((int)0x80008080)));
        const __m256i offers = _mm256_add_epi32(_mm256_add_epi32(load(buckets->entries + start), bases), onward);
        const uint32_t mask = top_bits(_mm256_andnot_si256(_mm256_cmpgt_epi32(offers, ALL(cut << 16 | 0xffff)), wanted)) & first_lanes(end - start);
        store(entries + listed, _mm256_permutevar8x32_epi32(offers, lanes_of(mask)));
        store(parents + listed, ALL((int)parent));
        listed += (size_t)_mm_popcnt_u64(mask);
        if (end - start <= WORDS) return listed;
    }
}

#include "kernel.h"

const Kernel avx2_kernel = {open_batch, offer, build};
#endif
