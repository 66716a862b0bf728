"""Small files, many at a time: for each by itself, the steps would cost more than its text.

bundler    decides where that is worth while
making     a folder's files, or an archive's members, to sources that each hold a `Bundle`
reading    such a source to one excerpt of all its text, or else to a part for each file
"""
