/* The primitives for x86-64 with AVX-512: one vector makes a mask, and byte permutes make the keys
 * of eight tokens at once. avx512.c compiles this for the CPU, and avx512_emulated.c for tests. */
#include <string.h>

#include "cache_slots.h"

#define INLINE static inline __attribute__((always_inline)) TARGET

typedef uint8_t Bytes __attribute__((vector_size(64)));
typedef uint32_t Words __attribute__((vector_size(64)));
typedef uint64_t Longs __attribute__((vector_size(64)));

#define EIGHT_FROM(first, step) \
    first, first + step, first + 2 * step, first + 3 * step, first + 4 * step, first + 5 * step, \
        first + 6 * step, first + 7 * step

/* Each of these orders picks 16 words from two vectors. */
static const Words EVEN_WORDS = {EIGHT_FROM(0, 2), EIGHT_FROM(16, 2)};
static const Words ODD_WORDS = {EIGHT_FROM(1, 2), EIGHT_FROM(17, 2)};
static const Words EVEN_LONGS = {0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 20, 21, 24, 25, 28, 29};
static const Words ODD_LONGS = {2, 3, 6, 7, 10, 11, 14, 15, 18, 19, 22, 23, 26, 27, 30, 31};
static const Words FIRST_PAIRS = {0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23};
static const Words LAST_PAIRS = {8, 9, 24, 25, 10, 11, 26, 27, 12, 13, 28, 29, 14, 15, 30, 31};

INLINE __m512i load(const void *p) { return _mm512_loadu_si512(p); }

INLINE void store(void *p, Words words) { memcpy(p, &words, sizeof words); }

INLINE __m512i each_byte(uint8_t byte) { return (__m512i)((Bytes){0} + byte); }

INLINE __m512i each_word(uint32_t word) { return (__m512i)((Words){0} + word); }

INLINE __m512i each_long(uint64_t value) { return (__m512i)((Longs){0} + value); }

/* Only the lowest five bits of each word of `order` count. */
INLINE Words pick(Words order, Longs first, Longs second) {
    return (Words)_mm512_permutex2var_epi32((__m512i)first, (__m512i)order, (__m512i)second);
}

INLINE uint64_t equal(const uint8_t *p, uint8_t byte) {
    return _mm512_cmpeq_epi8_mask(load(p), each_byte(byte));
}

INLINE uint64_t between(const uint8_t *p, uint8_t low, uint8_t high) {
    return _mm512_cmple_epu8_mask((__m512i)((Bytes)load(p) - low), each_byte(high - low));
}

INLINE int has_non_ascii(const uint8_t *p) { return _mm512_movepi8_mask(load(p)) != 0; }

/* The compress merges into a constant: on Zen, the form that zeroes waits for its last result. */
INLINE void write_offsets(uint64_t bits, uint32_t base, uint32_t *out) {
    __m512i all = (__m512i)(Bytes){EIGHT_FROM(0, 1),  EIGHT_FROM(8, 1),  EIGHT_FROM(16, 1),
                                   EIGHT_FROM(24, 1), EIGHT_FROM(32, 1), EIGHT_FROM(40, 1),
                                   EIGHT_FROM(48, 1), EIGHT_FROM(56, 1)};
    __m512i offsets = _mm512_mask_compress_epi8(all, bits, all);
    store(out, (Words)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets)) + base);
    store(out + 16, (Words)_mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(offsets, 1)) + base);
    if (__builtin_popcountll(bits) <= 32) return;
    store(out + 32, (Words)_mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(offsets, 2)) + base);
    store(out + 48, (Words)_mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(offsets, 3)) + base);
}

/* Eight keys, with their halves apart. */
typedef struct {
    Longs low, high;
} Keys;

INLINE Keys apart(__m512i first_four, __m512i last_four) {
    return (Keys){(Longs)pick(EVEN_LONGS, (Longs)first_four, (Longs)last_four),
                  (Longs)pick(ODD_LONGS, (Longs)first_four, (Longs)last_four)};
}

INLINE Keys load_keys(const Key *keys) { return apart(load(keys), load(keys + 4)); }

INLINE __m512i load_four(const void *a, const void *b, const void *c, const void *d) {
    __m512i four = _mm512_castsi128_si512(_mm_loadu_si128(a));
    four = _mm512_inserti32x4(four, _mm_loadu_si128(b), 1);
    four = _mm512_inserti32x4(four, _mm_loadu_si128(c), 2);
    return _mm512_inserti32x4(four, _mm_loadu_si128(d), 3);
}

/* The 16 bytes from the start of each of eight tokens. If they all lie within two windows, and
 * those end by `reach`, two permutes fetch them. */
INLINE Keys eight_starts(const uint8_t *text, size_t reach, const uint32_t *edges) {
    size_t first = edges[0];
    __m512i offsets = (__m512i)((Words)load(edges) - edges[0]);
    __m512i limits = each_long(0xFFFFFFFF00000000 | (128 - PADDING)); /* Any end will do. */
    if (first + 128 > reach || _mm512_cmpgt_epu32_mask(offsets, limits))
        return apart(load_four(text + first, text + edges[2], text + edges[4], text + edges[6]),
                     load_four(text + edges[8], text + edges[10], text + edges[12], text + edges[14]));
    const uint64_t EIGHTS = 0x0808080808080808;
    __m512i lowest = (__m512i)(Longs){0, EIGHTS, 0, EIGHTS, 0, EIGHTS, 0, EIGHTS};
    Longs order = (Longs)_mm512_shuffle_epi8(offsets, lowest) + 0x0706050403020100;
    __m512i window = load(text + first), next = load(text + first + 64);
    return (Keys){(Longs)_mm512_permutex2var_epi8(window, (__m512i)order, next),
                  (Longs)_mm512_permutex2var_epi8(window, (__m512i)(order + EIGHTS), next)};
}

/* Permutes pay only if nearly every eight tokens fit, since the branch is then predicted. */
INLINE size_t reach_of(const uint32_t *edges, size_t count) {
    size_t reach = (size_t)edges[2 * count - 2] + PADDING;
    return reach - edges[0] <= 9 * count ? reach : 0;
}

/* `prefix_key` of eight tokens. A shift by 64 or more gives zero, and so keeps every byte. */
INLINE Keys eight_keys(const uint8_t *text, size_t reach, const uint32_t *edges) {
    Keys keys = eight_starts(text, reach, edges);
    Longs spans = (Longs)load(edges);
    Longs sizes = (Longs)_mm512_min_epu32((__m512i)((spans >> 32) - spans), each_long(SHORT + 1));
    __m512i bits = (__m512i)(sizes << 3), high_bits = _mm512_subs_epu16(bits, each_long(64));
    keys.low &= ~(Longs)_mm512_sllv_epi64(each_long(~0ULL), bits);
    keys.high &= ~(Longs)_mm512_sllv_epi64(each_long(~0ULL), high_bits);
    keys.high = (keys.high & ~LONG_KEY_TAG) | (sizes + 1) << 56;
    return keys;
}

#define WIDE 64

INLINE uint64_t make_keys_wide(const uint8_t *text, const uint32_t *edges, size_t left, Key *keys) {
    size_t reach = reach_of(edges, left);
    uint64_t long_bits = 0;
    for (int at = 0; at < WIDE; at += 8) {
        Keys eight = eight_keys(text, reach, edges + 2 * at);
        __mmask8 is_long = _mm512_cmpge_epu64_mask((__m512i)eight.high, each_long(TAG(SHORT + 1)));
        Longs low = (Longs)_mm512_mask_mov_epi64((__m512i)eight.low, is_long, each_long(0));
        Longs high =
            (Longs)_mm512_mask_mov_epi64((__m512i)eight.high, is_long, each_long(LONG_KEY_TAG));
        store(keys + at, pick(FIRST_PAIRS, low, high));
        store(keys + at + 4, pick(LAST_PAIRS, low, high));
        long_bits |= (uint64_t)is_long << at;
    }
    return long_bits;
}

INLINE Words products_of_halves(Longs longs) {
    return (Words)_mm512_mul_epu32((__m512i)longs, (__m512i)(longs >> 32));
}

INLINE Longs both_products(const Salt *salt, Keys keys) {
    return (Longs)(products_of_halves(keys.low ^ salt->key.low)
                   + products_of_halves(keys.high ^ salt->key.high));
}

/* `quick_hash` of 16 keys. */
INLINE Words hashes_of(const Salt *salt, Keys first, Keys second) {
    Longs one = both_products(salt, first), other = both_products(salt, second);
    return (pick(EVEN_WORDS, one, other) + pick(ODD_WORDS, one, other)) * salt->stir;
}

INLINE Words top_bits(Words words, int bits) {
    return (Words)_mm512_srlv_epi32((__m512i)words, each_word(32 - bits));
}

/* A key's place is its slot if it equals the candidate there, and otherwise its bucket counter. */
INLINE Words places_of(const SieveTable *table, Words hashes, Words slots, Words differences) {
    Words buckets = top_bits(hashes, table->bucket_bits) + (1u << table->bits);
    __mmask16 misses = _mm512_test_epi32_mask((__m512i)differences, (__m512i)differences);
    return (Words)_mm512_mask_mov_epi32((__m512i)slots, misses, (__m512i)buckets);
}

/* A word of each of the FEW candidates fills two vectors, so a permute is a look-up. The caller
 * is left to count the tokens. */
INLINE size_t locate_prefixes_wide(const SieveTable *table, const uint8_t *text,
                                   const uint32_t *edges, size_t count, uint32_t *places,
                                   int64_t *tallies, size_t *added) {
    if (count < 16) return 0;
    Longs moves[2], words[4][2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        Keys first = load_keys(table->keys + 16 * half);
        Keys second = load_keys(table->keys + 16 * half + 8);
        words[0][half] = (Longs)pick(EVEN_WORDS, first.low, second.low);
        words[1][half] = (Longs)pick(ODD_WORDS, first.low, second.low);
        words[2][half] = (Longs)pick(EVEN_WORDS, first.high, second.high);
        words[3][half] = (Longs)pick(ODD_WORDS, first.high, second.high);
        __m256i narrow = _mm256_loadu_si256((const void *)(table->moves + 16 * half));
        moves[half] = (Longs)_mm512_cvtepu16_epi32(narrow);
    }
    size_t reach = reach_of(edges, count), done = 0;
    for (; done + 16 <= count; done += 16) {
        Keys first = eight_keys(text, reach, edges + 2 * done);
        Keys second = eight_keys(text, reach, edges + 2 * done + 16);
        Words hashes = hashes_of(&table->salt, first, second);
        Words groups = hashes >> (32 - 2 * FEW_BITS);
        Words slots = hashes >> (32 - FEW_BITS) ^ pick(groups, moves[0], moves[1]);
        Words differences =
            (pick(EVEN_WORDS, first.low, second.low) ^ pick(slots, words[0][0], words[0][1]))
            | (pick(ODD_WORDS, first.low, second.low) ^ pick(slots, words[1][0], words[1][1]))
            | (pick(EVEN_WORDS, first.high, second.high) ^ pick(slots, words[2][0], words[2][1]))
            | (pick(ODD_WORDS, first.high, second.high) ^ pick(slots, words[3][0], words[3][1]));
        store(places + done, places_of(table, hashes, slots, differences));
    }
    return done;
}

/* Where each of eight keys differs from the candidate in its slot. */
INLINE Longs differences_of(const Key *candidates, const uint32_t *slots, const Key *keys) {
    Keys bits = apart(load(keys) ^ load_four(candidates + slots[0], candidates + slots[1],
                                             candidates + slots[2], candidates + slots[3]),
                      load(keys + 4) ^ load_four(candidates + slots[4], candidates + slots[5],
                                                 candidates + slots[6], candidates + slots[7]));
    return bits.low | bits.high;
}

/* The table is read with plain loads, since gathers are slow on Zen and on patched Intel CPUs. */
INLINE void locate_keys_wide(const SieveTable *table, const Key *keys, uint32_t *places) {
    uint32_t hashes[WIDE], slots[WIDE], groups[WIDE];
    for (int at = 0; at < WIDE; at += 16) {
        Words hash = hashes_of(&table->salt, load_keys(keys + at), load_keys(keys + at + 8));
        store(hashes + at, hash);
        store(slots + at, top_bits(hash, table->bits));
        store(groups + at, top_bits(hash, 2 * table->bits) & ((1u << table->bits) - 1));
    }
    Longs differences[WIDE / 8];
    for (int at = 0; at < WIDE; at += 8) {
#pragma GCC unroll 8
        for (int i = at; i < at + 8; i++) {
            uint32_t slot = slots[i] ^ table->moves[groups[i]];
            __asm__("" : "+r"(slot)); /* This keeps the compiler from building a vector of them. */
            slots[i] = slot;
        }
        differences[at / 8] = differences_of(table->keys, slots + at, keys + at);
    }
    for (int at = 0; at < WIDE; at += 16) {
        Longs first = differences[at / 8], second = differences[at / 8 + 1];
        Words any = pick(EVEN_WORDS, first, second) | pick(ODD_WORDS, first, second);
        store(places + at, places_of(table, (Words)load(hashes + at), (Words)load(slots + at), any));
    }
}

INLINE CacheSlot *cache_keys_wide(const KeyCache *cache, const Key *keys, CacheSlot *evicted) {
    uint32_t offsets[WIDE];
    for (int at = 0; at < WIDE; at += 16) {
        Words hashes = hashes_of(&cache->salt, load_keys(keys + at), load_keys(keys + at + 8));
        store(offsets + at, top_bits(hashes, cache->bits) * (uint32_t)sizeof(CacheSlot));
    }
    return count_in_slots(cache->slots, offsets, keys, WIDE, evicted);
}

#include "loops.h"
