# Its functions are for other Cython modules alone.
