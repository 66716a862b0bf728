/* The tables of the cache (partitions.pyx) and of the sieve (sieve.pyx), and the hash that they
 * share. Every kernel must compute that hash alike. */
#pragma once

#include "../key.h"

typedef struct {
    Key key;
    uint32_t stir; /* odd */
} Salt;

static inline uint32_t product_of_halves(uint64_t word) {
    uint64_t product = (word >> 32) * (uint32_t)word;
    return product + (product >> 32);
}

/* This hash is weaker than `hash_key`, but vectors can compute it. A collision may cost the sieve
 * its proof, or the cache an eviction. No count goes wrong, since a hit compares every byte. */
static inline uint32_t quick_hash(const Salt *salt, Key key) {
    return salt->stir * (product_of_halves(key.low ^ salt->key.low)
                         + product_of_halves(key.high ^ salt->key.high));
}

typedef struct {
    Key key;
    int64_t count; /* 0 if the slot is free */
} CacheSlot;

typedef struct {
    CacheSlot *slots;
    int bits; /* There are 2**bits slots. */
    Salt salt;
} KeyCache;

/* The smallest table has so few slots that AVX-512 keeps it in registers. */
enum { FEW_BITS = 5, FEW = 1 << FEW_BITS };

/* Like `key_of`, but a long token keeps its first SHORT bytes. Its tag is that of no candidate. */
static inline Key prefix_key(const uint8_t *token, size_t size) {
    Key key = key_of(token, size > SHORT ? SHORT : size);
    key.high += (uint64_t)(size > SHORT) << 56;
    return key;
}

/* A tally is known by its *place*: first come the candidates' counts, by slot, and then the
 * bucket counters. */
typedef struct {
    Key *keys;             /* of each slot's candidate; for a long one, its hash, row and size */
    const uint16_t *moves; /* for each group of hashes, how its slots are displaced */
    int bits;              /* There are 2**bits slots, and as many groups. */
    int bucket_bits;
    Salt salt;
} SieveTable;

static inline uint32_t home_of(const SieveTable *table, uint32_t hash) {
    return hash >> (32 - table->bits);
}

static inline uint32_t group_of(const SieveTable *table, uint32_t hash) {
    return home_of(table, hash << table->bits);
}

static inline uint32_t slot_of(const SieveTable *table, uint32_t hash) {
    return home_of(table, hash) ^ table->moves[group_of(table, hash)];
}

static inline uint32_t bucket_of(const SieveTable *table, uint32_t hash) {
    return (1u << table->bits) + (hash >> (32 - table->bucket_bits));
}

static inline uint32_t place_of(const SieveTable *table, Key key) {
    uint32_t hash = quick_hash(&table->salt, key);
    uint32_t slot = slot_of(table, hash), bucket = bucket_of(table, hash);
    uint32_t hit = ((key.low ^ table->keys[slot].low) | (key.high ^ table->keys[slot].high)) == 0;
    return bucket ^ ((bucket ^ slot) & -hit);
}

static inline void add_ones(int64_t *tallies, const uint32_t *places, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) tallies[places[i]]++;
}
