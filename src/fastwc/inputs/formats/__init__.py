"""What is particular to each format of records. No later step knows the format.

`table` has a row for each format of input, with its signature, and its reader or its refusal.

Text
    choice       which of a job's sources are records
    detection    a file's name and first bytes to its `Layout`
    layouts      a layout, and the `Reader` that each format has; `csv_reader`, `json_reader`
    grammar      what the grammars share: `json`, `csv`, `logfmt`, `access` and `pattern`
    escapes      the backslash escapes of `logfmt` and `access`
    header       the header and the delimiter of CSV
    quotes       where CSV may be cut
    framing      where a JSON document may be cut; `wrappers` for one object around an array

Tables
    tables       Parquet and Arrow files to Arrow batches
    nesting      a dotted name to an array
    unnesting    a row for each element of a list
    arrays       an array's values as text; `times` for dates and times
    extensions   types that mean something else than they store; `wide_integers` for 128 bits
    amounts      its numbers and times as they are stored
    rows         the same as Python objects

`objects` is for texts that a Python program holds.
"""
