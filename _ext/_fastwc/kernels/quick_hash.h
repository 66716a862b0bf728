/* The hash of the sieve and the cache, which every kernel must compute alike. */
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

/* Weaker than `hash_key`, but vectors can do it. A collision costs the sieve a proof, or the cache
 * an eviction, and never a wrong count: a hit compares every byte. */
static inline uint32_t quick_hash(const Salt *salt, Key key) {
    return salt->stir * (product_of_halves(key.low ^ salt->key.low)
                         + product_of_halves(key.high ^ salt->key.high));
}
