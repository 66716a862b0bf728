"""The Cython modules, in a folder for each step. They know nothing of processes."""
