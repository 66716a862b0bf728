"""The checksum of saved counts, written from docs/saved-counts.md and with no code of fastwc's."""

import json
import zlib


def row_digest(token, count):
    padded = token + bytes(8 - len(token) % 8)
    words = [int.from_bytes(padded[at : at + 8], "little") for at in range(0, len(padded), 8)]
    state = 0
    for word in [count, len(token), *words]:
        state = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    return state


def checksum(header, pairs):
    rest = {name: value for name, value in header.items() if name != "checksum"}
    total = zlib.crc32(json.dumps(rest, sort_keys=True).encode())
    return f"{(total + sum(row_digest(*pair) for pair in pairs)) % 2**64:016x}"
