/* A count on AVX-512 with VBMI2, which compresses words, and so lists four boards' dominoes as it tests them.
 * Only half of a core's vector units shift and shuffle, so other instructions take their place where they can. */
#include "dominoes.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>
#if defined(_MSC_VER) && defined(__clang__) /* clang-cl declares only what /arch covers */
#include <avx512vbmi2intrin.h>
#include <avx512vbmiintrin.h>
#endif

#define TARGET TARGET_VBMI2
enum { BOARDS = 4, PIPELINED = 1 };
typedef __m512i Bytes;
#include "count.h"

INLINE __m128i load_quarter(const void *from) { return _mm_loadu_si128(from); }
INLINE Bytes load(const void *from) { return _mm512_loadu_si512(from); }
INLINE Bytes load_halves(const void *const from[2]) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_si256(from[0])), _mm256_loadu_si256(from[1]), 1);
}
INLINE void store_half(void *to, Bytes bytes) { _mm256_storeu_si256(to, _mm512_castsi512_si256(bytes)); }
INLINE Bytes by_board(uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
    const long long each = 0x0001000100010001; /* no caller's word has its top bit set */
    return _mm512_setr_epi64(a * each, a * each, b * each, b * each, c * each, c * each, d * each, d * each);
}

/* The bits of `mask` in each word come from `set`, and the others from `clear`. */
INLINE Bytes choose(uint16_t mask, Bytes set, Bytes clear) {
    return _mm512_ternarylogic_epi32(set, all(mask), clear, 0xe2);
}

/* Into a register, over its own input: AMD's cores are slow at the forms that store or zero. */
INLINE Bytes compress(Bytes words, __mmask32 mask) { return _mm512_mask_compress_epi16(words, mask, words); }

INLINE void prefetch(const void *address) { (void)address; } /* a round is short enough to run ahead unaided */
INLINE void store(void *to, Bytes bytes) { _mm512_storeu_si512(to, bytes); }
INLINE Bytes load_each(const void *const from[BOARDS]) {
    Bytes bytes = _mm512_castsi128_si512(load_quarter(from[0]));
    bytes = _mm512_mask_broadcast_i32x4(bytes, 0x00f0, load_quarter(from[1]));
    bytes = _mm512_mask_broadcast_i32x4(bytes, 0x0f00, load_quarter(from[2]));
    return _mm512_mask_broadcast_i32x4(bytes, 0xf000, load_quarter(from[3]));
}
INLINE Bytes load_for_all(const void *from) { return _mm512_broadcast_i32x4(load_quarter(from)); }
INLINE Bytes spread(const uint16_t *words) {
    return shuffle(_mm512_broadcastq_epi64(load_quarter(words)), by_board(0x0100, 0x0302, 0x0504, 0x0706));
}

INLINE Bytes all(uint16_t word) { return _mm512_set1_epi16((short)word); }
INLINE Bytes add(Bytes a, Bytes b) { return _mm512_add_epi16(a, b); }
INLINE Bytes excess(Bytes a, Bytes b) { return _mm512_subs_epu8(a, b); }
INLINE Bytes bit_and(Bytes a, Bytes b) { return _mm512_and_si512(a, b); }
INLINE Bytes bit_or(Bytes a, Bytes b) { return _mm512_or_si512(a, b); }
INLINE Bytes shuffle(Bytes bytes, Bytes at) { return _mm512_shuffle_epi8(bytes, at); }

INLINE Buckets load_buckets(const void *const from[BOARDS]) {
    const Bytes one = load_halves(from), two = load_halves(from + 2);
    return (Buckets){_mm512_shuffle_i32x4(one, two, 0x88), _mm512_shuffle_i32x4(one, two, 0xdd)};
}

INLINE Bytes look_up(const TileSet *used, Bytes labels) {
    const Bytes at = choose(0x1f1f, _mm512_srli_epi16(labels, 3), by_board(0, 0x2020, 0x4040, 0x6060));
    return bit_and(_mm512_permutex2var_epi8(load(used), at, load(used + 2)),
                   _mm512_permutexvar_epi8(labels, _mm512_set1_epi64(BITS_OF_A_BYTE)));
}

/* Less a word's first bit, a label is a shift below 16 only in its own word. */
INLINE void add_tiles(const void *const parents[BOARDS], const uint16_t *tiles, TileSet *to) {
    static const uint16_t starts[16] = {0x0000, 0x1010, 0x2020, 0x3030, 0x4040, 0x5050, 0x6060, 0x7070,
                                        0x8080, 0x9090, 0xa0a0, 0xb0b0, 0xc0c0, 0xd0d0, 0xe0e0, 0xf0f0};
    const void *const twice[2] = {starts, starts};
    const Bytes four = _mm512_broadcastq_epi64(load_quarter(tiles));
    for (size_t k = 0; k < BOARDS; k += 2) {
        const Bytes own = k ? by_board(0x0504, 0x0504, 0x0706, 0x0706) : by_board(0x0100, 0x0100, 0x0302, 0x0302);
        const Bytes shifts = _mm512_sub_epi8(shuffle(four, own), load_halves(twice));
        const Bytes both = bit_or(_mm512_sllv_epi16(all(1), bit_and(shifts, all(0xff))),
                                  _mm512_sllv_epi16(all(1), _mm512_mulhi_epu16(shifts, all(1 << 8))));
        store(to + k, bit_or(both, load_halves(parents + k)));
    }
}

/* A board's byte of `masks` has its link in the top bit. To save compressing parents, `rough` names only the first
 * board of the vector, and the code's flags say which is meant. A short store is less often split across lines. */
INLINE size_t record(Desk *desk, size_t i, Bytes board, Buckets buckets, Bytes taken, size_t listed) {
    const __mmask32 legal = _mm512_testn_epi16_mask(taken, taken);
    const uint32_t links = _cvtmask32_u32(_mm512_cmpeq_epi16_mask(buckets.tiles, all(LINK)));
    const Bytes tiles = compress(buckets.tiles, legal);
    const Bytes codes = compress(choose(KEY_STEP - 1, by_board(0, 1, 2, 3), buckets.codes), legal);
    const size_t n = _mm_popcnt_u64(_cvtmask32_u32(legal));
    memcpy((uint8_t *)desk->masks + i, &links, sizeof links);
    store_half(desk->tiles + listed, tiles), store_half(desk->codes + listed, codes);
    _mm_storeu_si128((void *)(desk->rough + listed), _mm512_castsi512_si128(board));
    if (RARELY(n > 16))
        store(desk->tiles + listed, tiles), store(desk->codes + listed, codes), store_half(desk->rough + listed, board);
    return listed + n;
}

PASS size_t list(Desk *desk, const Bucket *table, const Front *front, size_t n, size_t listed, size_t *n_linked) {
    static const uint16_t first[32] = {0,  4,  8,  12, 16, 20, 24, 28, 32, 36,  40,  44,  48,  52,  56,  60,
                                       64, 68, 72, 76, 80, 84, 88, 92, 96, 100, 104, 108, 112, 116, 120, 124};
    Bytes boards = load(first);
    size_t linked = 0;
    (void)table, (void)front;
    for (size_t i = 0; i < n; i += 32, boards = add(boards, all(4 * 32))) {
        uint32_t links = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)AT(desk->masks, i)));
        if (n - i < 32) links &= (1u << (n - i)) - 1;
        store(desk->linked + linked, compress(boards, _cvtu32_mask32(links)));
        linked += _mm_popcnt_u64(links);
    }
    for (size_t i = 0; i < listed; i += 32) {
        const Bytes rough = _mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)(desk->rough + i)));
        store(desk->parents + i, _mm512_slli_epi16(choose(3, load(desk->codes + i), rough), 2));
    }
    *n_linked = linked;
    return listed;
}

TARGET Placed advance_avx512(Desk *desk, const Bucket *table, Pool *from, size_t at, Pool *to) {
    return advance_batch(desk, table, from, at, to);
}
#endif
