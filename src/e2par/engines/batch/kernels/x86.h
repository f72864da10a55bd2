/* The operations of vector.h that AVX2 and AVX-512 spell alike. The kernel first defines MM(name) and
 * MM_BITS(name) as its intrinsics on lanes and on whole vectors. */

INLINE Lanes load(const void *from) { return MM_BITS(loadu)(from); }
INLINE void store(void *to, Lanes lanes) { MM_BITS(storeu)(to, lanes); }
INLINE Row load_row(const void *from) { return _mm256_loadu_si256(from); }
INLINE Row load_halves(const void *low, const void *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)), _mm_loadu_si128(high), 1);
}
INLINE void store_row(void *to, Row row) { _mm256_storeu_si256(to, row); }

INLINE Lanes all(uint32_t value) { return MM(set1_epi32)((int)value); }
INLINE Lanes add(Lanes a, Lanes b) { return MM(add_epi32)(a, b); }
INLINE Lanes subtract(Lanes a, Lanes b) { return MM(sub_epi32)(a, b); }
INLINE Lanes bit_and(Lanes a, Lanes b) { return MM_BITS(and)(a, b); }
INLINE Lanes bit_or(Lanes a, Lanes b) { return MM_BITS(or)(a, b); }
INLINE Lanes bit_xor(Lanes a, Lanes b) { return MM_BITS(xor)(a, b); }
INLINE Row xor_rows(Row a, Row b) { return _mm256_xor_si256(a, b); }
INLINE Lanes left(Lanes lanes, int by) { return MM(slli_epi32)(lanes, by); }
INLINE Lanes right(Lanes lanes, int by) { return MM(srli_epi32)(lanes, by); }

INLINE Lanes shift_right(Lanes lanes, uint32_t by) { return MM(srlv_epi32)(lanes, all(by)); }
INLINE Lanes multiply(Lanes lanes, uint32_t by) { return MM(madd_epi16)(lanes, all(by)); }
