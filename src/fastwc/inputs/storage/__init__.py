"""A source's bytes, from a disk, a server or an archive, and their decompression."""
