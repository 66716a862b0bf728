/* The AVX-512 kernel. It asks for VBMI2, so Skylake, which wide vectors slow down, keeps AVX2. */
#include "kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define TARGET \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

static int is_supported(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")
           && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
           && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2")
           && __builtin_cpu_supports("bmi2");
}

#define VECTOR_BYTES 64
#include "avx512.h"

const KernelFunctions avx512_kernel = KERNEL("avx512");
#endif
