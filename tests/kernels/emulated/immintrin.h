/* The x86 intrinsics in plain C, by SIMDe, so that every x86 kernel runs on any CPU. As with MSVC, a vector is
 * a union here: an operator, a cast or a subscript on one does not compile. */
#define SIMDE_NO_NATIVE
#define SIMDE_NO_VECTOR
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/hedley.h>
#undef HEDLEY_HAS_BUILTIN
#define HEDLEY_HAS_BUILTIN(name) 0 /* some of those that SIMDe would use need vectors */
#include <simde/x86/avx512.h>

/* What SIMDe 0.7 lacks, or has wrong. */
#undef _mm512_madd_epi16
#undef _mm512_i32gather_epi32
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_i32gather_epi32 gather_16
#define _cvtmask16_u32(mask) ((uint32_t)(mask))
#define _cvtu32_mask16(mask) ((uint16_t)(mask))
#define _cvtmask32_u32(mask) ((uint32_t)(mask))
#define _cvtu32_mask32(mask) ((uint32_t)(mask))
#define _mm512_mask_compress_epi16 compress_32
#define _mm512_testn_epi16_mask(a, b) equal_32(_mm512_and_si512(a, b), _mm512_setzero_si512())
#define _mm512_cmpeq_epi16_mask equal_32
#define _mm512_mulhi_epu16 high_products_32
#define _mm512_cvtepu8_epi16 widen_32
#define __mmask32 uint32_t
#define _mm_popcnt_u64 __builtin_popcountll

static inline __m512i gather_16(__m512i at, const void *base, int scale) {
    int32_t lanes[16];
    _mm512_storeu_si512(lanes, at);
    for (int i = 0; i < 16; i++) lanes[i] = *(const int32_t *)((const char *)base + lanes[i] * scale);
    return _mm512_loadu_si512(lanes);
}

typedef union { __m512i vector; uint16_t word[32]; } Words32;

static inline __m512i compress_32(__m512i rest, uint32_t mask, __m512i from) {
    Words32 to = {rest}, words = {from};
    for (int i = 0, n = 0; i < 32; i++)
        if (mask >> i & 1) to.word[n++] = words.word[i];
    return to.vector;
}

static inline uint32_t equal_32(__m512i one, __m512i other) {
    const Words32 a = {one}, b = {other};
    uint32_t mask = 0;
    for (int i = 0; i < 32; i++) mask |= (uint32_t)(a.word[i] == b.word[i]) << i;
    return mask;
}

static inline __m512i high_products_32(__m512i one, __m512i other) {
    Words32 a = {one}, b = {other};
    for (int i = 0; i < 32; i++) a.word[i] = (uint16_t)((uint32_t)a.word[i] * b.word[i] >> 16);
    return a.vector;
}

static inline __m512i widen_32(__m256i from) {
    uint8_t bytes[32];
    Words32 to;
    _mm256_storeu_si256((__m256i *)bytes, from);
    for (int i = 0; i < 32; i++) to.word[i] = bytes[i];
    return to.vector;
}
