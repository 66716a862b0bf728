# At -O2 the compiler leaves calls in loops that run for each record. A module that imports this has
# all its `inline` functions inlined, so none of them may be recursive.

cdef extern from *:
    """
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    enum { ALWAYS_INLINE };
    """
    enum: ALWAYS_INLINE
