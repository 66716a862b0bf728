/* The primitives for x86-64 with AVX2: two 32-byte vectors make a mask. */
#include "kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "bit_offsets.h"

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

static int is_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

static inline TARGET __m256i load(const uint8_t *p) { return _mm256_loadu_si256((const void *)p); }

static inline TARGET uint64_t to_mask(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

static inline TARGET uint64_t equal(const uint8_t *p, uint8_t byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return to_mask(_mm256_cmpeq_epi8(load(p), wanted), _mm256_cmpeq_epi8(load(p + 32), wanted));
}

/* AVX2 compares signed bytes only, so the range is first moved down to start at -128. */
static inline TARGET uint64_t between(const uint8_t *p, uint8_t low, uint8_t high) {
    __m256i shift = _mm256_set1_epi8(0x80 - low), limit = _mm256_set1_epi8(high - low - 127);
    return to_mask(_mm256_cmpgt_epi8(limit, _mm256_add_epi8(load(p), shift)),
                   _mm256_cmpgt_epi8(limit, _mm256_add_epi8(load(p + 32), shift)));
}

static inline TARGET int has_non_ascii(const uint8_t *p) {
    return _mm256_movemask_epi8(_mm256_or_si256(load(p), load(p + 32)));
}

static inline TARGET void write_offsets(uint64_t bits, uint32_t base, uint32_t *out) {
    __m256i bases = _mm256_set1_epi32(base);
#pragma GCC unroll 8
    for (int shift = 0; shift < 64; shift += 8) {
        uint8_t byte = bits >> shift;
        __m256i offsets = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&BIT_OFFSETS[byte]));
        _mm256_storeu_si256((void *)out, _mm256_add_epi32(bases, offsets));
        bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
        out += __builtin_popcount(byte);
    }
}

#include "loops.h"

const KernelFunctions avx2_kernel = KERNEL("avx2");
#endif
