/* A kernel is the loops of loops.h, compiled with one CPU's bytes-to-mask primitives. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tables.h"

/* Text to scan. The bytes up to `readable`, which is at least `size`, may be loaded. */
typedef struct {
    const uint8_t *data;
    size_t size;
    size_t readable;
} Text;

/* A set has from two to eight bytes, and all those below 0x20 if it `has_controls`. */
typedef struct {
    uint8_t bytes[8];
    int count;
    int has_controls;
} ByteSet;

/* Where a scan stands between calls. Start it as {0, 1}. */
typedef struct {
    size_t position;
    uint64_t after_separator; /* 1 if the byte before `position` is a separator */
    uint64_t spill;           /* the bits of a multi-byte space that began before `position` */
    uint64_t after_letter, after_digit, after_underscore; /* like `after_separator`, for words */
    uint64_t ends_in_underscore; /* not 0 if a word has, since the caller last cleared this */
} Scan;

/* An edge finder goes on from `scan`, and writes the offsets at which tokens start and end, in
 * turn. It stops once it has written EDGE_BATCH, or at the end of the text, where it closes the
 * last token and leaves `position` beyond `size`. `edges` needs room for EDGE_ROOM. */
enum { EDGE_BATCH = 1024, EDGE_ROOM = EDGE_BATCH + 64 + 8 };
typedef size_t (*EdgeFinder)(Text text, Scan *scan, uint32_t *edges);

/* Makes the keys of `count` tokens, given by their edges. Long tokens all get the same key, and
 * need a second look: it lists their numbers in `longs`, which needs room for `count` + 8, and
 * returns how many they are. */
typedef size_t (*KeyMaker)(const uint8_t *text, const uint32_t *edges, size_t count, Key *keys,
                           uint32_t *longs);

/* The bytes from `low` to `high`, which are on the same side of 0x80. */
typedef struct {
    uint8_t low, high;
} ByteRange;

/* One byte of a phrase. Each phrase that is looked for has PROBES of them. */
enum { PROBES = 3 };
typedef struct {
    uint32_t offset;
    uint32_t bytes, case_bits; /* each byte four times, since a load can broadcast no fewer */
} Probe;

/* `survey` tells this of a block. Padding is a NUL or U+FEFF at the start of the block or of a line. */
typedef struct {
    size_t lines;
    int has_escapes, may_have_padding, is_ascii;
} Survey;

/* The published patterns of pre-tokens. The last two cut only where two of them are sure to. */
typedef enum { GPT2, CL100K, O200K, GPT2_WORDS, CL100K_WORDS } Pattern;
enum { PRETOKEN_BATCH = 512 };

typedef struct {
    const char *name;
    int (*is_supported)(void);
    EdgeFinder space_edges; /* tokens between the 29 characters of str.isspace */
    EdgeFinder line_edges;  /* non-empty lines */
    size_t (*count_lines)(Text text);
    /* Each finder returns an offset at or after `from`, or `text.size`. */
    size_t (*find_either)(Text text, size_t from, uint8_t one, uint8_t other);
    /* Sets a bit for each byte that is in the set, and every bit past the text's end. It writes
     * `text.size / 64 + 2` words. */
    void (*mark_bytes)(Text text, ByteSet set, uint64_t *bits);
    KeyMaker make_keys;
    /* Writes the place of each key's tally. */
    void (*locate_keys)(const SieveTable *table, const Key *keys, size_t count, uint32_t *places);
    /* Writes those places straight from tokens, for a table of FEW slots with no long candidate.
     * A long token is read only as far as its `prefix_key`, which chooses its bucket counter.
     * Unless `tallies` is NULL, each token is also counted there. */
    void (*locate_prefixes)(const SieveTable *table, const uint8_t *text, const uint32_t *edges,
                            size_t count, uint32_t *places, int64_t *tallies);
    /* Counts keys, and returns how many slots it evicted. `evicted` needs room for `count` + 1. */
    size_t (*cache_keys)(const KeyCache *cache, const Key *keys, size_t count, CacheSlot *evicted);
    int (*is_ascii)(Text text);
    size_t (*class_edges)(Text text, const ByteRange *ranges, size_t range_count, Scan *scan,
                          uint32_t *edges);
    size_t (*find_probed)(Text text, size_t from, const Probe *probes, size_t phrase_count);
    size_t (*find_non_ascii)(Text text, size_t from);
    int (*copy_folded)(Text text, uint8_t *out, int lower);
    EdgeFinder word_edges; /* for ASCII only */
    void (*find_breaks)(const uint8_t *bits, size_t from, const uint32_t *edges, size_t count,
                        uint8_t *breaks);
    int (*is_utf8)(Text text);
    Survey (*survey)(Text text);
    /* Writes the ends of the pre-tokens from `from` on, and returns how many. It stops after
     * PRETOKEN_BATCH, or before one that is long, near the text's end, or near a byte that is not
     * ASCII. `ends` needs room for 64 more. */
    size_t (*pretoken_ends)(Text text, Pattern pattern, size_t from, uint32_t *ends);
} KernelFunctions;

extern const KernelFunctions avx512_kernel, avx2_kernel, neon_kernel, portable_kernel;
extern const KernelFunctions emulated_avx512_kernel;

/* The kernels built for this architecture, fastest first. */
static const KernelFunctions *const KERNELS[] = {
#if defined(__x86_64__)
    &avx512_kernel,
    &avx2_kernel,
#elif defined(__aarch64__)
    &neon_kernel,
#endif
    &portable_kernel,
#if defined(__x86_64__)
    &emulated_avx512_kernel,
#endif
    NULL,
};
