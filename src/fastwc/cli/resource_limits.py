"""Failures that come from a limit of the process, which the system's own words do not name."""

import errno
import resource

# What the loader and `threading` say when they can get no more address space.
_NO_ADDRESSES = ("failed to map segment", "can't start new thread")


def exceeded(error: BaseException) -> str | None:
    """Return a message, if an error or one of its causes shows that a limit was reached."""
    number = error.errno if isinstance(error, OSError) else None
    if number == errno.EMFILE:
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        return f"too many open files for ulimit -n {files}; raise that, or try fewer --workers"
    is_memory = number == errno.ENOMEM or isinstance(error, MemoryError)
    addresses = resource.getrlimit(resource.RLIMIT_AS)[0]
    is_limited = addresses != resource.RLIM_INFINITY
    if is_limited and (is_memory or any(words in str(error) for words in _NO_ADDRESSES)):
        return (
            f"out of address space under ulimit -v {addresses >> 10}, which also counts "
            "libraries and mapped files; raise that, and use --memory instead"
        )
    if is_memory:
        return "out of memory; see --memory"
    return exceeded(error.__cause__) if error.__cause__ else None
