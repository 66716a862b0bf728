"""Records of every format: from a part of a chunk to batches of selected values.

`detection` settles a file's `Layout`. A `RecordPart` then parses the file into batches, and
`reader` selects and filters them. Each family of formats has a folder.
"""
