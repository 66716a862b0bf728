/* BIT_OFFSETS[byte] packs the offsets of the byte's set bits, lowest first, one to a byte:
 * 0b00100110 gives 0x050201. A vector widens an entry to write eight offsets with no branch. */
#pragma once

#include <stdint.h>

static uint64_t BIT_OFFSETS[256];

__attribute__((constructor)) static void fill_bit_offsets(void) {
    for (int byte = 0; byte < 256; byte++)
        for (int bit = 7; bit >= 0; bit--)
            if (byte >> bit & 1) BIT_OFFSETS[byte] = BIT_OFFSETS[byte] << 8 | bit;
}
