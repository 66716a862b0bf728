"""From the names that users give to blocks of UTF-8 text.

A name leads to `Source`s. Sources are divided into `Chunk`s, one for each task. A `Reader` turns
a chunk into *blocks*: pieces of text, small enough for the CPU's cache, that each end just after
a separator. The last block of a source always ends with a line end.
"""
