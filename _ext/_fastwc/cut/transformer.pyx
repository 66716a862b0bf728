"""Calls the user's function on each distinct token, and then drops stop words and short tokens."""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer
from _fastwc.cut.filters cimport DropRule
from _fastwc.cut.refine cimport DROPPED, END, Refiner, append_size
from _fastwc.rows cimport Row


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)
    const uint8_t *PyUnicode_1BYTE_DATA(object text)


@cython.final
cdef class Transformer(Refiner):
    cdef object _transform

    def __init__(self, rule):
        self._transform = rule.transform
        self._drop_rule = DropRule(rule.stop_words, rule.min_length)

    cdef int refine(self, const Row *spans, size_t count, Buffer out) except -1:
        cdef size_t i
        cdef bytes data
        function = self._transform.function
        for i in range(count):
            token = PyUnicode_DecodeUTF8(<const char *>spans[i].token, spans[i].size, "surrogateescape")
            try:
                result = function(token)
            except Exception as error:
                raise self._transform.failure(token, error) from error
            if type(result) is str and PyUnicode_IS_ASCII(result) and len(<str>result):
                self._add_token(PyUnicode_1BYTE_DATA(result), len(<str>result), out)
            else:
                for item in self._transform.checked(token, result):
                    if item is None:
                        append_size(out, DROPPED)
                    else:
                        data = (<str>item).encode("utf-8", "surrogateescape")
                        self._add_token(data, len(data), out)
            append_size(out, END)
        return 0
