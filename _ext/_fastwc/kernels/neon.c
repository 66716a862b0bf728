/* The primitives for 64-bit Arm: four 16-byte vectors make a mask. */
#include "kernel.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#include "bit_offsets.h"

#define TARGET

static int is_supported(void) { return 1; }

/* NEON has no movemask. Each lane keeps one bit of its place, and pairwise adds fold them up. */
static inline uint64_t to_mask(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d) {
    uint8x16_t place = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t sum = vpaddq_u8(vpaddq_u8(vandq_u8(a, place), vandq_u8(b, place)),
                               vpaddq_u8(vandq_u8(c, place), vandq_u8(d, place)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sum, sum)), 0);
}

static inline uint64_t equal(const uint8_t *p, uint8_t byte) {
    uint8x16_t wanted = vdupq_n_u8(byte);
    return to_mask(vceqq_u8(vld1q_u8(p), wanted), vceqq_u8(vld1q_u8(p + 16), wanted),
                   vceqq_u8(vld1q_u8(p + 32), wanted), vceqq_u8(vld1q_u8(p + 48), wanted));
}

static inline uint8x16_t within(const uint8_t *p, uint8_t low, uint8_t high) {
    return vcleq_u8(vsubq_u8(vld1q_u8(p), vdupq_n_u8(low)), vdupq_n_u8(high - low));
}

static inline uint64_t between(const uint8_t *p, uint8_t low, uint8_t high) {
    return to_mask(within(p, low, high), within(p + 16, low, high), within(p + 32, low, high),
                   within(p + 48, low, high));
}

static inline int has_non_ascii(const uint8_t *p) {
    uint8x16_t any = vorrq_u8(vorrq_u8(vld1q_u8(p), vld1q_u8(p + 16)),
                              vorrq_u8(vld1q_u8(p + 32), vld1q_u8(p + 48)));
    return vmaxvq_u8(any) >= 0x80;
}

static inline void write_offsets(uint64_t bits, uint32_t base, uint32_t *out) {
    uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(bits))), 0);
#pragma GCC unroll 8
    for (int shift = 0; shift < 64; shift += 8) {
        uint16x8_t offsets = vmovl_u8(vcreate_u8(BIT_OFFSETS[(uint8_t)(bits >> shift)]));
        uint32x4_t bases = vdupq_n_u32(base + shift);
        vst1q_u32(out, vaddw_u16(bases, vget_low_u16(offsets)));
        vst1q_u32(out + 4, vaddw_high_u16(bases, offsets));
        out += (uint8_t)(counts >> shift);
    }
}

#include "loops.h"

const KernelFunctions neon_kernel = KERNEL("neon");
#endif
