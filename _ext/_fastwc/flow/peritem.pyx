"""A flow's per-item steps, as iterators that chain into one pass.

Unlike `map` and `filter`, they name the step whose function raised, and do not mistake a
`StopIteration` from that function for the end of the input.
"""

cimport cython

cdef object END = object()


def fold(step, items):
    """Return a list of the one value that the items fold into, or of none if there are no items."""
    items, function = iter(items), step.function
    for value in items:
        for item in items:
            try:
                value = function(value, item)
            except Exception as error:
                raise step.blame(error, item)
        return [value]
    return []


cdef class _Step:
    cdef object step, function, items

    def __cinit__(self, step, items):
        self.step, self.function, self.items = step, step.function, iter(items)

    def __iter__(self):
        return self

    cdef inline call(self, item):
        try:
            return self.function(item)
        except Exception as error:
            raise self.step.blame(error, item)


cdef class Map(_Step):
    def __next__(self):
        return self.call(next(self.items))


cdef class StarMap(_Step):
    def __next__(self):
        item = next(self.items)
        try:
            return self.function(*item)
        except Exception as error:
            raise self.step.blame(error, item)


cdef class KeyBy(_Step):
    def __next__(self):
        item = next(self.items)
        return self.call(item), item


cdef class MapValues(_Step):
    def __next__(self):
        key, value = as_pair(next(self.items), self.step)
        return key, self.call(value)


cdef class Filter(_Step):
    def __next__(self):
        for item in self.items:
            try:
                if self.function(item):
                    return item
            except Exception as error:
                raise self.step.blame(error, item)
        raise StopIteration


@cython.final
cdef class FlatMap(_Step):
    cdef object item, results  # `results` is an iterator, or else a list that is read at `index`
    cdef Py_ssize_t index

    def __cinit__(self):
        self.results = []

    def __next__(self):
        while True:
            if type(self.results) is list:
                if self.index < len(<list>self.results):
                    self.index += 1
                    return (<list>self.results)[self.index - 1]
            elif (result := self._next_result()) is not END:
                return result
            self.item, self.index = next(self.items), 0
            try:
                results = self.function(self.item)
                self.results = results if type(results) is list else iter(results)
            except Exception as error:
                raise self.step.blame(error, self.item)

    cdef _next_result(self):
        try:
            return next(self.results, END)
        except Exception as error:
            raise self.step.blame(error, self.item)
