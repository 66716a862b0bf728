/* Keys and hashes of tokens. A hash depends on the seed and the bytes, never on the CPU. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A token of up to SHORT bytes is its own key. Making one always loads PADDING bytes. */
enum { SHORT = 15, PADDING = 16 };

/* A short token's bytes, zero-filled, with its size plus one in the last byte: so `a` and `a\0`
 * differ, and no key is all zeros. Every longer token gives LONG_KEY_TAG there instead. */
typedef struct {
    uint64_t low, high;
} Key;

#define LONG_KEY_TAG (0xFFULL << 56)
#define KEEP(bytes) ((bytes) >= 8 ? ~0ULL : (bytes) <= 0 ? 0 : (1ULL << 8 * ((bytes) & 7)) - 1)
#define TAG(size) ((uint64_t)((size) + 1) << 56)
#define BY_SIZE(f, less, longer) \
    {f(0 - less), f(1 - less), f(2 - less),  f(3 - less),  f(4 - less),  f(5 - less), \
     f(6 - less), f(7 - less), f(8 - less),  f(9 - less),  f(10 - less), f(11 - less), \
     f(12 - less), f(13 - less), f(14 - less), f(15 - less), longer}

static const struct {
    uint64_t keep_low[17], keep_high[17], tag[17];
} KEY_MASKS = {BY_SIZE(KEEP, 0, 0), BY_SIZE(KEEP, 8, 0), BY_SIZE(TAG, 0, LONG_KEY_TAG)};

static inline uint64_t load_word(const uint8_t *p) {
    uint64_t word;
    memcpy(&word, p, 8);
    return word;
}

static inline Key key_of(const uint8_t *token, size_t size) {
    size = size > SHORT + 1 ? SHORT + 1 : size;
    return (Key){load_word(token) & KEY_MASKS.keep_low[size],
                 (load_word(token + 8) & KEY_MASKS.keep_high[size]) | KEY_MASKS.tag[size]};
}

/* The two halves of a 128-bit product, folded together. */
static inline uint64_t fold(uint64_t a, uint64_t b) {
    return a * b ^ (uint64_t)((unsigned __int128)a * b >> 64); /* GCC spills a named product. */
}

#define GOLDEN 0x9E3779B97F4A7C15ULL

/* The last product spreads every bit into the top ones, which choose the slot and the partition. */
static inline uint64_t hash_key(Key key, uint64_t seed) {
    return fold(key.low ^ seed, key.high ^ (seed * GOLDEN)) * GOLDEN;
}

static inline uint64_t hash_step(const uint8_t *p, uint64_t seed, uint64_t state) {
    return fold(load_word(p) ^ seed, load_word(p + 8) ^ state);
}

/* A token of more than SHORT bytes is hashed 16 at a time, and the last 16 overlap those before.
 * Sizes are hard to predict, so all from 33 to 96 bytes take the same number of steps. */
static inline uint64_t hash_long(const uint8_t *token, size_t size, uint64_t seed) {
    const uint8_t *last = token + size - 16;
    uint64_t state = hash_step(token, seed, (seed + size) * GOLDEN);
    for (size_t at = 16; at + 16 < size;)
#pragma GCC unroll 4
        for (int step = 0; step < 4; step++, at += 16)
            state = hash_step(token + at < last ? token + at : last, seed, state);
    return hash_step(last, seed, state) * GOLDEN;
}

static inline uint64_t hash_token(const uint8_t *token, size_t size, uint64_t seed) {
    return size > SHORT ? hash_long(token, size, seed) : hash_key(key_of(token, size), seed);
}

/* The same, for a token with no padding after it. */
static inline uint64_t hash_unpadded(const uint8_t *token, size_t size, uint64_t seed) {
    uint8_t padded[PADDING] = {0};
    if (size > SHORT) return hash_long(token, size, seed);
    memcpy(padded, token, size);
    return hash_key(key_of(padded, size), seed);
}

static inline uint64_t differ_16(const uint8_t *a, const uint8_t *b) {
    return (load_word(a) ^ load_word(b)) | (load_word(a + 8) ^ load_word(b + 8));
}

/* Whether two tokens of the same size, more than SHORT, are equal. */
static inline int long_equal(const uint8_t *a, const uint8_t *b, size_t size) {
    uint64_t difference = differ_16(a, b) | differ_16(a + size - 16, b + size - 16);
    for (size_t at = 16; at + 16 < size; at += 16) difference |= differ_16(a + at, b + at);
    return difference == 0;
}

/* The same for two padded tokens of any one size. */
static inline int tokens_equal(const uint8_t *a, const uint8_t *b, size_t size) {
    if (size > SHORT) return long_equal(a, b, size);
    return !(((load_word(a) ^ load_word(b)) & KEY_MASKS.keep_low[size])
             | ((load_word(a + 8) ^ load_word(b + 8)) & KEY_MASKS.keep_high[size]));
}

#define HIGH_BITS 0x8080808080808080ULL

/* Whether a padded token has at most SHORT bytes, all of them ASCII. */
static inline int is_short_ascii(const uint8_t *token, size_t size) {
    Key key = key_of(token, size); /* Only a long token's tag has its top bit set. */
    return !((key.low | key.high) & HIGH_BITS);
}
