/* Prints what each intrinsic of the AVX-512 kernel gives for the vectors on standard input. It is
 * built once with the kernel's emulation, and once with SIMDe, which uses what the CPU has. */
#include <stdio.h>
#include <string.h>

#ifndef SIMDE_ENABLE_NATIVE_ALIASES
#include "kernels/intrinsics.h"
#else
#include <simde/x86/avx512.h>

#ifndef __AVX512VBMI2__ /* SIMDe 0.7 lacks these four, so they are put together from others. */
#undef _mm512_cmpgt_epu32_mask
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtepu16_epi32
#undef _mm512_mask_compress_epi8
#define JOIN(low, high) simde_mm512_inserti64x4(simde_mm512_castsi256_si512(low), high, 1)
#define _mm512_cmpgt_epu32_mask(a, b) (uint16_t) ~simde_mm512_cmple_epu32_mask(a, b)
#define _mm512_cvtepu8_epi32(a) \
    JOIN(_mm256_cvtepu8_epi32(a), _mm256_cvtepu8_epi32(_mm_srli_si128(a, 8)))
#define _mm512_cvtepu16_epi32(a) \
    JOIN(_mm256_cvtepu16_epi32(_mm256_castsi256_si128(a)), \
         _mm256_cvtepu16_epi32(_mm256_extracti128_si256(a, 1)))
#define _mm512_mask_compress_epi8 compress

static simde__m512i compress(simde__m512i rest, uint64_t mask, simde__m512i bytes) {
    uint8_t order[64], kept = 0;
    for (int i = 0; i < 64; i++) order[i] = 64 + i;
    for (int i = 0; i < 64; i++)
        if (mask >> i & 1) order[kept++] = i;
    return simde_mm512_permutex2var_epi8(bytes, simde_mm512_loadu_si512(order), rest);
}
#endif
#endif

#define SHOW(call) \
    do { \
        __auto_type result = call; \
        printf(#call " "); \
        for (size_t i = 0; i < sizeof result; i++) printf("%02x", ((uint8_t *)&result)[i]); \
        printf("\n"); \
    } while (0)

int main(void) {
    uint8_t in[3 * 64 + 8];
    while (fread(in, sizeof in, 1, stdin)) {
        __auto_type a = _mm512_loadu_si512(in);
        __auto_type b = _mm512_loadu_si512(in + 64);
        __auto_type c = _mm512_loadu_si512(in + 128);
        __auto_type quarter = _mm_loadu_si128((const void *)(in + 64));
        uint64_t mask;
        memcpy(&mask, in + 192, 8);
        SHOW(_mm512_castsi512_si128(a));
        SHOW(_mm512_castsi512_si128(_mm512_castsi128_si512(quarter)));
        SHOW(_mm512_extracti32x4_epi32(a, 1));
        SHOW(_mm512_extracti32x4_epi32(a, 3));
        SHOW(_mm512_inserti32x4(a, quarter, 2));
        SHOW(_mm512_cvtepu8_epi32(quarter));
        SHOW(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)in)));
        SHOW(_mm512_movepi8_mask(a));
        SHOW(_mm512_cmpeq_epi8_mask(a, b));
        SHOW(_mm512_cmple_epu8_mask(a, b));
        SHOW((uint16_t)_mm512_cmpgt_epu32_mask(a, b));
        SHOW((uint16_t)_mm512_test_epi32_mask(a, b));
        SHOW((uint8_t)_mm512_cmpge_epu64_mask(a, b));
        SHOW(_mm512_mask_mov_epi32(a, (uint16_t)mask, b));
        SHOW(_mm512_mask_mov_epi64(a, (uint8_t)mask, b));
        SHOW(_mm512_min_epu32(a, b));
        SHOW(_mm512_subs_epu16(a, b));
        SHOW(_mm512_mul_epu32(a, b));
        SHOW(_mm512_srlv_epi32(a, b));
        SHOW(_mm512_sllv_epi64(a, b));
        SHOW(_mm512_shuffle_epi8(a, b));
        SHOW(_mm512_permutex2var_epi8(a, b, c));
        SHOW(_mm512_permutex2var_epi32(a, b, c));
        SHOW(_mm512_mask_compress_epi8(a, mask, b));
        SHOW(_mm_movemask_epi8(_mm_cmpeq_epi8(_mm512_castsi512_si128(a), quarter)));
    }
    return 0;
}
