/* The sieve's table. See sieve.pyx. */
#pragma once

#include "quick_hash.h"

/* The smallest table has so few slots that AVX-512 keeps it in registers. */
enum { FEW_BITS = 5, FEW = 1 << FEW_BITS };

/* Like `key_of`, but a long token keeps its first SHORT bytes. Its tag is that of no candidate. */
static inline Key prefix_key(const uint8_t *token, size_t size) {
    Key key = key_of(token, size > SHORT ? SHORT : size);
    key.high += (uint64_t)(size > SHORT) << 56;
    return key;
}

/* A tally is known by its *place*: first come the slots' hits, and then the rests. */
typedef struct {
    Key *keys;             /* of each slot's candidate; for a long one, its row and tagged size */
    const uint16_t *moves; /* for each group of hashes, how its slots are displaced */
    int bits;              /* There are 2**bits slots, and as many groups. */
    int rest_bits;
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

static inline uint32_t rest_of(const SieveTable *table, uint32_t hash) {
    return (1u << table->bits) + (hash >> (32 - table->rest_bits));
}

static inline uint32_t place_of(const SieveTable *table, Key key) {
    uint32_t hash = quick_hash(&table->salt, key);
    uint32_t slot = slot_of(table, hash), rest = rest_of(table, hash);
    uint32_t hit = ((key.low ^ table->keys[slot].low) | (key.high ^ table->keys[slot].high)) == 0;
    return rest ^ ((rest ^ slot) & -hit);
}

static inline void add_ones(int64_t *tallies, const uint32_t *places, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) tallies[places[i]]++;
}
