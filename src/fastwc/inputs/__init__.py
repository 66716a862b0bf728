"""From the names that users give to blocks of UTF-8 text.

    names      a name leads to `Source`s, by way of `walking`, `picking`, `remote` and `archives`
    bundles    one source may stand for many small files
    chunks     sources are divided into `Chunk`s, one for each task
    raw        a part of a chunk gives blocks
    records    or batches of records, by way of `formats`
    reader     lines, or values, are picked from those

A *block* is a piece of text, small enough for the CPU's cache, that ends just after a separator.
The last block of a source ends with a line end.
"""
