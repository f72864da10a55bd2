/* One batch of a count, in five passes with no branch for a board. Loads and stores are the cost, so a set is
 * looked up with byte shuffles, which stay within a half of a vector and serve two boards at once. */
#include "dominoes.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>
#include <string.h>

#define PASS TARGET_AVX2 static NEVER_INLINE
#define AT(base, bytes) ((const char *)(base) + (bytes))
#define LOAD(from) _mm256_loadu_si256((const __m256i *)(from))
#define LOAD_HALF(from) _mm_loadu_si128((const __m128i *)(from))
#define LOAD_HALVES(low, high) _mm256_inserti128_si256(_mm256_castsi128_si256(LOAD_HALF(low)), LOAD_HALF(high), 1)
#define LOAD_TWICE(from) _mm256_broadcastsi128_si256(LOAD_HALF(from))
#define STORE(to, lanes) _mm256_storeu_si256((__m256i *)(to), lanes)
#define STORE_HALF(to, lanes) _mm_storeu_si128((__m128i *)(to), lanes)
#define AND _mm256_and_si256
#define OR _mm256_or_si256
#define XOR _mm256_xor_si256
#define SHUFFLE _mm256_shuffle_epi8

enum { AHEAD = 32 }; /* boards; a table fits only the second-level cache */

/* Fill `masks`, and count the first tiles that are free. A byte of the sum gains at most 1 a round. */
PASS size_t test(Desk *desk, const Bucket *table, const TileSet *used, const Front *front, size_t n) {
    const __m256i zero = _mm256_setzero_si256(), top = _mm256_set1_epi8(-128);
    const __m256i flip_low = _mm256_blend_epi32(top, zero, 0xf0), flip_high = _mm256_blend_epi32(zero, top, 0xf0);
    const __m256i bits = _mm256_set1_epi64x((long long)0x8040201008040201ull);
    __m256i sum = zero;
    for (size_t i = 0; i < n; i += 2) {
        for (size_t k = AHEAD; k < AHEAD + 2; k++)
            _mm_prefetch((const char *)bucket_at(table, front[i + k].code[0]), _MM_HINT_T0);
        const __m256i tiles = LOAD_HALVES(bucket_at(table, front[i].code[0]), bucket_at(table, front[i + 1].code[0]));
        /* Of the two sets' four halves, the outer ones and the inner. A shuffle gives 0 for a top bit. */
        const __m256i outer = _mm256_blend_epi32(LOAD(used + i), LOAD(used + i + 1), 0xf0);
        const __m256i inner = LOAD(AT(used + i, 16));
        const __m256i bytes = OR(SHUFFLE(outer, XOR(tiles, flip_high)), SHUFFLE(inner, XOR(tiles, flip_low)));
        const __m256i taken = AND(bytes, SHUFFLE(bits, AND(_mm256_srli_epi16(tiles, 4), _mm256_set1_epi8(7))));
        const __m256i repeated = _mm256_cmpeq_epi8(tiles, _mm256_slli_si256(tiles, 2));
        sum = _mm256_sub_epi8(sum, _mm256_cmpeq_epi8(OR(taken, repeated), zero));
        const __m256i links = _mm256_cmpeq_epi16(tiles, _mm256_set1_epi16(LINK));
        const int masks = _mm256_movemask_epi8(_mm256_packs_epi16(_mm256_cmpeq_epi16(taken, zero), links));
        memcpy(desk->masks + i, &masks, sizeof masks);
    }
    uint64_t sums[4];
    STORE(sums, _mm256_sad_epu8(AND(sum, _mm256_set1_epi16(0xff)), zero));
    return sums[0] + sums[1] + sums[2] + sums[3];
}

TARGET_AVX2 static ALWAYS_INLINE size_t append_boards(uint16_t *out, unsigned mask, __m128i first) {
    const __m128i lanes = _mm_cvtepu8_epi16(_mm_loadl_epi64((const __m128i *)set_lanes[mask]));
    STORE_HALF(out, _mm_or_si128(_mm_slli_epi16(lanes, 2), first));
    return _mm_popcnt_u64(mask);
}

/* Fill `linked`, and `live` with the boards that have a legal domino, which are under half. */
PASS size_t sift(Desk *desk, size_t n, size_t *n_linked) {
    const __m128i zero = _mm_setzero_si128();
    __m128i first = zero;
    size_t linked = 0, live = 0;
    STORE_HALF(desk->masks + n, zero);
    for (size_t i = 0; i < n; i += 8, first = _mm_add_epi16(first, _mm_set1_epi16(4 * 8))) {
        const __m128i masks = LOAD_HALF(desk->masks + i);
        const __m128i any = _mm_cmpgt_epi16(_mm_and_si128(masks, _mm_set1_epi16(0xff)), zero);
        const unsigned both = _mm_movemask_epi8(_mm_packs_epi16(masks, any));
        linked += append_boards(desk->linked + linked, both & 0xff, first);
        live += append_boards(desk->live + live, both >> 8, first);
    }
    *n_linked = linked;
    return live;
}

/* List the legal dominoes. */
PASS size_t list(Desk *desk, const Bucket *table, const Front *front, size_t n_live) {
    size_t n = 0;
    for (size_t i = 0; i < n_live; i++) {
        const size_t board = desk->live[i], mask = *(const uint8_t *)AT(desk->masks, board / 2);
        const __m256i bucket = LOAD(bucket_at(table, *(const uint16_t *)AT(front, 4 * board)));
        const __m256i legal = SHUFFLE(bucket, LOAD_TWICE(desk->pick_lanes[mask]));
        STORE_HALF(desk->parents + n, _mm_broadcastw_epi16(LOAD_HALF(desk->live + i)));
        STORE_HALF(desk->tiles + n, _mm256_castsi256_si128(legal));
        STORE_HALF(desk->codes + n, _mm256_extracti128_si256(legal, 1));
        n += _mm_popcnt_u64(mask);
    }
    return n;
}

/* Make a child for each, two at a time. */
PASS void build(Desk *desk, const TileSet *used, const Front *front, size_t n, TileSet *to_used, Front *to_front) {
    const __m256i shift = LOAD_TWICE(&desk->shift), keep = LOAD_TWICE(&desk->keep);
    const __m256i spread = _mm256_blend_epi32(_mm256_set1_epi16(0x0100), _mm256_set1_epi16(0x0302), 0xf0);
    for (size_t i = 0; i < n; i += 16) { /* labels as offsets into `one_tile` */
        const __m256i tiles = LOAD(desk->tiles + i), label = _mm256_set1_epi16(0xff << 5);
        STORE(desk->firsts + i, AND(_mm256_slli_epi16(tiles, 5), label));
        STORE(desk->seconds + i, AND(_mm256_srli_epi16(tiles, 3), label));
    }
    desk->parents[n] = 0;
    for (size_t i = 0; i < n; i += 2) {
        const size_t parent[2] = {desk->parents[i], desk->parents[i + 1]};
        for (size_t k = 0; k < 2; k++) {
            const __m256i first = OR(LOAD(AT(used, 8 * parent[k])), LOAD(AT(desk->one_tile, desk->firsts[i + k])));
            STORE(to_used + i + k, OR(first, LOAD(AT(desk->one_tile, desk->seconds[i + k]))));
        }
        const __m256i fronts = LOAD_HALVES(AT(front, 4 * parent[0]), AT(front, 4 * parent[1]));
        const __m256i codes = SHUFFLE(_mm256_broadcastd_epi32(LOAD_HALF(desk->codes + i)), spread);
        STORE(to_front + i, OR(SHUFFLE(fronts, shift), AND(codes, keep)));
    }
}

/* Move to the front the boards whose buckets go on, with their new keys. Count the first tiles that they repeat. */
PASS size_t follow_links(const Desk *desk, const Bucket *table, TileSet *used, Front *front, size_t n_linked) {
    size_t repeats = 0;
    for (size_t i = 0; i < n_linked; i++) {
        const size_t board = desk->linked[i];
        const Bucket *bucket = bucket_at(table, *(const uint16_t *)AT(front, 4 * board));
        const __m256i set = LOAD(AT(used, 8 * board));
        const int link = bucket->codes[7];
        repeats += link & REPEATS & _mm256_testz_si256(set, LOAD(desk->one_tile[(uint8_t)bucket->tiles[6]]));
        STORE(used + i, set);
        STORE_HALF(front + i, _mm_insert_epi16(LOAD_HALF(AT(front, 4 * board)), link & ~REPEATS, 0));
    }
    return repeats;
}

TARGET_AVX2 Placed advance_avx2(Desk *desk, const Bucket *table, Pool *from, size_t at, Pool *to) {
    TileSet *used = from->used + at;
    Front *front = from->front + at;
    const size_t n = from->n - at;
    size_t n_linked;
    STORE(used + n, _mm256_set1_epi8(-1)); /* an odd board's partner can place nothing */
    front[n].code[0] = 0;
    const size_t firsts = test(desk, table, used, front, n);
    const size_t dominoes = list(desk, table, front, sift(desk, n, &n_linked));
    build(desk, used, front, dominoes, to->used + to->n, to->front + to->n);
    to->n += dominoes;
    from->n = at + n_linked;
    return (Placed){{firsts - follow_links(desk, table, used, front, n_linked), dominoes}};
}
#endif
