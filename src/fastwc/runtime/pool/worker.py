"""The program that a pool worker runs: read a task from one pipe, send messages on another."""

from __future__ import annotations

import os
import pickle
import select
import sys
import threading
import warnings
from typing import Any, BinaryIO

from fastwc.errors import FastwcWarning, as_written
from fastwc.runtime.pool.messages import Finished, Heartbeat, Message, Warned, pack_error
from fastwc.runtime.task import Context

HEARTBEAT_SECONDS = 0.1


class _Reporter:
    """The reply pipe, shared by the task and the heartbeat."""

    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._lock = threading.Lock()
        self._done: int | None = None  # None between tasks

    def begin(self) -> None:
        self._done = 0
        self.beat()

    def advance(self, amount: int) -> None:
        self._done = (self._done or 0) + amount

    def beat(self) -> None:
        with self._lock:
            if self._done is not None:
                self._send(Heartbeat(self._done))

    def warn(self, text: str) -> None:
        with self._lock:
            if self._done is not None:
                self._send(Warned(text))

    def end(self, message: Message) -> None:
        with self._lock:
            self._done = None
            self._send(message)

    def _send(self, message: Message) -> None:
        try:
            pickle.dump(message, self._replies, pickle.HIGHEST_PROTOCOL)
            self._replies.flush()
        except BrokenPipeError:
            os._exit(1)


def serve(requests_fd: int, replies_fd: int, lifeline: int) -> None:
    """Run tasks until the parent's end of the `lifeline` pipe closes."""
    for fd in (requests_fd, replies_fd, lifeline):
        os.set_inheritable(fd, False)
    # The pipes stay open until the process exits, so at EOF the parent finds its real exit status.
    with (
        open(requests_fd, "rb", closefd=False) as requests,
        open(replies_fd, "wb", closefd=False) as replies,
    ):
        reporter = _Reporter(replies)
        _forward_warnings(reporter)
        threading.Thread(target=_send_heartbeats, args=(lifeline, reporter), daemon=True).start()
        while True:
            _run_next(requests, reporter)


def _forward_warnings(reporter: _Reporter) -> None:
    """Send fastwc's own warnings to the parent, whose filters decide whether they show."""
    show_here = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, FastwcWarning):
            reporter.warn(as_written(message))
        else:
            show_here(message, category, *where, **more)

    warnings.simplefilter("always", FastwcWarning)
    # The parent has already shown the warnings of `re`, when it checked the pattern.
    warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning, "fastwc")
    warnings.showwarning = show


def _run_next(requests: BinaryIO, reporter: _Reporter) -> None:
    try:
        run, inputs, folder = pickle.load(requests)
    except (EOFError, pickle.UnpicklingError):
        os._exit(0)
    reporter.begin()
    context = Context(inputs, folder, reporter.advance, in_worker=True)
    try:
        message = Finished(run(context), context.commit())
        if sys.stdout:  # Flush now: a worker ends by SIGKILL, which would lose the buffer.
            sys.stdout.flush()
    except BaseException as error:
        reporter.end(pack_error(error))
    else:
        reporter.end(message)


def _send_heartbeats(lifeline: int, reporter: _Reporter) -> None:
    """Send heartbeats, and exit when the lifeline closes, as it does however the parent ends."""
    closed = select.poll()
    closed.register(lifeline, select.POLLIN)
    while not closed.poll(HEARTBEAT_SECONDS * 1000):
        reporter.beat()
    os._exit(1)
