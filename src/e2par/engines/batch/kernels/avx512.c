/* AVX-512 F, BW, DQ and VL. */
#include "kernel.h"

#ifdef HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX512
#define MM(name) _mm512_##name
#define MM_BITS(name) _mm512_##name##_si512
enum { LANES = 16 };
typedef __m512i Lanes;
typedef __m256i Row;
#include "batch.h"
#include "x86.h"

INLINE Lanes where_equal(Lanes a, Lanes b, uint32_t value) {
    return _mm512_maskz_mov_epi32(_mm512_cmpeq_epi32_mask(a, b), all(value));
}

INLINE Lanes pick(const uint32_t *words, Lanes at) {
    return _mm512_permutex2var_epi32(load(words), at, load(words + 16));
}
INLINE Lanes pick_of_32(const uint32_t *words, Lanes at) { return pick(words, at); }
INLINE Lanes gather(const uint32_t *words, Lanes at) { return _mm512_i32gather_epi32(at, words, 4); }

INLINE Lanes twice(Lanes lanes, uint32_t from) {
    const Lanes at = _mm512_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
    return _mm512_permutexvar_epi32(add(at, all(from)), lanes);
}

INLINE Lanes rotate_left(Lanes lanes, uint32_t by) { return _mm512_rolv_epi32(lanes, all(by)); }

INLINE uint32_t top_bits(Lanes lanes, Lanes by) {
    return _cvtmask16_u32(_mm512_movepi32_mask(_mm512_sllv_epi32(lanes, by)));
}
INLINE uint32_t top_bits_of_halves(Lanes lanes, Lanes by) {
    return _mm512_movepi16_mask(_mm512_sllv_epi32(lanes, by));
}

INLINE Lanes join(const Row *rows) { return _mm512_inserti64x4(_mm512_castsi256_si512(rows[0]), rows[1], 1); }

INLINE Lanes words_by_group(Lanes free, Lanes candidates) {
    const Lanes set = _mm512_setr_epi32(0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8);
    return _mm512_permutexvar_epi32(bit_or(masked(candidates, 7), set), free);
}
INLINE Lanes words_by_half(const Lanes free[2], Lanes candidates) {
    const Lanes set = _mm512_setr_epi32(0, 0, 0, 0, 8, 8, 8, 8, 16, 16, 16, 16, 24, 24, 24, 24);
    return _mm512_permutex2var_epi32(free[0], bit_or(masked(candidates, 7), set), free[1]);
}

/* Compress into a register, over its own input: Zen 4 is slow at the forms that store or zero.
 * Half a vector is less often split across two cache lines. */
INLINE uint32_t *append(Lanes lanes, uint32_t mask, int few, uint32_t *out) {
    const Lanes packed = _mm512_mask_compress_epi32(lanes, _cvtu32_mask16(mask), lanes);
    const size_t n = _mm_popcnt_u64(mask);
    if (few) store_row(out, _mm512_castsi512_si256(packed));
    if (!few || RARELY(n > GROUP)) store(out, packed);
    return out + n;
}

TARGET void expand_avx512(const Step *step, const uint32_t *moves, int n, Boards from, Batch *to) {
    expand_batch(step, moves, n, from, to);
}
#endif
