/* The one pass that every block of text gets before it is cut. loops.h includes this. */

INLINE size_t sum_of(Lanes bytes) {
    size_t sum = 0;
    for (int i = 0; i < VECTOR_BYTES; i++) sum += (uint8_t)bytes[i];
    return sum;
}

/* Whether the text, or a line of it, starts with a NUL or with the first byte of U+FEFF. */
static TARGET int may_have_padding(Text text) {
    uint8_t padded[WINDOW];
    uint64_t found = 0, after_end = 1;
    for (size_t at = 0; at < text.size; at += 64) {
        const uint8_t *p = window(text, at, padded);
        uint64_t ends = line_ends(p);
        found |= (ends << 1 | after_end) & (equal(p, 0) | equal(p, 0xEF)) & ~beyond(text, at);
        after_end = ends >> 63;
    }
    return found != 0;
}

/* Only sums and unions are wanted, so the bytes stay in vectors and no mask is made. */
static TARGET Survey survey(Text text) {
    Lanes escapes = {0}, padding = {0}, all = {0};
    size_t lines = 0, at = 0;
    while (at < text.size) {
        const uint8_t *p = text.data + at;
        size_t steps = (text.size - at - 1) / VECTOR_BYTES; /* Each also reads the next byte. */
        uint8_t tail[VECTOR_BYTES + 1];
        if (steps > UINT8_MAX) steps = UINT8_MAX; /* Each byte of `ends` is a counter. */
        if (!steps) {
            memset(tail, ' ', sizeof tail);
            p = memcpy(tail, p, text.size - at);
            steps = 1;
        }
        Lanes ends = {0};
        for (at += steps * VECTOR_BYTES; steps--; p += VECTOR_BYTES) {
            Lanes bytes = *(const Lanes *)p, next = *(const Lanes *)(p + 1);
            __builtin_prefetch(p + 2048);
            ends -= (bytes == '\n') | ((bytes == '\r') & ~(next == '\n'));
            escapes |= bytes == 0x1B;
            padding |= (bytes == 0) | (bytes == (int8_t)0xEF);
            all |= bytes;
        }
        lines += sum_of(ends);
    }
    return (Survey){lines, sum_of(escapes) > 0, sum_of(padding) && may_have_padding(text),
                    !sum_of(all < 0)};
}
