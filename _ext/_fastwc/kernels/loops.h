/* The scan loops, written once. Each kernel's file includes this after it has defined
 *
 *   TARGET                             the attribute that enables its instructions
 *   equal(p, byte)                     bit i is set if p[i] == byte, for 64 bytes
 *   between(p, low, high)              the same for low <= p[i] <= high
 *   has_non_ascii(p)                   whether any of the 64 bytes is 0x80 or more
 *   write_offsets(bits, base, out)     base + i for each set bit; may write 64 entries in all
 *
 * and, if it can take tokens several at a time, how many (WIDE), and the `_wide` functions. One
 * whose vectors are wider than 16 bytes also defines VECTOR_BYTES, and one that has its own `among`
 * and `letters` (see words.h) defines HAS_SETS.
 */
#include <string.h>

#define INLINE static inline __attribute__((always_inline)) TARGET

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif
typedef int8_t Lanes __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

/* A window is 64 bytes, and two more so that a three-byte space can be seen from its first. */
enum { WINDOW = 64 + 2 };

/* The window at `at`. Near the end of the buffer it is a copy, padded with zeros. */
INLINE const uint8_t *window(Text text, size_t at, uint8_t *padded) {
    if (__builtin_expect(at + WINDOW <= text.readable, 1)) return text.data + at;
    memset(padded, 0, WINDOW);
    if (at < text.readable) memcpy(padded, text.data + at, text.readable - at);
    return padded;
}

/* The bits of the window at `at` that lie beyond the text. */
INLINE uint64_t beyond(Text text, size_t at) {
    return __builtin_expect(at + 64 <= text.size, 1) ? 0 : ~0ULL << (text.size - at);
}

INLINE uint32_t *append_offsets(uint64_t bits, uint32_t base, uint32_t *out) {
    write_offsets(bits, base, out);
    return out + __builtin_popcountll(bits);
}

/* Every byte of every white-space character. UTF-8 is self-synchronising, so these sequences are
 * spaces wherever they stand, even after a stray byte. */
INLINE uint64_t spaces(const uint8_t *p, uint64_t *spill) {
    uint64_t bits = between(p, '\t', '\r') | between(p, 0x1C, ' ') | *spill;
    *spill = 0;
    if (!has_non_ascii(p)) return bits;

    /* Kana start with 0xE3 too, so U+3000 is known by its other bytes. */
    const uint8_t *second = p + 1, *third = p + 2;
    if (!(equal(p, 0xC2) | between(p, 0xE1, 0xE2) | (equal(second, 0x80) & equal(third, 0x80))))
        return bits;
    uint64_t two = equal(p, 0xC2) & (equal(second, 0x85) | equal(second, 0xA0)); /* U+85, U+A0 */
    uint64_t e2 = equal(p, 0xE2), second_80 = equal(second, 0x80), third_80 = equal(third, 0x80);
    uint64_t u2000s = between(third, 0x80, 0x8A) | between(third, 0xA8, 0xA9) | equal(third, 0xAF);
    uint64_t three = (equal(p, 0xE1) & equal(second, 0x9A) & third_80) /* U+1680 */
                     | (e2 & second_80 & u2000s)                       /* U+2000-A, 2028-9, 202F */
                     | (e2 & equal(second, 0x81) & equal(third, 0x9F)) /* U+205F */
                     | (equal(p, 0xE3) & second_80 & third_80);        /* U+3000 */
    uint64_t first = two | three;
    *spill = first >> 63 | three >> 62;
    return bits | first | first << 1 | three << 2;
}

INLINE uint64_t line_ends(const uint8_t *p) { return equal(p, '\n') | equal(p, '\r'); }

/* An edge is a byte that is a separator when the one before it is not, or the reverse. */
INLINE size_t find_edges(Text text, Scan *scan, uint32_t *edges, int of_lines) {
    uint8_t padded[WINDOW];
    Scan at = *scan;
    size_t count = 0;
    for (; count < EDGE_BATCH && at.position <= text.size; at.position += 64) {
        const uint8_t *p = window(text, at.position, padded);
        __builtin_prefetch(p + 2048); /* The CPU's own prefetcher stops at each page's end. */
        uint64_t separators = of_lines ? line_ends(p) : spaces(p, &at.spill);
        separators |= beyond(text, at.position);
        uint64_t bits = separators ^ (separators << 1 | at.after_separator);
        at.after_separator = separators >> 63;
        if (of_lines) { /* Few enough to take one by one. */
            for (; bits; bits &= bits - 1) edges[count++] = at.position + __builtin_ctzll(bits);
        } else {
            write_offsets(bits, at.position, edges + count);
            count += __builtin_popcountll(bits);
        }
    }
    *scan = at;
    return count;
}

static TARGET size_t space_edges(Text text, Scan *scan, uint32_t *edges) {
    return find_edges(text, scan, edges, 0);
}

static TARGET size_t line_edges(Text text, Scan *scan, uint32_t *edges) {
    return find_edges(text, scan, edges, 1);
}

/* Every CR, and every LF that does not follow one. */
static TARGET size_t count_lines(Text text) {
    uint8_t padded[WINDOW];
    uint64_t after_return = 0;
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64) {
        const uint8_t *p = window(text, at, padded);
        uint64_t returns = equal(p, '\r');
        uint64_t feeds = equal(p, '\n') & ~(returns << 1 | after_return);
        count += __builtin_popcountll((returns | feeds) & ~beyond(text, at));
        after_return = returns >> 63;
    }
    return count;
}

/* By the table of well-formed sequences in Unicode's chapter 3. Each first byte says which of the
 * next must be continuation bytes, and no others may be. Four of them also narrow the second. */
static TARGET int is_utf8(Text text) {
    uint8_t padded[WINDOW];
    uint64_t wrong = 0, owed = 0; /* the continuation bytes that the last window still needs */
    for (size_t at = 0; at <= text.size; at += 64) {
        if (!owed)
            while (at + 64 <= text.size && !has_non_ascii(text.data + at)) at += 64;
        const uint8_t *p = window(text, at, padded), *second = p + 1;
        uint64_t inside = ~beyond(text, at);
        uint64_t follows = between(p, 0x80, 0xBF) & inside;
        uint64_t two = between(p, 0xC0, 0xFF) & inside, three = between(p, 0xE0, 0xFF) & inside;
        uint64_t four = 0, never = between(p, 0xC0, 0xC1);
        if (three) {
            uint64_t low = between(second, 0x80, 0x9F);
            never |= (equal(p, 0xE0) & low) | (equal(p, 0xED) & ~low);
            if ((four = between(p, 0xF0, 0xFF) & inside)) {
                low = between(second, 0x80, 0x8F);
                never |= (equal(p, 0xF0) & low) | (equal(p, 0xF4) & ~low) | between(p, 0xF5, 0xFF);
            }
        }
        wrong |= (follows ^ (owed | two << 1 | three << 2 | four << 3)) | (never & inside);
        owed = two >> 63 | three >> 62 | four >> 61;
    }
    return !wrong;
}

static TARGET size_t find_either(Text text, size_t from, uint8_t one, uint8_t other) {
    uint8_t padded[WINDOW];
    for (size_t at = from; at < text.size; at += 64) {
        const uint8_t *p = window(text, at, padded);
        uint64_t bits = equal(p, one) | equal(p, other) | beyond(text, at);
        if (bits) return at + __builtin_ctzll(bits);
    }
    return text.size;
}

/* Put a set in tables for `among`, and return how many it takes, or 0 if two do not hold it. */
INLINE int tabulate(ByteSet set, uint8_t tables[2][16]) {
    int count = 1;
    for (int i = 0; i < 16; i++) tables[0][i] = tables[1][i] = i ^ 1; /* No byte there is this. */
    for (int i = 0; i < set.count; i++) {
        int byte = set.bytes[i], place = byte % 16, n = tables[0][place] % 16 == place;
        if (byte >= 0x80 || tables[n][place] % 16 == place) return 0;
        tables[n][place] = byte;
        count += n == count;
    }
    return count;
}

static TARGET void mark_bytes(Text text, ByteSet set, uint64_t *bits) {
    uint8_t padded[WINDOW];
    int table_count = 0;
#ifdef HAS_SETS
    uint8_t tables[2][16];
    table_count = tabulate(set, tables);
#endif
    for (size_t at = 0; at <= text.size; at += 64) {
        const uint8_t *p = window(text, at, padded);
        __builtin_prefetch(p + 2048);
        uint64_t marked = 0;
#ifdef HAS_SETS
        if (table_count) marked = among(p, tables[0]);
        if (table_count == 2) marked |= among(p, tables[1]);
#endif
        if (!table_count) {
            marked = equal(p, set.bytes[0]) | equal(p, set.bytes[1]);
            for (int i = 2; i < set.count; i++) marked |= equal(p, set.bytes[i]);
        }
        if (set.has_controls) marked |= between(p, 0, 0x1F);
        *bits++ = marked | beyond(text, at);
    }
    *bits = ~0ULL;
}

/* No branch depends on a token's size, which is hard to predict. */
static TARGET size_t make_keys(const uint8_t *text, const uint32_t *edges, size_t count, Key *keys,
                               uint32_t *longs) {
    size_t done = 0, found = 0;
#ifdef WIDE
    for (; done + WIDE <= count; done += WIDE) {
        uint64_t long_bits = make_keys_wide(text, edges + 2 * done, count - done, keys + done);
        if (long_bits) write_offsets(long_bits, done, longs + found);
        found += __builtin_popcountll(long_bits);
    }
#endif
    for (; done < count; done++) {
        size_t size = edges[2 * done + 1] - edges[2 * done];
        keys[done] = key_of(text + edges[2 * done], size);
        longs[found] = done;
        found += size > SHORT;
    }
    return found;
}

static TARGET void locate_keys(const SieveTable *shared, const Key *keys, size_t count,
                               uint32_t *places) {
    const SieveTable table = *shared; /* A copy is known not to change with the places. */
    size_t done = 0;
#ifdef WIDE
    for (; done + WIDE <= count; done += WIDE) locate_keys_wide(&table, keys + done, places + done);
#endif
    for (; done < count; done++) places[done] = place_of(&table, keys[done]);
}

static TARGET void locate_prefixes(const SieveTable *shared, const uint8_t *text,
                                   const uint32_t *edges, size_t count, uint32_t *places,
                                   int64_t *tallies) {
    const SieveTable table = *shared;
    size_t done = 0, added = 0;
#ifdef WIDE
    done = locate_prefixes_wide(&table, text, edges, count, places, tallies, &added);
#endif
    for (; done < count; done++) {
        size_t size = edges[2 * done + 1] - edges[2 * done];
        places[done] = place_of(&table, prefix_key(text + edges[2 * done], size));
    }
    if (tallies) add_ones(tallies, places + added, count - added);
}

/* Whether a key hits is hard to predict, so its slot is always copied out, and the copy is kept only
 * after a miss. */
static TARGET size_t cache_keys(const KeyCache *shared, const Key *keys, size_t count,
                                CacheSlot *evicted) {
    const KeyCache cache = *shared;
    CacheSlot *out = evicted;
    size_t done = 0;
#ifdef WIDE
    for (; done + WIDE <= count; done += WIDE) out = cache_keys_wide(&cache, keys + done, out);
#endif
    for (; done < count; done++) {
        Key key = keys[done];
        CacheSlot *slot = &cache.slots[quick_hash(&cache.salt, key) >> (32 - cache.bits)];
        int64_t hit = ((slot->key.low ^ key.low) | (slot->key.high ^ key.high)) == 0;
        *out = *slot;
        out += 1 - hit;
        *slot = (CacheSlot){key, (slot->count & -hit) + 1};
    }
    return out - evicted;
}

#include "pretokens.h"
#include "regex.h"
#include "survey.h"
#include "words.h"

#define KERNEL(name) \
    {name, is_supported, space_edges, line_edges, count_lines, find_either, mark_bytes, \
     make_keys, locate_keys, locate_prefixes, cache_keys, is_ascii, class_edges, find_probed, \
     find_non_ascii, copy_folded, word_edges, find_breaks, is_utf8, survey, pretoken_ends}
