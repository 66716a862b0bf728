cdef inline tuple as_pair(item, step):
    """Accept a tuple or a list of two. Any other iterable of two, such as "ab", is a mistake."""
    if type(item) is tuple and len(<tuple>item) == 2:
        return <tuple>item
    if isinstance(item, (tuple, list)) and len(item) == 2:
        return item[0], item[1]
    raise step.no_pair(item)
