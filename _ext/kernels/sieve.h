/* The sieve's table, and the hash that every kernel must compute alike. See sieve.pyx. */
#pragma once

#include "../key.h"

enum { REST, HITS };

typedef struct {
    Key key; /* of its candidate; for a long one, its row plus one and its tagged size */
    int64_t tallies[2];
} SieveSlot;

typedef struct {
    SieveSlot *slots;
    const uint16_t *moves; /* for each group of hashes, how its slots are displaced */
    int bits;              /* There are 2**bits slots, and as many groups. */
    Key salt;
    uint32_t stir;
} SieveTable;

static inline uint32_t product_of_halves(uint64_t word) {
    uint64_t product = (word >> 32) * (uint32_t)word;
    return product + (product >> 32);
}

/* Weaker than the table's hash, but vectors can do it. That can only ever cost a proof, since a hit
 * compares every byte. */
static inline uint32_t sieve_hash(const SieveTable *table, Key key) {
    return table->stir * (product_of_halves(key.low ^ table->salt.low)
                          + product_of_halves(key.high ^ table->salt.high));
}

static inline uint32_t home_of(const SieveTable *table, uint32_t hash) {
    return hash >> (32 - table->bits);
}

static inline uint32_t group_of(const SieveTable *table, uint32_t hash) {
    return home_of(table, hash << table->bits);
}

static inline SieveSlot *slot_of(const SieveTable *table, uint32_t hash) {
    return &table->slots[home_of(table, hash) ^ table->moves[group_of(table, hash)]];
}
