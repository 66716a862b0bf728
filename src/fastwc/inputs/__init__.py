"""From the names that users give to blocks of UTF-8 text.

    names      a name leads to `Source`s
    chunks     sources are divided into `Chunk`s, one for each task
    formats    a reader for each format turns a part of a chunk into blocks
    reader     the lines of those blocks are picked

A *block* is a piece of text, small enough for the CPU's cache, that ends just after a separator.
The last block of a source ends with a line end.
"""
