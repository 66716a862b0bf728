/* The sieve's table. See sieve.pyx. */
#pragma once

#include "quick_hash.h"

enum { REST, HITS };

typedef struct {
    Key key; /* of its candidate; for a long one, its row plus one and its tagged size */
    int64_t tallies[2];
} SieveSlot;

typedef struct {
    SieveSlot *slots;
    const uint16_t *moves; /* for each group of hashes, how its slots are displaced */
    int bits;              /* There are 2**bits slots, and as many groups. */
    Salt salt;
} SieveTable;

static inline uint32_t home_of(const SieveTable *table, uint32_t hash) {
    return hash >> (32 - table->bits);
}

static inline uint32_t group_of(const SieveTable *table, uint32_t hash) {
    return home_of(table, hash << table->bits);
}

static inline SieveSlot *slot_of(const SieveTable *table, uint32_t hash) {
    return &table->slots[home_of(table, hash) ^ table->moves[group_of(table, hash)]];
}
