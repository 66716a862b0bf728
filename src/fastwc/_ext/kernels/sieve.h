/* The sieve's table. See sieve.pyx. */
#pragma once

#include "quick_hash.h"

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
