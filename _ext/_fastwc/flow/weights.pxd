cdef size_t weight_of(item) except 0
