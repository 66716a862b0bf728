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

/* The first place where all the probes of some phrase hold. */
static TARGET size_t find_probed(Text text, size_t from, const Probe *probes, size_t phrase_count) {
    uint8_t padded[WINDOW];
    for (size_t at = from; at < text.size; at += 64) {
        __builtin_prefetch(text.data + at + 2048);
        uint64_t places = beyond(text, at);
        for (const Probe *probe = probes; probe < probes + PROBES * phrase_count;) {
            uint64_t all_hold = ~0ULL;
#pragma GCC unroll 3
            for (int i = 0; i < PROBES; i++, probe++) {
                const uint8_t *p = window(text, at + probe->offset, padded);
                uint64_t holds = equal(p, probe->byte);
                if (probe->other_case != probe->byte) holds |= equal(p, probe->other_case);
                all_hold &= holds;
            }
            places |= all_hold;
        }
        if (places) return at + __builtin_ctzll(places);
    }
    return text.size;
}
