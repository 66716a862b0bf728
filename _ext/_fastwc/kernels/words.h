/* The scan loops for ASCII text, which is folded and cut into words here. loops.h includes this. */

static TARGET size_t find_non_ascii(Text text, size_t from) {
    uint8_t padded[WINDOW];
    for (size_t at = from; at < text.size; at += 64) {
        const uint8_t *p = window(text, at, padded);
        if (has_non_ascii(p)) {
            size_t found = at + __builtin_ctzll(between(p, 0x80, 0xFF));
            return found < text.size ? found : text.size;
        }
    }
    return text.size;
}

typedef uint8_t Vector __attribute__((vector_size(32)));

/* Copies text, with A to Z as a to z if `lower`. Returns whether it is all ASCII. */
static TARGET int copy_folded(Text text, uint8_t *out, int lower) {
    uint8_t bit = lower ? 0x20 : 0, any = 0;
    Vector bytes, seen = {0};
    size_t at = 0;
    for (; at + sizeof bytes <= text.size; at += sizeof bytes) {
        __builtin_prefetch(text.data + at + 2048);
        memcpy(&bytes, text.data + at, sizeof bytes);
        seen |= bytes;
        bytes |= (Vector)(bytes - 'A' < 26) & bit;
        memcpy(out + at, &bytes, sizeof bytes);
    }
    for (; at < text.size; at++) {
        any |= text.data[at];
        out[at] = text.data[at] | ((uint8_t)(text.data[at] - 'A') < 26 ? bit : 0);
    }
    for (size_t i = 0; i < sizeof seen; i++) any |= seen[i];
    return any < 0x80;
}

/* A set has each of its ASCII members at the index of that byte's lowest four bits. */
static const uint8_t JOINS_LETTERS[16] = {0xFF, [0x7] = '\'', [0xA] = ':', [0xE] = '.'};
static const uint8_t JOINS_DIGITS[16] = {0xFF, [0x7] = '\'', [0xB] = ';', [0xC] = ',', [0xE] = '.'};

#ifndef HAS_SETS
INLINE uint64_t among(const uint8_t *p, const uint8_t *set) {
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        if (set[i] < 0x80 && set[i] % 16 == i) bits |= equal(p, set[i]);
    return bits;
}

INLINE uint64_t letters(const uint8_t *p) { return between(p, 'a', 'z') | between(p, 'A', 'Z'); }
#endif

/* The words of UAX #29, whose rules for ASCII are few. A word is a run of letters, digits and
 * underscores (WB5, 8 to 10, 13a, 13b). One of . ' : also joins two letters (WB6, 7), and one of
 * . ' , ; two digits (WB11, 12). A run of nothing but underscores is left for the caller to drop.
 * `inside` has the window's bytes that are text, and `next` is the byte after the window. */
INLINE uint64_t word_bits(const uint8_t *p, uint64_t inside, uint8_t next, Scan *at) {
    uint64_t letter = letters(p) & inside, digit = between(p, '0', '9') & inside;
    uint64_t underscore = equal(p, '_') & inside;
    uint64_t before_letter = letter >> 1 | (uint64_t)((uint8_t)((next | 0x20) - 'a') < 26) << 63;
    uint64_t before_digit = digit >> 1 | (uint64_t)((uint8_t)(next - '0') < 10) << 63;
    uint64_t joints = ((letter << 1 | at->after_letter) & before_letter & among(p, JOINS_LETTERS))
                      | ((digit << 1 | at->after_digit) & before_digit & among(p, JOINS_DIGITS));
    uint64_t separators = ~(letter | digit | underscore | joints);
    uint64_t bits = separators ^ (separators << 1 | at->after_separator);
    at->ends_in_underscore |= separators & (underscore << 1 | at->after_underscore);
    at->after_separator = separators >> 63, at->after_underscore = underscore >> 63;
    at->after_letter = letter >> 63, at->after_digit = digit >> 63;
    return bits;
}

/* The first loop takes the windows that are far from the text's end, and so need no checks. */
static TARGET size_t word_edges(Text text, Scan *scan, uint32_t *edges) {
    uint8_t padded[WINDOW];
    Scan at = *scan;
    uint32_t *out = edges;
    for (; out < edges + EDGE_BATCH && at.position + 64 < text.size; at.position += 64) {
        const uint8_t *p = text.data + at.position;
        out = append_offsets(word_bits(p, ~0ULL, p[64], &at), at.position, out);
    }
    for (; out < edges + EDGE_BATCH && at.position <= text.size; at.position += 64) {
        const uint8_t *p = window(text, at.position, padded);
        out = append_offsets(word_bits(p, ~beyond(text, at.position), 0, &at), at.position, out);
    }
    *scan = at;
    return out - edges;
}

/* For each token: whether any of the bits of `mark_bytes` is set between it and the token before,
 * which for the first ended at `from`. One load sees a gap of up to 56 bytes. */
static TARGET void find_breaks(const uint8_t *bits, size_t from, const uint32_t *edges, size_t count,
                               uint8_t *breaks) {
    for (size_t i = 0; i < count; from = edges[2 * i++ + 1]) {
        uint64_t found = 0;
        for (; __builtin_expect(edges[2 * i] - from > 56, 0); from += 56)
            found |= load_word(bits + from / 8) >> from % 8 << 8;
        found |= load_word(bits + from / 8) >> from % 8 & ~(~0ULL << (edges[2 * i] - from));
        breaks[i] = found != 0;
    }
}
