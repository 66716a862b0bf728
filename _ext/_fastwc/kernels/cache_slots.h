/* The end of `cache_keys_wide` on x86-64, which needs only SSE2. */

/* Counts each key in the slot at its offset, and returns the end of what that evicted. */
static inline TARGET CacheSlot *count_in_slots(CacheSlot *slots, const uint32_t *offsets,
                                               const Key *keys, int length, CacheSlot *evicted) {
#pragma GCC unroll 8
    for (int i = 0; i < length; i++) __builtin_prefetch((char *)slots + offsets[i] + 8);
#pragma GCC unroll 8
    for (int i = 0; i < length; i++) {
        CacheSlot *slot = (CacheSlot *)((char *)slots + offsets[i]);
        __m128i key = _mm_loadu_si128((const void *)&keys[i]), old = _mm_loadu_si128((void *)slot);
        int64_t count = slot->count;
        int64_t miss = ((int64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(key, old)) - 0xFFFF) >> 63;
        _mm_storeu_si128((void *)evicted, old);
        evicted->count = count;
        evicted = (CacheSlot *)((char *)evicted + (miss & sizeof(CacheSlot)));
        _mm_storeu_si128((void *)slot, key);
        slot->count = (count & ~miss) + 1;
    }
    return evicted;
}
