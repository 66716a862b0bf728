"""Records, whatever their format: from a part of a chunk to batches of selected values.

reader       the steps: parse, select, filter
text_parts   a part of a text file, parsed by its format's grammar
table_parts  a part of a Parquet or Arrow file
binding      selectors to the columns that a file has
pairing      two selectors into one list
batch        what the steps hand on, and `values` what it holds
composition  values in NFC
steps        the steps of selectors, as a file's head settles them; `survey` for all files
conditions   the grammar of `--where`
totals       a last row that is the sum of the others
rejections   invalid records: an error, or one more that was skipped
scanner      the loops over records, in plain Python and native
"""
