/* The intrinsics that avx512.h uses, lane by lane. The tests compare each with SIMDe's. */
#pragma once

#include <stdint.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wpsabi" /* No vector is passed to another file. */

typedef long long __m128i __attribute__((vector_size(16)));
typedef long long __m256i __attribute__((vector_size(32)));
typedef long long __m512i __attribute__((vector_size(64)));
typedef uint8_t __mmask8;
typedef uint16_t __mmask16;

typedef union __attribute__((may_alias)) {
    __m512i all;
    __m256i half;
    __m128i quarters[4];
    uint8_t u8[64];
    uint16_t u16[32];
    uint32_t u32[16];
    uint64_t u64[8];
} Register;

/* None is inlined, which keeps the build short. */
#define EMULATED static __attribute__((noinline, unused))
#define EACH_LANE(lanes) for (int i = 0; i < (int)(64 / sizeof *((Register *)0)->lanes); i++)

/* These show the lanes of the arguments. */
#define A (*(const Register *)&a)
#define B (*(const Register *)&b)
#define ORDER (*(const Register *)&order)

/* The bodies of functions that give `value` for each lane i, and a mask of where `test` holds. */
#define LANES(lanes, value) \
    { \
        Register result; \
        EACH_LANE(lanes) result.lanes[i] = (value); \
        return result.all; \
    }
#define MASK(lanes, test) \
    { \
        uint64_t mask = 0; \
        EACH_LANE(lanes) mask |= (uint64_t)(test) << i; \
        return mask; \
    }
#define LOAD(type) \
    { \
        type vector; \
        memcpy(&vector, p, sizeof vector); \
        return vector; \
    }

EMULATED __m128i _mm_loadu_si128(const void *p) LOAD(__m128i)
EMULATED __m256i _mm256_loadu_si256(const void *p) LOAD(__m256i)
EMULATED __m512i _mm512_loadu_si512(const void *p) LOAD(__m512i)
EMULATED void _mm_storeu_si128(void *p, __m128i a) { memcpy(p, &a, sizeof a); }

EMULATED __m128i _mm512_castsi512_si128(__m512i a) { return A.quarters[0]; }
EMULATED __m128i _mm512_extracti32x4_epi32(__m512i a, int n) { return A.quarters[n]; }
/* The upper lanes are undefined, so they are filled with what no caller could want. */
EMULATED __m512i _mm512_castsi128_si512(__m128i a) LANES(quarters, i ? ~a : a)
EMULATED __m512i _mm512_inserti32x4(__m512i a, __m128i b, int n)
    LANES(quarters, i == n ? b : A.quarters[i])
EMULATED __m512i _mm512_cvtepu8_epi32(__m128i a) LANES(u32, ((Register){.quarters = {a}}).u8[i])
EMULATED __m512i _mm512_cvtepu16_epi32(__m256i a) LANES(u32, ((Register){.half = a}).u16[i])

EMULATED uint64_t _mm512_movepi8_mask(__m512i a) MASK(u8, A.u8[i] >> 7)
EMULATED uint64_t _mm512_cmpeq_epi8_mask(__m512i a, __m512i b) MASK(u8, A.u8[i] == B.u8[i])
EMULATED uint64_t _mm512_cmple_epu8_mask(__m512i a, __m512i b) MASK(u8, A.u8[i] <= B.u8[i])
EMULATED __mmask16 _mm512_cmpgt_epu32_mask(__m512i a, __m512i b) MASK(u32, A.u32[i] > B.u32[i])
EMULATED __mmask16 _mm512_test_epi32_mask(__m512i a, __m512i b) MASK(u32, !!(A.u32[i] & B.u32[i]))
EMULATED __mmask8 _mm512_cmpge_epu64_mask(__m512i a, __m512i b) MASK(u64, A.u64[i] >= B.u64[i])

EMULATED __m512i _mm512_mask_mov_epi32(__m512i a, __mmask16 mask, __m512i b)
    LANES(u32, mask >> i & 1 ? B.u32[i] : A.u32[i])
EMULATED __m512i _mm512_mask_mov_epi64(__m512i a, __mmask8 mask, __m512i b)
    LANES(u64, mask >> i & 1 ? B.u64[i] : A.u64[i])
EMULATED __m512i _mm512_min_epu32(__m512i a, __m512i b)
    LANES(u32, A.u32[i] < B.u32[i] ? A.u32[i] : B.u32[i])
EMULATED __m512i _mm512_subs_epu16(__m512i a, __m512i b)
    LANES(u16, A.u16[i] > B.u16[i] ? A.u16[i] - B.u16[i] : 0)
EMULATED __m512i _mm512_mul_epu32(__m512i a, __m512i b)
    LANES(u64, (uint64_t)A.u32[2 * i] * B.u32[2 * i])
EMULATED __m512i _mm512_srlv_epi32(__m512i a, __m512i b)
    LANES(u32, B.u32[i] < 32 ? A.u32[i] >> B.u32[i] : 0)
EMULATED __m512i _mm512_sllv_epi64(__m512i a, __m512i b)
    LANES(u64, B.u64[i] < 64 ? A.u64[i] << B.u64[i] : 0)

EMULATED __m512i _mm512_shuffle_epi8(__m512i a, __m512i order)
    LANES(u8, ORDER.u8[i] & 0x80 ? 0 : A.u8[(i & 48) | (ORDER.u8[i] & 15)])
EMULATED __m512i _mm512_permutex2var_epi8(__m512i a, __m512i order, __m512i b)
    LANES(u8, (ORDER.u8[i] & 64 ? B.u8 : A.u8)[ORDER.u8[i] & 63])
EMULATED __m512i _mm512_permutex2var_epi32(__m512i a, __m512i order, __m512i b)
    LANES(u32, (ORDER.u32[i] & 16 ? B.u32 : A.u32)[ORDER.u32[i] & 15])

EMULATED __m512i _mm512_mask_compress_epi8(__m512i a, uint64_t mask, __m512i b) {
    Register result = A;
    for (int kept = 0; mask; mask &= mask - 1) result.u8[kept++] = B.u8[__builtin_ctzll(mask)];
    return result.all;
}

EMULATED __m128i _mm_cmpeq_epi8(__m128i a, __m128i b) {
    typedef uint8_t Sixteen __attribute__((vector_size(16)));
    return (__m128i)((Sixteen)a == (Sixteen)b);
}

EMULATED int _mm_movemask_epi8(__m128i a) {
    return (uint16_t)_mm512_movepi8_mask(_mm512_castsi128_si512(a));
}
