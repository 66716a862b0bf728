"""From the names that users give to blocks of UTF-8 text.

    discover   a name leads to `Source`s; one source may be a *bundle* of many small files
    storage    a source gives its bytes, from a disk, a server or an archive, and inflated
    read       sources are divided into `Chunk`s, one for each task, and a chunk gives blocks
    records    blocks and tables give batches of records

`formats` has a row for each format. `selection` says which text is counted, `context` how a job
reads it, and `stats` what the readers found. `scanner` has their loops over bytes.

A *block* is a piece of text, small enough for the CPU's cache, that ends just after a separator.
The last block of a source ends with a line end.
"""
