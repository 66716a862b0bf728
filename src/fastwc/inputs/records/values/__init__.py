"""What the text of a value means. `_fastwc/values` has the native twins of these modules.

A *form* is one way to write values, such as numbers with a decimal comma. It reads a text as an
exact `Decimal`: a number, the seconds of a duration, or the seconds of a time since 1970.
A column's *spelling* is the forms that it is read in, and the head of its file settles that.
"""
