"""What a job tells the user: log lines and a progress bar."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from typing import Any

from fastwc.errors import for_command

_QUIET_SECONDS = 0.5


def printable(text: str) -> str:
    """Make text safe for a terminal: control characters are escaped, stray bytes are `\\xNN`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def _escaped(char: str) -> str:
    return f"\\x{ord(char) - 0xDC00:02x}" if "\udc80" <= char <= "\udcff" else ascii(char)[1:-1]


def say(message: str) -> None:
    """Write a line to standard error."""
    _write(f"fastwc: {printable(for_command(message))}\n")


def _write(text: str) -> None:
    """A message that cannot be written is dropped: the job's result matters more."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(text, end="", file=sys.stderr, flush=True)


class Report:
    def __init__(self, progress: bool | None, verbose: bool) -> None:
        self._verbose = verbose
        self._bar: _TerminalBar | _NotebookBar | None = None
        if progress is not False and in_notebook():
            self._bar = _NotebookBar()
        elif progress or (progress is None and sys.stderr is not None and sys.stderr.isatty()):
            self._bar = _TerminalBar()
        self._quiet_until = time.monotonic() + (0 if progress else _QUIET_SECONDS)

    def tell(self, message: str) -> None:
        """Send a line to the `fastwc` logger, and with `verbose` to standard error."""
        # A program that never imported logging has no handler, and is spared the import.
        if logging := sys.modules.get("logging"):
            logging.getLogger("fastwc").info(for_command(message))
        if self._verbose:
            self.clear_bar()
            say(message)

    def show_bar(self, stage: str, done: int, total: int | None) -> None:
        """Show how far a stage is. With no total, `done` is taken as bytes of a stream."""
        if self._bar and time.monotonic() >= self._quiet_until:
            share = min(done / total, 1.0) if total else None
            amount = f"{done / 1e6:,.0f} MB" if share is None else f"{share:.0%}"
            self._bar.show(printable(stage), share, amount)

    def clear_bar(self) -> None:
        if self._bar:
            self._bar.clear()


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _TerminalBar:
    def __init__(self) -> None:
        self._shown = 0

    def show(self, stage: str, share: float | None, amount: str) -> None:
        columns = os.get_terminal_size(2).columns if os.isatty(2) else 0
        columns = (columns or 80) - 1
        width = max(min(40, columns - len(stage) - 8), 0)
        bar = "" if share is None else f"[{'#' * round(share * width):-<{width}}] "
        line = f"{stage} {bar}{amount}"[:columns]
        _write(f"\r{line:{self._shown}}")
        self._shown = len(line)

    def clear(self) -> None:
        if self._shown:
            _write(f"\r{'':{self._shown}}\r")
            self._shown = 0


class _NotebookBar:
    """A plain `<progress>` element, which needs no widget extension."""

    def __init__(self) -> None:
        self._handle: Any = None

    def show(self, stage: str, share: float | None, amount: str) -> None:
        from html import escape

        from IPython.display import display

        value = "" if share is None else f' value="{share:.3f}"'
        content = {
            "text/html": f"{escape(stage)} <progress{value}></progress> {amount}",
            "text/plain": f"{stage} {amount}",
        }
        if self._handle:
            self._handle.update(content, raw=True)
        else:
            self._handle = display(content, raw=True, display_id=True)

    def clear(self) -> None:
        if self._handle:
            self._handle.update({"text/html": "", "text/plain": ""}, raw=True)
