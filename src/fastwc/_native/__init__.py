"""The extension modules that are built from `_ext`. They know nothing of files or processes."""
