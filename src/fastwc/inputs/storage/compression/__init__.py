"""Compressed data to its content: all of every member, or an error.

inflation  how one stream is inflated, and the threads that work ahead of its reader
codecs     a reader for each format but bzip2
frames     where gzip, xz and zstd have parts that can be inflated apart
bzip2      its blocks, which start at any bit
"""
