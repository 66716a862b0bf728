"""The `fastwc` command's entry point and exit status. The commands are in `commands`."""

from __future__ import annotations

import atexit
import gc
import os
import re
import signal
import sys
import warnings
from collections.abc import Collection, Sequence

from fastwc.cli.signals import BY_SIGNAL, Signals
from fastwc.errors import FastwcError, UsageError, as_written, marked
from fastwc.runtime.pool import forking
from fastwc.runtime.report import say

_FAILED, _WRONG_USAGE = 1, 2
# NumPy and pyarrow start threads as they are imported, and the workers could then not be forked.
_NO_THREADS = {"OPENBLAS_NUM_THREADS": "1", "JE_ARROW_MALLOC_CONF": "background_thread:false"}
_GC_THRESHOLD = 200_000  # A command makes next to no cycles, so looking for them is lost time.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A failure is one line on standard error."""
    warnings.showwarning = lambda warning, *_, **__: say(f"warning: {as_written(warning)}")
    if arguments is not None:  # Some program calls this, and the process is that program's.
        return _run(arguments)
    signals = Signals()
    _fill_closed_descriptors()
    forking.allow()
    for name, value in _NO_THREADS.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)  # This spares the collection at exit.
    try:
        return _run(sys.argv[1:])
    finally:
        signals.begin_ending()
        _drop_unwritten_messages()


def _run(arguments: Sequence[str]) -> int:
    options: dict[str, object] = {}
    try:
        from fastwc.cli.command_line import parse

        command, options = parse(arguments)
        command(**options)
    except KeyboardInterrupt:
        return BY_SIGNAL + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes once more as it exits.
    except UsageError as error:
        say(_with_leading_flag(as_written(error), options))
        return _WRONG_USAGE
    except Exception as error:
        from fastwc.cli import resource_limits

        message = resource_limits.exceeded(error)
        if not message and not isinstance(error, FastwcError | OSError):
            raise
        say(message or as_written(error))
        return _FAILED
    return 0


def _with_leading_flag(message: str, given: Collection[str]) -> str:
    """Mark the keyword that a message begins with, if it is that of an option that was given."""
    match = re.match(r"\w+(?=:| must | takes | applies | needs )", message)
    return marked(match[0]) + message[match.end() :] if match and match[0] in given else message


def _fill_closed_descriptors() -> None:
    """Open any closed standard stream, or the next file to be opened would take its place.

    Input and output are opened the wrong way round, so that using them still fails.
    """
    for fd, mode in enumerate([os.O_WRONLY, os.O_RDONLY, os.O_WRONLY]):
        try:
            os.fstat(fd)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)


def _drop_unwritten_messages() -> None:
    """Drop what standard error refused. Python would retry at exit, and fail with status 120."""
    try:
        if sys.stderr:
            sys.stderr.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
