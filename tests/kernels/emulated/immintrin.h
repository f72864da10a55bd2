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
#define _mm_popcnt_u64 __builtin_popcountll

static inline __m512i gather_16(__m512i at, const void *base, int scale) {
    int32_t lanes[16];
    _mm512_storeu_si512(lanes, at);
    for (int i = 0; i < 16; i++) lanes[i] = *(const int32_t *)((const char *)base + lanes[i] * scale);
    return _mm512_loadu_si512(lanes);
}
