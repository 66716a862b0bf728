"""Ctrl-C, SIGTERM and SIGHUP end the command by an exception, so that it cleans up."""

from __future__ import annotations

import os
import signal
import time

BY_SIGNAL = 128  # plus the signal's number, is the exit status
_CLEANING_SECONDS = 1.0
_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Signals:
    """Only the first signal raises. A second would stop the cleaning up, with a traceback."""

    def __init__(self) -> None:
        self._ending_since: float | None = None
        for number in _ENDINGS:  # Under nohup, a hang-up stays ignored.
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                signal.signal(number, self._handle)

    def begin_ending(self) -> None:
        """From now on a signal does nothing, unless the ending seems stuck."""
        self._ending_since = self._ending_since or time.monotonic()

    def _handle(self, number: int, frame: object) -> None:
        if self._ending_since is None:
            self.begin_ending()
            raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(BY_SIGNAL + number)
        if time.monotonic() > self._ending_since + _CLEANING_SECONDS:
            os._exit(BY_SIGNAL + number)
