/* The AVX-512 kernel in plain C, so that tests can run it on a CPU that lacks the instructions. */
#include <stdlib.h>

#include "kernel.h"

#if defined(__x86_64__)
#include "intrinsics.h"

#define TARGET

static int is_supported(void) {
    return getenv("FASTWC_EMULATE_AVX512") && !avx512_kernel.is_supported();
}

#define VECTOR_BYTES 64
#include "avx512.h"

const KernelFunctions emulated_avx512_kernel = KERNEL("avx512");
#endif
