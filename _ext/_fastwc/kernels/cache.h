/* The cache of short tokens. See partitions.pyx. */
#pragma once

#include "quick_hash.h"

typedef struct {
    Key key;
    int64_t count; /* 0 if the slot is free */
} CacheSlot;

typedef struct {
    CacheSlot *slots;
    int bits; /* There are 2**bits slots. */
    Salt salt;
} KeyCache;
