/* The scan loops that regular expressions need. loops.h includes this. */

static TARGET int is_ascii(Text text) {
    size_t at = 0;
    for (; at + 64 <= text.size; at += 64) {
        __builtin_prefetch(text.data + at + 2048);
        if (has_non_ascii(text.data + at)) return 0;
    }
    for (; at < text.size; at++)
        if (text.data[at] >= 0x80) return 0;
    return 1;
}

/* An edge finder whose tokens are the runs of bytes in `ranges`. */
static TARGET size_t class_edges(Text text, const ByteRange *ranges, size_t range_count, Scan *scan,
                                 uint32_t *edges) {
    uint8_t padded[WINDOW];
    Scan at = *scan;
    size_t count = 0;
    for (; count < EDGE_BATCH && at.position <= text.size; at.position += 64) {
        const uint8_t *p = window(text, at.position, padded);
        uint64_t members = 0;
        for (size_t i = 0; i < range_count; i++)
            members |= between(p, ranges[i].low, ranges[i].high);
        uint64_t separators = ~members | beyond(text, at.position);
        uint64_t bits = separators ^ (separators << 1 | at.after_separator);
        at.after_separator = separators >> 63;
        write_offsets(bits, at.position, edges + count);
        count += __builtin_popcountll(bits);
    }
    *scan = at;
    return count;
}

typedef uint32_t Quads __attribute__((vector_size(VECTOR_BYTES)));

/* Returns a bit for each place in the window at `at` where all the probes of some phrase hold. The
 * results stay in vectors, so that only one mask is made. */
INLINE uint64_t probed(Text text, size_t at, const Probe *probe, const Probe *end, int is_near_end) {
    enum { VECTORS = 64 / VECTOR_BYTES };
    uint8_t padded[WINDOW];
    Lanes any[VECTORS] = {0}, all[VECTORS];
    while (probe < end) {
#pragma GCC unroll 3
        for (int i = 0; i < PROBES; i++, probe++) {
            size_t start = at + probe->offset;
            const Lanes *p = (const Lanes *)(is_near_end ? window(text, start, padded) : text.data + start);
#pragma GCC unroll 4
            for (int n = 0; n < VECTORS; n++) {
                Lanes folded = (Lanes)((Quads)p[n] | probe->case_bits);
                Lanes holds = folded == (Lanes)((Quads){0} | probe->bytes);
                if (i) holds &= all[n];
                all[n] = holds;
            }
        }
#pragma GCC unroll 4
        for (int n = 0; n < VECTORS; n++) any[n] |= all[n];
    }
    return equal((const uint8_t *)any, 0xFF);
}

/* Returns the first place where all the probes of some phrase hold. */
static TARGET size_t find_probed(Text text, size_t from, const Probe *probes, size_t phrase_count) {
    const Probe *end = probes + PROBES * phrase_count;
    size_t at = from, reach = 0;
    for (const Probe *probe = probes; probe < end; probe++)
        reach = probe->offset > reach ? probe->offset : reach;
    for (; at + reach + 64 <= text.size; at += 64) {
        __builtin_prefetch(text.data + at + 2048);
        uint64_t places = probed(text, at, probes, end, 0);
        if (places) return at + __builtin_ctzll(places);
    }
    for (; at < text.size; at += 64) {
        uint64_t places = probed(text, at, probes, end, 1) | beyond(text, at);
        if (places) return at + __builtin_ctzll(places);
    }
    return text.size;
}
