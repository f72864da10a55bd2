/* A count on AVX2. It cannot compress a vector, so it lists a board at a time, and only those that are live. */
#include "dominoes.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX2
enum { BOARDS = 2, PIPELINED = 0 };
typedef __m256i Bytes;
#include "count.h"

INLINE __m128i load_half(const void *from) { return _mm_loadu_si128(from); }
INLINE void store_half(void *to, __m128i half) { _mm_storeu_si128(to, half); }
INLINE Bytes load(const void *from) { return _mm256_loadu_si256(from); }
INLINE Bytes by_board(uint16_t a, uint16_t b) { return _mm256_blend_epi32(all(a), all(b), 0xf0); }

INLINE void prefetch(const void *address) { _mm_prefetch((const char *)address, _MM_HINT_T0); }
INLINE void store(void *to, Bytes bytes) { _mm256_storeu_si256(to, bytes); }
INLINE Bytes load_each(const void *const from[BOARDS]) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_half(from[0])), load_half(from[1]), 1);
}
INLINE Bytes load_for_all(const void *from) { return _mm256_broadcastsi128_si256(load_half(from)); }
INLINE Bytes spread(const uint16_t *words) {
    return shuffle(_mm256_broadcastd_epi32(load_half(words)), by_board(0x0100, 0x0302));
}

INLINE Bytes all(uint16_t word) { return _mm256_set1_epi16((short)word); }
INLINE Bytes add(Bytes a, Bytes b) { return _mm256_add_epi16(a, b); }
INLINE Bytes excess(Bytes a, Bytes b) { return _mm256_subs_epu8(a, b); }
INLINE Bytes bit_and(Bytes a, Bytes b) { return _mm256_and_si256(a, b); }
INLINE Bytes bit_or(Bytes a, Bytes b) { return _mm256_or_si256(a, b); }
INLINE Bytes shuffle(Bytes bytes, Bytes at) { return _mm256_shuffle_epi8(bytes, at); }

INLINE Buckets load_buckets(const void *const from[BOARDS]) {
    const Bytes one = load(from[0]), two = load(from[1]);
    return (Buckets){_mm256_inserti128_si256(one, _mm256_castsi256_si128(two), 1),
                     _mm256_permute2x128_si256(one, two, 0x31)};
}

/* Of the two sets' four halves, the outer ones and the inner each lie where their boards do. Adding 0x70 to a
 * byte's number sets its top bit if it is in the second half, and adding 0xf0 if it is in the first. */
INLINE Bytes look_up(const TileSet *used, Bytes labels) {
    const Bytes outer = _mm256_blend_epi32(load(used), load(used + 1), 0xf0), inner = load(AT(used, 16));
    const Bytes at = bit_and(_mm256_srli_epi16(labels, 3), all(0x1f1f));
    const Bytes bytes = bit_or(shuffle(outer, _mm256_add_epi8(at, by_board(0x7070, 0xf0f0))),
                               shuffle(inner, _mm256_add_epi8(at, by_board(0xf0f0, 0x7070))));
    return bit_and(bytes, shuffle(_mm256_set1_epi64x(BITS_OF_A_BYTE), bit_and(labels, all(0x0707))));
}

/* Less a lane's first bit, a label is a shift below 32 only in its own lane. The four labels are taken apart in
 * four ways, so as not to queue at the units that shift and shuffle. */
INLINE void add_tiles(const void *const parents[BOARDS], const uint16_t *tiles, TileSet *to) {
    static const uint32_t first_bits[8] = {0x00000000, 0x20202020, 0x40404040, 0x60606060,
                                           0x80808080, 0xa0a0a0a0, 0xc0c0c0c0, 0xe0e0e0e0};
    const Bytes starts = load(first_bits);
    const Bytes four = _mm256_sub_epi8(_mm256_broadcastd_epi32(load_half(tiles)), starts), one = _mm256_set1_epi32(1);
    const Bytes shifts[BOARDS][2] = {
        {bit_and(four, _mm256_set1_epi32(0xff)), _mm256_mulhi_epu16(four, _mm256_set1_epi32(1 << 8))},
        {_mm256_madd_epi16(bit_and(four, all(0xff)), _mm256_set1_epi32(1 << 16)), _mm256_srli_epi32(four, 24)}};
    for (size_t k = 0; k < BOARDS; k++) {
        const Bytes both = bit_or(_mm256_sllv_epi32(one, shifts[k][0]), _mm256_sllv_epi32(one, shifts[k][1]));
        store(to + k, bit_or(both, load(parents[k])));
    }
}

/* A board's word of `masks` has its legal dominoes in the low byte, and its link in the top bit. */
INLINE size_t record(Desk *desk, size_t i, Bytes board, Buckets buckets, Bytes taken, size_t listed) {
    const Bytes legal = _mm256_cmpeq_epi16(taken, all(0)), links = _mm256_cmpeq_epi16(buckets.tiles, all(LINK));
    const int masks = _mm256_movemask_epi8(_mm256_packs_epi16(legal, links));
    (void)board;
    memcpy(desk->masks + i, &masks, sizeof masks);
    return listed;
}

/* Fill `linked`; and `live` and `picks` for the boards that have a legal domino, which are under half. */
INLINE size_t sift(Desk *desk, size_t n, size_t *n_linked) {
    const __m128i zero = _mm_setzero_si128();
    __m128i boards = _mm_setr_epi16(0, 4, 8, 12, 16, 20, 24, 28);
    size_t linked = 0, live = 0;
    store_half(desk->masks + n, zero);
    for (size_t i = 0; i < n; i += 8, boards = _mm_add_epi16(boards, _mm_set1_epi16(4 * 8))) {
        const __m128i masks = load_half(desk->masks + i), legal = _mm_and_si128(masks, _mm_set1_epi16(0xff));
        const size_t both = (unsigned)_mm_movemask_epi8(_mm_packs_epi16(masks, _mm_cmpgt_epi16(legal, zero)));
        const size_t links = (both & 0xff) * 16, any = (both >> 8) * 16;
        const __m128i pick = load_half(AT(desk->pick_lanes, any));
        store_half(desk->linked + linked, _mm_shuffle_epi8(boards, load_half(AT(desk->pick_lanes, links))));
        store_half(desk->live + live, _mm_shuffle_epi8(boards, pick));
        store_half(desk->picks + live, _mm_shuffle_epi8(_mm_slli_epi16(legal, 4), pick));
        linked += _mm_popcnt_u64(links), live += _mm_popcnt_u64(any);
    }
    store_half(desk->live + live, zero), store_half(desk->picks + live, zero);
    *n_linked = linked;
    return live;
}

PASS size_t list(Desk *desk, const Bucket *table, const Front *front, size_t n, size_t listed, size_t *n_linked) {
    for (size_t round = 0, n_live = sift(desk, n, n_linked); round < n_live; round += ROUND)
        for (size_t k = 0; k < ROUND; k++) {
            const size_t i = round + k, board = desk->live[i], pick = desk->picks[i];
            const Bytes bucket = load(bucket_at(table, *(const uint16_t *)AT(front, 4 * board)));
            const Bytes legal = shuffle(bucket, load_for_all(AT(desk->pick_lanes, pick)));
            store_half(desk->parents + listed, _mm_broadcastw_epi16(load_half(desk->live + i)));
            store_half(desk->tiles + listed, _mm256_castsi256_si128(legal));
            store_half(desk->codes + listed, _mm256_extracti128_si256(legal, 1));
            listed += _mm_popcnt_u64(pick);
        }
    return listed;
}

TARGET Placed advance_avx2(Desk *desk, const Bucket *table, Pool *from, size_t at, Pool *to) {
    return advance_batch(desk, table, from, at, to);
}
#endif
