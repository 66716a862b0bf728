/* Memory for large arrays. It comes straight from the system, so that freeing it really shrinks
 * the process, and in huge pages where there are some: a table's probes land anywhere. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE = 1 << 20, HUGE_PAGE = 2 << 20 };

static inline size_t pages_round(size_t size) {
    return size < LARGE ? size : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Sizes below are ones that pages_round gave. The allocators return NULL on failure. */
static inline void *pages_zeroed(size_t size) {
    void *memory = NULL;
    if (size < LARGE) return posix_memalign(&memory, 64, size) ? NULL : memset(memory, 0, size);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
#ifdef MADV_HUGEPAGE
    madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

static inline void pages_free(void *memory, size_t size) {
    if (size < LARGE) free(memory);
    else munmap(memory, size);
}

static inline void *pages_grow(void *memory, size_t size, size_t new_size) {
    if (new_size < LARGE) return realloc(memory, new_size);
#ifdef MREMAP_MAYMOVE
    if (size >= LARGE) {
        void *moved = mremap(memory, size, new_size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? NULL : moved;
    }
#endif
    void *grown = pages_zeroed(new_size);
    if (grown && memory) {
        memcpy(grown, memory, size);
        pages_free(memory, size);
    }
    return grown;
}
