/* The primitives for any CPU: plain 64-bit arithmetic on eight bytes at a time. */
#include <string.h>

#include "kernel.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "fastwc needs a little-endian CPU"
#endif

#define TARGET
#define EACH(byte) (0x0101010101010101ULL * (byte))

static int is_supported(void) { return 1; }

static inline uint64_t load(const uint8_t *p) {
    uint64_t word;
    memcpy(&word, p, 8);
    return word;
}

/* `low` and `high` are on the same side of 0x80. With the top bits cleared no sum carries into
 * the next byte, and each sum's top bit is a comparison. The product gathers the eight. */
static inline uint64_t between(const uint8_t *p, uint8_t low, uint8_t high) {
    uint64_t bits = 0;
    for (int at = 0; at < 64; at += 8) {
        uint64_t word = load(p + at), rest = word & EACH(0x7F);
        uint64_t from_low = rest + EACH(0x80 - (low & 0x7F));
        uint64_t past_high = rest + EACH(0x7F - (high & 0x7F));
        uint64_t inside = from_low & ~past_high & (low & 0x80 ? word : ~word) & EACH(0x80);
        bits |= (inside * 0x0002040810204081ULL >> 56) << at;
    }
    return bits;
}

static inline uint64_t equal(const uint8_t *p, uint8_t byte) { return between(p, byte, byte); }

static inline int has_non_ascii(const uint8_t *p) {
    uint64_t any = 0;
    for (int at = 0; at < 64; at += 8) any |= load(p + at);
    return (any & EACH(0x80)) != 0;
}

static inline void write_offsets(uint64_t bits, uint32_t base, uint32_t *out) {
    for (; bits; bits &= bits - 1) *out++ = base + __builtin_ctzll(bits);
}

#include "loops.h"

const KernelFunctions portable_kernel = KERNEL("portable");
