/* The pre-tokens of ASCII text, by masks. loops.h includes this file.
 *
 * No pattern looks behind the start of its match. So each window begins where a pre-token does,
 * and nothing is carried from one window to the next. */

/* The length of the contraction that starts with the apostrophe at `p`, or 0. */
INLINE int contraction(const uint8_t *p, uint8_t case_bit) {
    uint8_t one = p[1] | case_bit, two = p[2] | case_bit;
    if (one == 's' || one == 'd' || one == 'm' || one == 't') return 2;
    return (one == 'l' && two == 'l') || ((one == 'v' || one == 'r') && two == 'e') ? 3 : 0;
}

INLINE uint64_t firsts(uint64_t runs) { return runs & ~(runs << 1); }

/* Make a pre-token of each contraction whose apostrophe starts one. */
INLINE uint64_t with_contractions(const uint8_t *p, uint64_t starts, uint8_t case_bit) {
    for (uint64_t left = equal(p, '\'') & starts; left; left &= left - 1) {
        uint64_t bit = left & -left;
        int length = contraction(p + __builtin_ctzll(left), case_bit);
        if (length) starts = (starts & ~(bit << 1)) | bit << length;
    }
    return starts;
}

/* Join a contraction to the word before it, unless that word ends with one already. */
INLINE uint64_t with_suffixes(const uint8_t *p, uint64_t starts, uint64_t letters) {
    uint64_t end = 0;
    for (uint64_t left = equal(p, '\'') & letters << 1; left; left &= left - 1) {
        uint64_t bit = left & -left;
        int length = bit == end ? 0 : contraction(p + __builtin_ctzll(left), 0x20);
        if (!length) continue;
        end = bit << length;
        starts = (starts & ~(end - bit)) | end;
    }
    return starts;
}

/* The bytes of a window that start a pre-token. `white` has its white space. */
INLINE uint64_t pretoken_starts(const uint8_t *p, Pattern pattern, uint64_t white) {
    uint64_t space = equal(p, ' ');
    if (pattern == GPT2_WORDS) return white & ~between(p, '\v', '\f') & between(p, '!', 0x7F) << 1;
    if (pattern == CL100K_WORDS) {
        uint64_t visible = between(p, '!', 0x7F);
        return (space & visible << 1) | (visible & ~equal(p, '/') & line_ends(p) << 1);
    }
    uint64_t upper = between(p, 'A', 'Z'), lower = between(p, 'a', 'z'), letters = upper | lower;
    uint64_t digits = between(p, '0', '9'), others = ~(letters | digits | white);
    uint64_t last_white = white & ~(white >> 1);
    if (pattern == GPT2) {
        uint64_t runs = firsts(letters) | firsts(digits) | firsts(others);
        return with_contractions(p, (runs & ~(space << 1)) | firsts(white) | last_white, 0);
    }

    /* Punctuation takes the line ends after it. A sum's carry runs through them. */
    uint64_t ends = line_ends(p), blanks = white & ~ends, seeds = ends & others << 1;
    uint64_t trailing = pattern == O200K ? ends | equal(p, '/') : ends;
    uint64_t taken = (((trailing + seeds) ^ trailing) & trailing) | seeds;
    uint64_t starts = firsts(others & ~taken) & ~(space << 1);
    starts |= firsts(letters) & ~((starts | blanks) << 1);
    starts |= firsts(white & ~taken) | (last_white & blanks);
    uint64_t thirds = digits & digits << 1 & digits << 2;
    for (uint64_t group = firsts(digits); group; group = group << 3 & thirds) starts |= group;
    /* White space is divided after its last line end. */
    for (uint64_t left = blanks & ends << 1; left; left &= left - 1) {
        uint64_t bit = left & -left;
        if (!((blanks + bit) & ~blanks & ends)) starts |= bit;
    }
    if (pattern == CL100K) return with_contractions(p, starts, 0x20);
    return with_suffixes(p, starts | (upper & lower << 1), letters);
}

INLINE size_t find_pretoken_ends(Text text, Pattern pattern, size_t at, uint32_t *ends) {
    uint8_t padded[WINDOW];
    size_t count = 0;
    while (count < PRETOKEN_BATCH) {
        const uint8_t *p = window(text, at, padded);
        __builtin_prefetch(p + 2048);
        uint64_t white = between(p, '\t', '\r') | equal(p, ' '), unknown = beyond(text, at);
        if (has_non_ascii(p)) unknown |= between(p, 0x80, 0xFF);
        /* A start is certain if two more bytes are known, and so is the end of any white space. */
        uint64_t known = (unknown - 1) & ~unknown, visible = known >> 2 & ~white;
        if (!visible) break;
        uint64_t starts = pretoken_starts(p, pattern, white) & ~0ULL >> __builtin_clzll(visible);
        if (!(starts &= ~1ULL)) break;
        write_offsets(starts, at, ends + count);
        count += __builtin_popcountll(starts);
        at += 63 - __builtin_clzll(starts);
    }
    return count;
}

static TARGET size_t pretoken_ends(Text text, Pattern pattern, size_t from, uint32_t *ends) {
    if (pattern == GPT2) return find_pretoken_ends(text, GPT2, from, ends);
    return find_pretoken_ends(text, pattern, from, ends);
}
