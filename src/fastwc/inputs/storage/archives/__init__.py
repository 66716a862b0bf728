"""zip and tar, read as folders and never unpacked.

directory  an archive to a source for each member; `zips` and `tars` know the formats
members    a member as a `File`
content    an archive's bytes by range, even where they come only in order
"""
