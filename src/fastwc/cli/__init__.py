"""The `fastwc` command: how it ends. What it does is in `commands`."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence

from fastwc.errors import FastwcError, UsageError
from fastwc.runtime import forking
from fastwc.runtime.report import printable

_FAILED, _WRONG_USAGE, _BY_SIGNAL = 1, 2, 128
_GC_THRESHOLD = 200_000  # A command makes next to no cycles, so looking for them is lost time.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A failure is one line on standard error."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:  # Under nohup, a hang-up stays ignored.
            signal.signal(ending, lambda number, _: sys.exit(_BY_SIGNAL + number))
    warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
    if arguments is None:  # This process is the command, not some program that calls it.
        forking.allow()
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)  # This spares the collection at exit.
    try:
        from fastwc.cli.parser import parse

        command, options = parse(sys.argv[1:] if arguments is None else arguments)
        command(**options)
    except KeyboardInterrupt:
        return _BY_SIGNAL + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes once more as it exits.
    except (FastwcError, OSError) as error:
        _say(str(error))
        return _WRONG_USAGE if isinstance(error, UsageError) else _FAILED
    except MemoryError:
        _say("out of memory; see --memory")
        return _FAILED
    return 0


def _say(message: str) -> None:
    print(f"fastwc: {printable(message)}", file=sys.stderr)
