"""What the text of a value means. `_fastwc/values` has the native twins of these modules.

A *form* is one way to write values, such as numbers with a decimal comma. It reads a text as an
exact `Decimal`: a number, the seconds of a duration, or the seconds of a time since 1970.

numbers      absent values, and the forms of numbers and durations
times        the forms of times; `zones` has their offsets
spellings    the forms that one column of one file is read in, and how its head settles them
reading      the step of a selector that reads a column in its spelling
operands     the VALUE of a condition, and `comparison` its test
order        the order of tokens and groups
"""
