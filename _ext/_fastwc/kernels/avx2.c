/* The primitives for x86-64 with AVX2: two 32-byte vectors make a mask. */
#include "kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "bit_offsets.h"

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

#include "cache_slots.h"

static int is_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/* EACH_BYTE[byte] has that byte in every lane. GCC would build such a constant anew in each turn of
 * a loop that is short of registers. */
static uint8_t EACH_BYTE[256][32] __attribute__((aligned(32)));

__attribute__((constructor)) static void fill_each_byte(void) {
    for (int byte = 0; byte < 256; byte++) memset(EACH_BYTE[byte], byte, 32);
}

static inline TARGET __m256i load(const uint8_t *p) { return _mm256_loadu_si256((const void *)p); }

static inline TARGET __m256i each_byte(uint8_t byte) {
    return __builtin_constant_p(byte) ? load(EACH_BYTE[byte]) : _mm256_set1_epi8(byte);
}

static inline TARGET uint64_t to_mask(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

static inline TARGET uint64_t equal(const uint8_t *p, uint8_t byte) {
    __m256i wanted = each_byte(byte);
    return to_mask(_mm256_cmpeq_epi8(load(p), wanted), _mm256_cmpeq_epi8(load(p + 32), wanted));
}

/* AVX2 compares signed bytes only, so the range is first moved down to start at -128. */
static inline TARGET uint64_t between(const uint8_t *p, uint8_t low, uint8_t high) {
    __m256i shift = each_byte(0x80 - low), limit = each_byte(high - low - 127);
    return to_mask(_mm256_cmpgt_epi8(limit, _mm256_add_epi8(load(p), shift)),
                   _mm256_cmpgt_epi8(limit, _mm256_add_epi8(load(p + 32), shift)));
}

#define HAS_SETS

/* A shuffle looks up the one member that has a byte's lowest four bits. */
static inline TARGET uint64_t among(const uint8_t *p, const uint8_t *set) {
    __m256i members = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set));
    return to_mask(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(members, load(p)), load(p)),
                   _mm256_cmpeq_epi8(_mm256_shuffle_epi8(members, load(p + 32)), load(p + 32)));
}

static inline TARGET uint64_t letters(const uint8_t *p) {
    __m256i lower[2] = {load(p) | each_byte(0x20), load(p + 32) | each_byte(0x20)};
    return between((const uint8_t *)lower, 'a', 'z');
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

/* For eight tokens: a word each, whose first byte is how many bytes the key keeps, and whose second
 * is its tag. Also gives a bit for each that is long. Without `long_bits`, they are prefix keys. */
static inline TARGET __m256i key_shapes(const uint32_t *edges, uint64_t *long_bits) {
    __m256 first = _mm256_loadu_ps((const float *)edges);
    __m256 second = _mm256_loadu_ps((const float *)edges + 8);
    __m256i sizes = _mm256_sub_epi32((__m256i)_mm256_shuffle_ps(first, second, 0xDD),
                                     (__m256i)_mm256_shuffle_ps(first, second, 0x88));
    sizes = _mm256_min_epu32(_mm256_permute4x64_epi64(sizes, 0xD8), _mm256_set1_epi32(SHORT + 1));
    __m256i is_long = _mm256_cmpgt_epi32(sizes, _mm256_set1_epi32(SHORT));
    __m256i tags = _mm256_add_epi32(sizes, _mm256_set1_epi32(1));
    if (!long_bits)
        return _mm256_or_si256(_mm256_add_epi32(sizes, is_long), _mm256_slli_epi32(tags, 8));
    tags = _mm256_or_si256(tags, is_long);
    *long_bits = _mm256_movemask_ps((__m256)is_long);
    return _mm256_or_si256(_mm256_andnot_si256(is_long, sizes), _mm256_slli_epi32(tags, 8));
}

/* The keys of tokens n and n + 4, as `key_of` makes them. */
static inline TARGET __m256i two_keys(const uint8_t *text, const uint32_t *edges, __m256i shapes,
                                      int n) {
    __m256i places = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    __m256i last = _mm256_broadcastsi128_si256(_mm_insert_epi8(_mm_set1_epi8(-1), 4 * n + 1, 15));
    __m256i bytes = _mm256_loadu2_m128i((const void *)(text + edges[2 * n + 8]),
                                        (const void *)(text + edges[2 * n]));
    __m256i kept = _mm256_cmpgt_epi8(_mm256_shuffle_epi8(shapes, _mm256_set1_epi8(4 * n)), places);
    return _mm256_or_si256(_mm256_and_si256(bytes, kept), _mm256_shuffle_epi8(shapes, last));
}

#define WIDE 64

/* Returns a bit for each token that is long. */
static inline TARGET uint64_t make_keys_wide(const uint8_t *text, const uint32_t *edges,
                                             size_t left, Key *keys) {
    uint64_t long_bits = 0, eight_bits;
    for (int at = 0; at < WIDE; at += 8) {
        __m256i shapes = key_shapes(edges + 2 * at, &eight_bits);
#pragma GCC unroll 4
        for (int n = 0; n < 4; n++)
            _mm256_storeu2_m128i((void *)&keys[at + n + 4], (void *)&keys[at + n],
                                 two_keys(text, edges + 2 * at, shapes, n));
        long_bits |= eight_bits << at;
    }
    return long_bits;
}

/* This is `_mm256_hadd_epi32`, which is slow on Zen. */
static inline TARGET __m256 add_neighbours(__m256 first, __m256 second) {
    return (__m256)_mm256_add_epi32((__m256i)_mm256_shuffle_ps(first, second, 0x88),
                                    (__m256i)_mm256_shuffle_ps(first, second, 0xDD));
}

/* `quick_hash` of the first key of each of four pairs, and then of the second of each. */
static inline TARGET __m256i hashes_of_pairs(const Salt *salt, const __m256i *pairs) {
    __m256i salts = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)&salt->key));
    __m256 products[4];
#pragma GCC unroll 4
    for (int n = 0; n < 4; n++) {
        __m256i pair = _mm256_xor_si256(load((const void *)&pairs[n]), salts);
        products[n] = (__m256)_mm256_mul_epu32(pair, _mm256_srli_epi64(pair, 32));
    }
    __m256 sums = add_neighbours(add_neighbours(products[0], products[1]),
                                 add_neighbours(products[2], products[3]));
    return _mm256_mullo_epi32((__m256i)sums, _mm256_set1_epi32(salt->stir));
}

/* `quick_hash` of eight keys. */
static inline TARGET __m256i eight_hashes(const Salt *salt, const Key *keys) {
    return _mm256_permutevar8x32_epi32(hashes_of_pairs(salt, (const void *)keys),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* Each key is compared with its slot. The places are then chosen eight at a time. */
static inline TARGET void locate_keys_wide(const SieveTable *table, const Key *keys,
                                           uint32_t *places) {
    uint32_t slots[WIDE], groups[WIDE], same[WIDE];
    __m256i bits = _mm256_set1_epi32(table->bits), shift = _mm256_set1_epi32(32 - table->bits);
    __m256i bucket_shift = _mm256_set1_epi32(32 - table->bucket_bits);
    __m256i first_bucket = _mm256_set1_epi32(1 << table->bits);
    for (int at = 0; at < WIDE; at += 8) {
        __m256i hashes = eight_hashes(&table->salt, keys + at);
        __m256i lower = _mm256_sllv_epi32(hashes, bits);
        __m256i buckets = _mm256_add_epi32(first_bucket, _mm256_srlv_epi32(hashes, bucket_shift));
        _mm256_storeu_si256((void *)&slots[at], _mm256_srlv_epi32(hashes, shift));
        _mm256_storeu_si256((void *)&groups[at], _mm256_srlv_epi32(lower, shift));
        _mm256_storeu_si256((void *)&places[at], buckets);
    }
#pragma GCC unroll 8
    for (int i = 0; i < WIDE; i++) {
        uint32_t slot = slots[i] ^= table->moves[groups[i]];
        __m128i candidate = _mm_loadu_si128((const void *)&table->keys[slot]);
        same[i] = _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)&keys[i]), candidate));
    }
    for (int at = 0; at < WIDE; at += 8) {
        __m256i hits = _mm256_cmpeq_epi32(load((const void *)&same[at]), _mm256_set1_epi32(0xFFFF));
        __m256i buckets = load((const void *)&places[at]), own = load((const void *)&slots[at]);
        _mm256_storeu_si256((void *)&places[at], _mm256_blendv_epi8(buckets, own, hits));
    }
}

/* `moves` has a byte for each of the FEW groups, so shuffles can look them up. */
static inline TARGET __m256i eight_slots(const __m256i *moves, __m256i hashes) {
    __m256i groups = _mm256_and_si256(_mm256_srli_epi32(hashes, 32 - 2 * FEW_BITS),
                                      _mm256_set1_epi32(FEW - 1));
    __m256i move = _mm256_blendv_epi8(_mm256_shuffle_epi8(moves[0], groups),
                                      _mm256_shuffle_epi8(moves[1], groups),
                                      _mm256_slli_epi32(groups, 3));
    move = _mm256_and_si256(move, _mm256_set1_epi32(FEW - 1));
    return _mm256_xor_si256(_mm256_srli_epi32(hashes, 32 - FEW_BITS), move);
}

/* Keys stay in pairs, as `two_keys` makes them, so their hashes come out in order. While the
 * vector units make the keys of one round, the idle scalar units count the round before. */
static inline __attribute__((always_inline)) TARGET size_t
locate_prefixes_wide(const SieveTable *table, const uint8_t *text, const uint32_t *edges,
                     size_t count, uint32_t *places, int64_t *tallies, size_t *added) {
    __m256i bucket_shift = _mm256_set1_epi32(32 - table->bucket_bits), moves[2], pairs[WIDE / 2];
    for (int half = 0; half < 2; half++) {
        const __m128i *wide = (const void *)(table->moves + 16 * half);
        moves[half] = _mm256_broadcastsi128_si256(
            _mm_packus_epi16(_mm_loadu_si128(wide), _mm_loadu_si128(wide + 1)));
    }
    uint32_t offsets[WIDE]; /* of the slots, in bytes */
    size_t done = 0;
    for (; done + WIDE <= count; done += WIDE, edges += 2 * WIDE, places += WIDE) {
        for (int at = 0; at < WIDE; at += 8) {
            __m256i shapes = key_shapes(edges + 2 * at, NULL), four[4];
#pragma GCC unroll 4
            for (int n = 0; n < 4; n++)
                pairs[at / 2 + n] = four[n] = two_keys(text, edges + 2 * at, shapes, n);
            _mm256_storeu_si256((void *)&places[at], hashes_of_pairs(&table->salt, four));
            if (tallies && done) add_ones(tallies, places - WIDE + at, 8);
        }
        *added = done;
        for (int at = 0; at < WIDE; at += 8) {
            __m256i slots = eight_slots(moves, load((const void *)&places[at]));
            _mm256_storeu_si256((void *)&offsets[at], _mm256_slli_epi32(slots, 4));
        }
        for (int at = 0; at < WIDE; at += 8) {
            const char *keys = (const char *)table->keys;
            __m256i same[4];
#pragma GCC unroll 4
            for (int n = 0; n < 4; n++)
                same[n] = _mm256_cmpeq_epi32(
                    pairs[at / 2 + n], _mm256_loadu2_m128i((const void *)(keys + offsets[at + n + 4]),
                                                           (const void *)(keys + offsets[at + n])));
            __m256i hits = _mm256_packs_epi16(_mm256_packs_epi32(same[0], same[1]),
                                              _mm256_packs_epi32(same[2], same[3]));
            hits = _mm256_cmpeq_epi32(hits, _mm256_set1_epi32(-1));
            __m256i buckets = _mm256_srlv_epi32(load((const void *)&places[at]), bucket_shift);
            __m256i slots = _mm256_srli_epi32(load((const void *)&offsets[at]), 4);
            buckets = _mm256_add_epi32(buckets, _mm256_set1_epi32(FEW));
            _mm256_storeu_si256((void *)&places[at], _mm256_blendv_epi8(buckets, slots, hits));
        }
    }
    return done;
}

static inline TARGET CacheSlot *cache_keys_wide(const KeyCache *cache, const Key *keys,
                                                CacheSlot *evicted) {
    uint32_t offsets[WIDE];
    __m256i shift = _mm256_set1_epi32(32 - cache->bits), size = _mm256_set1_epi32(sizeof(CacheSlot));
    for (int at = 0; at < WIDE; at += 8) {
        __m256i homes = _mm256_srlv_epi32(eight_hashes(&cache->salt, keys + at), shift);
        _mm256_storeu_si256((void *)&offsets[at], _mm256_mullo_epi32(homes, size));
    }
    return count_in_slots(cache->slots, offsets, keys, WIDE, evicted);
}

#define VECTOR_BYTES 32
#include "loops.h"

const KernelFunctions avx2_kernel = KERNEL("avx2");
#endif
