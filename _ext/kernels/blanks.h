/* The scan loops for fields between blanks, which are spaces and tabs. loops.h includes this. */

/* Where field number `n` starts, from 1. `from` is not inside a field. */
static TARGET size_t find_field(Text line, size_t from, size_t n) {
    uint8_t padded[WINDOW];
    uint64_t after_blank = 1;
    for (size_t at = from; at < line.size; at += 64) {
        const uint8_t *p = window(line, at, padded);
        uint64_t blanks = equal(p, ' ') | equal(p, '\t') | beyond(line, at);
        uint64_t starts = ~blanks & (blanks << 1 | after_blank);
        size_t count = __builtin_popcountll(starts);
        if (n <= count) {
            while (--n) starts &= starts - 1;
            return at + __builtin_ctzll(starts);
        }
        n -= count;
        after_blank = blanks >> 63;
    }
    return line.size;
}

/* The first tab, or space that follows a space. */
static TARGET size_t find_odd_blank(Text line, size_t from) {
    uint8_t padded[WINDOW];
    uint64_t after_space = 0;
    for (size_t at = from; at < line.size; at += 64) {
        const uint8_t *p = window(line, at, padded);
        uint64_t spaces = equal(p, ' ');
        uint64_t bits = equal(p, '\t') | (spaces & (spaces << 1 | after_space)) | beyond(line, at);
        if (bits) return at + __builtin_ctzll(bits);
        after_space = spaces >> 63;
    }
    return line.size;
}
