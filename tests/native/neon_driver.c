/* Runs the NEON kernel for test_neon.py. Each case on standard input is a text and a token, after
 * their 32-bit sizes. Each gives a line of JSON: a list of numbers for every function tried. */
#include <stdio.h>
#include <sys/mman.h>

#include "kernels/kernel.h"
#include "key.h"

enum { MOST_TEXT = 1 << 20, GUARD = 1 << 16 };

static void print_edges(EdgeFinder find, Text text) {
    uint32_t edges[EDGE_ROOM];
    for (Scan scan = {0, 1, 0}; scan.position <= text.size;)
        for (size_t i = 0, count = find(text, &scan, edges); i < count; i++) printf("%u, ", edges[i]);
    printf("null], [");
}

static void print_marks(const KernelFunctions *kernel, Text text) {
    static uint64_t bits[MOST_TEXT / 64 + 2];
    kernel->mark_bytes(text, (ByteSet){{'"', '\\', 'q'}, 3, 1}, bits);
    for (size_t at = 0; at < text.size; at++)
        if (bits[at / 64] >> at % 64 & 1) printf("%zu, ", at);
    printf("null], [");
}

#define PRINT_FINDS(find) \
    for (size_t at = 0; at < text.size && (at = find) < text.size; at++) printf("%zu, ", at); \
    printf("null], [")

static size_t class_edges(Text text, Scan *scan, uint32_t *edges) {
    static const ByteRange ranges[] = {{0, 0}, {'a', 'q'}, {0x80, 0xFF}};
    return neon_kernel.class_edges(text, ranges, 3, scan, edges);
}

static const Probe PROBED[] = {{0, 0x71717171, 0x20202020}, {1, 0x71717171, 0}, {2, 0x20202020, 0}};

static void print_folded(Text text) {
    static uint8_t folded[MOST_TEXT];
    printf("%d, ", neon_kernel.copy_folded(text, folded, 1));
    for (size_t at = 0; at < text.size; at++) printf("%d, ", folded[at]);
    printf("null], [");
}

/* Whether a line ends in each stretch of 70 bytes. */
static void print_breaks(Text text) {
    static uint64_t bits[MOST_TEXT / 64 + 2];
    neon_kernel.mark_bytes(text, (ByteSet){{'\n', '\r'}, 2, 0}, bits);
    for (uint32_t end = 70; end <= text.size; end += 70) {
        uint8_t found;
        neon_kernel.find_breaks((const uint8_t *)bits, end - 70, (uint32_t[]){end, end}, 1, &found);
        printf("%d, ", found);
    }
    printf("null], [");
}

int main(void) {
    const KernelFunctions *kernel = &neon_kernel;
    if (KERNELS[0] != kernel || !kernel->is_supported()) return 1;
    uint8_t *memory = mmap(NULL, MOST_TEXT + GUARD, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + MOST_TEXT, GUARD, PROT_NONE)) return 1;

    uint32_t sizes[2];
    while (fread(sizes, sizeof sizes, 1, stdin)) {
        uint8_t *data = memory + MOST_TEXT - sizes[0], *token = memory;
        if (fread(data, 1, sizes[0], stdin) != sizes[0]) return 1;
        if (fread(token, 1, sizes[1], stdin) != sizes[1]) return 1;
        Text text = {data, sizes[0], sizes[0]};
        printf("[[");
        print_edges(kernel->space_edges, text);
        print_edges(kernel->line_edges, text);
        print_edges(class_edges, text);
        PRINT_FINDS(kernel->find_probed(text, at, PROBED, 1));
        PRINT_FINDS(kernel->find_either(text, at, ' ', 0xFF));
        print_marks(kernel, text);
        print_edges(kernel->word_edges, text);
        PRINT_FINDS(kernel->find_non_ascii(text, at));
        print_folded(text);
        print_breaks(text);
        printf("%d, %d, null], [", kernel->is_ascii(text), kernel->is_utf8(text));
        Survey found = kernel->survey(text);
        printf("%zu, %d, %d, %d, null], [", found.lines, found.has_escapes, found.may_have_padding,
               found.is_ascii);
        printf("%zu, %lu, null]]\n", kernel->count_lines(text),
               hash_unpadded(token, sizes[1], 7) >> 52);
    }
    return 0;
}
